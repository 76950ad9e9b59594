"""Talking to an attempt's agent, and ending or bringing back the attempt."""

from itertools import chain

from pydantic import Field

from towline.accounts.audit import audit
from towline.attempts.addresses import attempt_of, named_attempt, newest_first
from towline.attempts.orders import allowed, attempt_for, check_runner, command
from towline.attempts.records import Attempt
from towline.attempts.reports import record_end
from towline.attempts.settle import make_latest, settle, stop_waiting
from towline.errors import WrongState
from towline.protocol.base import Failure
from towline.protocol.commands import Abandon, Interrupt, Restore, Resume, Send, Stop
from towline.protocol.reports import AttemptEnded
from towline.runners.jobs import JobView, finish_job, open_job
from towline.runners.mailbox import give_as_owner, take_back
from towline.runners.records import RUNNERS
from towline.sessions.images import MAX_IMAGES, NewImage, keep_images
from towline.store.transaction import Transaction
from towline.tickets.records import check_in_play, find_ticket
from towline.tickets.timeline import note
from towline.views import Input, Message


class NewMessage(Input):
    text: Message
    images: list[NewImage] = Field(default=[], max_length=MAX_IMAGES)


class AbandonOptions(Input):
    wont_do: bool = False
    """The ticket then goes to Won't do, and not back to where it was."""


class RestoreOptions(Input):
    attempt: int | None = Field(None, ge=1, le=999_999)
    """An attempt's number. By default, the latest that has work to bring back."""


def send_message(tx: Transaction, key: str, message: NewMessage) -> JobView:
    attempt = attempt_for(tx, key, "send")
    images = keep_images(tx, attempt.session, message.images)
    return command(tx, attempt, Send(text=message.text, images=images), "working")


def resume_agent(tx: Transaction, key: str) -> JobView:
    return command(tx, attempt_for(tx, key, "resume"), Resume(), "working")


def interrupt_agent(tx: Transaction, key: str) -> JobView:
    return command(tx, attempt_for(tx, key, "interrupt"), Interrupt())


def stop_agent(tx: Transaction, key: str) -> JobView:
    attempt = attempt_for(tx, key, "stop")
    note(tx, attempt.ticket, "Stopped the agent")
    stop_waiting(tx, attempt)
    return command(tx, attempt, Stop(), "stopping")


def abandon_attempt(tx: Transaction, key: str, *, wont_do: bool = False) -> JobView:
    attempt = attempt_of(tx, key)
    if wont_do:
        attempt.stage_before = "wont_do"
    attempt.ends_empty &= attempt.state != "active"
    if attempt.holds_ticket and tx.require(RUNNERS[attempt.runner]).removed:
        return _write_off(tx, attempt)
    return command(tx, attempt_for(tx, key, "abandon"), Abandon(), "abandoning")


def finish_empty(tx: Transaction, attempt: Attempt) -> JobView:
    """Ends an attempt that has nothing to merge, with its ticket in Done."""
    attempt.ends_empty = True
    return command(tx, allowed(tx, attempt, "abandon"), Abandon(), "abandoning")


def _write_off(tx: Transaction, attempt: Attempt) -> JobView:
    """Frees the ticket of an attempt whose runner was removed. Its files stay on that machine."""
    reason = Failure(code="runner_removed", message="Its runner was removed from the team.")
    take_back(tx, attempt.runner, attempt.id, reason)
    attempt.pending = None
    if attempt.worktree:
        attempt.commands += 1
        give_as_owner(tx, attempt.runner, attempt.id, attempt.commands, Stop())  # Should it return.
    record_end(tx, attempt, AttemptEnded(outcome="abandoned"), tx.now)
    settle(tx, attempt)
    audit(tx, f"Abandoned {attempt.ticket}, attempt {attempt.number}, whose runner was removed")
    job = open_job(tx)
    finish_job(tx, job.id)
    return JobView.of(job)


def restore_attempt(tx: Transaction, key: str, options: RestoreOptions) -> JobView:
    ticket = find_ticket(tx, key)
    check_in_play(ticket)
    key = f"{ticket.key}@{options.attempt}" if options.attempt else key
    if ticket.race:
        return command(tx, attempt_for(tx, key, "restore"), Restore(), "restoring")
    latest, named = attempt_of(tx, ticket.key), named_attempt(tx, ticket, key)
    if latest.holds_ticket and named and named.id != latest.id:
        raise WrongState(f"Attempt {latest.number} is under way. Abandon it first.")
    if latest.holds_ticket:
        return command(tx, allowed(tx, latest, "restore"), Restore(), "restoring")
    candidates = [named] if named else chain([latest], newest_first(tx, ticket))
    attempt = next((one for one in candidates if one.worktree_state != "none"), None)
    if attempt is None:
        raise WrongState(f"{ticket.key} has no such removed worktree to bring back.")
    if attempt.is_pm:
        allowed(tx, attempt, "restore")
    check_runner(tx, attempt, "restore")
    make_latest(tx, ticket, attempt)
    return command(tx, attempt, Restore(), "restoring")
