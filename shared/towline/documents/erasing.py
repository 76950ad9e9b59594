"""Erases a deleted document for good: it is gone at once, and what it held follows in chunks."""

from towline.accounts.audit import audit
from towline.accounts.users import acting_user
from towline.documents.comments import DocumentComment
from towline.documents.content import blobs_of
from towline.documents.index import words_ref
from towline.documents.news import ErasureDue, GistsDue
from towline.documents.providers import provider_of
from towline.documents.recent import unlist
from towline.documents.records import Document, links_of
from towline.documents.revisions import bases_of, find_revision, versions_of
from towline.documents.sheets.records import Charts
from towline.documents.sheets.steps import SheetStep
from towline.errors import WrongState
from towline.services import Services
from towline.store.blobs import PASSING
from towline.store.records import Partition, Record
from towline.store.store import Store
from towline.store.transaction import Conclusion, Transaction

_ROWS_AT_ONCE = 10


def erase_document(tx: Transaction, document: Document) -> None:
    """For whoever made it, or an owner. Its key is not given out again."""
    acting_user(tx, "member" if find_revision(tx, document, 1).by == tx.actor else "owner")
    if not document.deleted:
        raise WrongState(f"Delete {document.key} first.", code="not_deleted")
    provider_of(document).forget(tx, document)
    for rest in (
        tx.get(words_ref(document.project, document.number)),
        tx.get(Charts.at(document.key)),
    ):
        if rest:
            tx.delete(rest)
    unlist(tx, document)
    tx.delete(document)
    tx.emit(ErasureDue(document=document.key, links=document.links))
    tx.emit(GistsDue(project=document.project))  # Guesses at its text could be tested on its gist.
    audit(tx, f"Erased the document {document.key}")


def erase_rest(_: Services, store: Store, due: ErasureDue) -> Conclusion:
    key = due.document
    partitions: list[Partition[Record]] = [
        *(versions_of(key), bases_of(key)),
        *(Partition(DocumentComment, key), Partition(SheetStep, key)),
    ]
    for lifetime in ("documents/", PASSING):
        store.delete_blobs(lifetime + blobs_of(key))

    def erase_some(tx: Transaction) -> None:
        links = tx.get_many(links_of(subject)[key] for subject in due.links)[:_ROWS_AT_ONCE]
        found = [*links, *(row for one in partitions for row in _first_rows(tx, one))]
        for row in found:
            tx.delete(row)
        if found:
            tx.emit(due)

    return erase_some


def _first_rows(tx: Transaction, partition: Partition[Record]) -> list[Record]:
    """Those that have expired are passed over, and go by themselves."""
    page = tx.page(partition, limit=_ROWS_AT_ONCE)
    while not page.items and page.next:
        page = tx.page(partition, limit=_ROWS_AT_ONCE, after=page.next)
    return page.items
