"""The runs and tests of a project, in a ticket's worktree."""

import math
import shlex
import sys
import time
from urllib.parse import quote

import click

from towline_cli.client import Client, Progress, ticket_path
from towline_cli.output import Json, going_on, json_option, key_argument, note, show, table
from towline_runner.errors import Refusal

app = click.Group()

_ACTIVE = ("waiting", "running")


@app.command()
@key_argument
@click.argument("name", required=False)
@click.option("--list", "action", flag_value="list", help="Show the runs and tests.")
@click.option("--stop", "action", flag_value="stop", help="End it, and free its port.")
@click.option("--restart", "action", flag_value="restart", help="End it, and start it again.")
@click.option("--wait/--no-wait", default=True, help="Wait until its port answers, or it ends.")
@click.option("--timeout", type=float, default=30, metavar="S", help="For the port. Default: 30.")
@json_option
def run(
    key: str, name: str | None, action: str | None, wait: bool, timeout: float, as_json: bool
) -> None:
    """Start a [[run]] of project.toml, such as a dev server, on a port of its own.

    NAME may be left out if there is only one.
    """
    runs = _Runs(key)
    if action == "list":
        show(
            runs.fresh(),
            as_json,
            lambda listed: (
                table(
                    map(_row, listed), ("KIND", "NAME", "STATE", "ADDRESS OR COMMAND"), whole=True
                )
                or "There are none."
            ),
        )
        return
    names = [name] if name else runs.names("run")
    if len(names) > 1 and action != "stop":
        raise Refusal("invalid", f"Name one of these runs: {', '.join(names)}.")
    with going_on(runs.advice("run", names[0], is_stop=action == "stop")):
        results = [
            runs.control("run", one, action or "start", timeout if wait else None) for one in names
        ]
    show(results[0], as_json, lambda _: "\n".join(map(_describe, results)))
    if action != "stop":
        _exit_as(results)


@app.command()
@key_argument
@click.argument("name", required=False)
@click.option("--stop", is_flag=True, help="End it.")
@json_option
def test(key: str, name: str | None, stop: bool, as_json: bool) -> None:
    """Run a [[test]] of project.toml, or each in turn. Exits with the first failure's code."""
    runs, results = _Runs(key), []
    names = [name] if name else runs.names("test")
    for place, one in enumerate(names, 1):
        advice = runs.advice("test", one, is_stop=stop)
        if later := ", ".join(names[place:]):
            advice += f" Not {'stopped' if stop else 'begun'}: {later}."
        with going_on(advice):
            results.append(runs.control("test", one, "stop" if stop else "restart", math.inf))
        if not as_json:
            show(results[-1], False, _describe)
            sys.stdout.flush()
    show(results, as_json, lambda _: "")
    if not stop:
        _exit_as(results)


class _Runs:
    def __init__(self, key: str) -> None:
        self._client, self._key = Client(), key
        self._path = ticket_path(key, "runs")

    def fresh(self) -> list[Json]:
        self._client.finish(self._client.post(self._path))
        listing = self._client.get(self._path)
        if listing["problem"]:
            raise Refusal("bad_project_file", listing["problem"])
        return list(listing["runs"])

    def names(self, kind: str) -> list[str]:
        if names := [one["name"] for one in self.fresh() if one["kind"] == kind]:
            return names
        raise Refusal(
            "unknown_run",
            f"The project has no [[{kind}]] in .towline/project.toml. "
            "`towline project init` proposes that file.",
        )

    def advice(self, kind: str, name: str, *, is_stop: bool) -> str:
        """For whoever stops waiting for it."""
        listing = f"`towline run {self._key} --list` says how it stands"
        stop = shlex.join(["towline", kind, self._key, name, "--stop"])
        return f"{listing}." if is_stop else f"{listing}, and `{stop}` ends it."

    def control(self, kind: str, name: str, action: str, patience: float | None) -> Json:
        """`patience` is for when it runs: a watcher or a worker never listens on its port."""
        if "/" in name or not name.strip(" ."):
            raise Refusal("unknown_run", f'There is no {kind} "{name}".')
        client, progress = self._client, Progress()
        path = f"{self._path}/{kind}/{quote(name, safe='', errors='replace')}"
        client.finish(client.post(f"{path}/{action}"))
        began = time.monotonic()
        while (state := self._state(kind, name))["status"] in _ACTIVE and not state["url"]:
            began = began if state["status"] == "running" else time.monotonic()
            if patience is None:
                break
            if state["status"] == "running" and time.monotonic() - began >= patience:
                note(f"Nothing answers on port {state['port']} so far.")
                break
            offline = client.ticket(self._key)["waiting_for"]
            progress.pause(offline or state["detail"] or _doing(state))
        has_ended = state["status"] not in (*_ACTIVE, "idle") and action != "stop"
        return state | {"output": client.get(f"{path}/output")["text"] if has_ended else None}

    def _state(self, kind: str, name: str) -> Json:
        for one in self._client.get(self._path)["runs"]:
            if (one["kind"], one["name"].lower()) == (kind, name.lower()):
                return dict(one)
        raise Refusal("unknown_run", f'The {kind} "{name}" is no longer in the project\'s file.')


def _doing(state: Json) -> str | None:
    if state["status"] != "running":
        return None
    if state["kind"] == "test":
        return f"Running {state['name']}"
    return f"Waiting for port {state['port']} to answer. Ctrl-C leaves it running"


def _standing(state: Json) -> str:
    ended_well = state["status"] == "passed" and state["kind"] == "run"
    return "ended" if ended_well else str(state["status"])


def _row(state: Json) -> tuple[str, ...]:
    return state["kind"], state["name"], _standing(state), state["url"] or state["command"]


def _describe(state: Json) -> str:
    place = f" at {state['url']}" if state["url"] else ""
    summary = f"{state['name']}: {_standing(state)}{place}"
    summary += f". {state['detail']}" if state["detail"] else ""
    return "\n".join(filter(None, [state["output"], summary]))


def _exit_as(results: list[Json]) -> None:
    if failed := [one for one in results if one["status"] in ("failed", "stopped")]:
        sys.stdout.flush()
        note(f"towline: {', '.join(one['name'] for one in failed)} did not end well.")
        code = failed[0]["exit_code"] or 1
        sys.exit(code if code > 0 else 128 - code)
