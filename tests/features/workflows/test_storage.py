"""Towline's own data never fills the disk unseen, and a full one does no lasting harm."""

import logging
import os
import sqlite3
import time
from base64 import b64encode
from collections import Counter
from contextlib import closing

from tests.support.crew import Crew
from tests.support.plane import REMOVED, WORKTREE, Plane, Team, ended, said
from tests.support.reviewed import png
from tests.support.waiting import until
from tests.support.workflows import install, later, node, run, runs
from towline.errors import DiskFull
from towline.store.blobs import FolderBlobs
from towline.store.records import DAY
from towline.store.sqlite import SqliteTable
from towline.workflows.runs import KEPT_SECONDS
from towline_infra.local.background import Background
from towline_runner.machine.logs import Throttle


def beat(team, level="ok"):
    """Gives what the runner was asked to do, having done it."""
    team.runner.beat(disk={"level": level, "free_gb": 2.5})
    team.plane.tick()
    deeds = []
    while (commands := team.runner.commands()) and commands[0]["order"]["type"] == "action":
        result = {"type": "storage_tended", "count": 0}
        noted = {"type": "action_noted", "id": commands[0]["id"], "result": result}
        deeds.append(team.runner.complete(noted)["order"]["deed"])
        team.plane.tick()
    return deeds


def rows(folder):
    with closing(sqlite3.connect(folder / "towline.db")) as db:
        return Counter(kind for (kind,) in db.execute("SELECT kind FROM rows"))


def test_retention_holds_over_sixty_days_and_beyond(tmp_path):
    team = Team(Plane(tmp_path, table := SqliteTable(tmp_path / "towline.db")), "red")
    install(team, big=node("flow.set", values={"log": "{{trigger.values.log}}"}))
    run(team, values={"log": "x" * 20_000})
    team.runner.state["interval"], kept, asked = 600, {}, Counter()
    assert beat(team) == []
    for day in range(5, 61, 5):
        team.plane.clock.advance(5 * DAY)
        asked.update(deed["type"] for deed in beat(team))
        table.delete_expired(team.plane.clock())
        kept[day] = rows(tmp_path)
    assert asked == dict.fromkeys(("expire_storage", "clean_storage", "measure_storage"), 12)
    grown = kept[60] - kept[35]
    assert set(grown) == {"workflow_run", "workflow_step", "workflow_run_listed", "job"}, grown
    assert not team.inbox()

    blobs, folder = team.plane.services.blobs, tmp_path / "blobs"
    blobs.delete_expired(time.time() + KEPT_SECONDS)
    assert any(files for _, _, files in os.walk(folder))
    later(team, KEPT_SECONDS + DAY)
    table.delete_expired(team.plane.clock())
    blobs.delete_expired(time.time() + KEPT_SECONDS + 2 * DAY)
    assert not set(rows(tmp_path)) & {*grown, "action_outcome", "command"}
    assert not any(files for _, _, files in os.walk(folder))


def test_a_low_disk_warns_once_and_pauses_new_work_until_it_recovers(team):
    agents = [{"name": "claude", "label": "Claude", "modes": ["conversation"], "problem": None}]
    team.runner.beat(agents=agents, interval=600)
    assert beat(team, "low") == [{"type": "clean_storage", "idle_seconds": DAY}]
    team.patch("projects/APP", json={"auto_start": True}).raise_for_status()
    team.add_ticket(stage="todo")
    for _ in range(3):
        later(team, 120)
        beat(team, "critical")
    assert [item["title"] for item in team.inbox()] == [
        "The disk of desk is almost full: 2.5 GB free"
    ]
    assert not team.runner.commands()
    assert "is paused: its disk is low" in team.get("tickets/APP-1").text

    install(team, hold=node("runner.pause", reason="it is night"))
    run(team)
    beat(team, "ok")
    assert (team.inbox(), team.read("runners")[0]["paused"]) == ([], "it is night")
    team.do(f"runners/{team.runner.id}/resume")
    for _ in range(2):
        later(team, 120)
    assert [command["order"]["type"] for command in team.runner.commands()] == ["start"]


def test_a_teammates_retention_holds_only_on_machines_shared_with_them(team):
    other = team.invite("owner")
    other.patch("workflows/storage", json={"inputs": {"abandoned_days": 1}}).raise_for_status()
    beat(team)
    for shared_with, seconds in [([], None), ([other.id], DAY)]:
        team.runner.state["shared_with"] = shared_with
        team.plane.clock.advance(DAY)
        assert beat(team)[0]["abandoned_seconds"] == seconds
    team.runner.beat(shared_with=[])
    install(other, wipe=node("storage.expire", runner="desk"))
    assert run(other).steps[0]["failure"]["code"] == "runner_private"


class Quota(FolderBlobs):
    """A small disk, which the database and the blobs share with someone else's files."""

    BYTES = 5_000_000

    def __init__(self, folder):
        super().__init__(folder / "blobs")
        self.folder, self.table, self.others = folder, SqliteTable(folder / "towline.db"), 0
        self.table._writer.execute("PRAGMA synchronous=OFF")

    @property
    def used(self):
        self.table._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())

    def settle(self):
        """Returns how a runner would find it."""
        self.free = self.BYTES - self.others - self.used
        (pages,) = self.table._writer.execute("PRAGMA page_count").fetchone()
        self.table._writer.execute(f"PRAGMA max_page_count={pages + max(self.free, 0) // 4096}")
        return "ok" if self.free > 1_000_000 else "low"

    def put(self, name, data):
        if len(data) > self.free:
            raise DiskFull
        super().put(name, data)


def test_sixty_days_under_a_quota_and_then_a_full_disk(tmp_path, caplog):
    (disk := Quota(tmp_path)).settle()
    team = Team(plane := Plane(tmp_path, disk.table, disk), "red")
    agents = [{"name": "claude", "label": "Claude", "modes": ["conversation"], "problem": None}]
    team.runner.beat(agents=agents, interval=600, slots=5)
    team.put("retention", json={"transcript_days": 10}).raise_for_status()
    lasting, long_one = team.started(status="idle")
    team.runner.report(long_one, said("On the first day " * 2000))

    used, keys = {}, []
    for day in range(4, 61, 4):
        plane.clock.advance(4 * DAY)
        beat(team, disk.settle())
        key, attempt = team.started()
        texts = [*[f"{day} " * 2000] * 20, *(f"{day} {n} " * 20_000 for n in range(3))]
        team.runner.report(attempt, *map(said, texts), REMOVED, ended("merged"))
        plane.tick()
        disk.table.delete_expired(plane.clock())
        used[day], keys = disk.used, [*keys, key]
    written_each_time = sum(map(len, texts))
    assert 15 * written_each_time > disk.BYTES
    assert used[60] - used[20] < 2 * written_each_time
    assert [len(transcript(team, key)) for key in keys] == [1] * 12 + [23] * 3
    assert transcript(team, lasting) == ["On the first day " * 2000]
    assert [item["kind"] for item in team.inbox()] == ["review"]

    disk.others = disk.BYTES - disk.used - 500_000
    beat(team, disk.settle())
    team.patch("projects/APP", json={"auto_start": True}).raise_for_status()
    waiting = team.add_ticket(stage="todo")
    for _ in range(3):
        later(team, 120)
    assert ("running low" in str(team.inbox()), team.runner.commands()) == (True, [])
    assert "is paused: its disk is low" in team.get(f"tickets/{waiting}").text

    install(team, big=node("flow.set", values={"log": "x" * 15_000}))
    for _ in range(5):
        team.do("workflows/APP.test/runs")
    disk.others, _ = disk.BYTES, disk.table.delete_expired(plane.clock())
    disk.settle()
    report = team.runner.batch(long_one, said("While it was full " * 2000))
    for refused in (
        team.post("projects/APP/tickets", json={"title": "a", "body": "x" * 15_000}),
        team.runner.post("runner/reports", json=report),
    ):
        assert (refused.status_code, refused.json()["code"]) == (507, "disk_full")
    assert team.read(f"tickets/{lasting}")["key"] == lasting

    failures, tidied, background = [], [], Background()
    caplog.handler.addFilter(lambda record: not failures.append(time.monotonic()))
    caplog.handler.addFilter(Throttle())
    with caplog.at_level(logging.WARNING):
        background.start(plane.services, tidied.append)
        until(lambda: len(failures) >= 3)
        background.stop()
    assert (failures[2] - failures[0] >= 0.75, len(tidied)) == (True, 1)
    assert [(one.exc_info, "disk is full" in one.message) for one in caplog.records] == [
        (False, True)
    ]

    disk.others = 0
    disk.settle()
    team.runner.do("runner/reports", **report)
    later(team, 60)
    beat(team, disk.settle())
    for _ in range(2):
        later(team, 120)
    assert transcript(team, lasting)[0] == "While it was full " * 2000
    assert [one["state"] for one in runs(team)] == ["done"] * 5
    assert [item["kind"] for item in team.inbox()] == ["review"]
    assert [command["order"]["type"] for command in team.runner.commands()] == ["start"]

    before = (tmp_path / "towline.db").stat().st_size
    team.put("retention", json={"transcript_days": 1}).raise_for_status()
    later(team, 2 * DAY)
    disk.table.delete_expired(plane.clock())
    assert disk.used < used[60] - 2 * written_each_time
    assert (tmp_path / "towline.db").stat().st_size < before


def transcript(team, key):
    """Newest first."""
    path, texts, after = f"sessions/{team.read(f'tickets/{key}')['session']['id']}/entries", [], ""
    while after is not None:
        page = team.read(f"{path}?after={after}")
        for one in page["items"]:
            texts += [(team.read(f"{path}/{one['number']}") if one["truncated"] else one)["text"]]
        after = page["next"]
    return texts


def test_a_transcript_goes_only_a_whole_retention_after_its_last_end_and_last_worktree(
    team, tmp_path
):
    picture = b64encode(png(1, 1, (0, 0, 0))).decode()
    (gone, first), (restored, second), (kept, third) = (team.started() for _ in range(3))
    team.do(f"tickets/{gone}/send", text="Look " * 9000, images=[{"data": picture}])
    team.runner.complete(*[said("Short")] * 200, said("Long " * 9000), Crew(team).changes())
    for attempt in (second, third):
        team.runner.report(attempt, said("One"), said("Two"))
    team.runner.report(first, REMOVED, ended("merged"))
    team.runner.report(second, REMOVED, ended("abandoned"))
    team.runner.report(third, ended("merged"))
    team.plane.tick()
    assert team.invite().put("retention", json={"transcript_days": 1}).status_code == 403

    later(team, 364 * DAY)
    assert len(transcript(team, gone)) == 201
    team.runner.beat()
    team.do(f"tickets/{restored}/restore")
    team.runner.complete(WORKTREE, REMOVED, ended("abandoned"))
    later(team, 2 * DAY)
    (notice,) = transcript(team, gone)
    assert "deleted, as the team keeps them for 365 days" in notice
    assert "keeps no changes" in team.get(f"tickets/{gone}/changes").text
    assert transcript(team, restored) == transcript(team, kept) == ["Two", "One"]
    assert [path for path in (tmp_path / "blobs/red").rglob("*") if path.is_file()] == []

    team.put("retention", json={"transcript_days": 0}).raise_for_status()
    later(team, 900 * DAY)
    team.put("retention", json={"transcript_days": 30}).raise_for_status()
    later(team, 3000)
    assert len(transcript(team, restored)) == 2
    later(team, 1000)
    assert (len(transcript(team, restored)), len(transcript(team, kept))) == (1, 2)
