"""Agents with no ticket."""

import shlex
import sys
from pathlib import Path
from typing import BinaryIO

import click

from towline_cli.client import Client, segment, ticket_path
from towline_cli.commands.agent import show_started, start_options, until_set_up
from towline_cli.commands.project import one_project, project_option
from towline_cli.commands.recipe_files import own_runner, read_anew, var_option, warn_of
from towline_cli.output import Json, json_option, key_argument, note, show, table, words
from towline_cli.typed import read_text
from towline_runner.errors import Refusal

app = click.Group("session", help="List and tidy the sessions that have no ticket.")

_AT_REST = ("review", "stopped", "failed", "interrupted")


@click.command()
@click.argument("prompt", required=False)
@project_option
@click.option("--name", "-n", metavar="NAME", help="Its title, which its branch is named for.")
@click.option("--worktree", "-w", metavar="KEY", help="Join this ticket's or session's worktree.")
@click.option("--in-checkout", "--root", is_flag=True, help="Work in the repository's own folder.")
@click.option("--template", metavar="NAME", help="A saved prompt. PROMPT follows it.")
@click.option("--file", type=click.File("rb"), help="A prompt, or a template that is not saved.")
@click.option("--agent-def", metavar="NAME", help="A saved agent, with its prompt.")
@var_option
@click.option("--command", metavar="LINE", help="Run this in a terminal there, and trust it here.")
@click.option("--plan", is_flag=True, help="It only reads and plans: --permissions plan.")
@click.option(
    "--trigger", "triggers", metavar="NAME", multiple=True, help="Only this idle trigger."
)
@click.option("--no-trigger", is_flag=True, help="No idle trigger follows it.")
@start_options
@json_option
def spawn(
    prompt: str | None,
    project: str | None,
    file: BinaryIO | None,
    plan: bool,
    triggers: tuple[str, ...],
    no_trigger: bool,
    as_json: bool,
    **options: object,
) -> None:
    """Start an agent with no ticket, by default in a new worktree. With -, PROMPT is the input.

    It gets a key, which every command takes as it does a ticket's. `--agent terminal` opens a shell
    and no agent.
    """
    has_recipe = options["template"] or options["agent_def"]
    if not (prompt and prompt.strip()) and not (file or has_recipe or options["agent"]):
        if not options["command"]:
            raise click.UsageError("Give a prompt, --template, --file, --agent-def or --command.")
        options["agent"] = "terminal"
    if (triggers and no_trigger) or (plan and options["permissions"] not in (None, "plan")):
        pair = "--trigger or --no-trigger" if no_trigger else "--plan or --permissions"
        raise click.UsageError(f"Give {pair}, and not both.")
    client = Client()
    if host := options["worktree"]:
        project = project or client.ticket(str(host))["project"]
    key = one_project(client, project).rpartition("/")[2]
    if (has_recipe or options["in_checkout"] or options["command"]) and not host:
        options["runner"] = options["runner"] or own_runner(client, key)
    if has_recipe or triggers:
        read_anew(client, key, options["runner"])
    options["permissions"] = "plan" if plan else options["permissions"]
    begun = client.post(
        f"projects/{segment(key)}/sessions",
        prompt=read_text(sys.stdin.buffer) if prompt == "-" else prompt,
        template_text=read_text(file) if file else None,
        triggers=list(triggers) if triggers or no_trigger else None,
        **options,
    )
    if command := options["command"]:
        _trust_here(client, client.ticket(begun["key"]), str(command).strip())
    show_spawned(client, begun, as_json)


def _trust_here(client: Client, session: Json, command: str) -> None:
    """Whoever types it on the machine that runs it needs no second look. Any other machine asks."""
    from towline_runner.definitions.claims import terminal_claim
    from towline_runner.trust.store import TrustStore, Wish

    if session["attempt"]["runner"] == client.runner:
        checkout = client.get(f"projects/{session['project']}")["checkouts"][client.runner]
        TrustStore(client.home).grant(Wish("", [terminal_claim(Path(checkout), command)]))


def show_spawned(client: Client, begun: Json, as_json: bool) -> None:
    warn_of(begun["unfilled"])
    if begun["has_agent"]:
        show_started(client, begun["key"], begun["job"], as_json)
        return
    client.finish(begun["job"])
    ticket = until_set_up(client, client.ticket(begun["key"]))
    if (attempt := ticket["attempt"])["state"] != "active":
        raise Refusal("not_started", attempt["detail"])
    said = f"{ticket['key']} is ready. Its agent starts at the first message."
    for title in begun["terminals"]:
        said += f"\n`{shlex.join(['towline', 'attach', ticket['key'], title])}` joins its terminal."
    show(ticket, as_json, lambda _: f"{said}\n{attempt['worktree']}")


@app.command("list")
@click.option("--all", "ended_too", is_flag=True, help="Those that have ended too.")
@json_option
def list_sessions(ended_too: bool, as_json: bool) -> None:
    """List the sessions of all projects."""
    stage = "" if ended_too else "&stage=in_progress"
    cards = list(Client().each(f"search?shelf=session&order=newest{stage}"))
    show(
        cards,
        as_json,
        lambda _: table(map(_row, cards), ("KEY", "STATUS", "TITLE")) or "No sessions.",
    )


@app.command()
@click.argument("keys", metavar="[KEY]...", nargs=-1)
@project_option
@click.option("--all", "every", is_flag=True, help="Also stop and end those that are at work.")
@json_option
def clean(keys: tuple[str, ...], project: str | None, every: bool, as_json: bool) -> None:
    """Abandon the project's sessions on this machine that are at rest, saving their work.

    With KEY, only those.
    """
    client, named = Client(), {key.upper() for key in keys}
    prefix = "" if named else f"{one_project(client, project).rpartition('/')[2].upper()}-"
    sessions = {card["key"] for card in client.each("search?shelf=session&stage=in_progress")}
    if other := min(named - sessions, default=None):
        advice = "`towline abandon KEY` ends a ticket's attempt."
        raise Refusal("not_found", f"{other} is not a session that is going on. {advice}")
    sessions = named or sessions
    live = {one["attempt"]["ticket"]: one["attempt"] for one in client.each("attempts")}
    ended = []
    for key, attempt in reversed(live.items()):  # Whoever has joined goes before its host.
        if key not in sessions or not key.startswith(prefix) or attempt["runner"] != client.runner:
            continue
        if every or _is_at_rest(client.ticket(key)):
            client.finish(client.post(ticket_path(key, "abandon")))
            if problem := client.ticket(key)["attempt"]["problem"]:
                raise Refusal("not_removed", f"{key}'s worktree stays. {problem['message']}")
            ended.append(key)
        else:
            note(f"{key} is left, since there is work going on in its worktree.")
    said = f"Abandoned {', '.join(ended)}. `towline restore KEY` brings one back."
    show(ended, as_json, lambda _: said if ended else "There is no session to end.")


def _is_at_rest(session: Json) -> bool:
    """One that is only a terminal is at work for as long as that is open."""
    attempt, has_agent = session["attempt"], session["session"]["state"]["has_run"]
    is_open = any(side["state"]["status"] == "working" for side in session["sides"])
    is_busy = attempt["joined"] or attempt["flow"] or (is_open and not has_agent)
    return attempt["status"] in _AT_REST and not is_busy


@app.command("to-ticket")
@key_argument
@json_option
def to_ticket(key: str, as_json: bool) -> None:
    """Put a session on its project's board."""
    ticket = Client().post(ticket_path(key, "to-board"))
    show(ticket, as_json, lambda _: f"{ticket['key']} is on the board.")


def _row(card: Json) -> tuple[str, ...]:
    return card["key"], words(card["work"]["status"]), card["title"]
