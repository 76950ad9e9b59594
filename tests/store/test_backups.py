"""A data folder's backups, and what becomes of a database that is damaged or too new."""

import errno
import os
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from functools import partial
from types import SimpleNamespace

import pytest

from tests.support.waiting import until
from towline.accounts.credentials import authenticate
from towline.accounts.devices import add_device, drop_device
from towline.accounts.invitations import INVITATIONS, NewInvitation, invite, revoke_invitation
from towline.accounts.teams import add_user, remove_user
from towline.errors import Damaged, Unauthorized
from towline.projects.add_project import NewProject, add_project
from towline.runners.presence import mark_offline
from towline.store import migrations
from towline.tickets.edits import NewTicket, create_ticket
from towline.tickets.records import column, find_ticket
from towline_infra.local import backup_clock, backups, restoring
from towline_infra.local.backups import DAY, HOUR
from towline_infra.local.database import check_database
from towline_infra.local.host import Host
from towline_runner.errors import Refusal
from towline_runner.home import Home, read_login
from towline_runner.ledger.file import check_ledger, put_aside
from towline_runner.ledger.ledger import Ledger

PAGE = 4096


@contextmanager
def opened(home):
    with closing(Host(home, "http://127.0.0.1:9")) as host:
        host.store.actor = read_login(home.user_login).user
        yield host


def add(host, title):
    new = NewTicket(title=title, body=title * 10_000)
    host.store.transact(lambda tx: create_ticket(tx, "APP", new))


def titles(home):
    with opened(home) as host:
        cards = sorted(host.store.each(column("APP", "todo")), key=lambda card: card.number)
        for card in cards:
            body = find_ticket(host.store, card.key).body
            assert host.store.read_text(body) == card.title * 10_000
        return [card.title for card in cards]


def contents(folder):
    """SQLite's index of its log, and our own marks and locks, hold no data."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".db-shm")
    return {path: data for path in files if (data := path.read_bytes())}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(backup_clock, "_SPARE_BYTES", 0)
    home = Home(tmp_path / "odd ?#% name")
    home.create()
    home.server.mkdir()
    with opened(home) as host:
        host.store.transact(lambda tx: add_project(tx, NewProject(name="App", key="APP")))
        add(host, "First")
    return home


def test_a_running_server_makes_a_backup_by_itself(home, monkeypatch):
    monkeypatch.setattr(backup_clock, "_LOOK_SECONDS", 0.01)
    with opened(home) as host:
        host.start()
        assert [one.reason for one in until(host.services.backups)] == [""]


def test_there_is_one_an_hour_and_none_while_idle_or_short_of_room(home, monkeypatch):
    with opened(home) as host:

        def count_at(hours):
            host._backups.look(1_800_000_000 + hours * HOUR)
            return len(backups.listed(home))

        assert count_at(0) == 1
        host.store.transact(lambda tx: mark_offline(tx, read_login(home.user_login).runner))
        assert count_at(5) == 1
        add(host, "Second")
        assert count_at(5) == 2
        add(host, "Third")
        assert (count_at(5.5), count_at(6)) == (2, 3)
        add(host, "Fourth")
        monkeypatch.setattr(backup_clock.shutil, "disk_usage", lambda _: SimpleNamespace(free=1))
        with pytest.raises(Refusal, match="room"):
            count_at(7)


def test_old_backups_thin_out_and_those_with_a_reason_stay(home, monkeypatch):
    monkeypatch.setattr(backups, "sync", lambda _: None)
    last = 3000 * 7 * DAY - HOUR
    for ago, ending in [(ago, "") for ago in range(0, 40 * 24, 8)] + [(9999, "-by-hand")]:
        name = time.strftime("%Y%m%d-%H%M%S", time.gmtime(last - ago * HOUR)) + ending
        (backups.folder_of(home) / name).mkdir(parents=True)
    backups.prune(home)
    days = [0, 24, 48, 72, 96, 120, 144]
    kept = sorted([8, 16, *days, 168, 336, 504, 9999])
    assert [(last - one.made_at) / HOUR for one in backups.listed(home)] == kept


def test_a_restore_goes_back_and_can_itself_be_undone(home):
    with opened(home) as host:
        sealed = host.services.vault.seal("main", "secret")
        early = backups.make(home)
        add(host, "Second")
    (home.server / "key").unlink()
    aside = restoring.restore(home, early.name)
    assert titles(home) == ["First"]
    with opened(home) as host:
        assert host.services.vault.unseal("main", sealed) == "secret"
    restoring.restore(home, aside.name)
    assert titles(home) == ["First", "Second"]
    aside = restoring.start_over(home)
    assert titles(home) == []
    restoring.restore(home, aside.name)
    assert titles(home) == ["First", "Second"]


def test_a_backup_has_the_blobs_that_are_deleted_while_it_is_made(home, monkeypatch):
    copy = backups.databases.copy

    def copy_and_delete(database, target):
        copy(database, target)
        shutil.rmtree(home.server / "blobs")

    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(backups.databases, "copy", copy_and_delete)
        made = backups.make(home)
    restoring.restore(home, made.name)
    assert titles(home) == ["First"]


def test_no_backup_is_made_without_a_folder_of_blobs_that_cannot_be_read(home, monkeypatch):
    scandir = os.scandir

    def failing(path):
        if str(path).endswith("texts"):
            raise OSError(errno.EIO, "Input/output error")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", failing)
    with pytest.raises(Refusal, match="Input/output error"):
        backups.make(home)
    assert backups.listed(home) == []


def test_a_restore_brings_back_no_revoked_token(home):
    with opened(home) as host:
        new_token = partial(add_device, user=host.store.actor, kind="token", name="A script")
        kept, revoked = (host.store.transact(new_token) for _ in range(2))
        backup = backups.make(home)
        host.store.transact(lambda tx: drop_device(tx, tx.actor, revoked.device))
    restoring.restore(home, backup.name)
    with opened(home) as host:
        authenticate(host.services, kept.token)
        with pytest.raises(Unauthorized):
            authenticate(host.services, revoked.token)


def test_a_restore_brings_back_no_removed_member_and_no_withdrawn_invitation(home):
    with opened(home) as host:
        change = host.store.transact
        member = change(lambda tx: add_user(tx, "Member", "member"))
        kept, gone = (change(lambda tx: invite(tx, "", NewInvitation())) for _ in range(2))
        backup = backups.make(home)
        change(lambda tx: (remove_user(tx, member.id), revoke_invitation(tx, gone.id)))
    restoring.restore(home, backup.name)
    with opened(home) as host:
        assert host.store.require(member.ref).removed
        assert [one.id for one in host.store.each(INVITATIONS)] == [kept.id]


def test_a_restore_that_is_cut_short_leaves_no_empty_database(home, monkeypatch):
    backup = backups.make(home)
    with opened(home) as host:
        add(host, "Second")
    with monkeypatch.context() as crash:
        crash.setattr(type(home.root), "chmod", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            restoring.restore(home, backup.name)
    with pytest.raises(Refusal, match="missing"):
        titles(home)
    restoring.restore(home, backups.listed(home)[0].name)
    assert titles(home) == ["First", "Second"]


def test_a_damaged_or_unknown_backup_changes_nothing(home):
    backup = backups.make(home)
    packed = backups.folder_of(home) / backup.name / "towline.db.gz"
    packed.write_bytes(packed.read_bytes()[:-50])
    before = contents(home.server)
    for name, cause in ((backup.name, "is damaged"), ("..", "no backup")):
        with pytest.raises(Refusal, match=cause):
            restoring.restore(home, name)
    assert contents(home.server) == before


def spoil_a_page(path, holding):
    data = bytearray(path.read_bytes())
    start = data.rindex(holding) // PAGE * PAGE
    data[start : start + PAGE] = b"\xff" * PAGE
    path.write_bytes(data)


HARMS = {
    "garbage": lambda path: path.write_bytes(b"not a database" * 1000),
    "cut by a page": lambda path: path.write_bytes(path.read_bytes()[:-PAGE]),
    "cut within a page": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "empty": lambda path: path.write_bytes(b""),
    "one byte": lambda path: path.write_bytes(b"S"),
    "missing": lambda path: path.unlink(),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_database_is_left_as_it_is_and_the_way_back_works(home, harm):
    backup = backups.make(home)
    HARMS[harm](home.database)
    before = contents(home.server)
    for _ in range(2):
        with pytest.raises(Refusal, match=f"damaged.*`towline backup restore {backup.name}`"):
            titles(home)
    assert contents(home.server) == before
    assert home.database.exists() == (harm != "missing")
    restoring.restore(home, backup.name)
    assert titles(home) == ["First"]


def test_the_log_beside_an_emptied_database_is_not_discarded(home):
    with opened(home) as host:
        add(host, "Second")
        log = (path := home.server / "towline.db-wal").read_bytes()
    path.write_bytes(log)
    home.database.write_bytes(b"")
    with pytest.raises(Refusal, match=r"empty.*no backup.*start-over"):
        titles(home)
    assert path.read_bytes() == log


def test_a_corrupt_page_is_reported_when_met_and_displaces_no_backup(home):
    with opened(home) as host:
        for number in range(20):
            add(host, f"Number {number}.")
    good = backups.make(home)
    spoil_a_page(home.database, b'"title":"Number 10."')
    with opened(home) as host, pytest.raises(Damaged, match=f"towline backup restore {good.name}"):
        host.services.table.scan("")
    with pytest.raises(Refusal, match="damaged"):
        titles(home)
    with pytest.raises(Refusal, match=r"damaged|malformed"):
        backups.make(home)
    assert backups.listed(home) == [good]
    restoring.restore(home, good.name)
    check_database(home, thorough=True)


@pytest.mark.parametrize("crashed", [False, True])
def test_data_from_a_newer_version_is_refused_byte_for_byte(home, monkeypatch, crashed):
    with monkeypatch.context() as newer:
        newer.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, lambda _, fields: fields])
        with opened(home):
            left_by_a_crash = contents(home.server)
    for path, data in left_by_a_crash.items() if crashed else ():
        path.write_bytes(data)
    before = contents(home.server)
    with pytest.raises(Refusal, match=r"Nothing was changed. Upgrade"):
        titles(home)
    assert contents(home.server) == before


@pytest.fixture
def ledger(home):
    ledger = Ledger(home.ledger)
    for number in range(50):
        ledger.save(f"{number}", NewTicket(title=f"Record {number}.", body="x" * 1000))
    ledger.close()
    return home.ledger


@pytest.mark.parametrize("harm", [*HARMS, "a page"])
def test_a_damaged_ledger_is_left_as_it_is_until_it_is_put_aside(ledger, harm):
    with pytest.raises(Refusal, match="Nothing is wrong"):
        put_aside(ledger)
    HARMS.get(harm, partial(spoil_a_page, holding=b"Record 25."))(ledger)
    before = contents(ledger.parent)
    with pytest.raises(Refusal, match="new-ledger"):
        check_ledger(ledger, thorough=harm == "a page")
    with pytest.raises(Refusal, match="damaged"):
        Ledger(ledger)
    assert contents(ledger.parent) == before
    put_aside(ledger)
    assert sorted(contents(ledger.parent).values()) == sorted(before.values())
    assert list(Ledger(ledger).past(NewTicket)) == []


def test_a_ledger_from_a_newer_version_is_refused_byte_for_byte(ledger):
    with closing(sqlite3.connect(ledger)) as db:
        db.execute("PRAGMA user_version=99")
    before = contents(ledger.parent)
    with pytest.raises(Refusal, match="newer Towline"):
        Ledger(ledger)
    assert contents(ledger.parent) == before
