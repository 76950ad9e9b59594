"""Blocking until a ticket gets somewhere."""

import math
import time
from typing import Literal

import click

from towline_cli.client import Client, Progress
from towline_cli.commands.ticket_text import where_it_is
from towline_cli.output import Json, json_option, key_argument, pause_reason, show, words
from towline_runner.errors import Refusal

app = click.Group()

Goal = Literal["review", "done", "needs-you"]

_REACHED: dict[Goal, str] = {
    "review": "is ready for review",
    "done": "is done",
    "needs-you": "needs you",
}
_STANDINGS = {
    "review": "is ready for review",
    "needs_you": "needs you",
    "failed": "has failed",
    "empty": "is done, with nothing to merge",
}


@app.command()
@key_argument
@click.option(
    "--for", "goal", type=click.Choice(list(_REACHED)), default="review", help="What to wait for."
)
@click.option("--timeout", type=click.FloatRange(min=0), metavar="SECONDS", help="When to give up.")
@json_option
def wait(key: str, goal: Goal, timeout: float | None, as_json: bool) -> None:
    """Block until a ticket is in review, is done or needs you."""
    client, progress = Client(), Progress()
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while not _has_reached(ticket := client.ticket(key), goal):
        if _never_will(ticket, goal):
            raise Refusal("not_reached", _standing(ticket))
        if time.monotonic() >= deadline:
            raise Refusal("timeout", f"Timed out. {_standing(ticket)}")
        asked = [f"{item['title']} (`towline inbox`)" for item in _asking(ticket)]
        paused = f"Paused: {pause_reason(ticket)}" if _status(ticket) == "paused" else None
        reason = ticket["waiting_for"] or (f"Waiting for you: {asked[0]}" if asked else paused)
        progress.pause(reason, on_screen=reason or _standing(ticket).rstrip("."))
    reached = _REACHED["done" if ticket["stage"] == "done" else goal]
    show(ticket, as_json, lambda _: f"{ticket['key']} {reached}.")


def _has_reached(ticket: Json, goal: Goal) -> bool:
    flow = _flow(ticket)
    if goal == "needs-you":
        return bool(_blocking(ticket) or (flow and flow["needs_you"]))
    if goal == "review" and flow and not flow["needs_you"]:
        return False
    if goal == "review":
        return _status(ticket) in (
            ("merged", "empty") if ticket["stage"] == "done" else ("review",)
        )
    return bool(ticket["stage"] == "done")


def _never_will(ticket: Json, goal: Goal) -> bool:
    """True when only a new action by a person could get it there."""
    if ticket["stage"] in ("done", "wont_do"):
        return True
    if _flow(ticket):
        return False
    at_rest = (
        "failed",
        "stopped",
        "interrupted",
        "abandoned",
        *(["review"] if goal == "needs-you" else []),
    )
    return goal != "done" and _status(ticket) in at_rest


def _asking(ticket: Json) -> list[Json]:
    items: list[Json] = ticket["inbox"] if _flow(ticket) else _blocking(ticket)
    return items


def _blocking(ticket: Json) -> list[Json]:
    return [item for item in ticket["inbox"] if item["section"] != "ready"]


def _flow(ticket: Json) -> Json | None:
    """While a workflow steers it, an agent at rest is only between two steps."""
    flow: Json | None = ticket["attempt"] and ticket["attempt"]["flow"]
    return flow


def _status(ticket: Json) -> str | None:
    return ticket["attempt"] and str(ticket["attempt"]["status"])


def _standing(ticket: Json) -> str:
    if (attempt := ticket["attempt"]) is None:
        return f"{where_it_is(ticket)}, and has not been started."
    if flow := attempt["flow"]:
        return f"{ticket['key']} is in {flow['stage'] or flow['workflow']}: {flow['detail']}"
    said = _STANDINGS.get(attempt["status"], f"is {words(attempt['status'])}")
    detail = ticket["waiting_for"] or attempt["detail"]
    return f"{ticket['key']} {said}{f': {detail}' if detail else '.'}"
