"""The things that are done to a worktree before its agent comes, and after it has left."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress

from towline.protocol.base import Model
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of
from towline_runner.git.cli import CALLED_OFF, refusal_naming
from towline_runner.git.lfs import may_use_lfs, pointer_files
from towline_runner.git.worktree import Worktree
from towline_runner.ledger.ledger import LedgerError
from towline_runner.preparation.copying import copy_files
from towline_runner.project.file import ProjectFile
from towline_runner.project.reading import project_of
from towline_runner.runs.scripts import how_it_ended, output_end, script_line, setup_variables
from towline_runner.sessions.place import Place
from towline_runner.sessions.program import Program
from towline_runner.sessions.session import CommandLine

_OUTPUT_CHARACTERS = 2500


class DoneAhead(Model):
    """What a warm worktree has had already."""

    submodules: bool = False
    files: list[str] = []
    setup: str = ""

    def rest_of(self, project: ProjectFile) -> ProjectFile:
        rest = {
            "submodules": project.submodules and not self.submodules,
            "files": [pattern for pattern in project.files if pattern not in self.files],
            "setup": "" if project.setup == self.setup else project.setup,
        }
        return project.model_copy(update=rest)


async def in_thread[T](work: Callable[[threading.Event], T]) -> T:
    """If cancelled, it sets the event and waits, so that no thread is left writing."""
    called_off, end_git = threading.Event(), threading.Event()

    def with_git_ended() -> T:
        CALLED_OFF.set(end_git)
        return work(called_off)

    running = asyncio.ensure_future(asyncio.to_thread(with_git_ended))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        called_off.set()
        end_git.set()
        with suppress(Exception):
            await running
        raise


async def copy(place: Place, worktree: Worktree, patterns: list[str]) -> None:
    if left_out := await in_thread(lambda called_off: copy_files(worktree, patterns, called_off)):
        advice = "Only plain files are copied, and no link is followed out of the repository."
        place.caution(refusal_naming("", "Not copied", left_out, advice).message)


async def look_for_pointers(place: Place, worktree: Worktree) -> None:
    if may_use_lfs(worktree.repository, worktree.path) and (
        pointers := await asyncio.to_thread(pointer_files, worktree.path)
    ):
        problem = "These files are Git LFS pointers, without their content"
        advice = "Run `git lfs install` and `git lfs pull` in the worktree."
        place.caution(refusal_naming("", problem, pointers, advice).message)


async def line_of(place: Place, worktree: Worktree, *scripts: str) -> CommandLine:
    place.shop.grants().check_repository(worktree.repository)
    return script_line(list(scripts), await setup_variables(place.ticket, worktree))


async def failure_text(place: Place, what: str, program: Program, limit: int) -> str:
    output = await output_end(place.shop, program, limit)
    return f"{what} failed. {how_it_ended(program)}\n\n{output}".strip()


async def setup_failure(place: Place, program: Program) -> Refusal:
    return Refusal("setup_failed", await failure_text(place, "Setup", program, _OUTPUT_CHARACTERS))


async def clean_up(place: Place, worktree: Worktree) -> None:
    """Whatever goes wrong is only told of, since the worktree must still be put away."""
    shop = place.shop
    try:
        if not ((project := project_of(worktree)) and project.cleanup):
            return
        if shop.trust.store.untrusted(project.cleanup_claims(worktree.repository)):
            raise Refusal("untrusted", "Its text is not trusted on this machine.")
        program = place.sides.open_run("Cleanup", worktree)
        seconds = shop.limits().cleanup_seconds
        try:
            program.launch(await line_of(place, worktree, project.cleanup))
            if await asyncio.wait_for(program.ended(), seconds) != 0:
                place.caution(await failure_text(place, "Cleanup", program, 800))
        except TimeoutError:
            place.caution(f"Cleanup was stopped after {seconds:g} seconds.")
        finally:
            await place.sides.close(program.record.id)
    except LedgerError:
        raise
    except Exception as error:
        place.caution(f"Cleanup did not run. {failure_of(error).message}")
