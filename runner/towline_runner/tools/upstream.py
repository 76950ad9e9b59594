"""One connection to one of the team's MCP servers, with the credentials that no agent sees."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
import mcp_types as types
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.oauth import AuthorizationRequiredError
from mcp.client.streamable_http import streamable_http_client

from towline.protocol.tools import MAX_LISTED_TOOLS, MAX_TOOL_NAME, ServerSpec
from towline_runner.calling import is_on_this_machine
from towline_runner.errors import Refusal
from towline_runner.keeper.processes import SESSION_VARIABLE, end_processes
from towline_runner.secrets.cutting import clean
from towline_runner.tools.oauth import auth_of, oauth_app, signs_in
from towline_runner.tools.servers import claims_of, filled_in
from towline_runner.workshop.shop import Workshop

_ANSWER_SECONDS, _CALL_SECONDS = 22, 600
_MAX_PAGES = 50
_COMPLAINT_BYTES, _COMPLAINT_CHARACTERS = 256 * 1024, 1000


class Upstream:
    def __init__(self, shop: Workshop, spec: ServerSpec, session: str) -> None:
        self.spec = spec
        self._shop = shop
        self._session = session
        self._client: Client | None = None
        self._failure: Refusal | None = None
        self._settled, self._may_end = asyncio.Event(), asyncio.Event()
        self._listed: set[str] = set()
        self._users = 0
        self.is_closing = False
        self.held = shop.tasks.create_task(self._hold())

    async def tools(self) -> list[types.Tool]:
        tools, cursor = list[types.Tool](), None
        async with self._using(_ANSWER_SECONDS) as client:
            for _ in range(_MAX_PAGES):
                page = await client.list_tools(cursor=cursor)
                tools += (tool for tool in page.tools if len(tool.name) <= MAX_TOOL_NAME)
                if (cursor := page.next_cursor) is None:
                    break
        if cursor or len(tools) > MAX_LISTED_TOOLS:
            raise Refusal("too_many_tools", f"A server may have up to {MAX_LISTED_TOOLS} tools.")
        self._listed = {tool.name for tool in tools}
        return tools

    async def require(self, tool: str) -> None:
        """Rules go by the listed name, so no other spelling may reach the server."""
        if tool not in self._listed and tool not in (one.name for one in await self.tools()):
            raise Refusal("unknown_tool", f'{self.spec.name} has no tool "{tool[:60]}".')

    async def call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        await self.require(tool)
        async with self._using(_CALL_SECONDS) as client:
            return await client.call_tool(tool, arguments)

    def keep(self, change: int) -> None:
        self._users += change
        if self.is_closing and not self._users:
            self._may_end.set()

    def close(self) -> None:
        self.is_closing = True
        self.keep(0)

    @asynccontextmanager
    async def _using(self, seconds: float) -> AsyncIterator[Client]:
        try:
            async with asyncio.timeout(seconds):
                await self._settled.wait()
                if self._client is None:
                    raise self._failure or ConnectionError("The connection was closed")
                yield self._client
        except Refusal:
            raise
        except Exception as error:
            is_an_answer = isinstance(error, MCPError) and error.code != types.CONNECTION_CLOSED
            if not is_an_answer:
                self.close()
            raise self._explained(error) from error

    async def _hold(self) -> None:
        """The library's connection must be opened and closed by one task."""
        with tempfile.TemporaryFile("w+") as complaints:
            try:
                async with (
                    asyncio.timeout(_ANSWER_SECONDS - 1) as opening,
                    AsyncExitStack() as stack,
                ):
                    transport = await self._transport(stack, complaints)
                    client = Client(transport, cache=None, validate_tool_results=False)
                    self._client = await stack.enter_async_context(client)
                    opening.reschedule(None)
                    self._settled.set()
                    await self._may_end.wait()
            except Exception as error:
                self._failure = self._explained(error, self._tail(complaints.fileno()))
            finally:
                self._client, self.is_closing = None, True
                self._settled.set()

    async def _transport(self, stack: AsyncExitStack, complaints: Any) -> Any:
        spec = self.spec
        if spec.url is None:
            # Not the worktree, where an agent could put a program of its own in the server's way.
            folder = self._shop.home.runner / "mcp"
            folder.mkdir(exist_ok=True)
            marked = spec.env | {SESSION_VARIABLE: self._session}
            program, *arguments = spec.command
            started = StdioServerParameters(command=program, args=arguments, env=marked, cwd=folder)
            return stdio_client(started, complaints)
        http = httpx2.AsyncClient(
            headers=spec.headers,
            auth=auth_of(await oauth_app(self._shop, spec), spec) if signs_in(spec) else None,
            timeout=httpx2.Timeout(_ANSWER_SECONDS, read=_CALL_SECONDS),
            trust_env=not is_on_this_machine(spec.url),
        )
        return streamable_http_client(spec.url, http_client=await stack.enter_async_context(http))

    def _tail(self, descriptor: int) -> str:
        start = max(0, os.fstat(descriptor).st_size - _COMPLAINT_BYTES)
        data = self._shop.redactor.data(os.pread(descriptor, _COMPLAINT_BYTES, start))
        return data.decode(errors="replace").strip()[-_COMPLAINT_CHARACTERS:]

    def _explained(self, error: BaseException, complaint: str = "") -> Refusal:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        name = self.spec.name
        if isinstance(error, AuthorizationRequiredError):
            return SignInNeeded(name, error)
        if isinstance(error, FileNotFoundError) and self.spec.command:
            cause = f"there is no program {self.spec.command[0]} on this machine"
        else:
            cause = "it did not answer in time" if isinstance(error, TimeoutError) else str(error)
        cause = clean(cause or type(error).__name__, _COMPLAINT_CHARACTERS).rstrip(".")
        said = f" It said:\n{complaint}" if complaint else ""
        return Refusal("server_failed", self._shop.redactor.text(f"{name} failed: {cause}.{said}"))


class SignInNeeded(Refusal):
    def __init__(self, server: str, cause: AuthorizationRequiredError) -> None:
        message = f"{server} needs a sign-in. Run `towline mcp login {server}` on the machine."
        super().__init__("sign_in_needed", message)
        self.challenge = cause.challenge


@asynccontextmanager
async def reach(
    shop: Workshop, spec: ServerSpec, session: str, worktree: Path
) -> AsyncIterator[Upstream]:
    """The session's connection, made anew if it broke or the server's settings have changed."""
    shop.trust.require(f"Trust the MCP server {spec.name}?", claims_of(spec))
    wanted = await asyncio.to_thread(filled_in, spec, shop.secrets, str(worktree))
    upstream = shop.lines.open.get(key := (session, spec.name))
    if not isinstance(upstream, Upstream) or upstream.is_closing or upstream.spec != wanted:
        if upstream:
            upstream.close()
        upstream = shop.lines.open[key] = Upstream(shop, wanted, session)
    upstream.keep(1)
    try:
        yield upstream
    finally:
        upstream.keep(-1)


@asynccontextmanager
async def reach_once(shop: Workshop, spec: ServerSpec, session: str) -> AsyncIterator[Upstream]:
    """For no agent's session. Nothing of the server is left running afterwards."""
    upstream = None
    try:
        async with reach(shop, spec, session, shop.home.runner / "mcp") as upstream:
            yield upstream
    finally:
        shop.lines.hang_up(session)
        if upstream:
            await asyncio.wait([upstream.held])
            await asyncio.to_thread(end_processes, shop.home.sessions / session)


def text_of(result: types.CallToolResult) -> str:
    return "\n".join(
        part.text if isinstance(part, types.TextContent) else f"({part.type} left out)"
        for part in result.content
    )
