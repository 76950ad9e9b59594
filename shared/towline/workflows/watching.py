"""A run is written at every step, so it is not published. While a page shows it, its pulse is."""

from towline.store.records import DAY, Record, Ref
from towline.store.transaction import Transaction
from towline.workflows.runs import Run

_WATCH_SECONDS = 10 * 60
"""A page renews its watch every three minutes."""


class Pulse(Record):
    kind = "workflow_pulse"

    run: str

    @property
    def ref(self) -> Ref[Pulse]:
        return Pulse.at(self.run)


def watch_run(tx: Transaction, run_id: str) -> None:
    """It writes the run, so each turn either came before it or knows of it."""
    run = tx.get(Run.at(run_id))
    if run and not run.ended_at and run.watched_until < tx.now + _WATCH_SECONDS / 2:
        run.watched_until = tx.now + _WATCH_SECONDS
        tx.put(run)


def beat(tx: Transaction, run: Run) -> None:
    if run.watched_until > tx.now:
        tx.put(tx.get(Pulse.at(run.id)) or Pulse(run=run.id, expires_at=tx.now + DAY))
