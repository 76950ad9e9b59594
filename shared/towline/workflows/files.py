"""Turns each new or changed source of a workflow into a proposal, or an item naming its fault."""

from typing import Literal

from towline.definitions.library import Library, noun
from towline.definitions.listings import DefinitionsChanged, checkout_id, files_in
from towline.errors import Invalid, TooLarge
from towline.inbox.items import DISMISS, Request, close_item
from towline.projects.every import every_project
from towline.projects.records import find_project
from towline.protocol.base import Model
from towline.protocol.trust import visible
from towline.runners.records import RUNNERS
from towline.store.reader import Reader
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction
from towline.views import View
from towline.workflows.catalog import document_of, get_workflow
from towline.workflows.check import read_workflow
from towline.workflows.document import Document
from towline.workflows.edits import add_revision, adopt, drop_proposal, prepare, remove_workflow
from towline.workflows.failures import tell_once
from towline.workflows.proposals import propose
from towline.workflows.records import Workflow
from towline.workflows.sources import Source, is_own_schedule, sources_in, vouch_for, voucher_of

FileState = Literal["reading", "faulty", "proposed", "rejected", "accepted", "differs"]

_AT_ONCE = 8
_PROBLEM_CHARACTERS = 2000


class Judged(Model):
    source: str
    """The digest of its text."""
    workflow: str | None = None
    graph: str | None = None
    problem: str = ""
    item: str | None = None
    """That of the problem."""
    is_recipe: bool = False
    """A schedule or a trigger, whose workflow goes when its file does."""


class Verdicts(Record):
    """On the files of one checkout, by their paths."""

    kind = "workflow_files"

    checkout: str
    judged: dict[str, Judged] = {}

    @property
    def ref(self) -> Ref[Verdicts]:
        return Verdicts.at(self.checkout)


class WorkflowFileView(View):
    path: str
    runner: str
    workflow: str | None
    state: FileState
    """It "differs" from a workflow that has been edited or removed since."""
    problem: str


def list_files(reader: Reader, key: str) -> list[WorkflowFileView]:
    """Those in `.towline/workflows/`."""
    project, views = find_project(reader, key), list[WorkflowFileView]()
    for runner, repository in project.checkouts.items():
        files = files_in(reader, runner, repository, "workflow")
        views += states_in(reader, project.key, Library(runner, repository, files)).values()
    return views


def states_in(reader: Reader, project: str, library: Library) -> dict[str, WorkflowFileView]:
    verdicts, views = _verdicts_on(reader, library), {}
    for name, source in sources_in(library).items():
        judged = verdicts.judged.get(name) if _is_judged(verdicts, source) else None
        views[name] = WorkflowFileView(
            path=name,
            runner=library.runner,
            workflow=judged and judged.workflow and f"{project}.{judged.workflow}",
            state=_state_of(reader, project, judged) if judged else "reading",
            problem=judged.problem if judged else "",
        )
    return views


def judge_again(tx: Transaction, library: Library, path: str) -> None:
    """When the files are next read, although that one has not changed."""
    if judged := (verdicts := _verdicts_on(tx, library)).judged.get(path):
        judged.source = ""
        tx.put(verdicts)


def judge_files(tx: Transaction, due: DefinitionsChanged) -> None:
    having = (p.key for p in every_project(tx) if p.checkouts.get(due.runner) == due.repository)
    if (project := next(having, None)) is None:
        return
    library = Library.at(tx, due.runner, due.repository)
    verdicts, files = _verdicts_on(tx, library), sources_in(library)
    gone = [name for name in verdicts.judged if name not in files]
    changed = [*gone, *(name for name, file in files.items() if not _is_judged(verdicts, file))]
    for name in changed[:_AT_ONCE]:
        old = verdicts.judged.pop(name, None)
        if name in files:
            verdicts.judged[name] = _judge(tx, project, due.runner, verdicts, files[name])
        if old:
            _withdraw(tx, project, verdicts, old)
        if old and old.is_recipe and old.workflow not in {one.name for one in files.values()}:
            _remove(tx, project, due.runner, old)
    if changed:
        tx.put(verdicts)
        tx.emit(due)


def _judge(
    tx: Transaction, project: str, runner: str, verdicts: Verdicts, source: Source
) -> Judged:
    file, path = source.file, visible(source.file.path)
    judged = Judged(source=source.digest, is_recipe=source.is_recipe)
    judged.workflow = source.name if source.is_recipe else None
    owner = tx.require(RUNNERS[runner]).owner
    only_for = owner if is_own_schedule(file) else None
    try:
        if source.problem:
            raise Invalid(source.problem)
        document = read_workflow(source.written, source.name)
        judged.workflow = document.name
        for other, its in verdicts.judged.items():
            if its.workflow == document.name and not its.problem:
                raise Invalid(f'{other} is the workflow "{document.name}" too. Remove one.')
        workflow, _ = prepare(tx, f"{project}.{document.name}", document.model_dump())
        is_the_teams = not (workflow.removed or workflow.owner == owner)
        if workflow.is_hidden_from(owner) or (only_for and is_the_teams):
            raise Invalid(f'A teammate has a workflow "{document.name}". Give this another name.')
        if workflow.only_for != only_for:
            workflow.only_for = only_for
            tx.put(workflow)
    except (Invalid, TooLarge) as error:
        judged.problem = str(error)[:_PROBLEM_CHARACTERS]
        request = Request(
            topic="workflow",
            title=f"{path} in {project} is not a valid {noun(file.kind)}",
            detail=judged.problem,
            choices=[DISMISS],
            subject="",
            only_for=only_for,
        )
        judged.item = tell_once(tx, f"{project} {file.path} {judged.source}", request)
    else:
        judged.graph = document.digest
        if author := voucher_of(tx, project, runner, source):
            with tx.acting_as(author):
                _take_in(tx, workflow, document, path)
        else:
            propose(tx, workflow, document, judged.source, path)
    return judged


def _take_in(tx: Transaction, workflow: Workflow, document: Document, path: str) -> None:
    drop_proposal(tx, workflow)
    if workflow.removed or document.digest != document_of(tx, workflow).digest:
        workflow.enabled |= workflow.removed
        adopt(tx, workflow, add_revision(tx, workflow, document, f"Saved as {path}"))


def _remove(tx: Transaction, project: str, runner: str, old: Judged) -> None:
    """Only for the checkout of whoever accepted it. A file that is soon back goes on as it was."""
    workflow, owner = (
        get_workflow(tx, project, old.workflow or ""),
        tx.require(RUNNERS[runner]).owner,
    )
    if workflow and not workflow.removed and workflow.owner == owner:
        if workflow.enabled and document_of(tx, workflow).digest == old.graph:
            vouch_for(tx, project, old.source, owner)
        with tx.acting_as(owner):
            remove_workflow(tx, workflow.id)


def _withdraw(tx: Transaction, project: str, verdicts: Verdicts, old: Judged) -> None:
    """What a text that is gone has asked of people. A workflow that was accepted stays."""
    if old.item and old.item not in (one.item for one in verdicts.judged.values()):
        close_item(tx, old.item)
    if old.problem or not old.workflow:
        return
    if (workflow := get_workflow(tx, project, old.workflow)) and (
        workflow.proposal_source == old.source
    ):
        drop_proposal(tx, workflow)
    # A file that was refused for having the same name is looked at again.
    for name, other in list(verdicts.judged.items()):
        if other.problem and other.workflow == old.workflow:
            verdicts.judged[name] = other.model_copy(update={"source": ""})


def _state_of(reader: Reader, project: str, judged: Judged) -> FileState:
    workflow = get_workflow(reader, project, judged.workflow) if judged.workflow else None
    if judged.problem or workflow is None:
        return "faulty"
    if not workflow.removed and document_of(reader, workflow).digest == judged.graph:
        return "accepted"
    if workflow.proposal_source == judged.source:
        return "proposed"
    return "rejected" if workflow.rejected_source == judged.source else "differs"


def _verdicts_on(reader: Reader, library: Library) -> Verdicts:
    new = Verdicts(checkout=checkout_id(library.runner, library.repository))
    return reader.get(new.ref) or new


def _is_judged(verdicts: Verdicts, source: Source) -> bool:
    judged = verdicts.judged.get(source.file.path)
    return judged is not None and judged.source == source.digest
