"""An attempt's worktree: making it, and making sure that it is still there."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.git import lfs
from towline_runner.git.base import Base, read_base
from towline_runner.git.branches import branch_for, delete_branch, is_free, variants
from towline_runner.git.cli import Git, failure, printable, refusing_file_errors
from towline_runner.git.layout import (
    checkout_of,
    find_admin,
    git_dir,
    lock_for,
    open_repository,
    read_note,
)
from towline_runner.git.start import KeptStart, Start, choose_start
from towline_runner.paths import exists

# In the worktree's git directory. HEAD cannot tell, since the agent may have moved it.
BRANCH_NOTE = "towline-branch"
# Git gives up if it comes across another worktree that is half registered.
ADD_TRIES = 3


@dataclass(frozen=True)
class Worktree:
    repository: Path
    path: Path
    name: str
    branch: str
    base: str
    first_commit: str
    """Where it started, which is all that its files can be compared with if git forgets it."""
    follows_remote: bool = False
    """It merges by pull request, so the local base's own commits are none of its business."""
    lender: str = ""
    """The key of the ticket whose worktree it is, for a session that has joined that."""

    @property
    def is_users(self) -> bool:
        """The user's own checkout, lent to an agent. Towline changes nothing in it."""
        return self.path == self.repository

    @property
    def is_borrowed(self) -> bool:
        """Whoever has it does not save, merge or remove it."""
        return self.is_users or bool(self.lender)


def base_to_follow(git: Git, worktree: Worktree) -> Base:
    base = read_base(git, worktree.base)
    return replace(base, freshest=base.remote) if worktree.follows_remote and base.remote else base


def borrow_checkout(repository: Path, name: str) -> Worktree:
    git = open_repository(repository)
    if git("rev-parse", "--is-bare-repository") == "true":
        raise Refusal("no_checkout", f"{printable(repository)} is bare, and has no checkout.")
    branch = git("branch", "--show-current") or "HEAD"
    return Worktree(repository, repository, name, branch, branch, first_commit="")


def worktree_exists(worktree: Worktree) -> bool:
    return worktree.is_users or _is_linked(worktree.repository, worktree.path)


def _is_linked(repository: Path, path: Path) -> bool:
    admin = git_dir(path)
    return (
        admin.parent == git_dir(repository) / "worktrees" and checkout_of(admin) == path.resolve()
    )


def open_worktree(worktree: Worktree) -> Git:
    if worktree.is_users:
        raise Refusal("in_checkout", "This session works in your own checkout. Use git there.")
    if lender := worktree.lender:
        raise Refusal("joined", f"This session works in the worktree of {lender}. Use that key.")
    if not worktree_exists(worktree):
        message = (
            f"{printable(worktree.path)} is gone, or is no longer a worktree of "
            f"{printable(worktree.repository)}. Restore the attempt to get it back."
        )
        raise Refusal("worktree_missing", message)
    return Git(worktree.path)


@refusing_file_errors()
def create_worktree(
    repository: Path,
    path: Path,
    *,
    name: str,
    ticket: str,
    title: str,
    base: str,
    start_from: str | None,
    waiting: Callable[[str], None],
    follows_remote: bool = False,
) -> Worktree:
    git = open_repository(repository)
    wanted = branch_for(ticket, title)
    with lock_for(repository, wanted):
        _undo_unfinished(repository, path)
        start = choose_start(git, base, start_from, waiting, at_remote=follows_remote)
        if _is_linked(repository, path) and (branch := read_note(git_dir(path) / BRANCH_NOTE)):
            first = git("rev-parse", branch)
            return Worktree(repository, path, name, branch, start.base, first, follows_remote)
        if exists(path) and any(path.iterdir()):
            raise Refusal("path_taken", f"{printable(path)} is in the way. Move it elsewhere.")
        branch = _free_branch(wanted, start)
        _add(git, path, branch, start)
        return Worktree(repository, path, name, branch, start.base, start.commit, follows_remote)


@refusing_file_errors()
def put_on_branch(
    worktree: Worktree, ticket: str, title: str, kept: KeptStart, is_fresh: Callable[[str], bool]
) -> Worktree | None:
    """Gives a scratch worktree to a ticket, if it is fresh for the commit at which that starts."""
    git, wanted = open_repository(worktree.repository), branch_for(ticket, title)
    with lock_for(worktree.repository, wanted):
        start = kept.read(git, worktree.base, at_remote=worktree.follows_remote)
        if not (is_fresh(start.commit) and worktree_exists(worktree)):
            return None
        branch = _free_branch(wanted, start)
        (git_dir(worktree.path) / BRANCH_NOTE).write_text(branch)
        # With no starting point named, git reads neither the index nor the files.
        _with_reflog(Git(worktree.path))("switch", "--quiet", "--create", branch)
        return replace(worktree, branch=branch)


def _free_branch(wanted: str, start: Start) -> str:
    return next(one for one in variants(wanted, start.refs) if is_free(one, start.refs))


def _with_reflog(git: Git) -> Git:
    """HEAD's reflog is how commits that the agent leaves behind are found later."""
    logging = git.with_hooks().with_settings({"core.logAllRefUpdates": "true"})
    return logging.with_variables(**lfs.LENIENT)


def is_begun(path: Path) -> bool:
    """Only `create_worktree` finishes or undoes what a killed runner has left of one."""
    return exists(path) or exists(_intent(path))


def _intent(path: Path) -> Path:
    """While this file exists, the worktree is unfinished, so no agent has worked in it."""
    return path.with_name(f"{path.name}.starting")


def _add(git: Git, path: Path, branch: str, start: Start) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    adding = _with_reflog(git)
    for _ in range(ADD_TRIES):
        _intent(path).write_text(f"{branch} {start.commit}")
        try:
            added = adding.run("worktree", "add", "--quiet", "-b", branch, path, start.commit)
            if added.code == 0:
                lfs.require_lfs(git.folder, path)
                (git_dir(path) / BRANCH_NOTE).write_text(branch)
                _intent(path).unlink()
                return
            if "git-lfs" in added.errors:  # From its filter, or from its hook.
                lfs.refuse_without_lfs(git.folder)
            if _is_linked(git.folder, path):  # Git cleans up after any failure but the hook's.
                raise Refusal("hook_failed", f"The post-checkout hook failed:\n{added.errors}")
        finally:
            _undo_unfinished(git.folder, path)
    raise failure("worktree add", added.errors)


def _undo_unfinished(repository: Path, path: Path) -> None:
    if intent := read_note(_intent(path)):
        discard_scratch_worktree(repository, path)
        delete_branch(repository, *intent.split())
        _intent(path).unlink()


@refusing_file_errors()
def add_scratch_worktree(repository: Path, path: Path, commit: str) -> None:
    """As an attempt's is made, but on no branch."""
    discard_scratch_worktree(repository, path)
    adding = Git(repository).with_hooks().with_variables(**lfs.LENIENT)
    adding("worktree", "add", "--quiet", "--detach", path, commit)


def discard_scratch_worktree(repository: Path, path: Path) -> None:
    """Deletes a worktree in which nobody has worked, however little of it exists."""
    for folder in (path, find_admin(repository, path)):
        if folder and os.path.lexists(folder):
            shutil.rmtree(folder)
