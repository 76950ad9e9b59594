"""Copies of a data folder's server, each a folder of its own under `server/backups`.

The database is compressed. A blob is only ever replaced whole, so a hard link is a copy of it.
"""

import gzip
import os
import re
import shutil
import time
from calendar import timegm
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from towline_runner.errors import Refusal
from towline_runner.home import Home
from towline_runner.ledger import databases
from towline_runner.machine.files import locked
from towline_runner.paths import exists

HOUR, DAY = 3600, 24 * 3600
PUT_ASIDE = "put-aside"

_KEPT = {1: 3, DAY: 7, 7 * DAY: 4}
"""Of those made by the clock: the newest in each of so many of the latest spans that have one."""
_EARLIER_BLOBS = "earlier-blobs"
"""Linked before the database is copied, for those that are deleted just after."""
_STAMP = "%Y%m%d-%H%M%S"
_NAME = re.compile(r"(\d{8}-\d{6})(?:-(.+))?")


class Copy(NamedTuple):
    name: str
    made_at: float
    reason: str
    size: int


def folder_of(home: Home) -> Path:
    return home.server / "backups"


def listed(home: Home) -> list[Copy]:
    """Newest first."""
    found = []
    for folder in sorted(folder_of(home).glob("*/"), reverse=True):
        with suppress(ValueError, FileNotFoundError):
            if named := _NAME.fullmatch(folder.name):
                made_at = timegm(time.strptime(named[1], _STAMP))
                size = sum(file.stat().st_size for file in folder.glob("*.gz"))
                found.append(Copy(folder.name, made_at, named[2] or "", size))
    return found


def make(home: Home, reason: str = "", now: float | None = None) -> Copy:
    """The server may be running. A damaged database is refused, so it displaces no good backup."""
    with working(home) as scratch:
        taken = scratch / home.database.name
        link_blobs(home.server / "blobs", scratch / _EARLIER_BLOBS)
        databases.copy(home.database, taken)
        if damage := databases.damage_in(taken, was_made=True, thorough=True):
            databases.mark_damaged(home.database)
            message = f"The database {home.database} is damaged: {damage}. See `towline doctor`."
            raise Refusal("database_damaged", message)
        return keep(home, scratch, [taken], reason, now)


@contextmanager
def working(home: Home) -> Iterator[Path]:
    """Gives a scratch folder, to one process at a time."""
    scratch = folder_of(home) / ".partial"
    try:
        folder_of(home).mkdir(mode=0o700, exist_ok=True)
        with locked(folder_of(home) / ".lock"):
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except (OSError, databases.DatabaseError) as error:
        message = f"Copying the data in {home.server} failed: {error}"
        raise Refusal("backup_failed", message) from error


def keep(
    home: Home, scratch: Path, database: list[Path], reason: str, now: float | None = None
) -> Copy:
    """The blobs come after the database, since each is written before the record that names it."""
    (whole := scratch / "backup").mkdir(mode=0o700)
    for file in (*database, home.server / "key"):
        if exists(file):
            _compress(file, whole / f"{file.name}.gz")
    for blobs in (home.server / "blobs", scratch / _EARLIER_BLOBS):
        link_blobs(blobs, whole / "blobs")
    # Names are in the order of their making, even within a second or after a clock's step back.
    made_at = max([now or time.time(), *(one.made_at + 1 for one in listed(home))])
    name = "-".join(filter(None, (time.strftime(_STAMP, time.gmtime(made_at)), reason)))
    sync(whole)
    whole.rename(folder_of(home) / name)
    sync(folder_of(home))
    return listed(home)[0]


def prune(home: Home) -> None:
    """By count and not by age, so that a long pause leaves as many as before."""
    routine = [one for one in listed(home) if not one.reason]
    kept: set[Copy] = set()
    for span, count in _KEPT.items():
        newest = {one.made_at // span: one for one in reversed(routine)}
        kept.update(list(newest.values())[-count:])
    for old in set(routine) - kept:
        with working(home) as scratch:
            (folder_of(home) / old.name).rename(scratch / "old")


def link_blobs(source: Path, target: Path) -> None:
    """Those that the target has stay. It passes over what is deleted meanwhile."""

    def unless_gone(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    for folder, _, names in os.walk(source, onerror=unless_gone, followlinks=True):
        (there := target / os.path.relpath(folder, source)).mkdir(parents=True, exist_ok=True)
        for name in (name for name in names if not name.startswith(".")):
            try:
                os.link(Path(folder, name), there / name)
            except FileExistsError, FileNotFoundError:
                continue
            except OSError:  # Some file systems have no links.
                with suppress(FileNotFoundError):
                    shutil.copy2(Path(folder, name), there / name)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _compress(file: Path, target: Path) -> None:
    with file.open("rb") as plain, gzip.open(target, "wb", compresslevel=1) as packed:
        shutil.copyfileobj(plain, packed, 1024 * 1024)
    sync(target)
