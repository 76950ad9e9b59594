"""The blob port, for bodies too large for a row, and its back end on a folder."""

import errno
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from towline.errors import DiskFull

PASSING = "passing/"
"""Blobs whose names begin so are deleted PASSING_DAYS after they were last written."""
PASSING_DAYS = 121


class Blobs(Protocol):
    def put(self, name: str, data: bytes) -> None:
        """Store or replace a blob, whole and durably. Names are ours, never a user's text."""

    def get(self, name: str) -> bytes | None: ...

    def get_many(self, names: Sequence[str]) -> list[bytes | None]:
        """In their order."""

    def delete_all(self, prefix: str) -> None:
        """Those of one folder whose names begin so."""

    def names(self, folder: str, after: str = "") -> Iterator[str]:
        """In order, at any depth. `folder` ends with a slash."""


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root

    def put(self, name: str, data: bytes) -> None:
        path = self._root / name
        partial = path.with_name(f".{secrets.token_hex(8)}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(
                partial, "xb", opener=lambda file, flags: os.open(file, flags, 0o600)
            ) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            partial.unlink(missing_ok=True)
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise DiskFull from error
            raise
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def get(self, name: str) -> bytes | None:
        try:
            return (self._root / name).read_bytes()
        except FileNotFoundError:
            return None

    def get_many(self, names: Sequence[str]) -> list[bytes | None]:
        return [self.get(name) for name in names]

    def delete_all(self, prefix: str) -> None:
        folder, _, start = prefix.rpartition("/")
        for path in (self._root / folder).glob(f"{start}*"):
            path.unlink(missing_ok=True)
        if not start:
            with suppress(OSError):
                (self._root / folder).rmdir()

    def names(self, folder: str, after: str = "") -> Iterator[str]:
        try:
            with os.scandir(self._root / folder) as entries:
                whole = (entry for entry in entries if not entry.name.startswith("."))
                found = sorted(folder + entry.name + "/" * entry.is_dir() for entry in whole)
        except FileNotFoundError:
            return
        for name in found:
            if not name.endswith("/"):
                yield from [name] * (name > after)
            elif name > after or after.startswith(name):
                yield from self.names(name, after)

    def delete_expired(self, now: float) -> None:
        """What the bucket's lifecycle rule does by itself."""
        for path in (self._root / PASSING).glob("*/*"):
            with suppress(FileNotFoundError):
                if now - path.stat().st_mtime > PASSING_DAYS * 86_400:
                    path.unlink()
