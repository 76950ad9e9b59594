"""Finds tickets by their words and properties, in one project or in all."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, StringConstraints

from towline.projects.records import PROJECTS, find_project
from towline.store.reader import Reader, Records
from towline.store.records import sortable
from towline.store.store import Store
from towline.tickets.board import CardView, cards_of
from towline.tickets.details import find_assignee
from towline.tickets.digests import Digest, fold
from towline.tickets.index import digests_of
from towline.tickets.records import (
    CLOSED_STAGES,
    PRIORITIES,
    Priority,
    Shelf,
    Stage,
    Ticket,
    find_tickets,
    tickets_of,
)
from towline.views import Input, Name, Page, View

NOBODY = "none"

_EXCERPT_CHARACTERS = 160
_PAGE_TICKETS = 1000
_PAGE_BODY_BYTES = 2 * 1024 * 1024
_MOST_LABELS = 1000

Order = Literal["best", "rank", "priority", "newest", "updated"]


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


class Match(NamedTuple):
    digest: Digest
    rows: set[int]


def search_tickets(store: Store, search: Search, also: Collection[Shelf] = ()) -> Hits:
    projects = [find_project(store, search.project)] if search.project else store.each(PROJECTS)
    digests = chain.from_iterable(digests_of(store, project.key) for project in projects)
    found, words = list(matching(store, digests, search, also)), fold(search.q).split()
    start, total = int(search.after or 0), sum(len(match.rows) for match in found)
    end = start + search.limit
    tickets = find_tickets(store, first_keys(found, end, search.order, words)[start:])
    excerpts = {ticket.key: _excerpt(ticket, words) for ticket in tickets}
    hits = [Hit(**vars(card), excerpt=excerpts[card.key]) for card in cards_of(store, tickets)]
    return Hits(items=hits, total=total, next=str(end) if end < total else None)


def matching(
    reader: Reader, digests: Iterable[Digest], wanted: Filter, also: Collection[Shelf] = ()
) -> Iterator[Match]:
    people = [None if one == NOBODY else find_assignee(reader, one).id for one in wanted.assignee]
    asked: list[tuple[str, Collection[object]]] = [
        ("parent", [wanted.parent.upper()] if wanted.parent else []),
        *(("label", [label.casefold()]) for label in wanted.label),
        ("assignee", people),
        ("stage", wanted.stage),
        ("priority", wanted.priority),
        ("blocked", [] if wanted.blocked is None else [wanted.blocked]),
    ]
    words = set(fold(wanted.q).split())
    for digest in digests:
        rows = digest.marked("shelf", wanted.shelf, *also)
        for name, values in asked:
            if values:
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
        if sortable(digest.numbers[-1]) > (after or "")
        for row in sorted(rows)
        if not after or sortable(digest.numbers[row]) > after
    )
    page = list(islice(later, count))
    if next(later, None) is None:
        return page, None
    digest, row = page[-1]
    return page, sortable(digest.numbers[row])


def first_keys(
    found: Iterable[Match], count: int, order: Order, words: Collection[str] = ()
) -> list[str]:
    standings = chain.from_iterable(_standings(match, order, words) for match in found)
    return [f"{one[-1]}-{-int(one[-2])}" for one in heapq.nsmallest(count, standings)]


def page_of_tickets(
    store: Store, project: str, wanted: Filter, after: str | None
) -> Records[Ticket]:
    """Oldest first, and no more than fit an answer."""
    if not any(getattr(wanted, name) not in (None, "", []) for name in Filter.model_fields):
        page = store.page(tickets_of(project), limit=_PAGE_TICKETS, after=after)
        tickets, following = [ticket for ticket in page.items if ticket.shelf is None], page.next
    else:
        found = matching(store, digests_of(store, project), wanted)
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
    for digest in digests_of(store, find_project(store, key).key):
        for label, count in digest.label_counts.items():
            spellings.setdefault(label.casefold(), label)
            used[label.casefold()] += count
    counts = used.most_common(_MOST_LABELS)
    return [LabelView(name=spellings[label], count=count) for label, count in counts]


def _standings(match: Match, order: Order, words: Collection[str]) -> list[tuple[float | str, ...]]:
    """What its tickets sort by. Each ends with the ticket's number, negated, and its project."""
    (digest, rows), project = match, match.digest.project
    numbers, updated_at = digest.numbers, digest.updated_at
    if order == "newest":
        return [(-numbers[row], project) for row in rows]
    if order == "updated":
        return [(-updated_at[row], -numbers[row], project) for row in rows]
    if order == "rank":
        return [(digest.place(row), -numbers[row], project) for row in rows]
    if order == "priority":
        urgency = list(map(PRIORITIES.index, digest.priorities))
        return [(urgency[row], digest.place(row), -numbers[row], project) for row in rows]
    # One number says whether it is not the one named, lacks words in its title, and is closed.
    demerits = [0] * len(numbers)
    for row in rows & digest.marked("stage", *CLOSED_STAGES):
        demerits[row] = 1
    for word in words:
        for row in digest.title_words.holding(word, rows):
            demerits[row] -= 2
    named = "-".join(words).upper().removeprefix(f"{project}-")
    if named.isascii() and named.isdecimal() and named[0] != "0" and int(named) in numbers:
        demerits[numbers.index(int(named))] -= 2 * len(words) + 2
    return [(demerits[row], -updated_at[row], -numbers[row], project) for row in rows]


def _excerpt(ticket: Ticket, words: list[str]) -> str:
    body = ticket.body.head
    first = fold(body).find(words[0]) if words else 0
    start = max(0, first - _EXCERPT_CHARACTERS // 4)
    return " ".join(body[start : start + _EXCERPT_CHARACTERS].split())
