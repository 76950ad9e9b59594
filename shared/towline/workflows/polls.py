"""Asks an integration's trigger for what it finds, and starts one run for each new thing."""

import hashlib
from collections.abc import Iterable
from functools import partial
from itertools import batched
from typing import Any

from towline.errors import Busy, TowlineError
from towline.extensions.calling import calling
from towline.extensions.connections import CONNECTIONS, POLL_SECONDS
from towline.extensions.interface import Found, Look
from towline.extensions.tasks import TriggerDue
from towline.forges.client import Away, LoginRefused
from towline.inbox.items import DISMISS, Request, close_item, open_item
from towline.services import Services
from towline.store.records import DAY, Partition, Record, Ref
from towline.store.store import Store
from towline.store.transaction import Conclusion, Transaction
from towline.workflows.catalog import document_of, get_workflow
from towline.workflows.records import Workflow
from towline.workflows.schedules import is_polled, poll_at
from towline.workflows.starting import Cause, start_unless_capped
from towline.workflows.triggers import settings_of

_OVERLAP_SECONDS = 300
"""A service's search lags behind its changes, and its clock is not ours."""
_READ_AT_ONCE, _STARTED_AT_ONCE = 100, 8
_REMEMBERED_SECONDS = 400 * DAY


class Polled(Record):
    kind = "trigger_poll"

    trigger: str
    asked: str = ""
    """A digest of the connection and the settings that the two times are of."""
    looked_at: float = 0
    looked_whole_at: float = 0
    day_began: float = 0
    started: int = 0
    problem: str = ""
    item: str | None = None

    @property
    def ref(self) -> Ref[Polled]:
        return Polled.at(self.trigger)

    def room(self, now: float, per_day: int) -> int:
        return max(per_day - (self.started if now < self.day_began + DAY else 0), 0)


class Seen(Record):
    kind = "trigger_seen"

    trigger: str
    digest: str

    @property
    def ref(self) -> Ref[Seen]:
        return Partition(Seen, self.trigger)[self.digest]


class _DayIsFull(TowlineError):
    pass


def poll(services: Services, team: Store, due: TriggerDue) -> Conclusion:
    """The timer goes on while the integration is off, so that turning it on needs no other."""
    workflow = get_workflow(team, due.project, due.workflow)
    node = (
        document_of(team, workflow).nodes.get(due.node) if workflow and workflow.enabled else None
    )
    if not (workflow and node and is_polled(node)):
        return partial(_conclude, due, None, "", {})
    _, name, method = node.kind.split(".", 2)
    connection, began = team.get(CONNECTIONS[name]), team.now
    again = began + (connection.poll_seconds if connection else POLL_SECONDS)
    if connection is None or not connection.is_ready(began):
        return lambda tx: poll_at(tx, due, again)
    try:
        settings = settings_of(workflow, document_of(team, workflow), due.node)
        asked = _digest(f"{connection.values} {settings.model_dump_json(exclude={'per_day'})}")
        polled = team.get(Polled.at(due.timer)) or Polled(trigger=due.timer)
        is_whole = polled.asked != asked or began >= polled.looked_whole_at + DAY
        look = Look(workflow.project, None if is_whole else polled.looked_at - _OVERLAP_SECONDS)
        if polled.problem and not polled.room(began, settings.per_day):
            return lambda tx: poll_at(tx, due, again)
        with calling(services, team, name) as live:
            _start_new(team, due, workflow, settings.per_day, getattr(live, method)(settings, look))
    except Busy:
        raise
    except Away, LoginRefused:  # The connection's health tells of these.
        return lambda tx: poll_at(tx, due, again)
    except TowlineError as error:
        return partial(_conclude, due, again, str(error), {})
    seen = {"asked": asked, "looked_at": began} | ({"looked_whole_at": began} if is_whole else {})
    return partial(_conclude, due, again, "", seen)


def _start_new(
    team: Store, due: TriggerDue, workflow: Workflow, per_day: int, found: Iterable[Found]
) -> None:
    """Each run starts together with its mark, so a look that is cut short loses nothing."""
    marks = Partition(Seen, due.timer)
    for read in batched(found, _READ_AT_ONCE):
        some = {_digest(one.id): one for one in read}
        known = {mark.digest for mark in team.get_many(marks[digest] for digest in some)}
        new = [one for digest, one in some.items() if digest not in known]
        for together in batched(new, _STARTED_AT_ONCE):
            if not team.transact(partial(_start, due, workflow, per_day, together)):
                raise _DayIsFull(
                    f"It has started its {per_day} runs for the day. The rest wait for tomorrow, "
                    "or for a higher `per_day`."
                )


def _start(
    due: TriggerDue, workflow: Workflow, per_day: int, found: Iterable[Found], tx: Transaction
) -> bool:
    """Whether there was room for all."""
    polled = tx.get(Polled.at(due.timer)) or Polled(trigger=due.timer)
    if tx.now >= polled.day_began + DAY:
        polled.day_began, polled.started = tx.now, 0
    tx.put(polled)
    for one in found:
        mark = Seen(trigger=due.timer, digest=_digest(one.id))
        if tx.get(mark.ref):
            continue
        if not polled.room(tx.now, per_day):
            return False
        polled.started, mark.expires_at = polled.started + 1, tx.now + _REMEMBERED_SECONDS
        tx.put(mark)
        facts, summary = one.model_dump(mode="json"), " ".join(one.title.split())[:200]
        cause = Cause(due.node, facts, summary, workflow.owner, ticket=one.ticket)
        start_unless_capped(tx, workflow, cause)
    return True


def _conclude(
    due: TriggerDue, again: float | None, problem: str, seen: dict[str, Any], tx: Transaction
) -> None:
    polled = tx.get(Polled.at(due.timer)) or Polled(trigger=due.timer)
    if problem != polled.problem:
        close_item(tx, polled.item or "none")
        named = ".".join(filter(None, [due.project, due.workflow]))
        request = Request(
            topic="workflow",
            title=f"The trigger {due.node} of {named} is held up",
            detail=problem,
            choices=[DISMISS],
            from_outside=True,
            subject="",
        )
        polled.problem, polled.item = problem, open_item(tx, request) if problem else None
    tx.put(polled.model_copy(update=seen))
    if again is not None:
        poll_at(tx, due, again)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
