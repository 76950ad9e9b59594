"""Works out an agent's next launch: its command line, its driver, and its first message."""

import asyncio
import os
import uuid
from pathlib import Path
from typing import NamedTuple

from towline.protocol.base import Billing
from towline_runner.agents.briefing import environment
from towline_runner.agents.catalog import check_fit, find_agent
from towline_runner.agents.drivers import AnyDriver, driver_for
from towline_runner.agents.kit import TOKEN_VARIABLE
from towline_runner.agents.record import Agent, Message, Plan
from towline_runner.agents.search_path import search_path
from towline_runner.git.own_settings import settings_variables
from towline_runner.git.worktree import Worktree
from towline_runner.sessions.approvals import permissions_of
from towline_runner.sessions.outfit import kit_for
from towline_runner.sessions.records import AgentRecord
from towline_runner.sessions.session import CommandLine
from towline_runner.sessions.transcript import Recap
from towline_runner.workshop.shop import Workshop


class Launching(NamedTuple):
    plan: Plan
    driver: AnyDriver
    variables: dict[str, str | None]
    arguments: list[str]
    instructions: str
    """Those that must go with the first message."""
    billing: Billing | None

    def opening(self, record: AgentRecord) -> Message | None:
        """A new conversation gets the ticket and the story so far, before what is owed."""
        prompt = record.start.prompt
        texts = [message.text for message in record.owed]
        if not self.plan.resume:
            news = (text.removeprefix(f"{prompt}\n\n") for text in texts if text != prompt)
            follow_ups = (f"## Follow-up\n\n{text}\n" for text in news)
            recap = "" if record.ticket else Recap(self.plan.folder, record).text()
            rules = self.instructions and f"---\n\n{self.instructions}\n"
            texts = [text for text in (prompt, rules, recap, *follow_ups) if text]
        images = [image for message in record.owed for image in message.images]
        return Message(text="\n".join(texts), images=images) if texts else None

    def command_line(self, message: Message | None) -> CommandLine:
        plan, last = self.plan, self.driver.wiring(self.plan, message)
        speaking = plan.agent.conversation_arguments if plan.mode == "conversation" else []
        return CommandLine(
            [*plan.agent.command, *speaking, *self.arguments, *last.arguments],
            self.variables | last.variables,
            terminal=plan.mode == "terminal",
        )


async def prepare(
    shop: Workshop, record: AgentRecord, worktree: Worktree, folder: Path
) -> Launching:
    permissions, state = permissions_of(record), record.state
    shop.grants().check_launch(worktree.repository, permissions)
    agent = find_agent(shop.home, state.agent, state.mode)
    check_fit(agent, record.start.outfit, permissions, state.mode)
    kit, mode = await kit_for(shop, record, worktree, folder), state.mode or agent.modes[0]
    path = os.pathsep.join([*search_path(), *kit.more_path])
    variables: dict[str, str | None] = {
        **dict.fromkeys(agent.withheld_keys()),
        "PATH": path,
        **agent.env,
        **kit.variables,
        **settings_variables(worktree),
        "TOWLINE_TICKET": record.start.ticket,
        TOKEN_VARIABLE: kit.token,
    }
    can_resume = mode == "conversation" or (agent.terminal and agent.terminal.resume is not None)
    resumed = record.conversation if record.resumable and can_resume else None
    plan = Plan(
        agent=agent,
        mode=mode,
        kit=kit,
        repository=worktree.repository,
        worktree=worktree.path,
        folder=folder,
        permissions=permissions,
        model=record.model or agent.model,
        conversation=resumed or str(uuid.uuid4()),
        resume=resumed is not None,
        variables=environment(record.id, worktree.path, variables, terminal=mode == "terminal"),
    )
    wiring = await asyncio.to_thread(agent.wire, plan)
    return Launching(
        plan,
        driver_for(plan),
        variables | wiring.variables,
        [*wiring.arguments, *agent.arguments],
        "" if wiring.instructs else kit.instructions,
        _billing(agent, plan.variables),
    )


def _billing(agent: Agent, variables: dict[str, str]) -> Billing | None:
    if not agent.api_keys:
        return None
    return "api_key" if any(map(variables.get, agent.api_keys)) else "own_login"
