"""Works out what an agent is told as a phase begins, in its own syntax."""

import os
import re
from pathlib import Path

from towline.protocol.base import Mode
from towline.protocol.playbooks import PHASES, EnterPhase, Part, Playbook
from towline_runner.agents.known import KNOWN
from towline_runner.agents.record import Agent
from towline_runner.agents.skills import Skill
from towline_runner.workspaces.artifacts import all_matches

_CALL = re.compile(r"/([\w.:-]+)(?:\s+(.*))?", re.DOTALL)
_PLACEHOLDER = re.compile(r"\{(task|task_id|phase)\}")


def part_for(playbook: Playbook, order: EnterPhase, worktree: Path) -> Part:
    """The variant that suits what is in the worktree, with its placeholders still in it."""

    def is_written(part: Part) -> bool:
        return bool(all_matches(worktree, part.artifacts, order.cycle))

    part = playbook.parts[order.phase]
    if order.phase == "research" and playbook.groundwork and not is_written(playbook.groundwork):
        return playbook.groundwork
    earlier = PHASES[: PHASES.index(order.phase)] if order.phase != "review" else ()
    if any(is_written(playbook.parts[phase]) for phase in earlier):
        command = part.command.replace("{task}", "").strip()
        return part.model_copy(update={"command": command, "prompt": part.informed_prompt})
    return part


def filled(text: str, order: EnterPhase, ticket: str) -> str:
    """In one pass, so that a ticket's own braces stay as they are."""
    values = {"task": order.task, "task_id": ticket, "phase": str(order.cycle)}
    return _PLACEHOLDER.sub(lambda found: values[found[1]], text)


def translated(command: str, playbook: Playbook, agent: Agent, mode: Mode, worktree: Path) -> str:
    """An agent that cannot call a skill is given its text, or told where that is."""
    if (call := _CALL.fullmatch(command)) is None:
        return command
    name, arguments = call[1], call[2] or ""
    env = os.environ | agent.env
    skills = agent.skills if agent.skills and mode in agent.skills.modes else None
    if skills and (found := skills.find(name, worktree, env)):
        return f"{skills.call_of(found[0])} {arguments}".rstrip()
    if (own := name.replace(":", "-").lower()) in playbook.skills:
        body = Skill.read(own, playbook.skills[own]).body.strip()
        has_place = "$ARGUMENTS" in body
        return (
            body.replace("$ARGUMENTS", arguments) if has_place else f"{body}\n\n{arguments}"
        ).strip()
    others = (one.skills for one in (agent, *KNOWN.values()) if one.skills)
    if found := next(filter(None, (one.find(name, worktree, env) for one in others)), None):
        return f"Read {found[1]}, and do as it says. {_input(arguments)}".rstrip()
    if skills:
        return f"{skills.call_of(name)} {arguments}".rstrip()
    return f"Use your skill or command {name}. {_input(arguments)}".rstrip()


def _input(arguments: str) -> str:
    return f"Its input is:\n\n{arguments}" if arguments else ""
