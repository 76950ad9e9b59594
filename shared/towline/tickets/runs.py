"""A project's tickets in runs of 250, each with a digest that is made when it is needed.

A digest holds while its run's stamp and number of tickets are those that it was made under. So a
new ticket writes nothing here, any other change writes one small row, and no answer is ever stale.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import batched

from towline.store.cache import Cache
from towline.store.reader import Reader
from towline.store.records import sortable
from towline.store.stamps import Newest, stamps_up_to
from towline.tickets.digests import FORMAT, Digest
from towline.tickets.records import Tally, Ticket, tickets_of

RUN = 250
_READ_AT_ONCE = 20
_CACHED_BYTES = 64 * 1024 * 1024

_cache = Cache[Digest](_CACHED_BYTES)


def run_of(number: int) -> int:
    return (number - 1) // RUN


class Runs:
    """Their stamps are read before their tickets, so a change in between outdates what is made."""

    def __init__(self, reader: Reader, tally: Tally, newest: Newest) -> None:
        self.reader, self.project, self.newest = reader, tally.project, newest
        self._last = tally.last_number
        self.count = run_of(self._last) + 1
        self._stamps = stamps_up_to(reader, newest, self.count - 1)

    def last_number(self, run: int) -> int:
        return min((run + 1) * RUN, self._last)

    def is_full(self, run: int) -> bool:
        return (run + 1) * RUN <= self._last

    def edition(self, run: int) -> str:
        return f"{self._stamps.get(run)} {self._size(run)} {FORMAT}"

    def digests(self, runs: Sequence[int]) -> Iterator[Digest]:
        for some in batched(runs, _READ_AT_ONCE):
            known = {run: _cache.get(self._cached_as(run), self.edition(run)) for run in some}
            unknown = [run for run in some if known[run] is None and self.is_full(run)]
            blobs = self.reader.read_blobs(map(self._name, unknown)) if unknown else ()
            stored = dict(zip(unknown, blobs, strict=True))
            for run in some:
                yield known[run] or self._load(run, stored.get(run) or b"")

    def terms(self, runs: Sequence[int]) -> Iterator[str | None]:
        for run, digest in zip(runs, self.digests(runs), strict=True):
            yield digest.terms if self._is_whole(run, digest) else None

    def store_digest(self, run: int) -> None:
        """Without keeping it in memory."""
        if self.is_full(run):
            self._store(run, self._make(run))

    @cached_property
    def _may_keep(self) -> bool:
        return not self.reader.is_being_imported()

    def _is_whole(self, run: int, digest: Digest) -> bool:
        """A transaction's tally counts the tickets that it has yet to commit."""
        return len(digest.numbers) == self._size(run)

    def _load(self, run: int, stored: bytes) -> Digest:
        made_under, _, text = stored.partition(b"\n")
        if made_under.decode() == self.edition(run):
            digest = Digest.model_validate_json(text)
        elif not self._is_whole(run, digest := self._make(run)):
            return digest
        elif self.is_full(run) and self._may_keep:  # The last run changes with each new ticket.
            self._store(run, digest)
        if self._may_keep:
            _cache.put(self._cached_as(run), self.edition(run), digest, digest.size)
        return digest

    def _make(self, run: int) -> Digest:
        """A transaction's earlier copy of a ticket may be older than the stamps."""
        committed, tickets = self.reader.committed(), list[Ticket]()
        after: str | None = sortable(run * RUN)
        while after and (missing := self._size(run) - len(tickets)):
            page = committed.page(tickets_of(self.project), limit=missing, after=after)
            tickets += map(self.reader.as_changed, page.items)
            after = page.next
        return Digest.of(self.project, tickets)

    def _store(self, run: int, digest: Digest) -> None:
        text = f"{self.edition(run)}\n{digest.model_dump_json()}"
        self.reader.write_blob(self._name(run), text.encode())

    def _size(self, run: int) -> int:
        return self.last_number(run) - run * RUN

    def _name(self, run: int) -> str:
        return f"digests/{self.project}/{run}"

    def _cached_as(self, run: int) -> str:
        return f"{self.reader.team}/{self.project}/{run}"
