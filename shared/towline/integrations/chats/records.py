from towline.extensions.tasks import ChatDue
from towline.protocol.base import Model
from towline.store.records import Partition, Record, Ref
from towline.store.transaction import Transaction


class Outgoing(Model):
    key: str
    text: str
    item: str | None = None
    """The Inbox item that a reply to it answers."""


class Line(Record):
    """One person's direct messages with the team's bot."""

    kind = "chat_line"

    integration: str
    user: str
    address: str
    room: str
    heard_to: str
    """The last message that has been dealt with."""
    code: str | None
    """Until that has come from the address, nothing else from it counts."""
    channel: str | None = None
    active_at: float
    outbox: list[Outgoing] = []
    pm_attempt: str | None = None
    pm_told: int = 0
    """The number of the last entry of that conversation that was passed on."""
    pm_trouble: str = ""
    pm_until: float = 0
    problem: str = ""
    item: str | None = None

    @property
    def ref(self) -> Ref[Line]:
        return lines_of(self.integration)[self.user]

    @property
    def timer(self) -> str:
        return f"chat-{self.integration}-{self.user}"


class Asked(Record):
    kind = "chat_asked"

    room: str
    message: str
    item: str

    @property
    def ref(self) -> Ref[Asked]:
        return asked_in(self.room)[self.message]


def lines_of(integration: str) -> Partition[Line]:
    return Partition(Line, integration)


def asked_in(room: str) -> Partition[Asked]:
    return Partition(Asked, room)


def listen_at(tx: Transaction, line: Line, at: float) -> None:
    with tx.at_depth(0), tx.acting_as(None):
        tx.set_timer(line.timer, ChatDue(integration=line.integration, user=line.user), at)
