"""The team's sign-in to each forge, and which of them a project's repository is on."""

from typing import NamedTuple
from urllib.parse import urlsplit

from towline.projects.records import Project
from towline.protocol.forges import ForgeKind
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref

MAX_CONNECTIONS = 20


class Connection(Record):
    kind = "forge"

    host: str
    """With its port, if it has one."""
    forge: ForgeKind
    url: str
    login: str
    sealed_token: str
    sealed_refresh_token: str | None = None
    client_id: str | None = None
    added_by: str | None
    poll_seconds: float = 30
    refused: str = ""
    """Why its token is no longer tried."""
    item: str | None = None
    waits_until: float = 0
    """When its rate limit ends."""
    renewing_until: float = 0

    @property
    def ref(self) -> Ref[Connection]:
        return CONNECTIONS[self.host]


CONNECTIONS = Partition(Connection, "all")


class Repository(NamedTuple):
    connection: Connection
    path: str
    """Such as owner/name."""


def repository_of(reader: Reader, project: Project) -> Repository | None:
    """None if it merges locally: by its setting, or for want of a sign-in to its remote's host."""
    connections = reader.each(CONNECTIONS) if project.remote else ()
    return next((Repository(c, path) for c in connections if (path := path_on(c, project))), None)


def path_on(connection: Connection, project: Project) -> str | None:
    remote, web = urlsplit(project.remote or ""), urlsplit(connection.url)
    # SSH has a port of its own, and leaves out the folder under which the web pages lie.
    by_ssh = remote.scheme == "ssh"
    is_on_it = remote.hostname == web.hostname if by_ssh else remote.netloc == web.netloc
    if project.forge == "local" or not is_on_it:
        return None
    return remote.path.removeprefix("" if by_ssh else web.path).strip("/")
