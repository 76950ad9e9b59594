"""When an agent is stuck in a workflow's step, and what gets it going again."""

from towline.attempts.assignments import halt, how_to_finish
from towline.attempts.news import Stuck, about
from towline.attempts.orders import command
from towline.attempts.records import Assignment, Attempt, Stall, StallReason
from towline.attempts.rules import IN_A_TURN
from towline.attempts.settle import stop_waiting
from towline.protocol.assignments import Restart
from towline.protocol.commands import Send, Stop
from towline.protocol.reports import SessionState
from towline.store.tasks import Wake
from towline.store.transaction import Transaction
from towline.tickets.timeline import note

GRACE_SECONDS = 30
MAX_STALLS = 10
"""After so many in one step, a person is asked, whatever any workflow would try."""

_DETAIL_CHARACTERS = 1000


def reason_to_be_stuck(
    attempt: Attempt, assignment: Assignment, session: SessionState, *, seconds: float, turns: int
) -> tuple[StallReason, str] | None:
    """What waits for a person, a limit, a budget or the runner is not stuck."""
    if attempt.pending or attempt.notice:
        return None
    match attempt.status:
        case "review" if assignment.submitted is None:
            return "no_outcome", "It ended its turn without an outcome."
        case "failed":
            return "failed", f"It failed: {attempt.detail}"
        case "interrupted":
            return "cut_off", "It was cut off in mid-turn."
        case "working" if session.silent_since:
            last = f" The last that was seen of it: {session.detail}" if session.detail else ""
            return "silent", f"It has gone silent.{last}"
        case "working" if assignment.worked_seconds >= seconds:
            return "overdue", f"It has worked for {seconds / 60:g} minutes without an outcome."
        case "working" if assignment.turns >= turns:
            return "too_many_turns", f"It has had {assignment.turns} turns without an outcome."
    return None


def mind_stall(
    tx: Transaction, attempt: Attempt, assignment: Assignment, found: tuple[StallReason, str] | None
) -> None:
    stall = assignment.stall
    is_kept = stall and stall.has_stopped_it and attempt.status in ("stopping", "stopped")
    if is_kept or bool(found) == bool(stall):
        return
    assignment.stall = None
    if found:
        reason, detail = found[0], found[1][:_DETAIL_CHARACTERS]
        assignment.stalls += 1
        grace = GRACE_SECONDS if assignment.stalls <= MAX_STALLS else 0
        assignment.stall = Stall(reason=reason, detail=detail, ask_at=tx.now + grace)
        tried = {"nudges": assignment.nudges, "restarts": assignment.restarts}
        if grace:
            tx.emit(Stuck(**about(attempt), reason=reason, detail=detail, **tried))
    tx.put(attempt)


def nudge(tx: Transaction, attempt: Attempt, assignment: Assignment, text: str = "") -> None:
    why = f"{assignment.stall.detail}\n\n" if assignment.stall else ""
    stuck = f"Towline sees that this session is stuck. {why}"
    # It died over a later message, and is not to do the step again.
    given = None if text or attempt.status in IN_A_TURN else assignment.submitted
    assignment.nudges += 1
    note(tx, attempt.ticket, "Nudged the agent")
    _begin_again(tx, attempt, assignment)
    if given:
        assignment.submitted = given
        text = f"{stuck}Your outcome stands. Finish what you were asked since, and end your turn."
    else:
        text = f"{text or f'{stuck}Go on with your task.'}\n\n{how_to_finish(assignment.outcomes)}"
    command(tx, attempt, Send(text=text, is_nudge=True), "working")


def restart(tx: Transaction, attempt: Attempt, assignment: Assignment) -> None:
    assignment.restarts += 1
    note(tx, attempt.ticket, "Restarted the agent in a new conversation")
    _begin_again(tx, attempt, assignment)
    command(tx, attempt, Restart(), "working")


def give_up(tx: Transaction, attempt: Attempt, assignment: Assignment) -> None:
    if assignment.stall:
        assignment.stall.ask_at = tx.now
    tx.put(attempt)
    tx.emit(Wake(topic=attempt.id))


def stop_meanwhile(tx: Transaction, attempt: Attempt, assignment: Assignment, stall: Stall) -> None:
    """Until a person answers, it uses no tokens and no slot. A first silence may be a build."""
    may_pass = stall.reason == "silent" and not (assignment.nudges or assignment.restarts)
    if attempt.status == "working" and not may_pass:
        stall.has_stopped_it = True
        _reset_limits(assignment)
        stop_waiting(tx, attempt)
        command(tx, attempt, Stop(), "stopping")


def _begin_again(tx: Transaction, attempt: Attempt, assignment: Assignment) -> None:
    if attempt.status in IN_A_TURN:
        halt(tx, attempt)
    assignment.stall = assignment.submitted = None
    _reset_limits(assignment)


def _reset_limits(assignment: Assignment) -> None:
    assignment.worked_seconds, assignment.working_since, assignment.turns = 0, None, 0
