"""A run of tickets, in the form that searches and lists read: columns, and an index of them.

A row is a ticket's place in its run. It fits a byte, so rows are kept as bytes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from sys import getsizeof
from typing import Self

from pydantic import ConfigDict

from towline.protocol.base import Model
from towline.protocol.letters import fold
from towline.tickets.records import CLOSED_STAGES, Priority, Shelf, Stage, Ticket, place

FORMAT = 2
"""Raise it with any change to what a digest holds."""

AWAITING = "AWAITING"
"""A term of each digest that has some `awaited`."""

_COLUMN_BYTES_A_ROW = 260


class _Packed(Model):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class Words(_Packed):
    """Each word of some texts on a line of its own, with the rows of the texts that have it."""

    lines: str
    counts: bytes
    """For each line, how many of `rows` are its."""
    rows: bytes

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        found = _inverted(fold(text).split() for text in texts)
        # With the most common first, a search for one letter soon has every row.
        rows = dict(sorted(found.items(), key=lambda item: -len(item[1])))
        counts = bytes(map(len, rows.values()))
        return cls(lines="\n".join([*rows, ""]), counts=counts, rows=b"".join(rows.values()))

    def holding(self, part: str, among: set[int]) -> set[int]:
        lacking, lines, counts = among.copy(), self.lines, self.counts
        start = line = first = 0
        while lacking and (found := lines.find(part, start)) >= 0:
            passed, line = line, line + lines.count("\n", start, found)
            first += sum(counts[passed:line])
            lacking.difference_update(self.rows[first : first + counts[line]])
            start = lines.index("\n", found)
        return among - lacking


class Digest(_Packed):
    project: str
    numbers: list[int]
    titles: list[str]
    stages: list[Stage]
    shelves: list[Shelf | None]
    ranks: list[str]
    labels: list[tuple[str, ...]]
    priorities: list[Priority]
    updated_at: list[float]
    marks: dict[str, bytes]
    """The rows that have each of `_marks_of`."""
    words: Words
    """Of key, title, labels, links and the description's head."""
    title_words: Words
    label_counts: dict[str, int]
    """Of those on the board, in the order of first use."""
    awaited: set[str]
    """The blockers and parents of those that are open and on the board."""

    @classmethod
    def of(cls, project: str, tickets: list[Ticket]) -> Self:
        on_board = [one for one in tickets if one.shelf is None]
        still_open = (one for one in on_board if one.stage not in CLOSED_STAGES)
        return cls(
            project=project,
            numbers=[one.number for one in tickets],
            titles=[one.title for one in tickets],
            stages=[one.stage for one in tickets],
            shelves=[one.shelf for one in tickets],
            ranks=[one.rank for one in tickets],
            labels=[one.labels for one in tickets],
            priorities=[one.priority for one in tickets],
            updated_at=[one.updated_at for one in tickets],
            marks=_inverted(map(_marks_of, tickets)),
            words=Words.of(map(_text_of, tickets)),
            title_words=Words.of(one.title for one in tickets),
            label_counts=Counter(label for one in on_board for label in one.labels),
            awaited={key for one in still_open for key in (*one.blocked_by, one.parent) if key},
        )

    @property
    def size(self) -> int:
        """About how much memory it takes. One emoji makes a string four times as large."""
        indexes = self.words, self.title_words
        indexed = sum(getsizeof(one.lines) + len(one.counts) + len(one.rows) for one in indexes)
        return indexed + sum(map(len, self.titles)) + _COLUMN_BYTES_A_ROW * len(self.numbers)

    @property
    def terms(self) -> str:
        """Its words and marks, a line each."""
        return "\n".join([self.words.lines, *self.marks, AWAITING * bool(self.awaited)])

    @cached_property
    def last_updated_at(self) -> float:
        return max(self.updated_at)

    def marked(self, name: str, *values: object) -> set[int]:
        """The rows that have any of these values."""
        return set(b"".join(self.marks.get(mark(name, value), b"") for value in values))

    def has(self, row: int, name: str) -> bool:
        return row in self.marks.get(mark(name, True), b"")

    def key(self, row: int) -> str:
        return f"{self.project}-{self.numbers[row]}"

    def place(self, row: int) -> str:
        return place(self.ranks[row], self.numbers[row])


def mark(name: str, value: object) -> str:
    return f"{name} {value}"


def _marks_of(ticket: Ticket) -> Iterator[str]:
    yield mark("stage", ticket.stage)
    yield mark("shelf", ticket.shelf)
    yield mark("priority", ticket.priority)
    yield mark("assignee", ticket.assignee)
    yield mark("parent", ticket.parent)
    yield mark("blocked", bool(ticket.waits_for))
    yield mark("dependent", bool(ticket.blocked_by or ticket.parent))
    yield mark("started", ticket.attempt is not None)
    yield from (mark("label", label.casefold()) for label in ticket.labels)


def _text_of(ticket: Ticket) -> str:
    links = (f"{link.title} {link.url}" for link in ticket.links)
    return " ".join((ticket.key, ticket.title, *ticket.labels, *links, ticket.body.head))


def _inverted(terms_by_row: Iterable[Iterable[str]]) -> dict[str, bytes]:
    rows = defaultdict[str, list[int]](list)
    for row, terms in enumerate(terms_by_row):
        for term in set(terms):
            rows[term].append(row)
    return dict(zip(rows, map(bytes, rows.values()), strict=True))
