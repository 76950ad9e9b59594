"""Finds a phase's artifacts, and tells whether they are newer than the phase."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

Stamps = dict[str, tuple[int, int]]
"""When each file was last written, and its size."""

_MAX_MATCHES = 1000


def stamps_of(root: Path, paths: Iterable[Path]) -> Stamps:
    stamps = {}
    for path in paths:
        with suppress(OSError):
            stat = path.stat()
            stamps[path.relative_to(root).as_posix()] = stat.st_mtime_ns, stat.st_size
    return stamps


def matches(root: Path, pattern: str, cycle: int) -> Stamps:
    """Only * is special. {phase} is the cycle's number, with a leading zero or without."""
    literal = pattern.replace("[", "[[]").replace("?", "[?]")
    spelt = {literal.replace("{phase}", number) for number in (f"{cycle:02}", str(cycle))}
    with suppress(OSError):
        found = (path for one in spelt for path in root.glob(one))
        return stamps_of(root, islice(found, _MAX_MATCHES))
    return {}


def all_matches(root: Path, patterns: list[str], cycle: int) -> Stamps:
    """None unless each pattern has one."""
    found = [matches(root, pattern, cycle) for pattern in patterns]
    return {path: stamp for one in found for path, stamp in one.items()} if all(found) else {}


def newest_since(before: Stamps, now: Stamps) -> str | None:
    fresh = (path for path, stamp in now.items() if stamp != before.get(path))
    return max(fresh, key=now.__getitem__, default=None)
