"""Questions to the runner about an attempt. The last answer to each stays readable."""

from towline.attempts.addresses import attempt_of
from towline.attempts.records import Attempt
from towline.attempts.reports import reported_attempt
from towline.attempts.settle import settle
from towline.errors import NotFound, WrongState
from towline.protocol.changes import Changes
from towline.protocol.commands import ReadChanges, ReadTerminal
from towline.protocol.reports import ChangesRead, ChangesStand, Report, TerminalRead
from towline.review.records import review_of
from towline.runners.access import Access
from towline.runners.jobs import JobView
from towline.runners.mailbox import ask
from towline.store.reader import Reader
from towline.store.transaction import Transaction
from towline.views import View


class Reading(View):
    read_at: float


class NamedReading(Reading):
    name: str | None = None
    """Readings of one name are the same."""


class ChangesReading(Changes, NamedReading):
    pass


class TerminalReading(Reading):
    text: str


_NAMES: dict[type[Reading], str] = {ChangesReading: "changes", TerminalReading: "terminal"}


def ask_for_changes(tx: Transaction, attempt: Attempt) -> JobView:
    """The blob itself says which reading it is: a request that lost its commit may have put it."""
    require_worktree(attempt)
    stored = tx.read_blob(_blob(attempt.id, ChangesReading))
    known = NamedReading.model_validate_json(stored).name if stored else None
    return ask(tx, attempt.runner, attempt.id, ReadChanges(known=known))


def require_worktree(attempt: Attempt) -> None:
    if attempt.state != "active" or attempt.worktree_state == "none":
        raise WrongState(f"{attempt.ticket} has no worktree in use.", code="no_worktree")


def ask_for_terminal(tx: Transaction, key: str) -> JobView:
    attempt = attempt_of(tx, key)
    Access(tx).check_use(attempt.runner)
    return ask(tx, attempt.runner, attempt.id, ReadTerminal())


def last_terminal(reader: Reader, key: str) -> TerminalReading:
    """A terminal is part of its machine, and as private. The changes are the team's to review."""
    attempt = attempt_of(reader, key)
    Access(reader).check_use(attempt.runner)
    return last_reading(reader, attempt, TerminalReading)


def last_reading[ReadingT: Reading](
    reader: Reader, attempt: Attempt, reading_type: type[ReadingT]
) -> ReadingT:
    return reading_type.model_validate_json(last_reading_json(reader, attempt, reading_type))


def last_reading_json(reader: Reader, attempt: Attempt, reading_type: type[Reading]) -> bytes:
    data = reader.read_blob(_blob(attempt.id, reading_type))
    if data is None:
        message = f"The runner has not sent the {_NAMES[reading_type]} of {attempt.ticket}."
        if attempt.state != "active":
            message = f"Towline keeps no {_NAMES[reading_type]} of this ended attempt."
        raise NotFound(message, code="not_read_yet")
    return data


def record_reading(tx: Transaction, runner: str, report: Report) -> None:
    fact = report.fact
    if not isinstance(fact, ChangesRead | ChangesStand | TerminalRead):
        return
    attempt = reported_attempt(tx, runner, report)
    reading: Reading
    if isinstance(fact, TerminalRead):
        reading = TerminalReading(text=fact.text, read_at=report.at)
    elif isinstance(fact, ChangesStand):
        stored = tx.read_blob(_blob(attempt.id, ChangesReading))
        if not stored or (reading := ChangesReading.model_validate_json(stored)).name != fact.name:
            return
        reading.read_at = report.at
    else:
        reading = ChangesReading(**dict(fact.changes), name=fact.name, read_at=report.at)
        _follow(tx, attempt, fact.changes)
    tx.write_blob(_blob(attempt.id, type(reading)), reading.model_dump_json().encode())


def _follow(tx: Transaction, attempt: Attempt, changes: Changes) -> None:
    if attempt.stat != changes.stat:
        attempt.stat = changes.stat
        settle(tx, attempt)
    if (review := review_of(tx, attempt)).read != changes.version:
        review.read, review.head, review.tree = changes.version, changes.head, changes.tree
        tx.put(review)


def _blob(attempt: str, reading_type: type[Reading]) -> str:
    return f"readings/{attempt}-{_NAMES[reading_type]}.json"
