"""Looks at a SQLite file without changing a byte of it, before anything opens it for use.

SQLite takes a missing or empty file for a new database, and then discards the log beside it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from towline_runner.paths import exists

DatabaseError = sqlite3.DatabaseError

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def log_of(path: Path) -> Path:
    """It holds the latest commits, unless the database was closed in good order."""
    return path.with_name(f"{path.name}-wal")


def files_of(path: Path) -> list[Path]:
    """The database first."""
    endings = ("", "-wal", "-shm", "-damaged", "-made")
    return [file for end in endings if exists(file := path.with_name(path.name + end))]


def mark_damaged(path: Path) -> None:
    """So that the next look reads every page."""
    with suppress(OSError):
        _mark_of(path).touch()


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    mode = "mode=ro" if exists(log_of(path)) else "mode=ro&immutable=1"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as db:
        yield db


def copy(path: Path, target: Path) -> None:
    """As of one moment, while it is being written to."""
    with reading(path) as db, closing(sqlite3.connect(target)) as other:
        db.backup(other)


def damage_in(path: Path, *, was_made: bool, thorough: bool = False) -> str | None:
    """What is wrong with it. A fault of the machine is left for whoever opens it to report."""
    if not (size := _size_of(path)):
        lost = "it is empty" if exists(path) else "it is missing"
        return lost if was_made or _size_of(log_of(path)) else None
    try:
        with reading(path) as db:
            (tables,) = db.execute("SELECT count(*) FROM sqlite_master").fetchone()
            sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if db.execute(sql).fetchone()[0] > _size_of(log_of(path)) + max(size, _size_of(path)):
                return "it is cut short"
            if was_made and not tables:
                return "it has lost its tables"
            is_suspect = thorough or exists(_mark_of(path))
            if is_suspect and db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                mark_damaged(path)
                return "some of its pages are corrupt"
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            return None
        if thorough:
            mark_damaged(path)
        return str(error)
    _mark_of(path).unlink(missing_ok=True)
    return None


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """One with no code is about text that does not decode."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE


def _mark_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-damaged")


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
