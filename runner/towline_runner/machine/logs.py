"""Where a long-lived process writes its log."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from towline.protocol.correlation import stamp_correlation

FILE_BYTES = 5 * 1024 * 1024
_OUTPUTS = ("service.log", "background.log", "keeper.log")
"""What processes print, which is little but their last words. They keep these files open."""
OUTPUT_BYTES = 1024 * 1024


class _Layout(logging.Formatter):
    def __init__(self, redact: Callable[[str], str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(correlation_id)s %(name)s: %(message)s")
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        return self._redact(super().format(record))


class Throttle(logging.Filter):
    """While something keeps failing in the same way, it is logged once a minute."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0.0
        self._said: set[tuple[str, str]] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        if record.created >= self._minute + 60:
            self._minute, self._said = record.created, set()
        said = record.getMessage(), repr(record.exc_info and record.exc_info[1])
        is_new = said not in self._said
        self._said.add(said)
        return is_new


def log_to_file(path: Path, redact: Callable[[str], str] = str) -> None:
    """Warnings go to the file, with the runner's own account of its commands; errors also show."""
    file = RotatingFileHandler(path, maxBytes=FILE_BYTES, backupCount=2)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.ERROR)
    handlers: list[logging.Handler] = [file] if _prints_into(path.parent) else [file, terminal]
    for handler in handlers:
        handler.addFilter(stamp_correlation)
        handler.addFilter(Throttle())
        handler.setFormatter(_Layout(redact))
    logging.raiseExceptions = False  # On a full disk, each line would print a traceback.
    logging.basicConfig(handlers=handlers)
    logging.getLogger("towline_runner").setLevel(logging.INFO)
    rotate_outputs(path.parent)


def rotate_outputs(folder: Path) -> None:
    for name in _OUTPUTS:
        rotate(folder / name)


def rotate(path: Path) -> None:
    """For a file that another process appends to. Its end is kept beside it."""
    with suppress(OSError), path.open("r+b") as file:
        if file.seek(0, os.SEEK_END) > OUTPUT_BYTES:
            file.seek(-OUTPUT_BYTES, os.SEEK_END)
            end = file.read(OUTPUT_BYTES)
            file.truncate(0)
            path.with_name(f"{path.name}.1").write_bytes(end)


def _prints_into(folder: Path) -> bool:
    outputs = (path.stat() for name in _OUTPUTS if (path := folder / name).exists())
    return any(os.path.samestat(os.fstat(2), output) for output in outputs)
