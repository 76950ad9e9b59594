"""Viewers of a terminal: one that speaks the frames itself, and the CLI in a real terminal."""

import json
import os
import select
import subprocess
import termios
import time
from contextlib import ExitStack, suppress
from functools import partial

from websockets.sync.client import connect

from tests.support.waiting import until
from towline.protocol.terminals import InOrder
from towline_runner.screens.emulator import Emulator, joined
from towline_runner.screens.sieve import Sieve


class Refused(Exception):
    pass


class Viewer:
    def __init__(self, towline, session, *, direct=False, size=(24, 80)):
        self._sockets = ExitStack()
        self.relay = self.wire = self._connect(towline.socket_url())
        self.outputs, self.entered, self.acked = InOrder(64), 0, 0
        self.text, self.size, self.live = "", None, None
        self.loses = lambda frame: False
        self.send(type="open", session=session, direct=direct, size=_size(size))
        if direct:
            self.offer = self._frame()
            self.wire = self._connect(self.offer["url"])
            assert self._frame() == self.offer

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.close()

    def _connect(self, url):
        return self._sockets.enter_context(connect(url, proxy=None, compression=None))

    def send(self, **frame):
        self.wire.send(json.dumps(frame))

    def enter(self, keys="", size=None):
        self.entered += 1
        self.send(type="input", number=self.entered, keys=keys, size=size and _size(size))

    def receive(self):
        """The outputs that the next frame completes."""
        frame = self._frame()
        if frame["type"] != "output" or self.loses(frame):
            ready = []
        else:
            ready = self.outputs.take(frame["number"], frame)
        if self.wire is self.relay or self.outputs.through >= self.acked + 4:
            self.acked = self.outputs.through
            self.send(type="ack", drawn=self.acked)
        return ready

    def until(self, condition):
        """`condition` is a function, or text that must have come since the last reset."""
        while not (condition() if callable(condition) else condition in self.text):
            for output in self.receive():
                self.text = ("" if output["fresh"] else self.text) + output["text"]
                self.size = tuple(output["size"].values()) if output["size"] else self.size
                self.live = self.live if output["live"] is None else output["live"]
        return self

    def _frame(self):
        while True:
            text = self.wire.recv(30)
            assert self.wire is not self.relay or len(text.encode()) < 32_000
            frame = json.loads(text)
            if frame.get("type") == "refused":
                raise Refused(frame["failure"]["code"])
            if frame.get("type") in ("output", "ping", "door"):
                return frame


def _size(size):
    return dict(zip(("rows", "columns"), size, strict=True))


def open_shell(towline, key):
    job = towline.post(f"tickets/{key}/shells")
    until(lambda: towline.get(f"jobs/{job['id']}")["state"] != "pending")
    assert towline.get(f"jobs/{job['id']}")["failure"] is None
    return job["subject"]


class InTerminal:
    """A `towline` command in a terminal of its own."""

    def __init__(self, towline, *arguments, size=(24, 80)):
        self.ours, self.theirs = os.openpty()
        termios.tcsetwinsize(self.theirs, size)
        self.settings = termios.tcgetattr(self.theirs)
        self.emulator, self.sieve, self.printed = Emulator(*size), Sieve(None), b""
        self.process = subprocess.Popen(
            [towline.command, *arguments],
            env=towline.env,
            preexec_fn=partial(os.login_tty, self.theirs),
        )

    def type(self, keys):
        os.write(self.ours, keys.encode())

    def resize(self, *size):
        self.emulator.fit(*size)
        termios.tcsetwinsize(self.theirs, size)

    @property
    def screen(self):
        return joined(self.emulator.rows(), "\n")

    def expect(self, text):
        self._read_until(lambda: text in self.screen)

    def end(self):
        """Its exit code. It must have left the terminal as it was."""
        self._read_until(lambda: self.process.poll() is not None)
        while self._read():
            pass
        assert termios.tcgetattr(self.theirs) == self.settings
        assert not self.emulator.covered
        os.close(self.ours)
        os.close(self.theirs)
        return self.process.returncode

    def _read_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.screen
            self._read()

    def _read(self):
        with suppress(OSError):
            if select.select([self.ours], [], [], 0.02)[0]:
                self.printed += (chunk := os.read(self.ours, 65536))
                self.emulator.feed(self.sieve.feed(chunk).decode())
                return True
        return False


def use_a_shell(towline, key):
    """Opens one, watches it end, and closes it."""
    session = open_shell(towline, key)
    with Viewer(towline, session, direct=True) as viewer:
        viewer.until(lambda: viewer.live)
        viewer.enter("exit\r")
        viewer.until(lambda: viewer.live is False)
    job = towline.api.delete(f"sessions/{session}").raise_for_status().json()
    until(lambda: towline.get(f"jobs/{job['id']}")["state"] == "done")
