"""The file of a whole team's data, as far as a client must know it: its lines and its checksum."""

import gzip
import json
import os
import zlib
from base64 import b64decode
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

from towline.protocol.blobs import blobs_needed
from towline_cli.output import Json
from towline_cli.saving import refuse_to_replace
from towline_runner.errors import Refusal

_GZIP, _ZIP, _TAR, _TAR_AT = b"\x1f\x8b", b"PK\x03\x04", b"ustar", 257
_RECORD, _BLOB = b'{"kind":"', b'{"blob":"'
_BEGINNING = b'{"towline_export":'
_LONGEST_LINE = 4 * 1024 * 1024


class Checked(NamedTuple):
    end: Json
    """Its last line."""
    missing_blobs: set[str]


def write_export(path: Path, next_piece: Callable[[str | None], Json], *, replace: bool) -> Checked:
    """Only its user can read it, and it gets its name only once it is whole."""
    target = path.resolve()
    try:
        if target.exists() and not target.is_file():
            raise Refusal("invalid", f"{path} is not a file. Name one, such as team.jsonl.gz.")
        if not replace:
            refuse_to_replace(path)
        (partial := target.with_name(f"{target.name}.towline-partial")).unlink(missing_ok=True)
        descriptor = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            with os.fdopen(descriptor, "wb") as file:
                piece: Json = {"next": None, "stage": None}
                while piece["stage"] != "done":
                    piece = next_piece(piece["next"])
                    if piece["starts_over"]:
                        file.truncate(file.seek(0))
                    file.write(b64decode(piece["data"]))
                file.flush()
                os.fsync(descriptor)
            checked = check(partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal("invalid", f"Could not write {path}: {error.strerror}.") from error
    return checked


def header_of(path: Path) -> Json:
    line = next(lines_of(path), b"")
    if line.startswith((_GZIP, _ZIP)) or line.startswith(_TAR, _TAR_AT):
        raise Refusal(
            "not_an_export", f"{path} is an archive. Unpack it, and import what it holds."
        )
    if not line.startswith(_BEGINNING):
        message = f"{path} was not made by `towline export`. Nothing was changed."
        raise Refusal("not_an_export", f"{message} For tickets, see `towline ticket import`.")
    try:
        return dict(json.loads(line))
    except ValueError as error:
        raise _damaged(path, "its first line is broken") from error


def check(path: Path) -> Checked:
    """Reads it all, to show that it is whole."""
    count, checksum, last = -1, 0, b""
    needed = set[str]()
    for line in lines_of(path):
        count, checksum, last = count + 1, zlib.crc32(last, checksum), line
        if line.startswith(_RECORD):
            needed.update(blobs_needed(_first_value(line), line))
        elif line.startswith(_BLOB):
            needed.discard(_first_value(line))
    end = None
    with suppress(ValueError):
        end = json.loads(last)
    if not (isinstance(end, dict) and "crc32" in end):
        raise _damaged(path, "its end is missing")
    if (end.get("lines"), end["crc32"]) != (count, checksum):
        raise _damaged(path, "its checksum does not match")
    return Checked(end, needed)


def _first_value(line: bytes) -> str:
    return line[:1000].split(b'"', 4)[3].decode(errors="replace")


def lines_of(path: Path) -> Iterator[bytes]:
    """As they were written, whatever an editor has done to their ends."""
    with _reading(path) as file:
        while line := file.readline(_LONGEST_LINE):
            if text := line.removeprefix(BOM_UTF8).strip():
                yield text + b"\n"


@contextmanager
def _reading(path: Path) -> Iterator[BufferedIOBase]:
    """Some browsers unpack what they download."""
    try:
        if path.exists() and not path.is_file():
            raise Refusal("invalid", f"{path} is not a file. An export is read twice.")
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
    except EOFError as error:
        raise _damaged(path, "it is cut short") from error
    except (gzip.BadGzipFile, zlib.error) as error:
        raise _damaged(path, "it does not unpack") from error
    except OSError as error:
        raise Refusal("invalid", f"Could not read {path}: {error.strerror}.") from error


def _damaged(path: Path, how: str) -> Refusal:
    return Refusal("export_damaged", f"{path} is damaged: {how}. Nothing was changed.")
