"""The table port. Its limits are DynamoDB's, and every back end enforces them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from towline.errors import TooLarge

MAX_PARTITION_BYTES = 2048
MAX_SORT_BYTES = 1024
MAX_ROW_BYTES = 400 * 1024
MAX_COMMIT_WRITES = 100
MAX_COMMIT_BYTES = 4 * 1024 * 1024
MAX_PAGE_BYTES = 1024 * 1024
DUE_SHARDS = 4

_ROW_OVERHEAD_BYTES = 128  # attribute names and numbers


class Key(NamedTuple):
    partition: str
    sort: str

    @property
    def shard(self) -> int:
        return zlib.crc32(f"{self.partition}{self.sort}".encode()) % DUE_SHARDS

    @property
    def is_storable(self) -> bool:
        return (
            0 < len(self.partition.encode()) <= MAX_PARTITION_BYTES
            and 0 < len(self.sort.encode()) <= MAX_SORT_BYTES
        )


class Row(NamedTuple):
    key: Key
    kind: str
    version: int
    body: str
    due_at: float | None = None
    """Puts the row in the due index."""
    expires_at: int | None = None
    """The row is deleted some time after this; until then, reads still return it."""

    @property
    def size(self) -> int:
        return _ROW_OVERHEAD_BYTES + len("".join((*self.key, self.kind, self.body)).encode())


@dataclass(frozen=True, slots=True)
class Put:
    row: Row
    replaces: int | None
    """The version that must be stored now; None if the key must be free."""


@dataclass(frozen=True, slots=True)
class Delete:
    row: Row
    """The row as it must be stored now."""


@dataclass(frozen=True, slots=True)
class Append:
    """A row that is right whichever try of a commit writes it last.

    It needs no condition, and may land ahead of the rest or without it. That halves its price,
    and it does not count against the commit's limits.
    """

    row: Row


Write = Put | Delete | Append


@dataclass(frozen=True, slots=True)
class Rows:
    rows: list[Row]
    next: str | None
    """The sort key to go on after. It may lead to an empty page."""


class Scanned(NamedTuple):
    rows: list[Row]
    next: Key | None
    """The key to go on after. It may be another team's, so it must not leave the server."""


class Due(NamedTuple):
    key: Key
    at: float


class Conflict(Exception):
    """A condition failed or a commit met another, and nothing was written."""


class Table(Protocol):
    def get(self, key: Key) -> Row | None:
        """A consistent read."""

    def get_many(self, keys: Sequence[Key]) -> list[Row]:
        """Consistent reads of the rows that exist, in no set order."""

    def query(
        self, partition: str, *, limit: int, after: str | None = None, descending: bool = False
    ) -> Rows:
        """A consistent page in sort order, cut at `limit` rows or about MAX_PAGE_BYTES."""

    def scan(self, prefix: str, after: Key | None = None) -> Scanned:
        """A page, perhaps empty, of the rows whose partitions begin so, in no set order.

        It may have to read the whole table, so it is only for exports, imports and migrations.
        """

    def due(self, shard: int, *, until: float, limit: int) -> list[Due]:
        """The earliest entries of one shard of the due index, which may lag behind the table."""

    def commit(self, writes: Sequence[Write], *, redone_if_lost: bool = False) -> None:
        """Apply every Put and Delete, or none. Raises Conflict or TooLarge.

        One that is `redone_if_lost` need only be on disk before any later commit is.
        """


def check_limits(writes: Sequence[Write]) -> None:
    conditional = [write for write in writes if not isinstance(write, Append)]
    if len(conditional) > MAX_COMMIT_WRITES:
        raise TooLarge(f"One change may write at most {MAX_COMMIT_WRITES} records.")
    if len({write.row.key for write in writes}) < len(writes):
        raise ValueError("a commit may name each key once")
    if not all(write.row.key.is_storable for write in writes):
        raise TooLarge("A record's key is empty or too long.")
    if any(write.row.size > MAX_ROW_BYTES for write in writes if not isinstance(write, Delete)):
        raise TooLarge(f"One record may hold at most {MAX_ROW_BYTES // 1024} KB.")
    if sum(write.row.size for write in conditional if isinstance(write, Put)) > MAX_COMMIT_BYTES:
        raise TooLarge(f"One change may write at most {MAX_COMMIT_BYTES // 1024**2} MB.")
