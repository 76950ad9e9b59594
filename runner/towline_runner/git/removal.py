"""Removes a worktree and its branch, after saving everything in them.

The folder is never deleted. It is renamed into the trash in one step, so whatever was written to
it up to that moment is kept, and is thinned out there. Every step can be repeated after a crash.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.git.branches import delete_branch
from towline_runner.git.cli import printable, refusing_file_errors
from towline_runner.git.hooks import hooks_checkout_path
from towline_runner.git.layout import find_admin, open_repository, read_note
from towline_runner.git.restore import restore_worktree
from towline_runner.git.snapshot import Snapshot, pending_snapshot, save_snapshot
from towline_runner.git.trash import copy_git_directory, drop_reproducible, set_aside
from towline_runner.git.worktree import Worktree, discard_scratch_worktree, worktree_exists
from towline_runner.paths import exists


@refusing_file_errors()
def remove_worktree(
    worktree: Worktree, trash: Path, clean_up: Callable[[], None] | None = None
) -> None:
    """`clean_up` comes after the save, so that nothing it does can cost work."""
    if worktree.is_borrowed:
        return
    git = open_repository(worktree.repository)
    if exists(worktree.path) and not worktree_exists(worktree):
        worktree = restore_worktree(worktree, trash)  # Git can save only a whole worktree.
    admin = find_admin(worktree.repository, worktree.path)
    if admin and exists(admin / "locked"):
        reason = printable(read_note(admin / "locked")) or "no reason given"
        message = f"The worktree is locked ({reason}). Release it with `git worktree unlock`."
        raise Refusal("worktree_locked", message)

    entry = trash / worktree.name
    # Once the folder is in the trash, a second save would no longer see its files.
    resumed = not worktree_exists(worktree) and (admin is None or exists(entry / "files"))
    snapshot = (resumed and pending_snapshot(worktree)) or _save(worktree, admin, entry, clean_up)
    if admin and snapshot:
        if not exists(entry / "git"):
            _fill_trash(entry, admin, snapshot)
        # This drops only the git directory. If a folder has appeared there again, git refuses.
        git("worktree", "remove", worktree.path)
    discard_scratch_worktree(worktree.repository, hooks_checkout_path(worktree))
    if snapshot and snapshot.branch_tip:
        delete_branch(worktree.repository, worktree.branch, snapshot.branch_tip)


def _save(
    worktree: Worktree, admin: Path | None, entry: Path, clean_up: Callable[[], None] | None
) -> Snapshot | None:
    try:
        set_aside(entry)
        snapshot = save_snapshot(worktree, admin)
        if clean_up and worktree_exists(worktree):
            clean_up()
        if worktree_exists(worktree):
            entry.parent.mkdir(parents=True, exist_ok=True)
            entry.mkdir(mode=0o700)
            worktree.path.rename(entry / "files")
    except (Refusal, OSError) as error:
        message = f"The work could not be saved, so nothing was removed. {printable(str(error))}"
        raise Refusal("save_failed", message) from error
    return snapshot


def _fill_trash(entry: Path, admin: Path, snapshot: Snapshot) -> None:
    if exists(entry / "files"):
        (entry / "files/.git").unlink(missing_ok=True)
        if snapshot.head:
            drop_reproducible(entry / "files", admin, snapshot.head)
    partial = entry / "git.partial"
    shutil.rmtree(partial, ignore_errors=True)
    copy_git_directory(admin, partial)
    partial.rename(entry / "git")
