"""Caps what one session can do in a day, so that agents that set each other off come to a stop."""

from typing import Literal

from towline.errors import TooLarge
from towline.store.records import DAY, Record, Ref
from towline.store.transaction import Transaction
from towline.tools.calls import ToolCall

Deed = Literal["tickets", "comments", "messages", "documents", "edits", "workflows"]

DAILY: dict[Deed, int] = {
    "tickets": 200,
    "comments": 200,
    "messages": 30,
    "documents": 100,
    "edits": 2000,
    "workflows": 20,
}


class Spent(Record):
    kind = "tool_allowance"

    attempt: str
    counts: dict[Deed, int] = {}

    @property
    def ref(self) -> Ref[Spent]:
        return Spent.at(self.attempt)


def spend(tx: Transaction, call: ToolCall, deed: Deed) -> None:
    if (attempt := call.own_attempt) is None:
        return
    spent = tx.get(Spent.at(attempt.id)) or Spent(attempt=attempt.id, expires_at=tx.now + DAY)
    if (count := spent.counts.get(deed, 0)) >= DAILY[deed]:
        message = f"A session is allowed {DAILY[deed]} {deed} a day. Tell the user what is left."
        raise TooLarge(message, code="allowance_spent")
    spent.counts[deed] = count + 1
    tx.put(spent)
