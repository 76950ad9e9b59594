"""Every change of content is a revision. Those of one spell of typing count as one version."""

from towline.documents import comments, index
from towline.documents.content import keep, load
from towline.documents.news import Change, DocumentChanged
from towline.documents.recent import mark_changed
from towline.documents.records import Document, Stored
from towline.errors import NotFound, TooLarge
from towline.protocol.documents import MAX_DOCUMENT_BYTES
from towline.store.reader import Reader
from towline.store.records import DAY, Partition, Record, Ref, sortable
from towline.store.transaction import Transaction

_SPELL_SECONDS = 5 * 60
_SPELL_LOSS_BYTES = 200
"""A larger deletion begins a new version, so that what it took can be had back."""
_BASE_DAYS = 30
_SETTLE_SECONDS = 10


class Revision(Record):
    kind = "document_revision"

    document: str
    number: int
    content: Stored
    by: str | None
    via: str | None
    note: str
    from_outside: bool
    written_at: float
    typed_since: float | None
    """The beginning of its spell of typing, if it is of one."""

    @property
    def ref(self) -> Ref[Revision]:
        kept = bases_of if self.expires_at else versions_of
        return kept(self.document)[sortable(self.number)]


def versions_of(key: str) -> Partition[Revision]:
    return Partition(Revision, key)


def bases_of(key: str) -> Partition[Revision]:
    """Those within a spell, which an edit that is not saved yet may have begun from."""
    return Partition(Revision, f"{key}#bases")


def get_revision(reader: Reader, document: Document, number: int) -> Revision | None:
    place = sortable(number)
    return reader.get(versions_of(document.key)[place]) or reader.get(bases_of(document.key)[place])


def find_revision(reader: Reader, document: Document, number: int) -> Revision:
    if revision := get_revision(reader, document, number):
        return revision
    raise NotFound(f"{document.key} has no version {number}. `towline doc history` shows them.")


def read_content(reader: Reader, document: Document, revision: int | None = None) -> bytes:
    if revision is None or revision == document.revision:
        return load(reader, document.content)
    return load(reader, find_revision(reader, document, revision).content)


def revise(
    tx: Transaction,
    document: Document,
    content: bytes,
    *,
    note: str = "",
    is_typing: bool = False,
    from_outside: bool = False,
    quietly: bool = False,
) -> None:
    """For providers. Anything else calls `edits.change_content`, which tells the provider."""
    if len(content) > MAX_DOCUMENT_BYTES:
        raise TooLarge(f"A document holds up to {MAX_DOCUMENT_BYTES // 10**6} MB.")
    stored = keep(tx, document.key, content, document.content)
    if document.revision and stored.digest == document.content.digest:
        return
    comments.follow_anchors(tx, document, content)
    index.keep_words(tx, document, content)
    typed_since = _go_on_with_spell(tx, document, stored) if is_typing else None
    document.content, document.revision = stored, document.revision + 1
    document.from_outside |= from_outside
    mark_changed(tx, document)
    tx.put(document)
    tx.put(
        Revision(
            document=document.key,
            number=document.revision,
            content=stored,
            by=tx.actor,
            via=tx.via,
            note=note,
            from_outside=document.from_outside,
            written_at=tx.now,
            typed_since=typed_since,
        )
    )
    if not quietly:
        announce(tx, document, "edited" if document.revision > 1 else "created")


def announce(tx: Transaction, document: Document, change: Change) -> None:
    news = DocumentChanged(
        project=document.project,
        document=document.key,
        title=document.title,
        is_marked=document.from_outside,
        change=change,
    )
    if change == "edited":
        burst = f"edits-{document.key}-{tx.actor}-{(tx.via or '')[:200]}"
        tx.set_timer(burst, news, tx.now + _SETTLE_SECONDS)
    else:
        tx.emit(news)


def _go_on_with_spell(tx: Transaction, document: Document, content: Stored) -> float:
    last = tx.require(versions_of(document.key)[sortable(document.revision)])
    if (
        last.typed_since is None
        or (last.by, last.via) != (tx.actor, tx.via)
        or tx.now > last.typed_since + _SPELL_SECONDS
        or content.size < last.content.size - _SPELL_LOSS_BYTES
    ):
        return tx.now
    tx.delete(last)
    tx.put(last.model_copy(update={"expires_at": tx.now + _BASE_DAYS * DAY}))
    return last.typed_since
