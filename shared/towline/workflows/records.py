"""A workflow's standing lies in its project's list or the team's; its documents, by digest."""

from pydantic import JsonValue

from towline.store.reader import Reader
from towline.store.records import Partition, Personal, Record, Ref, sortable
from towline.store.transaction import Transaction
from towline.workflows.document import Document

MAX_WORKFLOWS = 100
"""In a project, and for the team."""

_CACHED_DOCUMENTS = 500
_documents: dict[str, Document] = {}


class Workflow(Personal):
    kind = "workflow"

    name: str
    project: str | None
    enabled: bool = False
    revision: int = 1
    revisions: int = 1
    """The last number given out, which may be a proposal's."""
    graph: str | None = None
    """None follows the built-in one, through Towline's upgrades too."""
    inputs: dict[str, JsonValue] = {}
    """Those that were set."""
    owner: str | None = None
    """Whoever last changed it or turned it on. Its runs have that person's rights."""
    proposal: int | None = None
    proposal_item: str | None = None
    proposal_source: str | None = None
    rejected_source: str | None = None
    """Both are digests of a text as it was proposed."""
    hook: str | None = None
    removed: bool = False
    """Also true of one that has only been proposed so far."""

    @property
    def id(self) -> str:
        return f"{self.project}.{self.name}" if self.project else self.name

    @property
    def ref(self) -> Ref[Workflow]:
        return workflows_of(self.project)[self.name]


class Namesake(Record):
    """Finds the projects that have a workflow of some name, other than a built-in one."""

    kind = "workflow_namesake"

    name: str
    project: str

    @property
    def ref(self) -> Ref[Namesake]:
        return namesakes_of(self.name)[self.project]


class Revision(Record):
    kind = "workflow_revision"

    workflow: str
    revision: int
    graph: str | None
    note: str
    saved_by: str | None
    saved_via: str | None
    saved_at: float

    @property
    def ref(self) -> Ref[Revision]:
        return history_of(self.workflow)[sortable(self.revision)]


class Graph(Record):
    kind = "workflow_graph"

    digest: str
    document: str

    @property
    def ref(self) -> Ref[Graph]:
        return Graph.at(self.digest)


def workflows_of(project: str | None) -> Partition[Workflow]:
    return Partition(Workflow, project or "team")


def namesakes_of(name: str) -> Partition[Namesake]:
    return Partition(Namesake, name)


def history_of(workflow: str) -> Partition[Revision]:
    return Partition(Revision, workflow)


def keep_document(tx: Transaction, document: Document) -> str:
    if tx.get(Graph.at(document.digest)) is None:
        tx.put(Graph(digest=document.digest, document=document.canonical))
    return document.digest


def read_document(reader: Reader, digest: str) -> Document:
    if (document := _documents.get(digest)) is None:
        if len(_documents) >= _CACHED_DOCUMENTS:
            _documents.clear()
        stored = reader.require(Graph.at(digest)).document
        document = _documents[digest] = Document.model_validate_json(stored)
    return document
