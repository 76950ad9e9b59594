"""A project's tickets in a line each, from the digests. Only a started one has its card read."""

from towline.projects.records import find_project
from towline.store.store import Store
from towline.tickets.index import index_of
from towline.tickets.records import Priority, Stage, column
from towline.tickets.search import Filter, matching, oldest_first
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
    labels: tuple[str, ...]
    is_blocked: bool
    work: WorkLine | None


def list_lines(store: Store, key: str, wanted: Filter, after: str | None) -> Page[TicketLine]:
    """Oldest first."""
    project = find_project(store, key).key
    found = matching(store, [index_of(store, project).after(after)], wanted)
    rows, following = oldest_first(found, _PAGE_LINES, after)
    started = (
        column(project, digest.stages[row], digest.shelves[row])[digest.place(row)]
        for digest, row in rows
        if digest.has(row, "started")
    )
    work = {card.number: WorkLine.of(card.work) for card in store.get_many(started) if card.work}
    lines = [
        TicketLine(
            key=digest.key(row),
            title=digest.titles[row],
            stage=digest.stages[row],
            priority=digest.priorities[row],
            labels=digest.labels[row],
            is_blocked=digest.has(row, "blocked"),
            work=work.get(digest.numbers[row]),
        )
        for digest, row in rows
    ]
    return Page(items=lines, next=following)
