"""What the scripted model replies, whatever the wire format.

A script is a JSON list of turns. A turn answers the user message that contains
its ``when`` text; each of its ``steps`` is one model reply::

    [{"when": "add a greeting",
      "steps": [{"text": "On it.", "write": {"path": "hi.txt", "content": "hi\\n"}},
                {"shell": "git add -A && git commit -m 'Add greeting'"},
                {"tool": "get_ticket", "input": {"key": "T-1"}},
                {"text": "Done: {result}"}]}]

A step has any of ``text`` (``{result}`` becomes the last tool result) and
``hold_until`` (a path: the stream stalls after its first text until that file
exists, to test streaming, interrupts and crashes in mid-turn), plus at most one of:

    shell   a command for whichever shell tool the agent offers; ``input`` adds
            arguments to that call
    write   a new file, through the agent's own file tool; use an absolute path
            for agents that demand one
    tool    any offered tool whose name ends with this text (agents prefix MCP
            tools differently), with ``input`` as its arguments
    status  fail the request with this HTTP status, ``text`` being the message,
            ``input`` more fields of the error, and ``headers`` those of the answer

A step without a tool call ends the turn. The server keeps no cursor: it takes
the newest user message that matches some ``when`` (first match in the script;
``""`` matches all) and counts the tool results after it to pick the step. So
retries, resumed conversations and parallel agents need no reset, but every
prompt should match a turn, or an earlier turn's last step is repeated. Requests
that offer no tools (titles, summaries) get a fixed short reply. Every reply
reports 100 input and 20 output tokens.
"""

import json
import shlex
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]

SIDE_REPLY = "Scripted session"
NO_MATCH = "scripted_model: no turn matches this prompt"


# The script


@dataclass(frozen=True)
class Step:
    text: str = ""
    hold_until: str | None = None
    shell: str | None = None
    write: dict[str, str] | None = None
    tool: str | None = None
    input: Json = field(default_factory=dict)
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if sum(x is not None for x in (self.shell, self.write, self.tool, self.status)) > 1:
            raise ValueError("a step takes only one of shell, write, tool and status")
        if self.write is not None and set(self.write) != {"path", "content"}:
            raise ValueError("write takes exactly path and content")


@dataclass(frozen=True)
class Turn:
    when: str
    steps: Sequence[Step]


def parse_script(data: Sequence[Json]) -> list[Turn]:
    """Build turns from the JSON form; raises ValueError if it is malformed."""
    try:
        return [Turn(t["when"], [Step(**s) for s in t["steps"]]) for t in data]
    except (KeyError, TypeError) as error:
        raise ValueError(f"malformed script: {error!r}") from error


# Choosing a reply, whatever the wire format


@dataclass(frozen=True)
class Tool:
    name: str
    kind: str = "function"
    namespace: str | None = None


@dataclass
class Conversation:
    history: list[tuple[Literal["user", "result"], str]] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)


@dataclass(frozen=True)
class Call:
    tool: Tool
    arguments: Json
    id: str = field(default_factory=lambda: new_id("call"))


@dataclass(frozen=True)
class Reply:
    text: str = ""
    call: Call | None = None
    hold_until: str | None = None
    failure: Step | None = None


SHELL_TOOLS: dict[str, Callable[[str], Json]] = {
    "Bash": lambda c: {"command": c},  # Claude Code
    "exec_command": lambda c: {"cmd": c},  # Codex
    "shell_command": lambda c: {"command": c},  # Codex, some models
    "run_shell_command": lambda c: {"command": c},  # Gemini CLI
    "bash": lambda c: {"command": c, "description": "Scripted command"},  # OpenCode, Copilot
}
WRITE_TOOLS: dict[str, Callable[[str, str], Json]] = {
    "Write": lambda p, c: {"file_path": p, "content": c},  # Claude Code
    "write_file": lambda p, c: {"file_path": p, "content": c},  # Gemini CLI
    "write": lambda p, c: {"filePath": p, "content": c},  # OpenCode
    "create": lambda p, c: {"path": p, "file_text": c},  # Copilot
    "apply_patch": lambda p, c: {"input": _add_file_patch(p, c)},  # Codex
}


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _add_file_patch(path: str, content: str) -> str:
    lines = "".join(f"+{line}\n" for line in content.splitlines())
    return f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"


def _code_mode_source(step: Step) -> str | None:
    """Current Codex models reach tools only through JavaScript given to ``exec``."""
    argument: Json | str
    if step.write is not None:
        name, argument = "apply_patch", _add_file_patch(**step.write)
    elif step.shell is not None:
        name, argument = "exec_command", {"cmd": step.shell} | step.input
    elif step.tool is not None:
        name, argument = step.tool, step.input
    else:
        return None
    return (
        '// @exec: {"yield_time_ms": 900000}\n'
        f"const tool = ALL_TOOLS.find(t => t.name.endsWith({json.dumps(name)}));\n"
        f"if (!tool) throw new Error({json.dumps(f'scripted_model: no {name} tool')});\n"
        f"text(await tools[tool.name]({json.dumps(argument)}));"
    )


def _make_call(step: Step, tools: Sequence[Tool]) -> Call | None:
    """Translate a step to one of the offered tools; LookupError if none fits."""
    code_tool = next((t for t in tools if (t.name, t.kind) == ("exec", "custom")), None)
    if code_tool and all(t.name != step.tool for t in tools):
        source = _code_mode_source(step)
        return Call(code_tool, {"input": source}) if source else None
    command = step.shell
    if step.write is not None:
        path, content = step.write["path"], step.write["content"]
        for tool in tools:
            if tool.name in WRITE_TOOLS:
                return Call(tool, WRITE_TOOLS[tool.name](path, content))
        command = f"printf %s {shlex.quote(content)} > {shlex.quote(path)}"
    if command is not None:
        for tool in tools:
            if tool.name in SHELL_TOOLS:
                return Call(tool, SHELL_TOOLS[tool.name](command) | step.input)
        raise LookupError("shell")
    if step.tool is not None:
        if matching := [tool for tool in tools if tool.name.endswith(step.tool)]:
            return Call(min(matching, key=lambda tool: len(tool.name)), step.input)
        raise LookupError(step.tool)
    return None


def choose_reply(script: Sequence[Turn], conversation: Conversation) -> Reply:
    if not conversation.tools:
        return Reply(SIDE_REPLY)
    results: list[str] = []  # newest first
    for kind, text in reversed(conversation.history):
        if kind == "result":
            results.append(text)
        elif turn := next((t for t in script if t.when in text), None):
            break
    else:
        return Reply(NO_MATCH)
    if len(results) >= len(turn.steps):
        return Reply("Done.")
    step = turn.steps[len(results)]
    try:
        call = _make_call(step, conversation.tools)
    except LookupError as missing:
        offered = ", ".join(tool.name for tool in conversation.tools)
        return Reply(f"scripted_model: no {missing} tool among: {offered}")
    text = step.text.replace("{result}", results[0] if results else "")
    return Reply(text, call, step.hold_until, step if step.status else None)
