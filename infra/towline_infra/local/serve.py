"""The server's life."""

import gc
import logging
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import uvicorn

from towline.errors import TowlineError
from towline.live.connections import MAX_FRAME_BYTES
from towline.store.reader import Reader
from towline_infra.local.host import Host
from towline_infra.local.remote.addresses import read_addresses
from towline_runner.door.heads import loopback_config
from towline_runner.errors import Refusal
from towline_runner.home import Home
from towline_runner.machine.logs import log_to_file
from towline_runner.machine.settings import create_settings

log = logging.getLogger(__name__)


def serve(
    home: Home,
    listener: socket.socket,
    greet: Callable[[str, str], None],
    *,
    runner: bool,
    notice: str | None,
) -> list[str]:
    log_to_file(home.logs / "server.log")
    url = "http://{}:{}".format(*listener.getsockname())
    with _as_refusals(), ExitStack() as stack:
        host = Host(home, url, notice)
        stack.callback(host.close)
        create_settings(home)
        server = uvicorn.Server(
            loopback_config(
                host.start(),
                ws_max_size=MAX_FRAME_BYTES,
                timeout_graceful_shutdown=3,
            )
        )
        if runner:
            stack.enter_context(host.own_runner())
        greet(url, url + host.sign_in_path())
        _keep_remote_pointed_here(home, url)
        gc.freeze()
        # uvicorn raises the signal again once it has shut down.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            server.run([listener])
        return _at_work(host.store)


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except TowlineError as error:
        raise Refusal(error.failure.code, error.failure.message) from error


def _keep_remote_pointed_here(home: Home, url: str) -> None:
    """Tailscale's mapping outlives a server, and must not lead to whatever has its old port."""

    def follow() -> None:
        from towline_infra.local.remote import tailscale

        try:
            if (address := tailscale.mapped(home)) and tailscale.is_served(address):
                tailscale.serve(home, url)
        except Refusal as refusal:
            log.warning("The remote address leads to an old port: %s", refusal.message)

    if any(address.target not in (None, url) for address in read_addresses(home)):
        threading.Thread(target=follow, name="remote", daemon=True).start()


def _at_work(reader: Reader) -> list[str]:
    from towline.attempts.rules import IN_A_TURN
    from towline.projects.records import PROJECTS
    from towline.tickets.records import column

    return [
        f"{card.key}  {card.work.agent}"
        for project in reader.each(PROJECTS)
        for card in reader.each(column(project.key, "in_progress"))
        if card.work and card.work.status in IN_A_TURN
    ]
