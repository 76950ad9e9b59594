"""Rectangles of cells, and where they go when rows or columns move."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, Self

from pydantic import Field

from towline.errors import Invalid
from towline.protocol.base import Model

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_CORNER = r"\$?([A-Z]{1,3})?\$?([0-9]{1,7})?"
_RANGE = re.compile(rf"{_CORNER}(?::{_CORNER})?")


class Shift(Model):
    """A change after which an address may name another cell."""

    tab: int
    axis: Literal["rows", "columns", "tabs"]
    at: int = 0
    count: int = Field(0, description="How many are inserted or, if negative, deleted.")
    by: int = Field(0, description="Unless 0, that many are moved this far instead.")

    def moved(self, place: int) -> int | None:
        end = self.at + abs(self.count)
        if not self.by:
            is_deleted = self.count < 0 and self.at <= place < end
            return None if is_deleted else place + self.count * (place >= self.at)
        if self.at <= place < end:
            return place + self.by
        is_passed = end <= place < end + self.by or self.at + self.by <= place < self.at
        return place + is_passed * (-self.count if self.by > 0 else self.count)

    def moved_span(self, first: int, last: int) -> tuple[int, int] | None:
        start, end = self.moved(first), self.moved(last)
        if start is None and end is None:
            return None
        ends = self.at if start is None else start, self.at - 1 if end is None else end
        return min(ends), max(ends)


class CellRange(Model):
    tab: int
    """Its id, which outlasts a new name or place."""
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, tab: int, text: str) -> Self:
        found = _RANGE.fullmatch(text.replace(" ", "").upper())
        left, top, right, bottom = found.groups() if found else [None] * 4
        if ":" not in text:
            right, bottom = left, top
        rows = sorted((int(top or 1), int(bottom or LAST_ROW)))
        columns = sorted((column_number(left or "A"), column_number(right or "XFD")))
        is_named = (left or top) and (right or bottom)
        if not is_named or rows[0] < 1 or rows[1] > LAST_ROW or columns[1] > LAST_COLUMN:
            raise Invalid(f'"{text[:40]}" names no cells. Write B2, A1:C9, B:B or 3:5.')
        return cls(tab=tab, top=rows[0], left=columns[0], bottom=rows[1], right=columns[1])

    @classmethod
    def of_cell(cls, tab: int, row: int, column: int) -> Self:
        return cls(tab=tab, top=row, left=column, bottom=row, right=column)

    @property
    def name(self) -> str:
        first, last = cell_name(self.top, self.left), cell_name(self.bottom, self.right)
        return first if first == last else f"{first}:{last}"

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.top, self.left, self.bottom, self.right

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    def cells(self) -> Iterator[tuple[int, int]]:
        return ((row, column) for row in self.rows for column in self.columns)

    def within(self, other: CellRange) -> CellRange | None:
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        if self.tab != other.tab or top > bottom or left > right:
            return None
        return CellRange(tab=self.tab, top=top, left=left, bottom=bottom, right=right)

    def after(self, shifts: Iterable[Shift]) -> CellRange | None:
        """None if all of it is deleted."""
        rows: tuple[int, int] | None = (self.top, self.bottom)
        columns: tuple[int, int] | None = (self.left, self.right)
        for shift in shifts:
            if shift.tab == self.tab and shift.axis == "rows" and rows:
                rows = shift.moved_span(*rows)
            elif shift.tab == self.tab and shift.axis == "columns" and columns:
                columns = shift.moved_span(*columns)
            elif shift.tab == self.tab and shift.axis == "tabs" and shift.count < 0:
                return None
        if not (rows and columns):
            return None
        bottom, right = min(rows[1], LAST_ROW), min(columns[1], LAST_COLUMN)
        return CellRange(tab=self.tab, top=rows[0], left=columns[0], bottom=bottom, right=right)


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def column_name(number: int) -> str:
    rest, last = divmod(number - 1, 26)
    return (column_name(rest) if rest else "") + chr(65 + last)


def cell_name(row: int, column: int) -> str:
    return f"{column_name(column)}{row}"
