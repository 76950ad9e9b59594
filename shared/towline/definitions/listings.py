"""The definition files that each checkout last had. Reports come here, so it loads no engine."""

import hashlib

from towline.projects.records import Project, find_project
from towline.protocol.definitions import (
    DefinitionFile,
    DefinitionKind,
    DefinitionsRead,
    ReadDefinitions,
)
from towline.protocol.reports import Report
from towline.runners.access import Access
from towline.runners.choice import choose_runner
from towline.runners.jobs import JobView
from towline.runners.mailbox import ask
from towline.store.reader import Reader
from towline.store.records import Record, Ref, Text
from towline.store.tasks import Event
from towline.store.transaction import Transaction
from towline.views import Input, Name


class Listing(Record):
    kind = "definition_files"

    runner: str
    repository: str
    read: Text
    """The runner's last report."""

    @property
    def ref(self) -> Ref[Listing]:
        return Listing.at(checkout_id(self.runner, self.repository))


class DefinitionsChanged(Event):
    name = "definitions.changed"

    runner: str
    repository: str


class Sync(Input):
    project: Name
    runner: Name | None = None
    """Whose checkout to read. By default, the caller's own."""


def checkout_id(runner: str, repository: str) -> str:
    return f"{runner}#{hashlib.sha256(repository.encode()).hexdigest()[:32]}"


def sync_definitions(tx: Transaction, wanted: Sync) -> JobView:
    project = find_project(tx, wanted.project)
    runner = choose_runner(tx, project.checkouts, wanted.runner, None)
    order = ReadDefinitions(repository=project.checkouts[runner.id], base=project.base)
    return ask(tx, runner.id, None, order)


def record_definitions(tx: Transaction, runner: str, report: Report) -> None:
    if isinstance(fact := report.fact, DefinitionsRead):
        read = tx.keep_text(fact.model_dump_json())
        new = Listing(runner=runner, repository=fact.repository, read=read)
        listing = tx.get(new.ref) or new
        listing.read = read
        tx.put(listing)
        tx.emit(DefinitionsChanged(runner=runner, repository=fact.repository))


def files_in(
    reader: Reader, runner: str, repository: str, kind: DefinitionKind
) -> list[DefinitionFile]:
    return [file for file in all_files(reader, runner, repository) if file.kind == kind]


def all_files(reader: Reader, runner: str, repository: str) -> list[DefinitionFile]:
    if (listing := reader.get(Listing.at(checkout_id(runner, repository)))) is None:
        return []
    return DefinitionsRead.model_validate_json(reader.read_text(listing.read)).files


def files_for(reader: Reader, project: Project, kind: DefinitionKind) -> list[DefinitionFile]:
    """Of the actor's own checkout, or else another's. A user's are as private as the runner."""
    if not project.checkouts:
        return []
    access = Access(reader)
    runner = max(project.checkouts, key=lambda one: (access.may_use(one), access.owns(one)))
    files = files_in(reader, runner, project.checkouts[runner], kind)
    return [file for file in files if file.scope == "project" or access.may_use(runner)]
