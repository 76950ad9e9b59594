"""Reads what a person hands to a command: files, and NAME=VALUE."""

from collections.abc import Iterable
from typing import BinaryIO

from towline_runner.errors import Refusal

_MAX_BYTES = 6 * 1024 * 1024
"""As much as the API takes."""


def read_bytes(file: BinaryIO) -> bytes:
    if len(data := file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
        raise Refusal("too_large", f"{_name(file)} is larger than {_MAX_BYTES // 1024**2} MB.")
    return data


def read_text(file: BinaryIO) -> str:
    try:
        return read_bytes(file).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise Refusal("invalid", f"{_name(file)} is not UTF-8 text. Save it as UTF-8.") from error


def _name(file: BinaryIO) -> str:
    return "The input" if file.name == "<stdin>" else file.name


def pairs(typed: Iterable[str], separator: str = "=") -> dict[str, str]:
    """Blanks around a name are dropped. A value is kept as it is, and may be empty."""
    values = {}
    for one in typed:
        name, found, value = one.partition(separator)
        if not (found and name.strip()):
            raise Refusal("invalid", f'"{one}" is not NAME{separator}VALUE.')
        values[name.strip()] = value
    return values
