"""Files that a command writes. One that has something in it is replaced only with --force."""

import sys
from base64 import b64decode
from contextlib import suppress
from pathlib import Path

import click

from towline_cli.output import inert, show
from towline_runner.errors import Refusal

to_option = click.option("--to", metavar="PATH", help="Default: its name, here. - for stdout.")
force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")

_FORMATS = (
    ".csv",
    ".tsv",
    ".json",
    ".md",
    ".html",
    ".pdf",
    ".xls",
    ".xlsx",
    ".ods",
    ".doc",
    ".docx",
    ".odt",
)


def refuse_other_format(path: str | None, written: str, advice: str = "") -> None:
    """`written` is the ending of the format that the file would really have, such as ".csv"."""
    if (named := Path(path or "").suffix.lower()) in _FORMATS and named != written:
        raise Refusal("invalid", f"It is not saved as {named}. {advice or f'Name it {written}.'}")


def refuse_to_replace(path: str | Path, advice: str = "Name another file") -> None:
    with suppress(OSError):  # Writing it says why it cannot be reached.
        if path != "-" and Path(path).is_file() and Path(path).stat().st_size:
            raise Refusal("exists", f"{path} exists. {advice}, or add --force.")


def save_download(name: str, data: str, to: str | None, force: bool, as_json: bool) -> None:
    """`data` is in base64."""
    is_folder = to is None or (to != "-" and Path(to).is_dir())
    path = str(Path(to or "", Path(name).name) if is_folder else to)
    if not force:
        refuse_to_replace(path, "Name another file with --to")
    # Someone else chose its name, so that is not followed to whatever a link leads to.
    save(path, b64decode(data), replace=force or not is_folder)
    if path != "-":
        show({"path": path}, as_json, lambda _: f"Saved {path}.")


def save(path: str, data: bytes, *, replace: bool) -> None:
    """To standard output if the path is "-"."""
    if path == "-" and sys.stdout.isatty():
        print(inert(data.decode("utf-8-sig", errors="replace")))
        return
    try:
        with click.open_file(path, "wb" if replace or path == "-" else "xb") as file:
            file.write(data)
    except OSError as error:
        raise Refusal("invalid", f"Could not write {path}: {error.strerror}.") from error
