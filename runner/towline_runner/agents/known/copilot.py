"""GitHub Copilot CLI."""

import json
from contextlib import suppress

from towline_runner.agents.kit import TOKEN_VARIABLE
from towline_runner.agents.record import Agent, Plan, Sign, Tui, Wiring
from towline_runner.agents.skills import Skills
from towline_runner.keeper.files import LaunchFiles

_HOOKS: dict[str, Sign] = {
    "userPromptSubmitted": "prompt",
    "preToolUse": "tool",
    "postToolUse": "tool_done",
    "errorOccurred": "error",
    "agentStop": "end",
}
_INSTRUCTIONS = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS"


def _wire(plan: Plan) -> Wiring:
    kit = plan.kit
    arguments = [f"--allow-tool={name}" for name in kit.servers]
    if kit.only_these_servers:
        arguments += ["--disable-builtin-mcps"]
        arguments += [f"--disable-mcp-server={name}" for name in _own_servers(plan)]
    if plan.mode == "terminal":
        headers = {"Authorization": f"Bearer ${{{TOKEN_VARIABLE}}}"}
        servers = {
            name: {"type": "http", "url": url, "tools": ["*"], "headers": headers}
            for name, url in kit.servers.items()
        }
        hooks = {e: [{"type": "command", "bash": LaunchFiles.hook_command(e)}] for e in _HOOKS}
        plan.write("plugin/plugin.json", json.dumps({"name": "towline"}))
        plugin = plan.write("plugin/hooks.json", json.dumps({"version": 1, "hooks": hooks})).parent
        arguments += ["--plugin-dir", str(plugin)]
        arguments += ["--additional-mcp-config", json.dumps({"mcpServers": servers})]
    ours = plan.write("instructions/towline.instructions.md", kit.instructions).parent
    folders = ",".join(filter(None, [plan.variables.get(_INSTRUCTIONS), str(ours)]))
    return Wiring(arguments, {_INSTRUCTIONS: folders}, instructs=True)


def _own_servers(plan: Plan) -> list[str]:
    names: list[str] = []
    own = plan.settings_folder("COPILOT_HOME", ".copilot") / "mcp-config.json"
    for file in (own, plan.worktree / ".mcp.json", plan.worktree / ".github/mcp.json"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            names += json.loads(file.read_bytes())["mcpServers"]
    return [name for name in names if name not in plan.kit.servers]


AGENT = Agent(
    name="copilot",
    label="Copilot CLI",
    command=["copilot"],
    settings_paths=[".copilot/", ".github/hooks/", ".github/mcp.json"],
    command_folders=[".github/agents", ".github/prompts", ".github/skills"],
    install="Run `npm install -g @github/copilot`, then `copilot login`.",
    protocol="acp",
    conversation_arguments=["--acp"],
    error_prefix="Error: ",
    cumulative_usage=True,
    wire=_wire,
    skills=Skills(
        project=[".github/skills/{name}/SKILL.md"],
        user=[".copilot/skills/{name}/SKILL.md"],
        moved_by={".copilot": "COPILOT_HOME"},
    ),
    terminal=Tui(
        new=["--session-id", "{conversation}"],
        resume=["--resume={conversation}"],
        model=["--model", "{model}"],
        permissions={"plan": ["--plan"], "all": ["--allow-all"]},
        prompt=["--interactive={prompt}"],
        dialog=r"(?i)^│.*(enter to (select|confirm)|esc to cancel)|^│ ❯ \d\. ",
        approval=r"^╭─+╮\n(?:│.*\n)*?│ Do you want to .*\n(?:│.*\n)*?│ ❯ 1\. Yes",
        busy=r"esc (esc )?(interrupt|cancel).*\Z",
        ready=r"^❯",
        reply=r"^ ● (?!Operation cancelled)",
        failure=r"^ ✗ (.+)",
        interruption=r"^ ● Operation cancelled",
        interrupt=["\x03"],
        hooks=_HOOKS,
    ),
)
