"""Races, sessions with no ticket, and the demo."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.repos import git
from tests.support.waiting import until


def test_agents_race_and_the_one_that_is_kept_is_merged(towline, repo):
    key = towline.add_ticket("Greet")
    quick = towline.add_agent("quick", "echo hi > greeting")
    slow = towline.add_agent("slow", "await go; printf 'hello\\nthere\\n' > greeting")
    assert 'no agent "missing"' in towline.fails("race", key, quick, "missing")
    towline.cli("race", key, quick, slow)
    towline.cli("wait", f"{key}@1")
    assert "Timed out" in towline.fails("wait", key, "--timeout", 0)
    towline.release("go")
    towline.cli("wait", key)
    until(lambda: towline.attempt(f"{key}@2")["stat"]["added"])
    rows = [line.split() for line in towline.cli("compare", key).splitlines()]
    assert rows[1][:7] == [f"{key}@2", "slow", "review", "1", "file", "+2", "-0"]
    assert "+hi" in towline.cli("diff", f"{key}@1")
    assert towline.attempt(f"{key}@2")["branch"] == "towline/app-1-2-greet"

    loser = towline.worktree(f"{key}@1")
    towline.cli("keep", f"{key}@2")
    towline.cli("merge", key)
    assert ((repo / "greeting").read_text(), loser.exists()) == ("hello\nthere\n", False)
    towline.cli("restore", f"{key}@1")
    assert (towline.worktree(key) / "greeting").read_text() == "hi\n"


@pytest.mark.laptop_only
def test_a_session_stays_off_the_board_until_it_is_made_a_ticket(towline, repo):
    agent = towline.add_agent("notes", 'cp "$TOWLINE_PROMPT_FILE" heard')
    assert "no read-only mode" in towline.fails("spawn", "Look", "--agent", agent, "--plan")
    key = towline.json("spawn", "Look\taround\n\nand tell me", "--agent", agent)["key"]
    towline.cli("wait", key)
    assert "no read-only mode" in towline.fails("configure", key, "--permissions", "plan")
    assert (towline.worktree(key) / "heard").read_text().startswith("Look\taround\n\nand tell me")
    assert towline.json("ticket", "list") == []
    assert {column["count"] for column in towline.get("projects/APP/board")["columns"]} == {0}
    assert towline.cli("session", "list").split() == [key, "review", "Look", "around"]
    towline.cli("session", "to-ticket", key)
    assert [ticket["key"] for ticket in towline.json("ticket", "list")] == [key]
    towline.cli("merge", key)
    assert (repo / "heard").exists()


@pytest.mark.laptop_only
def test_a_session_in_the_checkout_leaves_it_to_the_user(towline, repo):
    def state():
        files = {p: p.read_bytes() for p in repo.rglob("*") if p.is_file() and p.name != "log"}
        return files, git(repo, "for-each-ref")

    (repo / "app.txt").write_text("my own edit\n")
    before = state()
    agent = towline.add_agent("here", "echo turn >> log")
    key = towline.json("spawn", "Hello", "--agent", agent, "--in-checkout")["key"]
    towline.cli("wait", key)
    assert towline.worktree(key) == repo
    for refused in ("merge", "diff", "update"):
        assert "your own checkout" in towline.fails(refused, key)
    towline.cli("abandon", key)
    assert towline.json("session", "list") == []
    towline.cli("restore", key)
    towline.cli("send", key, "Again")
    towline.cli("wait", key)
    assert (repo / "log").read_text() == "turn\nturn\n"
    assert state() == before


@pytest.mark.laptop_only
def test_the_demo_works_with_no_agent_and_leaves_nothing(instance):
    command = [instance.command, "demo", "--no-browser"]
    demo = subprocess.Popen(command, env=instance.env, stdout=subprocess.PIPE, text=True)
    home = Path(next(line for line in demo.stdout if "TOWLINE_HOME" in line).split("=")[1].strip())
    instance.env["TOWLINE_HOME"] = str(home)
    instance.cli("wait", "DEMO-2", "--for", "needs-you")
    instance.cli("answer", "DEMO-2", "allow")
    for key in ("DEMO-1", "DEMO-2", "DEMO-3"):
        instance.cli("wait", key)
    assert "percent_off=10" in instance.cli("diff", "DEMO-1")
    assert "PAGE_SIZE" in json.dumps(instance.json("diff", "DEMO-3@1"))
    instance.cli("merge", "DEMO-1")

    demo.send_signal(signal.SIGINT)
    assert "The demo is gone" in demo.communicate()[0]
    assert not home.exists()
    assert [path.name for path in instance.home.rglob("*")] == ["agents"]
    until(lambda: not instance.processes())
