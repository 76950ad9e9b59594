"""Whether something is at a path, for where "no" leads to replacing it or doing without it.

Path's own methods also say no when they may not look, or the disk fails. These raise.
"""

import errno
import stat
from pathlib import Path

_NOTHING_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


def exists(path: Path) -> bool:
    return bool(_mode_of(path))


def is_file(path: Path) -> bool:
    return stat.S_ISREG(_mode_of(path))


def is_dir(path: Path) -> bool:
    return stat.S_ISDIR(_mode_of(path))


def _mode_of(path: Path) -> int:
    try:
        return path.stat().st_mode
    except OSError as error:
        if error.errno in _NOTHING_THERE:
            return 0
        raise
