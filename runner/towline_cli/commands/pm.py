"""Your PM."""

from typing import BinaryIO

import click

from towline_cli.client import Client, Progress, segment, ticket_path
from towline_cli.commands.agent import mode_option
from towline_cli.commands.attach import attach
from towline_cli.commands.ticket import text_of
from towline_cli.output import Json, json_option, show, table
from towline_runner.errors import Refusal

now_option = click.option("--now", is_flag=True, help="Do not wait for its journal.")


@click.group("pm", invoke_without_command=True)
@click.pass_context
def app(context: click.Context) -> None:
    """Talk to your PM, which plans, starts and follows work in all projects.

    Without a command, this joins its conversation.
    """
    if context.invoked_subcommand is None:
        context.invoke(attach, key=Client().post("pm")["key"])


@app.command()
@click.option("--agent", metavar="NAME", help="Default: the persona PM's, or the machine's.")
@click.option("--model", metavar="NAME", help="As the agent names it.")
@mode_option
@json_option
def start(as_json: bool, **options: object) -> None:
    """Begin its conversation, unless it has one."""
    client = Client()
    client.post("pm", **options)
    show(_settled(client), as_json, _standing)


@app.command()
@click.argument("text")
@json_option
def say(text: str, as_json: bool) -> None:
    """Give it a message, wait for its turn to end, and print its reply."""
    client, progress = Client(), Progress()
    client.post("pm")
    key = _settled(client)["key"]
    before = client.ticket(key)["session"]["entries"]
    client.finish(client.post(ticket_path(key, "send"), text=text))
    while (ticket := client.ticket(key))["attempt"]["status"] in ("queued", "starting", "working"):
        progress.pause(ticket["waiting_for"])
    if ticket["attempt"]["status"] not in ("review", "needs_you"):
        raise Refusal("not_answered", f"The PM has not answered. {ticket['attempt']['detail']}")
    path = f"sessions/{ticket['session']['id']}/entries"
    entries = client.get(path)["items"]
    said = [one for one in entries if one["number"] > before and one["kind"] == "agent"][:1]
    whole = (client.get(f"{path}/{one['number']}") for one in said)
    reply = {"key": key, "text": "".join(one["text"] for one in whole), "inbox": ticket["inbox"]}
    asks = (f"It asks: {item['title']}. See `towline inbox`." for item in ticket["inbox"])
    show(reply, as_json, lambda _: "\n\n".join(filter(None, [reply["text"], *asks])))


@app.command()
@now_option
@json_option
def reset(now: bool, as_json: bool) -> None:
    """Have it write its journal, and begin a new conversation from that."""
    client = Client()
    client.post("pm/reset", now=now)
    show(_settled(client), as_json, _standing)


@app.command()
@now_option
@json_option
def close(now: bool, as_json: bool) -> None:
    """Have it write its journal, and end its conversation."""
    client = Client()
    client.post("pm/close", now=now)
    show(_settled(client), as_json, _standing)


@app.command()
@click.option("--set", "text", metavar="TEXT", help="Replace it.")
@click.option("--file", type=click.File("rb"), help="Replace it with a file; - for stdin.")
@json_option
def journal(text: str | None, file: BinaryIO | None, as_json: bool) -> None:
    """Print or replace what its next conversation will know."""
    client, new = Client(), text_of(text, file)
    pm = client.get("pm") if new is None else client.call("PUT", "pm/journal", {"text": new})
    show(pm, as_json, lambda _: pm["journal"] or "Its journal is empty.")


@app.command()
@json_option
def actions(as_json: bool) -> None:
    """List what it has lately done or asked to do."""
    deeds: list[Json] = Client().get("pm/actions")["items"]
    rows = ((one["state"], one["title"]) for one in deeds)
    show(deeds, as_json, lambda _: table(rows, ("State", "Action")) or "It has done nothing yet.")


@app.command("run-board")
@click.argument("project")
@json_option
def run_board(project: str, as_json: bool) -> None:
    """Have it watch a project, move its tickets up to Review, and unstick their agents."""
    pm, key = Client().post(f"pm/boards/{segment(project)}"), project.upper()
    said = f"{pm['key']} runs the board of {key}. `towline watches remove {key} --pm` ends that."
    show(pm, as_json, lambda _: said)


def _settled(client: Client) -> Json:
    """Once it has written its journal, and its runner has taken the conversation."""
    progress = Progress()
    while True:
        pm: Json = client.get("pm")
        if pm["problem"]:
            raise Refusal("not_started", pm["problem"])
        ticket = client.ticket(pm["key"]) if pm["key"] else None
        if not (ticket and (pm["ending"] or ticket["attempt"]["worktree"] is None)):
            return pm
        progress.pause(ticket["waiting_for"] or (pm["ending"] and "It is writing its journal"))


def _standing(pm: Json) -> str:
    return f"Your PM is {pm['key']}. `towline pm` joins it." if pm["key"] else "Your PM is closed."
