"""The keeper's process. It ends by itself once it holds nothing and no runner is connected."""

import fcntl
import json
import os
import resource
import selectors
import socket
import threading
import time
from array import array
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from towline_runner.keeper import LOCK, SOCKET, VERSION
from towline_runner.keeper.files import LaunchFiles, Size
from towline_runner.keeper.held import Held
from towline_runner.keeper.outlet import Outlet

_IDLE_CHECK_SECONDS = 1
_LOOK_SECONDS = 0.1
_PATIENCE_SECONDS = 10
"""For a runner that is frozen. A window in that time is more than an agent at work prints."""
_HANDLES = 4096
_READ_BYTES = 64 * 1024

Message = dict[str, Any]


class Keeper:
    def __init__(self) -> None:
        self._held: dict[str, Held] = {}
        self._outbox: Outlet | None = None
        self._greeting = threading.Lock()
        """What happens to a launch comes either before a greeting, or as news after it."""

    def run(self, listener: socket.socket) -> None:
        listener.settimeout(_IDLE_CHECK_SECONDS)
        while True:
            try:
                connection, _ = listener.accept()
            except TimeoutError:
                if not self._held:
                    return
            else:
                with connection, suppress(OSError):
                    self._converse(connection)

    def _converse(self, connection: socket.socket) -> None:
        # A runner that has stopped reading must hold up no agent, and macOS ignores MSG_DONTWAIT.
        connection.setblocking(False)
        outbox = Outlet(connection.send)
        with self._greeting:
            outbox.put(_line({"version": VERSION, "held": list(self._held)}))
            self._outbox = outbox
        try:
            for line in _lines_from(connection):
                self._hear(json.loads(line), connection, outbox)
        finally:
            self._outbox = None
            outbox.close()

    def _hear(self, request: Message, connection: socket.socket, outbox: Outlet) -> None:
        def answer(**details: object) -> None:
            outbox.put(_line({"ask": request["ask"], **details}))

        held = self._held.get(request["folder"])
        match request["do"]:
            case "spawn":
                answer(**self._spawn(request, outbox))
            case "write":
                answer(written=bool(held and held.write(request["key"], request["data"].encode())))
            case "type" if held:
                held.type(request["keys"].encode(errors="surrogateescape"))
            case "go_on" if held:
                held.may_go_on.set()
            case "watch" if held:
                if not ("borrows" in request and _lend(held, request, connection, outbox)):
                    held.watch(request["offset"], lambda length: answer(length=length))
            case "resize" if held:
                held.resize(Size(*request["size"]))
                answer()
            case "watch" | "resize":
                answer()

    def _spawn(self, request: Message, outbox: Outlet) -> Message:
        folder = request["folder"]
        files = LaunchFiles(Path(folder))
        if folder not in self._held and files.started() is None:
            try:
                launch = (request["argv"], request["env"], request["cwd"])
                self._held[folder] = Held(files, *launch, terminal=request["terminal"])
            except (OSError, ValueError) as error:
                return {"error": str(error)}
            outbox.put(_line({"took": folder}))
            threading.Thread(target=self._serve, args=(folder,), daemon=True).start()
        return {}

    def _serve(self, folder: str) -> None:
        try:
            self._held[folder].serve(partial(self._announce, folder), partial(self._wait, folder))
        finally:
            with self._greeting:
                del self._held[folder]
            if outbox := self._outbox:
                outbox.put(_line({"changed": folder, "released": True}))

    def _wait(self, folder: str) -> None:
        held = self._held[folder]
        held.may_go_on.clear()
        if outbox := self._outbox:
            outbox.put(_line({"changed": folder, "waits": True}))
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while self._outbox is outbox and held.runs and time.monotonic() < deadline:
                if held.may_go_on.wait(_LOOK_SECONDS):
                    return

    def _announce(self, folder: str) -> None:
        with self._greeting:
            outbox = self._outbox
        if outbox:
            outbox.put(_line({"changed": folder}), unless_waiting=True)


def _lend(held: Held, request: Message, connection: socket.socket, outbox: Outlet) -> bool:
    """Not if the answer would have to wait, since the handles may be closed by then."""
    with held.lending(request["offset"]) as handles:
        line = _line({"ask": request["ask"], "handles": True})
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", handles))]
        return bool(handles) and outbox.put_now(line, lambda d: connection.sendmsg([d], rights))


def _lines_from(connection: socket.socket) -> Iterator[bytes]:
    """Whole ones, until it closes."""
    begun = list[bytes]()
    with selectors.DefaultSelector() as selector:
        selector.register(connection, selectors.EVENT_READ)
        while selector.select() and (data := connection.recv(_READ_BYTES)):
            *ends, rest = data.split(b"\n")
            for end in ends:
                yield b"".join((*begun, end))
                begun.clear()
            begun.append(rest)


def _line(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"


def main() -> None:
    # Each agent takes up to six handles, and macOS begins with 256.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, _HANDLES), hard))
    with Path(LOCK).open("w") as lock, socket.socket(socket.AF_UNIX) as listener:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        Path(SOCKET).unlink(missing_ok=True)
        listener.bind(SOCKET)
        listener.listen()
        # The parent's exit says that the socket is ready, and leaves the keeper nobody's child.
        if os.fork():
            os._exit(0)
        Keeper().run(listener)


if __name__ == "__main__":
    main()
