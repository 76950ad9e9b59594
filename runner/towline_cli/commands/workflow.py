"""Workflows: listing, checking, saving and turning them on."""

import json
import time
from pathlib import PurePath
from typing import Any, BinaryIO

import click

from towline_cli.client import Client, segment, with_query
from towline_cli.commands.project import chosen_projects, one_project, project_option
from towline_cli.output import Json, json_option, plural, show, table
from towline_cli.typed import pairs, read_text
from towline_runner.errors import Refusal

app = click.Group(
    "workflow", help="List, check, save and run workflows. NAME is as in pipeline or APP.pipeline."
)

name_argument = click.argument("name")
file_argument = click.argument("file", type=click.File("rb"))


def find(client: Client, name: str, project: str | None) -> str:
    """The path in the API of a workflow, by its id or its name. A project's goes first."""
    if "." not in name:
        keys = [key.upper() for key in chosen_projects(client, project)]
        listed = client.get(with_query("workflows", project=keys[0] if len(keys) == 1 else None))
        ids = [one["id"] for one in listed if one["name"] == name.lower()]
        if len(ids) > 1 and len(keys) > 1:
            raise Refusal("no_project", f"Name one of {', '.join(ids)}.")
        name = next(iter(ids), name)
    return f"workflows/{segment(name)}"


def checked(client: Client, file: BinaryIO) -> Json:
    """The file's document. Each fault is named as compilers name theirs."""
    stem = PurePath(file.name).stem.lower() if file.name != "<stdin>" else None
    verdict = client.post("workflow-reference/check", document=read_text(file), name=stem)
    faults = (
        ": ".join(
            filter(None, [f"{file.name}:{p['line'] or 1}", ".".join(p["path"]), p["message"]])
        )
        for p in verdict["problems"]
    )
    if verdict["problems"]:
        count = plural(len(verdict["problems"]), "fault")
        raise Refusal("bad_workflow", "\n".join([f"The workflow has {count}.", *faults]))
    document: Json = verdict["document"]
    return document


@app.command("list")
@project_option
@json_option
def list_workflows(project: str | None, as_json: bool) -> None:
    """List a project's workflows, and the team's."""
    client = Client()
    keys = chosen_projects(client, project)
    listed = client.get(with_query("workflows", project=keys[0] if len(keys) == 1 else None))
    rows = ((w["id"], "on" if w["enabled"] else "off", _origin(w), w["title"]) for w in listed)
    show(listed, as_json, lambda _: table(rows, ("NAME", "STATE", "ORIGIN", "TITLE")))


@app.command("show")
@name_argument
@project_option
@click.option("--version", type=int, help="An earlier one, or a proposed one.")
@json_option
def show_workflow(name: str, project: str | None, version: int | None, as_json: bool) -> None:
    """Print a workflow as a TOML file, with its state and its inputs' values in comments."""
    client = Client()
    workflow = client.get(path := find(client, name, project))
    if version:
        old = client.get(f"{path}/history/{version}")
        workflow |= {"document": old["document"], "revision": version, "inputs": {}}
    show(workflow, as_json, _as_file)


@app.command()
@file_argument
@json_option
def check(file: BinaryIO, as_json: bool) -> None:
    """Check a TOML or JSON file, and name the line and cause of each fault."""
    document = checked(Client(), file)
    nodes = plural(len(document["nodes"]), "node")
    show(document, as_json, lambda _: f"{document['name']} is a good workflow, of {nodes}.")


@app.command()
@file_argument
@project_option
@click.option("--team", is_flag=True, help="For every project.")
@click.option("--enable", is_flag=True, help="Turn it on, too.")
@click.option("--note", default="", help="For its history.")
@json_option
def save(
    file: BinaryIO, project: str | None, team: bool, enable: bool, note: str, as_json: bool
) -> None:
    """Save a file as a new workflow, or as a new version of the one with its name."""
    client = Client()
    document = checked(client, file)
    scope = "" if team else f"{one_project(client, project).rpartition('/')[2]}."
    path = f"workflows/{scope}{document['name']}"
    workflow = client.call("PUT", path, {"document": document, "note": note})
    show(client.call("PATCH", path, {"enabled": True}) if enable else workflow, as_json, _state)


@app.command()
@name_argument
@project_option
@json_option
def enable(name: str, project: str | None, as_json: bool) -> None:
    """Turn a workflow on. Its runs have your rights."""
    _change(name, project, as_json, "PATCH", "", enabled=True)


@app.command()
@name_argument
@project_option
@json_option
def disable(name: str, project: str | None, as_json: bool) -> None:
    """Turn a workflow off. Runs that have begun go on."""
    _change(name, project, as_json, "PATCH", "", enabled=False)


@app.command("set")
@name_argument
@click.argument("inputs", metavar="[NAME=VALUE]...", nargs=-1)
@project_option
@json_option
def set_inputs(name: str, inputs: tuple[str, ...], project: str | None, as_json: bool) -> None:
    """List a workflow's inputs, or set some. An empty value resets one."""
    client = Client()
    path = find(client, name, project)
    workflow = client.call("PATCH", path, {"inputs": pairs(inputs)}) if inputs else client.get(path)
    specs = workflow["document"]["inputs"]
    rows = [(key, _typed(value), specs[key]["label"]) for key, value in workflow["inputs"].items()]
    show(
        workflow,
        as_json,
        lambda _: (
            table(rows, ("INPUT", "VALUE", "MEANS"), whole=True)
            or f"{workflow['id']} has no inputs."
        ),
    )


@app.command()
@name_argument
@project_option
@json_option
def history(name: str, project: str | None, as_json: bool) -> None:
    """List a workflow's versions, newest first."""
    client = Client()
    versions = list(client.each(f"{find(client, name, project)}/history"))
    names = {user["id"]: user["name"] for user in client.get("users")}
    rows = (
        (
            f"version {one['revision']}",
            time.ctime(one["saved_at"]) if one["saved_at"] else "",
            one["saved_via"] or names.get(one["saved_by"], ""),
            one["note"],
        )
        for one in versions
    )
    show(versions, as_json, lambda _: table(rows, ("VERSION", "SAVED", "BY", "NOTE")))


@app.command()
@name_argument
@click.argument("version", type=int)
@project_option
@json_option
def restore(name: str, version: int, project: str | None, as_json: bool) -> None:
    """Save an earlier version as the newest."""
    _change(name, project, as_json, "POST", "/restore", revision=version)


@app.command()
@name_argument
@project_option
@json_option
def reset(name: str, project: str | None, as_json: bool) -> None:
    """Go back to the built-in workflow and its default inputs."""
    _change(name, project, as_json, "POST", "/reset")


@app.command()
@name_argument
@project_option
@json_option
def remove(name: str, project: str | None, as_json: bool) -> None:
    """Remove a workflow that is not built in."""
    client = Client()
    removed = client.call("DELETE", find(client, name, project))
    show(removed, as_json, lambda _: f"Removed {removed['id']}.")


def _change(
    name: str, project: str | None, as_json: bool, method: str, action: str, **body: object
) -> None:
    client = Client()
    show(client.call(method, find(client, name, project) + action, body), as_json, _state)


def _origin(workflow: Json) -> str:
    if workflow["proposal"]:
        return f"version {workflow['proposal']} is proposed"
    if workflow["built_in"]:
        return "built in, edited" if workflow["edited"] else "built in"
    return f"version {workflow['revision']}"


def _state(workflow: Json) -> str:
    if workflow["revision"] in (0, workflow["proposal"]):
        return f"Version {workflow['proposal']} of {workflow['id']} is only proposed."
    state = "on" if workflow["enabled"] else "off"
    return f"{workflow['id']} is {state}, at version {workflow['revision']}."


def _typed(value: object) -> str:
    if isinstance(value, list):
        return ",".join(value) or "-"
    text = value if isinstance(value, str) else json.dumps(value)
    return "-" if value is None else " ".join(text[:60].split())


def _as_file(workflow: Json) -> str:
    import tomlkit

    def written(value: Any) -> Any:
        """TOML has no null, and a setting that is null is one that is left out."""
        if isinstance(value, dict):
            return {key: written(inner) for key, inner in value.items() if inner is not None}
        if isinstance(value, list):
            return [written(inner) for inner in value if inner is not None]
        is_long = isinstance(value, str) and "\n" in value and "\r" not in value
        return tomlkit.string(value, multiline=True) if is_long else value

    def brief(part: Json, defaults: Json) -> Json:
        unset: tuple[object, ...] = ("", [], {})
        return {k: v for k, v in part.items() if v not in unset and (k, v) not in defaults.items()}

    document = workflow["document"]
    inputs = {name: brief(spec, {}) for name, spec in document["inputs"].items()}
    usual = {"retries": 0, "retry_after": "10s"}
    nodes = {name: brief(node, usual) for name, node in document["nodes"].items()}
    values = (f"# {name} = {_typed(value)}" for name, value in workflow["inputs"].items())
    text = tomlkit.dumps(written(brief(document | {"inputs": inputs, "nodes": nodes}, {})))
    return "\n".join([f"# {_state(workflow)}", *values, "", text.rstrip()])
