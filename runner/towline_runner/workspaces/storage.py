"""What a worktree takes on disk, and the part of it that a build makes again."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from towline.protocol.worktrees import DiskUse
from towline_runner.git.cli import refusing_file_errors
from towline_runner.git.layout import git_dir
from towline_runner.git.trash import build_output
from towline_runner.git.withheld import withheld
from towline_runner.git.worktree import Worktree, open_worktree
from towline_runner.keeper.processes import SESSION_VARIABLE

_BLOCK_BYTES = 512


def measure(worktree: Worktree) -> DiskUse:
    folders = cleanable(worktree)
    built = _size(folders, set())
    return DiskUse(bytes=built + _size([worktree.path], {*map(str, folders)}), build_bytes=built)


def is_idle(worktree: Worktree, output: Path, since: float) -> bool:
    """Neither a file nor its agent's output has changed since then, and no process works in it."""
    for entry in _walk([output, worktree.path], {*map(str, cleanable(worktree))}):
        with suppress(OSError):
            if entry.stat(follow_symlinks=False).st_mtime > since:
                return False
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_inside = Path(process.cwd()).is_relative_to(worktree.path)
            if is_inside and process.environ().get(SESSION_VARIABLE) != output.name:
                return False
    return True


def has_changed_since(folder: Path, moment: float) -> bool:
    return any(e.stat(follow_symlinks=False).st_ctime > moment for e in _walk([folder], set()))


@refusing_file_errors()
def move_out(folders: list[Path], trash: Path) -> Path:
    """Deleting them can take minutes. In the trash, they also go if a crash cuts that short."""
    (heap := trash / f"cleaned.{time.time_ns()}").mkdir(mode=0o700, parents=True)
    for number, folder in enumerate(folders):
        folder.rename(heap / str(number))
    return heap


def cleanable(worktree: Worktree) -> list[Path]:
    """No build makes a secret's file again."""
    secrets = withheld(git_dir(worktree.path), "secret")
    return [
        worktree.path / folder
        for folder in build_output(open_worktree(worktree))
        if not any(path.startswith(folder) for path in secrets)
    ]


def _size(folders: list[Path], skipped: set[str]) -> int:
    total, names = 0, Counter[int]()
    for entry in _walk(folders, skipped):
        with suppress(OSError):
            found = entry.stat(follow_symlinks=False)
            if found.st_nlink > 1 and not entry.is_dir(follow_symlinks=False):
                names[found.st_ino] += 1
                if names[found.st_ino] != found.st_nlink:
                    continue
            total += found.st_blocks * _BLOCK_BYTES
    return total


def _walk(folders: list[Path], skipped: set[str]) -> Iterator[os.DirEntry[str]]:
    """Follows no link. An agent may be deleting files meanwhile."""
    waiting = list(map(str, folders))
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                yield entry
                if entry.is_dir(follow_symlinks=False) and entry.path not in skipped:
                    waiting.append(entry.path)
