"""OpenCode."""

import json
from contextlib import suppress
from typing import Any

from towline_runner.agents.kit import TOKEN_VARIABLE
from towline_runner.agents.record import Agent, Plan, Tui, Wiring
from towline_runner.agents.skills import Places, Skills
from towline_runner.keeper.files import LaunchFiles

_SETTINGS = "OPENCODE_CONFIG_CONTENT"

# It has plugins in the place of hooks. This one speaks as the other agents' hooks do.
_PLUGIN = """\
import { execFileSync } from "node:child_process";

const helpers = new Set();
const tell = (sign, session_id, fields) => {
  if (helpers.has(session_id)) return;
  const input = JSON.stringify({ session_id, ...fields });
  execFileSync("sh", ["-c", `${%s} ${sign}`], { input });
};

export const Towline = async () => ({
  "chat.message": async ({ sessionID }, { parts }) =>
    tell("prompt", sessionID, { prompt: parts.find((part) => part.text)?.text }),
  "tool.execute.before": async ({ sessionID, tool }, { args }) =>
    tell("tool", sessionID, { tool_name: tool, tool_input: args }),
  "tool.execute.after": async ({ sessionID }) => tell("tool_done", sessionID),
  event: async ({ event: { type, properties: { sessionID, info, error, reply } } }) => {
    if (type === "session.created" && info.parentID) helpers.add(info.id);
    if (type === "session.idle") tell("end", sessionID);
    if (error?.name === "MessageAbortedError" || reply === "reject") tell("interrupt", sessionID);
    else if (type === "session.error") tell("error", sessionID, { error: error?.data ?? error });
  },
});
"""


def _wire(plan: Plan) -> Wiring:
    kit = plan.kit
    settings: dict[str, Any] = {}
    with suppress(ValueError, TypeError):
        settings |= json.loads(plan.variables.get(_SETTINGS, ""))
    # Left to itself, it asks about nothing. The last rule that matches wins.
    rules = {"*_*": "deny"} if kit.only_these_servers else {}
    rules |= dict.fromkeys(("edit", "bash", "webfetch", "external_directory", "doom_loop"), "ask")
    settings["permission"] = rules | {f"{name}_*": "allow" for name in kit.servers}
    instructions = plan.write("instructions.md", kit.instructions)
    settings["instructions"] = [*settings.get("instructions", []), str(instructions)]
    if plan.mode == "terminal":
        plugin = plan.write("plugin.js", _PLUGIN % json.dumps(LaunchFiles.hook_command()))
        settings["plugin"] = [*settings.get("plugin", []), plugin.as_uri()]
        headers = {"Authorization": f"Bearer {{env:{TOKEN_VARIABLE}}}"}
        settings["mcp"] = settings.get("mcp", {}) | {
            name: {"type": "remote", "url": url, "oauth": False, "headers": headers}
            for name, url in kit.servers.items()
        }
    return Wiring([], {_SETTINGS: json.dumps(settings)}, instructs=True)


AGENT = Agent(
    name="opencode",
    label="OpenCode",
    command=["opencode"],
    settings_paths=[".opencode/", "opencode.json"],
    command_folders=[".opencode", ".config/opencode"],
    install="Run `npm install -g opencode-ai`, then `opencode auth login`.",
    protocol="acp",
    conversation_arguments=["acp"],
    wire=_wire,
    skills=Skills(
        project=[".opencode/commands/{name}.md", ".opencode/command/{name}.md"],
        user=[".config/opencode/commands/{name}.md", ".config/opencode/command/{name}.md"],
        taken_up=Places(
            project=[".opencode/skills/{name}/SKILL.md"],
            user=[".config/opencode/skills/{name}/SKILL.md"],
        ),
        moved_by={".config": "XDG_CONFIG_HOME"},
    ),
    # Its --prompt is ignored on resuming, so every message is typed.
    terminal=Tui(
        resume=["--session", "{conversation}"],
        model=["--model", "{model}"],
        permissions={"plan": ["--agent", "plan"]},
        # A narrow screen cuts the line of hints short.
        dialog=r"⇆ select|enter (confirm|submit)|esc dismiss|\S {3,}esc$",
        approval=r"△ Permission required\n(?:.*\n)*?.*Allow once",
        busy=r"esc (again to )?interrupt",
        ready=r"^ +╹▀+",
        allow="\r",
        interrupt=["\x1b", "\x1b"],
        hooks={
            "prompt": "prompt",
            "tool": "tool",
            "tool_done": "tool_done",
            "error": "error",
            "interrupt": "interrupt",
            "end": "end",
        },
    ),
)
