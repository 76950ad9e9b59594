"""Starting an attempt, and talking to its agent."""

from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

import click

from towline_cli.client import Client, Progress, refuse_inside_a_session, ticket_path
from towline_cli.commands.recipe_files import read_anew
from towline_cli.commands.ticket_options import PHASES
from towline_cli.keys import as_typed
from towline_cli.output import (
    Json,
    going_on,
    json_option,
    key_argument,
    note,
    pause_reason,
    plural,
    show,
)
from towline_runner.errors import Refusal
from towline_runner.home import Home

app = click.Group()

mode_option = click.option(
    "--mode", type=click.Choice(["conversation", "terminal"]), help="How it is shown and spoken to."
)
permissions_option = click.option(
    "--permissions",
    type=click.Choice(["plan", "ask", "edits", "all"]),
    help="What it may do unasked.",
)

_START_OPTIONS = (
    click.option(
        "--persona", metavar="NAME", help="The part that it plays. Default: the project's."
    ),
    click.option("--agent", metavar="NAME", help="Default: the persona's, or the project's."),
    click.option("--runner", metavar="NAME", help="Default: the best that has the project."),
    click.option("--base", metavar="REF", help="A branch, tag or commit to start from."),
    mode_option,
    permissions_option,
    click.option(
        "--model", metavar="NAME", help="As the agent names it. Default: the agent's own."
    ),
    click.option("--conversation", metavar="ID", help="One that the agent has had, to take over."),
)


def start_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_START_OPTIONS):
        command = option(command)
    return command


@app.command()
@key_argument
@start_options
@click.option(
    "--playbook", metavar="NAME", help="Or none. Default: the ticket's, or the project's."
)
@click.option("--phase", type=PHASES, help="Where its playbook is to begin.")
@click.option("--pull", type=int, metavar="NUMBER", help="Go on with this pull request.")
@click.option("--force", is_flag=True, help="Although it is blocked, or has open parts.")
@click.option("--wait/--no-wait", default=True, help="Wait until it runs, also for a free slot.")
@json_option
def start(key: str, pull: int | None, wait: bool, as_json: bool, **options: object) -> None:
    """Give a ticket its own worktree, and start an agent there."""
    client = Client()
    if options["playbook"]:  # Or a bundled one might stand in for a file that was just saved.
        read_anew(client, client.ticket(key)["project"], options["runner"])
    job = client.post(ticket_path(key, f"pull/{pull}/start" if pull else "start"), **options)
    if wait:
        show_started(client, key, job, as_json)
    else:
        show(client.ticket(key), as_json, lambda ticket: f"{ticket['key']} is starting.")


def show_started(client: Client, key: str, job: Json, as_json: bool) -> None:
    client.finish(job)
    ticket = until_started(client, key)
    attempt = ticket["attempt"]
    if attempt["status"] == "paused":
        show(ticket, as_json, lambda _: f"{ticket['key']} is paused: {pause_reason(ticket)}")
        return
    if (flow := attempt["flow"]) and ticket["shelf"] != "session":
        play = flow["play"]
        doing = f"{play['phase']} by {play['playbook']}" if play else f"{flow['workflow']} has it"
        summary = f"{ticket['key']}: {doing}, on {attempt['branch']}"
        show(ticket, as_json, lambda _: f"{summary}\n{attempt['worktree']}")
        return
    if not ticket["session"]["state"]["has_run"]:
        raise _not_started(ticket)
    summary = f"{ticket['key']}: {attempt['agent']} started on {attempt['branch']}"
    show(ticket, as_json, lambda _: f"{summary}\n{attempt['worktree']}")


@app.command()
@key_argument
@click.argument("text", required=False)
@click.option(
    "--keys",
    metavar="KEY",
    multiple=True,
    help="Type in its terminal: C-c, Enter, Up and so on, or any text, with no Enter added.",
)
@click.option(
    "--image", "images", type=click.File("rb"), multiple=True, help="A picture to go with it."
)
@json_option
def send(
    key: str, text: str | None, keys: tuple[str, ...], images: tuple[BinaryIO, ...], as_json: bool
) -> None:
    """Give the agent a message, or type keys in its terminal. A message resumes a stopped one."""
    if bool(keys) == (text is not None) or (keys and images):
        raise click.UsageError("Give either a message or --keys.")
    if keys:
        show(act(key, "keys", keys="".join(map(as_typed, keys))), as_json, lambda _: "Typed.")
        return
    ticket = act(
        key,
        "send",
        text=text,
        images=[{"data": b64encode(file.read()).decode()} for file in images],
    )
    queued = ticket["session"]["state"]["queued_messages"]
    show(ticket, as_json, lambda _: "Queued until it can take it." if queued else "Sent.")


@app.command()
@key_argument
@json_option
def interrupt(key: str, as_json: bool) -> None:
    """End the agent's turn, and leave it ready for a message."""
    show(act(key, "interrupt"), as_json, lambda ticket: f"Interrupted {ticket['key']}.")


@app.command()
@click.argument("key", required=False)
@click.option(
    "--all",
    "every",
    is_flag=True,
    help="Every agent on this machine. Works without the server too.",
)
@click.option("--worktree", "-w", is_flag=True, help="With every other agent in its worktree.")
@json_option
def stop(key: str | None, every: bool, worktree: bool, as_json: bool) -> None:
    """End an agent and every process that it started. Its worktree stays."""
    if bool(key) == every:
        raise Refusal("invalid", "Name one ticket, or use --all.")
    if key and worktree:
        own = Client().ticket(key)["attempt"] or {}
        keys = act_on_each("stop", lambda one: one["worktree"] == own.get("worktree", ""))
        show(keys, as_json, lambda _: f"Stopped {', '.join(keys) or 'no agent'}.")
    elif key:
        show(act(key, "stop"), as_json, lambda ticket: f"Stopped {ticket['key']}.")
    else:
        stopped = {"stopped": _stop_all()}
        show(stopped, as_json, lambda _: f"Stopped {plural(stopped['stopped'], 'agent')}.")


def act(key: str, action: str, **options: object) -> Json:
    """Have the runner do something to a ticket's attempt, and return the ticket after it."""
    client = Client()
    job = client.post(ticket_path(key, action), **options)
    with going_on(f"`towline ticket show {key}` says how it stands."):
        client.finish(job)
    return client.ticket(key)


def act_on_each(action: str, is_meant: Callable[[Json], bool]) -> list[str]:
    """On every attempt that is meant and offers it. Returns their keys."""
    client, keys = Client(), []
    for live in client.each("attempts"):
        attempt = live["attempt"]
        if action in live["actions"] and is_meant(attempt):
            try:
                client.finish(client.post(ticket_path(attempt["ticket"], action)))
                keys.append(attempt["ticket"])
            except Refusal as refusal:
                if refusal.code not in ("wrong_state", "not_running"):  # It has moved on meanwhile.
                    raise
    return keys


def until_started(client: Client, key: str) -> Json:
    """Fails if it came to a halt before its agent ever ran, also in a workflow's hands."""
    ticket = until_set_up(client, client.ticket(key))
    is_halted = ticket["attempt"]["status"] in ("failed", "stopped", "interrupted", "abandoned")
    if is_halted and not ticket["session"]["state"]["has_run"]:
        raise _not_started(ticket)
    return ticket


def _not_started(ticket: Json) -> Refusal:
    reason = ticket["attempt"]["detail"] or f"{ticket['key']} was stopped first."
    return Refusal("not_started", reason)


def until_set_up(client: Client, ticket: Json) -> Json:
    """Waits out the queue, trust and setup, and says what the worktree lacks."""
    progress = Progress()
    while ticket["attempt"]["status"] in ("queued", "starting") and not _is_held(ticket):
        progress.pause(ticket["waiting_for"] or ticket["attempt"]["detail"])
        ticket = client.ticket(ticket["key"])
    for caution in ticket["attempt"]["cautions"]:
        note(caution)
    if item := next((item for item in ticket["inbox"] if item["kind"] == "setup"), None):
        answer = f"towline answer {item['id']}"
        ways_on = f"`{answer} retry` tries again, and `{answer} skip` goes on without it."
        raise Refusal("not_started", f"{item['detail']}\n\n{ways_on}")
    return ticket


def _is_held(ticket: Json) -> bool:
    """Its worktree is ready, and its agent waits for a workflow."""
    flow = ticket["attempt"]["flow"]
    return bool(flow and not flow["play"]) and ticket["session"]["state"]["status"] == "stopped"


def _stop_all() -> int:
    """Through the API as far as that answers; whatever is left is ended directly."""
    from towline_runner.keeper.processes import end_processes

    refuse_inside_a_session()
    stopped = 0
    try:
        client = Client(start=False)
        online = {runner["id"] for runner in client.get("runners") if runner["online"]} & {
            client.runner
        }
        live = [one["attempt"] for one in client.each("attempts")]
        # Queued starts go first, or each would take the slot that a stopped agent frees.
        for statuses in (("queued",), ("starting", "working", "needs_you", "paused", "suspended")):
            jobs = []
            for attempt in live:
                if attempt["runner"] in online and attempt["status"] in statuses:
                    with suppress(Refusal):  # It has moved on meanwhile.
                        jobs.append(client.post(ticket_path(attempt["ticket"], "stop")))
            stopped += len([client.finish(job) for job in jobs])
    except Refusal as refusal:
        if refusal.code not in ("server_down", "unauthorized"):
            raise
    return stopped + end_processes(
        *(folder for home in Home.find().each() for folder in home.sessions.glob("*/"))
    )
