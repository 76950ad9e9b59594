"""The table on SQLite. A commit survives a crash and, unless `redone_if_lost`, a power cut."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from towline.errors import Damaged, DiskFull, WrongState
from towline.protocol.blobs import FILE_KIND
from towline.store.table import (
    MAX_PAGE_BYTES,
    Append,
    Conflict,
    Delete,
    Due,
    Key,
    Row,
    Rows,
    Scanned,
    Write,
    check_limits,
)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS rows (
    pk TEXT NOT NULL, sk TEXT NOT NULL, kind TEXT NOT NULL, version INTEGER NOT NULL,
    body TEXT NOT NULL, due_at REAL, expires_at INTEGER, shard INTEGER NOT NULL,
    PRIMARY KEY (pk, sk)
);
CREATE INDEX IF NOT EXISTS due ON rows (shard, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX IF NOT EXISTS expiry ON rows (expires_at) WHERE expires_at IS NOT NULL;
"""
_LOG_BYTES_KEPT = 8 * 1024 * 1024
_PAGES_RETURNED_AT_ONCE = 500
_SELECT = "SELECT pk, sk, kind, version, body, due_at, expires_at FROM rows"
_KEY_BYTES = 128


class SqliteTable:
    def __init__(self, path: Path, on_damage: Callable[[str], str] = str) -> None:
        """`on_damage` is told what SQLite has found, and gives the words for people."""
        self._path, self._on_damage = path, on_damage
        try:
            self._writer = self._connect()
            if self._writer.execute("PRAGMA page_count").fetchone() == (0,):
                self._writer.execute("PRAGMA auto_vacuum=INCREMENTAL")
            self._writer.execute(f"PRAGMA journal_size_limit={_LOG_BYTES_KEPT}")
            self._writer.executescript(f"PRAGMA journal_mode=WAL; {_SCHEMA}")
        except sqlite3.DatabaseError as error:
            message = f"Cannot open {path}: {error}. It was left as it is."
            raise WrongState(message, code="database_unreadable") from error
        # Threads queue here, because SQLite's own busy handler waits by sleeping.
        self._write_lock = threading.Lock()
        self._syncs = True
        self._readers: list[sqlite3.Connection] = []

    def get(self, key: Key) -> Row | None:
        with self._reader() as db:
            found = db.execute(f"{_SELECT} WHERE pk = ? AND sk = ?", key).fetchone()
        return _row(found) if found else None

    def get_many(self, keys: Sequence[Key]) -> list[Row]:
        return [row for key in set(keys) if (row := self.get(key))]

    def query(
        self, partition: str, *, limit: int, after: str | None = None, descending: bool = False
    ) -> Rows:
        beyond, order = ("<", "DESC") if descending else (">", "ASC")
        where = f"AND sk {beyond} :after" if after else ""
        sql = f"{_SELECT} WHERE pk = :pk {where} ORDER BY sk {order} LIMIT :limit"
        values = {"pk": partition, "after": after, "limit": limit}
        rows, size = [], 0
        with self._reader() as db, closing(db.execute(sql, values)) as cursor:
            for row in map(_row, cursor):
                rows.append(row)
                size += row.size
                if len(rows) == limit or size >= MAX_PAGE_BYTES:
                    return Rows(rows, row.key.sort)
        return Rows(rows, None)

    def scan(self, prefix: str, after: Key | None = None) -> Scanned:
        sql = f"{_SELECT} WHERE (pk, sk) > (?, ?) AND pk < ? ORDER BY pk, sk"
        values = (*(after or (prefix, "")), f"{prefix}\U0010ffff")
        rows, size = [], 0
        with self._reader() as db, closing(db.execute(sql, values)) as cursor:
            for row in map(_row, cursor):
                rows.append(row)
                if (size := size + len(row.body) + _KEY_BYTES) >= MAX_PAGE_BYTES:
                    return Scanned(rows, row.key)
        return Scanned(rows, None)

    def due(self, shard: int, *, until: float, limit: int) -> list[Due]:
        sql = "SELECT pk, sk, due_at FROM rows WHERE shard = ? AND due_at <= ? ORDER BY due_at"
        with self._reader() as db:
            found = db.execute(f"{sql} LIMIT ?", (shard, until, limit)).fetchall()
        return [Due(Key(pk, sk), at) for pk, sk, at in found]

    def commit(self, writes: Sequence[Write], *, redone_if_lost: bool = False) -> None:
        check_limits(writes)
        with self._naming_faults(), self._write_lock, self._writer:
            self._sync_commits(not redone_if_lost)
            self._writer.execute("BEGIN IMMEDIATE")
            for write in writes:
                if self._writer.execute(*_statement(write)).rowcount != 1:
                    raise Conflict(write.row.key)

    def delete_expired(self, now: float) -> None:
        """What DynamoDB's time-to-live does by itself. Free pages go back to the disk."""
        some = "SELECT rowid FROM rows WHERE expires_at < ? LIMIT 500"
        sql = f"DELETE FROM rows WHERE rowid IN ({some})"
        deleted = True
        while deleted:
            with self._naming_faults(), self._write_lock:
                deleted = self._writer.execute(sql, (now,)).rowcount > 0
        with self._reader() as db:
            (free,) = db.execute("PRAGMA freelist_count").fetchone()
        for _ in range(0, free, _PAGES_RETURNED_AT_ONCE):
            with self._naming_faults(), self._write_lock:
                self._writer.executescript(f"PRAGMA incremental_vacuum({_PAGES_RETURNED_AT_ONCE})")
        with self._naming_faults(), self._write_lock:
            self._writer.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        while self._readers:
            self._readers.pop().close()
        with self._write_lock:
            self._writer.close()

    def _sync_commits(self, wanted: bool) -> None:
        """The log is one file, so a commit that is synced takes all earlier ones along."""
        if wanted != self._syncs:
            self._writer.execute(f"PRAGMA synchronous={'FULL' if wanted else 'NORMAL'}")
            self._syncs = wanted

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False, timeout=20)
        db.executescript("PRAGMA synchronous=FULL; PRAGMA fullfsync=ON")
        return db

    @contextmanager
    def _reader(self) -> Iterator[sqlite3.Connection]:
        try:
            db = self._readers.pop()
        except IndexError:
            with self._naming_faults():
                db = self._connect()
        try:
            yield db
        except sqlite3.DatabaseError as error:
            self._name_fault(error)
            raise
        finally:
            self._readers.append(db)

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            self._name_fault(error)
            raise

    def _name_fault(self, error: sqlite3.DatabaseError) -> None:
        code = getattr(error, "sqlite_errorcode", 0)
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE):
            raise DiskFull from error
        if code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Damaged(self._on_damage(str(error))) from error


def row_in(db: sqlite3.Connection, key: Key) -> Row | None:
    """For a database that must not be opened for use before this row has been seen."""
    found = db.execute(f"{_SELECT} WHERE pk = ? AND sk = ?", key).fetchone()
    return _row(found) if found else None


def rows_naming_blobs(db: sqlite3.Connection) -> Iterator[Row]:
    sql = f"""{_SELECT} WHERE kind = ? OR instr(body, '"blob":"')"""
    return map(_row, db.execute(sql, (FILE_KIND,)))


def _row(columns: tuple[Any, ...]) -> Row:
    return Row(Key(columns[0], columns[1]), *columns[2:])


def _statement(write: Write) -> tuple[str, tuple[Any, ...]]:
    key, *values = write.row
    if isinstance(write, Delete):
        return "DELETE FROM rows WHERE pk = ? AND sk = ? AND version = ?", (*key, write.row.version)
    if isinstance(write, Append):
        return "REPLACE INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*key, *values, key.shard)
    if write.replaces is None:
        insert = "INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
        return insert, (*key, *values, key.shard)
    update = """UPDATE rows SET kind = ?, version = ?, body = ?, due_at = ?, expires_at = ?
                WHERE pk = ? AND sk = ? AND version = ?"""
    return update, (*values, *key, write.replaces)
