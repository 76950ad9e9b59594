"""Works out what each attempt in flight touches and conflicts with, a bounded share at a time."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import accumulate, combinations
from typing import Any

from towline.protocol.review import MAX_NAMED_FILES, MAX_NAMED_RIVALS, Area, Footprint
from towline_runner.errors import Refusal
from towline_runner.git.cli import Git, printable
from towline_runner.git.overlap import (
    Touched,
    conflicts_between,
    conflicts_with_base,
    read_touched,
    touches,
)
from towline_runner.git.shelf import Shelf
from towline_runner.git.worktree import base_to_follow
from towline_runner.project.reading import project_of

TRIALS_PER_ROUND = 40
_LISTED_CHARACTERS = 48 * 1024
_PATH_CHARACTERS = 200


@dataclass(frozen=True)
class InFlight:
    attempt: str
    ticket: str
    shelf: Shelf


class Survey:
    """Each finding is kept for as long as the versions that it is about are the latest."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}
        self._used: dict[Hashable, Any] = {}
        self._trials = 0

    @property
    def is_behind(self) -> bool:
        return self._trials > TRIALS_PER_ROUND

    def round(self, attempts: list[InFlight]) -> dict[str, Footprint]:
        """Where there was no time to look again, the finding from before stands."""
        self._known, self._used, self._trials = self._used, {}, 0
        tips: dict[Hashable, str | None] = {}
        seen = {one: touched for one in attempts if (touched := self._touched(one))}
        found = {}
        for one, touched in seen.items():
            if (base := _base_of(one)) not in tips:
                tips[base] = _tip(one.shelf)
            found[one.attempt] = self._own(one, touched, tips[base])
        for one, other in combinations(seen, 2):
            if one.ticket != other.ticket and _base_of(one) == _base_of(other):
                self._pair(found, one, other, seen[one], seen[other])
        return found

    def _touched(self, one: InFlight) -> Touched | None:
        if (version := one.shelf.latest()) is None:
            return None
        return self._find(one.attempt, version.id, lambda: read_touched(one.shelf, version))

    def _own(self, one: InFlight, touched: Touched, tip: str | None) -> Footprint:
        version, areas = touched.version.id, _areas(one.shelf)
        patterns = {name: paths for name, (paths, _) in areas.items()}
        about, names = ("areas", one.attempt), None
        if patterns:
            names = self._find(about, (version, repr(patterns)), lambda: touches(touched, patterns))
        conflicts = tip and self._find(
            ("base", one.attempt), (version, tip), lambda: conflicts_with_base(touched, tip)
        )
        return Footprint(
            files=_as_many_as_fit(touched.files),
            areas=[Area(name=n, exclusive=areas[n][1]) for n in names or () if n in areas],
            base_conflicts=_named(conflicts or ()),
        )

    def _pair(
        self, found: dict[str, Footprint], one: InFlight, other: InFlight, a: Touched, b: Touched
    ) -> None:
        if not a.contested(b):
            return
        about, versions = (one.attempt, other.attempt), (a.version.id, b.version.id)
        if conflicts := self._find(about, versions, lambda: conflicts_between(a, b)):
            for own, rival in (about, about[::-1]):
                if len(found[own].conflicts) < MAX_NAMED_RIVALS:
                    found[own].conflicts[rival] = _named(conflicts)

    def _find[T](self, about: Hashable, versions: Hashable, trial: Callable[[], T]) -> T | None:
        before: tuple[Hashable, T | None] = self._known.get(about, (None, None))
        if before[0] != versions:
            self._trials += 1
            if not self.is_behind:
                try:
                    before = versions, trial()
                except Refusal, OSError:
                    # Its repository, version or history may be back by the next round.
                    self._trials -= 1
        self._used[about] = before
        return before[1]


def _base_of(one: InFlight) -> Hashable:
    return one.shelf.worktree.repository, one.shelf.worktree.base, one.shelf.worktree.follows_remote


def _tip(shelf: Shelf) -> str | None:
    try:
        return base_to_follow(Git(shelf.worktree.repository), shelf.worktree).freshest
    except Refusal:
        return None


def _areas(shelf: Shelf) -> dict[str, tuple[list[str], bool]]:
    """A mistake in the file is shown with the attempt's runs."""
    try:
        project = project_of(shelf.worktree)
    except Refusal:
        return {}
    return {area.name: (area.paths, area.exclusive) for area in project.area} if project else {}


def _named(paths: Iterable[str]) -> list[str]:
    return [printable(path)[-_PATH_CHARACTERS:] for path in sorted(paths)[:MAX_NAMED_FILES]]


def _as_many_as_fit(files: Iterable[str]) -> list[str]:
    paths = sorted(files)
    sizes = accumulate(len(path) + 3 for path in paths)
    return [printable(path) for path in paths[: sum(size <= _LISTED_CHARACTERS for size in sizes)]]
