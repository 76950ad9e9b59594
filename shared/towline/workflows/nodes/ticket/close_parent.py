"""Moves a ticket's parent to Done, if every part of it is done. Parts that are deleted or in
Won't do do not count.
"""

from towline.tickets.cards import place_ticket
from towline.tickets.dependencies import parts_of
from towline.tickets.records import CLOSED_STAGES
from towline.tickets.timeline import note
from towline.workflows.kinds import Config, Kind, TicketKey
from towline.workflows.steps import Exit, Step


class Settings(Config):
    ticket: TicketKey = ""


def run(step: Step, settings: Settings) -> Exit:
    tx, part = step.tx, step.ticket(settings.ticket)
    if part.parent is None or (parent := step.ticket(part.parent)).stage in CLOSED_STAGES:
        return Exit("left")
    parts = parts_of(tx, parent)
    is_free = "move" in tx.require(parent.card).actions
    if not (is_free and parts and all(one.stage == "done" for one in parts)):
        return Exit("left")
    note(tx, parent.key, f"Moved to Done, following {part.key}")
    place_ticket(tx, parent, "done")
    return Exit("closed")


KIND = Kind("Close a finished parent", Settings, run, ports=("closed", "left"))
