"""How a transcript lies in the table: the entries that arrive together share a row.

A row is paid for by the started kilobyte, and most entries are far smaller. It lies under the
number of its last entry. Two deliveries that overlap may end their rows at different entries, but
a row only ever begins where a committed one does. So whichever write lands last under a key, no
entry is lost, though one may be in two rows.
"""

from collections.abc import Iterator

from towline.protocol.base import Model
from towline.protocol.reports import EntryKind, TextFormat
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, Text, sortable
from towline.store.transaction import Transaction

# Where a row must end depends on that entry alone, so that all deliveries agree on it.
_ROWS_END_EVERY = 32
_LARGEST_FOLLOWED_BYTES = 4096

_ROWS_PER_READ = 50


class Content(Model):
    entry_kind: EntryKind
    text: Text
    title: str = ""
    call: str | None = None
    failed: bool = False
    format: TextFormat = "text"
    images: list[str] = []
    written_at: float


class StoredEntry(Content, Record):
    kind = "entry"
    omits_defaults = True

    session: str
    ticket: str
    number: int
    earlier: list[Content] = []
    """The entries just before it that share its row, oldest first."""

    @property
    def ref(self) -> Ref[StoredEntry]:
        return rows_of(self.session)[sortable(self.number)]

    def unpacked(self) -> list[StoredEntry]:
        """Each entry of the row by itself, oldest first."""
        alone = self.model_copy(update={"earlier": []})
        numbered = enumerate(self.earlier, start=self.number - len(self.earlier))
        return [*(alone.model_copy(update=dict(one, number=n)) for n, one in numbered), alone]


def rows_of(session_id: str) -> Partition[StoredEntry]:
    return Partition(StoredEntry, session_id)


def store_entry(tx: Transaction, entry: StoredEntry) -> None:
    last = tx.appended(rows_of(entry.session)[sortable(entry.number - 1)])
    if last and last.number % _ROWS_END_EVERY:
        content = Content(**{name: getattr(last, name) for name in Content.model_fields})
        if len(content.model_dump_json().encode()) <= _LARGEST_FOLLOWED_BYTES:
            entry.earlier = [*last.earlier, content]
            tx.take_back(last)
    tx.append(entry)


def newest_first(reader: Reader, session_id: str, below: int | None) -> Iterator[StoredEntry]:
    after = None if below is None else sortable(below + _ROWS_END_EVERY - 1)
    while True:
        page = reader.page(rows_of(session_id), limit=_ROWS_PER_READ, after=after, descending=True)
        for entry in (one for row in page.items for one in reversed(row.unpacked())):
            if below is None or entry.number < below:
                below = entry.number
                yield entry
        if (after := page.next) is None:
            return


def entries_after(reader: Reader, session_id: str, number: int, most: int) -> list[StoredEntry]:
    rows = reader.page(rows_of(session_id), limit=most, after=sortable(number)).items
    found = {one.number: one for row in rows for one in row.unpacked() if one.number > number}
    return [found[one] for one in sorted(found)[:most]]
