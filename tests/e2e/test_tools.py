"""Towline's tools, from a real session."""

import asyncio
import json

import httpx2
import pytest
from mcp import Client, StdioServerParameters

from tests.support.mcp_client import Agent
from tests.support.waiting import until


def test_claude_plays_its_persona_calls_tools_and_hears_the_answer(towline, claude):
    towline.cli("instructions", "--project", "app", "--set", "Never touch vendor/.")
    towline.cli("project", "set", "APP", "agent_tickets=add")
    claude.on("The user answers", {"text": "Going with it"})
    claude.on(
        "Plan the move",
        {"tool": "create_tickets", "input": {"tickets": [{"title": "Pack"}, {"title": "Drive"}]}},
        {"tool": "comment", "input": {"text": "Split in **two**"}},
        {"tool": "ask_user", "input": {"question": "Which day?", "choices": ["Monday"]}},
        {"text": "Asked"},
    )
    key = towline.add_ticket("Plan the move")
    towline.cli("start", key, "--persona", "PM")
    until(lambda: towline.entries(key)[-1:] == [("agent", "Asked")], timeout=60)
    assert towline.reach(key, "needs_you")["detail"] == "Which day?"
    assert [t["title"] for t in towline.json("ticket", "list")][1:] == ["Pack", "Drive"]
    assert "PM on APP-1, for " in towline.cli("ticket", "comments", key)
    assert "1. Monday" in towline.cli("inbox")

    towline.cli("answer", key, "Any day but Monday")
    towline.cli("wait", key)
    assert towline.entries(key)[-2:] == [
        ("user", "You asked: Which day?\n\nThe user answers: Any day but Monday"),
        ("agent", "Going with it"),
    ]
    system = json.dumps([r["body"].get("system") for r in claude.model.requests if r["body"]])
    assert "Your role: PM" in system
    assert "Never touch vendor/." in system


PLAIN = """
env > env; echo "My token is $TOWLINE_TOKEN"
towline ticket show --json > ticket.json
towline ticket comment "$TOWLINE_TICKET" "I hold $TOWLINE_TOKEN"
towline ticket add "Found a bug"
for command in "merge APP-1" "answer APP-1 allow" "trust --yes" token "persona reset coder"; do
    towline $command 2>> refusals && echo "$command" >> allowed
done
touch ready; await restarted
towline ticket list > list
"""


@pytest.mark.laptop_only
def test_a_sessions_token_reaches_its_tools_alone_stays_on_the_machine_and_dies(instance, repo):
    instance.env["TOWLINE_SERVER_SECRET"] = "marker-of-the-server"
    towline = instance.up()
    towline.add_project(repo)
    key = towline.add_ticket("Mine", "The body")
    towline.cli("start", key, "--agent", towline.add_agent("plain", PLAIN))
    tree = towline.worktree(key)
    until((tree / "ready").exists)
    env = (tree / "env").read_text()
    runners = json.loads((towline.home / "runner/login.json").read_text())["token"]
    assert not any(secret in env for secret in ("marker-of-the-server", towline.token, runners))
    assert json.loads((tree / "ticket.json").read_text())["body"] == "The body"
    assert not (tree / "allowed").exists()
    assert len((tree / "refusals").read_text().splitlines()) == 5

    variables = dict(line.split("=", 1) for line in env.splitlines() if "=" in line)
    token, door = variables["TOWLINE_TOKEN"], variables["TOWLINE_MCP_URL"]
    bearer = {"Authorization": f"Bearer {token}"}
    assert towline.api.get("projects", headers=bearer).status_code == 401
    assert towline.api.post("mcp", headers=bearer).status_code == 401
    agent = Agent(door, bearer)
    tools = agent.tools()

    # With the server away, an agent that starts still learns of its tools.
    towline.down()
    runner = towline.start_runner(wait=False)
    until(lambda: _status(door, {}) == 403)
    assert agent.tools() == tools
    towline.up("--no-runner")
    towline.release("restarted")
    towline.reach(key, "review")
    assert "Found a bug" in (tree / "list").read_text()
    assert "I hold [secret:session-token]" in towline.cli("ticket", "comments", key)
    assert "My token is [secret:session-token]" in towline.cli("logs", key)

    towline.cli("abandon", key)
    assert _status(door, bearer) == 403
    runner.terminate()
    uploaded = [path for path in (towline.home / "server").rglob("*") if path.is_file()]
    assert not any(token.encode() in path.read_bytes() for path in uploaded)


def _status(door, headers):
    try:
        return httpx2.post(door, json={}, headers=headers, trust_env=False).status_code
    except httpx2.ConnectError:
        return None


@pytest.mark.laptop_only
def test_an_outside_agent_connects_over_stdio(towline):
    async def work():
        server = StdioServerParameters(command=str(towline.command), args=["mcp"], env=towline.env)
        async with Client(server) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            await client.call_tool("create_ticket", {"title": "From outside"})
            return names, await client.call_tool("read_ticket", {"key": "APP-9"})

    names, missing = asyncio.run(work())
    assert "search_tickets" in names
    assert missing.is_error
    assert towline.get("tickets/APP-1")["title"] == "From outside"


@pytest.mark.laptop_only
def test_a_locked_down_claude_reports_but_gets_no_secrets_shell_or_web(towline, claude, repo):
    (repo / ".env").write_text("KEY=made-up\n")
    (repo / ".gitignore").write_text(".env\n")
    towline.cli("project", "init", repo, "--yes")
    assert ".env" in (repo / ".towline/project.toml").read_text()
    claude.on(
        "A report",
        {"tool": "comment", "input": {"text": "Looks like noise"}},
        {"text": "Done"},
    )
    key = towline.add_ticket("A report")
    towline.cli("start", key, "--persona", "triage")
    towline.reach(key, "review")
    assert {path.name for path in towline.worktree(key).iterdir()} == {
        ".git",
        "README.md",
        "app.txt",
    }
    assert towline.get(f"tickets/{key}/comments")["items"][0]["text"] == "Looks like noise"
    offered = {tool["name"] for tool in json.loads(claude.last_request())["tools"]}
    own = {name for name in offered if not name.startswith("mcp__")} - {"DeferredToolPlaceholder"}
    assert own == {"Read", "Grep", "Glob"}
