"""How a shell script is run in a worktree's terminal, and what it printed last."""

import asyncio
import os
import time
from collections.abc import Mapping

from towline_runner.agents.search_path import ask_the_shell, search_path
from towline_runner.git.own_settings import settings_variables
from towline_runner.git.worktree import Worktree
from towline_runner.keeper.files import LaunchFiles
from towline_runner.sessions.program import Program
from towline_runner.sessions.session import CommandLine
from towline_runner.workshop.shop import Workshop

# Each script has a shell of its own, which stops at the first line that fails.
_IN_TURN = 'for script do /bin/sh -ec "$script" || exit; done'


def script_line(
    scripts: list[str], variables: Mapping[str, str], *, interactive: bool = False
) -> CommandLine:
    """What is not interactive has no input, so that it neither prompts nor watches for ever."""
    shell = _IN_TURN if interactive else f"exec </dev/null; {_IN_TURN}"
    argv = ["/bin/sh", "-c", shell, "towline", *filter(None, scripts)]
    return CommandLine(argv, {"PAGER": "cat", "GIT_PAGER": "cat", **variables})


async def worktree_variables(ticket: str, worktree: Worktree) -> dict[str, str]:
    return await setup_variables(ticket, worktree) | settings_variables(worktree)


async def setup_variables(ticket: str, worktree: Worktree) -> dict[str, str]:
    """With git as the user has set it, since that is where a setup installs its hooks."""
    await asyncio.to_thread(ask_the_shell)  # Version managers put their tools on its PATH only.
    return {
        "PATH": os.pathsep.join(search_path()),
        "TOWLINE_TICKET": ticket,
        "TOWLINE_BRANCH": worktree.branch,
        "TOWLINE_WORKTREE": str(worktree.path),
        "TOWLINE_REPOSITORY": str(worktree.repository),
    }


async def output_end(shop: Workshop, program: Program, characters: int) -> str:
    files = LaunchFiles(shop.home.sessions / program.record.id / str(program.record.launches))

    def read() -> str:
        from towline_runner.screens.mirror import Mirror

        text = Mirror(files, shop.redactor).text().strip("\n") if files.started() else ""
        text = shop.redactor.text(text)  # Again, since colours may have stood inside a secret.
        if len(text) <= characters:
            return text
        cut_line, _, whole_lines = text[-characters:].partition("\n")
        return f"…\n{whole_lines or cut_line}"

    return await asyncio.to_thread(read)


async def await_end(program: Program, started_at: float | None, limit: float | None) -> str:
    """Nothing if it ends well, and else how it did. At its limit, the caller is to stop it."""
    try:
        async with asyncio.timeout(limit and started_at and started_at + limit - time.time()):
            return "" if await program.ended() == 0 else how_it_ended(program)
    except TimeoutError:
        return f"It took longer than {(limit or 0) / 60:g} minutes."


def how_it_ended(program: Program) -> str:
    """A sentence that begins with "It"."""
    state = program.record.state
    return (
        "It was stopped." if state.status == "stopped" else state.detail or "It exited with code 0."
    )
