"""Begins runs, within the caps that stop workflows from setting each other off for ever."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import JsonValue

from towline.errors import TooLarge
from towline.inbox.items import DISMISS, Request
from towline.projects.keys import project_of
from towline.store.records import DAY, Record, Ref, new_id
from towline.store.transaction import Transaction
from towline.workflows.branches import go_on, mind_joins
from towline.workflows.catalog import document_of, inputs_of
from towline.workflows.document import Document
from towline.workflows.failures import tell_once
from towline.workflows.records import Workflow, keep_document
from towline.workflows.registry import find_kind
from towline.workflows.runs import KEPT_SECONDS, Listed, Run, StepRecord, set_alarm

MAX_DEPTH = 16
MAX_CHAINED_RUNS_AN_HOUR = 1000

_HOUR = 3600


@dataclass(frozen=True)
class Cause:
    node: str
    """The trigger."""
    facts: Mapping[str, JsonValue]
    """What the run reads as `trigger`."""
    summary: str
    by: str | None
    """Whose rights the run gets."""
    project: str | None = None
    ticket: str | None = None
    caller: Run | None = None
    from_outside: bool = False


class Counted(Record):
    """How many runs a workflow has had lately, of those that a cap applies to."""

    kind = "workflow_count"

    workflow: str
    count: int = 0

    @property
    def ref(self) -> Ref[Counted]:
        return Counted.at(self.workflow)


class Capped(TooLarge):
    code = "workflow_capped"


def start_run(
    tx: Transaction, workflow: Workflow, cause: Cause, document: Document | None = None
) -> Run:
    """If it raises `Capped`, it has changed nothing."""
    _count(tx, workflow)
    document = document or document_of(tx, workflow)
    trigger = document.nodes[cause.node]
    kind = find_kind(trigger.kind)
    run = Run(
        id=new_id(),
        workflow=workflow.id,
        title=document.title or workflow.name,
        project=project_of(cause.ticket) if cause.ticket else cause.project,
        revision=workflow.revision,
        graph=keep_document(tx, document),
        inputs=inputs_of(workflow, document),
        by=cause.by,
        only_for=workflow.only_for,
        depth=tx.depth + 1,
        callers=[*cause.caller.callers, cause.caller.id] if cause.caller else [],
        cause=cause.summary,
        ticket=cause.ticket,
        started_at=tx.now,
        steps=1,
        latest={cause.node: 1},
        expires_at=tx.now + KEPT_SECONDS,
    )
    run.project = run.project or workflow.project
    first = StepRecord(
        run=run.id,
        number=1,
        node=cause.node,
        state="done",
        started_at=tx.now,
        ended_at=tx.now,
        output=tx.keep_text(json.dumps(cause.facts), passing=True),
        port=kind.ports[0],
        from_outside=cause.from_outside or kind.from_outside,
        expires_at=run.expires_at,
    )
    tx.put(first)
    for under in filter(None, (workflow.id, cause.ticket)):
        tx.put(Listed(under=under, run=run.id, expires_at=run.expires_at))
    tx.put(run)
    go_on(tx, run, kind.routes_of(trigger).get(kind.ports[0], []))
    mind_joins(tx, run)
    set_alarm(tx, run)
    return run


def start_unless_capped(tx: Transaction, workflow: Workflow, cause: Cause) -> None:
    try:
        start_run(tx, workflow, cause)
    except Capped as capped:
        request = Request(
            topic="workflow",
            title=f"{workflow.id} was not run: workflows keep setting each other off",
            detail=f"{capped} Look for a step that causes the event that starts it.",
            choices=[DISMISS],
            subject="",
        )
        # Its own notification must not be held back by the same cap.
        with tx.at_depth(0):
            tell_once(tx, f"{workflow.id} capped", request)


def has_room_today(tx: Transaction, workflow: Workflow, node: str, most: int) -> bool:
    if not most or _counts_in(tx, f"{workflow.id} {node}", most, DAY):
        return True
    request = Request(
        topic="workflow",
        title=f"{workflow.id} has had its {most} runs for the day",
        detail="The events since then have started nothing. The Activity page has them.",
        choices=[DISMISS],
        subject="",
    )
    tell_once(tx, f"{workflow.id} per day", request)
    return False


def _count(tx: Transaction, workflow: Workflow) -> None:
    if not tx.depth:
        return
    if tx.depth >= MAX_DEPTH:
        raise Capped(f"{MAX_DEPTH} runs in a row had each set off the next.")
    if not _counts_in(tx, workflow.id, MAX_CHAINED_RUNS_AN_HOUR, _HOUR):
        raise Capped(f"Other runs had set it off {MAX_CHAINED_RUNS_AN_HOUR:,} times in an hour.")


def _counts_in(tx: Transaction, name: str, most: int, seconds: float) -> bool:
    fresh = Counted(workflow=name, expires_at=tx.now + seconds)
    if (counted := tx.get(fresh.ref) or fresh).count >= most:
        return False
    counted.count += 1
    tx.put(counted)
    return True
