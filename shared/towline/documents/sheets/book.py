"""A workbook in IronCalc, and the bytes that it is kept as.

Those are a compressed snapshot and then the diffs made since, each after its length. So a small
edit only adds a few bytes to the end, which costs no new blob.
"""

import zlib
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, Self

from towline.documents.sheets.areas import CellRange, Shift
from towline.documents.sheets.engine import computed, in_engine
from towline.documents.sheets.values import Entry, needs_quote
from towline.errors import Invalid, NotFound, TooLarge

if TYPE_CHECKING:
    from ironcalc import Model, UserModel

MAX_CELLS = 500_000

_FORMAT = b"IronCalc 0.8\n"
_END_MARK = '&"∎"'
_LENGTH_BYTES = 4
_JOURNAL_BYTES = 2000

Cell = tuple[int, int, int]
"""The place of its tab, its row and its column."""


class Tab(NamedTuple):
    place: int
    id: int
    name: str


class Book:
    def __init__(self, model: UserModel, kept: bytes | None = None) -> None:
        model.pause_evaluation()
        self._model = model
        self._kept = kept
        """Its content, for as long as diffs can be added to that."""
        self._is_computed = True
        self._reader: Model | None = None

    @classmethod
    def blank(cls) -> Self:
        from ironcalc import UserModel

        return cls(UserModel("Sheet"))

    @classmethod
    def open(cls, content: bytes) -> Self:
        from ironcalc import UserModel

        snapshot, *journal = _frames(content)
        book = cls(in_engine(lambda: UserModel.from_bytes(zlib.decompress(snapshot))), content)
        for diffs in journal:
            in_engine(partial(book._model.apply_external_diffs, diffs))
        book._is_computed = not journal
        return book

    def content(self) -> bytes:
        self.take_diffs()
        if self._kept and sum(map(len, list(_frames(self._kept))[1:])) < _JOURNAL_BYTES:
            return self._kept
        return _FORMAT + _frame(self.snapshot())

    def snapshot(self) -> bytes:
        """As a page loads it."""
        self._compute()
        return zlib.compress(self._model.to_bytes(), 1)

    # Reading

    @property
    def reader(self) -> Model:
        """Computed. Only this of IronCalc's two interfaces gives values."""
        self._compute()
        return self._as_entered()

    def tabs(self) -> list[Tab]:
        listed = enumerate(self._model.get_worksheets_properties())
        return [Tab(place, one["sheet_id"], one["name"]) for place, one in listed]

    def tab(self, name: str) -> Tab:
        """The first, if the name is empty."""
        tabs, wanted = self.tabs(), name.strip().casefold()
        if found := next((tab for tab in tabs if wanted in ("", tab.name.casefold())), None):
            return found
        raise NotFound(f'It has no tab "{name[:60]}", but {", ".join(t.name for t in tabs)}.')

    def find(self, cells: str, tab: str = "") -> tuple[Tab, CellRange]:
        """`cells` may name its tab itself, as in Costs!B2."""
        named, _, cells = cells.rpartition("!")
        found = self.tab(named.strip("'").replace("''", "'") or tab)
        return found, CellRange.parse(found.id, cells)

    def cells(self) -> list[Cell]:
        """Those that hold something, in reading order."""
        reader = self._as_entered()
        cells = [cell for cell in reader.get_all_cells() if not reader.is_empty_cell(*cell)]
        if len(cells) > MAX_CELLS:
            raise TooLarge(f"A sheet holds up to {MAX_CELLS:,} cells. Split it.")
        return sorted(cells)

    def used(self) -> dict[int, CellRange]:
        """By its id, from each tab's A1 to the end of what it holds. Empty ones are left out."""
        self._compute()
        ends: dict[int, tuple[int, int]] = {}
        for place, row, column in self.cells():
            ends[place] = row, max(column, ends.get(place, (0, 0))[1])
        return {
            tab.id: CellRange(tab=tab.id, top=1, left=1, bottom=end[0], right=end[1])
            for tab in self.tabs()
            if (end := ends.get(tab.place))
        }

    def texts_that_need_a_quote(self) -> Iterator[tuple[Cell, str]]:
        from ironcalc import CellType

        reader = self._as_entered()
        for cell in self.cells():
            if (
                isinstance(text := reader.get_cell_value(*cell), str)
                and needs_quote(text)
                and reader.get_cell_formula(*cell) is None
                and reader.get_cell_type(*cell) == CellType.Text
                and self._model.get_cell_array_structure(*cell) == "SingleCell"
            ):
                yield cell, text

    # Changing

    @property
    def writer(self) -> UserModel:
        self._reader, self._is_computed = None, False
        return self._model

    def enter(self, cell: Cell, entry: Entry) -> None:
        place, row, column = cell
        if not entry.input:
            self.writer.range_clear_contents(place, row, column, row, column)
            return
        if entry.input.startswith("="):
            self._require_whole(entry.input)
        # A format that someone has chosen outranks the one that a text suggests.
        wants_format = entry.format and self._model.get_cell_style(*cell)["num_fmt"] == "general"
        self.writer.set_user_input(*cell, entry.input)
        if wants_format:
            self._model.update_range_style(*cell, row, column, "num_fmt", entry.format)

    def take_diffs(self) -> bytes:
        """What has been done through `writer` since the last call."""
        if len(diffs := self._model.flush_send_queue()) > 1 and self._kept:
            self._kept += _frame(diffs)
        return diffs

    def apply(self, diffs: bytes, shift: Shift | None) -> bool:
        """Whether more had to be done than the diffs say."""
        self.take_diffs()
        if shift:
            return self.shift(shift, lambda: self.writer.apply_external_diffs(diffs))[1]
        in_engine(lambda: self.writer.apply_external_diffs(diffs))
        self._kept = self._kept and self._kept + _frame(diffs)
        return False

    def shift(self, shift: Shift, act: Callable[[], None]) -> tuple[bytes, bool]:
        """Returns the diffs of `act`, and whether more had to be done.

        IronCalc moves a cell by typing it in again without its quote, which would make a formula
        of the text =1+1 and a number of 007. So such texts are put right afterwards.
        """
        places = [] if shift.axis == "tabs" else [t.place for t in self.tabs() if t.id == shift.tab]
        texts = [one for one in self.texts_that_need_a_quote() if one[0][0] in places]
        self._kept, is_mended = None, False
        in_engine(act)
        diffs = self.take_diffs()
        for (place, row, column), text in texts:
            now = (shift.moved(row), column) if shift.axis == "rows" else (row, shift.moved(column))
            if now[0] and now[1] and now != (row, column):
                self.writer.set_user_input(place, now[0], now[1], f"'{text}")
                is_mended = True
        self.take_diffs()
        return diffs, is_mended

    def _require_whole(self, formula: str) -> None:
        """IronCalc drops whatever follows the first thing that it can read as a formula."""
        self._scratch.set_user_input(0, 1, 1, formula + _END_MARK)
        if _END_MARK not in (kept := self._scratch.get_cell_content(0, 1, 1)):
            advice = "Write numbers as 1234.5, and begin a text with '."
            raise Invalid(f"{formula[:200]} is a formula only as far as {kept[:200]}. {advice}")

    @cached_property
    def _scratch(self) -> UserModel:
        return self.blank().writer

    def _compute(self) -> None:
        if not self._is_computed:
            computed(self._model.evaluate)
            self._reader, self._is_computed = None, True

    def _as_entered(self) -> Model:
        from ironcalc import load_from_bytes

        if self._reader is None:
            self._reader = in_engine(lambda: load_from_bytes(self._model.to_bytes()))
        return self._reader


def _frame(data: bytes) -> bytes:
    return len(data).to_bytes(_LENGTH_BYTES) + data


def _frames(content: bytes) -> Iterator[bytes]:
    at = len(_FORMAT)
    while at < len(content):
        start = at + _LENGTH_BYTES
        at = start + int.from_bytes(content[at:start])
        yield content[start:at]
