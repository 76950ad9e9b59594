"""Opening, listing and closing Inbox items."""

from collections.abc import Iterable
from typing import ClassVar, Literal, Self

from towline.errors import NotFound
from towline.projects.records import is_a_pms
from towline.protocol.base import Model
from towline.protocol.reports import TextFormat
from towline.runners.access import Access
from towline.runners.records import RUNNERS
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, new_id
from towline.store.tasks import News
from towline.store.transaction import Transaction
from towline.views import Page, View

Topic = Literal[
    "permission",
    "plan",
    "dialog",
    "silence",
    "budget",
    "question",
    "consent",
    "conflict",
    "worktree_missing",
    "failure",
    "review",
    "race",
    "stuck_task",
    "trust",
    "setup",
    "proposal",
    "gate",
    "acceptance",
    "workflow",
    "workflow_proposal",
    "notice",
    "connection",
    "pull",
    "outsider",
    "action",
    "decisions",
    "reminder",
]
Section = Literal["questions", "approvals", "stuck", "to_act_on", "ready"]
SECTIONS: dict[Section, tuple[Topic, ...]] = {
    "questions": ("question", "dialog", "gate"),
    "approvals": ("permission", "plan", "consent", "trust", "action", "decisions"),
    "stuck": (
        "failure",
        "silence",
        "budget",
        "setup",
        "worktree_missing",
        "stuck_task",
        "workflow",
        "connection",
        "pull",
    ),
    "to_act_on": (),
    "ready": ("review", "race", "acceptance"),
}
"""The most pressing first. A topic that is not listed is one to act on."""

_PAGE_ITEMS = 200


class Choice(Model):
    id: str
    label: str


DISMISS = Choice(id="dismiss", label="Dismiss")


class Row(Model):
    """An answer that a PM proposes for another item."""

    item: str
    ticket: str | None
    title: str
    detail: str
    choice: str
    """Empty if the answer is in words."""
    answer: str
    why: str


class Request(Model):
    """What a person is asked."""

    topic: Topic
    title: str
    detail: str = ""
    format: TextFormat = "text"
    choices: list[Choice]
    takes_text: bool = False
    """Whether it can be answered in words, too."""
    ticket: str | None = None
    attempt: str | None = None
    runner: str | None = None
    """Only those who may use this runner may answer."""
    owner_only: bool = False
    """Of those, only its owner may do more than dismiss it."""
    in_name_of: str | None = None
    """Only those who may use every machine that this person may can answer."""
    only_for: str | None = None
    """Nobody but this person sees it, nor its title in any log."""
    rows: list[Row] = []
    from_outside: bool = False
    """Whether it may hold text that no person of the team has written or admitted."""
    subject: str
    """What the answer applies to. Only the feature that asked knows how to read it."""

    @property
    def section(self) -> Section:
        return next((name for name, of in SECTIONS.items() if self.topic in of), "to_act_on")

    @property
    def public_title(self) -> str:
        return "Something private" if self.only_for else self.title

    def is_shown_to(self, access: Access) -> bool:
        return self.only_for in (None, access.user)


class HeldAnswer(Model):
    """An answer that can still be undone."""

    label: str
    by: str | None
    job: str


class Item(Record):
    kind = "inbox_item"

    id: str
    request: Request
    ticket_title: str | None
    opened_at: float
    held: HeldAnswer | None = None

    @property
    def ref(self) -> Ref[Item]:
        return OPEN_ITEMS[self.id]


OPEN_ITEMS = Partition(Item, "open")


class ItemNews(News):
    unlisted: ClassVar[set[str]] = {"quotes_outside", "is_private"}

    item: str
    kind: Topic
    section: Section
    title: str
    quotes_outside: bool = False
    is_private: bool = False

    def is_from_outside(self) -> bool:
        return self.quotes_outside

    @classmethod
    def of(cls, item: Item, **more: object) -> Self:
        asked = item.request
        facts = {"kind": asked.topic, "section": asked.section, "title": asked.public_title}
        own = {"item": item.id, "quotes_outside": asked.from_outside}
        whose = {"is_private": True} if asked.only_for else {"ticket": asked.ticket}
        return cls.model_validate({**own, **whose, **facts, **more})


class ItemOpened(ItemNews):
    """Something has come into the Inbox."""

    name = "inbox.opened"

    def summary(self) -> str:
        return f"Asked: {self.title}"


_OF_RUNS = ("gate", "acceptance", "workflow")


class ItemView(View):
    id: str
    version: int
    kind: Topic
    section: Section
    title: str
    detail: str
    format: TextFormat
    choices: list[Choice]
    """Empty if it is not for the caller to answer."""
    takes_text: bool
    rows: list[Row]
    runner: str | None
    ticket: str | None
    ticket_title: str | None
    run: str | None
    """The workflow's run that it comes from."""
    opened_at: float
    held: HeldAnswer | None


def choices_for(request: Request, access: Access) -> list[Choice]:
    if not (request.is_shown_to(access) and access.may_stand_in(request.in_name_of)):
        return []
    if request.owner_only and request.runner and not access.owns(request.runner):
        request = request.model_copy(update={"choices": [DISMISS]})
    if request.runner is None or access.may_steer(request.runner, for_pm=is_a_pms(request.ticket)):
        return request.choices if access.may_act else []
    return [DISMISS] if DISMISS in request.choices and access.may_clear_up(request.runner) else []


def describe_item(item: Item, access: Access) -> ItemView:
    request = item.request
    return ItemView(
        id=item.id,
        version=item.version,
        kind=request.topic,
        section=request.section,
        title=request.title,
        detail=request.detail,
        format=request.format,
        runner=request.runner,
        choices=[] if item.held else choices_for(request, access),
        takes_text=request.takes_text,
        rows=request.rows,
        ticket=request.ticket,
        ticket_title=item.ticket_title,
        run=(request.subject or None) if request.topic in _OF_RUNS else None,
        opened_at=item.opened_at,
        held=item.held,
    )


def open_item(tx: Transaction, request: Request, ticket_title: str | None = None) -> str:
    if request.runner and is_a_pms(request.ticket):
        owner = tx.require(RUNNERS[request.runner]).owner
        request = request.model_copy(update={"only_for": owner})
    item = Item(id=new_id(), request=request, ticket_title=ticket_title, opened_at=tx.now)
    tx.put(item)
    tx.emit(ItemOpened.of(item))
    return item.id


def close_item(tx: Transaction, item_id: str) -> None:
    """Take back a request that no longer needs an answer."""
    if item := tx.get(OPEN_ITEMS[item_id]):
        tx.delete(item)


def list_items(reader: Reader, after: str | None) -> Page[ItemView]:
    page = reader.page(OPEN_ITEMS, limit=_PAGE_ITEMS, after=after, descending=True)
    access = Access(reader)
    shown = (item for item in page.items if item.request.is_shown_to(access))
    return Page(items=[describe_item(item, access) for item in shown], next=page.next)


def read_item(reader: Reader, item_id: str) -> ItemView:
    if found := still_open(reader, Access(reader), [item_id]):
        return found[0]
    raise NotFound("That item is not in the Inbox.")


def still_open(reader: Reader, access: Access, item_ids: Iterable[str]) -> list[ItemView]:
    found = (reader.get(OPEN_ITEMS[item_id]) for item_id in item_ids)
    return [
        describe_item(item, access) for item in found if item and item.request.is_shown_to(access)
    ]
