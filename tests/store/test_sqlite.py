"""What only the laptop's back end has to show."""

import subprocess
import sys

import pytest

from towline.errors import WrongState
from towline.store.sqlite import SqliteTable
from towline.store.table import Key, Put, Row

WRITER = """
import itertools, sys
from pathlib import Path
from towline.store.sqlite import SqliteTable
from towline.store.table import Key, Put, Row
table = SqliteTable(Path(sys.argv[1]))
for n in itertools.count():
    table.commit([Put(Row(Key(half, f"{n:09}"), "k", 1, "{}"), None) for half in "ab"])
    print(n, flush=True)
"""


def row(sort, version=1, **times):
    return Row(Key("p", sort), "thing", version, "{}", **times)


def test_a_killed_writer_leaves_every_acknowledged_commit_and_no_half(tmp_path):
    path = tmp_path / "killed.db"
    with subprocess.Popen([sys.executable, "-c", WRITER, path], stdout=subprocess.PIPE) as writer:
        seen = [writer.stdout.readline() for _ in range(50)]
        writer.kill()
        acknowledged = len(seen + writer.stdout.readlines())
    a, b = (len(SqliteTable(path).query(half, limit=10**6).rows) for half in "ab")
    assert a == b >= acknowledged


def test_each_commit_is_synced_but_one_that_is_redone_if_lost(sqlite):
    normal, full = 1, 2
    for number, is_redone in enumerate([False, True, False, True, True, False]):
        sqlite.commit([Put(row(str(number)), None)], redone_if_lost=is_redone)
        level = sqlite._writer.execute("PRAGMA synchronous").fetchone()[0]
        assert level == (normal if is_redone else full)


def test_expired_rows_are_deleted_and_others_kept(sqlite):
    sqlite.commit(
        [Put(r, None) for r in (row("a", expires_at=5), row("b", expires_at=50), row("c"))]
    )
    sqlite.delete_expired(now=10)
    assert [found.key.sort for found in sqlite.query("p", limit=9).rows] == ["b", "c"]


def test_a_damaged_database_is_reported_and_not_replaced(tmp_path):
    path = tmp_path / "damaged.db"
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(WrongState, match="left as it is"):
        SqliteTable(path)
    assert path.read_bytes() == b"not a database" * 100
