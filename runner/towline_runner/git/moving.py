"""A worktree follows its repository to another place.

`git worktree repair` would also rewrite the user's own worktrees, and would leave out submodules.
"""

import os
from dataclasses import replace
from pathlib import Path

from towline_runner.git.base import list_refs
from towline_runner.git.cli import Git, refusing_file_errors
from towline_runner.git.layout import git_dir, is_repository
from towline_runner.git.work import GITLINK_MODE
from towline_runner.git.worktree import Worktree, worktree_exists
from towline_runner.paths import exists, is_dir, is_file


@refusing_file_errors()
def follow_repository(worktree: Worktree, place: Path) -> Worktree:
    """It stays as it is while the old place has its work, of which a copy may lack the newest."""
    if _is_still_held(worktree, place):
        return worktree
    if worktree.is_users:
        return replace(worktree, repository=place, path=place)
    old = git_dir(worktree.path)
    new = git_dir(place) / "worktrees" / old.name
    # A new clone has no such folder. Restore then registers the worktree anew.
    if is_file(worktree.path / ".git") and exists(new / "HEAD"):
        (new / "gitdir").write_bytes(os.fsencode(worktree.path.resolve() / ".git") + b"\n")
        _link(Git(place), worktree.path, old, new)
    return replace(worktree, repository=place)


def _is_still_held(worktree: Worktree, place: Path) -> bool:
    old = worktree.repository
    if not is_repository(old) or git_dir(old) == git_dir(place):
        return False
    return worktree_exists(worktree) or bool(list_refs(Git(old), f"refs/towline/{worktree.name}"))


def _link(git: Git, checkout: Path, old: Path, new: Path) -> None:
    """A checkout's own link is written last, so a repeat finds whatever is left to do."""
    if git.run("config", "--file", new / "config", "core.worktree").output:
        git("config", "--file", new / "config", "core.worktree", checkout)
    inside = Git(checkout).with_variables(GIT_DIR=new, GIT_WORK_TREE=checkout)
    for entry in inside.fields("ls-files", "-z", "--stage"):
        if entry.startswith(GITLINK_MODE):
            admin = git_dir(folder := checkout / entry.partition("\t")[2])
            if admin.is_relative_to(old) and is_dir(moved := new / admin.relative_to(old)):
                _link(git, folder, admin, moved)
    (checkout / ".git").write_bytes(b"gitdir: " + os.fsencode(new) + b"\n")
