"""Moves the base branch to a finished commit. With a remote to push to, that moves first."""

import time
from contextlib import suppress
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.git.base import Base, read_base
from towline_runner.git.checkout import checkout_dirty, require_no_overlap, run_merge
from towline_runner.git.cli import Git, failure, printable
from towline_runner.git.layout import checkouts_on, git_dir, lock_for, operation_in
from towline_runner.git.recovery import undo_cut_merge
from towline_runner.git.remote import fetch_tip
from towline_runner.git.sending import require_pushed, send
from towline_runner.git.worktree import Worktree
from towline_runner.paths import exists

# Editors take the index lock for a moment whenever they refresh.
INDEX_LOCK_PATIENCE_SECONDS = 1.0


def base_checkout(repository: Path, base: str) -> Path | None:
    """Where the base is checked out. Refuses if the branch cannot move under that checkout."""
    checkouts = checkouts_on(repository, base)
    if not checkouts:
        return None
    where = " and ".join(map(printable, checkouts))
    if len(checkouts) > 1:
        problem = f"{base} is checked out in {where}. Switch all but one to another branch."
    elif not exists(checkouts[0] / ".git"):
        problem = (
            f"{base} is checked out in {where}, which is missing. "
            "Bring that folder back, or drop it with `git worktree remove`."
        )
    elif operation := operation_in(checkouts[0]):
        problem = f"A {operation} of {base} is in progress in {where}. Finish or abort it first."
    else:
        undo_cut_merge(Git(checkouts[0]))
        return checkouts[0]
    raise Refusal("base_busy", problem)


def base_to_land_on(worktree: Worktree, remote: str | None) -> Base:
    git, name = Git(worktree.repository), worktree.base
    if remote is None:
        return read_base(git, name)
    with lock_for(worktree.repository, f"fetch {name}"):
        theirs = fetch_tip(git, remote, name)
    local = read_base(git, name).local
    tip = require_pushed(git, local or theirs or "", remote, name, theirs)
    return Base(name, local, tip, remote, tip)


def land(worktree: Worktree, base: Base, commit: str, timeout: float, remote: str | None) -> bool:
    """False if the base is no longer where it was when the commit was built."""
    repository = worktree.repository
    if remote is None:
        return _move(repository, base, commit, timeout)
    if base.local and (checkout := base_checkout(repository, base.name)):
        require_no_overlap(Git(checkout), base.local, commit)
    if not send(worktree, remote, base.name, commit, expected=base.freshest, timeout=timeout):
        return False
    follow(repository, base, commit, timeout)
    return True


def follow(repository: Path, base: Base, commit: str, timeout: float) -> None:
    """To what the remote has accepted. If the local branch cannot move now, it is merely behind."""
    with suppress(Refusal):
        _move(repository, base, commit, timeout)


def _move(repository: Path, base: Base, commit: str, timeout: float) -> bool:
    git = Git(repository)
    ref = f"refs/heads/{base.name}"
    checkout = base_checkout(repository, base.name)
    try:
        if checkout:
            _fast_forward(Git(checkout), base, commit, timeout)
        else:
            moving = git.with_hooks().with_timeout(timeout)
            moving("update-ref", "-m", "towline: merge", ref, commit, base.local or "")
    except Refusal:
        # The ref has the last word: a post-merge hook can hang after the branch has moved.
        if git.resolve(ref) == [base.local]:
            raise
    return git.is_ancestor(commit, ref)


def _fast_forward(git: Git, base: Base, commit: str, timeout: float) -> None:
    if base.local:
        require_no_overlap(git, base.local, commit)
    _await_index(git.folder)
    on_base = git.run("symbolic-ref", "HEAD").output == f"refs/heads/{base.name}"
    if not on_base or git.resolve("HEAD") != [base.local]:
        return
    moved = run_merge(git.with_hooks().with_timeout(timeout), base.name, "--ff-only", commit)
    if moved.code:
        # Git also protects edits that its status hides, and lists them indented.
        files = [line[1:] for line in moved.errors.split("\n") if line.startswith("\t")]
        raise checkout_dirty(git, files) if files else failure("merge", moved.errors)


def _await_index(checkout: Path) -> None:
    lock = git_dir(checkout) / "index.lock"
    deadline = time.monotonic() + INDEX_LOCK_PATIENCE_SECONDS
    while exists(lock):
        if time.monotonic() > deadline:
            message = f"Another git command holds {printable(lock)}. If none is running, delete it."
            raise Refusal("base_busy", message)
        time.sleep(0.02)
