"""Takes the data folder and the port, and runs until told to stop."""

import errno
import os
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import IO
from urllib.parse import urlsplit

from towline_infra.local.presence import Server, announce, claim, stop
from towline_runner.errors import Refusal
from towline_runner.home import Home, read_login

DEFAULT_PORT = 7460

_ADDRESS = "127.0.0.1"


def up(
    home: Home,
    port: int,
    *,
    greet: Callable[[str, str], None],
    runner: bool = True,
    notice: str | None = None,
) -> list[str]:
    """`greet` gets its address and a sign-in link. Returns a line for each agent still at work."""
    with take_over(home), listen(port) as listener:
        return run(home, listener, greet, runner=runner, notice=notice)


def run(
    home: Home,
    listener: socket.socket,
    greet: Callable[[str, str], None] | None,
    *,
    runner: bool = True,
    notice: str | None = None,
    as_service: bool = False,
) -> list[str]:
    """For the holder of the folder's lock. In the background, there is nobody to greet."""
    # Imported late, so that a refusal comes quickly.
    from towline_functions.deferring import hiding

    with hiding("watchfiles"):  # From uvicorn.
        from towline_infra.local.serve import serve

    def on_ready(url: str, link: str) -> None:
        # A service starts by itself, and must not take commands away from a hosted server.
        if not as_service:
            home.make_current()
        server = Server(os.getpid(), url, greet is None and not as_service, as_service)
        stack.enter_context(announce(home, server))
        if greet:
            greet(url, link)

    with ExitStack() as stack:
        return serve(home, listener, on_ready, runner=runner, notice=notice)


def take_over(home: Home) -> IO[str]:
    while isinstance(holder := claim(home), Server):
        if not holder.in_background:
            home.make_current()
            how = " as a service" if holder.as_service else ""
            message = (
                f"Towline is already running{how} on {home.root} at {holder.url}, and commands now "
                "go there. Use `towline open`, or `towline down` to stop it."
            )
            raise Refusal("already_running", message)
        print("Taking over from the server in the background. Agents go on working.", flush=True)
        stop(home, holder)
    return holder


def listen_where_it_last_did(home: Home) -> socket.socket:
    """Bookmarks and signed-in browsers depend on the port, but commands find any."""
    login = read_login(home.user_login)
    for port in filter(None, (login and urlsplit(login.url).port, DEFAULT_PORT)):
        with suppress(Refusal):
            return listen(port)
    return listen(0)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_ADDRESS, port), backlog=512)
    except OSError as error:
        cause = "is in use by another program" if error.errno == errno.EADDRINUSE else "is refused"
        message = f"Port {port} {cause}. Pick another with `towline up --port N`."
        raise Refusal("port_taken", message) from error
