"""Reads a file that a person has written."""

from typing import BinaryIO

from towline_runner.errors import Refusal


def read_text(file: BinaryIO) -> str:
    try:
        return file.read().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise Refusal("invalid", f"{file.name} is not UTF-8 text. Save it as UTF-8.") from error
