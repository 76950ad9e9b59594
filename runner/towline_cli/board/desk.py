"""What every screen of the board works with: the records, kept live, and the ways to act."""

import os
import signal
import subprocess
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import click
from textual.app import App
from textual.screen import Screen
from textual.signal import Signal

from towline_cli.board.api import Api
from towline_cli.board.live import Live
from towline_cli.board.reading import EVERYTHING, Reader
from towline_cli.board.records import Records
from towline_cli.output import Json, inert
from towline_runner.errors import Refusal

_GATHER_SECONDS = 0.02
_ERROR_SECONDS = 12
_KINDS = {
    "project": ("projects", "projects"),
    "tally": ("tallies", "boards"),
    "card": ("cards", "boards"),
    "inbox_item": ("inbox", "inbox"),
    "runner": ("runners", "runners"),
}
"""For a kind of update, where its record is kept, and what is read if it comes without it."""


class Pages(NamedTuple):
    """Makes the screens that any other can open, so that those need not import each other."""

    ticket: Callable[[str], Screen[None]]
    diff: Callable[[Json], Screen[None]]
    help: Callable[[], Screen[None]]


class Desk:
    def __init__(self, app: App[None], records: Records, pages: Pages) -> None:
        self.app, self.records, self.pages = app, records, pages
        self.api = Api()
        self.reader = Reader(self.api, records, self.announce)
        self.live = Live(self.api, self._hear)
        self.changed = Signal[None](app, "changed")
        self.heard = Signal[Json](app, "heard")
        """Each frame, for the screens that follow a session."""
        self.outage: str | None = None
        """Set while the socket is lost, with the reason if one is known."""
        self.last_deleted: str | None = None
        self._is_announcing = False

    def begin(self) -> None:
        self.app.run_worker(self.reader.run())
        self.app.run_worker(self.live.run())

    def show_project(self, key: str | None) -> None:
        self.records.scope = key
        self.reader.reread("boards")
        self.announce()

    def announce(self) -> None:
        """The screens hear once of a burst of changes."""

        def publish() -> None:
            self._is_announcing = False
            self.changed.publish(None)

        if not self._is_announcing:
            self._is_announcing = True
            self.app.set_timer(_GATHER_SECONDS, publish)

    def _hear(self, frame: Json) -> None:
        if frame["type"] == "connected":
            self.outage = None
            self.reader.reread(*EVERYTHING)
        elif frame["type"] == "lost":
            self.outage = frame["reason"]
        for update in frame.get("updates", ()):
            self._apply(update)
        self.heard.publish(frame)
        if frame["type"] != "delta":
            self.announce()

    def _apply(self, update: Json) -> None:
        kind, name, value = update["kind"], update["id"], update["value"]
        if self._outdates_boards(kind, name, value):
            self.reader.reread("boards", "inbox")
        if kind in _KINDS:
            replica, source = _KINDS[kind]
            if value or update["deleted"]:
                getattr(self.records, replica).offer(name, update["version"], value)
            else:
                self.reader.reread(source)

    def _outdates_boards(self, kind: str, name: str, value: Json | None) -> bool:
        """Workflows' stages are columns, and roles and runners decide what a card allows."""
        if kind == "runner" and value and (before := self.records.runners.get(name)):
            return any(before[fact] != value[fact] for fact in ("usable", "removed"))
        if kind == "project":
            known = self.records.projects.get(name)
            return not known or not value or known["playbook"] != value["playbook"]
        return kind in ("workflow", "user")

    def say(self, text: str) -> None:
        self.app.notify(inert(text), markup=False)

    def complain(self, text: str) -> None:
        self.app.notify(inert(text), severity="error", timeout=_ERROR_SECONDS, markup=False)

    def do(self, work: Awaitable[str | None]) -> None:
        """In the background. Says what it returns, or why it was refused."""

        async def run() -> None:
            try:
                if outcome := await work:
                    self.say(outcome)
            except Refusal as refusal:
                self.complain(refusal.message)

        self.app.run_worker(run())

    async def job(self, path: str, /, **body: object) -> None:
        await self.api.finish(await self.api.post(path, **body), self.say)

    @contextmanager
    def terminal_lent(self) -> Iterator[None]:
        """To another program, whose Ctrl-C must not end the board."""
        before = signal.signal(signal.SIGINT, lambda *_: None)
        failure = None
        with self.app.suspend():
            try:
                yield
            except Exception as error:  # Textual takes the terminal back only on a plain exit.
                failure = error
        signal.signal(signal.SIGINT, before)
        self.live.check()
        if failure:
            raise failure

    def run_command(self, *arguments: str, asks: bool = False) -> None:
        """Hands the terminal to a `towline` command that either `asks`, or joins a session."""
        command = [sys.executable, "-P", "-c", "from towline_cli.main import main; main()"]
        with self.terminal_lent():
            ended = subprocess.run(
                [*command, *arguments],
                env=os.environ | {"TOWLINE_NO_START": "1"},
                stderr=None if asks else subprocess.PIPE,
                text=True,
            )
            if asks and ended.returncode:
                click.pause("Press a key to go back.")
        if said := (ended.stderr or "").strip().removeprefix("towline: "):
            (self.complain if ended.returncode else self.say)(said)
