"""Setting, listing and ending watches."""

import re
from typing import Literal

from pydantic import Field

from towline.errors import NotFound, TooLarge, WrongState
from towline.projects.keys import KEY_PATTERN
from towline.projects.records import PM, find_listed_project
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.records import CLOSED_STAGES, find_ticket
from towline.views import Input, Name, View
from towline.workflows.runs import find_run

MAX_WATCHES = 200
"""Of one person with their PM, and in one project."""

Subject = Literal["ticket", "project", "run"]


class Watch(Record):
    """It lies under its project, so that an event finds all of its watches in one read."""

    kind = "watch"

    user: str
    by_pm: bool
    subject: Subject
    target: str
    project: str
    title: str
    lines: list[str] = []
    """Of the burst that has yet to be told."""
    left_out: int = 0
    burst_since: float = 0
    is_over: bool = False
    """Its target has finished, so it ends once that has been told."""

    @property
    def name(self) -> str:
        return f"{self.user}#{self.by_pm:d}#{self.target}"

    @property
    def ref(self) -> Ref[Watch]:
        return watches_in(self.project)[self.name]


class Watching(Record):
    """Finds a person's watches."""

    kind = "watching"

    user: str
    name: str
    project: str

    @property
    def ref(self) -> Ref[Watching]:
        return Partition(Watching, self.user)[self.name]


class NewWatch(Input):
    target: Name = Field(description="A ticket's or a project's key, or a workflow run's id.")
    by_pm: bool = Field(False, description="Your PM is told, and not you.")


class WatchView(View):
    subject: Subject
    target: str
    title: str
    by_pm: bool


def watches_in(project: str) -> Partition[Watch]:
    return Partition(Watch, project)


def set_watch(tx: Transaction, new: NewWatch) -> Watch:
    watch = _watch_on(tx, new)
    if kept := tx.get(watch.ref):
        return kept
    for whose in (Partition(Watching, watch.user), watches_in(watch.project)):
        if tx.page(whose, limit=MAX_WATCHES - 1).next:
            raise TooLarge(f"A person or a project may have {MAX_WATCHES} watches. End some.")
    tx.put(watch)
    tx.put(Watching(**dict(watch), name=watch.name))
    return watch


def unwatch(tx: Transaction, wanted: NewWatch) -> Watch:
    for watch in _watches_of(tx, tx.actor):
        if (watch.target.casefold(), watch.by_pm) == (wanted.target.casefold(), wanted.by_pm):
            end_watch(tx, watch)
            return watch
    who = "Your PM does" if wanted.by_pm else "You do"
    raise NotFound(f"{who} not watch {wanted.target[:40]}. `towline watches list` shows them.")


def end_watch(tx: Transaction, watch: Watch) -> None:
    tx.delete(watch)
    tx.delete(tx.require(Partition(Watching, watch.user)[watch.name]))


def list_watches(reader: Reader) -> list[WatchView]:
    return [WatchView.of(watch) for watch in _watches_of(reader, reader.actor)]


def _watches_of(reader: Reader, user: str | None) -> list[Watch]:
    listed = reader.each(Partition(Watching, user or "nobody"))
    return reader.get_many(watches_in(one.project)[one.name] for one in listed)


def _watch_on(tx: Transaction, new: NewWatch) -> Watch:
    whose = {"user": tx.actor, "by_pm": new.by_pm}
    if "-" in new.target:
        ticket = find_ticket(tx, new.target)
        if ticket.stage in CLOSED_STAGES or ticket.project == PM:
            raise WrongState(f"{ticket.key} is closed or a PM's, so there is nothing to watch.")
        about = {"subject": "ticket", "target": ticket.key, "title": ticket.title}
        return Watch.model_validate({**whose, **about, "project": ticket.project})
    if re.fullmatch(KEY_PATTERN, new.target.upper()):
        project = find_listed_project(tx, new.target)
        about = {"subject": "project", "target": project.key, "title": project.name}
        return Watch.model_validate({**whose, **about, "project": project.key})
    run = find_run(tx, new.target)
    if run.ended_at:
        raise WrongState(f"That run of {run.title} has ended.")
    run.followed = run.followed or run.standing
    tx.put(run)
    about = {"subject": "run", "target": run.id, "title": run.title}
    return Watch.model_validate({**whose, **about, "project": run.project or "team"})
