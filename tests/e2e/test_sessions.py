"""Status, approvals and limits, with stand-in agents."""

import json
import sys
import time
from pathlib import Path

import pytest

from tests.support.repos import make_repository, write_script
from tests.support.terminals import Viewer
from tests.support.waiting import until

pytestmark = pytest.mark.laptop_only

STAND_IN = Path(__file__).parent.parent / "support/stand_in_claude.py"


@pytest.fixture
def instance(instance):
    write_script(instance.root / "bin/claude", f'exec {sys.executable} -S "{STAND_IN}"')
    instance.env["ANTHROPIC_API_KEY"] = "stray"
    return instance


def start(towline, title, project="APP", **options):
    key = towline.add_ticket(title, project=project)
    towline.post(f"tickets/{key}/start", **options)
    return key


def state(towline, key):
    return towline.get(f"tickets/{key}")["session"]["state"]


def said(towline, key):
    session = towline.get(f"tickets/{key}")["session"]["id"]
    entries = towline.get(f"sessions/{session}/entries")["items"]
    return [entry["text"] for entry in reversed(entries) if entry["kind"] == "agent"]


def test_an_approval_holds_once_for_the_session_or_for_the_project(towline):
    def ask(key, command, choice=None):
        count = len(said(towline, key))
        towline.post(f"tickets/{key}/send", text=f"Run {command}")
        if choice:
            towline.reach(key, "needs_you")
            (item,) = towline.get(f"tickets/{key}")["inbox"]
            towline.post(f"inbox/{item['id']}/answer", choice=choice)
        return until(lambda: said(towline, key)[count:])[0]

    towline.add_project(make_repository(towline.root / "other"), "OTHER")
    first, second = start(towline, "One"), start(towline, "Two")
    elsewhere = start(towline, "Three", "OTHER")
    for key in (first, second, elsewhere):
        towline.reach(key, "review")

    assert [ask(first, "make", choice) for choice in ("allow", "session", None)] == ["allow"] * 3
    assert ask(first, "make clean", "deny") == ask(second, "make", "deny") == "deny"
    assert ask(first, "npm test", "always") == ask(second, "npm test") == "allow"
    assert ask(elsewhere, "npm test", "deny") == "deny"
    assert [one["rule"] for one in towline.json("approvals", "--revoke", "npm")] == ["Run npm test"]
    assert ask(second, "npm test", "deny") == "deny"


def test_a_usage_limit_holds_the_queue_until_the_reset_and_talk_of_one_does_not(towline):
    towline.configure(slots=2)
    towline.reach(start(towline, "Mention that a usage limit reached resets at 3pm"), "review")

    reset = int(time.time()) + 5
    (towline.root / "home/limited-until").write_text(str(reset))
    keys = [start(towline, f"Do {number}") for number in range(8)]
    for key in keys:
        assert "usage limit" in towline.reach(key, "paused")["detail"]
    states = [state(towline, key) for key in keys]
    assert {one["resumes_at"] for one in states} == {reset}
    assert sum(one["has_run"] for one in states) <= 2
    assert [item["kind"] for item in towline.get("inbox")["items"]] == ["review"]

    towline.runner_process().kill()
    for key in keys:
        towline.reach(key, "review")
    assert time.time() >= reset
    assert said(towline, keys[-1]) == ["Do 7"]


def test_a_fallback_agent_takes_over_with_a_recap(towline):
    towline.add_agent("spare", 'cp "$TOWLINE_PROMPT_FILE" prompt')
    towline.cli("project", "set", "APP", "fallback_agent=spare")
    key = start(towline, "Say heron")
    towline.reach(key, "review")
    (towline.root / "home/limited-until").write_text(str(int(time.time()) + 3600))
    towline.cli("send", key, "Now egret")
    assert towline.json("wait", key)["attempt"]["agent"] == "spare"
    prompt = (towline.worktree(key) / "prompt").read_text()
    assert "# APP-1: Say heron" in prompt
    assert "You:\n    Say heron" in prompt


def test_a_plain_program_that_reports_a_limit_and_exits_well_is_paused(towline):
    script = 'test -e tried || { touch tried; echo "Usage limit reached. Try again in 2 hours."; }'
    key = start(towline, "A ticket", agent=towline.add_agent("plain", script))
    towline.reach(key, "paused")
    assert 7000 < state(towline, key)["resumes_at"] - time.time() <= 7200
    towline.cli("resume", key)
    towline.reach(key, "review")


def test_a_turn_that_leaves_a_background_job_is_ready_once_after_its_last_edit(towline):
    key = start(towline, "Background work")
    until(lambda: state(towline, key)["detail"] == "Waiting for a background job")
    towline.release("job")
    until(lambda: len(said(towline, key)) == 2)
    assert (towline.attempt(key)["status"], towline.get("inbox")["items"]) == ("working", [])
    towline.release("edit")
    until(lambda: towline.reach(key, "review")["stat"]["files"] == 1)
    assert [item["kind"] for item in towline.get("inbox")["items"]] == ["review"]
    assert state(towline, key)["version"] == "0.0.1"


def test_a_hung_agent_is_reported_can_be_frozen_and_is_stopped_with_its_tree(towline):
    towline.configure(slots=1, silence_seconds=0.5)
    hung, next_up = start(towline, "Hang now"), start(towline, "Next one")
    (item,) = until(lambda: towline.get("inbox")["items"])
    assert (item["kind"], item["ticket"]) == ("silence", hung)
    until((pulse := towline.worktree(hung) / "pulse").exists)

    towline.cli("suspend", hung)
    last_pulse = pulse.read_text()
    towline.reach(next_up, "review")
    assert pulse.read_text() == last_pulse
    frozen = [p for p in towline.agent_processes() if p.status() == "stopped"]
    assert len(frozen) >= 2
    assert towline.json("resume", hung)["attempt"]["status"] == "working"
    until(lambda: pulse.read_text() not in ("", last_pulse))

    towline.reach(last := start(towline, "Last one"), "queued")
    towline.cli("answer", hung, "stop")
    towline.reach(hung, "stopped")
    assert not set(frozen) & set(towline.processes())
    towline.reach(last, "review")


def test_a_stray_api_key_is_passed_on_only_when_chosen(towline):
    def billed():
        towline.reach(key := start(towline, "Print ANTHROPIC_API_KEY"), "review")
        return said(towline, key)[0], state(towline, key)["billing"]

    assert billed() == ("unset", "own_login")
    (towline.home / "agents/claude.toml").write_text('billing = "api_key"')
    assert billed() == ("stray", "api_key")


def test_a_spent_budget_holds_a_message_until_a_person_lets_it_go_on(towline):
    towline.cli("project", "set", "APP", "ticket_budget=20 tokens")
    towline.reach(key := start(towline, "Say one"), "review")
    towline.cli("send", key, "Run make")
    assert "20 tokens" in towline.reach(key, "paused")["detail"]
    until(lambda: not towline.agent_processes())
    towline.cli("answer", key, "continue")
    towline.reach(key, "needs_you")
    assert "20 tokens" in towline.cli("usage").splitlines()[-1]


def test_a_queued_message_can_be_taken_back(towline):
    key = start(towline, "Run make")
    towline.reach(key, "needs_you")
    for text in ("Keep this", "Drop\nthis"):
        towline.cli("send", key, text)
    towline.post(f"tickets/{key}/unsend", line=state(towline, key)["queued_messages"][1])
    until(lambda: state(towline, key)["queued_messages"] == ["Keep this"])
    towline.cli("answer", key, "allow")
    until(lambda: said(towline, key) == ["allow", "Keep this"])


def test_odd_turns_end_in_an_honest_status(towline):
    garbled, overflowing, delegating = (
        start(towline, title) for title in ("Garble it", "Overflow it", "Delegate make")
    )
    towline.reach(garbled, "review")
    assert (said(towline, garbled), state(towline, garbled)["context_size"]) == (
        ["Half an emoji: ?"],
        9,
    )

    assert towline.reach(overflowing, "failed")["detail"] == "Prompt is too long"
    assert said(towline, overflowing) == ["Reading everything."] * 2

    until(lambda: said(towline, delegating) == ["A helper has it."])
    (item,) = towline.get(f"tickets/{delegating}")["inbox"]
    towline.post(f"inbox/{item['id']}/answer", choice="allow")
    towline.reach(delegating, "review")
    assert said(towline, delegating)[-1] == "allow"


def test_permissions_never_grow_back_by_themselves(towline):
    towline.reach(key := start(towline, "Say one", permissions="all"), "review")
    towline.cli("configure", key, "--permissions", "ask")
    towline.post(f"tickets/{key}/send", text="Plan it")
    towline.reach(key, "needs_you")
    towline.cli("answer", key, "allow")
    towline.reach(key, "review")
    assert state(towline, key)["permissions"] == "ask"

    towline.configure(widest_permissions="plan")
    towline.post(f"tickets/{key}/send", text="Say two")
    assert "widest_permissions" in towline.reach(key, "failed")["detail"]


def test_a_late_answer_never_applies_to_the_request_of_a_later_launch(towline):
    towline.reach(key := start(towline, "Run make"), "needs_you")
    (first,) = state(towline, key)["requests"]
    towline.cli("suspend", key)
    for process in towline.agent_processes():
        process.kill()
    assert "in mid-turn" in towline.reach(key, "failed")["detail"]

    towline.post(f"tickets/{key}/send", text="Run rm -r .")
    towline.reach(key, "needs_you")
    assert state(towline, key)["requests"][0]["id"] != first["id"]


OPENS_WITH_A_DIALOG = """
import os, sys, tty
tty.setraw(0)
def read_until(end):
    data = b""
    while not data.endswith(end):
        data += os.read(0, 1)
    with open("keys", "ab") as log:
        log.write(data)
print("Trust this folder? [y/N]", end="", flush=True)
read_until(b"\\r")
while True:
    print("\\r\\n> ", end="", flush=True)
    read_until(b"\\x1b[201~")
    print("pasted", end="", flush=True)
    read_until(b"\\r")
    print("\\r\\nDone", end="", flush=True)
"""


def test_a_first_prompt_waits_out_a_dialog_and_is_submitted_once(towline):
    command = json.dumps([sys.executable, "-S", "-c", OPENS_WITH_A_DIALOG])
    (towline.home / "agents/slow.toml").write_text(
        f"command = {command}\n[terminal]\nready = '^>$'"
    )
    key = towline.add_ticket("Long", "\n".join(f"Line {number}" for number in range(100)))
    towline.post(f"tickets/{key}/start", agent="slow")
    towline.reach(key, "needs_you")
    (item,) = towline.get("inbox")["items"]
    assert (item["kind"], item["detail"]) == ("dialog", "Trust this folder? [y/N]")

    with Viewer(towline, towline.attempt(key)["session"], direct=True) as viewer:
        viewer.until("[y/N]").enter("y\r")
        towline.reach(key, "review")
    keys = (towline.worktree(key) / "keys").read_bytes().decode()
    assert keys.startswith("y\r\x1b[200~# APP-1: Long")
    assert (keys.count("Line 99"), keys.count("\r"), keys[-1]) == (1, 2, "\r")


def test_an_agent_that_only_an_rc_file_puts_on_the_path_is_found(new_instance, tmp_path, repo):
    towline = new_instance(tmp_path / "second")
    hidden = towline.root / "hidden"
    hidden.mkdir()
    (hidden / "an-interpreter").symlink_to("/bin/sh")
    (hidden / "tool").write_text("#!/usr/bin/env an-interpreter\ntouch found\n")
    (hidden / "tool").chmod(0o755)
    with (towline.root / "home/.profile").open("a") as profile:
        profile.write(f"case $- in *i*) echo Welcome; PATH=$PATH:{hidden};; esac\n")
    (towline.home / "agents/tool.toml").write_text('command = ["tool"]')
    towline.up().add_project(repo)
    towline.reach(key := start(towline, "A ticket"), "review")
    assert (towline.worktree(key) / "found").exists()
    assert str(hidden) in towline.cli("doctor")

    write_script(towline.root / "bin/codex", "exit 8")
    write_script(towline.root / "elsewhere", "exit 9")
    (towline.home / "agents/codex.toml").write_text(f'path = "{towline.root}/elsewhere"')
    assert "code 9" in towline.reach(start(towline, "Next", agent="codex"), "failed")["detail"]
