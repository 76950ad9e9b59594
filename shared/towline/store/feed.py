"""The change feed: what each commit did, for `notify` and `tick`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from towline.store.table import Delete, Due, Key, Row, Rows, Scanned, Table, Write


class Change(NamedTuple):
    row: Row
    """As it is now or, if deleted, as it last was."""
    deleted: bool


class FeedingTable:
    """Gives a table without a stream of its own a feed, handed over after each commit."""

    def __init__(self, table: Table, listener: Callable[[list[Change]], None]) -> None:
        self._table = table
        self._listener = listener

    def get(self, key: Key) -> Row | None:
        return self._table.get(key)

    def get_many(self, keys: Sequence[Key]) -> list[Row]:
        return self._table.get_many(keys)

    def query(
        self, partition: str, *, limit: int, after: str | None = None, descending: bool = False
    ) -> Rows:
        return self._table.query(partition, limit=limit, after=after, descending=descending)

    def scan(self, prefix: str, after: Key | None = None) -> Scanned:
        return self._table.scan(prefix, after)

    def due(self, shard: int, *, until: float, limit: int) -> list[Due]:
        return self._table.due(shard, until=until, limit=limit)

    def commit(self, writes: Sequence[Write], *, redone_if_lost: bool = False) -> None:
        self._table.commit(writes, redone_if_lost=redone_if_lost)
        self._listener([Change(write.row, isinstance(write, Delete)) for write in writes])
