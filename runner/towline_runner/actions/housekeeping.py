"""Deletes what has outlived the retention that the workflow "storage" states."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from towline_runner.git.cli import Git
from towline_runner.git.trash import empty_old_trash
from towline_runner.home import Home


def expire_files(home: Home, in_use: set[str], before: float) -> int:
    """`in_use` has the ids of the attempts that are going on, and of their sessions."""
    folders = (*home.sessions.glob("*/"), *home.shelves.glob("*/"))
    old = [one for one in folders if one.name not in in_use and one.stat().st_mtime < before]
    for folder in old:
        shutil.rmtree(folder, ignore_errors=True)
    for report in home.logs.glob("rejected-report-*.json"):
        if report.stat().st_mtime < before:
            report.unlink()
    return len(old) + empty_old_trash(home.trash, before)


def expire_snapshots(repository: Path, seconds: Mapping[str, float | None], now: float) -> int:
    """A worktree's refs go together, when the newest is too old and none has moved meanwhile.

    `seconds` has the retention of each worktree that is gone, by its name.
    """
    git, refs = Git(repository), dict[str, list[tuple[str, str, int]]]()
    columns = "--format=%(refname) %(objectname) %(committerdate:unix)"
    for ref, commit, made in map(
        str.split, git("for-each-ref", columns, "refs/towline/").splitlines()
    ):
        refs.setdefault(ref.split("/")[2], []).append((ref, commit, int(made)))
    count = 0
    for name, kept_for in seconds.items():
        own = refs.get(name)
        if own and kept_for and max(made for *_, made in own) < now - kept_for:
            git("update-ref", "--stdin", feed="".join(f"delete {r} {c}\n" for r, c, _ in own))
            count += 1
    return count
