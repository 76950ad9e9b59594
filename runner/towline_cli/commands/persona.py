"""Personas, and the instructions that every agent gets."""

import time
from collections.abc import Callable
from typing import Any, BinaryIO

import click

from towline_cli.client import Client, segment
from towline_cli.output import Json, json_option, show, table
from towline_cli.typed import read_text
from towline_runner.errors import Refusal

app = click.Group("persona", help="List, add and edit the parts that an agent can play.")

name_argument = click.argument("name")

_LEFT_TO_THE_PROJECT = ("agent", "model", "permissions")
_FIELDS = [
    click.option("--description", help="One line, for people."),
    click.option("--agent", metavar="NAME", help="Empty for the project's."),
    click.option("--model", metavar="NAME", help="Empty for the agent's own."),
    click.option("--permissions", metavar="plan|ask|edits|all", help="Empty for the project's."),
    click.option("--tools", metavar="A,B", help="All of its tools. See `towline tool list`."),
    click.option("--instructions", metavar="TEXT", help="What its agent is told."),
    click.option(
        "--instructions-file", type=click.File("rb"), help="The same from a file; - for stdin."
    ),
]


def field_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_FIELDS):
        command = option(command)
    return command


@app.command("list")
@json_option
def list_personas(as_json: bool) -> None:
    """List the personas."""
    personas: list[Json] = Client().get("personas")
    show(
        personas,
        as_json,
        lambda _: table(
            ((p["id"], _state(p), p["description"]) for p in personas),
            ("NAME", "VERSION", "DESCRIPTION"),
        ),
    )


@app.command("show")
@name_argument
@click.option("--version", type=int, help="An earlier one.")
@json_option
def show_persona(name: str, version: int | None, as_json: bool) -> None:
    """Show a persona with its instructions."""
    versions = Client().each(_path(name, "history"))
    if (persona := next((p for p in versions if version in (None, p["revision"])), None)) is None:
        raise Refusal("not_found", f"There is no version {version}. See `towline persona history`.")
    show(persona, as_json, _describe)


@app.command()
@name_argument
@click.option("--like", metavar="PERSONA", default="coder", help="What to copy. Default: coder.")
@field_options
@json_option
def add(name: str, like: str, as_json: bool, **fields: Any) -> None:
    """Add a persona, as a copy of another with changes."""
    client = Client()
    model = client.get(_path(like))
    copied = {field: model[field] for field in (*_LEFT_TO_THE_PROJECT, "tools", "instructions")}
    show(client.post("personas", name=name, **copied | _changes(fields)), as_json, _saved)


@app.command()
@click.argument("persona", metavar="NAME")
@click.option("--name", help="What it is shown as. Its id stays.")
@field_options
@json_option
def edit(persona: str, as_json: bool, **fields: Any) -> None:
    """Save a new version, with what is named changed."""
    if not (changes := _changes(fields)):
        raise Refusal("invalid", "Name what to change. See `towline persona edit --help`.")
    show(Client().call("PATCH", _path(persona), changes), as_json, _saved)


@app.command()
@name_argument
@json_option
def history(name: str, as_json: bool) -> None:
    """List a persona's versions, newest first."""
    client = Client()
    versions = list(client.each(_path(name, "history")))
    names = {user["id"]: user["name"] for user in client.get("users")}
    rows = (
        (
            _state(p),
            time.ctime(p["saved_at"]) if p["saved_at"] else "",
            names.get(p["saved_by"], ""),
        )
        for p in versions
    )
    show(versions, as_json, lambda _: table(rows, ("VERSION", "SAVED", "BY")))


@app.command()
@name_argument
@click.argument("version", type=int)
@json_option
def restore(name: str, version: int, as_json: bool) -> None:
    """Save an earlier version as the newest."""
    show(Client().post(_path(name, "restore"), revision=version), as_json, _saved)


@app.command()
@name_argument
@json_option
def reset(name: str, as_json: bool) -> None:
    """Go back to the built-in one, as a new version."""
    show(Client().post(_path(name, "reset")), as_json, _saved)


@app.command()
@name_argument
@json_option
def remove(name: str, as_json: bool) -> None:
    """Remove a persona that is not built in."""
    show(Client().call("DELETE", _path(name)), as_json, lambda p: f"Removed {p['name']}.")


@click.command()
@click.option("--project", metavar="APP", help="That project's own, instead of the team's.")
@click.option("--set", "text", metavar="TEXT", help="Replace them.")
@click.option("--file", type=click.File("rb"), help="Replace them with a file's text; - for stdin.")
@click.option("--reset", is_flag=True, help="Go back to the default.")
@json_option
def instructions(
    project: str | None, text: str | None, file: BinaryIO | None, reset: bool, as_json: bool
) -> None:
    """Print or change what every agent is told."""
    if (text is not None) + (file is not None) + reset > 1:
        raise Refusal("invalid", "Give one of --set, --file and --reset.")
    client, path = Client(), f"projects/{segment(project)}" if project else "agent-settings"
    text = read_text(file) if file else text
    changes = text is not None or reset
    settings = client.call("PATCH", path, {"instructions": text}) if changes else client.get(path)
    shown = "Saved, for sessions that start from now on." if changes else settings["instructions"]
    show({"instructions": settings["instructions"]}, as_json, lambda _: shown.rstrip())


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _changes(fields: Json) -> Json:
    if file := fields.pop("instructions_file"):
        if fields["instructions"] is not None:
            raise Refusal("invalid", "Give --instructions or --instructions-file, not both.")
        fields["instructions"] = read_text(file)
    changes = {name: value for name, value in fields.items() if value is not None}
    if "tools" in changes:
        changes["tools"] = names_in(changes["tools"])
    return changes | {name: None for name in _LEFT_TO_THE_PROJECT if changes.get(name) == ""}


def _path(name: str, action: str = "") -> str:
    return f"personas/{segment(name)}/{action}".rstrip("/")


def _state(persona: Json) -> str:
    return f"version {persona['revision']}{'' if persona['edited'] else ', built in'}"


def _saved(persona: Json) -> str:
    return f"{persona['name']} is at version {persona['revision']}."


def _describe(persona: Json) -> str:
    facts = [(name, persona[name] or "(default)") for name in _LEFT_TO_THE_PROJECT]
    facts.append(("tools", ", ".join(persona["tools"]) or "(none)"))
    heading = f"{persona['name']}, {_state(persona)}{', locked down' * persona['locked_down']}"
    parts = (f"{heading}\n{persona['description']}", table(facts), persona["instructions"])
    return "\n\n".join(part.strip() for part in parts).rstrip()
