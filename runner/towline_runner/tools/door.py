"""/mcp/NAME on the runner's door: the only MCP address that an agent is given."""

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from towline.protocol.tools import OWN_SERVER
from towline_runner.errors import Refusal
from towline_runner.sessions.passes import find_pass
from towline_runner.sessions.records import AgentRecord
from towline_runner.tools.forward import forward
from towline_runner.workshop.lines import CALLBACK_PATH, load_library
from towline_runner.workshop.shop import Workshop


def mcp_routes(shop: Workshop) -> list[Route]:
    async def signed_in(request: Request) -> Response:
        state, waiting = request.query_params.get("state"), shop.lines.signing_in
        if (name := next((n for n, one in waiting.items() if one.state == state), None)) is None:
            return PlainTextResponse("This sign-in is over. Start another from Towline.", 400)
        from towline_runner.tools.checks import finish_sign_in

        return await finish_sign_in(shop, waiting.pop(name), str(request.url))

    return [Route("/mcp/{server}", _Mcp(shop), methods=["POST"]), Route(CALLBACK_PATH, signed_in)]


class _Mcp:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            answer = await self._answer(Request(scope, receive))
        except Refusal as refusal:
            # Not 401, which sends an MCP client looking for somewhere to sign in.
            answer = JSONResponse({"code": refusal.code, "message": refusal.message}, 403)
        await answer(scope, receive, send)

    async def _answer(self, request: Request) -> ASGIApp:
        if (session := self._caller(request)) is None:
            raise Refusal("no_session", "This needs the token of a session that is running.")
        if (name := request.path_params["server"]) == OWN_SERVER:
            return await forward(self._shop, session, request)
        if name not in (server.name for server in session.start.outfit.servers):
            raise Refusal("unknown_server", "This session has no such MCP server.")
        await load_library()
        from towline_runner.tools.proxy import Proxy

        return Proxy(self._shop, session, name)

    def _caller(self, request: Request) -> AgentRecord | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        held = find_pass(self._shop, token.strip()) if scheme.lower() == "bearer" else None
        return self._shop.ledger.load(AgentRecord, held.session) if held else None
