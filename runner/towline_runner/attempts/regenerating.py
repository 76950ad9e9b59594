"""[[merge.regenerate]]: a generated file that conflicts gets the base's side, and is made again.

That waits until all other conflicts are resolved, since the rule reads their files. Until then the
generated file keeps its markers, so nothing can land with the base's side alone.
"""

import asyncio
import time

from towline.protocol.base import Model
from towline_runner.attempts.patience import Waiter
from towline_runner.git.cli import Git, printable
from towline_runner.git.conflicts import incoming, put_files
from towline_runner.git.leftovers import conflicted_files, unresolved_files
from towline_runner.git.unfinished import unfinished_kind
from towline_runner.git.work import read_files
from towline_runner.git.worktree import Worktree, base_to_follow, open_worktree
from towline_runner.preparation import steps
from towline_runner.project.file import Regenerate
from towline_runner.project.reading import committed_project
from towline_runner.runs.scripts import await_end, output_end
from towline_runner.sessions.place import Place

_SECONDS = 1800
_OUTPUT_CHARACTERS = 1500


class RegenerationRecord(Model):
    stop: str = ""
    """The commits at whose conflicts git has stopped."""
    before: str | None = None
    """The worktree's tree, for as long as the rules have begun and not ended."""
    is_done: bool = False
    failure: str = ""
    session: str = ""


def regeneration_rules(worktree: Worktree) -> list[Regenerate]:
    base = base_to_follow(open_worktree(worktree), worktree)
    return committed_project(worktree.repository, base.freshest).merge.regenerate


class Regeneration:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._record = (
            place.shop.ledger.load(RegenerationRecord, place.attempt) or RegenerationRecord()
        )

    @property
    def failure(self) -> str:
        """Why the generated files of the present conflicts are left to resolve by hand."""
        return self._record.failure

    async def files_due(self, worktree: Worktree) -> list[str]:
        stop, due, _ = await asyncio.to_thread(_look, Git(worktree.path), worktree)
        is_over = self._record.is_done and stop == self._record.stop
        return [] if is_over else [printable(path) for _, paths in due for path in paths]

    def forget(self) -> None:
        """For a new merge or rebase, which may stop at the same commits as one that was aborted."""
        if self._record.stop:
            self._save(stop="", before=None, is_done=False, failure="")

    async def catch_up(
        self, worktree: Worktree, waiter: Waiter, *, others_are_open: bool = False
    ) -> bool:
        """Runs the rules if it is their time, and says whether that has resolved their files."""
        git = Git(worktree.path)
        if not unfinished_kind(git):
            return False
        stop, due, is_time = await asyncio.to_thread(_look, git, worktree)
        if stop != self._record.stop:
            self.forget()
        if not due or self._record.is_done:
            return False
        shop, title = self._place.shop, "Trust what makes generated files again?"
        claims = [rule.claim(worktree.repository) for rule, _ in due]
        if waiter.command:
            await waiter.wait(
                shop.trust.until_trusted(title, self._place.attempt, claims, waiter.say)
            )
        if others_are_open or not is_time:
            return False
        shop.trust.require(title, claims, self._place.attempt)
        before = self._record.before or (await asyncio.to_thread(read_files, git)).tree
        self._save(stop=stop, before=before)
        failure = "It was cut short."
        try:
            failure = await waiter.wait(self._run(git, worktree, due, waiter))
        finally:
            await self._place.sides.close(self._record.session)
            if failure:
                await asyncio.to_thread(put_files, git, before, [p for _, ps in due for p in ps])
            waiter.say("")
        self._save(before=None, is_done=True, failure=failure)
        return not failure

    async def _run(
        self, git: Git, worktree: Worktree, due: list[tuple[Regenerate, list[str]]], waiter: Waiter
    ) -> str:
        place = self._place
        await place.sides.close(self._record.session)  # One that an earlier runner has left.
        everything = [path for _, paths in due for path in paths]
        await steps.in_thread(lambda _: put_files(git, incoming(git), everything))
        for rule, paths in due:
            waiter.say(f"Making {paths[0]} again")
            line = await steps.line_of(place, worktree, rule.run)
            with place.shop.ledger.transaction():
                program = place.sides.open_run("Regenerate", worktree)
                program.launch(line)
                self._save(session=program.record.id)
            with place.shop.awake.during(program.record.id):
                ending = await await_end(program, time.time(), _SECONDS)
            if ending:
                output = await output_end(place.shop, program, _OUTPUT_CHARACTERS)
                return f"$ {rule.run[:300]}\n{output}\n{ending}"
            await place.sides.close(program.record.id)
        return ""

    def _save(self, **changes: object) -> None:
        self._record = self._record.model_copy(update=changes)
        self._place.shop.ledger.save(self._place.attempt, self._record)


def _look(git: Git, worktree: Worktree) -> tuple[str, list[tuple[Regenerate, list[str]]], bool]:
    """Where git has stopped, the rules with their files, and whether only those have markers."""
    stop = " ".join(filter(None, git.resolve("HEAD", "MERGE_HEAD", "REBASE_HEAD")))
    conflicts, rules = conflicted_files(git), regeneration_rules(worktree)
    due = [(rule, paths) for rule in rules if (paths := list(filter(rule.covers, conflicts)))]
    generated = {path for _, paths in due for path in paths}
    return stop, due, generated.issuperset(unresolved_files(git))
