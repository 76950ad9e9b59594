"""Puts the tickets that a search has found in order, only as far as its page goes."""

import math
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from towline.tickets.digests import Digest
from towline.tickets.records import CLOSED_STAGES, PRIORITIES

Order = Literal["best", "rank", "priority", "newest", "updated"]

_Standing = tuple[float | str, ...]


class Match(NamedTuple):
    digest: Digest
    rows: set[int]


def first_keys(
    found: Iterable[Match], count: int, order: Order, words: Collection[str] = ()
) -> list[str]:
    """Takes the most promising run first, and stops at one that can add nothing."""
    hopes = [(_best_possible(match, order, words), match) for match in found if match.rows]
    first: list[_Standing] = []
    unsorted = 0
    for hope, match in sorted(hopes, key=lambda one: one[0]):
        if len(first) >= count and not unsorted and hope > first[-1]:
            break
        first += _standings(match, order, words)
        # Sorting after each run would cost a late page its length many times over.
        if (unsorted := unsorted + len(match.rows)) >= count:
            first, unsorted = sorted(first)[:count], 0
    return [f"{one[-1]}-{-int(one[-2])}" for one in sorted(first)[:count]]


def _best_possible(match: Match, order: Order, words: Collection[str]) -> _Standing:
    """None of its `_standings` sorts before this."""
    digest, rows = match
    if order == "newest":
        return (-digest.numbers[-1],)
    if order == "updated":
        return (-digest.last_updated_at,)
    if order == "rank":
        return (min(digest.ranks),)
    if order == "priority":
        has = (not rows.isdisjoint(digest.marked("priority", one)) for one in PRIORITIES)
        return next(urgency for urgency, is_had in enumerate(has) if is_had), min(digest.ranks)
    if _named_row(digest, words) is not None:
        return (-math.inf,)
    return -2 * sum(word in digest.title_words.lines for word in words), -digest.last_updated_at


def _standings(match: Match, order: Order, words: Collection[str]) -> list[_Standing]:
    """What its tickets sort by. Each ends with the ticket's number, negated, and its project."""
    (digest, rows), project = match, match.digest.project
    numbers, updated_at = digest.numbers, digest.updated_at
    if order == "newest":
        return [(-numbers[row], project) for row in rows]
    if order == "updated":
        return [(-updated_at[row], -numbers[row], project) for row in rows]
    if order == "rank":
        return [(digest.place(row), -numbers[row], project) for row in rows]
    if order == "priority":
        urgency = list(map(PRIORITIES.index, digest.priorities))
        return [(urgency[row], digest.place(row), -numbers[row], project) for row in rows]
    # One number says whether it is not the one named, lacks words in its title, and is closed.
    demerits = [0] * len(numbers)
    for row in rows & digest.marked("stage", *CLOSED_STAGES):
        demerits[row] = 1
    for word in words:
        for row in digest.title_words.holding(word, rows):
            demerits[row] -= 2
    if (named := _named_row(digest, words)) is not None:
        demerits[named] -= 2 * len(words) + 2
    return [(demerits[row], -updated_at[row], -numbers[row], project) for row in rows]


def _named_row(digest: Digest, words: Collection[str]) -> int | None:
    """That of the ticket whose key or number the words are."""
    named = "-".join(words).upper().removeprefix(f"{digest.project}-")
    if named.isascii() and named.isdecimal() and named[0] != "0" and int(named) in digest.numbers:
        return digest.numbers.index(int(named))
    return None
