"""Reads of the table, and the blobs, bound to one team."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from towline.errors import BlobMissing, BlobsInUse, NotFound
from towline.store.blobs import PASSING, Blobs
from towline.store.holds import BLOB_HOLD, HOLD
from towline.store.records import Partition, Record, Ref, Text
from towline.store.table import Row, Table

_ROWS_PER_READ = 500


@dataclass(frozen=True, slots=True)
class Records[R: Record]:
    items: list[R]
    next: str | None


class Reader:
    def __init__(
        self,
        table: Table,
        blobs: Blobs,
        clock: Callable[[], float],
        team: str,
        actor: str | None,
        via: str | None = None,
        depth: int = 0,
    ) -> None:
        self._table = table
        self._blobs = blobs
        self._clock = clock
        self.team = team
        self.actor = actor
        """The user on whose behalf this acts; None for Towline itself."""
        self.via = via
        """The agent or workflow that acts for that user, such as "Coder on APP-12"."""
        self.depth = depth
        """How many workflow runs, each set off by the one before, have led to this."""
        self.is_a_request = False
        """The actor will see what it reads, so other people's `Personal` records are left out."""

    @property
    def now(self) -> float:
        return self._clock()

    def committed(self) -> Reader:
        """One that sees no transaction's own changes, and everyone's records."""
        return Reader(self._table, self._blobs, self._clock, self.team, None)

    def as_changed[R: Record](self, committed: R) -> R:
        """The record that a transaction has put in its place, if there is one."""
        return committed

    def is_being_imported(self) -> bool:
        """An import brings records in any order, and may yet be undone, so cache none."""
        return (hold := self.get(HOLD)) is not None and hold.reason == "import"

    def get[R: Record](self, ref: Ref[R]) -> R | None:
        row = self._table.get(ref.under(self.team))
        return self._load(ref.partition.type, row) if row else None

    def require[R: Record](self, ref: Ref[R], missing: str = "") -> R:
        record = self.get(ref)
        if record is None:
            raise NotFound(missing or f"There is no such {ref.partition.type.kind}.")
        return record

    def get_many[R: Record](self, refs: Iterable[Ref[R]]) -> list[R]:
        types = {ref.under(self.team): ref.partition.type for ref in refs}
        rows = self._table.get_many(list(types))
        return [record for row in rows if (record := self._load(types[row.key], row))]

    def page[R: Record](
        self,
        partition: Partition[R],
        *,
        limit: int,
        after: str | None = None,
        descending: bool = False,
    ) -> Records[R]:
        name = partition.under(self.team)
        page = self._table.query(name, limit=limit, after=after, descending=descending)
        loaded = [record for row in page.rows if (record := self._load(partition.type, row))]
        return Records(loaded, page.next)

    def each[R: Record](self, partition: Partition[R]) -> Iterator[R]:
        """A whole partition. Only for those whose size has a limit."""
        after = None
        while True:
            page = self.page(partition, limit=_ROWS_PER_READ, after=after)
            yield from page.items
            if (after := page.next) is None:
                return

    def read_blob(self, name: str) -> bytes | None:
        return self._blobs.get(self._own(name))

    def read_blobs(self, names: Iterable[str]) -> list[bytes | None]:
        return self._blobs.get_many([self._own(name) for name in names])

    def write_blob(self, name: str, data: bytes) -> None:
        """Blobs are written at once, so that no committed record names a missing one."""
        self._blobs.put(self._own(name), data)

    def delete_blobs(self, prefix: str) -> None:
        if self.get(BLOB_HOLD):
            raise BlobsInUse
        self._blobs.delete_all(self._own(prefix))

    def blob_names(self, after: str = "") -> Iterator[str]:
        """Those that last, and then the passing ones."""
        for lifetime in (PASSING,) if after.startswith(PASSING) else ("", PASSING):
            folder = self._own(lifetime)
            start = self._own(after) if after and after.startswith(lifetime) else ""
            for name in self._blobs.names(folder, start):
                yield lifetime + name.removeprefix(folder)

    def read_text(self, text: Text) -> str:
        if text.blob is None:
            return text.head
        data = self.read_blob(text.blob)
        if data is None:
            raise BlobMissing(f"The text {text.blob}")
        return data.decode()

    def _own(self, name: str) -> str:
        """A lifecycle rule can only name the beginning of a key."""
        if "/../" in f"/{name}/":  # The name may come from an imported record.
            raise NotFound("That is not the name of anything stored.")
        lifetime = PASSING if name.startswith(PASSING) else ""
        return f"{lifetime}{self.team}/{name.removeprefix(PASSING)}"

    def _load[R: Record](self, record_type: type[R], row: Row) -> R | None:
        record = record_type.model_validate_json(row.body)
        expired = record.expires_at is not None and record.expires_at <= self.now
        is_hidden = self.is_a_request and record.is_hidden_from(self.actor)
        return None if expired or is_hidden else record
