"""Text that is written in the user's editor."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from towline_cli.screen import is_interactive
from towline_cli.typed import read_text
from towline_runner.errors import Refusal


@contextmanager
def edited(text: str) -> Iterator[str]:
    """Yields what was saved. If what is done with that fails, the file is kept."""
    if not is_interactive():
        raise Refusal("no_terminal", "An editor needs a terminal. Give the text as an argument.")
    with tempfile.NamedTemporaryFile(prefix="towline-", suffix=".md", delete=False) as file:
        file.write(before := text.encode(errors="replace"))
    draft = Path(file.name)
    try:
        click.edit(filename=file.name)
        with draft.open("rb") as saved:
            written = read_text(saved).strip()
        if not written:
            raise Refusal("empty", "Nothing was written, so nothing was done.")
        yield written
    except (Refusal, click.ClickException) as error:
        message = error.message.rstrip(".") + "."
        if draft.read_bytes().strip() in (b"", before.strip()):
            draft.unlink()
        else:
            message += f" Your text is kept in {draft}"
        raise Refusal("not_saved", message) from error
    draft.unlink()


def as_draft(title: str, body: str) -> str:
    return f"{title}\n\n{body}\n" if body else f"{title}\n"


def title_and_body(draft: str) -> tuple[str, str]:
    title, _, body = draft.partition("\n")
    return title.removeprefix("# ").strip(), body.lstrip("\n").rstrip()
