"""Finds tickets by their words and properties, in one project or in all."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Annotated

from pydantic import Field, StringConstraints

from towline.projects.records import find_project
from towline.protocol.letters import fold
from towline.store.reader import Reader, Records
from towline.store.records import sortable
from towline.store.store import Store
from towline.tickets.board import CardView, cards_of
from towline.tickets.details import find_assignee
from towline.tickets.digests import Digest, mark
from towline.tickets.index import Index, index_of, indexes_of_all
from towline.tickets.ranking import Match, Order, first_keys
from towline.tickets.records import (
    Priority,
    Shelf,
    Stage,
    Ticket,
    find_ticket,
    find_tickets,
    tickets_of,
)
from towline.views import Input, Name, Page, View

NOBODY = "none"

_EXCERPT_CHARACTERS = 160
_PAGE_TICKETS = 1000
_PAGE_BODY_BYTES = 2 * 1024 * 1024
_MOST_LABELS = 1000


class Filter(Input):
    """A ticket must meet every part. Of stages, priorities and assignees, any one will do."""

    q: str = Field("", max_length=200)
    """Words, or parts of words, of its key, title, description, labels or links."""
    stage: list[Stage] = Field([], max_length=20)
    label: list[Name] = Field([], max_length=20)
    priority: list[Priority] = Field([], max_length=20)
    assignee: list[Name] = Field([], max_length=20)
    """A member's id or name, "me" or "none"."""
    parent: Name | None = None
    blocked: bool | None = None
    shelf: Shelf | None = None
    """Look among these instead of on the board."""


class Search(Filter):
    project: Name | None = None
    """Default: all."""
    order: Order = "best"
    """Best is by key, then by title; open before closed; then the latest changed."""
    limit: int = Field(20, ge=1, le=200)
    after: Annotated[str, StringConstraints(pattern=r"^[0-9]{1,9}$")] | None = None
    """The last page's `next`."""


class Hit(CardView):
    excerpt: str
    """Of the description, around the first word."""


class Hits(Page[Hit]):
    total: int


class LabelView(View):
    name: str
    count: int


def search_tickets(store: Store, search: Search, also: Collection[Shelf] = ()) -> Hits:
    project = search.project and find_project(store, search.project).key
    indexes = [index_of(store, project)] if project else indexes_of_all(store)
    found, words = list(matching(store, indexes, search, also)), fold(search.q).split()
    start, total = int(search.after or 0), sum(len(match.rows) for match in found)
    end = start + search.limit
    tickets = find_tickets(store, first_keys(found, end, search.order, words)[start:])
    excerpts = {ticket.key: _excerpt(ticket, words) for ticket in tickets}
    hits = [Hit(**vars(card), excerpt=excerpts[card.key]) for card in cards_of(store, tickets)]
    return Hits(items=hits, total=total, next=str(end) if end < total else None)


def matching(
    reader: Reader, indexes: Iterable[Index], wanted: Filter, also: Collection[Shelf] = ()
) -> Iterator[Match]:
    people = [None if one == NOBODY else find_assignee(reader, one).id for one in wanted.assignee]
    parts: list[tuple[str, Collection[object]]] = [
        ("parent", [find_ticket(reader, wanted.parent).key] if wanted.parent else []),
        *(("label", [label.casefold()]) for label in wanted.label),
        ("assignee", people),
        ("stage", wanted.stage),
        ("priority", wanted.priority),
        ("blocked", [] if wanted.blocked is None else [wanted.blocked]),
    ]
    shelves, words = (wanted.shelf, *also), set(fold(wanted.q).split())
    asked = [(name, values) for name, values in parts if values]
    sought = [[word] for word in words]
    sought += ([mark(name, one) for one in values] for name, values in (*asked, ("shelf", shelves)))
    for index in indexes:
        for digest in index.that_may_have(sought).digests():
            rows = digest.marked("shelf", *shelves)
            for name, values in asked:
                rows &= digest.marked(name, *values)
            for word in words:
                rows = digest.words.holding(word, rows)
            if rows:
                yield Match(digest, rows)


def oldest_first(
    found: Iterable[Match], count: int, after: str | None = None
) -> tuple[list[tuple[Digest, int]], str | None]:
    """A page of one project's, each as its digest and row, and where the next page begins."""
    later = (
        (digest, row)
        for digest, rows in found
        for row in sorted(rows)
        if not after or sortable(digest.numbers[row]) > after
    )
    page = list(islice(later, count))
    if next(later, None) is None:
        return page, None
    digest, row = page[-1]
    return page, sortable(digest.numbers[row])


def page_of_tickets(
    store: Store, project: str, wanted: Filter, after: str | None
) -> Records[Ticket]:
    """Oldest first, and no more than fit an answer."""
    if not any(getattr(wanted, name) not in (None, "", []) for name in Filter.model_fields):
        page = store.page(tickets_of(project), limit=_PAGE_TICKETS, after=after)
        tickets, following = [ticket for ticket in page.items if ticket.shelf is None], page.next
    else:
        found = matching(store, [index_of(store, project).after(after)], wanted)
        rows, following = oldest_first(found, _PAGE_TICKETS, after)
        tickets = find_tickets(store, [digest.key(row) for digest, row in rows])
    size = 0
    for count, ticket in enumerate(tickets, 1):
        if (size := size + ticket.body.size) >= _PAGE_BODY_BYTES:
            return Records(tickets[:count], sortable(ticket.number))
    return Records(tickets, following)


def list_labels(store: Store, key: str) -> list[LabelView]:
    """The most used first, each as it was first spelt."""
    spellings, used = dict[str, str](), Counter[str]()
    index = index_of(store, find_project(store, key).key)
    for digest in index.that_may_have([[mark("label", "")]]).digests():
        for label, count in digest.label_counts.items():
            spellings.setdefault(label.casefold(), label)
            used[label.casefold()] += count
    counts = used.most_common(_MOST_LABELS)
    return [LabelView(name=spellings[label], count=count) for label, count in counts]


def _excerpt(ticket: Ticket, words: list[str]) -> str:
    body = ticket.body.head
    first = fold(body).find(words[0]) if words else 0
    start = max(0, first - _EXCERPT_CHARACTERS // 4)
    return " ".join(body[start : start + _EXCERPT_CHARACTERS].split())
