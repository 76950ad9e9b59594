"""Running workflows, and reading their runs and the event log."""

import json
import time
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

import click

from towline_cli.client import Client, Progress, segment, with_query
from towline_cli.commands.project import chosen_projects, project_option
from towline_cli.commands.workflow import checked, find, name_argument
from towline_cli.output import Json, going_on, json_option, show, table
from towline_cli.typed import pairs
from towline_runner.errors import Refusal

app = click.Group("workflow")

run_argument = click.argument("run_id", metavar="RUN")
ticket_option = click.option("--ticket", metavar="KEY", help="The ticket that the run is about.")
of_ticket_option = click.option("--ticket", metavar="KEY", help="Only that ticket's.")
values_argument = click.argument("values", metavar="[NAME=VALUE]...", nargs=-1)
limit_option = click.option("--limit", type=click.IntRange(1), default=20, help="Default: 20.")


@app.command()
@name_argument
@values_argument
@ticket_option
@project_option
@click.option("--no-wait", is_flag=True, help="Return as soon as it has begun.")
@json_option
def run(
    name: str,
    values: tuple[str, ...],
    ticket: str | None,
    project: str | None,
    no_wait: bool,
    as_json: bool,
) -> None:
    """Run a workflow by hand, and wait for its end. It reads the values as trigger.values."""
    client, project = Client(), project or (ticket and ticket.rpartition("-")[0])
    path = find(client, name, project)
    begun = client.post(f"{path}/runs", **_given(client, values, ticket, project))
    if no_wait:
        show(begun, as_json, lambda _: f"Began the run {begun['id']}.")
    else:
        _see_out(client, begun, as_json)


@app.command("dry-run")
@name_argument
@values_argument
@ticket_option
@project_option
@click.option("--event", metavar="ID", help="A past one, from `towline events`.")
@click.option("--trigger", metavar="NODE", help="Begin there, with the values as its outputs.")
@click.option("--file", type=click.File("rb"), help="Try this file in place of what is saved.")
@click.option("--assume", metavar="NODE=PORT", multiple=True, help="How a wait would end.")
@json_option
def dry_run(
    name: str,
    values: tuple[str, ...],
    ticket: str | None,
    project: str | None,
    event: str | None,
    trigger: str | None,
    file: BinaryIO | None,
    assume: tuple[str, ...],
    as_json: bool,
) -> None:
    """Show what a run would do now, and change nothing."""
    client, project = Client(), project or (ticket and ticket.rpartition("-")[0])
    rehearsal = client.post(
        f"{find(client, name, project)}/dry-run",
        **_given(client, values, ticket, project),
        event=event,
        trigger=trigger,
        document=checked(client, file) if file else None,
        assume=pairs(assume),
    )
    steps = _steps(rehearsal["steps"], is_full=True)
    show(rehearsal, as_json, lambda _: steps or "That event would not start it.")


@app.command()
@click.argument("name", required=False)
@of_ticket_option
@project_option
@limit_option
@json_option
def runs(
    name: str | None, ticket: str | None, project: str | None, limit: int, as_json: bool
) -> None:
    """List the runs of a workflow, of a ticket, or of all workflows. Newest first."""
    client = Client()
    if ticket:
        paths = [with_query("workflow-runs", ticket=ticket)]
    elif name:
        paths = [f"{find(client, name, project)}/runs"]
    else:
        listed = client.get(with_query("workflows", project=project))
        paths = [f"workflows/{one['id']}/runs" for one in listed]
    found = [one for path in paths for one in islice(client.each(path), limit)]
    found = sorted(found, key=lambda one: one["id"], reverse=True)[:limit]
    rows = (
        (r["id"], _when(r["started_at"]), r["workflow"], r["state"], r["detail"] or r["cause"])
        for r in found
    )
    show(
        found,
        as_json,
        lambda _: table(rows, ("RUN", "STARTED", "WORKFLOW", "STATE", "DETAIL")) or "No runs yet.",
    )


@app.command()
@run_argument
@click.option("--full", is_flag=True, help="With each step's input and output.")
@json_option
def steps(run_id: str, full: bool, as_json: bool) -> None:
    """Show a run, step by step."""
    client = Client()
    _show_run(client, client.get(_path(run_id)), as_json, is_full=full)


@app.command()
@run_argument
@json_option
def cancel(run_id: str, as_json: bool) -> None:
    """Cancel a run, and withdraw its questions."""
    show(Client().post(f"{_path(run_id)}/cancel"), as_json, _heading)


@app.command()
@run_argument
@json_option
def retry(run_id: str, as_json: bool) -> None:
    """Try a failed run again, from the step that failed."""
    show(Client().post(f"{_path(run_id)}/retry"), as_json, _heading)


@click.command()
@click.option("--event", metavar="NAME", help='Or the beginning of one, such as "ticket.".')
@of_ticket_option
@click.option("--project", metavar="APP", help="Only that project's.")
@limit_option
@json_option
def events(limit: int, as_json: bool, **wanted: str | None) -> None:
    """List what has happened, newest first."""
    found = list(islice(Client().each(with_query("events", **wanted)), limit))
    rows = ((e["id"], _when(e["at"]), e["event"], e["ticket"] or "", e["summary"]) for e in found)
    show(
        found,
        as_json,
        lambda _: table(rows, ("ID", "WHEN", "EVENT", "TICKET", "SUMMARY")) or "No such events.",
    )


def _given(
    client: Client, values: tuple[str, ...], ticket: str | None, project: str | None
) -> Json:
    """A value that reads as JSON is taken as that, so that a number is one."""
    typed: Json = dict(pairs(values))
    for name, text in typed.items():
        with suppress(ValueError):
            typed[name] = json.loads(text, parse_constant=str)
    keys = chosen_projects(client, project)
    return {"values": typed, "ticket": ticket, "project": keys[0] if len(keys) == 1 else None}


def _see_out(client: Client, current: Json, as_json: bool) -> None:
    progress = Progress()
    with going_on(f"`towline workflow cancel {current['id']}` ends it."):
        while current["state"] in ("running", "waiting"):
            progress.pause(current["detail"])
            current = client.get(_path(current["id"]))
    if current["state"] != "done":
        advice = f"See `towline workflow steps {current['id']}`."
        raise Refusal(f"run_{current['state']}", f"{_heading(current)}\n{advice}")
    _show_run(client, current, as_json, is_full=False)


def _show_run(client: Client, one: Json, as_json: bool, *, is_full: bool) -> None:
    taken = list(client.each(f"{_path(one['id'])}/steps"))
    text = f"{_heading(one)}\n\n{_steps(taken, is_full=is_full)}"
    show(one | {"steps": taken}, as_json, lambda _: text)


def _heading(one: Json) -> str:
    return f"The run {one['id']} of {one['workflow']}: {one['state']}. {one['detail']}".rstrip()


def _steps(taken: list[Json], *, is_full: bool) -> str:
    def ending(step: Json) -> str:
        return str(step["failure"]["message"] if step["failure"] else step["detail"])

    rows = ((str(s["number"]), s["node"], s["port"] or s["state"], ending(s)) for s in taken)
    lines = []
    for step, line in zip(taken, table(map(_on_one_line, rows)).splitlines(), strict=True):
        sides = (side for side in ("input", "output") if is_full and step[side] not in ("", "{}"))
        lines += [line, *(f"     {side}: {step[side]}" for side in sides)]
    return "\n".join(lines)


def _on_one_line(row: tuple[str, ...]) -> list[str]:
    return [" ".join(cell.split()) for cell in row]


def _path(run_id: str) -> str:
    return f"workflow-runs/{segment(run_id)}"


def _when(at: float) -> str:
    return time.strftime("%b %d %H:%M:%S", time.localtime(at))
