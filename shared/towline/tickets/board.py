"""The board: true counts and a page of each column, whatever the project's size."""

from towline.projects.records import PROJECTS, ProjectView, find_project
from towline.runners.access import Access
from towline.store.reader import Reader
from towline.tickets.records import (
    STAGES,
    Card,
    Face,
    Hold,
    Shelf,
    Stage,
    Tally,
    Ticket,
    column,
    find_tally,
)
from towline.tickets.work import Action, Work
from towline.views import Page, View

FIRST_PAGE_CARDS = 30
LATER_PAGE_CARDS = 200
_OVERVIEW_PROJECTS = 50


class CardView(Face, View):
    key: str
    version: int
    place: str
    """Cards sort by this, compared code unit by code unit."""
    work: Work | None
    hold: Hold | None
    actions: list[Action]


class TallyView(View):
    project: str
    version: int
    counts: dict[Stage, int]


class Column(View):
    stage: Stage
    count: int
    cards: list[CardView]
    next: str | None


class Board(View):
    project: ProjectView
    tally_version: int
    columns: list[Column]


class Summary(View):
    tally: TallyView
    in_progress: list[CardView]
    """The first page of that column."""


def describe_card(card: Card, access: Access) -> CardView:
    view = CardView.of(card)
    view.actions = card.actions_for(access)
    return view


def cards_of(reader: Reader, tickets: list[Ticket]) -> list[CardView]:
    """In the tickets' order. One that has moved since it was read is left out."""
    found, access = (
        {card.key: card for card in reader.get_many(t.card for t in tickets)},
        Access(reader),
    )
    return [describe_card(found[ticket.key], access) for ticket in tickets if ticket.key in found]


def read_overview(reader: Reader, after: str | None) -> Page[Summary]:
    page, access = reader.page(PROJECTS, limit=_OVERVIEW_PROJECTS, after=after), Access(reader)
    tallies = {t.project: t for t in reader.get_many(Tally.at(p.key) for p in page.items)}

    def summarise(key: str) -> Summary:
        tally, cards = tallies.get(key) or Tally(project=key), []
        if tally.counts["in_progress"]:
            cards = _cards(reader, access, key, "in_progress", FIRST_PAGE_CARDS, None).items
        return Summary(tally=TallyView.of(tally), in_progress=cards)

    return Page(items=[summarise(project.key) for project in page.items], next=page.next)


def read_board(reader: Reader, key: str) -> Board:
    project = find_project(reader, key)
    tally = find_tally(reader, project.key)
    columns, access = [], Access(reader)
    for stage in STAGES:
        count = tally.counts[stage]
        page = _cards(reader, access, project.key, stage, FIRST_PAGE_CARDS, None)
        columns.append(Column(stage=stage, count=count, cards=page.items, next=page.next))
    return Board(project=ProjectView.of(project), tally_version=tally.version, columns=columns)


def read_column(reader: Reader, key: str, stage: Stage, after: str | None) -> Page[CardView]:
    return _cards(
        reader, Access(reader), find_project(reader, key).key, stage, LATER_PAGE_CARDS, after
    )


def read_sessions(reader: Reader, key: str, after: str | None) -> Page[CardView]:
    """Those with no ticket that have not ended, the last started first."""
    project = find_project(reader, key).key
    return _cards(
        reader, Access(reader), project, "in_progress", LATER_PAGE_CARDS, after, "session"
    )


def _cards(
    reader: Reader,
    access: Access,
    project: str,
    stage: Stage,
    limit: int,
    after: str | None,
    shelf: Shelf | None = None,
) -> Page[CardView]:
    page = reader.page(column(project, stage, shelf), limit=limit, after=after)
    return Page(items=[describe_card(card, access) for card in page.items], next=page.next)
