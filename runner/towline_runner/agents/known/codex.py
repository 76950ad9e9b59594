"""Codex."""

import json
import subprocess
import threading
import tomllib
from contextlib import suppress
from typing import Any

from towline_runner.agents.kit import TOKEN_VARIABLE
from towline_runner.agents.record import Agent, Plan, Sign, Tui, Wiring
from towline_runner.agents.skills import Skills
from towline_runner.keeper.files import LaunchFiles

_HOOKS: dict[str, Sign] = {
    "UserPromptSubmit": "prompt",
    "PreToolUse": "tool",
    "PostToolUse": "tool_done",
    "Stop": "end",
    "Interrupt": "interrupt",
}
_LISTING_SECONDS = 20


def _wire(plan: Plan) -> Wiring:
    settings: dict[str, object] = {
        # Otherwise it asks, or marks the repository as trusted in the user's own config.toml.
        "projects": {str(plan.repository): {"trust_level": "trusted"}},
        "developer_instructions": plan.kit.instructions,
    }
    own = _own_servers(plan)
    for name, server in own.items():
        if plan.kit.only_these_servers or name in plan.kit.servers:
            # It checks each entry's transport, also that of one which only switches another off.
            unused = {"url": "http://unused.invalid"} if "url" in server else {"command": "false"}
            settings[f"mcp_servers.{name}"] = unused | {"enabled": False}
    for name, url in plan.kit.servers.items():
        # It would merge two of one name, as when the user has added `towline mcp` themselves.
        settings[f"mcp_servers.{name}{'-session' * (name in own)}"] = {
            "url": url,
            "bearer_token_env_var": TOKEN_VARIABLE,
            "default_tools_approval_mode": "approve",
            # Otherwise the first turn begins without the tools of a server that is still starting.
            "required": True,
            "startup_timeout_sec": 30,
        }
    if plan.mode == "terminal":
        for event in _HOOKS:
            command = {"type": "command", "command": LaunchFiles.hook_command(event)}
            settings[f"hooks.{event}"] = [{"hooks": [command]}]
        settings["hooks.state"] = _trust_in_our_hooks(plan, settings)
    return Wiring(_flags(settings), instructs=True)


def _own_servers(plan: Plan) -> dict[str, dict[str, object]]:
    servers: dict[str, dict[str, object]] = {}
    for folder in (plan.settings_folder("CODEX_HOME", ".codex"), plan.worktree / ".codex"):
        with suppress(OSError, ValueError):
            servers |= tomllib.loads((folder / "config.toml").read_text()).get("mcp_servers", {})
    return servers


def _trust_in_our_hooks(plan: Plan, settings: dict[str, object]) -> dict[str, object]:
    """Codex runs a hook only if told its hash. Its flag to skip that would trust anyone's."""
    ours = {LaunchFiles.hook_command(event) for event in _HOOKS}
    return {
        hook["key"]: {"trusted_hash": hook["currentHash"]}
        for hook in _listed_hooks(plan, settings)
        if hook.get("command") in ours
    }


def _listed_hooks(plan: Plan, settings: dict[str, object]) -> list[dict[str, Any]]:
    frames = (
        {
            "id": 1,
            "method": "initialize",
            "params": {"clientInfo": {"name": "towline", "version": ""}},
        },
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(plan.worktree)]}},
    )
    with subprocess.Popen(
        [*plan.agent.command, "app-server", *_flags(settings)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=plan.variables,
        cwd=plan.worktree,
        text=True,
    ) as server:
        assert server.stdin and server.stdout  # noqa: PT018
        deadline = threading.Timer(_LISTING_SECONDS, server.terminate)
        deadline.start()
        try:
            # Without hooks, its status still comes from the screen.
            with suppress(OSError, ValueError, LookupError, StopIteration):
                print(*map(json.dumps, frames), sep="\n", file=server.stdin, flush=True)
                answer = next(f for f in map(json.loads, server.stdout) if f.get("id") == 2)
                return list(answer["result"]["data"][0]["hooks"])
            return []
        finally:
            deadline.cancel()
            server.terminate()


def _flags(settings: dict[str, object]) -> list[str]:
    return [part for key, value in settings.items() for part in ("-c", f"{key}={_toml(value)}")]


def _toml(value: object) -> str:
    """On one line. JSON spells texts and truth values as TOML does."""
    if isinstance(value, dict):
        return f"{{{','.join(f'{_toml(key)}={_toml(item)}' for key, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


AGENT = Agent(
    name="codex",
    label="Codex",
    command=["codex"],
    settings_paths=[".codex/"],
    command_folders=[".codex"],
    install="Run `npm install -g @openai/codex`, then `codex` to sign in.",
    protocol="codex",
    conversation_arguments=["app-server"],
    api_keys=["OPENAI_API_KEY", "CODEX_API_KEY"],
    endpoints=["OPENAI_BASE_URL"],
    wire=_wire,
    skills=Skills(
        project=[".agents/skills/{name}/SKILL.md", ".codex/skills/{name}/SKILL.md"],
        user=[".agents/skills/{name}/SKILL.md", ".codex/skills/{name}/SKILL.md"],
        moved_by={".codex": "CODEX_HOME"},
        call="${name}",
    ),
    terminal=Tui(
        # A plain launch starts a shared server that outlives the terminal.
        arguments=["--no-daemon"],
        resume=["resume", "{conversation}"],
        model=["--model", "{model}"],
        permissions={
            "plan": ["--sandbox", "read-only", "--ask-for-approval", "never"],
            "ask": ["--sandbox", "read-only", "--ask-for-approval", "on-request"],
            "edits": ["--sandbox", "workspace-write", "--ask-for-approval", "on-request"],
            "all": ["--sandbox", "danger-full-access", "--ask-for-approval", "never"],
        },
        prompt=["--", "{prompt}"],
        dialog=r"(?i)\A.*Action Required|(enter to (confirm|continue|submit)|esc to cancel).*\Z",
        approval=r"^ +Would you like to .*\n(?:.*\n)*?› 1\. Yes, proceed \(y\)",
        busy=r"\A[⠁-⣿]|esc to interrupt",
        ready=r"^› ",
        reply=r"^• ",
        failure=r"^■ ((?!Conversation interrupted).+(?:\n[^›\s].*)*)",
        interruption=r"^■ Conversation interrupted",
        allow="y",
        hooks=_HOOKS,
    ),
)
