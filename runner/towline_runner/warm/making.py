"""Makes a warm worktree, and puts one away. Its folder never moves: setups write its path down."""

import asyncio
import secrets
import subprocess
from dataclasses import replace

from towline.protocol.base import Model
from towline.protocol.warm import WarmWish
from towline_runner.agents.briefing import environment
from towline_runner.errors import Refusal
from towline_runner.failures import unasked
from towline_runner.git import lfs
from towline_runner.git.branches import delete_branch
from towline_runner.git.cli import Git, refusing_file_errors
from towline_runner.git.filling import fill_submodules
from towline_runner.git.layout import git_dir, read_note
from towline_runner.git.removal import remove_worktree
from towline_runner.git.worktree import (
    BRANCH_NOTE,
    Worktree,
    add_scratch_worktree,
    discard_scratch_worktree,
    worktree_exists,
)
from towline_runner.keeper.processes import describe_exit, end_processes, has_processes
from towline_runner.preparation.copying import copy_files
from towline_runner.preparation.steps import DoneAhead, in_thread
from towline_runner.project.file import ProjectFile
from towline_runner.runs.scripts import script_line, setup_variables
from towline_runner.warm.plan import Plan, why_setup_must_wait
from towline_runner.workshop.shop import Workshop
from towline_runner.workspaces.storage import has_changed_since

_SETUP_SECONDS = 60 * 60


class WarmRecord(Model):
    """It is live from before its folder exists, until that is gone or an attempt has it."""

    project: str
    worktree: Worktree
    cleanup: str = ""
    """Owed, since its setup has begun."""
    ready_at: float | None = None
    holds_work: bool = False
    """Someone may have worked in it, so it goes with a snapshot. No attempt has had such a one."""

    @classmethod
    def new(cls, shop: Workshop, wish: WarmWish, plan: Plan) -> WarmRecord:
        name = f"{wish.project}-w{secrets.token_hex(4)}"
        path, branch = shop.home.worktrees / name, f"towline/{name}"  # No such branch is made.
        worktree = Worktree(plan.repository, path, name, branch, wish.base, plan.commit)
        return cls(project=wish.project, worktree=worktree)

    def save(self, shop: Workshop) -> None:
        shop.ledger.save(self.worktree.name, self, live=True)

    def close(self, shop: Workshop) -> None:
        """It stays if it names a snapshot."""
        if self.holds_work:
            shop.ledger.save(self.worktree.name, self)
        else:
            shop.ledger.forget(self.worktree.name, WarmRecord)

    @property
    def promised_branch(self) -> str:
        """That of a start which did not get as far as to own the worktree."""
        return read_note(git_dir(self.worktree.path) / BRANCH_NOTE)


async def make(shop: Workshop, record: WarmRecord, plan: Plan) -> tuple[DoneAhead, str]:
    """Also says why setup is left to the start, if it is."""
    worktree, project = record.worktree, plan.project
    record.save(shop)
    await in_thread(lambda _: add_scratch_worktree(plan.repository, worktree.path, plan.commit))
    await in_thread(lambda _: lfs.require_lfs(plan.repository, worktree.path))
    if project.submodules:
        await in_thread(lambda _: fill_submodules(worktree))
    left_out = await in_thread(lambda called_off: copy_files(worktree, project.files, called_off))
    # The start goes over the copies again if some were left out, and names those.
    done = DoneAhead(submodules=project.submodules, files=[] if left_out else project.files)
    if not project.setup:
        return done, ""
    if reason := await in_thread(lambda _: why_setup_must_wait(project, worktree.path)):
        return done, f"Setup runs at the start, since {reason}."
    record.cleanup = project.cleanup
    record.save(shop)
    if await _run(shop, record, "Setup", project.setup, _SETUP_SECONDS):
        return done, "Setup runs again at the start, since it leaves a program running."
    return done.model_copy(update={"setup": project.setup}), ""


async def put_away(shop: Workshop, record: WarmRecord, *, is_touched: bool = False) -> None:
    """One in which someone may have worked is saved, as an attempt's is."""
    worktree, branch = record.worktree, record.promised_branch
    await asyncio.to_thread(end_processes, shop.home.sessions / worktree.name)
    must_save = record.holds_work or await asyncio.to_thread(_may_hold_work, record, is_touched)
    if not must_save and record.cleanup:
        await _clean_up(shop, record)
        must_save = await asyncio.to_thread(_has_new_edits, record)
    if must_save:
        record.holds_work = True  # Half a removal would no longer show it.
        record.worktree = worktree = replace(worktree, branch=branch or worktree.branch)
        record.save(shop)
        loop = asyncio.get_running_loop()

        def clean_up() -> None:
            asyncio.run_coroutine_threadsafe(_clean_up(shop, record), loop).result()

        await asyncio.to_thread(remove_worktree, worktree, shop.home.trash, clean_up)
    else:
        record.ready_at = None  # Half a deletion is no work.
        record.save(shop)
        await asyncio.to_thread(_discard, worktree, branch)
    record.close(shop)


def _may_hold_work(record: WarmRecord, is_touched: bool) -> bool:
    worktree, path = record.worktree, record.worktree.path
    if record.ready_at is None:
        return False
    return has_changed_since(path, record.ready_at) or (
        worktree_exists(worktree)
        and (
            is_touched
            or (git_dir(path) / "locked").exists()
            or Git(path).resolve("HEAD") != [worktree.first_commit]
        )
    )


@refusing_file_errors()
def _has_new_edits(record: WarmRecord) -> bool:
    """Someone may have begun during the cleanup, which itself deletes, or writes ignored files."""
    worktree, since = record.worktree, record.ready_at
    if since is None or not worktree_exists(worktree):
        return False
    git = Git(worktree.path)
    edited = git.fields("ls-files", "-z", "--modified", "--others", "--exclude-standard")
    edited += git.fields("diff-index", "-z", "--cached", "--name-only", "HEAD")
    files = (worktree.path / name for name in edited)
    return git.resolve("HEAD") != [worktree.first_commit] or any(
        file.exists() and file.stat().st_ctime > since for file in files
    )


@refusing_file_errors()
def _discard(worktree: Worktree, branch: str) -> None:
    if branch and worktree_exists(worktree):  # First, since the note of it goes with the folder.
        Git(worktree.path).run("update-ref", "--no-deref", "HEAD", worktree.first_commit)
        delete_branch(worktree.repository, branch, worktree.first_commit)
    discard_scratch_worktree(worktree.repository, worktree.path)
    worktree.path.with_name(f"{worktree.path.name}.copying").unlink(missing_ok=True)


async def _clean_up(shop: Workshop, record: WarmRecord) -> None:
    script, repository = record.cleanup, record.worktree.repository
    claims = ProjectFile(cleanup=script).cleanup_claims(repository) if script else []
    record.cleanup = ""
    with unasked(f"The cleanup of {record.worktree.name} failed"):
        if claims and record.worktree.path.is_dir() and not shop.trust.store.untrusted(claims):
            await _run(shop, record, "Cleanup", script, shop.limits().cleanup_seconds)


async def _run(shop: Workshop, record: WarmRecord, what: str, script: str, seconds: float) -> bool:
    """True if it left something running, which has been ended."""
    worktree = record.worktree
    shop.grants().check_repository(worktree.repository)
    line = script_line([script], await setup_variables(worktree.name, worktree))
    session = shop.home.sessions / worktree.name
    log = shop.home.runner / "warm" / f"{record.project}-{what.lower()}.log"
    log.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        with log.open("wb") as output:
            process = await asyncio.create_subprocess_exec(
                *("nice", *line.argv),
                cwd=worktree.path,
                env=environment(session.name, worktree.path, line.variables, terminal=False),
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        if code := await asyncio.wait_for(process.wait(), seconds):
            raise Refusal("setup_failed", f"{what} {describe_exit(code)}. See {log}.")
        return await asyncio.to_thread(has_processes, session)
    except TimeoutError:
        raise Refusal("timeout", f"{what} was stopped after {seconds:g} seconds.") from None
    finally:
        await asyncio.to_thread(end_processes, session)
