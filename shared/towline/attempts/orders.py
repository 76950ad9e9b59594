"""What every use case on an attempt does: check that it is allowed, then command the runner."""

from towline.accounts.audit import audit
from towline.attempts.addresses import attempt_of, key_of
from towline.attempts.budgets import let_go_on
from towline.attempts.records import Attempt, Pending
from towline.attempts.settle import settle
from towline.attempts.standing import card_for
from towline.errors import WrongState
from towline.protocol.commands import AttemptOrder
from towline.protocol.pulls import Landed, Unpublish
from towline.runners.access import Access
from towline.runners.jobs import JobView
from towline.runners.mailbox import give
from towline.runners.records import RUNNERS
from towline.store.reader import Reader
from towline.store.transaction import Transaction
from towline.tickets.records import check_in_play, find_ticket
from towline.tickets.work import Action, Status

# For the audit log. The Inbox tells of answers itself.
_DEEDS = {
    "start": "Started",
    "send": "Sent a message to",
    "interrupt": "Interrupted",
    "resume": "Resumed",
    "stop": "Stopped",
    "update": "Asked to update",
    "merge": "Asked to merge",
    "publish": "Asked to push",
    "rewind": "Asked to rewind",
    "revert": "Asked to revert",
    "abandon": "Abandoned",
    "restore": "Restored",
}
_WHY_NOT: dict[Status, str] = {
    "queued": "is waiting for a slot",
    "starting": "is still starting",
    "working": "has an agent at work. Wait for it with `towline wait {key}`, or stop it",
    "needs_you": "has an agent waiting for an answer. See `towline inbox`",
    "review": "is ready for review",
    "paused": "is paused: {detail}",
    "suspended": "is suspended. `towline resume {key}` lets it go on",
    "interrupted": "was cut off. `towline resume {key}` continues it",
    "stopped": "is stopped",
    "failed": "has failed: {detail}",
    "stopping": "is being stopped",
    "updating": "is being updated",
    "pushing": "is being pushed",
    "merging": "is being merged",
    "abandoning": "is being abandoned",
    "restoring": "is being restored",
    "reverting": "is being reverted",
    "reverted": "was merged and reverted",
    "merged": "is already merged",
    "empty": "is done, with nothing to merge",
    "abandoned": "was abandoned. `towline restore {key}` brings it back",
}


def attempt_for(reader: Reader, key: str, action: Action) -> Attempt:
    """The attempt that the key means, if it offers the action."""
    check_in_play(find_ticket(reader, key))
    return allowed(reader, attempt_of(reader, key), action)


def offered(reader: Reader, attempt: Attempt) -> list[Action]:
    if reader.require(RUNNERS[attempt.runner]).removed:
        return ["abandon"] if attempt.holds_ticket else []
    return card_for(reader, find_ticket(reader, attempt.ticket), attempt).actions


def allowed(reader: Reader, attempt: Attempt, action: Action) -> Attempt:
    check_runner(reader, attempt, action)
    if action in (actions := offered(reader, attempt)):
        return attempt
    ticket = find_ticket(reader, attempt.ticket)
    key = key_of(ticket, attempt)
    if action == "merge" and "keep" in actions:
        why = "is in a race. `towline keep {key}` ends that"
    elif attempt.is_pm and attempt.state != "active":
        why = "has ended. `towline pm` joins your PM"
    elif attempt.is_pm and action in ("merge", "update", "rewind"):
        why = "is a PM's conversation, and has no changes"
    elif attempt.in_checkout and action in ("merge", "update", "rewind"):
        why = "works in your own checkout. Use git there"
    elif action == "advance" and not attempt.is_in_a_phase:
        why = "is in no phase of a playbook"
    elif attempt.joins and action in ("merge", "update", "rewind", "revert"):
        why = f"works in the worktree of {attempt.joins}. Use that key"
    elif action == "keep" and not ticket.race:
        why = "is in no race"
    elif attempt.status == "abandoned" and attempt.worktree and attempt.worktree_state == "none":
        why = "has ended, as its runner has no record of it. Its files are in {worktree}"
    else:
        why = _WHY_NOT[attempt.status]
    why = why.format(key=key, worktree=attempt.worktree, detail=attempt.detail.rstrip("."))
    raise WrongState(f"Cannot {action}: {key} {why}.")


def check_runner(reader: Reader, attempt: Attempt, action: Action) -> None:
    """An order for a runner that was removed might wait for ever."""
    if (runner := reader.require(RUNNERS[attempt.runner])).removed:
        advice = "Pair that machine again"
        if attempt.holds_ticket:
            advice += f", or free the ticket with `towline abandon {attempt.ticket}`"
        if attempt.worktree_state == "present":
            advice += f". Its files stay there, in {attempt.worktree}"
        cause = f"the runner of {attempt.ticket}, on {runner.name}, was removed"
        raise WrongState(f"Cannot {action}: {cause}. {advice}.", code="runner_removed")


def command(
    tx: Transaction, attempt: Attempt, order: AttemptOrder, meanwhile: Status | None = None
) -> JobView:
    """`meanwhile` is the status until the runner is done, so that no older report reads as new."""
    if attempt.is_pm:
        Access(tx).check_use(attempt.runner, for_pm=True)
    attempt.commands += 1
    attempt.held = order.type == "start" and order.held
    if order.type != "start":
        attempt.depth = tx.depth
    attempt.has_news &= order.type != "send"
    if order.type == "resume":
        let_go_on(tx, attempt)
    if deed := _DEEDS.get(order.type):
        audit(tx, f"{deed} {attempt.ticket}, attempt {attempt.number}")
    if meanwhile:
        attempt.pending = Pending(number=attempt.commands, status=meanwhile)
        attempt.problem = None
    settle(tx, attempt)
    return give(tx, attempt.runner, attempt.id, attempt.commands, order)


def command_as_owner(
    tx: Transaction, attempt: Attempt, order: Landed | Unpublish, meanwhile: Status | None = None
) -> None:
    """What follows from the forge's word is nobody's request, so it is in the owner's name."""
    if not (runner := tx.require(RUNNERS[attempt.runner])).removed:
        with tx.acting_as(runner.owner):
            command(tx, attempt, order, meanwhile)
