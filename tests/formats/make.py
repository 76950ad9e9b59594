"""Stores a fixture of today's formats. One that exists is kept: it stands for data in the wild."""

import gzip
import re
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.plane import Plane, Team
from tests.support.repos import make_repository
from tests.support.towline import Towline
from tests.support.waiting import until
from tests.support.whole_team import fill, towline
from towline.accounts.teams import HOME_TEAM
from towline.protocol.commands import Command, Stop
from towline.store.migrations import newest_format, upgrade
from towline.store.sqlite import SqliteTable
from towline_runner.ledger import file as ledger_file
from towline_runner.ledger.ledger import Ledger

FOLDER = Path(__file__).parent
PROJECT = """[[run]]
name = "web"
command = "true"
"""


def server_and_export(scratch, number):
    with closing(SqliteTable(scratch / "towline.db")) as table:
        upgrade(table, print)
        fill(team := Team(Plane(scratch, table), HOME_TEAM))
        towline(team, "export", FOLDER / f"export-{number}.jsonl.gz", "--force")
    with tarfile.open(FOLDER / f"server-{number}.tar.gz", "w:gz") as archive:
        for name in ("towline.db", "key", "blobs"):
            archive.add(
                scratch / name, name, filter=lambda one: one.replace(uname="", gname="", deep=False)
            )


def ledger(scratch, number):
    """Of a real runner, with ended and live attempts, unsent reports and an unfinished command."""
    machine = Towline(scratch)
    try:
        machine.up("--no-runner").start_runner()
        machine.add_project(make_repository(scratch / "app", {".towline/project.toml": PROJECT}))
        machine.cli("merge", machine.work_on("echo one > one.txt"))
        machine.cli("abandon", machine.work_on("echo two > two.txt"))
        agent = machine.add_agent("slow", "await go; echo three > three.txt")
        machine.cli("start", machine.add_ticket(), "--agent", agent)
        machine.down()
        machine.release("go")
        path = machine.home / "runner/ledger.db"
        with closing(sqlite3.connect(path)) as db:
            until(lambda: db.execute("SELECT count(*) > 1 FROM spool").fetchone()[0])
    finally:
        machine.kill_everything()
    Ledger(path).take(Command(id="unfinished", attempt=None, number=0, order=Stop(), by=None))
    with closing(sqlite3.connect(path)) as db:
        text = "\n".join((*db.iterdump(), f"PRAGMA user_version={number};"))
    for here, anywhere in ((scratch, "/home/ada"), (sys.prefix, "/opt/towline")):
        text = text.replace(str(here), anywhere)
    text = re.sub(r'("token":")[^"]+', r"\1made-up", text)
    (FOLDER / f"ledger-{number}.sql.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    for make, name, number in (
        (server_and_export, "server", newest_format()),
        (ledger, "ledger", ledger_file.FORMAT),
    ):
        if not any(FOLDER.glob(f"{name}-{number}.*")):
            with tempfile.TemporaryDirectory() as folder:
                make(Path(folder).resolve(), number)
