"""Brings a worktree back: after a removal, or after its folder was deleted or damaged.

No file is ever overwritten. The folder's `.git` link is written last, so a restore that was cut
short does not pass for a worktree, and is simply run again.
"""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from towline_runner.git.cli import Git, refusing_file_errors, terminated
from towline_runner.git.layout import find_admin, git_dir, open_repository, read_note
from towline_runner.git.registration import register
from towline_runner.git.snapshot import Snapshot, pending_snapshot, removed_ref
from towline_runner.git.trash import move_missing, set_aside
from towline_runner.git.work import index_copy
from towline_runner.git.worktree import BRANCH_NOTE, Worktree, borrow_checkout, worktree_exists
from towline_runner.paths import exists, is_dir

# In the worktree's git directory, for as long as its files are being written.
FILLING_NOTE = "towline-filling"


@refusing_file_errors()
def restore_worktree(worktree: Worktree, trash: Path) -> Worktree:
    git = open_repository(worktree.repository)
    if worktree.is_users:
        return borrow_checkout(worktree.repository, worktree.name)
    if not worktree_exists(worktree):
        _rebuild(worktree, trash / worktree.name)
    git("update-ref", "-d", removed_ref(worktree))
    branch = read_note(git_dir(worktree.path) / BRANCH_NOTE)
    return replace(worktree, branch=branch or worktree.branch)


def _rebuild(worktree: Worktree, entry: Path) -> None:
    path, link = worktree.path, worktree.path / ".git"
    snapshot = pending_snapshot(worktree)
    admin = find_admin(worktree.repository, path) or register(worktree, snapshot, entry / "git")
    path.mkdir(parents=True, exist_ok=True)
    if is_dir(link):  # Someone ran `git init` in the folder, and may have committed there.
        displaced = entry.with_name(f"{entry.name}.displaced")
        displaced.mkdir(parents=True, exist_ok=True)
        link.rename(displaced / ".git")
        set_aside(displaced)
    emptied = True
    if snapshot and exists(entry / "files"):
        (entry / "files/.git").unlink(missing_ok=True)
        emptied = move_missing(entry / "files", path)

    git = Git(path).with_variables(GIT_DIR=admin, GIT_WORK_TREE=path)
    if snapshot:
        _fill_from_snapshot(git, admin, snapshot)
    else:
        _fill_from_index(git, admin)
    git.run("update-index", "-q", "--refresh")
    link.write_bytes(b"gitdir: " + os.fsencode(admin) + b"\n")
    if snapshot and emptied:
        shutil.rmtree(entry, ignore_errors=True)


def _fill_from_snapshot(git: Git, admin: Path, snapshot: Snapshot) -> None:
    with index_copy(git, admin) as copy:
        copy("read-tree", "--reset", "-i", snapshot.working_tree)
        _write_files(copy, set(copy.fields("ls-files", "-z", "--deleted")))


def _fill_from_index(git: Git, admin: Path) -> None:
    tracked = {line[2:] for line in git.fields("ls-files", "-z", "-t") if line[0] != "S"}
    missing = set(git.fields("ls-files", "-z", "--deleted"))
    # A few missing files are the agent's deletions. If most are, the folder itself was deleted,
    # even though something may have written a file there since.
    if len(missing) > len(tracked) / 2:
        (admin / FILLING_NOTE).touch()
    if exists(admin / FILLING_NOTE):
        unmerged = {line.partition("\t")[2] for line in git.fields("ls-files", "-z", "--unmerged")}
        _write_files(git, missing - unmerged)
        for path in missing & unmerged:
            git.run("checkout", "--merge", "--", f":(literal){path}")
        (admin / FILLING_NOTE).unlink()


def _write_files(git: Git, paths: set[str]) -> None:
    git("checkout-index", "-z", "--stdin", feed=terminated(sorted(paths)))
