"""pyte's screen, with what today's programs use and it lacks.

That is the alternate screen, scrollback, scrolling by count and wrapped lines. Its parser takes
keyboard and colour sequences for text, so sequences are read here and handed to its methods.
"""

import re
from collections import deque
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import pyte
from pyte import charsets, modes
from pyte.screens import Char, wcwidth

from towline_runner.screens import pens

SCROLLBACK_ROWS = 3000
COLOUR = re.compile(r"\x1b\[[\d;:]*m")

_TOKEN = re.compile(
    r"([^\x00-\x1f\x7f-\x9f]+)"
    r"|\x1b\[([<-?]?)([0-;]*)([ -/]*[@-~])"
    r"|\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]|[\x08-\x0f]"
)
_CSI = pyte.Stream.csi | {"S": "scroll_up", "T": "scroll_down", "b": "repeat"}
_CSI |= {"s": "save_cursor", "u": "restore_cursor", "`": "cursor_to_column"}
_OTHERS = pyte.Stream.basic | {f"\x1b{key}": name for key, name in pyte.Stream.escape.items()}
_ALTERNATE = {47, 1047, 1049}
_WRAPS = -1
"""A column that no row has. A row with a cell there goes on in the next."""
_BLANK = Char(" ", "")


class Row(NamedTuple):
    painted: str
    """Its text, with the sequences that colour it."""
    wraps: bool


def joined(rows: list[Row], newline: str = "\r\n") -> str:
    """A wrapped row runs on into the next, so that it can be copied and redacted as one line."""
    breaks = ("" if row.wraps and after.painted else newline for row, after in pairwise(rows))
    return "".join(row.painted + next(breaks, "") for row in rows)


def _trimmed(rows: list[Row]) -> list[Row]:
    while rows and not COLOUR.sub("", rows[-1].painted).strip():
        rows.pop()
    return rows


class _Cells(dict[str, Char]):
    """One pen's cells, shared by all screens. `fg` holds the pen."""

    def __init__(self, pen: str) -> None:
        self._pen = pen

    def __missing__(self, character: str) -> Char:
        return self.setdefault(character, Char(character, self._pen))


_cells_of = lru_cache(256)(_Cells)


class Emulator(pyte.Screen):
    def __init__(self, rows: int, columns: int) -> None:
        self.scrollback: deque[Row] = deque(maxlen=SCROLLBACK_ROWS)
        self.has_dropped_rows = False
        self._scrolled = 0
        self._wiped: dict[int, Any] | None = None
        self._left_screen: tuple[int, list[Row]] | None = None
        """What the last full-screen program showed as it left, and at which row of all."""
        super().__init__(columns, rows)

    @property
    def default_char(self) -> Char:
        return _BLANK

    def reset(self) -> None:
        super().reset()
        self.pen, self.cursor.attrs = "", _BLANK
        self.covered: tuple[dict[int, Any], int, int] | None = None
        """The main screen and its cursor, while the alternate one shows."""
        self._saved = (0, 0, "")
        self._last_drawn = " "

    def feed(self, output: str) -> None:
        for token in _TOKEN.finditer(output):
            text, private, parameters, final = token.groups()
            if text:
                self.draw(text)
            elif final == "m" and not private:
                self._set_pen(self.pen, parameters)
            elif final:
                self._control(private, parameters, final)
            elif name := _OTHERS.get(token[0]):
                getattr(self, name)()
            elif token[0].startswith(("\x1b]0;", "\x1b]2;")):
                self.title = token[0][4:].removesuffix("\x07").removesuffix("\x1b\\")
            elif token[0].startswith(("\x1b(", "\x1b)")):
                self.define_charset(token[0][2:], token[0][1])

    def rows(self, buffer: dict[int, Any] | None = None) -> list[Row]:
        return [
            self._row((self.buffer if buffer is None else buffer)[y]) for y in range(self.lines)
        ]

    def transcript(self) -> list[Row]:
        """The scrollback and the screen, with the last full-screen program's in its place."""
        rows = [*self.scrollback, *self.rows(self.covered and self.covered[0])]
        if full_screen := self._full_screen() if self.covered else self._left_screen:
            place = max(len(self.scrollback) + full_screen[0] - self._scrolled, 0)
            rows[place:place] = full_screen[1]
        return _trimmed(rows)

    def draw(self, data: str) -> None:
        if (self.g1_charset if self.charset else self.g0_charset) is charsets.VT100_MAP:
            data = data.translate(charsets.VT100_MAP)
        self._last_drawn, cursor, cells = data[-1], self.cursor, _cells_of(self.pen)
        if not data.isascii() or modes.IRM in self.mode:
            for character in data:
                self._draw_one(character, cells)
            return
        done = 0
        while done < len(data):
            self._make_room(1)
            part = data[done : done + self.columns - cursor.x]
            self.buffer[cursor.y].update(enumerate(map(cells.__getitem__, part), cursor.x))
            cursor.x, done = cursor.x + len(part), done + len(part)

    def index(self) -> None:
        if self.cursor.y == (self.margins.bottom if self.margins else self.lines - 1):
            self.scroll_up()
        elif self.cursor.y < self.lines - 1:
            self.cursor.y += 1

    def scroll_up(self, count: int = 1) -> None:
        top, bottom = self.margins or (0, self.lines - 1)
        for _ in range(min(count or 1, self.lines)):
            if top == 0 and not self.covered:
                self.has_dropped_rows |= len(self.scrollback) == SCROLLBACK_ROWS
                self.scrollback.append(self._row(self.buffer[0]))
                self._scrolled += 1
            self._shift(top, bottom, -1)

    def scroll_down(self, count: int = 1) -> None:
        self._shift(*(self.margins or (0, self.lines - 1)), count or 1)

    def delete_lines(self, count: int | None = None) -> None:
        top, bottom = self.margins or (0, self.lines - 1)
        if top <= self.cursor.y <= bottom:
            self._shift(self.cursor.y, bottom, -(count or 1))
            self.carriage_return()

    def repeat(self, count: int = 1) -> None:
        self.draw(self._last_drawn * min(count or 1, self.columns))

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        line, x = self.buffer[self.cursor.y], self.cursor.x
        columns = range(x if how == 0 else 0, x + 1 if how == 1 else self.columns)
        if self.cursor.attrs.fg:
            line.update(dict.fromkeys(columns, self.cursor.attrs))
        else:
            for column in [column for column in line if column in columns]:
                del line[column]
        if how != 1:
            line.pop(_WRAPS, None)

    def erase_in_display(self, how: int = 0, *args: Any, **kwargs: Any) -> None:
        if how == 3:
            self.scrollback.clear()
            return
        y = self.cursor.y
        if self.covered and (how == 2 or (how, y) == (0, 0)) and any(self.buffer.values()):
            self._wiped = self.buffer.copy()
        for row in range(y + 1 if how == 0 else 0, y if how == 1 else self.lines):
            self.buffer.pop(row, None)
            if self.cursor.attrs.fg:
                self.buffer[row].update(dict.fromkeys(range(self.columns), self.cursor.attrs))
        self.erase_in_line(how)

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        super().set_margins(top or 1, bottom or self.lines)

    def save_cursor(self) -> None:
        self._saved = (self.cursor.x, self.cursor.y, self.pen)

    def restore_cursor(self) -> None:
        x, y, pen = self._saved
        self.cursor.x, self.cursor.y = min(x, self.columns - 1), min(y, self.lines - 1)
        self._set_pen("", pen)

    def fit(self, rows: int, columns: int) -> None:
        """Keeps the cursor's row in view and wraps lines anew, as terminals do."""
        self.margins = None
        if columns != self.columns and not self.covered:
            self._rewrap(columns)
        for line in self.buffer.values() if self.covered else ():
            for x in range(columns, self.columns):
                line.pop(x, None)
        if (hidden := self.cursor.y + 1 - rows) > 0:
            self.scroll_up(hidden)
            self.cursor.y -= hidden
        for y in range(rows, self.lines):
            self.buffer.pop(y, None)
        self.lines, self.columns = rows, columns
        self.tabstops = set(range(8, columns, 8))
        self.cursor.x = min(self.cursor.x, columns)

    def _rewrap(self, columns: int) -> None:
        x, y, pen = self.cursor.x, self.cursor.y, self.pen
        rows = self.rows()
        while len(rows) > y + 1 and not rows[-1].painted:
            rows.pop()
        first = y
        while first and rows[first - 1].wraps:
            first, x = first - 1, x + self.columns
        self.buffer.clear()
        self.columns, self.cursor.x, self.cursor.y = columns, 0, 0
        self._set_pen("", "")
        self.feed(joined([*rows[:first], Row("", False)]))
        y, scrolled = self.cursor.y + x // columns, self._scrolled
        self.feed(joined(rows[first:]))
        y -= self._scrolled - scrolled
        self.cursor.x, self.cursor.y = x % columns, max(0, min(y, self.lines - 1))
        self._set_pen("", pen)

    def _control(self, private: str, parameters: str, final: str) -> None:
        numbers = [int(word[:4] or 0) for word in parameters.split(";") if ":" not in word]
        if private == "?" and final in ("h", "l"):
            if _ALTERNATE.intersection(numbers):
                self._switch_screen(alternate=final == "h")
            switch = self.set_mode if final == "h" else self.reset_mode
            switch(*{6, 7}.intersection(numbers), private=True)
        elif not private and (name := _CSI.get(final)):
            with suppress(TypeError, AssertionError):  # Terminals ignore what makes no sense.
                getattr(self, name)(*(numbers if parameters else ()))

    def _switch_screen(self, *, alternate: bool) -> None:
        if alternate:
            self.covered = self.covered or (self.buffer.copy(), self.cursor.x, self.cursor.y)
            self.buffer.clear()
        elif self.covered:
            self._left_screen, self._wiped = self._full_screen(), None
            (self.buffer, x, y), self.covered = self.covered, None
            self.cursor.x, self.cursor.y = min(x, self.columns), min(y, self.lines - 1)

    def _full_screen(self) -> tuple[int, list[Row]]:
        """Some programs wipe theirs just before they leave."""
        _, x, y = self.covered or (None, 0, 0)
        rows = _trimmed(self.rows()) or _trimmed(self.rows(self._wiped))
        return self._scrolled + y + (x > 0), rows

    def _set_pen(self, pen: str, parameters: str) -> None:
        self.pen, background = pens.change(pen, parameters)
        self.cursor.attrs = _cells_of(background)[" "]

    def _draw_one(self, character: str, cells: _Cells) -> None:
        cursor, width = self.cursor, wcwidth(character)
        if width > 0:
            self._make_room(width)
            if modes.IRM in self.mode:
                self.insert_characters(width)
            self.buffer[cursor.y][cursor.x] = cells[character]
            if width == 2:
                self.buffer[cursor.y][cursor.x + 1] = cells[""]
            cursor.x += width
        elif cursor.x and len((last := self.buffer[cursor.y][cursor.x - 1]).data) < 16:
            self.buffer[cursor.y][cursor.x - 1] = last._replace(data=last.data + character)

    def _make_room(self, width: int) -> None:
        if self.cursor.x + width <= self.columns:
            return
        if modes.DECAWM in self.mode:
            self.buffer[self.cursor.y][_WRAPS] = _BLANK
            self.cursor.x = 0
            self.index()
        else:
            self.cursor.x = self.columns - width

    def _shift(self, top: int, bottom: int, by: int) -> None:
        moved = [(y + by, self.buffer.pop(y)) for y in range(top, bottom + 1) if y in self.buffer]
        self.buffer.update([(y, line) for y, line in moved if top <= y <= bottom])

    def _row(self, line: dict[int, Char]) -> Row:
        width = max(line, default=-1) + 1
        cells = map(line.__getitem__, range(min(width, self.columns)))
        painted = ""
        for pen, run in groupby(cells, itemgetter(1)):
            text = "".join(map(itemgetter(0), run))
            painted += f"\x1b[{pen}m{text}\x1b[m" if pen else text
        return Row(painted, _WRAPS in line and width == self.columns)
