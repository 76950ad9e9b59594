"""Gives a worktree that git has forgotten a git directory, a branch and a HEAD again."""

import os
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.git.base import list_refs
from towline_runner.git.branches import BRANCH_PATTERNS, is_free, variants
from towline_runner.git.cli import Git, printable
from towline_runner.git.layout import checkouts_on, git_dir
from towline_runner.git.snapshot import Snapshot, saved_ref
from towline_runner.git.trash import copy_git_directory
from towline_runner.git.worktree import BRANCH_NOTE, Worktree, discard_scratch_worktree
from towline_runner.paths import exists

_OR_EXPIRED = " Or the attempt ended long ago, and its snapshot has expired."


def register(worktree: Worktree, snapshot: Snapshot | None, trashed: Path) -> Path:
    """Returns the new git directory. The worktree's folder is not touched."""
    git = Git(worktree.repository)
    # Git adds a worktree only in an empty folder, and names the git directory after it.
    # Submodules rely on that name, so the stand-in has the same one.
    stand_in = worktree.path.with_name(f"{worktree.path.name}.restoring") / worktree.path.name
    discard_scratch_worktree(worktree.repository, stand_in)
    tip = (snapshot and (snapshot.branch_tip or snapshot.head)) or _surviving_tip(git, worktree)
    branch = _claim_branch(git, worktree, tip)
    git("worktree", "add", "--quiet", "--detach", "--no-checkout", stand_in, tip)
    admin, inside = git_dir(stand_in), Git(stand_in)

    if snapshot and exists(trashed):
        copy_git_directory(trashed, admin, "gitdir", "commondir", "HEAD")
    else:
        inside("read-tree", snapshot.index_tree if snapshot else tip)
    if snapshot and snapshot.head_ref != f"refs/heads/{worktree.branch}":
        _return_to_foreign_head(inside, worktree, snapshot)
    else:
        inside("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    (admin / BRANCH_NOTE).write_text(branch)

    (admin / "gitdir").write_bytes(os.fsencode(worktree.path.resolve() / ".git") + b"\n")
    discard_scratch_worktree(worktree.repository, stand_in.parent)
    return admin


def _surviving_tip(git: Git, worktree: Worktree) -> str:
    tip, first = git.resolve(f"refs/heads/{worktree.branch}", f"{worktree.first_commit}^{{commit}}")
    if tip:
        return tip
    if exists(worktree.path):
        # On any later commit, the old files would read as undoing what has landed since.
        if first:
            return first
        message = (
            "The repository no longer has the commit that this attempt started from. "
            f"Its files are still in {printable(worktree.path)}."
        )
        raise Refusal("nothing_to_restore", message)
    [saved] = git.resolve(saved_ref(worktree))
    earlier = f" An earlier state is kept in {saved_ref(worktree)}." if saved else _OR_EXPIRED
    message = f"The worktree and its branch {worktree.branch} were deleted outside Towline."
    raise Refusal("nothing_to_restore", message + earlier)


def _claim_branch(git: Git, worktree: Worktree, tip: str) -> str:
    """The attempt's branch at `tip`, under another name if its own is in other use by now."""
    refs = list_refs(git, *BRANCH_PATTERNS)
    local = {name: ref.commit for name, ref in refs.items() if name.startswith("refs/heads/")}
    branch = next(
        name
        for name in variants(worktree.branch, local)
        if local.get(f"refs/heads/{name}") == tip or is_free(name, local)
        if not checkouts_on(worktree.repository, name)
    )
    git("update-ref", f"refs/heads/{branch}", tip, local.get(f"refs/heads/{branch}", ""))
    return branch


def _return_to_foreign_head(git: Git, worktree: Worktree, snapshot: Snapshot) -> None:
    """Back to the other branch that the agent was on if that is as it was, else detached."""
    ref = snapshot.head_ref
    if snapshot.head:
        git("update-ref", "--no-deref", "HEAD", snapshot.head)
    if (
        ref
        and git.resolve(ref) == [snapshot.head]
        and not checkouts_on(worktree.repository, ref.removeprefix("refs/heads/"))
    ):
        git("symbolic-ref", "HEAD", ref)
