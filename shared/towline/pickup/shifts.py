"""A shift runs from the first ticket that auto-start takes until nothing is left running."""

from collections import defaultdict

from towline.attempts.addresses import shown_attempt
from towline.attempts.views import items_of
from towline.inbox.items import OPEN_ITEMS
from towline.protocol.reports import Usage
from towline.store.reader import Reader
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.records import Ticket, find_tally, find_tickets
from towline.usage.spending import TicketSpending
from towline.views import View, abridge

MAX_TICKETS = 500

_REST_SECONDS = 5
_LISTED = 30
_DONE, _WAITING, _OTHER = "Done", "Waiting for you", "Not done"
_MARKS = {ord(mark): f"\\{mark}" for mark in "\\`*_[]<>!&~|"}


class Shift(Record):
    kind = "shift"

    project: str
    began_at: float
    rests_since: float | None = None
    spent_before: dict[str, tuple[int, float]] = {}
    """The tokens and dollars of each ticket that it took, as it took it."""

    @property
    def ref(self) -> Ref[Shift]:
        return Shift.at(self.project)


class Summary(View):
    tickets: int
    done: int
    waiting: int
    tokens: int
    cost_usd: float
    seconds: float
    title: str
    text: str


def note_start(tx: Transaction, ticket: Ticket) -> None:
    shift = tx.get(Shift.at(ticket.project)) or Shift(project=ticket.project, began_at=tx.now)
    spent = _spending(tx, [ticket.key])
    shift.spent_before.setdefault(ticket.key, (spent.tokens, spent.cost_usd))
    shift.rests_since = None
    tx.put(shift)


def is_full(reader: Reader, project: str) -> bool:
    shift = reader.get(Shift.at(project))
    return shift is not None and len(shift.spent_before) >= MAX_TICKETS


def ends_at(tx: Transaction, project: str, *, is_at_rest: bool) -> float | None:
    """A moment's rest does not end it: a merge may be about to unblock the next ticket."""
    if (shift := tx.get(Shift.at(project))) is None:
        return None
    if is_at_rest != bool(shift.rests_since):
        shift.rests_since = tx.now if is_at_rest else None
        tx.put(shift)
    return shift.rests_since and shift.rests_since + _REST_SECONDS


def end_shift(tx: Transaction, project: str) -> Summary | None:
    if (shift := tx.get(Shift.at(project))) is None:
        return None
    tx.delete(shift)
    keys, lines = list(shift.spent_before), defaultdict[str, list[str]](list)
    for ticket in find_tickets(tx, keys):
        heading, why = _standing(tx, ticket)
        words = " — ".join(filter(None, [abridge(ticket.title, 100), abridge(why or "", 200)]))
        lines[heading].append(f"- {ticket.key} {' '.join(words.split()).translate(_MARKS)}")
    spent, before = _spending(tx, keys), shift.spent_before.values()
    tokens = spent.tokens - sum(tokens for tokens, _ in before)
    cost = spent.cost_usd - sum(cost for _, cost in before)
    done, waiting = len(lines[_DONE]), len(lines[_WAITING])
    title = f"{project}: {done} of {len(keys)} done"
    left = find_tally(tx, project).counts["todo"]
    opening = [_spent_in_words(tx.now - shift.began_at, tokens, cost)]
    opening += [f"To do still holds {left}."] * bool(left)
    parts = (_section(name, lines[name]) for name in (_WAITING, _OTHER, _DONE) if lines[name])
    return Summary(
        tickets=len(keys),
        done=done,
        waiting=waiting,
        tokens=tokens,
        cost_usd=round(cost, 4),
        seconds=tx.now - shift.began_at,
        title=f"{title}, {waiting} waiting for you" if waiting else title,
        text="\n\n".join([" ".join(opening), *parts]),
    )


def _standing(reader: Reader, ticket: Ticket) -> tuple[str, str]:
    attempt = shown_attempt(reader, ticket)
    if attempt is None or ticket.stage == "done":
        return _DONE, "" if attempt and attempt.commit else "nothing was merged"
    asked = (reader.get(OPEN_ITEMS[item]) for item in items_of(reader, attempt))
    if item := next(filter(None, asked), None):
        return _WAITING, item.request.title
    return _OTHER, attempt.detail or attempt.status


def _spending(reader: Reader, keys: list[str]) -> Usage:
    return sum((one.total for one in reader.get_many(map(TicketSpending.at, keys))), Usage())


def _spent_in_words(seconds: float, tokens: int, cost: float) -> str:
    hours, minutes = divmod(max(round(seconds / 60), 1), 60)
    took = f"It took {f'{hours} h ' if hours else ''}{minutes} min"
    if not (tokens or cost):
        return f"{took}. Its agents reported no usage."
    return f"{took} and {tokens:,} tokens{f', which cost ${cost:,.2f}' if cost else ''}."


def _section(heading: str, lines: list[str]) -> str:
    more = [f"- and {len(lines) - _LISTED} more"] * (len(lines) > _LISTED)
    return "\n".join([f"**{heading}**", "", *lines[:_LISTED], *more])
