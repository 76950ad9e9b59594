"""Tells the server of each change in a folder, and writes the server's changes there."""

import asyncio
import os
import stat
import time
from base64 import b64decode, b64encode
from pathlib import Path

from towline.protocol.documents import (
    FolderFileSeen,
    FolderSeen,
    WatchFolder,
    WriteFolderFile,
    kind_of_file,
)
from towline_runner.documents import files
from towline_runner.documents.records import KnownFile, WatchedFolder
from towline_runner.errors import Refusal
from towline_runner.home import expand
from towline_runner.machine.settings import allow_document_folder
from towline_runner.paths import exists
from towline_runner.workshop.shop import Workshop

_LOOK_SECONDS = 1
_STILL_SECONDS = 0.2
"""A file that has changed more lately may be half written."""
_BYTES_PER_LOOK = 16_000_000

Reading = tuple[FolderFileSeen, KnownFile | None]


class Folders:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._watched = {one.project: one for one in shop.ledger.live(WatchedFolder)}
        self._turn = asyncio.Lock()
        """So that the reports of a file are in the order of what happened to it."""

    async def watch(self) -> None:
        while True:
            async with self._turn:
                for folder in self._watched.values():
                    await self._look(folder)
            await asyncio.sleep(_LOOK_SECONDS)

    async def choose(self, command: str, order: WatchFolder) -> None:
        async with self._turn:
            if order.path is None:
                if left := self._watched.pop(order.project, None):
                    self._shop.ledger.save(left.project, left)
                return
            folder = WatchedFolder(
                project=order.project, path=await self._admit(order.path, create=order.create)
            )
            earlier = self._shop.ledger.load(WatchedFolder, folder.project)
            if earlier and earlier.path == folder.path:
                folder.files, folder.modes_of_deleted = earlier.files, earlier.modes_of_deleted
                folder.forget_stamps()
            self._watched[folder.project] = folder
            seen = FolderSeen(project=folder.project, folder=folder.path, chosen_by=command)
            self._tell(folder, [], seen)
            await self._look(folder)

    async def write(self, command: str, order: WriteFolderFile) -> None:
        async with self._turn:
            folder = self._watched.get(order.project)
            if folder is None or folder.path != order.folder:
                problem = "The runner no longer watches its folder. Choose that again."
                seen = FolderFileSeen(**order.model_dump(include={"project", "folder", "name"}))
                seen.problem, seen.answers = problem, command
                self._shop.ledger.report(None, seen)
                return
            seen, known = await asyncio.to_thread(self._write, folder, order)
            seen.answers = command
            self._tell(folder, [(seen, known)])

    async def _admit(self, typed: str, *, create: bool) -> str:
        if not (path := expand(Path(typed))).is_absolute():
            raise Refusal("invalid", f"Give the folder's whole path, not {typed}.")
        path, grants = path.resolve(), self._shop.grants()
        if not (grants.allows_documents(path) or grants.grant_from_web):
            grants.check_documents(path)
        try:
            if not (create or exists(path)):
                raise Refusal("no_folder", f"There is no folder {path}.")
            path.mkdir(exist_ok=True)
            await asyncio.to_thread(files.list_files, path)
        except OSError as error:
            raise Refusal("file_error", f"{path} cannot be used: {error.strerror}.") from error
        allow_document_folder(self._shop.home, path)
        return str(path)

    async def _look(self, folder: WatchedFolder) -> None:
        try:
            readings, is_all = await asyncio.to_thread(self._changes, folder)
            problem = ""
        except (Refusal, OSError) as error:
            readings, is_all = [], False
            problem = f"The folder cannot be read. {_cause(error)}"
        if problem != folder.problem:
            folder.problem = problem
            seen = FolderSeen(project=folder.project, folder=folder.path, problem=problem)
            self._tell(folder, [], seen)
            folder.forget_stamps()
        if readings or (is_all and folder.is_new):
            folder.is_new &= not is_all
            self._tell(folder, readings)

    def _changes(self, folder: WatchedFolder) -> tuple[list[Reading], bool]:
        """With whether that is all of them."""
        self._shop.limits().check_documents(Path(folder.path))
        there = files.list_files(Path(folder.path))
        shown = {image for known in folder.files.values() for image in known.images}
        gone = {name: known for name, known in folder.files.items() if name not in there}
        readings, room, is_all = list[Reading](), _BYTES_PER_LOOK, True
        for name, status in sorted(there.items()):
            known = folder.files.get(name)
            if (
                known.stamp == _stamp(status)
                if known
                else not (kind_of_file(name) or name in shown)
            ):
                continue
            if room < 0 or abs(time.time() - status.st_mtime) < _STILL_SECONDS:
                is_all = False
                continue
            seen, now = self._read(folder, name, _stamp(status))
            if known and known.stamp and seen.digest and seen.digest == known.digest:
                known.stamp, known.mode = _stamp(status), stat.S_IMODE(status.st_mode)
                continue
            if known is None and seen.digest and (old := _earlier_name(gone, name, seen.digest)):
                seen.moved_from = old
                del gone[old]
            room -= status.st_size
            readings.append((seen, now))
        if is_all:
            # Some editors take a file away for a moment while they save it.
            still_gone = (name for name in gone if self._read(folder, name, "")[0].digest is None)
            readings += [(_about(folder, name), None) for name in still_gone]
        return readings, is_all

    def _write(self, folder: WatchedFolder, order: WriteFolderFile) -> Reading:
        root, data = Path(folder.path), None if order.data is None else b64decode(order.data)
        try:
            self._shop.grants().check_documents(root)
            if data is None and (known := folder.files.get(order.name)):
                known.mode = files.mode_of(root, order.name) or known.mode
            mode = folder.modes_of_deleted.get(order.name) if order.restores else None
            files.write_file(root, order.name, data, order.replaces, mode)
        except (Refusal, OSError) as error:
            problem = f"Its file was not written. {_cause(error)}"
            if known := folder.files.get(order.name):
                known.digest = None  # So any change, of its mode too, has the server try again.
            return _about(folder, order.name, problem=problem), known
        seen, known = self._read(folder, order.name, "written")
        if seen.digest == files.digest_of(data):
            seen.data = None
        return seen, known

    def _read(self, folder: WatchedFolder, name: str, stamp: str) -> Reading:
        try:
            if (data := files.read_file(Path(folder.path), name)) is None:
                return _about(folder, name), None
            # Redacted, it would be written back without the secret.
            plain = files.unpacked(data) if kind_of_file(name) == "sheet" else data
            if self._shop.redactor.data(plain) != plain:
                raise Refusal("secret", "It holds one of the machine's secrets, so it stays there.")
        except (Refusal, OSError) as error:
            return _about(folder, name, problem=_cause(error)), KnownFile(stamp=stamp, digest=None)
        seen = _about(folder, name)
        seen.digest, seen.data = files.digest_of(data), b64encode(data).decode()
        images, mode = files.images_in(name, data), files.mode_of(Path(folder.path), name)
        return seen, KnownFile(stamp=stamp, digest=seen.digest, images=images, mode=mode)

    def _tell(
        self, folder: WatchedFolder, readings: list[Reading], first: FolderSeen | None = None
    ) -> None:
        ledger = self._shop.ledger
        with ledger.transaction():
            if first:
                ledger.report(None, first)
            for seen, known in readings:
                if seen.moved_from:
                    folder.files.pop(seen.moved_from, None)
                folder.know(seen.name, known)
                ledger.report(None, seen)
            ledger.save(folder.project, folder, live=True)


def _about(folder: WatchedFolder, name: str, problem: str = "") -> FolderFileSeen:
    return FolderFileSeen(
        project=folder.project,
        folder=folder.path,
        name=name,
        problem=problem,
        was_there=folder.is_new,
    )


def _earlier_name(gone: dict[str, KnownFile], name: str, digest: str) -> str | None:
    same = (old for old, known in gone.items() if known.digest == digest)
    return next((old for old in same if kind_of_file(name) and kind_of_file(old)), None)


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


def _cause(error: Refusal | OSError) -> str:
    return error.message if isinstance(error, Refusal) else f"{error.strerror}."
