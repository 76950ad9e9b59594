"""The folder in which a project keeps its documents, on one runner."""

from pydantic import Field

from towline.accounts.audit import audit
from towline.documents.library import library_of
from towline.documents.records import Folder
from towline.projects.records import find_listed_project
from towline.protocol.documents import FolderSeen, WatchFolder
from towline.runners.choice import own_runner
from towline.runners.jobs import Job, JobView
from towline.runners.mailbox import ask, give_as_owner
from towline.runners.records import RUNNERS
from towline.store.reader import Reader
from towline.store.transaction import Transaction
from towline.views import Input, Name, View


class FolderChoice(Input):
    path: Name = Field(description="On the runner's machine.")
    runner: Name | None = Field(None, description="One of your own. Default: the last heard from.")
    create: bool = Field(False, description="Make the folder if it does not exist.")


class FolderView(View):
    runner: str
    machine: str
    path: str
    problem: str
    left_out: dict[str, str]


class Keeping(View):
    provider: str
    """Of the project's new documents."""
    folder: FolderView | None


def read_keeping(reader: Reader, key: str) -> Keeping:
    project = find_listed_project(reader, key).key
    folder = reader.get(Folder.at(project))
    machine = folder and reader.require(RUNNERS[folder.runner]).name
    view = FolderView.of(dict(folder) | {"machine": machine}) if folder else None
    return Keeping(provider=library_of(reader, project).provider, folder=view)


def choose_folder(tx: Transaction, key: str, choice: FolderChoice) -> JobView:
    """It holds once the runner has agreed."""
    project = find_listed_project(tx, key).key
    audit(tx, f"Chose {choice.path} for the documents of {project}")
    order = WatchFolder(project=project, path=choice.path, create=choice.create)
    return ask(tx, own_runner(tx, choice.runner).id, None, order)


def leave_folder(tx: Transaction, key: str) -> Keeping:
    """The files stay, and so do the documents. They no longer follow each other."""
    project = find_listed_project(tx, key).key
    if folder := tx.get(Folder.at(project)):
        give_as_owner(tx, folder.runner, None, 0, WatchFolder(project=project, path=None))
        tx.delete(folder)
        _set_provider(tx, project, "towline")
        audit(tx, f"Stopped keeping the documents of {project} in {folder.path}")
    return read_keeping(tx, project)


def record_folder(tx: Transaction, runner: str, seen: FolderSeen) -> None:
    folder = tx.get(Folder.at(seen.project))
    if seen.chosen_by and (job := tx.get(Job.at(seen.chosen_by))) and job.runner == runner:
        if folder and folder.runner != runner:
            give_as_owner(tx, folder.runner, None, 0, WatchFolder(project=seen.project, path=None))
        tx.put(
            Folder(
                project=find_listed_project(tx, seen.project).key, runner=runner, path=seen.folder
            )
        )
        _set_provider(tx, seen.project, "folder")
    elif folder and (folder.runner, folder.path) == (runner, seen.folder):
        folder.problem = seen.problem
        tx.put(folder)


def _set_provider(tx: Transaction, project: str, provider: str) -> None:
    library = library_of(tx, project)
    library.provider = provider
    tx.put(library)
