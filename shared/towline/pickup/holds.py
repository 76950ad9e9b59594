"""The reason that each waiting ticket shows, and when pickup is to look again."""

from collections.abc import Mapping

from towline.accounts.audit import audit
from towline.errors import WrongState
from towline.projects.records import find_project
from towline.projects.settings import ProjectChanged
from towline.runners.access import Access
from towline.store.records import Record, Ref
from towline.store.tasks import Event, News
from towline.store.transaction import Transaction
from towline.tickets.board import CardView, describe_card
from towline.tickets.records import Hold, find_ticket, find_tickets
from towline.tickets.timeline import note

MAX_SHOWN = 100
"""Those further down the column show no reason."""

_CARDS_AT_ONCE = 30


class PickupDue(News):
    """Something that held a ticket back may be over, such as the start delay."""

    name = "pickup.due"

    def summary(self) -> str:
        return f"Time to look at To do of {self.project} again"


class MoreToClear(Event):
    name = "pickup.more_to_clear"

    project: str


class Held(Record):
    """The tickets whose cards may show a reason."""

    kind = "held"

    project: str
    keys: list[str] = []

    @property
    def ref(self) -> Ref[Held]:
        return Held.at(self.project)


def show_holds(tx: Transaction, project: str, holds: Mapping[str, Hold]) -> bool:
    """As many as fit in a commit. False if there are more."""
    held = tx.get(Held.at(project)) or Held(project=project)
    tickets = find_tickets(tx, list(dict.fromkeys([*held.keys, *holds])))
    cards = tx.get_many(ticket.card for ticket in tickets)
    wrong = [card for card in cards if card.hold != holds.get(card.key)]
    for card in wrong[:_CARDS_AT_ONCE]:
        card.hold = holds.get(card.key)
        tx.put(card)
    if (keys := sorted(card.key for card in cards if card.hold)) != held.keys:
        held.keys = keys
        tx.put(held)
    return len(wrong) <= _CARDS_AT_ONCE


def clear_unless_on(tx: Transaction, event: ProjectChanged | MoreToClear) -> None:
    project = find_project(tx, event.project or "")
    if not (project.auto_start or show_holds(tx, project.key, {})):
        tx.emit(MoreToClear(project=project.key))


def look_again(tx: Transaction, project: str, at: float) -> None:
    # Time passing is no part of a chain of runs.
    with tx.at_depth(0):
        tx.set_timer(f"pickup-{project}", PickupDue(project=project), at)


def pick_up_again(tx: Transaction, key: str) -> CardView:
    ticket = find_ticket(tx, key)
    card = tx.require(ticket.card)
    if not (card.came_back and card.stage == "todo"):
        raise WrongState(f"{ticket.key} has not come back to To do from an attempt.")
    card.came_back, card.hold = False, None
    tx.put(card)
    note(tx, ticket.key, "Left it to auto-start again")
    audit(tx, f"Left {ticket.key} to auto-start again")
    look_again(tx, ticket.project, tx.now)
    return describe_card(card, Access(tx))
