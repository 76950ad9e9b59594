"""Tells a process which of a project's numbered parts have changed since it last read them.

A change gives its part a new stamp, and what was made of a part holds under that stamp alone. The
newest stamps share one row, so a change writes just that, and a reader reads just that. When it is
full, they are filed away under a new name, which has each reader read the files once more.

Stamps and names are never given twice, so a transaction that is dropped leaves no cache wrong.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from towline.store.cache import Cache
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, new_id, sortable
from towline.store.transaction import Transaction

_NEWEST = 24
"""So many fit into 1 KB, which is DynamoDB's unit of a write."""
_PARTS_A_FILE = 500
_CACHED_BYTES, _BYTES_A_STAMP = 4 * 1024 * 1024, 130

_files = Cache[dict[int, str]](_CACHED_BYTES)


class Newest(Record):
    kind = "stamps_newest"

    subject: str
    project: str
    stamps: dict[int, str] = {}
    filing: str = ""
    """Names the last time that stamps were filed away."""

    @property
    def ref(self) -> Ref[Newest]:
        return Partition(Newest, self.subject)[self.project]


class Filed(Record):
    kind = "stamps_filed"

    subject: str
    project: str
    number: int
    stamps: dict[int, str] = {}

    @property
    def ref(self) -> Ref[Filed]:
        return Partition(Filed, f"{self.subject}#{self.project}")[sortable(self.number)]


@dataclass(frozen=True)
class Stamps:
    """Of one sort of thing. Read them before the parts, so that a change in between is seen."""

    subject: str

    def renew(self, tx: Transaction, project: str, part: int) -> bool:
        """True if the others were filed away to make room."""
        newest = self.newest(tx, project)
        if is_full := part not in newest.stamps and len(newest.stamps) >= _NEWEST:
            _file_away(tx, newest)
        newest.stamps[part] = new_id()
        tx.put(newest)
        return is_full

    def newest(self, reader: Reader, project: str) -> Newest:
        stored = reader.get(Partition(Newest, self.subject)[project])
        return stored or Newest(subject=self.subject, project=project)

    def newest_of_all(self, reader: Reader, projects: Iterable[str]) -> list[Newest]:
        stored = {one.project: one for one in reader.each(Partition(Newest, self.subject))}
        return [stored.get(key) or Newest(subject=self.subject, project=key) for key in projects]


def stamps_up_to(reader: Reader, newest: Newest, last_part: int) -> dict[int, str]:
    """A part that has none has not changed since stamps were first kept."""
    stamps: dict[int, str] = {}
    for number in range(last_part // _PARTS_A_FILE + 1 if newest.filing else 0):
        name = f"{reader.team}/{newest.subject}/{newest.project}/{number}"
        if (filed := _files.get(name, newest.filing)) is None:
            is_being_imported = reader.is_being_imported()
            filed = _file(reader, newest, number).stamps.copy()
            if not is_being_imported:
                _files.put(name, newest.filing, filed, _BYTES_A_STAMP * len(filed))
        stamps |= filed
    return stamps | newest.stamps


def _file_away(tx: Transaction, newest: Newest) -> None:
    for part, stamp in newest.stamps.items():
        filed = _file(tx, newest, part // _PARTS_A_FILE)
        filed.stamps[part] = stamp
        tx.put(filed)
    newest.stamps, newest.filing = {}, new_id()


def _file(reader: Reader, newest: Newest, number: int) -> Filed:
    empty = Filed(subject=newest.subject, project=newest.project, number=number)
    return reader.get(empty.ref) or empty
