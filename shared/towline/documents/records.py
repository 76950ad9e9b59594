"""What is stored of a document, whatever its kind and its provider."""

import hashlib
import re

from towline.documents.news import GistsDue
from towline.errors import NotFound
from towline.protocol.base import Model
from towline.protocol.documents import DocumentKind
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, sortable
from towline.store.stamps import Stamps
from towline.store.transaction import Tracked, Transaction

MAX_DOCUMENTS = 5000
"""Of one project, deleted ones included."""
WITHHELD_TITLE = "(It holds text from outside the team, and is kept from you.)"
STAMPS = Stamps("documents")


class Stored(Model):
    """Bytes, as the first `head` and last `tail` bytes of a blob, with others between them."""

    digest: str
    size: int
    blob: str | None = None
    head: int = 0
    tail: int = 0
    between: str = ""
    """In base64."""


class Place(Model):
    """Where a comment's anchor is now. Each kind uses the fields that suit it."""

    start: int = 0
    end: int = 0
    """In code points of a text."""
    cells: str = ""


class Document(Tracked):
    kind = "document"

    project: str
    number: int
    type: DocumentKind
    title: str
    provider: str
    source: str = ""
    location: str = ""
    """With `source`, the provider's own name for it."""
    content: Stored
    revision: int = 0
    """Counts the changes of its content."""
    links: tuple[str, ...] = ()
    """The keys of tickets, and of other projects."""
    places: dict[str, Place | None] = {}
    """Of each open, anchored thread. None while what it is about is gone."""
    comments: int = 0
    open_threads: int = 0
    from_outside: bool = False
    """It holds text from outside the team, which no person has admitted."""
    displaced: int | None = None
    """The revision that gave way to a change at the provider, until someone has seen that."""
    deleted: bool = False
    updated_at: float
    updated_by: str | None = None
    updated_via: str | None = None

    @property
    def key(self) -> str:
        return f"{self.project}-D{self.number}"

    @property
    def ref(self) -> Ref[Document]:
        return documents_of(self.project)[sortable(self.number)]

    @property
    def title_for_agents(self) -> str:
        return WITHHELD_TITLE if self.from_outside else self.title

    def on_change(self, tx: Transaction) -> None:
        if STAMPS.renew(tx, self.project, self.number):
            tx.emit(GistsDue(project=self.project))

    def is_in(self, project: str) -> bool:
        return project in (self.project, *(link.partition("-")[0] for link in self.links))


class DocumentLink(Record):
    """Finds the documents of a ticket, or those that other projects share with one."""

    kind = "document_link"

    subject: str
    document: str
    opened_at: float | None = None
    """When the ticket's agent last opened it beside its conversation."""

    @property
    def ref(self) -> Ref[DocumentLink]:
        return links_of(self.subject)[self.document]


class Folder(Record):
    """Where a project keeps its documents as files."""

    kind = "document_folder"

    project: str
    runner: str
    path: str
    problem: str = ""
    left_out: dict[str, str] = {}
    """Some of the files that are no documents, each with the cause."""

    @property
    def ref(self) -> Ref[Folder]:
        return Folder.at(self.project)

    @property
    def id(self) -> str:
        """The same when it is chosen again, so that its files find their documents."""
        return hashlib.sha256(f"{self.project} {self.runner} {self.path}".encode()).hexdigest()[:32]


def documents_of(project: str) -> Partition[Document]:
    return Partition(Document, project)


def links_of(subject: str) -> Partition[DocumentLink]:
    return Partition(DocumentLink, subject)


def document_ref(key: str) -> Ref[Document]:
    if (parts := re.fullmatch(r"([A-Z0-9]{1,10})-D([0-9]{1,9})", key.strip().upper())) is None:
        raise NotFound(f'"{key[:40]}" is not the key of a document, such as APP-D3.')
    return documents_of(parts[1])[sortable(int(parts[2]))]


def find_document(reader: Reader, key: str) -> Document:
    missing = f"There is no document {key.upper()}. `towline doc list` shows them."
    return reader.require(document_ref(key), missing)


def linked_to(reader: Reader, subject: str) -> list[Document]:
    """Deleted ones too."""
    refs = [document_ref(link.document) for link in reader.each(links_of(subject))]
    return sorted(reader.get_many(refs), key=lambda one: one.number) if refs else []
