"""The worktrees on the team's machines."""

from collections.abc import Iterable

import click

from towline_cli.client import Client
from towline_cli.output import Json, byte_size, json_option, key_argument, note, show, table, words
from towline_runner.errors import Refusal

app = click.Group("worktree", help="List worktrees with their sizes, and free their disk.")


@click.command()
@key_argument
@json_option
def path(key: str, as_json: bool) -> None:
    """Print the path of the ticket's worktree, as for `cd "$(towline path KEY)"`."""
    client = Client()
    attempt = _attempt_of(client, key)
    if attempt["runner"] != client.runner:
        names = {runner["id"]: runner["name"] for runner in client.get("runners")}
        note(f"It is on {names[attempt['runner']]}.")
    show(attempt["worktree"], as_json, str)


@app.command("list")
@json_option
def list_worktrees(as_json: bool) -> None:
    """List them, largest first. Those whose runner is online are measured anew."""
    client = Client()
    for worktree in client.each("worktrees"):
        if "measure" in worktree["actions"]:
            try:
                client.finish(client.post(_path(worktree["attempt"], "measure")))
            except Refusal as refusal:
                note(f"{worktree['attempt']['ticket']} was not measured. {refusal.message}")
    found = sorted(client.each("worktrees"), key=lambda one: -(one["size"] or {}).get("bytes", 0))
    none = "No attempt has a worktree."
    show(found, as_json, lambda _: table(map(_row, found), _HEADINGS, whole=True) or none)
    for runner in [] if as_json else client.get("runners"):
        for warm in runner["warm"] if runner["online"] else ():
            note(f"Warm worktree of {warm['project']} on {runner['name']}: {describe_warm(warm)}")


def describe_warm(warm: Json) -> str:
    said = {"ready": f"Ready, in {warm['path']}.", "warming": "Being made.", "unavailable": "None."}
    return f"{said[warm['status']]} {warm['detail']}".strip()


@app.command()
@click.argument("key", required=False)
@click.option("--all", "every", is_flag=True, help="Each one whose agent is at rest.")
@json_option
def clean(key: str | None, every: bool, as_json: bool) -> None:
    """Delete build output, such as node_modules. Setup runs again before the agent does."""
    if every == bool(key):
        raise click.UsageError("Name a ticket, or give --all.")
    client = Client()
    if key:
        cleaned = [_attempt_of(client, key)]
        client.finish(client.post(_path(cleaned[0], "clean")))
    else:
        cleaned = list(_clean_all(client))
    said = "\n".join(f"Cleaned {attempt['ticket']}." for attempt in cleaned)
    show(cleaned, as_json, lambda _: said or "There is nothing to clean.")


@app.command()
@key_argument
@json_option
def delete(key: str, as_json: bool) -> None:
    """Save its work and remove it, which ends its attempt. `towline restore` brings it back."""
    client = Client()
    attempt = _attempt_of(client, key)
    client.finish(client.call("DELETE", _path(attempt)))
    ticket = client.ticket(key)
    if ticket["attempt"]["worktree_state"] == "present":
        raise Refusal(**ticket["attempt"]["problem"])
    show(ticket, as_json, lambda _: f"Deleted. `towline restore {ticket['key']}` brings it back.")


def _clean_all(client: Client) -> Iterable[Json]:
    for worktree in client.each("worktrees"):
        if "clean" in worktree["actions"]:
            try:
                client.finish(client.post(_path(worktree["attempt"], "clean")))
            except Refusal as refusal:
                note(f"{worktree['attempt']['ticket']} was left as it is. {refusal.message}")
            else:
                yield worktree["attempt"]


def _attempt_of(client: Client, key: str) -> Json:
    ticket = client.ticket(key)
    key, attempt = ticket["key"], ticket["attempt"]
    if attempt is None:
        raise Refusal("not_started", f"{key} has not been started. Run `towline start {key}`.")
    if ticket["racing"] and "@" not in key:
        choice = ", ".join(ticket["racing"])
        raise Refusal("racing", f"Several agents are on {key}. Name one: {choice}.")
    if attempt["worktree_state"] == "none":
        raise Refusal("no_worktree", f"{key} has no worktree: it is {words(attempt['status'])}.")
    if attempt["worktree_state"] != "present":
        message = f"The worktree of {key} is gone. `towline restore {key}` brings it back."
        raise Refusal("no_worktree", message)
    return dict(attempt)


def _path(attempt: Json, action: str = "") -> str:
    return f"worktrees/{attempt['id']}/{action}".rstrip("/")


_HEADINGS = ["TICKET", "STATUS", "SIZE", "CLEANABLE", "PATH"]


def _row(worktree: Json) -> list[str]:
    attempt, size = worktree["attempt"], worktree["size"]
    sizes = [byte_size(size["bytes"]), byte_size(size["build_bytes"])] if size else ["?", "?"]
    return [attempt["ticket"], words(attempt["status"]), *sizes, attempt["worktree"]]
