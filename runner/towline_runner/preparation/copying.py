"""Copies the listed files that git does not track from the user's checkout into a worktree."""

import hashlib
import os
import re
import shutil
import threading
from contextlib import suppress
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.git.cli import Git, refusing_file_errors
from towline_runner.git.layout import git_dir
from towline_runner.git.trash import BUILD_OUTPUT
from towline_runner.git.withheld import withhold
from towline_runner.git.worktree import Worktree
from towline_runner.machine.files import has_no_link

MAX_FILES = 100_000
MAX_BYTES = 5 * 1024**3

_CLAUDES_WORKTREES = "**/.claude/worktrees"


@refusing_file_errors()
def copy_files(worktree: Worktree, patterns: list[str], called_off: threading.Event) -> list[str]:
    """Overwrites nothing. Returns what was left out because a link or no plain file is there."""
    source, target = worktree.repository.resolve(), worktree.path.resolve()
    if not (source / ".git").exists():  # A bare repository has no files to give.
        return []
    found = {path for pattern in patterns for path in _matches(source, pattern)}
    wanted = sorted(path for path in found if not os.path.lexists(target / path))
    # Resolving takes most of a small file's time, so each folder is resolved once.
    folders = {path: path.removesuffix("/").rpartition("/")[0] for path in wanted}
    usable = {f for f in set(folders.values()) if _is_inside(source, f) and has_no_link(target, f)}
    paths = [p for p in wanted if folders[p] in usable and _is_plain_file(source, p)]
    if len(paths) > MAX_FILES or sum((source / p).stat().st_size for p in paths) > MAX_BYTES:
        limit = f"{MAX_FILES:,} files or {MAX_BYTES // 1024**3} GB"
        raise Refusal("too_large", f"The patterns of `copy` match more than {limit}.")
    withhold(git_dir(target), "copied", paths)
    # Beside the worktree, so that a copy that is cut short never passes for a whole one.
    partial = target.with_name(f"{target.name}.copying")
    partial.unlink(missing_ok=True)
    for folder in usable:
        (target / folder).mkdir(parents=True, exist_ok=True)
    try:
        for path in paths:
            if called_off.is_set():
                break
            shutil.copy2(source / path, partial)
            partial.rename(target / path)
    finally:
        partial.unlink(missing_ok=True)
    return sorted(set(wanted).difference(paths))


def stamp_of_copies(repository: Path, patterns: list[str]) -> str:
    """It changes when a file to copy comes, goes or changes. A plain name needs no call of git."""
    stamp = hashlib.sha256()
    for pattern in patterns if (repository / ".git").exists() else ():
        is_plain = not (re.search(r"[*?[\\]", pattern) or (repository / pattern).is_dir())
        for path in [pattern] if is_plain else _matches(repository, pattern):
            with suppress(OSError):
                found = (repository / path).stat()
                stamp.update(ascii((path, found.st_ino, found.st_size, found.st_ctime_ns)).encode())
    return stamp.hexdigest()


def _matches(source: Path, pattern: str) -> list[str]:
    """Git follows no link, and does not look inside .git."""
    # Without this, `**/.env` would walk all of node_modules, and copy from it.
    unsearched = (
        {*BUILD_OUTPUT, _CLAUDES_WORKTREES} - {*pattern.split("/")} if "**/" in pattern else ()
    )
    options = (f"--exclude={name}/" for name in unsearched)
    listed = Git(source).fields("ls-files", "-z", "--others", *options, "--", f":(glob){pattern}")
    # A file inside a submodule, or behind a link, is not in git's listing.
    is_unlisted = not listed and not (source / pattern).is_dir() and (source / pattern).exists()
    return [pattern] if is_unlisted and not _is_tracked(source, pattern) else listed


def _is_tracked(source: Path, path: str) -> bool:
    return bool(Git(source)("ls-files", "--", f":(literal){path}"))


def _is_plain_file(root: Path, path: str) -> bool:
    file = root / path
    return file.is_file() and (not file.is_symlink() or _is_inside(root, path))


def _is_inside(root: Path, path: str) -> bool:
    real = Path(os.path.realpath(root / path))
    return real.is_relative_to(root) and not real.is_relative_to(root / ".git")
