"""Each real agent CLI with the team's MCP servers, those of its own settings, and secrets."""

# ruff: noqa: F811 - the imported fixtures are also parameters

import json
from pathlib import Path

import pytest

from tests.e2e.test_real_agents import MORE, Session, agent, towline  # noqa: F401
from tests.support.agents import SET_UP
from tests.support.mcp_server import COMMAND
from tests.support.waiting import until

pytestmark = [pytest.mark.laptop_only, pytest.mark.timeout(400)]

VALUE = "npm_Zk81LmQp02xVbT7r"
WAYS = [
    pytest.param(name, mode, marks=[] if (name, mode) == ("claude", "conversation") else MORE)
    for name in SET_UP
    for mode in ("conversation", "terminal")
]


def give_own_server(agent, home, name, command):
    """In the agent's own settings, as its `mcp add` would."""
    server = {"command": command[0], "args": command[1:]}
    if agent.name == "codex":
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in server.items())
        with (home / ".codex/config.toml").open("a") as file:
            file.write(f"\n[mcp_servers.{name}]\n{lines}")
        return
    path, key = next(iter(agent.settings)), "mcpServers"
    if agent.name == "opencode":
        key, server = "mcp", {"type": "local", "command": command}
    elif agent.name == "copilot":
        path, server = home / ".copilot/mcp-config.json", server | {"type": "local", "tools": ["*"]}
    settings = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(settings | {key: settings.get(key, {}) | {name: server}}))


@pytest.mark.parametrize(("agent", "mode"), WAYS, indirect=["agent"])
def test_the_teams_server_replaces_the_agents_own_and_a_secret_is_used_by_name(
    towline, agent, mode
):
    # Two have the names of those that the session is given.
    own = {"private": COMMAND, "notes": COMMAND, "towline": [str(towline.command), "mcp"]}
    for name, command in own.items():
        give_own_server(agent, Path(towline.env["HOME"]), name, command)

    def prepare():
        towline.cli("secret", "set", "NPM", input=VALUE)
        towline.cli("mcp", "add", "notes", "--env", "NOTES_KEY={{secret.NPM}}", "--", *COMMAND)
        towline.cli("mcp", "set", "notes", "whoami=allow", "delete_all=block")
        towline.cli("mcp", "only", "on")

    session = Session(towline, agent, "--mode", mode, prepare=prepare)

    def is_offered():
        session.say("Add a greeting")
        return session.reach("review") and "whoami" in agent.last_request()

    if (agent.name, mode) == ("claude", "terminal"):  # It begins while its servers still start.
        until(is_offered, 60)
    agent.on("Who is it", {"tool": "whoami"}, {"text": "That one."})
    session.say("Who is it?")
    session.reach("review")
    assert "key=[secret:NPM]" in agent.last_request(), towline.cli("logs", session.key)
    assert "delete_all" not in agent.last_request()

    until(lambda: towline.get("runners")[0]["secrets"] == ["NPM"])
    command = {"command": "echo sent $NPM", "secrets": ["NPM"]}
    file = {"path": ".npmrc", "content": "token={{secret.NPM}}"}
    for tool, given, result in (
        ("run_with_secrets", command, "sent [secret:NPM]"),
        ("write_secret_file", file, ".npmrc is written"),
    ):
        message = f"Go on to step {len(agent.model.requests)}"
        agent.on(message, {"tool": "list_secrets"}, {"tool": tool, "input": given}, {"text": "Ok."})
        agent.on("From Towline", {"text": "Done."})
        session.say(message)
        (item,) = until(
            lambda: [i for i in towline.get("inbox")["items"] if "NPM" in i["title"]], 60
        )
        towline.cli("answer", item["id"], "allow")
        until(lambda result=result: result in agent.last_request(), 60)
        session.reach("review")
    assert (session.worktree / ".npmrc").read_text() == f"token={VALUE}"

    assert VALUE not in json.dumps([request["body"] for request in agent.model.requests])
    processes = towline.agent_processes()
    (token,) = {process.environ().get("TOWLINE_TOKEN") for process in processes} - {None}
    assert not any(token in " ".join(process.cmdline()) for process in processes)
