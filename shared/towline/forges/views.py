"""Listing the team's forges, and changing what needs no call to them."""

from collections.abc import Iterable

from pydantic import Field

from towline.accounts.audit import audit
from towline.forges.connections import CONNECTIONS, Connection, path_on
from towline.inbox.items import close_item
from towline.projects.every import every_project
from towline.projects.records import Project
from towline.protocol.forges import ForgeKind
from towline.store.reader import Reader
from towline.store.tasks import News
from towline.store.transaction import Transaction
from towline.views import Input, View


class ForgeChanged(News):
    """The team has signed in to a forge, or out of it."""

    name = "forge.changed"

    host: str
    signed_in: bool

    def summary(self) -> str:
        return f"Signed {'in to' if self.signed_in else 'out of'} {self.host}"


class ForgeView(View):
    host: str
    kind: ForgeKind
    url: str
    login: str
    added_by: str | None
    poll_seconds: float
    refused: str
    waits_until: float
    projects: list[str]
    """Those that merge through it."""


class ForgeSettings(Input):
    poll_seconds: float = Field(ge=0.1, le=3600)


def describe_forge(reader: Reader, connection: Connection) -> ForgeView:
    return _describe(connection, every_project(reader))


def list_forges(reader: Reader) -> list[ForgeView]:
    connections = list(reader.each(CONNECTIONS))
    projects = every_project(reader) if connections else ()
    return [_describe(one, projects) for one in connections]


def _describe(connection: Connection, projects: Iterable[Project]) -> ForgeView:
    keys = [project.key for project in projects if path_on(connection, project)]
    return ForgeView(**dict(connection), kind=connection.forge, projects=keys)


def find_connection(reader: Reader, host: str) -> Connection:
    missing = f"The team is not signed in to {host[:100]}. See `towline forge list`."
    return reader.require(CONNECTIONS[host.lower()], missing)


def change_forge(tx: Transaction, host: str, settings: ForgeSettings) -> ForgeView:
    connection = find_connection(tx, host)
    connection.poll_seconds = settings.poll_seconds
    tx.put(connection)
    audit(tx, f"Set {connection.host} to be polled every {settings.poll_seconds:g} seconds")
    return describe_forge(tx, connection)


def sign_out(tx: Transaction, host: str) -> ForgeView:
    """The token is forgotten here. Only the forge can revoke it."""
    view = describe_forge(tx, connection := find_connection(tx, host))
    if connection.item:
        close_item(tx, connection.item)
    tx.delete(connection)
    tx.emit(ForgeChanged(host=connection.host, signed_in=False))
    audit(tx, f"Signed out of {connection.host}")
    return view
