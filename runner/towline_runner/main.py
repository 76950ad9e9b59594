"""The runner's process."""

import asyncio
import fcntl
import gc
import os
import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from towline_runner.agents.search_path import ask_the_shell
from towline_runner.dispatch import Dispatcher
from towline_runner.documents.handlers import resume_folders
from towline_runner.errors import Refusal
from towline_runner.falling import Tasks, fall
from towline_runner.git.recovery import clear_debris
from towline_runner.git.root import repository_root
from towline_runner.home import Home, Login, expand, read_login
from towline_runner.keeper.client import KeeperClient
from towline_runner.keeper.processes import end_stranded_hooks
from towline_runner.ledger.ledger import Ledger
from towline_runner.link.loops import Link
from towline_runner.link.socket import Socket
from towline_runner.machine.heap import keep_heap_small
from towline_runner.machine.logs import log_to_file, rotate, rotate_outputs
from towline_runner.orders.definitions import watch_files
from towline_runner.project.repositories import Repositories
from towline_runner.review.lookout import Lookout
from towline_runner.secrets.redactor import IN_FORCE, Redactor
from towline_runner.secrets.store import SecretStore
from towline_runner.sessions.passes import hide_tokens
from towline_runner.terminals.visits import Visits
from towline_runner.warm.berths import berths_of
from towline_runner.workshop.api import Api, Unreachable
from towline_runner.workshop.shop import Workshop

if TYPE_CHECKING:
    from starlette.routing import BaseRoute

# Threads mostly wait for git, and a slow remote must not use them all up.
_THREADS = 128
_HANDOVER_SECONDS = 5
_GOODBYE_SECONDS = 1
_KEYRING_SECONDS = 10
_ERRORS_SECONDS = 30
_TRIM_SECONDS = 6 * 60 * 60


def run(home: Home, *, until_stdin_closes: bool = False) -> None:
    login = read_login(home.runner_login)
    if login is None:
        raise Refusal(
            "not_paired", "This machine has no runner. Run `towline login URL` or `towline up`."
        )
    IN_FORCE.set(redactor := Redactor(SecretStore(home)))
    log_to_file(home.logs / "runner.log", redactor.text)
    suggested_repository = None
    with suppress(Refusal):
        suggested_repository = str(repository_root(Path.cwd()))
    launched_in = os.open(".", os.O_RDONLY)
    os.chdir(home.runner)
    with _only_runner(home):
        gc.freeze()
        keep_heap_small()

        async def serve() -> None:
            async with Tasks(partial(fall, home, launched_in)) as tasks:
                tasks.create_task(
                    _serve(home, login, tasks, suggested_repository, until_stdin_closes)
                )

        try:
            asyncio.run(serve())
        except* Refusal as refusals:
            raise refusals.exceptions[0] from None


async def _trim(home: Home, ledger: Ledger) -> None:
    while True:
        ledger.forget_old_commands()
        rotate_outputs(home.logs)
        await asyncio.sleep(_TRIM_SECONDS)


async def _cap_agents_errors(keeper: KeeperClient) -> None:
    while True:
        await asyncio.sleep(_ERRORS_SECONDS)
        for launch in keeper.held:
            rotate(launch.errors)


async def _serve(
    home: Home,
    login: Login,
    tasks: Tasks,
    suggested_repository: str | None,
    until_stdin_closes: bool,
) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stopping.set)
    if until_stdin_closes:
        loop.add_reader(sys.stdin, lambda: os._exit(0))

    api, ledger = Api(login), Ledger(home.ledger, IN_FORCE.get())
    keeper = KeeperClient(home.logs / "keeper.log")
    shop = Workshop(home, ledger, keeper, tasks, login.user)
    shop.api = api
    hide_tokens(shop)
    visits = Visits(shop, lambda: api.pace.delta_seconds)
    shop.door.routes = partial(_door_routes, shop, visits)
    repositories = Repositories(shop)
    dispatcher = Dispatcher(shop, repositories)
    link = Link(api, shop, suggested_repository)
    heartbeat = tasks.create_task(link.beat())
    tasks.create_task(keeper.run())
    tasks.create_task(link.send_reports())
    # What agents have printed meanwhile is read next, so a slow keyring gets time to open.
    await asyncio.to_thread(shop.redactor.catch_up, _KEYRING_SECONDS)
    tasks.create_task(
        Socket(api, shop, visits).run(on_connect=link.beat_now, on_doorbell=link.ring)
    )
    await keeper.knows.wait()
    if keeper.holds_any:
        await shop.door.reopen()
    with suppress(Refusal):
        await asyncio.to_thread(end_stranded_hooks, home.worktrees)
    allowed = [expand(path) for path in shop.limits().repositories]
    await asyncio.to_thread(clear_debris, allowed, home.worktrees)
    await berths_of(shop).open()
    repositories.resume()
    resume_folders(shop)
    dispatcher.resume()
    tasks.create_task(link.fetch_commands(dispatcher.take))
    tasks.create_task(_trim(home, ledger))
    tasks.create_task(_cap_agents_errors(keeper))
    tasks.create_task(watch_files(shop))
    tasks.create_task(shop.awake.watch())
    tasks.create_task(Lookout(shop, dispatcher.attempt).watch())
    tasks.create_task(asyncio.to_thread(ask_the_shell))

    if not until_stdin_closes:
        tasks.create_task(_greet(api, login))

    await stopping.wait()
    heartbeat.cancel()
    with suppress(Unreachable, TimeoutError):
        await asyncio.wait_for(api.goodbye(), _GOODBYE_SECONDS)
    # Stopping is the same as being killed: everything is in the ledger, and goes on from there.
    os._exit(0)


def _door_routes(shop: Workshop, visits: Visits) -> list[BaseRoute]:
    """Loaded only when the door opens."""
    from towline_runner.terminals.entrance import terminal_route
    from towline_runner.tools.door import mcp_routes

    return [*mcp_routes(shop), terminal_route(visits)]


async def _greet(api: Api, login: Login) -> None:
    print(f"Connecting to {login.url}…", flush=True)
    await api.has_answered.wait()
    print("Connected. Press Ctrl-C to stop; agents go on working.", flush=True)


@contextmanager
def _only_runner(home: Home) -> Iterator[None]:
    deadline = time.monotonic() + _HANDOVER_SECONDS
    with (home.runner / "lock").open("w") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    message = f"A runner is already working from {home.root}."
                    raise Refusal("already_running", message) from None
                time.sleep(0.05)
        yield
