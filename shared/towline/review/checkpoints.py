"""An attempt's checkpoints, and going back to one."""

from towline.attempts.orders import allowed, command
from towline.attempts.records import Attempt
from towline.attempts.reports import reported_attempt
from towline.protocol.reports import Report
from towline.protocol.review import Checkpoint, CheckpointTaken, Rewind
from towline.review.records import announce
from towline.runners.jobs import JobView
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, sortable
from towline.store.transaction import Transaction
from towline.tickets.timeline import note
from towline.views import Input, Page, View

_PAGE_CHECKPOINTS = 100


class StoredCheckpoint(Record):
    kind = "checkpoint"

    attempt: str
    taken_at: float
    checkpoint: Checkpoint

    @property
    def ref(self) -> Ref[StoredCheckpoint]:
        return _checkpoints(self.attempt)[sortable(self.checkpoint.number)]


class CheckpointView(Checkpoint, View):
    taken_at: float


class RewindOptions(Input):
    checkpoint: int
    """Its number. To undo a rewind, name the checkpoint before that of the rewind."""


def list_checkpoints(reader: Reader, attempt: Attempt, after: str | None) -> Page[CheckpointView]:
    """Newest first."""
    page = reader.page(
        _checkpoints(attempt.id), limit=_PAGE_CHECKPOINTS, after=after, descending=True
    )
    views = [CheckpointView(**dict(one.checkpoint), taken_at=one.taken_at) for one in page.items]
    return Page(items=views, next=page.next)


def rewind_attempt(tx: Transaction, attempt: Attempt, options: RewindOptions) -> JobView:
    missing = f"{attempt.ticket} has no checkpoint {options.checkpoint}."
    tx.require(_checkpoints(attempt.id)[sortable(options.checkpoint)], missing)
    order = Rewind(checkpoint=options.checkpoint)
    return command(tx, allowed(tx, attempt, "rewind"), order, "updating")


def record_checkpoint(tx: Transaction, runner: str, report: Report) -> None:
    if not isinstance(fact := report.fact, CheckpointTaken):
        return
    attempt, checkpoint = reported_attempt(tx, runner, report), fact.checkpoint
    tx.append(StoredCheckpoint(attempt=attempt.id, taken_at=report.at, checkpoint=checkpoint))
    announce(tx, attempt)
    if checkpoint.cause == "rewind":
        note(tx, attempt.ticket, f"Rewound to checkpoint {checkpoint.rewound_to}", report.at)


def _checkpoints(attempt: str) -> Partition[StoredCheckpoint]:
    return Partition(StoredCheckpoint, attempt)
