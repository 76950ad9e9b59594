"""Opens the terminals that a start asks for beside its agent, as a swarm's does."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from towline.protocol.commands import FirstShell
from towline_runner.attempts.records import AttemptRecord
from towline_runner.definitions.claims import terminal_claim
from towline_runner.errors import Refusal
from towline_runner.gates.arming import arm_gates
from towline_runner.runs.scripts import script_line, worktree_variables
from towline_runner.sessions.agent import AgentSession
from towline_runner.sessions.place import Place
from towline_runner.sessions.shells import check_shells, shell_line, shell_mark

_LOOK_SECONDS = 0.2


async def open_first_shells(
    place: Place, record: AttemptRecord, agent: AgentSession, save: Callable[[], None]
) -> None:
    while record.shells_opened < len(record.start.shells):
        wanted = record.start.shells[record.shells_opened]
        try:
            await _open(place, record, agent, wanted)
        except Refusal as refusal:
            place.caution(f"{wanted.title} was not opened. {refusal.message}")
        record.shells_opened += 1
        save()


async def _open(
    place: Place, record: AttemptRecord, agent: AgentSession, wanted: FirstShell
) -> None:
    shop, session = place.shop, f"{record.start.session}{record.shells_opened:02}"
    check_shells(shop, record.started_by)
    claims = [terminal_claim(Path(record.start.repository), wanted.command)] * bool(wanted.command)
    title = f"Trust the command of {wanted.title}?"
    await shop.trust.until_trusted(title, record.id, claims, lambda _: None)
    while (worktree := agent.record.worktree) is None:  # noqa: ASYNC110
        await asyncio.sleep(_LOOK_SECONDS)
    await arm_gates(shop, place.ticket, worktree)
    line = shell_line(worktree)
    if wanted.command:
        variables = await worktree_variables(place.ticket, worktree)
        line = script_line([wanted.command], variables, interactive=True)
    if not (program := place.sides.open(session, "shell", wanted.title, worktree)).record.launches:
        program.launch(line)
        shell_mark(shop, session).touch()
