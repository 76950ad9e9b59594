"""The open tickets that block or are blocked, and which of them can start now."""

from towline.projects.records import find_project
from towline.store.store import Store
from towline.tickets.board import CardView, cards_of
from towline.tickets.digests import AWAITING
from towline.tickets.index import index_of
from towline.tickets.ranking import Match
from towline.tickets.records import CLOSED_STAGES, find_tickets
from towline.tickets.runs import run_of
from towline.tickets.search import Filter, matching, oldest_first
from towline.views import View

MAX_NODES = 300


class GraphNode(View):
    card: CardView
    after: list[str]
    """The nodes that it waits for, or did: its blockers, its parent's, and its parts."""
    is_ready: bool
    """In Ready or To do, with nothing to wait for."""


class Graph(View):
    nodes: list[GraphNode]
    left_out: int
    """How many more tickets there would be. A filter narrows the graph."""


def read_graph(store: Store, key: str, wanted: Filter) -> Graph:
    chosen = _related(store, find_project(store, key).key, wanted)
    first = [digest.key(row) for digest, row in oldest_first(chosen, MAX_NODES)[0]]
    tickets, own = find_tickets(store, first), {d.key(row) for d, rows in chosen for row in rows}
    blockers = dict.fromkeys(
        k for t in tickets for k in (*t.blocked_by, *t.waits_for) if k not in own
    )
    tickets += find_tickets(store, list(blockers)[:MAX_NODES])
    waits = {t.key: dict.fromkeys((*t.blocked_by, *t.waits_for, *t.parts)) for t in tickets}
    nodes = [
        GraphNode(
            card=card,
            after=[key for key in waits[card.key] if key in waits],
            is_ready=card.key in own and _is_ready(card),
        )
        for card in cards_of(store, tickets)
    ]
    return Graph(nodes=nodes, left_out=sum(max(0, len(s) - MAX_NODES) for s in (own, blockers)))


def _related(store: Store, project: str, wanted: Filter) -> list[Match]:
    index, prefix = index_of(store, project), f"{project}-"
    awaiting = [one for one in index.that_may_have([[AWAITING]]).digests() if one.awaited]
    keys = (key for digest in awaiting for key in digest.awaited if key.startswith(prefix))
    awaited, related = {int(key.removeprefix(prefix)) for key in keys}, []
    runs = {run_of(number) for number in (*awaited, *(one.numbers[0] for one in awaiting))}
    for digest, rows in matching(store, [index.among(runs)], wanted):
        rows &= digest.marked("shelf", None) - digest.marked("stage", *CLOSED_STAGES)
        dependent, numbers = digest.marked("dependent", True), digest.numbers
        related.append(Match(digest, {r for r in rows if r in dependent or numbers[r] in awaited}))
    return related


def _is_ready(card: CardView) -> bool:
    is_free = "start" in card.actions and not card.waits_for and not card.progress
    return is_free and card.stage in ("ready", "todo")
