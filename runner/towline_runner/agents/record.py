"""All that Towline knows of one agent. The built-in ones and a user's files have the same shape."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from re import Pattern
from typing import Literal

from pydantic import ConfigDict, Field

from towline.protocol.base import Billing, Mode, Model, Permissions
from towline_runner.agents.kit import Kit
from towline_runner.agents.skills import Skills

Sign = Literal["prompt", "tool", "tool_done", "error", "end", "failure", "interrupt"]


class Tui(Model):
    """How to launch an agent's own interface, and how to read its screen.

    The patterns are searched for in the window's title and the last lines of the screen.
    """

    model_config = ConfigDict(extra="forbid")

    arguments: list[str] = []
    new: list[str] = []
    """For a new conversation. Here and in `resume`, {conversation} stands for its id."""
    resume: list[str] | None = None
    model: list[str] = []
    permissions: dict[Permissions, list[str]] = {}
    prompt: list[str] | None = None
    """With {prompt}; last on the line. Without it, the first message is typed like any other."""

    dialog: Pattern[str] | None = None
    approval: Pattern[str] | None = None
    """All of a dialog that asks to use a tool."""
    busy: Pattern[str] | None = None
    ready: Pattern[str] | None = None
    """Without it, the agent counts as ready once its screen has stood still for `quiet_seconds`."""
    quiet_seconds: float = Field(default=10, gt=0)
    reply: Pattern[str] | None = None
    failure: Pattern[str] | None = None
    interruption: Pattern[str] | None = None
    """Of these three, the one that is lowest on the screen says how a turn ended."""

    allow: str = "1"
    deny: str = "\x1b"
    interrupt: list[str] = ["\x1b"]
    clear: str = ""
    """Empties the input box, in which an interrupt may have left the last message."""
    hooks: dict[str, Sign] = {}


class Attachment(Model):
    id: str
    path: Path
    media_type: str


class Message(Model):
    text: str
    images: list[Attachment] = []
    is_task: bool = False
    """It has the agent do a workflow's step."""


@dataclass(frozen=True)
class Plan:
    """One launch of an agent."""

    agent: Agent
    mode: Mode
    kit: Kit
    repository: Path
    worktree: Path
    folder: Path
    """The session's own, for files that the agent is pointed at."""
    permissions: Permissions
    model: str | None
    conversation: str
    resume: bool
    variables: dict[str, str]
    """The environment that it will have, before its wiring."""

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def settings_folder(self, variable: str, default: str) -> Path:
        return Path(self.variables.get(variable) or Path.home() / default)


@dataclass(frozen=True)
class Wiring:
    """What hands an agent its kit and its hooks, for one launch and with no change to its files."""

    arguments: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    instructs: bool = False
    """If not, the instructions go before the first message."""


class Agent(Model):
    model_config = ConfigDict(extra="forbid")

    name: str
    label: str
    extends: str | None = None
    """The built-in agent that it is a variant of."""
    command: list[str] = Field(min_length=1)
    arguments: list[str] = []
    env: dict[str, str] = {}
    model: str | None = None
    protocol: Literal["claude", "codex", "acp"] | None = None
    conversation_arguments: list[str] = []
    error_prefix: str | None = None
    """How a last reply starts if it is really an error."""
    cumulative_usage: bool = False
    skills: Skills | None = None
    settings_paths: list[str] = []
    """Where a project holds its settings. An edit there could grant it anything, so it asks."""
    command_folders: list[str] = []
    """Where tools install commands for it, which projects often leave untracked."""
    terminal: Tui | None = None
    """With neither this nor a protocol, it is a plain program whose exit ends its turn."""
    api_keys: list[str] = []
    """Variables that would have it bill an API account, and not the user's subscription."""
    endpoints: list[str] = []
    """Variables that aim it at another provider, which shows that the key is meant."""
    billing: Billing | None = None
    install: str = ""
    tried: bool = True
    wire: Callable[[Plan], Wiring] = lambda plan: Wiring()

    @property
    def modes(self) -> list[Mode]:
        modes: list[Mode] = ["conversation"] if self.protocol else []
        return [*modes, "terminal"] if self.terminal or not modes else modes

    @property
    def is_plain(self) -> bool:
        return self.protocol is None and self.terminal is None

    def can_only_read(self, mode: Mode | None) -> bool:
        """Whether anything holds it to `plan`. A mode that it lacks counts as its usual one."""
        if self.terminal and (mode == "terminal" or not self.protocol):
            return "plan" in self.terminal.permissions
        return self.protocol is not None

    def withheld_keys(self) -> list[str]:
        """A key that merely lies in the runner's environment must not change who pays."""
        chosen = any(os.environ.get(name) or self.env.get(name) for name in self.endpoints)
        if self.billing == "api_key" or (chosen and self.billing is None):
            return []
        return [name for name in self.api_keys if os.environ.get(name) and name not in self.env]
