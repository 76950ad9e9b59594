"""A project's documents in the order of their last change, so that a list reads only its page."""

from collections.abc import Iterator

from towline.documents.records import Document, documents_of
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, sortable
from towline.store.transaction import Transaction


class Recent(Record):
    kind = "document_recent"

    project: str
    number: int
    updated_at: float

    @classmethod
    def of(cls, document: Document) -> Recent:
        return cls(project=document.project, number=document.number, updated_at=document.updated_at)

    @property
    def ref(self) -> Ref[Recent]:
        return Partition(Recent, self.project)[f"{self.updated_at:018.6f}#{sortable(self.number)}"]


def mark_changed(tx: Transaction, document: Document) -> None:
    unlist(tx, document)
    document.updated_at, document.updated_by, document.updated_via = tx.now, tx.actor, tx.via
    tx.put(Recent.of(document))


def unlist(tx: Transaction, document: Document) -> None:
    if listed := tx.get(Recent.of(document).ref):
        tx.delete(listed)


def age_of(document: Document) -> tuple[float, int]:
    return -document.updated_at, -document.number


def latest_first(reader: Reader, project: str, at_once: int) -> Iterator[Document]:
    after = None
    while True:
        page = reader.page(Partition(Recent, project), limit=at_once, after=after, descending=True)
        refs = (documents_of(project)[sortable(one.number)] for one in page.items)
        yield from sorted(reader.get_many(refs), key=age_of)
        if (after := page.next) is None:
            return
