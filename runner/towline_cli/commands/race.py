"""Several agents on one ticket."""

import time

import click

from towline_cli.client import Client, Progress, ticket_path
from towline_cli.commands.agent import permissions_option
from towline_cli.output import Json, json_option, key_argument, note, plural, show, table, words
from towline_runner.errors import Refusal

app = click.Group()

_LISTING_SECONDS = 5


@app.command()
@key_argument
@click.argument("entrants", nargs=-1, required=True, metavar="AGENT[:MODEL]…")
@click.option("--base", metavar="REF", help="A branch, tag or commit to start from.")
@click.option("--force", is_flag=True, help="Although it is blocked, or has open parts.")
@permissions_option
@json_option
def race(key: str, entrants: tuple[str, ...], as_json: bool, **options: object) -> None:
    """Start two to five agents or models on one ticket, each in a worktree of its own.

    Each attempt then has a key, such as APP-12@2, that every command takes.
    """
    client = Client()
    named = (entrant.partition(":") for entrant in entrants)
    wanted: list[Json] = [
        options | {"agent": agent or None, "model": model or None} for agent, _, model in named
    ]
    failures = []
    jobs = _start(client, key, wanted)
    for entrant, job in zip(entrants, jobs, strict=True):
        try:
            client.finish(job)
        except Refusal as refusal:
            failures.append(refusal)
            note(f"{entrant} could not start: {refusal.message}")
    if len(failures) == len(entrants):
        raise Refusal("not_started", "None of them could start.")
    show(_entrants(client, key), as_json, _compare)


def _start(client: Client, key: str, entrants: list[Json]) -> list[Json]:
    try:
        begun = client.post(ticket_path(key, "race"), entrants=entrants)
    except Refusal as refusal:
        if refusal.code != "agent_unavailable":
            raise
        _until_listed(client, {one["agent"] for one in entrants})
        begun = client.post(ticket_path(key, "race"), entrants=entrants)
    return list(begun["jobs"])


def _until_listed(client: Client, named: set[str | None]) -> None:
    """The server hears of an agent that was just added here only some seconds later."""
    from towline_runner.agents.catalog import list_agents

    ready = {one.name for one in list_agents(client.home) if not one.problem}
    awaited = ready if None in named else ready & named
    progress, deadline = Progress(), time.monotonic() + _LISTING_SECONDS
    while time.monotonic() < deadline:
        own = (one for one in client.get("runners") if one["id"] == client.runner)
        if awaited <= {a["name"] for one in own for a in one["agents"] if not a["problem"]}:
            return
        progress.pause()


@app.command()
@key_argument
@json_option
def compare(key: str, as_json: bool) -> None:
    """Show a race's attempts side by side: status, changes, tests, time and cost."""
    show(_entrants(Client(), key), as_json, _compare)


@app.command()
@key_argument
@json_option
def keep(key: str, as_json: bool) -> None:
    """End a race in favour of one attempt, such as APP-12@2. The others stay restorable."""
    client = Client()
    for job in client.post(ticket_path(key, "keep"))["jobs"]:
        client.finish(job)
    ticket = client.ticket(key.partition("@")[0])
    show(ticket, as_json, lambda _: f"Kept {key.upper()}. It is {ticket['key']} from now on.")


def _entrants(client: Client, key: str) -> list[Json]:
    if not (racing := client.ticket(key)["racing"]):
        raise Refusal("wrong_state", f"{key.upper()} is in no race. `towline race` starts one.")
    entrants = [client.ticket(one) for one in racing]
    return [one | client.get(f"attempts/{one['attempt']['id']}/tests") for one in entrants]


def _compare(entrants: list[Json]) -> str:
    headings = ("KEY", "AGENT", "STATUS", "CHANGES", "TIME", "COST", "TESTS")
    return table(map(_row, entrants), headings, whole=True)


def _row(entrant: Json) -> tuple[str, ...]:
    attempt, state = entrant["attempt"], entrant["session"]["state"]
    stat, cost = attempt["stat"], state["usage"]["cost_usd"]
    seconds = attempt["worked_seconds"]
    if attempt["working_since"]:
        seconds += max(time.time() - attempt["working_since"], 0)
    tests = (f"{test['name']} {_result(test)}" for test in entrant["tests"])
    return (
        entrant["key"],
        ":".join(filter(None, (attempt["agent"], state["model"]))),
        words(attempt["status"]),
        f"{plural(stat['files'], 'file')} +{stat['added']} -{stat['removed']}",
        "{}:{:02}".format(*divmod(round(seconds), 60)),
        f"${cost:.2f}" if cost else "",
        ", ".join(tests),
    )


def _result(test: Json) -> str:
    return (
        "not run" if test["status"] == "idle" else "outdated" if test["stale"] else test["status"]
    )
