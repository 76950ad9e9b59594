"""What the commands for docs, sheets and their comments share."""

import time

import click

from towline_cli.client import Client, segment
from towline_cli.commands.project import one_project
from towline_cli.output import Json, note

version_option = click.option("--version", type=click.IntRange(1), help="Default: the latest.")
ticket_option = click.option(
    "--ticket", "tickets", metavar="KEY", multiple=True, help="Link it to this ticket."
)


def document_path(key: str, rest: str = "") -> str:
    return f"documents/{segment(key)}/{rest}".rstrip("/")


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
