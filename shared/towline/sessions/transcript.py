"""A session's entries, numbered from 1 and read from the tail."""

from towline.errors import Invalid, NotFound
from towline.protocol.reports import Entry, EntryAdded, EntryKind, TextFormat
from towline.sessions.entries import StoredEntry, entries_after, newest_first, rows_of, store_entry
from towline.sessions.records import Session
from towline.store.reader import Reader
from towline.store.records import sortable
from towline.store.transaction import Transaction
from towline.views import Page, View

_PAGE_ENTRIES = 200
_PAGE_BYTES = 128 * 1024
_GAPS_MARKED = 20
_DELETED_AT_ONCE = 80


class EntryView(View):
    session: str
    number: int
    kind: EntryKind
    text: str
    truncated: bool
    """True when `text` is only the start. The entry's own route gives all of it."""
    title: str
    call: str | None
    failed: bool
    format: TextFormat
    images: list[str]
    written_at: float


def describe_entry(entry: StoredEntry, whole_text: str | None = None) -> EntryView:
    return EntryView(
        session=entry.session,
        number=entry.number,
        kind=entry.entry_kind,
        text=entry.text.head if whole_text is None else whole_text,
        truncated=whole_text is None and entry.text.blob is not None,
        title=entry.title,
        call=entry.call,
        failed=entry.failed,
        format=entry.format,
        images=entry.images,
        written_at=entry.written_at,
    )


def append_entry(tx: Transaction, session: Session, added: EntryAdded, at: float) -> None:
    """The runner numbers entries, so two deliveries that overlap write the very same ones."""
    if added.number <= session.entries:
        return
    for missing in range(session.entries + 1, added.number)[-_GAPS_MARKED:]:
        _append(tx, session, missing, Entry(kind="error", text="An entry is missing here."), at)
    _append(tx, session, added.number, added.entry, at)
    session.entries = added.number
    tx.put(session)


def _append(tx: Transaction, session: Session, number: int, entry: Entry, at: float) -> None:
    store_entry(
        tx,
        StoredEntry(
            session=session.id,
            ticket=session.ticket,
            number=number,
            entry_kind=entry.kind,
            text=tx.keep_text(entry.text, prefix=_blobs_of(session.id)),
            title=entry.title,
            call=entry.call,
            failed=entry.failed,
            format=entry.format,
            images=entry.images,
            written_at=at,
        ),
    )


def read_transcript(reader: Reader, session_id: str, after: str | None) -> Page[EntryView]:
    """Newest first."""
    session = reader.require(Session.at(session_id))
    if after and not (after.isascii() and after.isdecimal() and len(after) == len(sortable(0))):
        raise Invalid("`after` must be the `next` of an earlier page of this transcript.")
    views: list[EntryView] = []
    size = 0
    for entry in newest_first(reader, session.id, below=int(after) if after else None):
        if len(views) == _PAGE_ENTRIES or size >= _PAGE_BYTES:
            return Page(items=views, next=sortable(views[-1].number))
        views.append(describe_entry(entry))
        size += len(entry.text.head.encode())
    return Page(items=views, next=None)


def read_entry(reader: Reader, session_id: str, number: int) -> EntryView:
    session = reader.require(Session.at(session_id))
    for entry in entries_after(reader, session.id, number - 1, most=1):
        if entry.number == number:
            return describe_entry(entry, reader.read_text(entry.text))
    raise NotFound("There is no such entry.")


def shorten(tx: Transaction, session: Session, notice: str) -> bool:
    """Deletes its oldest entries, and makes the last a notice. True if there are more to delete."""
    page = tx.page(rows_of(session.id), limit=_DELETED_AT_ONCE)
    for entry in page.items:
        if entry.number < session.entries:
            tx.delete(entry)
        else:
            entry.entry_kind, entry.format, entry.text = "notice", "text", tx.keep_text(notice)
            entry.title, entry.call, entry.failed, entry.images = "", None, False, []
            entry.earlier = []
            tx.put(entry)
    return page.next is not None


def delete_long_texts(reader: Reader, session_id: str) -> None:
    reader.delete_blobs(f"texts/{_blobs_of(session_id)}")


def _blobs_of(session_id: str) -> str:
    return f"transcripts/{session_id}/"
