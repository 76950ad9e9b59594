"""POST /api/mcp, behind the API's guard. The `mcp` library is loaded by the first request."""

import asyncio
from typing import TYPE_CHECKING

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from towline.errors import TowlineError
from towline.protocol.tools import ATTEMPT_HEADER
from towline.services import Services
from towline_functions.bodies import read_body
from towline_functions.mcp.library import load_library
from towline_functions.responses import error_response, respond

if TYPE_CHECKING:
    from starlette.applications import Starlette


class McpEndpoint:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":  # The library would hold a stream open, with nothing to say.
            refusal = respond(405, "method_not_allowed", "This MCP server takes only POST.")
            refusal.headers["Allow"] = "POST"
            await refusal(scope, receive, send)
            return
        # On the laptop the event loop is everyone's, and the import takes a third of a second.
        await asyncio.to_thread(load_library)
        from towline.tools.calls import admit
        from towline_functions.mcp.server import serve

        headers = Headers(scope=scope)
        attempt, key = headers.get(ATTEMPT_HEADER), headers.get("idempotency-key") or None
        try:
            if sent := await Request(scope, receive).body():
                read_body(sent)
            call = await asyncio.to_thread(
                admit, self._services, scope["towline.caller"], attempt, key
            )
        except TowlineError as error:
            await error_response(error)(scope, receive, send)
        else:
            await serve(call, scope, _again(sent, receive), send)


def _again(body: bytes, receive: Receive) -> Receive:
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay


def mount_mcp(api: Starlette, services: Services) -> None:
    """Where one process serves both functions."""
    api.router.routes.append(Route("/api/mcp", McpEndpoint(services)))
