"""The runner's end of the keeper's socket. It starts a keeper when one is needed."""

import asyncio
import fcntl
import itertools
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from towline_runner.errors import Refusal
from towline_runner.keeper import LOCK, VERSION
from towline_runner.keeper.connection import Connection
from towline_runner.keeper.files import LaunchFiles, Size
from towline_runner.keeper.loan import Loan
from towline_runner.machine.disk import FULL, has_room

_ANNOUNCE_SECONDS = 0.1
_UNUSED_SECONDS = 10 * 60
_AHEAD_OF_LATER_KEYS = ("write", "type", "resize")
"""Each ends its launch's loan, by which keys would overtake it."""


class KeeperClient:
    def __init__(self, log_file: Path) -> None:
        self._log_file = log_file
        self._held: set[str] = set()
        self._waiting: set[str] = set()
        self._listeners: dict[str, Callable[[], None]] = {}
        self._announcers: dict[str, asyncio.Task[None]] = {}
        self._on_release: dict[str, list[Callable[[], object]]] = {}
        self._watches: dict[int, str] = {}
        self._answers: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._numbers = itertools.count()
        self._loans: dict[str, Loan] = {}
        self._borrowing: dict[int, Loan] = {}
        self._connection: Connection
        self._took = asyncio.Event()
        self._wanted = asyncio.Event()
        self._connected = asyncio.Event()
        self.knows = asyncio.Event()
        """Set while `holds` can be believed."""

    def wake(self) -> None:
        """Has a keeper ready for a launch that is coming."""
        self._wanted.set()

    def holds(self, launch: LaunchFiles) -> bool:
        return str(launch.folder) in self._held

    @property
    def holds_any(self) -> bool:
        return bool(self._held)

    @property
    def held(self) -> list[LaunchFiles]:
        return [LaunchFiles(Path(folder)) for folder in self._held]

    def listen(
        self, launch: LaunchFiles, on_change: Callable[[], None], *, terminal_output: bool = False
    ) -> None:
        """Hears of a pipe's output, hooks and the end. A terminal's output comes coalesced."""
        self.forget(launch)
        self._listeners[str(launch.folder)] = on_change
        if terminal_output:
            announcer = asyncio.create_task(self._announce(launch, on_change))
            self._announcers[str(launch.folder)] = announcer

    def forget(self, launch: LaunchFiles) -> None:
        self._listeners.pop(str(launch.folder), None)
        if announcer := self._announcers.pop(str(launch.folder), None):
            announcer.cancel()

    async def next_launch(self) -> None:
        await self._took.wait()

    def on_release(self, launch: LaunchFiles, call: Callable[[], object]) -> None:
        """For a launch that is held now."""
        self._on_release.setdefault(str(launch.folder), []).append(call)

    async def spawn(
        self,
        launch: LaunchFiles,
        argv: list[str],
        env: dict[str, str],
        cwd: Path,
        *,
        terminal: bool,
    ) -> None:
        """Does nothing for a launch that has started already."""
        answer = await self._ask(
            "spawn", launch, argv=argv, env=env, cwd=str(cwd), terminal=terminal
        )
        if "error" in answer:
            raise Refusal("launch_failed", f"The agent could not be launched: {answer['error']}")

    async def write(self, launch: LaunchFiles, key: str, data: str) -> bool:
        """Writes once for each key. False if the process has ended."""
        return bool((await self._ask("write", launch, key=key, data=data))["written"])

    def type(self, launch: LaunchFiles, keys: str) -> None:
        """A person's keys, which are never sent twice, and are lost if the keeper is."""
        rest = keys.encode(errors="replace")
        if loan := self._loans.get(str(launch.folder)):
            rest = rest[loan.type(rest) :]
        if rest and self._connected.is_set():
            keys = rest.decode(errors="surrogateescape")  # It may have taken half a character.
            self._send({"do": "type", "folder": str(launch.folder), "keys": keys})

    def borrow(self, launch: LaunchFiles, offset: int) -> Loan:
        """For a viewer who has had the output up to `offset`. One that is refused gives none."""
        loan, folder, number = Loan(), str(launch.folder), next(self._numbers)
        if self._connected.is_set() and folder in self._held:
            self._end_loan(folder)
            self._loans[folder] = self._borrowing[number] = loan
            watch = {"ask": number, "do": "watch", "folder": folder, "offset": offset}
            self._send(watch | {"borrows": True})
            self._watches[number] = folder
        else:
            loan.close()
        return loan

    def waits(self, launch: LaunchFiles) -> bool:
        """Whether its pipe is left unread until `go_on`."""
        return str(launch.folder) in self._waiting

    async def go_on(self, launch: LaunchFiles, once: asyncio.Event) -> None:
        self._waiting.discard(str(launch.folder))
        await once.wait()
        if self._connected.is_set():
            self._send({"do": "go_on", "folder": str(launch.folder)})

    async def resize(self, launch: LaunchFiles, size: Size) -> None:
        await self._ask("resize", launch, size=size)

    async def printed(self, launch: LaunchFiles, offset: int) -> int | None:
        """Waits for output past `offset`, and gives its length; None if the launch is not held."""
        return (await self._ask("watch", launch, offset=offset)).get("length")

    async def _announce(self, launch: LaunchFiles, on_change: Callable[[], None]) -> None:
        offset = 0
        while True:
            if length := await self.printed(launch, offset):
                offset = length
                on_change()
            await asyncio.sleep(_ANNOUNCE_SECONDS)

    async def run(self) -> None:
        may_hold = _keeper_runs()
        while True:
            if not may_hold:
                self.knows.set()
                await self._wanted.wait()
            await self._connect()
            leaving = asyncio.create_task(self._leave_when_unused())
            while message := await self._connection.receive():
                self._receive(message)
            if may_hold := leaving.cancel():
                self.knows.clear()
            self._connected.clear()
            self._connection.close()
            self._borrowing.clear()
            self._watches.clear()
            while self._loans:
                self._loans.popitem()[1].close()
            for answer in self._answers.values():
                if not answer.done():
                    answer.set_exception(ConnectionResetError())

    async def _leave_when_unused(self) -> None:
        """The keeper then ends."""
        while self._wanted.is_set() or self._held or self._answers:
            self._wanted.clear()
            await asyncio.sleep(_UNUSED_SECONDS)
        self._connected.clear()
        self._connection.close()

    async def _ask(self, verb: str, launch: LaunchFiles, **details: object) -> dict[str, Any]:
        """Every request is safe to repeat."""
        while True:
            self.wake()
            await self._connected.wait()
            number = next(self._numbers)
            answer = self._answers[number] = asyncio.Future[dict[str, Any]]()
            if verb == "watch":
                self._watches[number] = str(launch.folder)
            self._send({"ask": number, "do": verb, "folder": str(launch.folder), **details})
            try:
                with suppress(ConnectionError):
                    return await answer
            finally:
                del self._answers[number]
                self._watches.pop(number, None)

    def _send(self, request: dict[str, Any]) -> None:
        if request["do"] in _AHEAD_OF_LATER_KEYS:
            self._end_loan(request["folder"])
        self._connection.send(request)

    def _end_loan(self, folder: str) -> None:
        if loan := self._loans.pop(folder, None):
            loan.close()

    def _receive(self, message: dict[str, Any]) -> None:
        if "ask" in message:
            if loan := self._borrowing.pop(message["ask"], None):
                del self._watches[message["ask"]]
                loan.begin(message.get("handles", []))
            elif (answer := self._answers.get(message["ask"])) and not answer.done():
                answer.set_result(message)
        elif "took" in message:
            self._held.add(message["took"])
            self._took.set()
            self._took.clear()
        else:
            if message.get("released"):
                self._release(message["changed"])
            elif message.get("waits"):
                self._waiting.add(message["changed"])
            if on_change := self._listeners.get(message["changed"]):
                on_change()

    def _release(self, folder: str) -> None:
        self._held.discard(folder)
        self._waiting.discard(folder)
        self._end_loan(folder)
        for call in self._on_release.pop(folder, ()):
            call()
        for number, watched in list(self._watches.items()):
            if watched == folder:
                self._receive({"ask": number})

    async def _connect(self) -> None:
        while True:
            try:
                self._connection = Connection()
                if hello := await self._connection.receive():
                    break
            except FileNotFoundError, ConnectionError:
                await self._start_keeper()
        if hello["version"] != VERSION:
            raise Refusal(
                "keeper_version",
                "Agents started by another version of Towline are still running. "
                "Let them finish, or end them with `towline stop --all`.",
            )
        for folder in self._held.difference(hello["held"]):
            self._release(folder)
        self._held = set(hello["held"])
        self._connected.set()
        self.knows.set()
        for on_change in list(self._listeners.values()):
            on_change()

    async def _start_keeper(self) -> None:
        with self._log_file.open("ab") as log:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "towline_runner.keeper"),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        if await process.wait() > 0:  # One that was killed is simply started again.
            if not has_room(self._log_file.parent):
                raise OSError(FULL)
            raise Refusal("keeper_failed", f"The keeper could not start. See {self._log_file}.")


def _keeper_runs() -> bool:
    with Path(LOCK).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        # A child that is being forked shares the handle, so closing might not release it.
        fcntl.flock(lock, fcntl.LOCK_UN)
    return False
