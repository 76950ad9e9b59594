"""A set of changes that commit together, each only if its record is still as it was read."""

import hashlib
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

from towline.errors import WrongState
from towline.store.blobs import PASSING, Blobs
from towline.store.reader import Reader
from towline.store.records import Record, Ref, Text, new_id
from towline.store.table import Append, Delete, Key, Put, Row, Table, Write
from towline.store.tasks import Event, News, Task

INLINE_TEXT_BYTES = 16 * 1024


class Tracked(Record):
    """One that many use cases change, and of which something else must hear each time."""

    def on_change(self, tx: Transaction) -> None:
        raise TypeError(f"{type(self).__name__} must say what follows its change")


@dataclass(slots=True)
class _Slot:
    stored: Row | None = None
    record: Record | None = None
    changed: bool = False


class Transaction(Reader):
    """`get` sees this transaction's own changes; `page` and `get_many` list what is stored."""

    def __init__(
        self,
        table: Table,
        blobs: Blobs,
        clock: Callable[[], float],
        team: str,
        actor: str | None,
        via: str | None,
        depth: int,
    ) -> None:
        super().__init__(table, blobs, clock, team, actor, via, depth)
        self._slots: dict[Key, _Slot] = {}
        self._appended: dict[Key, Record] = {}
        self._read: dict[Key, int | None] = {}
        self._advanced: dict[int, Record] = {}
        self.is_redone_if_lost = False

    def get[R: Record](self, ref: Ref[R]) -> R | None:
        key = ref.under(self.team)
        if key not in self._slots and super().get(ref) is None:
            self._slots.setdefault(key, _Slot())
            self._read.setdefault(key, None)
        return cast(R | None, self._slots[key].record)

    def as_changed[R: Record](self, committed: R) -> R:
        slot = self._slots.get(committed.ref.under(self.team))
        return cast(R, slot.record) if slot and slot.changed and slot.record else committed

    def put(self, record: Record) -> None:
        """Store the record as it stands at commit. Unless it was read, its key must be free."""
        slot = self._slots.setdefault(record.ref.under(self.team), _Slot())
        if self.is_a_request and slot.stored and slot.record is None:
            there = type(record).model_validate_json(slot.stored.body)
            if there.is_hidden_from(self.actor):
                raise WrongState("That name is taken by something of a teammate's own.")
        if id(record) not in self._advanced:
            # Counting on from its own version lets a record change its key and stay in order.
            record.version = max(record.version, slot.stored.version if slot.stored else 0) + 1
            self._advanced[id(record)] = record
        slot.record, slot.changed = record, True
        if isinstance(record, Tracked):
            record.on_change(self)

    def append(self, record: Record) -> None:
        """Store a record with no condition, as an `Append`. It may land even if this fails."""
        record.version = 1
        self._appended[record.ref.under(self.team)] = record

    def appended[R: Record](self, ref: Ref[R]) -> R | None:
        """By this transaction."""
        return cast(R | None, self._appended.get(ref.under(self.team)))

    def take_back(self, appended: Record) -> None:
        del self._appended[appended.ref.under(self.team)]

    def delete(self, record: Record) -> None:
        """Delete a record that this transaction has read or put."""
        slot = self._slots[record.ref.under(self.team)]
        slot.record, slot.changed = None, True
        if isinstance(record, Tracked):
            record.on_change(self)

    def bring(self, records: Iterable[Record], *, yielding: Container[str]) -> None:
        """Store records from elsewhere as they are. Those of some kinds give way to stored ones."""
        brought = {record.ref.under(self.team): record for record in records}
        stored = {row.key: row for row in self._table.get_many(list(brought))}
        for key, record in brought.items():
            if (row := stored.get(key)) is None or row.kind not in yielding:
                record.version = max(record.version, row.version + 1 if row else 1)
                self._slots[key] = _Slot(row, record, changed=True)

    def delete_row(self, row: Row) -> None:
        """Delete what a scan has found."""
        self._slots[row.key] = _Slot(row, changed=True)

    def emit(self, event: Event, *, depth: int = 0) -> None:
        """Have the event's subscribers run after this transaction, at least once."""
        self._put_task(new_id(), event, self.now, max(depth, self.depth))

    def set_timer(self, name: str, event: Event, at: float) -> None:
        """Emit the event at that time, in place of any timer of the same name."""
        self.get(Task.at(name))
        self._put_task(name, event, at, self.depth)

    def clear_timer(self, name: str) -> None:
        if timer := self.get(Task.at(name)):
            self.delete(timer)

    @contextmanager
    def at_depth(self, depth: int) -> Iterator[None]:
        """For what is done here to count as part of another chain of runs, or of none."""
        outer, self.depth = self.depth, depth
        try:
            yield
        finally:
            self.depth = outer

    @contextmanager
    def acting_as(self, user: str | None) -> Iterator[None]:
        """For what a person has asked for earlier, and is done only now."""
        outer, self.actor = self.actor, user
        try:
            yield
        finally:
            self.actor = outer

    def keep_text(self, text: str, *, passing: bool = False, prefix: str = "") -> Text:
        """`passing` is for a record that expires within PASSING_DAYS: the blob goes too."""
        data = text.encode()
        if len(data) <= INLINE_TEXT_BYTES:
            return Text(head=text, size=len(data))
        blob = (PASSING if passing else "texts/") + prefix + hashlib.sha256(data).hexdigest()
        self.write_blob(blob, data)
        return Text(
            head=data[:INLINE_TEXT_BYTES].decode(errors="ignore"), blob=blob, size=len(data)
        )

    @property
    def write_count(self) -> int:
        """Of those that count against a commit's limit, which appended records do not."""
        return sum(slot.changed for slot in self._slots.values())

    def changes_only(self, *record_types: type[Record]) -> bool:
        kinds = {one.kind for one in record_types}
        changed = (slot.record or slot.stored for slot in self._slots.values() if slot.changed)
        return all(one is None or one.kind in kinds for one in changed)

    def writes(self) -> list[Write]:
        writes: list[Write] = [Append(one.to_row(key)) for key, one in self._appended.items()]
        for key, slot in self._slots.items():
            if slot.changed and slot.record:
                replaces = slot.stored.version if slot.stored else None
                writes.append(Put(slot.record.to_row(key), replaces))
            elif slot.changed and slot.stored:
                writes.append(Delete(slot.stored))
        return writes

    def has_stale_reads(self) -> bool:
        current = {row.key: row.version for row in self._table.get_many(list(self._read))}
        return any(current.get(key) != version for key, version in self._read.items())

    def _put_task(self, name: str, event: Event, at: float, depth: int) -> None:
        if isinstance(event, News):
            event.id = new_id(max(at - self.now, 0))
            event.at, event.by, event.via = at, self.actor, self.via
        self.put(Task.for_event(name, event, at, self.actor, depth))

    def _load[R: Record](self, record_type: type[R], row: Row) -> R | None:
        if row.key not in self._slots:
            self._slots[row.key] = _Slot(row, super()._load(record_type, row))
            self._read[row.key] = row.version
        return cast(R | None, self._slots[row.key].record)


Conclusion = Callable[[Transaction], None]
"""The last of some work that took more than one transaction."""
