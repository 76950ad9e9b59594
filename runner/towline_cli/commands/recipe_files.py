"""What the commands share that use templates, agent definitions, swarms, schedules and triggers."""

from typing import Any

import click

from towline_cli.client import Client, Progress, segment, with_query
from towline_cli.output import note
from towline_cli.typed import pairs
from towline_runner.errors import Refusal

var_option = click.option(
    "--var",
    "vars",
    metavar="NAME=VALUE",
    multiple=True,
    callback=lambda _, __, typed: pairs(typed),
    help="The value of a {{NAME}}.",
)


def own_runner(client: Client, project: str) -> str | None:
    """This machine's, if it has the project."""
    checkouts = client.get(f"projects/{segment(project)}")["checkouts"]
    return client.runner if client.runner in checkouts else None


def read_anew(client: Client, project: str, runner: object) -> None:
    """So that a file counts which was saved a moment ago."""
    try:
        client.finish(client.post("definitions/sync", project=project, runner=runner))
    except Refusal as refusal:
        if refusal.code not in ("runner_offline", "runner_silent", "runner_private", "forbidden"):
            raise
        note(f"{refusal.message} These are the files as they were last read.")


def once_judged(client: Client, path: str, **query: object) -> Any:
    """A definition or a list of them, once it is known how each stands as a workflow."""
    progress = Progress()
    while True:
        found = client.get(with_query(path, **query))
        if all(
            one["state"] != "reading" for one in (found if isinstance(found, list) else [found])
        ):
            return found
        progress.pause()


def warn_of(unfilled: list[str]) -> None:
    if unfilled:
        names = ", ".join(f"{{{{{name}}}}}" for name in unfilled)
        note(f"No value was given for {names}. Use --var {unfilled[0]}=VALUE.")
