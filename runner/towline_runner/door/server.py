"""The door's web server. It keeps other sites' pages out; each route checks its own callers."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Router
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from towline_runner.door.heads import loopback_config
from towline_runner.home import Home, read_login

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_LONGEST_FRAME_BYTES = 64 * 1024


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They are the runner's."""
        yield


async def serve(home: Home, listener: socket.socket, routes: list[BaseRoute]) -> None:
    login = read_login(home.runner_login)
    hosts = {f"{name}:{listener.getsockname()[1]}" for name in _LOOPBACK}
    config = loopback_config(
        _Guard(Router(routes), hosts, _origins(login.url) if login else set()),
        ws_max_size=_LONGEST_FRAME_BYTES,
    )
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    await _Server(config).serve([listener])


def _origins(server_url: str) -> set[str]:
    """The web app's alone. The port counts: an agent's dev server is on localhost too."""
    url = urlsplit(server_url)
    if url.hostname in _LOOPBACK and url.port:
        return {f"{url.scheme}://{name}:{url.port}" for name in _LOOPBACK}
    return {f"{url.scheme}://{url.netloc}"}


class _Guard:
    def __init__(self, app: ASGIApp, hosts: set[str], origins: set[str]) -> None:
        self._app = app
        self._hosts = hosts
        self._origins = origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, app = Headers(scope=scope), self._app
        if headers.get("host", "").lower() not in self._hosts:
            app = _refusal(scope, "foreign_host", "Towline is not served under this host name.")
        elif "origin" in headers and headers["origin"] not in self._origins:
            app = _refusal(scope, "foreign_origin", "Pages of other sites may not call Towline.")
        await app(scope, receive, send)


def _refusal(scope: Scope, code: str, message: str) -> ASGIApp:
    if scope["type"] == "websocket":
        return WebSocketClose()
    return JSONResponse({"code": code, "message": message}, 403)
