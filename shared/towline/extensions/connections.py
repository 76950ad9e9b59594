"""The team's connection to each integration, and its health."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from towline.connections import ConnectionFailed
from towline.errors import NotFound, WrongState
from towline.inbox.items import DISMISS, Request, close_item, open_item
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref
from towline.store.transaction import Transaction

if TYPE_CHECKING:
    from towline.extensions.interface import Declared

POLL_SECONDS = 60


class Connection(Record):
    kind = "integration"

    name: str
    title: str
    id: str
    """Another each time that it is connected, so that old credentials' failures are passed over."""
    values: dict[str, str]
    sealed_secrets: dict[str, str]
    account: str
    enabled: bool = True
    poll_seconds: float = POLL_SECONDS
    problem: str = ""
    failing_since: float | None = None
    is_refused: bool = False
    """Its credentials are no longer tried."""
    waits_until: float = 0
    """When its rate limit ends."""
    item: str | None = None

    @property
    def ref(self) -> Ref[Connection]:
        return CONNECTIONS[self.name]

    def is_ready(self, now: float) -> bool:
        return self.enabled and not self.is_refused and self.waits_until <= now


CONNECTIONS = Partition(Connection, "all")


def find_connection(reader: Reader, name: str) -> Connection:
    missing = f"{name[:40]} is not connected. See `towline integration list`."
    return reader.require(CONNECTIONS[name[:40]], missing)


def turned_on(reader: Reader) -> Iterator[tuple[Connection, Declared]]:
    """Settings tells of one that can no longer be loaded."""
    for connection in [one for one in reader.each(CONNECTIONS) if one.enabled]:
        from towline.extensions.registry import load

        with suppress(NotFound, WrongState):
            yield connection, load(connection.name)


def report_failure(tx: Transaction, connection: Connection) -> None:
    name, title = connection.name, connection.title
    advice = f"Run `towline integration connect {name}`, or see Settings."
    advice = advice if connection.is_refused else "Towline keeps trying."
    request = Request(
        topic="connection",
        title=f"Connect {title} again" if connection.is_refused else f"{title} is not answering",
        detail=f"{connection.problem}\n{advice}",
        choices=[DISMISS],
        from_outside=True,
        subject=name,
    )
    close_item(tx, connection.item or "none")
    connection.item = open_item(tx, request)
    tx.emit(ConnectionFailed(kind="integration", connection=title, problem=connection.problem))


def clear_failure(tx: Transaction, connection: Connection) -> None:
    close_item(tx, connection.item or "none")
    connection.problem, connection.is_refused = "", False
    connection.failing_since = connection.item = None
