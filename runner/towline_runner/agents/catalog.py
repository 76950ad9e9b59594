"""Which agents this machine has: the built-in ones, and one for each file in the agents folder."""

import os
import shutil
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field

from towline.protocol.base import Billing, Mode, Model, Permissions
from towline.protocol.presence import AgentInfo
from towline.protocol.tools import Outfit
from towline_runner.agents.known import KNOWN
from towline_runner.agents.record import Agent, Tui
from towline_runner.agents.search_path import ask_the_shell, search_path
from towline_runner.agents.skills import Skills
from towline_runner.errors import Refusal
from towline_runner.home import Home, expand
from towline_runner.machine.settings import read_toml

_BAD_FILE = "bad_agent_file"


class AgentFile(Model):
    """With no `command`, it changes a built-in agent: the one that it extends, or is named for."""

    model_config = ConfigDict(extra="forbid")

    command: list[str] | None = Field(default=None, min_length=1)
    extends: str | None = None
    path: str | None = None
    label: str | None = Field(default=None, max_length=100)
    arguments: list[str] | None = None
    env: dict[str, str] | None = None
    model: str | None = None
    billing: Billing | None = None
    protocol: Literal["acp"] | None = None
    skills: Skills | None = None
    terminal: Tui | None = None


def find_agent(home: Home, name: str | None, mode: Mode | None = None) -> Agent:
    """Its command starts with the program's whole path."""
    try:
        agent = _locate(read_agent(home, name or _default_name(home)))
    except Refusal as refusal:
        if refusal.code != "agent_missing":
            raise
        ask_the_shell()
        agent = _locate(read_agent(home, name or _default_name(home)))
    if mode and mode not in agent.modes:
        message = f"{agent.name} runs as a {agent.modes[0]}, not as a {mode}."
        raise Refusal("unsupported_mode", message)
    return agent


def check_fit(agent: Agent, outfit: Outfit, permissions: Permissions, mode: Mode | None) -> None:
    if agent.can_only_read(mode):
        return
    lack = f"{agent.name} has no read-only mode{' in a terminal' if agent.protocol else ''}"
    if outfit.reads_outside_text or outfit.locked_down:
        message = f"{lack}, so it is not given text from outside. Choose another agent."
        raise Refusal("cannot_lock_down", message)
    if permissions == "plan":
        advice = "Choose another agent, or other permissions."
        raise Refusal("no_plan_mode", f"{lack}, so nothing would hold it to plan. {advice}")


def list_agents(home: Home) -> list[AgentInfo]:
    """Without the untried ones that are not installed."""
    return [agent for agent in describe_all(home) if agent.tried or agent.problem is None]


def describe_all(home: Home) -> list[AgentInfo]:
    return [_describe(home, name) for name in _names(home)]


def _describe(home: Home, name: str) -> AgentInfo:
    info = AgentInfo(name=name, label=name, modes=[], problem=None)
    try:
        agent = read_agent(home, name)
        info.label, info.modes, info.tried = agent.label, agent.modes, agent.tried
        _locate(agent)
    except Refusal as refusal:
        info.problem = refusal.message
    return info


def _default_name(home: Home) -> str:
    ready = [agent.name for agent in list_agents(home) if agent.problem is None]
    own = [name for name in ready if name in _files(home)]
    first = next(iter(KNOWN))
    if first in ready and (shutil.which(first) or first in own or not own):
        return first
    if len(own) > 1:
        raise Refusal(
            "agent_not_chosen",
            f"Choose one of these agents: {', '.join(ready)}. "
            "`towline project set KEY agent=NAME` makes it the default.",
        )
    return next(iter(own or ready), first)


def _names(home: Home) -> list[str]:
    return [*KNOWN, *sorted(_files(home).keys() - KNOWN.keys())]


def _files(home: Home) -> dict[str, Path]:
    return {path.stem: path for path in home.agents.glob("[!.]*.toml")}


def read_agent(home: Home, name: str) -> Agent:
    if file := _files(home).get(name):
        return _read(file)
    if name in KNOWN:
        return KNOWN[name]
    known = ", ".join(_names(home))
    hint = f"This machine knows: {known}. A file NAME.toml in {home.agents} adds one."
    raise Refusal("unknown_agent", f'There is no agent "{name}". {hint}')


def _read(file: Path) -> Agent:
    given, name = read_toml(file, AgentFile, _BAD_FILE), file.stem
    if given.command and not given.extends:
        base = Agent(name=name, label=name, command=given.command)
    elif known := KNOWN.get(given.extends or name):
        base = known if known.name == name else known.model_copy(update={"label": name})
    else:
        raise Refusal(
            _BAD_FILE, f"{file} needs `command`, or `extends` with one of: {', '.join(KNOWN)}."
        )
    changes = {
        key: value for key, value in given if value is not None and key in Agent.model_fields
    }
    agent = base.model_copy(update=changes | {"name": name})
    if given.path:
        agent.command = [given.path, *agent.command[1:]]
    if given.path or given.command:
        agent.install = f"Mend {file}."
    return agent


def _locate(agent: Agent) -> Agent:
    program, *arguments = agent.command
    # A relative path such as ./scripts/agent is found in the worktree, at launch.
    if program.startswith(".") and "/" in program:
        return agent
    if found := shutil.which(str(expand(program)), path=os.pathsep.join(search_path())):
        return agent.model_copy(update={"command": [found, *arguments]})
    raise Refusal("agent_missing", f"{program} is not a program on this machine. {agent.install}")
