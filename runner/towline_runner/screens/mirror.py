"""A launch's screen, brought up to date from its files whenever someone asks."""

import copy
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pyte import modes

from towline_runner.keeper.digest import Modes, digest
from towline_runner.keeper.files import LaunchFiles, Size
from towline_runner.screens.emulator import COLOUR, SCROLLBACK_ROWS, Emulator, Row, joined
from towline_runner.screens.sieve import Sieve
from towline_runner.secrets.redactor import Redactor

NOT_KEPT = "[earlier output is not kept]"

# Emulating is slower than printing, so of a long stretch only the end is played.
_PLAYED_BYTES = 512 * 1024
_PLAYED_LINES = 3 * SCROLLBACK_ROWS


class Screen(NamedTuple):
    lines: list[str]
    title: str
    cursor: tuple[int, int]
    """Its row and column, from 0."""
    offset: int
    """How much the program had printed."""


class Replay(NamedTuple):
    output: bytes
    """Paints a fresh terminal of that size, and asks it nothing."""
    size: Size
    offset: int
    sieve: Sieve
    """For the output from that offset on."""
    needs_repaint: bool
    """Output was skipped, so only the program itself can make the screen exact."""


class Mirror:
    def __init__(self, files: LaunchFiles, redactor: Redactor | None = None) -> None:
        """One with a redactor is good for one replay, whose sieve goes on with its stream."""
        self._redactor = redactor
        self._files = files
        self._lock = threading.Lock()
        self._skipped = False
        self._begin(0)

    def screen(self) -> Screen:
        with self._current() as emulator:
            lines = [COLOUR.sub("", row.painted).rstrip() for row in emulator.rows()]
            cursor = (emulator.cursor.y, emulator.cursor.x)
            return Screen(lines, emulator.title, cursor, self._offset)

    def text(self) -> str:
        """The scrollback and the screen, with wrapped lines joined."""
        with self._current() as emulator:
            rows = self._marked(emulator.transcript(), 2 * SCROLLBACK_ROWS)
            lines = COLOUR.sub("", joined(rows, "\n")).split("\n")
            return "".join(f"{line.rstrip()}\n" for line in lines) if rows else ""

    def replay(self, scrollback: int, *, ended: bool) -> Replay:
        with self._current() as emulator:
            count = scrollback + emulator.lines
            if ended:
                output = joined(self._marked(emulator.transcript(), count)).encode()
            else:
                main = emulator.rows(emulator.covered and emulator.covered[0])
                output = self._paint_live(self._marked([*emulator.scrollback, *main], count))
            skipped, self._skipped = self._skipped, False
            size = Size(emulator.lines, emulator.columns)
            return Replay(output, size, self._offset, copy.copy(self._sieve), skipped and not ended)

    def _paint_live(self, main: list[Row]) -> bytes:
        emulator, painted = self._emulator, joined(main)
        if emulator.covered:
            _, x, y = emulator.covered
            painted += f"\x1b[{y + 1};{x + 1}H\x1b[?1049h\x1b[H{joined(emulator.rows())}"
        top, bottom = emulator.margins or (0, emulator.lines - 1)
        y = emulator.cursor.y - (top if modes.DECOM in emulator.mode else 0)
        state = f"\x1b[{top + 1};{bottom + 1}r" * (bottom - top + 1 < emulator.lines)
        state += f"\x1b[{y + 1};{emulator.cursor.x + 1}H\x1b[{emulator.pen}m"
        return painted.encode() + bytes(self._modes) + state.encode()

    def _marked(self, rows: list[Row], count: int) -> list[Row]:
        """The last so many, after a note if there were more."""
        is_cut = self._emulator.has_dropped_rows or len(rows) > count
        return [Row(f"\x1b[2m{NOT_KEPT}\x1b[m", False)] * is_cut + rows[-count:]

    @contextmanager
    def _current(self) -> Iterator[Emulator]:
        with self._lock:
            ended = self._files.exit()
            start, output = self._files.kept(since=self._offset)
            if start > self._offset or _end_of(output):
                output = self._skip()
            self._play(output)
            if ended:
                self._feed(self._sieve.flush())
            yield self._emulator

    def _skip(self) -> bytes:
        """Begins anew near the end of the output, and returns the rest."""
        start, output = self._files.kept()
        cut = _end_of(output)
        self._begin(start + cut)
        before = digest(self._files.trimmed() + output[:cut])
        self._feed(self._redactor.data(before) if self._redactor else before)
        self._skipped = self._emulator.has_dropped_rows = True
        return output[cut:]

    def _begin(self, offset: int) -> None:
        self._offset, self._modes = offset, Modes()
        self._sieve = Sieve(self._redactor)
        self._resizes = [at for at in self._files.sizes() if at[0] <= offset]
        self._emulator = Emulator(*self._resizes[-1][1])

    def _play(self, output: bytes) -> None:
        for offset, size in self._files.sizes()[len(self._resizes) :]:
            if offset > self._offset + len(output):
                break
            before = output[: max(offset - self._offset, 0)]
            self._feed(self._sieve.feed(before))
            self._offset, output = self._offset + len(before), output[len(before) :]
            self._emulator.fit(*size)
            self._resizes.append((offset, size))
        self._feed(self._sieve.feed(output))
        self._offset += len(output)

    def _feed(self, output: bytes) -> None:
        self._modes.read(output)
        self._emulator.feed(output.decode(errors="replace"))


def _end_of(output: bytes) -> int:
    """Where the part that is worth playing starts: at a line or a sequence, if there is one."""
    cut = max(len(output) - _PLAYED_BYTES, 0)
    if output.count(b"\n", cut) > _PLAYED_LINES:
        return len(output.rsplit(b"\n", _PLAYED_LINES)[0]) + 1
    if cut and (boundary := re.compile(rb"(?<=\n)|\x1b").search(output, cut, cut + 64 * 1024)):
        return boundary.start()
    return cut
