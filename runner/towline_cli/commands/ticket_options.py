"""The options that several of the tickets' commands take."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, BinaryIO

import click

from towline_cli.client import Client
from towline_cli.output import Json
from towline_runner.errors import Refusal


class _Stages(click.Choice[str]):
    """Also as they are printed, such as "Won't do"."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        letters = "".join(filter(str.isalpha, value.lower()))
        known = next((one for one in self.choices if one.replace("_", "") == letters), value)
        return super().convert(known, param, ctx)


STAGES = _Stages(("draft", "ready", "todo", "in_progress", "done", "wont_do"))
PHASES = click.Choice(("research", "plan", "run", "review"), case_sensitive=False)
PRIORITIES = click.Choice(("urgent", "high", "medium", "low", "none"), case_sensitive=False)

_MAX_FILE_BYTES = 4_000_000
_LISTS = {
    "labels": ("label", "NAME", "A label."),
    "blocked_by": ("blocked-by", "KEY", "A ticket that must be done first."),
    "blocks": ("blocks", "KEY", "A ticket that must wait for it."),
    "related": ("related", "KEY", "A related ticket."),
    "parts": ("part", "KEY", "A ticket that is a part of it."),
    "links": ("link", "URL", "An outside issue or page."),
}

keys_argument = click.argument("keys", metavar="KEY...", nargs=-1, required=True)


def _together[F: Callable[..., Any]](*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def add(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return add


filter_options = _together(
    click.option("--stage", type=STAGES, multiple=True, help="In any of these."),
    click.option("--label", metavar="NAME", multiple=True, help="With all of these."),
    click.option("--priority", type=PRIORITIES, multiple=True, help="With any of these."),
    click.option("--assignee", metavar="NAME", multiple=True, help="A member, me or none."),
    click.option("--parent", metavar="KEY", help="The parts of this ticket."),
    click.option("--blocked/--unblocked", default=None, help="Whether it waits for another."),
    click.option(
        "--shelf", type=click.Choice(("proposed", "deleted")), help="These, and not the board's."
    ),
)

property_options = _together(
    click.option("--priority", type=PRIORITIES, help="How soon it is needed."),
    click.option("--assignee", metavar="NAME", help='A member, or me. "" for nobody.'),
    click.option("--parent", metavar="KEY", help='The ticket that it is a part of. "" for none.'),
    click.option("--playbook", metavar="NAME", help='Or none. "" for the project\'s.'),
    *(
        click.option(f"--{flag}", name, metavar=metavar, multiple=True, help=meaning)
        for name, (flag, metavar, meaning) in _LISTS.items()
    ),
    click.option(
        "--closes", metavar="URL", multiple=True, help="An issue to close when it is done."
    ),
    click.option("--attach", "files", type=click.File("rb"), multiple=True, help="A file."),
)

removal_options = _together(
    *(
        click.option(f"--no-{flag}", f"no_{name}", metavar=metavar, multiple=True, help="Take off.")
        for name, (flag, metavar, _) in _LISTS.items()
    ),
    click.option("--detach", metavar="NAME", multiple=True, help="Take off an attached file."),
)


def properties_of(options: Json) -> Json:
    names = ("priority", "assignee", "parent", "playbook")
    return {name: options[name] or None for name in names if options[name] is not None}


def lists_of(options: Json, prefix: str = "") -> Json:
    lists = {name: list(options[prefix + name]) for name in _LISTS}
    labels = (label for some in lists["labels"] for label in some.split(","))
    lists["labels"] = list(filter(str.strip, labels))
    lists["links"] = [{"url": url} for url in lists["links"]]
    lists["links"] += ({"url": url, "closes": True} for url in options.get(f"{prefix}closes", ()))
    return {name: values for name, values in lists.items() if values}


def additions_of(client: Client, options: Json) -> Json:
    """This uploads the files."""
    files = [_upload(client, file) for file in options["files"]]
    return lists_of(options) | ({"attachments": files} if files else {})


def _upload(client: Client, file: BinaryIO) -> str:
    if len(data := file.read(_MAX_FILE_BYTES + 1)) > _MAX_FILE_BYTES:
        raise Refusal("too_large", f"{file.name} is larger than 4 MB. Link to it instead.")
    return str(
        client.post("files", name=PurePath(file.name).name, data=b64encode(data).decode())["id"]
    )


def attachment_of(ticket: Json, name: str) -> Json:
    """Of two with one name, the later is meant."""
    files: list[Json] = ticket["attachments"]
    for file in reversed(files):
        if name in (file["id"], file["name"]):
            return file
    names = ", ".join(file["name"] for file in files) or "none"
    raise Refusal("not_found", f"{ticket['key']} has no such attachment. It has: {names}.")
