"""Knows whether anyone has been at a worktree, in a time that does not grow with its files."""

import os
import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from towline_runner.git.cli import Git, refusing_file_errors
from towline_runner.git.layout import git_dir

_PROBE = ".towline-probe-"
_PROBE_SECONDS = 5
_PAUSE_MS = 0 if sys.platform == "linux" else 1  # Linux tells of a change at once.


class Guard:
    """The system collects the changes, so it costs nothing while nobody asks."""

    @refusing_file_errors()
    def __init__(self, folder: Path, commit: str) -> None:
        from watchfiles._rust_notify import RustNotify

        self._folder, self._admin, self._commit = folder.resolve(), git_dir(folder), commit
        self._outside: set[int] = set()
        self._touched = False
        self._changes = RustNotify(
            [str(self._folder), str(self._admin)],
            debug=False,
            force_polling=False,
            poll_delay_ms=0,
            recursive=True,
            ignore_permission_denied=False,
        )
        self._catch_up()  # macOS also tells of what happened just before.

    def is_touched(self) -> bool:
        """When in doubt, it is."""
        try:
            self._touched = self._touched or self._is_work(self._catch_up())
        except OSError, RuntimeError:
            self._touched = True
        return self._touched

    def occupant(self, *, only_new: bool = False) -> str | None:
        """The name of a program that works in the folder."""
        pids = set(psutil.pids())
        self._outside = self._outside & pids if only_new else set()
        for pid in pids - self._outside:
            with suppress(psutil.Error):
                if Path((process := psutil.Process(pid)).cwd()).is_relative_to(self._folder):
                    return process.name()
            self._outside.add(pid)
        return None

    def close(self) -> None:
        self._changes.close()

    def _catch_up(self) -> set[Path]:
        """Changes come in order, so all that were made before the probe come before it.

        The watcher drops what arrives while it hands over a batch. So the probe's coming and its
        going are each awaited alone, and neither is under way during the other's hand-over.
        """
        (probe := self._folder / f"{_PROBE}{secrets.token_hex(4)}").touch()
        try:
            changed = self._read_up_to(probe)
        finally:
            probe.unlink()
        changed |= self._read_up_to(probe)
        return {path for path in changed if not path.name.startswith(_PROBE)}

    def _read_up_to(self, probe: Path) -> set[Path]:
        """A look that times out drops changes too, so none does before the deadline."""
        changed, deadline = set[Path](), time.monotonic() + _PROBE_SECONDS
        while probe not in changed:
            batch = self._changes.watch(1, _PAUSE_MS, _PROBE_SECONDS * 1000, None)
            if not isinstance(batch, set) or time.monotonic() > deadline:
                raise OSError(f"Changes in {self._folder} cannot be watched.")
            changed.update(Path(os.fsdecode(path)) for _, path in batch)
        return changed

    def _is_work(self, changed: set[Path]) -> bool:
        """A mere `git status` locks an index, and may write it again."""
        own = {path for path in changed if path.is_relative_to(self._admin)}
        if changed - own or any(path.name not in ("index", "index.lock") for path in own):
            return True
        staged = ("diff-index", "--cached", "--quiet", self._commit)
        return bool(own and Git(self._folder).run(*staged).code)
