from pathlib import Path

import pytest

from tests.support.repos import commit, git
from tests.support.waiting import until


@pytest.mark.laptop_only
def test_a_ticket_lives_its_whole_life_in_a_warm_worktree(instance, repo):
    setups = instance.root / "setups"
    project_file = f'setup = "pwd >> {setups}"'
    commit(repo, {".towline/project.toml": project_file})
    towline = instance.up()
    towline.add_project(repo)
    towline.cli("trust", repo, "--yes")
    towline.cli("project", "set", "APP", "warm_worktree=true")
    # A new interval brings the next heartbeat forward.
    towline.configure(heartbeat_seconds=16, disk_low_gb=0, disk_critical_gb=0)

    def ready():
        return next((warm["path"] for warm in towline.get("runners")[0]["warm"]), None)

    path = until(ready, timeout=90)
    assert path in towline.run("worktree", "list").stderr
    key = towline.work_on("echo hello > hello.txt")
    assert towline.worktree(key) == Path(path)
    assert setups.read_text().split().count(path) == 1

    towline.cli("abandon", key)
    towline.cli("restore", key)
    until(lambda: setups.read_text().split().count(path) == 2)
    until(lambda: "merge" in towline.get(f"tickets/{key}")["actions"])
    towline.cli("merge", key)
    assert git(repo, "show", "main:hello.txt") == "hello"
