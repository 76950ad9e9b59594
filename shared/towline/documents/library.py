"""A project's documents as a whole: their numbers, and who keeps the new ones."""

from towline.documents.content import keep
from towline.documents.records import MAX_DOCUMENTS, Document
from towline.errors import TooLarge
from towline.protocol.documents import DocumentKind
from towline.store.reader import Reader
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction


class Library(Record):
    kind = "document_library"

    project: str
    last_number: int = 0
    provider: str = "towline"

    @property
    def ref(self) -> Ref[Library]:
        return Library.at(self.project)


def library_of(reader: Reader, project: str) -> Library:
    return reader.get(Library.at(project)) or Library(project=project)


def begin_document(tx: Transaction, project: str, kind: DocumentKind, title: str) -> Document:
    """It is stored with its first revision."""
    library = library_of(tx, project)
    if library.last_number >= MAX_DOCUMENTS:
        raise TooLarge(f"A project can have {MAX_DOCUMENTS:,} documents.")
    library.last_number += 1
    tx.put(library)
    return Document(
        project=project,
        number=library.last_number,
        type=kind,
        title=title,
        provider=library.provider,
        content=keep(tx, "", b""),
        updated_at=tx.now,
    )
