"""What happened to a ticket, and who did it."""

from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, Text, new_id
from towline.store.transaction import Transaction
from towline.tickets.records import find_ticket
from towline.views import Page, View

_PAGE_MOMENTS = 100
_MAX_CHARACTERS = 1000


class Moment(Record):
    kind = "moment"

    id: str
    ticket: str
    text: str
    by: str | None
    via: str | None = None
    comment: str | None = None
    replaced: Text | None = None
    happened_at: float

    @property
    def ref(self) -> Ref[Moment]:
        return Partition(Moment, self.ticket)[self.id]


class MomentView(View):
    id: str
    ticket: str
    text: str
    by: str | None
    via: str | None
    """The agent that did it for them."""
    comment: str | None
    has_replaced: bool
    """Whether the description that this replaced can be read, at the moment's own route."""
    happened_at: float


class ReplacedText(View):
    text: str


def note(tx: Transaction, ticket: str, text: str, at: float | None = None) -> Moment:
    moment = Moment(
        id=new_id(),
        ticket=ticket,
        text=text[:_MAX_CHARACTERS],
        by=tx.actor,
        via=tx.via,
        happened_at=at or tx.now,
    )
    tx.put(moment)
    return moment


def describe_moment(moment: Moment) -> MomentView:
    return MomentView(**dict(moment), has_replaced=moment.replaced is not None)


def read_replaced(reader: Reader, key: str, moment_id: str) -> ReplacedText:
    moment = reader.require(Partition(Moment, find_ticket(reader, key).key)[moment_id])
    return ReplacedText(text=reader.read_text(moment.replaced) if moment.replaced else "")


def read_timeline(reader: Reader, key: str, after: str | None) -> Page[MomentView]:
    """Newest first."""
    moments = Partition(Moment, find_ticket(reader, key).key)
    page = reader.page(moments, limit=_PAGE_MOMENTS, after=after, descending=True)
    return Page(items=[describe_moment(moment) for moment in page.items], next=page.next)
