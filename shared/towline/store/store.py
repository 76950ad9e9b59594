"""A team's handle on the data."""

import itertools
import random
import time
from collections.abc import Callable, Sequence

from towline.errors import Busy, TowlineError
from towline.store.reader import Reader
from towline.store.table import Conflict, Key, Row, Scanned
from towline.store.transaction import Transaction

_RETRY_FOR_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 0.25


class Store(Reader):
    def draft(self) -> Transaction:
        """A transaction that nothing commits."""
        place = self._table, self._blobs, self._clock, self.team
        tx = Transaction(*place, self.actor, self.via, self.depth)
        tx.is_a_request = self.is_a_request
        return tx

    def transact[T](self, work: Callable[[Transaction], T]) -> T:
        """Run `work` and commit what it changed. After a conflict, it runs again from the top."""
        deadline = time.monotonic() + _RETRY_FOR_SECONDS
        for tries in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()):
            tx = self.draft()
            try:
                result = work(tx)
                if writes := tx.writes():
                    self._table.commit(writes, redone_if_lost=tx.is_redone_if_lost)
                return result
            except Conflict:
                pass
            except TowlineError:
                # A refusal stands only if it was not an artefact of reading across a commit.
                if not tx.has_stale_reads():
                    raise
            time.sleep(random.uniform(0, min(_LONGEST_PAUSE_SECONDS, 0.001 * 2**tries)))
        raise Busy("Too many changes to the same thing at once. Try again.")

    def scan(self, after: Key | None) -> Scanned:
        """A page of all the team's rows. Only for exports and imports."""
        return self._table.scan(f"{self.team}#", after)

    def rows_at(self, keys: Sequence[Key]) -> list[Row]:
        """For keys that a scan has given."""
        return self._table.get_many(keys)

    def snapshot[T](self, read: Callable[[Transaction], T]) -> T:
        """Read several records as they stood at one moment."""

        def checked(tx: Transaction) -> T:
            result = read(tx)
            if tx.has_stale_reads():
                raise Conflict
            return result

        return self.transact(checked)
