"""Passes an agent's request on to Towline's MCP server, as its session and without its secrets."""

import asyncio
import json
import secrets
from typing import Any

from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from towline.protocol.base import Model
from towline.protocol.tools import ATTEMPT_HEADER
from towline_runner.calling import Answer
from towline_runner.errors import Refusal
from towline_runner.secrets.reports import redacted
from towline_runner.sessions.records import AgentRecord
from towline_runner.tools.wanted import note_call
from towline_runner.trust.claims import fingerprint
from towline_runner.workshop.api import Backoff, Unreachable
from towline_runner.workshop.shop import Workshop

_MAX_BYTES = 4 * 1024 * 1024
_PATIENCE_SECONDS, _HANDSHAKE_SECONDS = 25, 5
_HANDSHAKE = ("initialize", "server/discover", "tools/list")
_REFUSED, _INVALID, _UNPARSED = -32000, -32600, -32700


class Greeting(Model):
    """The last answer to a step of the handshake, so that agents start while the API is away."""

    result: dict[str, Any]


async def forward(shop: Workshop, session: AgentRecord, request: Request) -> Response:
    try:
        message = from_json(await _body(request))
    except ValueError as error:
        return _error(None, _UNPARSED, f"The body is not valid JSON: {error}")
    if not isinstance(message, dict):
        return _error(None, _INVALID, "The body must be one JSON-RPC message.")
    # A server that keeps nothing has no use for a notification, or for an answer.
    if "method" not in message or message.get("id") is None:
        return Response(status_code=202)
    headers = {
        name: shop.redactor.text(value)
        for name, value in request.headers.items()
        if (name == "accept" or name.startswith("mcp-")) and value.isascii()
    }
    key = fingerprint(
        [session.attempt, request.headers.get("idempotency-key") or secrets.token_hex()]
    )
    headers |= {ATTEMPT_HEADER: session.attempt, "Idempotency-Key": key}
    hidden = await asyncio.to_thread(redacted, message, shop.redactor)
    note_call(shop.ledger, session.attempt, hidden.get("params"))
    body = json.dumps(hidden).encode()

    step = _handshake_step(session, message, headers)
    greeting = shop.ledger.load(Greeting, step) if step else None
    try:
        answer = await _post(shop, body, headers, patient=greeting is None)
    except Unreachable, TimeoutError:
        if greeting:
            return JSONResponse({"jsonrpc": "2.0", "id": message["id"], "result": greeting.result})
        return _error(message["id"], _REFUSED, "Towline's server is not answering. Try later.")
    reply = json.loads(answer.content)
    if "jsonrpc" not in reply:
        return _error(message["id"], _REFUSED, reply.get("message", answer.reason))
    if step and "result" in reply and greeting != (newer := Greeting(result=reply["result"])):
        shop.ledger.save(step, newer)
    return Response(answer.content, answer.status, media_type="application/json")


async def _post(shop: Workshop, body: bytes, headers: dict[str, str], *, patient: bool) -> Answer:
    seconds = _PATIENCE_SECONDS if patient else _HANDSHAKE_SECONDS
    backoff = Backoff()
    async with asyncio.timeout(seconds):
        while True:
            try:
                return await shop.api.relay("POST", "/api/mcp", body, headers)
            except Unreachable:
                if not patient:
                    raise
                await backoff.wait()


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_BYTES:
            raise Refusal("too_large", f"A request may hold at most {_MAX_BYTES // 1024**2} MB.")
    return bytes(body)


def _handshake_step(
    session: AgentRecord, message: dict[str, Any], headers: dict[str, str]
) -> str | None:
    if (method := message.get("method")) not in _HANDSHAKE:
        return None
    params = message.get("params")
    asked = params.get("protocolVersion") if isinstance(params, dict) else None
    version = str(asked or headers.get("mcp-protocol-version"))[:10]
    outfit = session.start.outfit
    return f"{outfit.persona} {outfit.locked_down} {method} {version}"


def _error(request_id: object, code: int, message: str) -> Response:
    error = {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
    return JSONResponse(error, 400 if request_id is None else 200)
