"""The files of one launch of an agent. The keeper writes them, and the runner reads them."""

import json
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from towline_runner.keeper.digest import digest
from towline_runner.keeper.frames import parse_frame

SEGMENT_BYTES = 2 * 1024 * 1024
HOOK_VARIABLE = "TOWLINE_HOOK"
"""The keeper sets it for each launch in a terminal."""


class Size(NamedTuple):
    rows: int
    columns: int


FIRST_SIZE = Size(40, 120)


class Hook(NamedTuple):
    event: str
    """What its command was given as an argument, if anything."""
    payload: dict[str, Any]
    """Empty unless it was a JSON object."""


class Started(NamedTuple):
    pid: int
    at: float
    cwd: str


class Exit(NamedTuple):
    code: int
    """Negative for a signal."""
    unread: str
    """The messages written to its terminal that it never read."""


class LaunchFiles(NamedTuple):
    folder: Path

    @property
    def errors(self) -> Path:
        return self.folder / "stderr"

    @property
    def stop_requested(self) -> Path:
        return self.folder / "stop-requested"

    @property
    def shell_mark(self) -> Path:
        return self.folder / "is-a-shell"

    @property
    def hooks(self) -> LaunchFiles:
        """Their lines are kept as output is, so that what has been read can be trimmed."""
        return LaunchFiles(self.folder / "hooks")

    @property
    def hook_script(self) -> Path:
        return self.folder / "hook-box" / "hook.sh"

    @staticmethod
    def hook_command(event: str = "") -> str:
        """Takes JSON on standard input. The same for every session, as Codex trusts it by hash."""
        return f'sh "${HOOK_VARIABLE}" {shlex.quote(event) if event else ""}'.rstrip()

    def read_hooks(self, offset: int) -> tuple[list[Hook], int]:
        """The hooks from `offset` on, and the offset after them."""
        hooks, unread = [], bytearray()
        while chunk := self.hooks.read(offset + len(unread)):
            unread += chunk
        for line in unread.split(b"\n")[:-1]:
            offset += len(line) + 1
            event, _, text = line.decode(errors="replace").partition("\t")
            payload = None
            with suppress(ValueError):
                payload = parse_frame(text)
            hooks.append(Hook(event, payload if isinstance(payload, dict) else {}))
        return hooks, offset

    def sizes(self) -> list[tuple[int, Size]]:
        """Each size that the terminal has had, with the offset at which it took it."""
        sizes = [(0, FIRST_SIZE)]
        with suppress(FileNotFoundError, ValueError):
            for line in (self.folder / "sizes").read_text().split("\n")[:-1]:
                offset, rows, columns = map(int, line.split())
                sizes.append((offset, Size(rows, columns)))
        return sizes

    def record_size(self, offset: int, size: Size) -> None:
        with (self.folder / "sizes").open("a") as file:
            file.write(f"{offset} {size.rows} {size.columns}\n")

    def started(self) -> Started | None:
        values = self._read("started.json")
        return Started(*values) if values else None

    def exit(self) -> Exit | None:
        """Once this is there, the output is complete."""
        values = self._read("exit.json")
        return Exit(*values) if values else None

    def record(self, fact: Started | Exit) -> None:
        draft = self.folder / "draft"
        draft.write_text(json.dumps(fact))
        draft.replace(self.folder / f"{type(fact).__name__.lower()}.json")

    def append(self, offset: int, data: bytes) -> int:
        """Writes as much as fits the segment at `offset`, and returns how much that was."""
        index, position = divmod(offset, SEGMENT_BYTES)
        file = os.open(self._segment(index), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            return os.write(file, data[: SEGMENT_BYTES - position])
        finally:
            os.close(file)

    def read(self, offset: int, limit: int = SEGMENT_BYTES) -> bytes:
        """Output from `offset`, up to the end of its segment."""
        index, position = divmod(offset, SEGMENT_BYTES)
        try:
            file = os.open(self._segment(index), os.O_RDONLY)
        except FileNotFoundError:
            return b""
        try:
            return os.pread(file, limit, position)
        finally:
            os.close(file)

    def length(self) -> int:
        """Of all the output, trimmed or not. For a launch that has ended."""
        last = self._indexes()[-1:]
        return sum(
            index * SEGMENT_BYTES + Path(self._segment(index)).stat().st_size for index in last
        )

    def tail(self, count: int) -> bytes:
        """About that many of the last bytes."""
        for index in self._indexes()[-1:]:
            with suppress(FileNotFoundError):
                end = index * SEGMENT_BYTES + Path(self._segment(index)).stat().st_size
                return self.kept(since=max(end - count, 0))[1]
        return b""

    def kept(self, since: int = 0) -> tuple[int, bytes]:
        """The output from `since`, or from where it has been trimmed to, with that offset."""
        start, output = since, b""
        for index in reversed(self._indexes()):
            offset = max(index * SEGMENT_BYTES, since)
            if index < since // SEGMENT_BYTES or not (data := self.read(offset)):
                if output:
                    break
                continue
            start, output = offset, data + output
        return start, output

    def trimmed(self) -> bytes:
        """A digest of what a terminal printed before the output that is kept."""
        try:
            return (self.folder / "trimmed").read_bytes()
        except FileNotFoundError:
            return b""

    def condense(self, index: int) -> None:
        """Drop a terminal's oldest segment, and keep its digest."""
        with suppress(OSError):  # On a full disk, making room comes first.
            draft = self.folder / "draft"
            draft.write_bytes(digest(self.trimmed() + self.read(index * SEGMENT_BYTES)))
            draft.replace(self.folder / "trimmed")
        Path(self._segment(index)).unlink(missing_ok=True)

    def trim(self, before: int) -> None:
        """Drop the segments that end before that offset."""
        for index in self._indexes():
            if (index + 1) * SEGMENT_BYTES <= before:
                Path(self._segment(index)).unlink()

    def _indexes(self) -> list[int]:
        return sorted(int(path.suffix[1:]) for path in self.folder.glob("output.*"))

    def _segment(self, index: int) -> str:
        """Paths and file objects would double the cost of each key's echo."""
        return f"{self.folder}/output.{index}"

    def _read(self, name: str) -> list[Any]:
        try:
            values: list[Any] = json.loads((self.folder / name).read_bytes())
        except FileNotFoundError, ValueError:  # A power cut can leave the file empty.
            return []
        return values
