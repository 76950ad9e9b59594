"""Copies what a phase has written to the user's checkout, where the next ticket finds it."""

import os
import shutil
from pathlib import Path

from towline_runner.git.cli import Git, refusing_file_errors
from towline_runner.git.layout import git_dir
from towline_runner.git.withheld import withheld
from towline_runner.git.worktree import Worktree
from towline_runner.machine.files import has_no_link
from towline_runner.playbooks.furnishing import keep_out_of_git
from towline_runner.workspaces.artifacts import Stamps, stamps_of


def stamps_of_copies(worktree: Worktree, paths: list[str]) -> Stamps:
    """The checkout's files that the worktree has as they are. No other may be overwritten."""
    listed = _untracked(worktree.repository, paths)
    theirs, ours = (
        stamps_of(root, (root / path for path in listed))
        for root in (worktree.repository, worktree.path)
    )
    return dict(theirs.items() & ours.items())


@refusing_file_errors()
def copy_back(worktree: Worktree, paths: list[str], earlier: list[str], known: Stamps) -> list[str]:
    """Returns what it has left, since that has changed in the checkout. `known` is kept current.

    A file that git tracks gets there by the merge. One that is copied stays out of the merge,
    which would otherwise find it in its way. So what an `earlier` phase has copied is kept up to
    date, or later edits of it would reach neither.
    """
    source, target, left = worktree.path.resolve(), worktree.repository.resolve(), []
    secrets = withheld(git_dir(source), "secret")
    found = {*_untracked(source, paths), *known.keys() & _untracked(source, earlier)}
    wanted = [p for p in sorted(found) if p not in secrets and has_no_link(source, p)]
    files = (source / path for path in wanted if (source / path).is_file())
    for path, stamp in stamps_of(source, files).items():
        there = stamps_of(target, [target / path]).get(path)
        if stamp in (there, known.get(path)):
            known[path] = stamp
            continue
        if there not in (None, known.get(path)) or not has_no_link(target, path):
            left.append(path)
            continue
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        partial = target / f"{path}.{os.getpid()}.copying"
        shutil.copy2(source / path, partial)
        partial.replace(target / path)
        known[path] = stamp
    keep_out_of_git(worktree, (path for path in wanted if path in known and path not in left))
    return left


def _untracked(root: Path, paths: list[str]) -> list[str]:
    if not (paths and (root / ".git").exists()):
        return []
    return Git(root).fields("ls-files", "-z", "--others", "--", *(f":(glob){p}" for p in paths))
