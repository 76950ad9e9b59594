"""Takes each event to the log, to the steps that wait for it, and to the workflows it starts."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import JsonValue

from towline.projects.records import PROJECTS
from towline.protocol.base import Model
from towline.store.tasks import Event, News, Task, Wake
from towline.store.transaction import Transaction
from towline.workflows.catalog import actor_for, document_of, enabled_in, get_workflow
from towline.workflows.document import Document
from towline.workflows.events import LoggedEvent, find_event, log_event
from towline.workflows.nodes.on import event as on_event
from towline.workflows.records import Workflow
from towline.workflows.runs import Heard, RunDue, waiters_on
from towline.workflows.starting import Cause, has_room_today, start_unless_capped
from towline.workflows.triggers import is_wanted, settings_of, telling_of_faults

_AT_ONCE = 8
"""Other subscribers to the same event share the commit."""


class MoreWaiters(Event):
    name = "workflow.more_waiters"

    topic: str
    message: dict[str, JsonValue]
    after: str


class MoreProjects(Event):
    """An event of the whole team's is for the workflows of every project, too."""

    name = "workflow.more_projects"

    event: str
    after: str | None = None


class Trigger(Model):
    project: str | None
    workflow: str
    node: str
    gather: float = 0
    per_day: int = 0


class Triggered(Event):
    name = "workflow.triggered"

    event: str
    triggers: list[Trigger]
    is_gathered: bool = False


def on_news(tx: Transaction, news: News) -> None:
    if (logged := log_event(tx, news)) is None:
        return
    for topic in news.topics():
        _wake(tx, topic, logged.facts, None)
    _trigger(tx, logged, dict.fromkeys((news.project, None)))
    if news.project is None:
        tell_projects(tx, MoreProjects(event=logged.id))


def tell_projects(tx: Transaction, event: MoreProjects) -> None:
    page = tx.page(PROJECTS, limit=_AT_ONCE, after=event.after)
    _trigger(tx, find_event(tx, event.event), [project.key for project in page.items])
    if page.next:
        tx.emit(MoreProjects(event=event.event, after=page.next))


def on_wake(tx: Transaction, event: Wake) -> None:
    _wake(tx, event.topic, event.message, None)


def wake_more(tx: Transaction, event: MoreWaiters) -> None:
    _wake(tx, event.topic, event.message, event.after)


def start_triggered(tx: Transaction, event: Triggered) -> None:
    logged = find_event(tx, event.event)
    for trigger in event.triggers[:_AT_ONCE]:
        workflow = get_workflow(tx, trigger.project, trigger.workflow)
        if not (workflow and workflow.enabled):
            continue
        if trigger.gather and not event.is_gathered:
            _gather(tx, logged, trigger)
        elif trigger.node in dict(document_of(tx, workflow).of_kind("on.event")):
            cause = cause_of(logged, workflow, trigger.node, is_gathered=event.is_gathered)
            if has_room_today(tx, workflow, trigger.node, trigger.per_day):
                start_unless_capped(tx, workflow, cause)
    if rest := event.triggers[_AT_ONCE:]:
        tx.emit(Triggered(event=event.event, triggers=rest))


def cause_of(logged: LoggedEvent, workflow: Workflow, node: str, *, is_gathered: bool) -> Cause:
    facts: Mapping[str, Any] = logged.facts
    return Cause(
        node,
        facts,
        f"{facts['ticket']}: {logged.summary}" if facts["ticket"] else logged.summary,
        actor_for(workflow, facts.get("started_by") or facts["by"]),
        project=facts["project"],
        ticket=None if is_gathered else facts["ticket"],
        from_outside=facts["from_outside"],
    )


def matches(
    tx: Transaction, workflow: Workflow, document: Document, node: str, logged: LoggedEvent
) -> on_event.Settings | None:
    wanted: on_event.Settings = settings_of(workflow, document, node)
    is_its = logged.facts["event"] in wanted.event
    return (
        wanted if is_its and is_wanted(tx, workflow, document, wanted.where, logged.facts) else None
    )


def _trigger(tx: Transaction, logged: LoggedEvent, projects: Iterable[str | None]) -> None:
    triggers, event = [], str(logged.facts["event"])
    for workflow, document in enabled_in(tx, projects, event):
        for node in document.listening_for(event):
            with telling_of_faults(tx, workflow, node):
                if wanted := matches(tx, workflow, document, node, logged):
                    names = {"project": workflow.project, "workflow": workflow.name, "node": node}
                    triggers.append(Trigger(**names, gather=wanted.gather, per_day=wanted.per_day))
    if triggers:
        tx.emit(Triggered(event=logged.id, triggers=triggers))


def _gather(tx: Transaction, logged: LoggedEvent, trigger: Trigger) -> None:
    """A run that is still to come will see what this event has changed."""
    project = trigger.project or logged.facts["project"]
    name = f"gather-{project}-{trigger.workflow}-{trigger.node}-{bool(trigger.project)}"
    gathered = Triggered(event=logged.id, triggers=[trigger], is_gathered=True)
    if (timer := tx.get(Task.at(name))) is None or timer.due_at is None:
        tx.set_timer(name, gathered, tx.now + trigger.gather)
    elif timer.depth > tx.depth:
        tx.set_timer(name, gathered, timer.due_at)


def _wake(tx: Transaction, topic: str, message: dict[str, JsonValue], after: str | None) -> None:
    page = tx.page(waiters_on(topic), limit=_AT_ONCE * (5 if after else 1), after=after)
    for waiter in page.items:
        tx.emit(RunDue(run=waiter.run, heard=Heard(step=waiter.step, topic=topic, message=message)))
    if page.next:
        tx.emit(MoreWaiters(topic=topic, message=message, after=page.next))
