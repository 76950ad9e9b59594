"""Reads and writes in a folder. No name and no link leads out of it."""

import hashlib
import io
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from towline.protocol.documents import (
    MAX_DOCUMENT_BYTES,
    MAX_FOLDER_FILES,
    MAX_UNPACKED_BYTES,
    image_named,
    is_inside,
    is_obeyed,
    kind_of_file,
)
from towline_runner.errors import Refusal
from towline_runner.machine.files import opened_folder

_MAX_ENTRIES = 20_000
_SKIPPED = ("node_modules", "__pycache__")
_IMAGES = re.compile(r"(?:\]\(|\]: +)(?:<([^<>\n]{1,900})>|([^\s()<>]{1,900}))")


def digest_of(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def list_files(root: Path) -> dict[str, os.stat_result]:
    """The documents and the images. If any folder cannot be read, nothing is known to be gone."""
    found, waiting, entries = dict[str, os.stat_result](), [""], 0
    while waiting:
        prefix = waiting.pop()
        with os.scandir(root / prefix) as listing:
            for entry in listing:
                if (entries := entries + 1) > _MAX_ENTRIES:
                    message = f"It holds more than {_MAX_ENTRIES:,} files. Choose a folder in it."
                    raise Refusal("too_large", message)
                name = prefix + entry.name
                # An office program's lock file has the suffix of the file that it locks.
                if not is_inside(name) or entry.name in _SKIPPED or entry.name.startswith("~$"):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    waiting += [f"{name}/"] * os.access(entry.path, os.R_OK | os.X_OK)
                elif entry.is_file(follow_symlinks=False) and _is_ours(name):
                    with suppress(FileNotFoundError):
                        found[name] = entry.stat(follow_symlinks=False)
    if sum(1 for name in found if kind_of_file(name)) > MAX_FOLDER_FILES:
        message = f"It holds more than {MAX_FOLDER_FILES:,} documents. Choose a folder in it."
        raise Refusal("too_large", message)
    return found


def images_in(name: str, data: bytes) -> list[str]:
    text = data.decode(errors="replace") if kind_of_file(name) == "doc" else ""
    named = (image_named(name, found[1] or found[2]) for found in _IMAGES.finditer(text))
    return list(dict.fromkeys(filter(None, named)))


def unpacked(xlsx: bytes) -> bytes:
    """All the text in it, to look for secrets in."""
    import html
    import zlib
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(io.BytesIO(xlsx)) as parts:
            if sum(part.file_size for part in parts.infolist()) > MAX_UNPACKED_BYTES:
                raise Refusal("too_large", f"It unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB.")
            whole = b"".join(map(parts.read, parts.infolist()))
    except BadZipFile, RuntimeError, EOFError, zlib.error:
        return xlsx  # The server says what is wrong with it.
    return html.unescape(whole.decode(errors="replace")).encode()


def read_file(root: Path, name: str) -> bytes | None:
    try:
        with _folder_of(root, name) as (folder, last):
            return _read(folder, last)
    except FileNotFoundError:
        return None


def mode_of(root: Path, name: str) -> int | None:
    with suppress(Refusal, OSError), _folder_of(root, name) as (folder, last):
        return stat.S_IMODE(os.stat(last, dir_fd=folder, follow_symlinks=False).st_mode)
    return None


def write_file(
    root: Path, name: str, data: bytes | None, replaces: str | None, mode: int | None = None
) -> None:
    """Does nothing unless the file is the one that it is to replace. `mode` is for a new one."""
    if is_obeyed(name):
        raise Refusal("read_only", "Agents obey a file of that name, so edit it on its machine.")
    with _folder_of(root, name, make=data is not None) as (folder, last):
        if data is None:
            if replaces and digest_of(_read(folder, last)) == replaces:
                os.unlink(last, dir_fd=folder)
            return
        draft = f".towline-{os.urandom(6).hex()}"
        try:
            _create(folder, draft, data)
            # The look comes last, so that no slow step lies between it and the change.
            if digest_of(_read(folder, last)) != replaces:
                return
            if replaces:
                if not os.access(last, os.W_OK, dir_fd=folder):
                    raise Refusal("read_only", "Its file is read-only.")
                mode = stat.S_IMODE(os.stat(last, dir_fd=folder).st_mode)
            if mode is not None:
                os.chmod(draft, mode, dir_fd=folder)
            os.replace(draft, last, src_dir_fd=folder, dst_dir_fd=folder)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft, dir_fd=folder)


def _is_ours(name: str) -> bool:
    return bool(kind_of_file(name) or image_named("", name))


@contextmanager
def _folder_of(root: Path, name: str, *, make: bool = False) -> Iterator[tuple[int, str]]:
    if not (is_inside(name) and _is_ours(name)):
        raise Refusal("invalid", "That is not the name of a document or an image in the folder.")
    *parts, last = name.split("/")
    with opened_folder(root, parts, make=make) as folder:
        yield folder, last


def _read(folder: int, name: str) -> bytes | None:
    try:
        if not stat.S_ISREG(os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode):
            raise Refusal("invalid", "A link or a folder stands in its file's place.")
        opened = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except FileNotFoundError:
        return None
    with os.fdopen(opened, "rb") as file:
        if len(data := file.read(MAX_DOCUMENT_BYTES + 1)) > MAX_DOCUMENT_BYTES:
            raise Refusal("too_large", f"It is larger than {MAX_DOCUMENT_BYTES // 10**6} MB.")
    return data


def _create(folder: int, name: str, data: bytes) -> None:
    opened = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder)
    with os.fdopen(opened, "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(opened)
