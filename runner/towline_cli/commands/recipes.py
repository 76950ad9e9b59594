"""Templates, agent definitions, swarms, schedules and triggers. Each kind has the same commands."""

import json
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from towline_cli.client import Client, Progress, segment
from towline_cli.commands.project import one_project, project_option
from towline_cli.commands.recipe_files import (
    once_judged,
    own_runner,
    read_anew,
    var_option,
    warn_of,
)
from towline_cli.commands.recipe_options import COMPOSERS
from towline_cli.commands.session import show_spawned
from towline_cli.output import Json, json_option, note, show, table
from towline_cli.typed import read_text
from towline_runner.errors import Refusal

if TYPE_CHECKING:
    from towline.protocol.definitions import RecipeKind

_SCOPES = click.Choice(["project", "user"])
_name_argument = click.argument("name")


def _place(kind: str, project: str | None) -> tuple[Client, Json]:
    """With the files read anew."""
    client = Client()
    key = one_project(client, project).rpartition("/")[2].upper()
    read_anew(client, key, runner := own_runner(client, key))
    return client, {"project": key, "kind": kind, "runner": runner}


def _list(kind: str, project: str | None, as_json: bool) -> None:
    client, place = _place(kind, project)
    found = once_judged(client, "definitions", **place)
    rows = [
        [one["name"], one["scope"], _state(one), one["description"] or one["summary"]]
        for one in found
    ]
    show(
        found,
        as_json,
        lambda _: table(rows, ("NAME", "SCOPE", "STATE", "DOES")) or "There are none.",
    )
    for one in () if as_json else found:
        _tell_of(one)


def _show(kind: str, name: str, project: str | None, as_json: bool) -> None:
    client, place = _place(kind, project)
    one = once_judged(client, "definitions/one", **place, name=name)
    if not as_json:
        note(f"{one['path']}: {_state(one)}")
        _tell_of(one)
    show(one, as_json, lambda _: one["text"].rstrip())


def _create(
    kind: RecipeKind,
    name: str,
    project: str | None,
    file: BinaryIO | None,
    scope: str,
    replace: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    given = {key: value for key, value in settings.items() if value not in (None, (), {}, False)}
    if bool(file) == bool(given):
        raise click.UsageError("Give either --file, or the options that say what it does.")
    client, place = _place(kind, project)
    checkouts = {p["key"]: p["checkouts"].get(client.runner) for p in client.get("projects")}
    if kind == "schedule" and scope == "user":
        given["project_root"] = checkouts[place["project"]]
    text = read_text(file) if file else COMPOSERS[kind].compose({"name": name} | given)
    try:
        new = {"name": name, "scope": scope, "text": text, "replace": replace}
        client.finish(client.post("definitions/save", **place, **new))
    except Refusal as refusal:
        refusal.message += " Use --replace." * (refusal.code == "exists")
        raise
    if place["runner"]:
        from towline_runner.definitions.writing import trust_written

        own = {k: path for k, path in checkouts.items() if path}
        here = own if scope == "user" else {place["project"]: own[place["project"]]}
        trust_written(client.home, kind, f"{name}.file", text, here)
    one = once_judged(client, "definitions/one", **place, name=name)
    if one["scope"] != scope:
        note(f"In this project, {one['path']} shadows it.")
    show(one, as_json, lambda _: f"Saved {name}. {one['path']} is {_state(one)}.")


def _delete(kind: str, name: str, project: str | None, scope: str | None, as_json: bool) -> None:
    client, place = _place(kind, project)
    client.finish(client.post("definitions/delete", **place, name=name, scope=scope))
    for one in once_judged(client, "definitions", **place):
        if one["name"].casefold() == name.casefold():
            where = " on the base branch" * (one["scope"] == "project" and scope != "user")
            note(f"{one['path']}{where} has that name too, and counts now.")
    show({"deleted": name}, as_json, lambda _: f"Deleted {name}.")


def _switch(enabled: bool, kind: str, name: str, project: str | None, as_json: bool) -> None:
    client, place = _place(kind, project)
    once_judged(client, "definitions/one", **place, name=name)
    client.finish(client.post("definitions/switch", **place, name=name, enabled=enabled))
    one = once_judged(client, "definitions/one", **place, name=name)
    show(one, as_json, lambda _: f"{one['name']} is {_state(one)}.")


def _run(kind: str, name: str, project: str | None, as_json: bool, **given: Any) -> None:
    client, place = _place(kind, project or given.get("ticket", "").rpartition("-")[0])
    begun = client.post("definitions/run", **place, name=name, **given)
    if begun["session"]:
        show_spawned(client, begun["session"], as_json)
        return
    warn_of(begun["unfilled"])
    path, progress = f"workflow-runs/{segment(begun['run'])}", Progress()
    while (run := client.get(path))["state"] in ("running", "waiting"):
        progress.pause(run["detail"] if kind == "trigger" or "offline" in run["detail"] else None)
    sessions = [client.ticket(key) for key in _spawned_by(client, path)]
    rows = table((one["key"], one["title"]) for one in sessions)
    if run["state"] != "done":
        started = f"These were started:\n{rows}\n" if rows else ""
        raise Refusal(
            "run_failed", f"{started}{run['detail']}\n`towline workflow steps {run['id']}`"
        )
    show(run | {"sessions": sessions}, as_json, lambda _: rows or "It has passed.")


def _spawned_by(client: Client, run: str) -> list[str]:
    steps = (step for step in client.each(f"{run}/steps") if step["node"].startswith("agent"))
    return [json.loads(step["output"])["key"] for step in steps if step["output"]]


def _state(one: Json) -> str:
    if one["state"] == "on" and one["kind"] == "schedule":
        at = one["next_run"] and time.strftime("%a %b %d %H:%M", time.localtime(one["next_run"]))
        return f"on, next {at}" if at else "on, with no time to come"
    return str(one["state"])


def _tell_of(one: Json) -> None:
    for line in one["problem"].splitlines():
        note(f"{one['path']}: {line}")
    if one["proposal"]:
        accept = f"towline workflow accept {one['workflow']} {one['proposal']}"
        note(f"{one['name']} waits in the Inbox. `{accept}` accepts it.")


def _group(name: str, kind: RecipeKind, plural: str) -> click.Group:
    group = click.Group(name, help=f"List, show, create, delete and run {plural}.")

    def add(verb: str, help: str, run: Callable[..., None], *parameters: Any) -> None:
        def callback(**given: Any) -> None:
            run(kind, **given)

        for parameter in reversed((*parameters, project_option, json_option)):
            parameter(callback)
        group.command(verb, help=help)(callback)

    add("list", f"List the {plural}. The project's shadow your own.", _list)
    add("show", "Print one's file.", _show, _name_argument)
    add(
        "create",
        "Write one's file, which then needs no acceptance or trust.",
        _create,
        _name_argument,
        *COMPOSERS[kind].options,
        click.option("--description", metavar="TEXT", help="One line, for its list."),
        click.option("--file", type=click.File("rb"), help="The whole file, in place of options."),
        click.option("--scope", type=_SCOPES, default="project", help="Default: project."),
        click.option("--replace", is_flag=True, help="Overwrite the one of that name."),
    )
    scope = click.option("--scope", type=_SCOPES, help="Default: the one that counts.")
    add("delete", "Delete one's file.", _delete, _name_argument, scope)
    on = [click.argument("ticket", metavar="KEY")] * (kind == "trigger")
    does = "Run one now on a ticket or a session, and wait." if on else "Start its agents now."
    add("run", does, _run, _name_argument, *on, var_option)
    if kind in ("schedule", "trigger"):
        add("enable", "Turn one on.", partial(_switch, True), _name_argument)
        add("disable", "Turn one off.", partial(_switch, False), _name_argument)
    return group


template = _group("template", "template", "prompt templates")
agent_def = _group("agent-def", "agent", "agent definitions")
swarm = _group("swarm", "swarm", "swarms")
schedule = _group("schedule", "schedule", "schedules")
trigger = _group("trigger", "trigger", "triggers")
