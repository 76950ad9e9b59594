"""Files that other processes may be at too."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def has_no_link(root: Path, path: str | Path) -> bool:
    """A repository's link could lead anywhere."""
    return os.path.realpath(root / path) == str(root / path)


@contextmanager
def opened_folder(root: Path, parts: Iterable[str], *, make: bool = False) -> Iterator[int]:
    """Each folder is opened in turn, so none can be swapped for a link after it was checked."""
    folder = os.open(root, _FOLDER)
    try:
        for part in parts:
            if make:
                with suppress(FileExistsError):
                    os.mkdir(part, dir_fd=folder)
            outer, folder = folder, os.open(part, _FOLDER, dir_fd=folder)
            os.close(outer)
        yield folder
    finally:
        os.close(folder)
