"""What an expression can read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import JsonValue

from towline.notifications.channels import has_channels
from towline.projects.records import ProjectView, find_project
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref
from towline.tickets.records import Link, Priority, Progress, Stage, Ticket, find_ticket
from towline.tickets.work import Flow, PullBadge, Status
from towline.views import View
from towline.workflows.expressions import Lazy
from towline.workflows.runs import Run, find_step


class Kept(Record):
    """A value that a workflow keeps between its runs."""

    kind = "workflow_state"

    workflow: str
    name: str
    value: JsonValue
    from_outside: bool

    @property
    def ref(self) -> Ref[Kept]:
        return kept_by(self.workflow)[self.name]


def kept_by(workflow: str) -> Partition[Kept]:
    return Partition(Kept, workflow)


class TicketFacts(View):
    key: str
    project: str
    title: str
    body: str
    stage: Stage
    labels: list[str]
    priority: Priority
    assignee: str | None
    parent: str | None
    origin: str | None
    progress: Progress | None
    waits_for: list[str]
    status: Status | None
    agent: str | None
    cost_usd: float
    links: list[Link]
    flow: Flow | None = None
    pull: PullBadge | None = None


class TeamFacts(View):
    has_channels: bool


class RunFacts(View):
    id: str
    workflow: str
    started_at: float


def facts_of(reader: Reader, ticket: Ticket) -> TicketFacts:
    work = reader.require(ticket.card).work
    of_work = {"status": None, "agent": None, "cost_usd": 0} | (dict(work) if work else {})
    whole = {"key": ticket.key, "body": reader.read_text(ticket.body)}
    return TicketFacts.of(of_work | dict(ticket) | whole)


def surroundings(reader: Reader, project: str | None, ticket: str | None, name: str) -> Any:
    """The names that need no run, and so can be in a trigger's condition."""
    if name == "ticket" and ticket:
        return facts_of(reader, find_ticket(reader, ticket)).model_dump(mode="json")
    if name == "project" and project:
        return ProjectView.of(find_project(reader, project)).model_dump(mode="json")
    if name == "team":
        return TeamFacts(has_channels=has_channels(reader)).model_dump()
    return reader.now if name == "now" else None


def output_of(reader: Reader, run: Run, number: int | None) -> tuple[Any, bool]:
    """With whether it is from outside."""
    if number is None:
        return None, False
    step = find_step(reader, run.id, number)
    output = json.loads(reader.read_text(step.output)) if step.output else {}
    ending = {"port": step.port, "error": step.failure and step.failure.message}
    return ending | output, step.from_outside


class RunScope(Lazy):
    def __init__(self, reader: Reader, run: Run, **more: object) -> None:
        super().__init__(self._root)
        self._reader = reader
        self._run = run
        self.more = more
        self.has_read_outside = False
        self.outside_settings = set[str]()

    @contextmanager
    def filling(self, setting: str) -> Iterator[None]:
        before, self.has_read_outside = self.has_read_outside, False
        try:
            yield
        finally:
            if self.has_read_outside:
                self.outside_settings.add(setting)
            self.has_read_outside |= before

    def _root(self, name: str) -> Any:
        match name:
            case "inputs":
                return self._run.inputs
            case "trigger":
                return self._output(1)
            case "steps":
                return Lazy(lambda node: self._output(self._run.latest.get(node)))
            case "latest":
                return Lazy(self._latest)
            case "state":
                return Lazy(self._kept)
            case "run":
                return RunFacts.of(self._run).model_dump()
        if name in self.more:
            return self.more[name]
        if name == "ticket" and self._run.ticket:
            self.has_read_outside |= find_ticket(self._reader, self._run.ticket).shelf == "proposed"
        return surroundings(self._reader, self._run.project, self._run.ticket, name)

    def _output(self, number: int | None) -> Any:
        output, from_outside = output_of(self._reader, self._run, number)
        self.has_read_outside |= from_outside
        return output

    def _latest(self, name: str) -> Any:
        """That output of the last step that gave one, whichever route has led here."""
        for number in sorted(self._run.latest.values(), reverse=True):
            output, from_outside = output_of(self._reader, self._run, number)
            if output.get(name) is not None:
                self.has_read_outside |= from_outside
                return output[name]
        return None

    def _kept(self, name: str) -> JsonValue:
        kept = self._reader.get(kept_by(self._run.workflow)[name])
        self.has_read_outside |= bool(kept and kept.from_outside)
        return kept.value if kept else None
