"""Each real agent CLI on the scripted model, as a conversation and in its own terminal."""

import json
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
from psutil import Process
from websockets.exceptions import ConnectionClosed

from tests.support.agents import DOT, SET_UP, RealAgent
from tests.support.repos import git, make_repository
from tests.support.scripted_model import ScriptedModel
from tests.support.terminals import Viewer
from tests.support.waiting import until

pytestmark = [pytest.mark.laptop_only, pytest.mark.timeout(400)]

MORE = pytest.mark.more_agents
AGENTS = [
    "claude",
    "codex",
    "gemini",
    pytest.param("opencode", marks=MORE),
    pytest.param("copilot", marks=MORE),
]
USUAL_MODES = {
    "claude": ("conversation", "terminal"),
    "codex": ("conversation",),
    "gemini": ("conversation",),
}
OTHER_MODELS = {
    "claude": "sonnet",
    "codex": "gpt-5.5",
    "gemini": "gemini-2.5-pro",
    "opencode": "scripted/other",
}
# The programs' own state, which they rewrite. Codex keeps its own under [tui].
STATE_FILES = (".claude.json", "config.json")


@pytest.fixture
def towline(new_instance, tmp_path):
    return new_instance(tmp_path / "Zoë's work")


@pytest.fixture(params=AGENTS)
def agent(request, towline):
    with ScriptedModel([]) as model:
        yield RealAgent(request.param, towline, model)


class Session:
    def __init__(self, towline, agent, *options, prepare=lambda: None):
        """Starts Towline and the agent, and sees its first turn through."""
        towline.up().add_project(make_repository(towline.root / "app"))
        self.towline, self.key = towline, towline.add_ticket("Add a greeting")
        prepare()
        agent.on("Add a greeting", {"text": "The word is heron."})
        towline.cli("start", self.key, "--agent", agent.name, *options)
        self.worktree = Path(self.reach("review")["worktree"])

    def state(self):
        return self.towline.get(f"tickets/{self.key}")["session"]["state"]

    def reach(self, *statuses):
        try:
            until(lambda: self.towline.attempt(self.key)["status"] in statuses, 60)
        except AssertionError:
            seen = self.towline.attempt(self.key), self.towline.cli("logs", self.key)
            raise AssertionError(f"not {statuses}: {seen[0]}\n{seen[1]}") from None
        return self.towline.attempt(self.key)

    def say(self, text):
        job = self.towline.post(f"tickets/{self.key}/send", text=text)
        until(lambda: self.towline.get(f"jobs/{job['id']}")["state"] == "done")

    def answer(self, about, choice):
        self.reach("needs_you")
        (item,) = self.towline.get("inbox")["items"]
        assert (item["kind"], about in item["title"] + item["detail"]) == ("permission", True), (
            item["detail"]
        )
        self.towline.post(f"inbox/{item['id']}/answer", choice=choice)


@pytest.mark.parametrize(
    ("agent", "mode"),
    [
        pytest.param(name, mode, marks=[] if mode in USUAL_MODES.get(name, ()) else MORE)
        for name in SET_UP
        for mode in ("conversation", "terminal")
    ],
    indirect=["agent"],
)
def test_an_agent_does_the_whole_job(towline, agent, mode):
    session = Session(towline, agent, "--mode", mode)
    key, worktree = session.key, session.worktree
    assert "git stash" in agent.last_request()
    # Any user of the machine can read a program's arguments.
    own_token = min(towline.agent_processes(), key=Process.create_time).environ()["TOWLINE_TOKEN"]
    runners = json.loads((towline.base / "runner/login.json").read_text())["token"]
    arguments = "\n".join(towline.command_lines())
    assert not any(token in arguments for token in (own_token, runners, towline.token))

    # It edits without asking, and commits once that is allowed.
    edit = {"text": "On it.", "write": {"path": str(worktree / "hi.txt"), "content": "hi\n"}}
    agent.on(
        "Write it", edit, agent.running("git add -A && git commit -m Greet"), {"text": "Committed."}
    )
    session.say("Write it\nand commit.")
    session.answer("git commit", "allow")
    session.reach("review")
    assert git(worktree, "show", "HEAD:hi.txt").strip() == "hi"

    agent.on(
        "Run it", agent.running('python3 -c \'open("ran.txt", "w")\''), {"text": "Left alone."}
    )
    session.say("Run it")
    session.answer("ran.txt", "deny")
    session.reach("review", "stopped")
    assert not (worktree / "ran.txt").exists()

    agent.on("Ponder", {"text": "So far", "hold_until": str(towline.root / "never")})
    session.say("Ponder")
    until(lambda: "Ponder" in agent.last_request(), 60)
    towline.cli("interrupt", key)
    assert session.reach("stopped")["detail"] == "Interrupted"

    agent.on("Comment", {"tool": "comment", "input": {"text": "By a tool"}}, {"text": "Said."})
    session.say("Comment")
    session.reach("review")
    assert "By a tool" in str(towline.get(f"tickets/{key}/timeline"))

    agent.on("Doomed", {"status": 400, "text": "scripted trouble"})
    session.say("Doomed")
    assert "scripted trouble" in session.reach("failed")["detail"]

    # A new process goes on with the same conversation, and with no recap.
    towline.cli("stop", key)
    assert towline.agent_processes() == []
    agent.on("Which word", {"text": "Heron."})
    session.say("Which word?")
    session.reach("review")
    assert agent.remembers("The word is heron.")
    assert agent.remembers("Which word?")

    said = [text for kind, text in towline.entries(key) if kind == "user"]
    assert said[1:] == [
        "Write it\nand commit.",
        "Run it",
        "Ponder",
        "Comment",
        "Doomed",
        "Which word?",
    ]
    assert [text for kind, text in towline.entries(key) if kind == "raw"] == []
    assert git(worktree, "status", "--porcelain") == ""
    for path, text in agent.settings.items():
        assert (
            path.name in STATE_FILES
            or path.read_text().partition("\n[tui]")[0].strip() == text.strip()
        )
    assert not (towline.root / "home/.claude/settings.json").exists()


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_edits_that_a_sandbox_keeps_codex_from_committing_are_merged(towline, agent):
    session = Session(towline, agent)
    agent.on(
        "Write it",
        {"shell": "echo hi > hi.txt && git add -A && git commit -m Greet"},
        {"text": "{result}"},
    )
    session.say("Write it")
    session.reach("review")
    assert "Read-only file system" in str(towline.entries(session.key))

    limit = {"type": "usage_limit_reached", "code": "limit", "resets_at": int(time.time()) + 7200}
    agent.on("More", {"status": 429, "input": limit})
    session.say("More")
    session.reach("paused")
    assert abs(session.state()["resumes_at"] - limit["resets_at"]) < 60

    towline.cli("merge", session.key)
    assert (towline.root / "app/hi.txt").read_text() == "hi\n"


@pytest.mark.parametrize(
    "agent",
    ["claude", *(pytest.param(name, marks=MORE) for name in SET_UP if name != "claude")],
    indirect=True,
)
def test_a_conversation_changes_its_settings_and_outlasts_restarts(towline, agent):
    session = Session(towline, agent, "--permissions", "ask")
    key, worktree = session.key, session.worktree
    assert session.state()["version"]
    assert session.state()["usage"]["output_tokens"] == 20

    edit = {"write": {"path": str(worktree / "hi.txt"), "content": "hi\n"}}
    agent.on("Write it", edit, {"text": "Written."})
    session.say("Write it")
    session.reach("needs_you")
    towline.runner_process().kill()
    session.answer("+hi", "allow")
    session.reach("review")
    assert (worktree / "hi.txt").read_text() == "hi\n"

    towline.cli("configure", key, "--permissions", "all")
    if model := OTHER_MODELS.get(agent.name):
        towline.cli("configure", key, "--model", model)
    agent.on("Run it", {"shell": 'python3 -c \'open("ran.txt", "w")\''}, {"text": "Ran."})
    towline.post(f"tickets/{key}/send", text="Run it", images=[{"data": DOT}])
    session.reach("review")
    assert (worktree / "ran.txt").exists()
    assert not model or model.rpartition("/")[2] in str(agent.model.requests[-1])
    assert not model or model in session.state()["model"]

    towline.cli("configure", key, "--permissions", "plan")
    agent.on("Change it", {"write": {"path": str(worktree / "no.txt"), "content": "no\n"}})
    session.say("Change it")
    if session.reach("review", "stopped", "needs_you")["status"] == "needs_you":
        session.answer("no.txt", "deny")
        session.reach("review", "stopped")
    assert not (worktree / "no.txt").exists()

    agent.on("Ponder", {"text": "So far", "hold_until": str(towline.root / "never")})
    session.say("Ponder")
    until(lambda: "Ponder" in agent.last_request(), 60)
    towline.kill_everything()
    towline.up()
    session.reach("interrupted")
    agent.on("", {"text": "Going on."})
    towline.cli("resume", key)
    session.reach("review")
    assert agent.remembers("Change it")

    # The same conversation, in its own interface.
    towline.cli("configure", key, "--mode", "terminal")
    session.say("Which word?")
    session.reach("review")
    assert agent.remembers("Change it")


def keep_reading(viewer):
    with suppress(ConnectionClosed, TimeoutError):
        viewer.until(lambda: False)


@MORE
def test_a_terminal_is_followed_on_a_phone_and_when_a_person_types(towline, agent):
    session = Session(towline, agent, "--mode", "terminal", "--permissions", "all")
    key, worktree = session.key, session.worktree
    agent.on("Run it", {"shell": 'python3 -c \'open("ran.txt", "w")\''}, {"text": "Ran."})
    agent.on("Line 99", {"text": "Read.", "hold_until": str(towline.root / "go")})
    agent.on("Typed", {"text": "Seen.", "hold_until": str(towline.root / "on")})
    with Viewer(towline, towline.attempt(key)["session"], direct=True, size=(30, 44)) as viewer:
        viewer.until(lambda: viewer.size == (30, 44))
        threading.Thread(target=keep_reading, args=(viewer,), daemon=True).start()
        session.say("Run it")
        session.reach("review")
        assert (worktree / "ran.txt").exists()

        session.say("\n".join(f"Line {number}" for number in range(100)))
        until(lambda: "Line 99" in agent.last_request(), 60)
        assert towline.attempt(key)["status"] == "working"
        towline.release("go")
        session.reach("review")

        viewer.enter("\x1b[200~Typed\x1b[201~")
        until(lambda: "Typed" in towline.cli("logs", key))
        until(lambda: viewer.enter("\r") or towline.attempt(key)["status"] == "working")
        towline.release("on")
        session.reach("review")

        agent.on("Doomed", {"status": 400, "text": "trouble"})
        session.say("Doomed")
        session.reach("failed")
