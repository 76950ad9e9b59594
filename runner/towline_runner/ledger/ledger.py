"""The runner's own database: a journal of commands, a spool of reports, and its records.

One transaction covers all three, so that what the runner knows and what it has said never differ.
It is used from the event loop alone, and no transaction spans an `await`.
"""

import asyncio
import math
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic import BaseModel

from towline.protocol.actions import Action
from towline.protocol.base import Failure
from towline.protocol.commands import Command
from towline.protocol.reports import CommandDone, Fact, LedgerLost, Report
from towline.protocol.tools import Errand
from towline_runner.errors import Refusal
from towline_runner.ledger.file import FORMAT, check_ledger, put_aside, witness_of
from towline_runner.machine.disk import FULL, has_room
from towline_runner.secrets.redactor import Redactor
from towline_runner.secrets.reports import redacted

LedgerError = sqlite3.Error
"""Never handled: the runner ends, and the next one goes on from the last commit."""

_SCHEMA = f"""
PRAGMA auto_vacuum=INCREMENTAL; PRAGMA journal_size_limit=8388608;
PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;
BEGIN;
CREATE TABLE IF NOT EXISTS identity (spool TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS journal (id TEXT PRIMARY KEY, command TEXT, taken_at REAL NOT NULL);
CREATE INDEX IF NOT EXISTS unfinished ON journal (id) WHERE command NOT NULL;
CREATE TABLE IF NOT EXISTS spool (number INTEGER PRIMARY KEY AUTOINCREMENT, report TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS records (
    kind TEXT, id TEXT, live INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (kind, id)
);
CREATE INDEX IF NOT EXISTS live_records ON records (kind, id) WHERE live;
PRAGMA user_version={FORMAT};
COMMIT;
"""
_JOURNAL_SECONDS = 24 * 60 * 60


class Ledger:
    def __init__(self, path: Path, redactor: Redactor | None = None) -> None:
        self.redactor = redactor or Redactor()
        self._folder = path.parent
        check_ledger(path)
        self._db = sqlite3.connect(path, isolation_level=None)
        self._db.executescript(_SCHEMA)
        first = "INSERT INTO identity SELECT ? WHERE NOT EXISTS (SELECT * FROM identity)"
        self._db.execute(first, (secrets.token_hex(8),))
        self.spool_id: str = self._db.execute("SELECT spool FROM identity").fetchone()[0]
        witness_of(path).touch()
        self.has_reports = asyncio.Event()
        self.urgent = asyncio.Event()
        self.keeps_up = asyncio.Event()
        """Clear while the API is taking reports, and is more than a batch behind."""
        self.keeps_up.set()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._db.in_transaction:
            yield
            return
        with self._db:
            self._db.execute("BEGIN")
            yield

    def take(self, command: Command) -> bool:
        """Journal a command before acting on it. False if it has been taken before.

        One that must not be done twice is never forgotten: an old export may bring it back.
        """
        sql = "INSERT INTO journal VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        is_lasting = command.number or isinstance(command.order, Action | Errand)
        values = (command.id, command.model_dump_json(), math.inf if is_lasting else time.time())
        return self._db.execute(sql, values).rowcount == 1

    def finish(self, command: Command, failure: Failure | None) -> None:
        with self.transaction():
            self._db.execute("UPDATE journal SET command = NULL WHERE id = ?", (command.id,))
            done = CommandDone(command=command.id, number=command.number, failure=failure)
            self.report(command.attempt, done)

    def unfinished(self) -> list[Command]:
        rows = self._db.execute("SELECT command FROM journal WHERE command NOT NULL ORDER BY rowid")
        return [Command.model_validate_json(command) for (command,) in rows]

    def unfinished_ids(self) -> set[str]:
        return {id for (id,) in self._db.execute("SELECT id FROM journal WHERE command NOT NULL")}

    def has_told_of(self, command: Command) -> bool:
        """It is finished, and the API has had the report of that."""
        sql = """SELECT 1 FROM journal WHERE id = ? AND command IS NULL
              AND NOT EXISTS (SELECT * FROM spool WHERE instr(report, '"' || journal.id || '"'))"""
        return bool(self._db.execute(sql, (command.id,)).fetchone())

    def forget_old_commands(self) -> None:
        """With the spool empty, the API has heard of every finished one."""
        self._db.execute(
            """DELETE FROM journal WHERE command IS NULL AND taken_at < ?
               AND NOT EXISTS (SELECT * FROM spool)""",
            (time.time() - _JOURNAL_SECONDS,),
        )
        self._db.executescript("PRAGMA incremental_vacuum")  # What a long spool has left free.

    def report(self, attempt: str | None, fact: Fact, *, can_wait: bool = False) -> None:
        """Nothing is said on a full disk, so what has failed for that is done again with room."""
        if not has_room(self._folder):
            raise LedgerError(FULL)
        fact = redacted(fact, self.redactor)
        report = Report(number=0, at=time.time(), attempt=attempt, fact=fact)
        self._db.execute("INSERT INTO spool (report) VALUES (?)", (_checked(report),))
        self.has_reports.set()
        if not can_wait:
            self.urgent.set()

    def oldest_reports(self, count: int, size: int) -> list[Report]:
        """At least one, if there is any; then as many as fit."""
        reports: list[Report] = []
        sql = "SELECT number, CAST(report AS BLOB) FROM spool ORDER BY number LIMIT ?"
        for number, data in self._db.execute(sql, (count,)):
            if (size := size - len(data)) < 0 and reports:
                break
            reports.append(Report.model_validate_json(data).model_copy(update={"number": number}))
        return reports

    def has_reports_after(self, number: int) -> bool:
        return bool(self._db.execute("SELECT 1 FROM spool WHERE number > ?", (number,)).fetchone())

    def drop_reports(self, through: int) -> None:
        self._db.execute("DELETE FROM spool WHERE number <= ?", (through,))

    def save(self, record_id: str, record: BaseModel, *, live: bool = False) -> None:
        """Live records are the ones to take up again after a restart."""
        values = (type(record).__name__, record_id, live, _checked(record))
        self._db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", values)

    def forget(self, record_id: str, model: type[BaseModel]) -> None:
        sql = "DELETE FROM records WHERE kind = ? AND id = ?"
        self._db.execute(sql, (model.__name__, record_id))

    def load[M: BaseModel](self, model: type[M], record_id: str) -> M | None:
        sql = "SELECT body FROM records WHERE kind = ? AND id = ?"
        row = self._db.execute(sql, (model.__name__, record_id)).fetchone()
        return model.model_validate_json(row[0]) if row else None

    def past[M: BaseModel](self, model: type[M]) -> Iterator[M]:
        sql = "SELECT body FROM records WHERE kind = ? AND NOT live"
        return (model.model_validate_json(b) for (b,) in self._db.execute(sql, (model.__name__,)))

    def live[M: BaseModel](self, model: type[M]) -> list[M]:
        sql = "SELECT body FROM records WHERE kind = ? AND live ORDER BY id"
        return [model.model_validate_json(b) for (b,) in self._db.execute(sql, (model.__name__,))]


def replace_ledger(path: Path) -> Path:
    """Returns the folder that has the damaged one. The new one's first report is of the loss."""
    if not has_room(path.parent):
        raise Refusal("disk_full", f"The disk that holds {path} is full. Make room first.")
    folder = put_aside(path)
    with closing(Ledger(path)) as ledger:
        ledger.report(None, LedgerLost())
    return folder


def _checked(model: BaseModel) -> str:
    """A value of the wrong type could not be read back, and would stop every later runner."""
    return model.model_dump_json(warnings="error")
