"""Integrations. These commands know none by name, and ask for what each declares."""

import sys

import click

from towline_cli.client import Client, segment
from towline_cli.commands.project import one_project, project_option
from towline_cli.output import Json, json_option, show, table
from towline_cli.typed import pairs
from towline_runner.errors import Refusal

app = click.Group("integration", help="Connect Jira, Linear, Buildkite, Discord and others.")

name_argument = click.argument("name")


@app.command("list")
@json_option
def list_integrations(as_json: bool) -> None:
    """List those that are installed, and how each stands."""
    found: list[Json] = Client().get("integrations")
    rows = ((one["name"], _standing(one), _account(one) or one["help"]) for one in found)
    show(found, as_json, lambda _: table(rows, ("NAME", "STATE", "ABOUT")))


@app.command("show")
@name_argument
@json_option
def show_integration(name: str, as_json: bool) -> None:
    """Show its fields, nodes, triggers and tools."""
    show(Client().get(_path(name)), as_json, _describe)


@app.command()
@name_argument
@click.argument("values", nargs=-1, metavar="[FIELD=VALUE]…")
@json_option
def connect(name: str, values: tuple[str, ...], as_json: bool) -> None:
    """Connect the team, and turn it on. A terminal is asked for the fields that are left out.

    With FIELD=-, the value is read from standard input. What is not secret stays as it was.
    """
    client = Client()
    known, given = client.get(_path(name)), _values(values)
    old = known["connection"]["values"] if known["connection"] else {}
    given = _completed(known["fields"], old | given)
    made = client.call("PUT", _path(name), {"values": given})
    said = f"Connected {made['title']} as {_account(made)}."
    if made["project_fields"] is not None and not made["projects"]:
        said += f"\nTo use it in a project: `towline integration use {made['name']}`"
    if made["recipient"] and not made["reach"]:
        said += f"\nTo be reached there: `towline integration link {made['name']} ADDRESS`"
    show(made, as_json, lambda _: said)


@app.command()
@name_argument
@click.argument("inputs", nargs=-1, metavar="[INPUT=VALUE]…")
@project_option
@json_option
def use(name: str, inputs: tuple[str, ...], project: str | None, as_json: bool) -> None:
    """Give a project the integration's workflow, or set that workflow's inputs."""
    client = Client()
    known, given = client.get(_path(name)), _values(inputs)
    key = one_project(client, project).rpartition("/")[2].upper()
    if known["connection"] and key not in known["projects"]:
        given = _completed(known["project_fields"] or [], given)
    made = client.call("PUT", f"{_path(name)}/projects/{key}", {"inputs": given})
    show(made, as_json, lambda _: f"The workflow {key}.{made['name']} is on.")


@app.command()
@name_argument
@click.argument("address")
@json_option
def link(name: str, address: str, as_json: bool) -> None:
    """Be reached there yourself. On Discord, the address is your user ID."""
    made = Client().call("PUT", f"{_path(name)}/me", {"address": address})
    show(made, as_json, _reach)


@app.command()
@name_argument
@json_option
def unlink(name: str, as_json: bool) -> None:
    """Be no longer reached there."""
    show(Client().call("DELETE", f"{_path(name)}/me"), as_json, lambda _: "Unlinked.")


@app.command()
@name_argument
@json_option
def test(name: str, as_json: bool) -> None:
    """Try its connection now."""
    show(Client().post(f"{_path(name)}/test"), as_json, lambda one: f"{one['title']} answers.")


@app.command()
@name_argument
@json_option
def enable(name: str, as_json: bool) -> None:
    """Turn it on again."""
    _edit(name, as_json, "is on", enabled=True)


@app.command()
@name_argument
@json_option
def disable(name: str, as_json: bool) -> None:
    """Turn it off, and keep its credentials."""
    _edit(name, as_json, "is off", enabled=False)


@app.command()
@name_argument
@click.argument("seconds", type=float)
@json_option
def poll(name: str, seconds: float, as_json: bool) -> None:
    """Set how often it is asked for news."""
    _edit(name, as_json, f"is polled every {seconds:g} seconds", poll_seconds=seconds)


@app.command()
@name_argument
@json_option
def disconnect(name: str, as_json: bool) -> None:
    """Forget its credentials. Only the service can revoke them."""
    gone = Client().call("DELETE", _path(name))
    show(gone, as_json, lambda _: f"Disconnected {gone['title']}. The token is not revoked.")


def _path(name: str) -> str:
    return f"integrations/{segment(name)}"


def _edit(name: str, as_json: bool, said: str, **edit: object) -> None:
    show(Client().call("PATCH", _path(name), edit), as_json, lambda one: f"{one['title']} {said}.")


def _values(typed: tuple[str, ...]) -> dict[str, str]:
    given = pairs(typed).items()
    return {k.lower(): sys.stdin.readline().strip() if v == "-" else v for k, v in given}


def _completed(fields: list[Json], given: dict[str, str]) -> dict[str, str]:
    for field in (one for one in fields if one["is_needed"] and one["name"] not in given):
        if not sys.stdin.isatty():
            raise Refusal("invalid", f"Give {field['name']}=VALUE. {_about(field)}")
        click.echo(_about(field), err=True)
        given[field["name"]] = click.prompt(field["label"], hide_input=field["is_secret"], err=True)
    return given


def _about(field: Json) -> str:
    return " ".join(
        filter(None, [field["help"], field["example"] and f"Such as {field['example']}."])
    )


def _account(one: Json) -> str:
    connection = one["connection"] or {}
    return str(one["broken"] or connection.get("problem") or connection.get("account", ""))


def _standing(one: Json) -> str:
    if one["broken"] or not (connection := one["connection"]):
        return "broken" if one["broken"] else "not connected"
    return "off" if not connection["enabled"] else "failing" if connection["problem"] else "on"


def _reach(one: Json) -> str:
    if code := one["reach"]["code"]:
        return f"The bot has written to you in {one['title']}. Within 15 minutes, send it: {code}"
    return str(one["reach"]["problem"] or f"{one['title']} reaches you.")


def _describe(one: Json) -> str:
    values = one["connection"]["values"] if one["connection"] else {}
    rows = [
        ("state", ": ".join(filter(None, [_standing(one), _account(one)]))),
        *((f"{f['name']}=", values.get(f["name"]) or _about(f)) for f in one["fields"]),
        *((what, ", ".join(one[what])) for what in ("projects", "triggers", "nodes", "tools")),
        ("you", _reach(one) if one["reach"] else ""),
    ]
    return f"{one['title']}\n{one['help']}\n\n{table([row for row in rows if row[1]], whole=True)}"
