"""A project's tickets in a line each, from the digests. Only a started one has its card read."""

from towline.projects.records import find_project
from towline.store.records import sortable
from towline.store.store import Store
from towline.tickets.index import entries_of
from towline.tickets.records import Priority, Stage, column
from towline.tickets.search import Filter, matching
from towline.tickets.work import Flow, PullBadge, Status
from towline.views import Page, View

_PAGE_LINES = 10_000


class WorkLine(View):
    status: Status
    flow: Flow | None
    pull: PullBadge | None


class TicketLine(View):
    key: str
    title: str
    stage: Stage
    priority: Priority
    labels: list[str]
    is_blocked: bool
    work: WorkLine | None


def list_lines(store: Store, key: str, wanted: Filter, after: str | None) -> Page[TicketLine]:
    """Oldest first."""
    project = find_project(store, key).key
    found = matching(store, entries_of(store, project), wanted)
    if after:
        found = [entry for entry in found if sortable(entry.number) > after]
    entries = found[:_PAGE_LINES]
    started = (column(project, e.stage, e.shelf)[e.place] for e in entries if e.was_started)
    work = {card.number: WorkLine.of(card.work) for card in store.get_many(started) if card.work}
    lines = [
        TicketLine(
            key=entry.key,
            title=entry.written_title,
            stage=entry.stage,
            priority=entry.priority,
            labels=entry.labels,
            is_blocked=entry.is_blocked,
            work=work.get(entry.number),
        )
        for entry in entries
    ]
    return Page(items=lines, next=sortable(entries[-1].number) if found[_PAGE_LINES:] else None)
