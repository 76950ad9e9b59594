"""A team's data moves between a laptop and the stack, and comes back from a backup."""

import gzip
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support import ministack
from tests.support.hosted import HostedTowline
from tests.support.repos import git
from tests.support.waiting import until
from tests.support.whole_team import lines_in, picture
from towline.store.blobs import FolderBlobs

pytestmark = pytest.mark.laptop_only


def work_in(file):
    return {
        one for one in lines_in(file) if one.startswith((b'{"kind":"ticket"', b'{"blob":"files'))
    }


def test_a_team_goes_to_the_stack_through_its_restored_table_and_home_again(
    towline, repo, stack, tmp_path, request
):
    waiting = towline.work_on("echo two > two.txt", "Left in review")
    towline.cli("doc", "add", "Design", "--text", "A long text. " * 2000)
    large = os.urandom(5_000_000)
    FolderBlobs(towline.home / "server/blobs").put("main/files/large", large)
    assert towline.json("export", "home.gz")["tickets"] == 1
    at_home = picture(towline.get)

    hosted = HostedTowline(tmp_path / "hosted", stack)
    request.addfinalizer(hosted.kill_everything)
    told = hosted.up("--no-runner").cli("import", tmp_path / "home.gz")
    assert f"towline project add {repo} --key APP" in told
    assert picture(hosted.get) == at_home
    hosted.cli("export", tmp_path / "stack.gz")
    assert "empty team" in towline.fails("import", "stack.gz")

    names, restored = stack.resources, f"earlier-{hosted.team}"
    stack.client("dynamodb").restore_table_to_point_in_time(
        SourceTableName=names["Table"], TargetTableName=restored, UseLatestRestorableTime=True
    )
    where = ["--table", restored, "--bucket", names["Blobs"], "--team", hosted.team]
    subprocess.run(
        [towline.command, "backup", "rescue", tmp_path / "rescued.gz", *where],
        env=ministack.environment(stack.endpoint, tmp_path / "aws"),
        check=True,
    )
    assert work_in(tmp_path / "rescued.gz") == work_in(tmp_path / "stack.gz")

    towline.cli("backup", "start-over")
    assert towline.server.wait(30) == 0
    assert towline.up().json("import", "rescued.gz")["projects_to_add"] == []
    assert picture(towline.get) == at_home
    assert (towline.home / "server/blobs/main/files/large").read_bytes() == large
    towline.cli("merge", waiting)
    assert (repo / "two.txt").exists()


def test_damage_is_reported_with_a_way_back_that_loses_no_work(towline, repo):
    kept, merged = (towline.work_on(f"echo {name} > {name}.txt") for name in ("kept", "merged"))
    (runner := towline.runner_process()).suspend()
    towline.post(f"tickets/{merged}/merge")
    backup = towline.json("backup", "create")["name"]
    runner.resume()
    towline.reach(merged, "merged")
    later = towline.worktree(towline.work_on("echo later > later.txt"))
    assert "no backup" in towline.fails("backup", "restore", "yesterday")
    spoiled = towline.json("backup", "create")
    Path(spoiled["path"], "towline.db.gz").write_bytes(b"not gzip")
    assert "is damaged" in towline.fails("backup", "restore", spoiled["name"])
    shutil.rmtree(spoiled["path"])
    assert towline.server.poll() is None
    towline.down()

    database = towline.home / "server/towline.db"
    database.write_bytes(damaged := database.read_bytes()[:20_000])
    assert f"towline backup restore {backup}" in towline.fails("up", "--port", "0")
    checks = {check["name"]: check for check in json.loads(towline.run("doctor", "--json").stdout)}
    assert (checks["database"]["ok"], checks["ledger"]["ok"]) == (False, True)
    assert database.read_bytes() == damaged
    aside = towline.json("backup", "restore", backup)["put_aside"]
    assert gzip.decompress(Path(aside["path"], "towline.db.gz").read_bytes()) == damaged

    towline.up().cli("merge", kept)
    assert "may have been done since" in str(towline.get(f"tickets/{merged}/timeline"))
    assert towline.get(f"tickets/{merged}")["stage"] == "done"
    assert len(git(repo, "log", "--oneline").splitlines()) == 3
    assert git(repo, "ls-files", "kept.txt", "merged.txt").split() == ["kept.txt", "merged.txt"]
    again = towline.work_on("echo again > again.txt")
    assert (later / "later.txt").exists()

    towline.down(signal.SIGTERM)
    until(lambda: not towline.processes_running("towline_runner"))
    (towline.home / "runner/ledger.db").write_bytes(b"")
    assert "towline runner new-ledger" in towline.fails("up", "--port", "0")
    assert "towline runner new-ledger" in towline.run("doctor").stdout
    towline.cli("runner", "new-ledger")
    assert (towline.up().worktree(again) / "again.txt").exists()
    assert towline.reach(again, "abandoned")["problem"]["code"] == "unknown_attempt"


@pytest.mark.laptop_only
def test_attempts_that_a_backup_brings_back_are_shown_as_they_stand_now(towline):
    merged = towline.work_on("echo one > one.txt")
    abandoned = towline.work_on("echo two > two.txt")
    towline.cli("abandon", abandoned)
    finished = towline.add_ticket()
    towline.post(
        f"tickets/{finished}/start", agent=towline.add_agent("slow", "await go; echo 3 > 3.txt")
    )
    towline.reach(finished, "working")
    backup = towline.json("backup", "create")["name"]
    towline.cli("export", "team.jsonl.gz")
    towline.release("go")
    towline.reach(finished, "review")
    towline.cli("merge", merged)
    towline.cli("restore", abandoned)
    towline.down()

    towline.cli("backup", "restore", backup)
    towline.up()
    for key, status in ((merged, "merged"), (abandoned, "review"), (finished, "review")):
        towline.reach(key, status)
    assert towline.get(f"tickets/{merged}")["stage"] == "done"
    towline.down()

    towline.cli("backup", "start-over")
    towline.up().cli("import", "team.jsonl.gz")
    towline.cli("stop", finished)
    towline.reach(finished, "review")
    towline.cli("merge", finished)


@pytest.mark.laptop_only
def test_orders_that_an_export_brings_back_are_not_done_twice(towline, repo):
    towline.configure(heartbeat_seconds=0.3)
    merged, started = towline.work_on("echo one > one.txt"), towline.add_ticket()
    agent = towline.add_agent("counted", f"echo run >> {towline.root}/runs; echo 2 > 2.txt")
    (runner := towline.runner_process()).suspend()
    towline.post(f"tickets/{merged}/merge")
    towline.post(f"tickets/{started}/start", agent=agent)
    towline.cli("export", "team.jsonl.gz")
    runner.resume()
    towline.reach(merged, "merged")
    towline.reach(started, "review")
    tip = git(repo, "rev-parse", "main")
    towline.down()

    towline.cli("backup", "start-over")
    towline.up().cli("import", "team.jsonl.gz")
    towline.reach(merged, "merged")
    towline.reach(started, "review")
    assert (git(repo, "rev-parse", "main"), (towline.root / "runs").read_text()) == (tip, "run\n")
    towline.cli("merge", started)


@pytest.mark.laptop_only
def test_what_keeps_the_data_from_being_whole_is_named(towline):
    towline.add_ticket("Long", "word " * 10_000)
    for path in ("nowhere/team.gz", "new/", "-"):
        refused = towline.run("export", path)
        assert (refused.returncode, refused.stderr.count("\n")) == (1, 1), refused.stderr
    towline.cli("export", "~/team.gz")
    shutil.rmtree(towline.home / "server/blobs")
    assert "attachments are missing: 1" in towline.run("doctor").stdout

    towline.down()
    towline.cli("backup", "start-over")
    header, *_, end = gzip.decompress((towline.root / "home/team.gz").read_bytes()).splitlines()
    towline.up().post("data/import", header=json.loads(header), end=json.loads(end))
    assert "`towline import --cancel`" in towline.run("doctor").stdout
