"""Acts on the answers to the Inbox items that attempts and their agents open."""

from towline.attempts.orders import command
from towline.attempts.records import Attempt
from towline.attempts.rules import (
    ABANDON,
    CONTINUE,
    GO_ON_WITHOUT,
    HAND_TO_AGENT,
    HAVE_IT_MENDED,
    RECREATE,
    REMOVE,
    SET_UP_AGAIN,
    STOP,
)
from towline.inbox.answers import ItemAnswered
from towline.protocol.commands import Abandon, AttemptOrder, Restore, Resume, Send, Stop, Update
from towline.protocol.runs import Prepare
from towline.protocol.tools import quoted
from towline.sessions.records import Session
from towline.sessions.requests import as_decision
from towline.store.transaction import Transaction
from towline.tickets.work import Status


def act_on_answer(tx: Transaction, event: ItemAnswered) -> None:
    request = event.request
    if request.attempt is None:
        return
    attempt = tx.require(Attempt.at(request.attempt))
    if event.item in tx.require(Session.at(attempt.session)).request_items.values():
        if decision := as_decision(event):
            command(tx, attempt, decision)
        return
    orders: dict[str, tuple[AttemptOrder, Status]] = {
        HAND_TO_AGENT.id: (Update(hand_conflicts_to_agent=True), "updating"),
        CONTINUE.id: (Resume(), "working"),
        STOP.id: (Stop(), "stopping"),
        HAVE_IT_MENDED.id: (Send(text=_mending_message(attempt, request.detail)), "working"),
        SET_UP_AGAIN.id: (Prepare(), "starting"),
        GO_ON_WITHOUT.id: (Prepare(skip=True), "starting"),
        RECREATE.id: (Restore(), "restoring"),
        ABANDON.id: (Abandon(), "abandoning"),
        REMOVE.id: (Abandon(), "abandoning"),
    }
    # The attempt may have moved on between the answer and now.
    if event.choice in orders and attempt.notice and attempt.notice.request == request:
        command(tx, attempt, *orders[event.choice])


def _mending_message(attempt: Attempt, refusal: str) -> str:
    if attempt.problem and attempt.problem.code == "checks_failed":
        task = f"A test fails on your changes, with {attempt.base} now merged into your worktree."
        return quoted(f"{task} Mend the cause, and weaken no test. This is its report.", refusal)
    task = "A git hook refused your changes. Mend the cause, and leave the hook as it is."
    return quoted(f"{task} This is its output.", refusal)
