"""Tells from git's files whether a listing of refs still holds, which is quicker than a new one."""

import glob
from pathlib import Path

from towline_runner.git.layout import git_dir, read_note

# Git replaces each of these whole. The last two hold refs that have no file of their own.
_SHARED = ("config", "config.worktree", "shallow", "packed-refs", "reftable/tables.list")


def stamp_of_refs(repository: Path, tips: list[str], names: tuple[str, ...]) -> object:
    """It differs once a ref that matches `tips` has moved, or one of `names` has come or gone."""
    folder = git_dir(repository)

    def loose(pattern: str) -> list[str]:
        """Unlike Path.glob, this makes no Path of each name."""
        return sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207

    commits = {ref: read_note(folder / ref) for pattern in tips for ref in loose(pattern)}
    if any(commit.startswith("ref:") for commit in commits.values()):
        return object()  # What it points to may move.
    shared = {name: (folder / name).stat() for name in _SHARED if (folder / name).exists()}
    return (
        commits,
        [loose(pattern) + loose(f"{pattern}/**") for pattern in names],
        {name: (one.st_ino, one.st_ctime_ns, one.st_size) for name, one in shared.items()},
    )
