"""Claude Code."""

import json

from towline_runner.agents.kit import TOKEN_VARIABLE
from towline_runner.agents.record import Agent, Plan, Sign, Tui, Wiring
from towline_runner.agents.skills import Skills
from towline_runner.keeper.files import LaunchFiles

_HOOKS: dict[str, Sign] = {
    "UserPromptSubmit": "prompt",
    "PreToolUse": "tool",
    "PostToolUse": "tool_done",
    "PostToolUseFailure": "tool_done",
    "Stop": "end",
    "StopFailure": "failure",
}


def _wire(plan: Plan) -> Wiring:
    kit = plan.kit
    headers = {"Authorization": f"Bearer ${{{TOKEN_VARIABLE}}}"}
    # Without alwaysLoad, their tools are hidden behind a search.
    servers = {
        name: {"type": "http", "url": url, "alwaysLoad": True, "headers": headers}
        for name, url in kit.servers.items()
    }
    arguments = [
        f"--mcp-config={json.dumps({'mcpServers': servers})}",
        *(f"--allowedTools=mcp__{name}" for name in servers),
        *["--strict-mcp-config"] * kit.only_these_servers,
        # The worktree's own settings can hold hooks, which are commands too.
        *["--tools=Read,Grep,Glob", "--setting-sources=user"] * kit.locked_down,
        "--disallowedTools=EnterWorktree,ExitWorktree",
        *("--append-system-prompt-file", str(plan.write("instructions.md", kit.instructions))),
    ]
    if plan.mode == "terminal":
        hooks = {
            event: [{"hooks": [{"type": "command", "command": LaunchFiles.hook_command(event)}]}]
            for event in _HOOKS
        }
        arguments += ["--settings", json.dumps({"hooks": hooks})]
    return Wiring(arguments, instructs=True)


AGENT = Agent(
    name="claude",
    label="Claude Code",
    command=["claude"],
    settings_paths=[".claude/"],
    command_folders=[".claude"],
    install="Run `npm install -g @anthropic-ai/claude-code`, then `claude` to sign in.",
    protocol="claude",
    api_keys=["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    endpoints=["ANTHROPIC_BASE_URL"],
    wire=_wire,
    skills=Skills(
        project=[".claude/skills/{name}/SKILL.md", ".claude/commands/{name}.md"],
        user=[".claude/skills/{name}/SKILL.md", ".claude/commands/{name}.md"],
        moved_by={".claude": "CLAUDE_CONFIG_DIR"},
        has_namespaces=True,
    ),
    terminal=Tui(
        new=["--session-id", "{conversation}"],
        resume=["--resume", "{conversation}"],
        model=["--model", "{model}"],
        # "all" is kept by answering each request, since its own bypass mode refuses to run as root.
        permissions={
            "plan": ["--permission-mode", "plan"],
            "ask": ["--permission-mode", "manual"],
            "edits": ["--permission-mode", "acceptEdits"],
            "all": ["--permission-mode", "acceptEdits"],
        },
        prompt=["--", "{prompt}"],
        dialog=r"(?i)(esc to (cancel|exit)|enter to (confirm|select|continue)).*\Z|^ +❯ \d\. ",
        approval=r"^─+\n(?:[^─\n].*\n)* Do you want to .*\n ❯ 1\. Yes$",
        busy=r"\A[◐◑◒◓⠁-⣿]|esc to interrupt.*\Z",
        ready=r"^─+.*\n❯",
        reply=r"^● ",
        failure=r"^∷ ((?!Interrupted).+(?:\n  \S.*)*)",
        interruption=r"^\W+Interrupted",
        clear="\x03",
        hooks=_HOOKS,
    ),
)
