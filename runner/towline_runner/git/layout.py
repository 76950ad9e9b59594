"""Where git keeps a repository's checkouts, and what is going on in them."""

import os
import threading
from pathlib import Path
from weakref import WeakValueDictionary

from towline_runner.errors import Refusal
from towline_runner.git.cli import Git, printable
from towline_runner.paths import exists, is_dir, is_file

OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "sequencer": "cherry-pick",
    "BISECT_LOG": "bisect",
}
OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert", "MERGE_HEAD": "merge"}
# A rebase or a bisect detaches HEAD, and notes here which branch it will come back to.
BRANCH_NOTES = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")

_locks: WeakValueDictionary[tuple[Path, str], threading.Lock] = WeakValueDictionary()
_locks_guard = threading.Lock()


def lock_for(repository: Path, purpose: str) -> threading.Lock:
    with _locks_guard:
        return _locks.setdefault((repository, purpose), threading.Lock())


def read_note(path: Path) -> str:
    """One of git's small files, or nothing if it is not there."""
    try:
        return os.fsdecode(path.read_bytes()).removesuffix("\n")
    except FileNotFoundError, NotADirectoryError, IsADirectoryError:
        return ""


def git_dir(checkout: Path) -> Path:
    """The git directory of a main checkout, a linked worktree or a bare repository."""
    link = checkout / ".git"
    if is_file(link):
        return (checkout / read_note(link).removeprefix("gitdir: ")).resolve()
    return (link if is_dir(link) else checkout).resolve()


def is_repository(path: Path) -> bool:
    return is_dir(git_dir(path) / "objects")


def open_repository(repository: Path) -> Git:
    if not is_repository(repository):
        message = (
            f"The repository is no longer at {printable(repository)}. Move it back there, or name "
            "its new place with `towline project add PATH --key KEY --moved`."
        )
        raise Refusal("repository_missing", message)
    return Git(repository)


def checkout_of(admin: Path) -> Path:
    """The folder for which a linked worktree's git directory was made."""
    return (admin / read_note(admin / "gitdir")).resolve().parent


def find_admin(repository: Path, path: Path) -> Path | None:
    """The git directory of the worktree registered at `path`, even if that folder is gone."""
    wanted = path.resolve()
    admins = git_dir(repository).glob("worktrees/*")
    return next((admin for admin in admins if checkout_of(admin) == wanted), None)


def checkouts_on(repository: Path, branch: str) -> list[Path]:
    """The folders that have the branch checked out, or are rebasing or bisecting it."""
    main = git_dir(repository)
    found = []
    for admin in (main, *main.glob("worktrees/*")):
        git = Git(repository).with_variables(GIT_DIR=admin)
        notes = {read_note(admin / name) for name in BRANCH_NOTES}
        head = read_note(admin / "HEAD").removeprefix("ref: ")
        if head == "refs/heads/.invalid":  # The repository keeps its refs in a reftable.
            head = git.run("symbolic-ref", "HEAD").output
        if {branch, f"refs/heads/{branch}"}.isdisjoint({head, *notes}):
            continue
        if admin != main:
            found.append(checkout_of(admin))
        elif Git(repository)("rev-parse", "--is-bare-repository") == "false":
            found.append(repository)
    return found


def operation_in(checkout: Path) -> str | None:
    """The git operation that was begun in a checkout and is not finished."""
    admin = git_dir(checkout)
    begun = [name for file, name in OPERATIONS.items() if exists(admin / file)]
    commits = Git(checkout).resolve(*OPERATION_REFS)
    begun += [name for name, commit in zip(OPERATION_REFS.values(), commits, strict=True) if commit]
    return next(iter(begun), None)
