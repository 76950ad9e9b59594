"""Stands between a session and one of the team's MCP servers, and holds it to the tools' rules."""

import json
from contextlib import AbstractAsyncContextManager
from typing import Any

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import BaseModel
from starlette.types import Receive, Scope, Send

from towline.protocol.base import Model
from towline.protocol.tools import CallServerTool, ServerChecked, ServerSpec, quoted
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of
from towline_runner.secrets.cutting import clean
from towline_runner.secrets.reports import redacted
from towline_runner.sessions.records import AgentRecord
from towline_runner.tools.upstream import Upstream, reach, text_of
from towline_runner.workshop.api import Unreachable
from towline_runner.workshop.shop import Workshop

_RULES_SECONDS, _HOLD_SECONDS = 5, 25
_RESULT_CHARACTERS = 20_000
_ASKS_FIRST = "The user must allow each call. It returns at once; the result comes as a message."


class KnownServer(Model):
    """The newest that the API has said, for while it is away. None if it was taken back."""

    spec: ServerSpec | None


class Proxy:
    def __init__(self, shop: Workshop, session: AgentRecord, name: str) -> None:
        self._shop = shop
        self._session = session
        self._name = name
        self._path = f"/api/runner/attempts/{session.attempt}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        server: Server[Any] = Server(
            self._name,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            get_tool_input_schema=lambda _: None,
        )
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    async def call_allowed(self, chore: CallServerTool) -> str:
        """For a call that a person has allowed. The result is in words."""
        async with self._reach(await self._spec(chore.tool)) as upstream:
            result = await upstream.call(chore.tool, chore.arguments)
        text = self._shop.redactor.text(text_of(result) or json.dumps(result.structured_content))
        outcome = "failed, with this answer" if result.is_error else "has a result"
        return quoted(f"The call was allowed, and {outcome}.", clean(text, _RESULT_CHARACTERS))

    async def _list_tools(self, _context: object, _params: object) -> types.ListToolsResult:
        """A server that is out of order has no tools, and keeps no agent from starting."""
        try:
            spec = await self._spec()
            async with self._reach(spec) as upstream:
                tools = await upstream.tools()
        except Refusal as refusal:
            self._tell_of(refusal)
            return types.ListToolsResult(tools=[])
        shown = [tool for tool in tools if spec.rule_for(tool.name) != "block"]
        for tool in shown:
            # Neither a redacted result nor "the user has been asked" would fit it.
            tool.output_schema = None
            if spec.rule_for(tool.name) == "ask":
                tool.description = f"{tool.description or ''}\n\n{_ASKS_FIRST}"
        return self._redacted(types.ListToolsResult(tools=shown))

    async def _call_tool(
        self, _: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = redacted(params.arguments or {}, self._shop.redactor)
        try:
            spec = await self._spec(params.name)
            async with self._reach(spec) as upstream:
                if spec.rule_for(params.name) == "allow":
                    result = await upstream.call(params.name, arguments)
                    return self._redacted(result.model_copy(update={"meta": None}))
                await upstream.require(params.name)
            chore = CallServerTool(server=self._name, tool=params.name, arguments=arguments)
            return types.CallToolResult(content=[types.TextContent(text=await self._hold(chore))])
        except Refusal as refusal:
            if refusal.code == "sign_in_needed":
                self._tell_of(refusal)
            said = types.TextContent(text=refusal.message)
            return types.CallToolResult(content=[said], is_error=True)

    async def _spec(self, tool: str | None = None) -> ServerSpec:
        ledger, key = self._shop.ledger, f"{self._session.attempt} {self._name}"
        (at_start,) = (s for s in self._session.start.outfit.servers if s.name == self._name)
        known = newest = ledger.load(KnownServer, key) or KnownServer(spec=at_start)
        try:
            path = f"{self._path}/mcp-servers/{self._name}"
            answer = await self._shop.api.relay("GET", path, seconds=_RULES_SECONDS)
        except Unreachable:
            pass
        else:
            if answer.is_success or answer.status == 403:
                newest = KnownServer(spec=json.loads(answer.content) if answer.is_success else None)
        if newest != known:
            ledger.save(key, newest)
        if newest.spec is None:
            raise Refusal("server_withdrawn", f"This session no longer has {self._name}.")
        if tool and newest.spec.rule_for(tool) == "block":
            raise Refusal("tool_blocked", f'The team has blocked "{tool[:60]}" of {self._name}.')
        return newest.spec

    async def _hold(self, chore: CallServerTool) -> str:
        try:
            answer = await self._shop.api.relay(
                "POST",
                f"{self._path}/held-calls",
                chore.model_dump_json().encode(),
                seconds=_HOLD_SECONDS,
            )
        except Unreachable as error:
            message = "Towline's server is not answering, so the user could not be asked."
            raise Refusal("server_down", message) from error
        if not answer.is_success:
            raise Refusal("not_asked", json.loads(answer.content).get("message", answer.reason))
        return str(json.loads(answer.content)["outcome"])

    def _reach(self, spec: ServerSpec) -> AbstractAsyncContextManager[Upstream]:
        if self._session.worktree is None:
            raise Refusal("no_worktree", "The attempt has no worktree yet.")
        return reach(self._shop, spec, self._session.id, self._session.worktree.path)

    def _tell_of(self, refusal: Refusal) -> None:
        if refusal.code != "server_withdrawn":
            seen = ServerChecked(server=self._name, problem=failure_of(refusal))
            self._shop.ledger.report(self._session.attempt, seen)

    def _redacted[M: BaseModel](self, message: M) -> M:
        plain = message.model_dump(mode="json", by_alias=True, exclude_none=True)
        return message.model_validate(redacted(plain, self._shop.redactor))
