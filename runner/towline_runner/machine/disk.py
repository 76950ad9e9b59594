"""How much room the data folder's disk has."""

import errno
import shutil
import time
from pathlib import Path

from towline.protocol.presence import Disk, DiskLevel
from towline_runner.home import Home
from towline_runner.machine.settings import Settings

FULL = "database or disk is full"
"""SQLite's words."""

_TO_RECOVER = 1.2
"""So that a disk that hovers at a limit does not keep crossing it."""
_FULL_GB = 0.02
_LOOK_SECONDS = 2


def read_disk(home: Home, settings: Settings, last: DiskLevel) -> Disk:
    free, level = _free_gb(_worktrees_place(home)), "ok"
    if free < settings.disk_low_gb * (1 if last == "ok" else _TO_RECOVER):
        level = "low"
    if free < settings.disk_critical_gb * (_TO_RECOVER if last == "critical" else 1):
        level = "critical"
    return Disk(level=level, free_gb=round(free, 1))


def is_full(home: Home) -> bool:
    return not (has_room(home.root) and has_room(_worktrees_place(home)))


def has_room(folder: Path) -> bool:
    return _free_gb(folder) >= _FULL_GB


def is_for_lack_of_room(error: BaseException) -> bool:
    """There may be room again by the time that it is caught."""
    return FULL in str(error) or getattr(error, "errno", None) == errno.ENOSPC


def wait_for_room(home: Home) -> None:
    while is_full(home):
        time.sleep(_LOOK_SECONDS)


def _worktrees_place(home: Home) -> Path:
    return home.worktrees if home.worktrees.is_dir() else home.root


def _free_gb(folder: Path) -> float:
    return shutil.disk_usage(folder).free / 1e9
