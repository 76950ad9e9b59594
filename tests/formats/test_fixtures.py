"""Data that each earlier Towline has stored opens whole. `make.py` stores the fixtures."""

import gzip
import importlib
import json
import pkgutil
import re
import sqlite3
import tarfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from pydantic import BaseModel, ValidationError

import towline_runner
from tests.support.plane import Plane
from tests.support.whole_team import LONG, SECRET, lines_in, newcomer, picture, rows_of, towline
from towline.accounts.teams import HOME_TEAM
from towline.archive.kinds import record_types
from towline.forges.connections import CONNECTIONS
from towline.store import migrations
from towline.store.migrations import newest_format, upgrade
from towline.store.sqlite import SqliteTable
from towline.tickets.records import find_ticket
from towline_functions.tick.subscriptions import SUBSCRIPTIONS
from towline_infra.local import backups
from towline_infra.local.host import Host
from towline_runner.home import Home
from towline_runner.ledger import file as ledger_file
from towline_runner.ledger.ledger import Ledger

FOLDER = Path(__file__).parent
FORMATS, LEDGERS = range(1, newest_format() + 1), range(1, ledger_file.FORMAT + 1)


def unpack(number, folder):
    with tarfile.open(FOLDER / f"server-{number}.tar.gz") as archive:
        archive.extractall(folder, filter="data")


@contextmanager
def served(folder):
    with closing(SqliteTable(folder / "towline.db")) as table:
        upgrade(table, lambda _: None)
        yield newcomer(Plane(folder, table), HOME_TEAM)


def holds(whole, part):
    """A field may have been added since, but none is dropped or changed by being read."""
    if isinstance(part, dict):
        return all(name in whole and holds(whole[name], one) for name, one in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part, strict=True))
    return whole == part


def check_whole(owner):
    rows = rows_of(owner.store)
    events = {one.event.name: one.event for one in SUBSCRIPTIONS}
    for row in rows:
        record = record_types()[row.kind].model_validate_json(row.body)
        assert record.ref.under(owner.store.team) == row.key
        assert holds(record.model_dump(mode="json"), json.loads(row.body)), row
        if row.kind == "task":
            events[record.event].model_validate_json(record.payload)
        for blob in re.findall(r'"blob":"([^"]+)"', row.body):
            assert owner.store.read_blob(blob), blob
    assert len({row.kind for row in rows}) >= 45
    seen = picture(owner.read)
    assert (seen["APP-1"]["body"], seen["APP-3"]["attempt"]["status"]) == (LONG, "merged")
    return seen


def test_each_format_has_its_fixtures_and_they_name_no_real_path():
    wanted = [f"{name}.gz" for n in FORMATS for name in (f"server-{n}.tar", f"export-{n}.jsonl")]
    wanted += [f"ledger-{number}.sql.gz" for number in LEDGERS]
    assert sorted(path.name for path in FOLDER.glob("*.gz")) == sorted(wanted), "Run make.py"
    for name in wanted:
        text = gzip.decompress((FOLDER / name).read_bytes())
        assert not re.search(rb"/(tmp|work|root|Users|var|home/(?!ada))\b", text), name


@pytest.mark.parametrize("number", FORMATS)
def test_a_database_and_its_export_open_whole_and_alike(number, tmp_path):
    unpack(number, tmp_path / "old")
    with served(tmp_path / "old") as owner:
        stored = check_whole(owner)
        (forge,) = owner.store.each(CONNECTIONS)
        assert owner.plane.services.vault.unseal(HOME_TEAM, forge.sealed_token) == SECRET
    importer = newcomer(Plane(tmp_path), "blue")
    towline(importer, "import", FOLDER / f"export-{number}.jsonl.gz")
    assert check_whole(importer) == stored


def test_an_upgraded_database_moves_to_an_empty_instance_and_was_backed_up(tmp_path, monkeypatch):
    """The next format is played by a step that changes every ticket and card."""

    def step(kind, fields):
        return fields | {"priority": "high"} if kind in ("ticket", "card") else fields

    home, number = Home(tmp_path / "data"), newest_format()
    home.create()
    unpack(number, home.server)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, step])
    with closing(Host(home, "http://127.0.0.1:9")) as host:
        assert find_ticket(host.store, "APP-2").priority == "high"
    (backup,) = backups.listed(home)
    assert backup.reason == f"format-{number}"
    earlier = gzip.decompress(
        (backups.folder_of(home) / backup.name / "towline.db.gz").read_bytes()
    )
    assert b'"priority":"none"' in earlier
    assert b'"priority":"high"' not in earlier

    with served(home.server) as owner:
        upgraded = check_whole(owner)
        towline(owner, "export", new := tmp_path / "new.gz")
    assert json.loads(lines_in(new)[0])["towline_export"] == number + 1
    plane = Plane(tmp_path)
    for team, file in (("new", new), ("old", FOLDER / f"export-{number}.jsonl.gz")):
        towline(importer := newcomer(plane, team), "import", file)
        assert check_whole(importer) == upgraded


def models_called(name, base=BaseModel):
    for model in base.__subclasses__():
        if model.__name__ == name and model.__module__.startswith("towline"):
            yield model
        yield from models_called(name, model)


@pytest.mark.parametrize("number", LEDGERS)
def test_a_ledger_opens_whole(number, tmp_path):
    for module in pkgutil.walk_packages(towline_runner.__path__, "towline_runner."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    with closing(sqlite3.connect(tmp_path / "ledger.db")) as db:
        db.executescript(
            gzip.decompress((FOLDER / f"ledger-{number}.sql.gz").read_bytes()).decode()
        )
        ledger = Ledger(tmp_path / "ledger.db")
        records = db.execute("SELECT kind, id, body FROM records").fetchall()
    assert [command.id for command in ledger.unfinished()] == ["unfinished"]
    assert len(ledger.oldest_reports(1000, 10**9)) > 1
    assert len({kind for kind, *_ in records}) >= 8
    for kind, record_id, body in records:
        read = []
        for model in models_called(kind):
            with suppress(ValidationError):
                read.append(ledger.load(model, record_id).model_dump(mode="json"))
        assert any(holds(one, json.loads(body)) for one in read), (kind, body)
