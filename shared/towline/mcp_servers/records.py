from towline.personas.records import Persona
from towline.protocol.base import Failure, Model
from towline.protocol.tools import ListedTool, ServerSpec
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref
from towline.views import View

MAX_SERVERS = 30


class ServerCheck(Model):
    """What a runner last saw of a server."""

    runner: str
    at: float
    problem: Failure | None
    signed_in: bool


class McpServer(Record):
    kind = "mcp_server"

    spec: ServerSpec
    personas: list[str]
    tools: list[ListedTool] = []
    check: ServerCheck | None = None
    item: str | None = None
    """The Inbox item that tells of its problem."""

    @property
    def ref(self) -> Ref[McpServer]:
        return SERVERS[self.spec.name]

    def is_given_to(self, persona: Persona) -> bool:
        return persona.id in self.personas and not persona.locked_down


SERVERS = Partition(McpServer, "all")


class ServerView(ServerSpec, View):
    personas: list[str]
    tools: list[ListedTool]
    """As of the last test that reached it."""
    check: ServerCheck | None


def describe_server(server: McpServer) -> ServerView:
    return ServerView(
        **dict(server.spec), personas=server.personas, tools=server.tools, check=server.check
    )


def find_server(reader: Reader, name: str) -> McpServer:
    missing = f'There is no MCP server "{name[:40]}". `towline mcp list` shows them.'
    return reader.require(SERVERS[name.lower()], missing)


def servers_for(reader: Reader, persona: Persona) -> list[ServerSpec]:
    return [server.spec for server in reader.each(SERVERS) if server.is_given_to(persona)]
