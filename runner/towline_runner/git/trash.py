"""The trash holds what git cannot, in one entry for each removed worktree.

`<name>/files` is the worktree's folder without what git can write again. `<name>/git` is its git
directory, with the index, any unfinished rebase or merge, and the submodules' own repositories.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath

from towline_runner.git.cli import Git
from towline_runner.git.work import read_status
from towline_runner.paths import exists, is_dir

# Only names that tools own outright: people keep files of their own in `build` and `dist`.
BUILD_OUTPUT = {
    *("node_modules", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache"),
    *(".venv", "venv", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"),
    *("target", ".gradle"),
}


def empty_old_trash(trash: Path, before: float) -> int:
    count = 0
    for entry in trash.glob("*"):
        # The entry's own time is when it was last filled; the files inside may be far older.
        with suppress(FileNotFoundError):
            if entry.lstat().st_mtime < before:
                shutil.rmtree(entry, ignore_errors=True)
                count += 1
    return count


def set_aside(entry: Path) -> None:
    """Frees an entry's name, and keeps what is in it until it expires."""
    if exists(entry):
        entry.rename(entry.with_name(f"{entry.name}.{time.time_ns()}"))


def build_output(git: Git) -> list[str]:
    """The folders that git ignores whole and that a tool owns, each with a slash at its end."""
    ignored = (entry for state, entry in read_status(git) if state == "!!" and entry.endswith("/"))
    owned = (entry for entry in ignored if not BUILD_OUTPUT.isdisjoint(PurePosixPath(entry).parts))
    return [entry for entry in owned if not _holds_repository(git.folder / entry)]


def _holds_repository(folder: Path) -> bool:
    """Someone may have worked in it, as in a package that pip has installed to be edited."""
    return any(".git" in folders for _, folders, _ in os.walk(folder))


def drop_reproducible(files: Path, admin: Path, head: str) -> None:
    """Deletes build output, and each file that is still exactly as `head` has it."""
    git = Git(files).with_variables(GIT_DIR=admin, GIT_WORK_TREE=files)
    for built in build_output(git):
        shutil.rmtree(files / built, ignore_errors=True)
    # Any other tag marks a file that git was told not to look at.
    watched = {line[2:] for line in git.fields("ls-files", "-z", "-v") if line[0] == "H"}
    edited = git.fields("diff-index", "-z", "--name-only", "--ignore-submodules=all", head, "--")
    committed = watched.difference(edited)
    for path in committed:
        with suppress(OSError):  # A submodule is a folder, and stays.
            (files / path).unlink()
    innermost = map(PurePosixPath, {path.rpartition("/")[0] for path in committed} - {""})
    folders = {folder for one in innermost for folder in (one, *one.parents[:-1])}
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            (files / folder).rmdir()


def copy_git_directory(source: Path, target: Path, *leave_out: str) -> None:
    def skipped(folder: str, names: list[str]) -> list[str]:
        passing = [name for name in names if name.endswith((".lock", ".ipc"))]
        return [*passing, *leave_out] if Path(folder) == source else passing

    shutil.copytree(source, target, symlinks=True, ignore=skipped, dirs_exist_ok=True)


def move_missing(source: Path, target: Path) -> bool:
    """Moves in whatever `target` lacks, and overwrites nothing. True if nothing stayed behind."""
    complete = True
    for old in source.iterdir():
        new = target / old.name
        if not os.path.lexists(new):
            old.rename(new)
        elif all(is_dir(path) and not path.is_symlink() for path in (old, new)):
            complete &= move_missing(old, new)
        else:
            complete = False
    return complete
