"""Tests an attempt as merged onto its base, in a scratch worktree that is set up like any other.

Its programs are the keeper's, so a new runner goes on with the one that was running.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from towline.protocol.base import Model
from towline.protocol.logs import failing_part
from towline_runner.errors import Refusal
from towline_runner.failures import unasked
from towline_runner.git.cli import Git
from towline_runner.git.commits import own_commit
from towline_runner.git.filling import fill_submodules
from towline_runner.git.merge import Untested
from towline_runner.git.worktree import (
    Worktree,
    add_scratch_worktree,
    discard_scratch_worktree,
    worktree_exists,
)
from towline_runner.preparation import steps
from towline_runner.project.file import Command, ProjectFile, claim_of
from towline_runner.runs.passes import has_passed, note_result
from towline_runner.runs.run import time_limit_of, variables_for
from towline_runner.runs.scripts import await_end, output_end, script_line
from towline_runner.sessions.place import Place
from towline_runner.sessions.program import Program

_SECONDS = 3600
_READ_CHARACTERS = 200_000
_SHOWN_CHARACTERS = 2600


class TrialRecord(Model):
    session: str = ""
    tree: str | None = None
    """What the scratch worktree holds, once it has all its files."""
    is_set_up: bool = False
    running: str | None = None
    """The id of a command's claim."""
    started_at: float = 0
    port: int | None = None


class Trial:
    def __init__(self, place: Place, worktree: Worktree, say: Callable[[str], None]) -> None:
        # Scripts name databases and containers after these, and must leave the attempt's alone.
        self._place = replace(place, ticket=f"{place.ticket}-merge")
        path = worktree.path.with_name(f"{worktree.path.name}-merge")
        self._scratch = replace(worktree, path=path, branch=f"{worktree.branch}-merge")
        self._worktree = worktree
        self._shop = place.shop
        self._say = say
        self._record = place.shop.ledger.load(TrialRecord, place.attempt) or TrialRecord()

    async def run(self, merge: Untested, project: ProjectFile, commands: list[Command]) -> None:
        """Refuses unless each command passes, or has passed on the same files before."""
        ledger, repository = self._shop.ledger, self._worktree.repository
        claims = ((claim_of(repository, "test", one), one) for one in commands)
        if not (due := {c: one for c, one in claims if not has_passed(ledger, c, merge.tree)}):
            return
        title, needed = "Trust what tests a merge?", [*project.worktree_claims(repository), *due]
        await self._shop.trust.until_trusted(title, self._place.attempt, needed, self._say)
        onto = f"as merged onto {self._worktree.base}"
        self._say(f"Setting up to test it {onto}")
        if self._record.tree != merge.tree or not worktree_exists(self._scratch):
            await self._check_out(merge, project)
        if project.setup and not self._record.is_set_up:
            await self._run(
                "setup", Command(name="setup", command=project.setup), f"Setup fails {onto}"
            )
            self._save(is_set_up=True)
        for claim, command in due.items():
            self._say(f"Testing it {onto}: {command.name}")
            await self._run(claim.id, command, f'The test "{command.name}" fails {onto}')
            note_result(ledger, claim, merge.tree, passed=True)

    async def clear_away(self) -> None:
        """Its terminal stays, with the output."""
        if not (self._record.tree or self._scratch.path.exists()):
            return
        was_made = self._record.tree and worktree_exists(self._scratch)
        self._shop.ports.held.discard(self._record.port or 0)
        self._save(tree=None, is_set_up=False, running=None, port=None)
        with unasked("The scratch worktree was not removed"):
            await self._place.sides.stop(self._record.session)
            if was_made:
                await steps.clean_up(self._place, self._scratch)
            scratch = self._scratch
            await steps.in_thread(
                lambda _: discard_scratch_worktree(scratch.repository, scratch.path)
            )

    async def _check_out(self, merge: Untested, project: ProjectFile) -> None:
        await self.clear_away()
        scratch, git = self._scratch, Git(self._worktree.repository)

        def check_out(_: object) -> None:
            commit = own_commit(git, merge.tree, [merge.base], f"Try {self._worktree.branch}\n")
            add_scratch_worktree(scratch.repository, scratch.path, commit)
            # A commit that the attempt has moved one to may be in its worktree alone.
            for source in (scratch.repository, self._worktree.path) if project.submodules else ():
                with suppress(Refusal):
                    fill_submodules(replace(scratch, repository=source))

        await steps.in_thread(check_out)
        if project.files:
            await steps.copy(self._place, scratch, project.files)
        self._save(tree=merge.tree)

    async def _run(self, name: str, command: Command, problem: str) -> None:
        limit = time_limit_of(command) or _SECONDS
        program = self._place.sides.find(self._record.session)
        with self._shop.awake.during(self._scratch.path.name):
            if program and self._record.running == name:
                self._shop.ports.held.add(self._record.port or 0)
                ending = await await_end(program, self._record.started_at, limit)
            # One that was not launched before a restart, or went with the machine, has no code.
            if not (program and self._record.running == name and _has_verdict(program)):
                program = await self._launch(name, command)
                ending = await await_end(program, self._record.started_at, limit)
        if program.status == "stopped":
            raise Refusal("called_off", "The merge was called off, since its test was stopped.")
        if not _has_verdict(program):
            raise Refusal("tests_not_run", f"{command.name} could not be run. {ending}")
        if ending:
            output = await output_end(self._shop, program, _READ_CHARACTERS)
            part = await asyncio.to_thread(failing_part, output, _SHOWN_CHARACTERS)
            said = f"{problem}, so nothing was merged. {ending}\n\n{part}"
            raise Refusal("checks_failed", said.rstrip())

    async def _launch(self, name: str, command: Command) -> Program:
        shop, sides = self._shop, self._place.sides
        variables = await variables_for(self._place, self._scratch, command)
        # What setup has left running, such as a database, stays until the worktree goes.
        shop.ports.held.discard(self._record.port or 0)
        port = shop.ports.take(self._place.ticket, shop.limits().ports)
        with shop.ledger.transaction():
            program = sides.open_run("Merge check", self._scratch, self._record.session)
            program.launch(script_line([command.setup, command.command], variables(port)))
            self._save(session=program.record.id, running=name, started_at=time.time(), port=port)
        return program

    def _save(self, **changes: object) -> None:
        self._record = self._record.model_copy(update=changes)
        self._shop.ledger.save(self._place.attempt, self._record)


def _has_verdict(program: Program) -> bool:
    """It has exited, was stopped, or is still running at its limit."""
    record = program.record
    return bool(record.launch) or record.state.exit_code is not None or program.status == "stopped"
