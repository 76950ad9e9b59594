"""Playbooks, and moving a ticket through their phases."""

from contextlib import suppress

import click

from towline_cli.client import Client, Progress, segment, ticket_path, with_query
from towline_cli.commands.agent import until_started
from towline_cli.commands.project import chosen_projects, project_option
from towline_cli.commands.ticket_options import PHASES
from towline_cli.output import Json, json_option, key_argument, show, table
from towline_runner.errors import Refusal

app = click.Group("playbook", help="List and read what takes a ticket through its phases.")


@app.command("list")
@project_option
@json_option
def list_playbooks(project: str | None, as_json: bool) -> None:
    """List the project's playbooks, your own and the bundled ones."""
    client = Client()
    playbooks: list[Json] = client.get(with_query("playbooks", project=_read_anew(client, project)))
    rows = ((one["name"], one["origin"], one["problem"] or one["description"]) for one in playbooks)
    show(playbooks, as_json, lambda _: table(rows, ("NAME", "FROM", "DOES")))


@app.command("show")
@click.argument("name")
@project_option
@json_option
def show_playbook(name: str, project: str | None, as_json: bool) -> None:
    """Print a playbook's plugin.toml, or say what is wrong with it."""
    client = Client()
    playbook = client.get(
        with_query(f"playbooks/{segment(name)}", project=_read_anew(client, project))
    )
    if playbook["problem"]:
        raise Refusal("bad_playbook", playbook["problem"])
    show(playbook, as_json, lambda _: playbook["text"].rstrip())


@click.command()
@key_argument
@click.argument("to", metavar="[PHASE]", type=PHASES, required=False)
@click.option("--force", is_flag=True, help="Although it is blocked, or an artifact is missing.")
@json_option
def advance(key: str, to: str | None, force: bool, as_json: bool) -> None:
    """Move a ticket to the next phase of its playbook, or to PHASE.

    PHASE is research, plan, run or review. A ticket that has no attempt is started.
    """
    client, progress = Client(), Progress()
    client.finish(client.post(ticket_path(key, "advance"), to=to, force=force))
    ticket = until_started(client, key)
    while (flow := ticket["attempt"]["flow"]) and not (flow["play"] or flow["needs_you"]):
        progress.pause(flow["detail"])
        ticket = client.ticket(key)
    place = f"in {flow['play']['phase'].capitalize()}" if flow and flow["play"] else "started"
    show(ticket, as_json, lambda _: f"{ticket['key']} is {place}.")


def _read_anew(client: Client, named: str | None) -> str | None:
    """The project's key. With its runner away, what was last read will do."""
    key = next(iter(chosen_projects(client, named)), None)
    if key:
        with suppress(Refusal):
            client.finish(client.post("definitions/sync", project=key))
    return key
