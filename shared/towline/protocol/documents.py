"""Documents that are files in a folder. The runner reads and writes; the server merges."""

import posixpath
import re
from typing import Literal
from urllib.parse import unquote

from towline.protocol.base import Model

DocumentKind = Literal["doc", "sheet"]
SUFFIXES: dict[DocumentKind, str] = {"doc": ".md", "sheet": ".xlsx"}

MAX_DOCUMENT_BYTES = 4_000_000
"""In base64 it fits a request to a Lambda."""
MAX_UNPACKED_BYTES = 100_000_000
MAX_FOLDER_FILES = 2000
MAX_NAME_BYTES = 900

_AGENTS_ORDERS = re.compile(
    r"(agents?|claude|gemini|qwen|skill|copilot-instructions)(\.\w+)?\.md", re.IGNORECASE
)


def is_obeyed(name: str) -> bool:
    """Whether agents take a file of that name for their orders."""
    return bool(_AGENTS_ORDERS.fullmatch(posixpath.basename(name)))


class WatchFolder(Model):
    """For the machine's owner alone. Every file is reported, and from then on each change."""

    type: Literal["watch_folder"] = "watch_folder"
    project: str
    path: str | None
    """None ends the watch."""
    create: bool = False


class WriteFolderFile(Model):
    """The answer says what the file then holds, whether or not it was written."""

    type: Literal["write_folder_file"] = "write_folder_file"
    project: str
    folder: str
    name: str
    data: str | None
    """In base64. None deletes it."""
    replaces: str | None
    """The digest that it must have now. None if it must not exist."""
    restores: bool = False
    """It was there before, and gets the mode that it had."""


class FolderSeen(Model):
    type: Literal["folder_seen"] = "folder_seen"
    project: str
    folder: str
    """Its real path."""
    problem: str = ""
    chosen_by: str | None = None
    """The command that began the watch, on the report that answers it."""


class FolderFileSeen(Model):
    type: Literal["folder_file_seen"] = "folder_file_seen"
    project: str
    folder: str
    name: str
    """Its path in the folder."""
    digest: str | None = None
    """None if it is gone."""
    data: str | None = None
    """In base64. Left out if it is what the server has just sent."""
    problem: str = ""
    """Why it was not read or written. Then nothing else is known of it."""
    moved_from: str | None = None
    answers: str | None = None
    """The command that was to write it."""
    was_there: bool = False
    """When the watch began."""


FolderOrder = WatchFolder | WriteFolderFile
FolderFact = FolderSeen | FolderFileSeen


def kind_of_file(name: str) -> DocumentKind | None:
    if posixpath.basename(name).startswith("~$"):  # Excel's mark on a file that it has open.
        return None
    return next((kind for kind, end in SUFFIXES.items() if name.lower().endswith(end)), None)


def is_inside(name: str) -> bool:
    """Whether it is a path that stays in its folder, and is not hidden."""
    parts = name.split("/")
    is_plain = name.isprintable() and len(name.encode()) <= MAX_NAME_BYTES
    return is_plain and all(part and not part.startswith(".") for part in parts)


def image_named(document: str, address: str) -> str | None:
    """The path in the folder that an image's address in that document leads to."""
    name = posixpath.normpath(posixpath.join(posixpath.dirname(document), unquote(address)))
    is_image = re.search(r"\.(png|jpe?g|gif|webp)$", name, re.IGNORECASE)
    return name if is_image and is_inside(name) else None
