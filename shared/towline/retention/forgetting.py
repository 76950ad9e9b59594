"""Deletes the history of attempts that ended long enough ago, oldest first and in chunks."""

from towline.attempts.news import AttemptFinished
from towline.attempts.records import Attempt
from towline.retention.setting import TIMER, RetentionDue, retention_of
from towline.services import Services
from towline.sessions.images import delete_images
from towline.sessions.records import Session
from towline.sessions.transcript import delete_long_texts, shorten
from towline.store.reader import Reader
from towline.store.records import DAY, Partition, Record, Ref, sortable
from towline.store.store import Store
from towline.store.tasks import Task
from towline.store.transaction import Conclusion, Transaction
from towline.views import plural


class Ended(Record):
    kind = "ended_attempt"

    attempt: str
    since: float

    @property
    def ref(self) -> Ref[Ended]:
        return _ENDED[f"{sortable(int(self.since))}#{self.attempt}"]


_ENDED = Partition(Ended, "all")


def note_end(tx: Transaction, finished: AttemptFinished) -> None:
    _queue(tx, finished.attempt)
    if (days := retention_of(tx).transcript_days) and not tx.get(Task.at(TIMER)):
        tx.set_timer(TIMER, RetentionDue(), tx.now + days * DAY)


def forget_next(_: Services, store: Store, due: RetentionDue) -> Conclusion:
    """Blobs go first, which makes room for the rest on a disk that is full."""
    if (found := _oldest_expired(store)) and _is_over(attempt := _attempt_of(store, found), found):
        delete_long_texts(store, attempt.session)
        delete_images(store, attempt.session)
        for owner in (attempt.id, attempt.session):
            store.delete_blobs(f"readings/{owner}-")

    def go_on(tx: Transaction) -> None:
        if found and (ended := _oldest_expired(tx)) and ended.ref == found.ref:
            _forget_some(tx, ended)
            tx.set_timer(TIMER, due, tx.now)
        elif (days := retention_of(tx).transcript_days) and (first := _oldest(tx)):
            tx.set_timer(TIMER, due, max(tx.now, first.since + days * DAY))

    return go_on


def _forget_some(tx: Transaction, ended: Ended) -> None:
    attempt, days = _attempt_of(tx, ended), retention_of(tx).transcript_days
    notice = (
        f"The transcript up to here was deleted, as the team keeps them for {plural(days, 'day')}."
    )
    if _is_over(attempt, ended) and shorten(tx, tx.require(Session.at(attempt.session)), notice):
        return
    tx.delete(ended)
    if attempt.state != "active" and (attempt.enrolled or attempt.pending):
        _queue(tx, attempt.id)


def _queue(tx: Transaction, attempt: str) -> None:
    ended = Ended(attempt=attempt, since=tx.now)
    tx.get(ended.ref)
    tx.put(ended)


def _oldest(reader: Reader) -> Ended | None:
    return next(iter(reader.page(_ENDED, limit=1).items), None)


def _oldest_expired(reader: Reader) -> Ended | None:
    days, oldest = retention_of(reader).transcript_days, _oldest(reader)
    return oldest if days and oldest and oldest.since + days * DAY <= reader.now else None


def _attempt_of(reader: Reader, ended: Ended) -> Attempt:
    return reader.require(Attempt.at(ended.attempt))


def _is_over(attempt: Attempt, ended: Ended) -> bool:
    """Not while it has a worktree or is being restored, nor if it has ended again since."""
    is_at_rest = not (attempt.enrolled or attempt.pending)
    return is_at_rest and (attempt.ended_at or 0) <= ended.since + 1
