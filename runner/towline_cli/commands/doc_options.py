"""What the commands for docs, sheets and their comments share."""

import time
from base64 import b64decode
from pathlib import Path

import click

from towline_cli.client import Client, segment
from towline_cli.commands.project import one_project
from towline_cli.output import Json, note, save, show
from towline_runner.errors import Refusal

version_option = click.option("--version", type=click.IntRange(1), help="Default: the latest.")
ticket_option = click.option(
    "--ticket", "tickets", metavar="KEY", multiple=True, help="Link it to this ticket."
)
force_option = click.option("--force", is_flag=True, help="Replace the file if it exists.")


def document_path(key: str, rest: str = "") -> str:
    return f"documents/{segment(key)}/{rest}".rstrip("/")


def save_document(file: Json, to: str | None, force: bool, as_json: bool) -> None:
    is_folder = to is None or (to != "-" and Path(to).is_dir())
    path = Path(to or "", Path(file["name"]).name) if is_folder else Path(to or "")
    if not force and to != "-" and path.is_file() and path.stat().st_size:
        raise Refusal("exists", f"{path} exists. Name another file with --to, or add --force.")
    # Someone else chose its name, so that is not followed to whatever a link leads to.
    save(
        str(path) if is_folder else str(to), b64decode(file["data"]), replace=force or not is_folder
    )
    if to != "-":
        show({"path": str(path)}, as_json, lambda _: f"Saved {path}.")


def when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def project_key(client: Client, named: str | None, tickets: tuple[str, ...] = ()) -> str:
    if tickets and not named:
        return tickets[0].partition("-")[0]
    return one_project(client, named).rpartition("/")[2]


def warn(document: Json) -> None:
    key, standing = document["key"], document["standing"]
    warnings = (
        document["deleted"] and f"{key} is deleted.",
        standing["problem"],
        standing["waiting_for"] and f"Not yet in its file. {standing['waiting_for']}",
        document["displaced"]
        and f"Its file was changed at the same time as version {document['displaced']}, which "
        "gave way and is kept.",
        document["from_outside"]
        and f"It holds text from outside. `towline doc admit {key} {document['revision']}` lets "
        "all agents read it.",
    )
    for warning in filter(None, warnings):
        note(warning)
