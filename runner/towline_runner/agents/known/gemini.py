"""Gemini CLI."""

import json
from pathlib import Path

from towline_runner.agents.record import Agent, Plan, Tui, Wiring
from towline_runner.agents.skills import Places, Skills

# Gemini may make these, and they belong with the user's other data.
_SHARED_FOLDERS = ("tmp", "history")


def _wire(plan: Plan) -> Wiring:
    kit = plan.kit
    rules = "".join(
        f'[[rule]]\nmcpName = {json.dumps(name)}\ntoolName = "*"\n'
        'decision = "allow"\npriority = 100\n'
        for name in kit.servers
    )
    own = Path(plan.variables.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    # Naming any policy keeps it from looking for the user's.
    policies = [own / "policies", plan.write("policy.toml", rules)]
    arguments = [f"--policy={path}" for path in policies if path.exists()]
    if kit.only_these_servers:
        arguments.append(f"--allowed-mcp-server-names={','.join(kit.servers) or 'none'}")
    if plan.mode == "conversation":
        return Wiring(arguments)
    return Wiring(arguments, {"GEMINI_CLI_HOME": str(_home_with_kit(plan, own))}, instructs=True)


def _home_with_kit(plan: Plan, own: Path) -> Path:
    """No flag names an MCP server. So it gets links to the user's files, and one more extension."""
    headers = {"Authorization": f"Bearer {plan.kit.token}"}
    servers = {name: {"httpUrl": url, "headers": headers} for name, url in plan.kit.servers.items()}
    extension = {"name": "towline", "version": "1.0.0", "mcpServers": servers}
    plan.write("gemini/.gemini/extensions/towline/gemini-extension.json", json.dumps(extension))
    plan.write("gemini/.gemini/extensions/towline/GEMINI.md", plan.kit.instructions)
    for name in _SHARED_FOLDERS:
        (own / name).mkdir(parents=True, exist_ok=True)
    home = plan.folder / "gemini"
    for target in (*own.glob("*"), *own.glob("extensions/*"), own.parent / ".agents"):
        link = home / target.relative_to(own.parent)
        if target.exists() and not (link.exists() or link.is_symlink()):
            link.symlink_to(target)
    return home


AGENT = Agent(
    name="gemini",
    label="Gemini CLI",
    command=["gemini"],
    settings_paths=[".gemini/"],
    command_folders=[".gemini"],
    install="Run `npm install -g @google/gemini-cli`, then `gemini` to sign in.",
    protocol="acp",
    conversation_arguments=["--acp", "--skip-trust"],
    wire=_wire,
    skills=Skills(
        project=[".gemini/commands/{name}.toml"],
        user=[".gemini/commands/{name}.toml"],
        taken_up=Places(
            project=[".gemini/skills/{name}/SKILL.md"], user=[".gemini/skills/{name}/SKILL.md"]
        ),
        moved_by={".": "GEMINI_CLI_HOME"},
        has_namespaces=True,
        modes=["terminal"],
    ),
    # Every message is typed, since a login dialog loses a prompt that is given as an argument.
    terminal=Tui(
        arguments=["--skip-trust"],
        new=["--session-id", "{conversation}"],
        resume=["--resume", "{conversation}"],
        model=["--model", "{model}"],
        permissions={
            "plan": ["--approval-mode", "plan"],
            "ask": ["--approval-mode", "default"],
            "edits": ["--approval-mode", "auto_edit"],
            "all": ["--approval-mode", "yolo"],
        },
        dialog=r"\A.*Action Required|^│ +● +\d+\. |(?i:enter to (select|submit))",
        approval=r"^│ \? .*\n(?:│.*\n)*?│ ● 1\. Allow once",
        busy=r"\A✦|\(esc to cancel, \d|^. Resuming session|^  Queued \(press",
        ready=r"^ [>*] +Type your message",
        reply=r"^✦ ",
        failure=r"^✕ (.+(?:\n  \S.*)*)",
        interruption=r"^ℹ Request cancelled",
        clear="\x03",
    ),
)
