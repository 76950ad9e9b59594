"""The command as an agent has it. Each of these calls a tool, with the session's own token."""

from typing import BinaryIO

import click

from towline_cli.commands import tool
from towline_cli.commands.ticket import body_file_option, body_option, text_of
from towline_cli.commands.ticket_text import describe_comments, headline
from towline_cli.output import Json, json_option, key_argument, show, table, words
from towline_cli.saving import force_option, save_download, to_option
from towline_cli.toolbox import Toolbox

ticket = click.Group("ticket", help="Add, show, list, edit, move and comment on tickets.")
app = click.Group(
    commands=[ticket, tool.app],
    help="Towline, for the agent of this session. KEY is a ticket's key; by default, its own.",
)

own_key_argument = click.argument("key", required=False)
project_option = click.option("--project", metavar="APP", help="Only the session's own.")


@ticket.command("show")
@own_key_argument
@json_option
def show_ticket(key: str | None, as_json: bool) -> None:
    """Show a ticket and its newest comments."""
    tools = Toolbox()
    read = tools.call("read_ticket", key=key)
    while start := read.pop("body_goes_on_at"):
        more = tools.call("read_ticket", key=key, body_from=start)
        read |= {"body": read["body"] + more["body"], "body_goes_on_at": more["body_goes_on_at"]}
    parts = (headline(read), read["body"], describe_comments(read["comments"]))
    show(read, as_json, lambda _: "\n\n".join(filter(None, parts)))


@ticket.command("list")
@project_option
@json_option
def list_tickets(project: str | None, as_json: bool) -> None:
    """List the project's tickets, oldest first."""
    tools, found, after = Toolbox(), list[Json](), None
    while True:
        page = tools.call("search_tickets", project=project, limit=100, after=after)
        found += page["tickets"]
        if (after := page["next"]) is None:
            break
    found.reverse()
    show(found, as_json, lambda _: table((t["key"], words(t["stage"]), t["title"]) for t in found))


@ticket.command()
@click.argument("title")
@project_option
@body_option
@body_file_option
@click.option("--label", "labels", metavar="NAME", multiple=True)
@click.option("--blocked-by", metavar="KEY", multiple=True, help="What must be done first.")
@click.option("--parent", metavar="KEY", help="The ticket that it is a part of.")
@json_option
def add(body: str | None, body_file: BinaryIO | None, as_json: bool, **fields: object) -> None:
    """Propose a ticket or, if the project allows that, make it in To do."""
    made = Toolbox().call("create_ticket", body=text_of(body, body_file), **fields)
    show(made, as_json, lambda _: headline(made) + ("  (proposed)" if made["shelf"] else ""))


@ticket.command()
@key_argument
@click.argument("name")
@to_option
@force_option
@json_option
def download(key: str, name: str, to: str | None, force: bool, as_json: bool) -> None:
    """Save a file that is attached to a ticket."""
    file = Toolbox().call("read_attachment", key=key, name=name, as_base64=True)
    save_download(file["name"], file["base64"], to, force, as_json)


@ticket.command()
@own_key_argument
@click.option("--title", help="The new title.")
@body_option
@body_file_option
@json_option
def edit(
    key: str | None, title: str | None, body: str | None, body_file: BinaryIO | None, as_json: bool
) -> None:
    """Change a ticket's title or description."""
    text = text_of(body, body_file)
    show(Toolbox().call("update_ticket", key=key, title=title, body=text), as_json, headline)


@ticket.command()
@key_argument
@click.argument("stage", type=click.Choice(["draft", "ready", "todo"], case_sensitive=False))
@json_option
def move(key: str, stage: str, as_json: bool) -> None:
    """Put a ticket in a stage."""
    show(Toolbox().call("update_ticket", key=key, stage=stage), as_json, headline)


@ticket.command()
@key_argument
@click.argument("text")
@json_option
def comment(key: str, text: str, as_json: bool) -> None:
    """Comment on a ticket, in Markdown."""
    show(Toolbox().call("comment", key=key, text=text), as_json, lambda _: "Commented.")


@app.command()
@click.argument("question")
@click.option("--choice", "choices", multiple=True, help="A likely answer. Give it once for each.")
@json_option
def ask(question: str, choices: tuple[str, ...], as_json: bool) -> None:
    """Ask the user. This returns at once, and the answer comes as a message."""
    asked = Toolbox().call("ask_user", question=question, choices=choices)
    show(asked, as_json, lambda _: str(asked["outcome"]))


@app.command()
@click.argument("name")
@click.argument("summary", default="")
@click.option("--value", "values", type=(str, str), metavar="NAME TEXT", multiple=True)
@json_option
def outcome(name: str, summary: str, values: tuple[tuple[str, str], ...], as_json: bool) -> None:
    """Say how a workflow's step has turned out. It ends when this agent is at rest."""
    answer = Toolbox().call("submit_outcome", outcome=name, summary=summary, values=dict(values))
    show(answer, as_json, lambda _: "Recorded.")


@app.command()
@key_argument
@click.argument("text")
@json_option
def send(key: str, text: str, as_json: bool) -> None:
    """Give the agent of another ticket a message."""
    show(Toolbox().call("message_session", key=key, text=text), as_json, lambda _: "Sent.")
