"""Applies what a runner reports of an attempt."""

from collections.abc import Sequence

from towline.attempts.addresses import entrants_of
from towline.attempts.budgets import mind_budget
from towline.attempts.news import AttemptFinished, about
from towline.attempts.records import Attempt
from towline.attempts.settle import end_race, settle, show_on_card
from towline.attempts.sides import record_side
from towline.errors import Forbidden
from towline.protocol import reports
from towline.runners.jobs import note_waiting
from towline.sessions.offers import keep_offers
from towline.sessions.records import Session
from towline.sessions.state import ask_again, record_state
from towline.sessions.transcript import append_entry
from towline.store.transaction import Transaction
from towline.tickets.cards import place_ticket
from towline.tickets.records import CLOSED_STAGES, Stage, find_ticket, stored_tickets
from towline.tickets.timeline import note


def read_ahead(tx: Transaction, batch: Sequence[reports.Report]) -> None:
    """What several agents' steps will need, in four calls of the table and not four for each."""
    stepped = {one.attempt for one in batch if isinstance(one.fact, reports.SessionChanged)}
    if len(stepped) > 1:
        attempts = tx.get_many(Attempt.at(one) for one in stepped if one)
        tx.get_many(Session.at(attempt.session) for attempt in attempts)
        tickets = stored_tickets(tx, [attempt.ticket for attempt in attempts])
        tx.get_many(ticket.card for ticket in tickets.values())


def reported_attempt(tx: Transaction, runner: str, report: reports.Report) -> Attempt:
    attempt = tx.require(Attempt.at(report.attempt or "none"))
    if attempt.runner != runner:
        raise Forbidden("The attempt belongs to another runner.")
    return attempt


def record_attempt_report(tx: Transaction, runner: str, report: reports.Report) -> None:  # noqa: C901
    if report.attempt is None:
        return
    attempt = reported_attempt(tx, runner, report)
    match report.fact:
        case reports.EntryAdded() as added:
            append_entry(tx, tx.require(Session.at(attempt.session)), added, report.at)
            return
        case reports.OffersChanged(offers=offers):
            keep_offers(tx, attempt.session, offers)
            return
        case reports.SessionChanged() as changed:
            if not _record_session(tx, attempt, changed, report.at):
                return
        case reports.SideOpened() | reports.SideClosed() as fact:
            record_side(tx, attempt, fact)
        case reports.WorktreeReady() as ready:
            _record_worktree(tx, attempt, ready, report.at)
        case reports.WorktreeMissing() | reports.WorktreeRemoved() as gone:
            attempt.worktree_state = "missing" if gone.type == "worktree_missing" else "removed"
        case reports.AttemptEnded() as ended:
            record_end(tx, attempt, ended, report.at)
        case reports.CommandWaits() as waits:
            _record_waiting(tx, attempt, waits)
        case reports.CommandDone() as done if done.number:
            _record_done(tx, attempt, done, report.at)
        case _:
            return
    settle(tx, attempt)


def _record_session(
    tx: Transaction, attempt: Attempt, changed: reports.SessionChanged, at: float
) -> bool:
    """False if it is no news to the attempt, as when its agent has only gone on working."""
    state = changed.state
    if changed.session and changed.session != attempt.session:
        if changed.session in attempt.sides:
            record_state(tx, tx.require(Session.at(changed.session)), state)
        return False
    session = tx.require(Session.at(attempt.session))
    before = session.state
    goes_on = before.status == state.status == "working"
    goes_on &= (before.silent_since, before.agent) == (state.silent_since, state.agent)
    record_state(tx, session, state)
    if attempt.assignment and before.status == "working" and state.status == "idle":
        attempt.assignment.turns += 1
    _clock(attempt, is_working=state.status == "working", at=at)
    mind_budget(tx, attempt, session, before.status, at)
    if goes_on:
        show_on_card(tx, attempt)
    return not goes_on


def _clock(attempt: Attempt, *, is_working: bool, at: float) -> None:
    if is_working:
        attempt.working_since = attempt.working_since or at
    elif attempt.working_since:
        attempt.worked_seconds += max(at - attempt.working_since, 0)
        attempt.working_since = None


def _record_worktree(
    tx: Transaction, attempt: Attempt, ready: reports.WorktreeReady, at: float
) -> None:
    if attempt.state != "active" or attempt.worktree_state == "missing":
        note(tx, attempt.ticket, f"Restored attempt {attempt.number}", at)
        attempt.cautions, attempt.reverted_as = [], None
    if attempt.state != "active":
        attempt.stage_before, attempt.ends_empty = find_ticket(tx, attempt.ticket).stage, False
    attempt.worktree, attempt.branch, attempt.base = ready.path, ready.branch, ready.base
    attempt.worktree_state, attempt.state = "present", "active"
    if not attempt.in_backlog:
        move_ticket(tx, attempt, "in_progress")


def record_end(tx: Transaction, attempt: Attempt, ended: reports.AttemptEnded, at: float) -> None:
    if attempt.state != "not_started":
        attempt.problem = ended.failure
    if attempt.state != "active":
        return
    attempt.state, attempt.commit, attempt.ended_at = ended.outcome, ended.commit, tx.now
    if ended.failure and ended.failure.code == "unknown_attempt":
        attempt.worktree_state = "none"  # Its runner can neither remove it nor bring it back.
    _clock(attempt, is_working=False, at=at)
    session = tx.require(Session.at(attempt.session))
    record_state(tx, session, session.state.model_copy(update={"requests": []}))
    stage = attempt.stage_before
    if ended.outcome == "merged":
        stage, text = "done", f"Merged into {attempt.base} as {(ended.commit or '')[:10]}"
    elif attempt.is_empty:
        stage, text = "done", "Finished, with nothing to merge"
    elif ended.outcome == "abandoned":
        stage = stage if stage in CLOSED_STAGES or attempt.in_backlog else "todo"
        text = f"Abandoned attempt {attempt.number}"
    else:
        text = f"Could not start: {ended.failure.message if ended.failure else 'no reason given'}"
    note(tx, attempt.ticket, text, at)
    outcome = "empty" if attempt.is_empty else ended.outcome
    finished = AttemptFinished(**about(attempt), outcome=outcome, commit=ended.commit)
    tx.emit(finished, depth=attempt.depth)
    attempt.in_backlog = False
    _end_race_if_last(tx, attempt)
    move_ticket(tx, attempt, stage)


def _end_race_if_last(tx: Transaction, attempt: Attempt) -> None:
    ticket = find_ticket(tx, attempt.ticket)
    entrants = entrants_of(tx, ticket)
    if entrants and all(one.state != "active" for one in entrants):
        end_race(tx, ticket, next((one for one in entrants if one.status == "restoring"), attempt))
        for one in entrants:
            settle(tx, one)


def _record_waiting(tx: Transaction, attempt: Attempt, waits: reports.CommandWaits) -> None:
    note_waiting(tx, waits.command, waits.detail)
    if attempt.pending and attempt.pending.number == waits.number:
        attempt.pending.detail = waits.detail


def _record_done(tx: Transaction, attempt: Attempt, done: reports.CommandDone, at: float) -> None:
    if attempt.pending and attempt.pending.number <= done.number:
        attempt.pending = None
    # Why it never started matters more than why a later command failed.
    if done.failure and done.failure.code != "called_off" and attempt.state != "not_started":
        attempt.problem = done.failure
        note(tx, attempt.ticket, done.failure.message, at)
        ask_again(tx, tx.require(Session.at(attempt.session)))


def move_ticket(tx: Transaction, attempt: Attempt, stage: Stage) -> None:
    ticket = find_ticket(tx, attempt.ticket)
    if ticket.attempt == attempt.id and not ticket.race and ticket.stage != stage:
        place_ticket(tx, ticket, stage)
        tx.require(ticket.card).came_back = stage != "in_progress"
