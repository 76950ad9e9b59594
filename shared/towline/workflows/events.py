"""Every event that users see, and the log of them."""

from itertools import islice

from pydantic import JsonValue

from towline.attempts import news as attempts
from towline.connections import ConnectionFailed
from towline.documents.news import DocumentChanged, DocumentCommented
from towline.forges.views import ForgeChanged
from towline.inbox.answers import ItemAnswered
from towline.inbox.items import ItemOpened
from towline.pickup.holds import PickupDue
from towline.projects.records import PM, find_project
from towline.projects.settings import ProjectChanged
from towline.pulls import news as pulls
from towline.repositories import news as repositories
from towline.review.submissions import Reviewed
from towline.runners import disks
from towline.runners.presence import RunnerChanged
from towline.runs.records import RunFinished
from towline.store.reader import Reader
from towline.store.records import DAY, Partition, Personal, Ref
from towline.store.tasks import News
from towline.store.transaction import Transaction
from towline.tickets import news as tickets
from towline.tickets.records import find_ticket
from towline.views import Page, View
from towline.workflows.event_lists import ids_of, list_event
from towline.workflows.runs import Run, RunFailed

NEWS: list[type[News]] = [
    tickets.TicketCreated,
    tickets.TicketEdited,
    tickets.TicketMoved,
    tickets.TicketUnblocked,
    tickets.TicketCommented,
    tickets.TicketsImported,
    attempts.AttemptStarted,
    attempts.AttemptFinished,
    attempts.TurnEnded,
    attempts.NeedsYou,
    attempts.Halted,
    attempts.Stuck,
    RunFinished,
    Reviewed,
    ItemOpened,
    ItemAnswered,
    RunnerChanged,
    disks.DiskLow,
    disks.DiskCritical,
    disks.DiskRecovered,
    disks.DiskMeasured,
    ConnectionFailed,
    ProjectChanged,
    RunFailed,
    PickupDue,
    ForgeChanged,
    DocumentChanged,
    DocumentCommented,
    *pulls.NEWS,
    *repositories.NEWS,
]

KEPT_DAYS = 30
_SUMMARY_CHARACTERS = 300
_PAGE_EVENTS = 50


class LoggedEvent(Personal):
    kind = "event"

    id: str
    summary: str
    facts: dict[str, JsonValue]
    """What a workflow reads as `trigger`."""

    @property
    def ref(self) -> Ref[LoggedEvent]:
        return LOG[self.id]


LOG = Partition(LoggedEvent, "all")


class EventView(View):
    id: str
    event: str
    summary: str
    at: float
    by: str | None
    via: str | None
    project: str | None
    ticket: str | None
    facts: dict[str, JsonValue]


def fields_of(news: type[News]) -> list[str]:
    return [
        "event",
        "from_outside",
        *(name for name in news.model_fields if name not in news.unlisted),
    ]


def log_event(tx: Transaction, news: News) -> LoggedEvent | None:
    """None if it has been logged before."""
    if tx.get(LOG[news.id]):
        return None
    logged = LoggedEvent(
        id=news.id,
        summary=" ".join(news.summary()[:_SUMMARY_CHARACTERS].split()),
        facts={
            "event": news.name,
            "from_outside": news.is_from_outside(),
            **news.model_dump(mode="json", exclude=news.unlisted),
        },
        expires_at=tx.now + KEPT_DAYS * DAY,
        only_for=_only_for(tx, news),
    )
    tx.put(logged)
    list_event(tx, news, logged.expires_at)
    return logged


def _only_for(reader: Reader, news: News) -> str | None:
    if isinstance(news, ItemAnswered):
        return news.request.only_for
    if isinstance(news, RunFailed):
        return reader.require(Run.at(news.run)).only_for
    return find_ticket(reader, news.ticket).only_for if news.ticket and news.project == PM else None


def find_event(reader: Reader, event_id: str) -> LoggedEvent:
    return reader.require(LOG[event_id], f"There is no such event in the last {KEPT_DAYS} days.")


def describe_event(logged: LoggedEvent) -> EventView:
    return EventView.of({**logged.facts, "summary": logged.summary, "facts": logged.facts})


def read_events(
    reader: Reader, after: str | None, *, event: str = "", project: str = "", ticket: str = ""
) -> Page[EventView]:
    """Newest first. A page may be short or empty although more follow."""
    event, project = event.lower(), project and find_project(reader, project).key
    ticket = ticket and find_ticket(reader, ticket).key
    if not (event or project or ticket):
        page = reader.page(LOG, limit=_PAGE_EVENTS, after=after, descending=True)
        return Page(items=list(map(describe_event, page.items)), next=page.next)
    names = [one.name for one in NEWS if one.name.startswith(event)] if event else None
    ids = list(
        islice(ids_of(reader, names, project, ticket, after, _PAGE_EVENTS), _PAGE_EVENTS + 1)
    )
    found = reader.get_many(LOG[one] for one in ids[:_PAGE_EVENTS])
    return Page(
        items=[
            describe_event(one)
            for one in sorted(found, key=lambda one: one.id, reverse=True)
            if str(one.facts["event"]).startswith(event)
        ],
        next=ids[-2] if len(ids) > _PAGE_EVENTS else None,
    )
