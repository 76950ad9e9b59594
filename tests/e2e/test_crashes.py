"""Any process may be killed, and any link cut."""

import json
import shutil
import signal
import time

import pytest

from tests.support.proxy import Proxy
from tests.support.repos import git, write_script
from tests.support.waiting import until
from tests.support.workflows import node
from towline_runner.keeper.files import LaunchFiles


def kill_and_restart(towline, victim, while_away):
    runner = towline.runner_process()
    if victim == "server":
        towline.down(signal.SIGKILL)
        until(lambda: runner not in towline.processes())
        while_away()
        towline.up()
    else:
        runner.suspend()
        while_away()
        runner.kill()


@pytest.mark.parametrize("victim", ["server", "runner"])
def test_claude_works_on_through_a_kill_and_its_transcript_is_whole(towline, claude, victim):
    def gate(name):
        return {"hold_until": str(towline.root / name)}

    claude.on(
        "Long job",
        {"text": "Before", "write": {"path": "a.txt", "content": "a"}},
        {"text": "During", "write": {"path": "b.txt", "content": "b"}, **gate("away")},
        {"text": "After", **gate("back")},
    )
    key = towline.add_ticket("Long job")
    towline.cli("start", key)
    worktree = towline.worktree(key)
    until(lambda: len(towline.entries(key)) == 4)
    (agent,) = towline.agent_processes()

    def while_away():
        towline.release("away")
        until((worktree / "b.txt").exists)

    kill_and_restart(towline, victim, while_away)
    until(lambda: len(towline.entries(key)) == 7)
    assert towline.attempt(key)["status"] == "working"
    assert towline.agent_processes() == [agent]

    towline.release("back")
    towline.cli("wait", key)
    entries = towline.entries(key)
    assert [kind for kind, _ in entries] == ["user", *["agent", "tool", "result"] * 2, "agent"]
    assert [text for kind, text in entries if kind == "agent"] == ["Before", "During", "After"]


@pytest.mark.always_hosted
def test_a_permission_request_survives_a_kill(towline, claude):
    claude.on("Commit", {"shell": "git commit --allow-empty -m Asked"}, {"text": "Done"})
    key = towline.add_ticket("Commit")
    towline.cli("start", key)
    (item,) = towline.json("wait", key, "--for", "needs-you")["inbox"]
    kill_and_restart(towline, "server", lambda: None)
    towline.cli("answer", item["id"], "allow")
    towline.cli("wait", key)
    assert towline.json("diff", key)["ahead"] == 1


@pytest.mark.parametrize("victim", ["server", "runner"])
def test_a_terminal_agents_output_is_whole_after_a_kill(towline, victim):
    towline.add_agent("count", "seq 1 500; await away; seq 501 900; touch b; await back; echo end")
    key = towline.add_ticket()
    towline.cli("start", key)
    worktree = towline.worktree(key)
    kill_and_restart(
        towline, victim, lambda: (towline.release("away"), until((worktree / "b").exists))
    )
    assert towline.attempt(key)["status"] == "working"
    towline.release("back")
    towline.cli("wait", key)
    assert towline.cli("logs", key).split() == [*map(str, range(1, 901)), "end"]


def test_work_is_still_there_a_month_after_a_power_cut(towline, server):
    towline.add_agent("edit", "echo three >> app.txt; echo new > new.txt; await done")
    key = towline.add_ticket()
    towline.cli("start", key)
    worktree = towline.worktree(key)
    until((worktree / "new.txt").exists)
    towline.kill_everything()
    shutil.rmtree(towline.env["TMPDIR"])

    a_month_on = "import time; real = time.time; time.time = lambda: real() + 30 * 86400"
    (towline.root / "bin/sitecustomize.py").write_text(a_month_on)
    towline.env["PYTHONPATH"] = str(towline.root / "bin")
    towline.up()
    if server == "laptop":  # The stack keeps its own time.
        assert towline.get("runners")[0]["seen_at"] > time.time() + 29 * 86400

    assert "cut off" in towline.reach(key, "interrupted")["detail"]
    assert "abandon" in towline.get(f"tickets/{key}")["actions"]
    assert worktree.is_relative_to(towline.home)
    assert (worktree / "app.txt").read_text() == "one\ntwo\nthree\n"
    assert [file["path"] for file in towline.json("diff", key)["files"]] == ["app.txt", "new.txt"]
    towline.release("done")
    towline.cli("answer", key, "continue")
    towline.cli("wait", key)


def test_an_agent_whose_keeper_dies_is_ended_and_shown_as_cut_off(towline):
    towline.add_agent("stubborn", "trap '' HUP; touch ready; await never")
    key = towline.add_ticket()
    towline.cli("start", key)
    until((towline.worktree(key) / "ready").exists)
    towline.keeper_process().kill()
    assert "cut off" in towline.reach(key, "interrupted")["detail"]
    assert towline.agent_processes() == []
    # A runner that was killed meanwhile would have taken this for a person's Stop.
    (launch,) = towline.base.glob("runner/sessions/*/1")
    assert not LaunchFiles(launch).stop_requested.exists()
    towline.work_on("true")


def test_a_nudge_goes_before_the_message_that_a_cut_off_turn_has_left_waiting(towline, claude):
    claude.on("Build it", {"text": "Building", "hold_until": str(towline.root / "never")})
    claude.on(
        "is stuck", {"tool": "submit_outcome", "input": {"outcome": "done"}}, {"text": "Built"}
    )
    claude.on("And tidy up", {"text": "Tidied"})
    nodes = {"on": node("on.manual", "work"), "work": node("agent.step", prompt="Build it")}
    towline.api.put("workflows/APP.build", json={"document": {"nodes": nodes}}).raise_for_status()
    towline.api.patch("workflows/APP.build", json={"enabled": True}).raise_for_status()
    run = towline.post("workflows/APP.build/runs", ticket=(key := towline.add_ticket()))
    until(claude.is_in_a_turn, 60)
    towline.cli("send", key, "And tidy up")
    until(lambda: towline.get(f"tickets/{key}")["session"]["state"]["queued_messages"])

    towline.keeper_process().kill()
    until(lambda: towline.get(f"workflow-runs/{run['id']}")["state"] == "done", 60)
    # Behind that message, a second cut would have left it waiting beside the next nudge.
    _, nudge, message = (text for kind, text in towline.entries(key) if kind == "user")
    assert ("cut off in mid-turn" in nudge, message) == (True, "And tidy up")


def test_a_turn_that_ends_while_the_link_is_cut_arrives_once_and_frees_its_slot(
    instance, claude, repo
):
    towline = instance.up("--no-runner")
    towline.configure(slots=1, heartbeat_seconds=0.3)
    claude.on("First", {"text": "Finished", "hold_until": str(towline.root / "go")})
    towline.add_agent("next", f"echo ran >> {towline.root}/runs")
    with Proxy(towline.port) as proxy:
        runner = towline.start_runner(through=proxy.url)
        towline.add_project(repo)
        first, second = towline.add_ticket("First"), towline.add_ticket("Second")
        towline.cli("start", first)
        towline.cli("start", second, "--agent", "next", "--no-wait")
        assert "free slot" in towline.reach(second, "queued")["detail"]
        until(claude.is_in_a_turn)

        proxy.cut = True
        towline.release("go")
        until((towline.root / "runs").exists)
        runner.kill()
        until(lambda: not towline.runner_online())
        assert "offline" in towline.cli("ticket", "show", first)
        assert towline.attempt(first)["status"] == "working"

        # The first delivery arrives, and the runner does not learn that.
        proxy.drop_answer_to.append(b"POST /api/runner/reports")
        towline.start_runner(wait=False)
        proxy.cut = False
        towline.reach(second, "review")
        until(lambda: proxy.drop_answer_to == [])
        towline.cli("diff", first)
    said = [entry for entry in towline.entries(first) if "MCP server" not in entry[1]]
    assert said[1:] == [("agent", "Finished")]
    assert [item["ticket"] for item in towline.json("inbox")] == [first, second]
    assert (towline.root / "runs").read_text() == "ran\n"


@pytest.mark.always_hosted
def test_a_start_and_a_send_whose_answers_are_lost_happen_once(towline):
    towline.add_agent("once", f"echo launched >> {towline.root}/launches")
    key = towline.add_ticket()
    with Proxy(towline.port) as proxy:
        login = {"url": proxy.url, "token": towline.token}
        (towline.base / "login.json").write_text(json.dumps(login))
        proxy.drop_answer_to += [b"/start HTTP", b"/send HTTP"]
        towline.cli("start", key)
        towline.cli("wait", key)
        towline.cli("send", key, "Once more")
        towline.cli("wait", key)
        assert proxy.drop_answer_to == []
        assert towline.entries(key)[1:] == [("user", "Once more")]
    assert (towline.root / "launches").read_text() == "launched\n" * 2


def test_a_runner_killed_in_mid_merge_merges_once(towline, repo):
    key = towline.work_on("echo new > new.txt")
    worktree, landed = towline.worktree(key), towline.root / "landed"
    kill = f"[ -e {landed} ] || {{ touch {landed}; kill -9 {towline.runner_process().pid}; }}"
    write_script(repo / ".git/hooks/post-merge", kill)
    towline.cli("merge", key)
    assert landed.exists()
    assert git(repo, "rev-list", "--count", "main") == "2"
    assert not worktree.exists()
