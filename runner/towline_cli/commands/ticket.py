"""Tickets."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, BinaryIO

import click

from towline_cli.client import Client, segment, ticket_path, with_query
from towline_cli.commands import ticket_options as options_of
from towline_cli.commands.project import chosen_projects, one_project, project_option
from towline_cli.commands.ticket_options import keys_argument
from towline_cli.commands.ticket_text import (
    describe_comments,
    describe_ticket,
    headline,
    listing,
    where_it_is,
)
from towline_cli.editor import as_draft, edited, title_and_body
from towline_cli.output import Json, json_option, key_argument, show, show_pages
from towline_cli.screen import is_interactive
from towline_cli.typed import read_text
from towline_runner.errors import Refusal

app = click.Group()

body_option = click.option("--body", help="The description, in Markdown.")
body_file_option = click.option(
    "--body-file", type=click.File("rb"), help="A file with the description; - for stdin."
)
editor_option = click.option(
    "-e", "--editor", is_flag=True, help="Write it in $EDITOR. The first line is the title."
)


@app.command()
@click.argument("title", required=False)
@project_option
@body_option
@body_file_option
@editor_option
@click.option(
    "--stage",
    type=click.Choice(("draft", "ready", "todo"), case_sensitive=False),
    help="Default: todo.",
)
@options_of.property_options
@json_option
def add(
    title: str | None,
    project: str | None,
    stage: str | None,
    editor: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Make a ticket in To do. With no TITLE, write it in your editor.

    Labels, relations, links and files may each be given many times.
    """
    if title is None and not (editor or is_interactive()):
        raise click.MissingParameter(param_hint="'TITLE'", param_type="argument")
    client = Client()
    path = f"{one_project(client, project)}/tickets"
    body = text_of(options["body"], options["body_file"])
    fields = options_of.properties_of(options) | options_of.additions_of(client, options)
    if title is not None and not editor:
        ticket = client.post(path, title=title, body=body, stage=stage, **fields)
    else:
        with edited(as_draft(title or "", body or "")) as draft:
            title, body = title_and_body(draft)
            ticket = client.post(path, title=title, body=body, stage=stage, **fields)
    show(ticket, as_json, headline)


@app.command("show")
@key_argument
@json_option
def show_ticket(key: str, as_json: bool) -> None:
    """Show a ticket and its latest attempt."""
    client = Client()
    show(client.ticket(key), as_json, lambda ticket: describe_ticket(client, ticket), paged=True)


@app.command("list")
@project_option
@options_of.filter_options
@json_option
def list_tickets(project: str | None, as_json: bool, **wanted: object) -> None:
    """List tickets, oldest first. Outside a project's repository, those of every project."""
    client = Client()
    form = "tickets" if as_json else "ticket-lines"
    paths = (f"projects/{segment(key)}/{form}" for key in chosen_projects(client, project))
    is_filtered = any(value not in (None, ()) for value in wanted.values())
    none = "No tickets yet. Add one with `towline ticket add TITLE`."
    show_pages(
        (page for path in paths for page in client.pages(with_query(path, **wanted))),
        as_json,
        lambda tickets: listing(tickets) or ("No ticket matches." if is_filtered else none),
    )


@app.command()
@keys_argument
@click.option("--title", help="The new title.")
@body_option
@body_file_option
@editor_option
@options_of.property_options
@options_of.removal_options
@json_option
def edit(
    keys: tuple[str, ...], title: str | None, editor: bool, as_json: bool, **options: Any
) -> None:
    """Change tickets' text and properties, and add or take off labels, relations and files.

    With nothing to change, this opens the ticket in your editor.
    """
    editor |= is_interactive() and all(value in (None, ()) for value in (title, *options.values()))
    client = Client()
    changes = options_of.properties_of(options) | {
        "title": title,
        "body": text_of(options["body"], options["body_file"]),
        "add": options_of.additions_of(client, options),
    }

    def change(key: str) -> Json:
        named = (options_of.attachment_of(client.ticket(key), name) for name in options["detach"])
        remove = options_of.lists_of(options, "no_") | {"attachments": [f["id"] for f in named]}
        with _rewritten(client.ticket(key), changes) if editor else nullcontext(Json()) as text:
            ticket: Json = client.call(
                "PATCH", ticket_path(key), changes | text | {"remove": remove}
            )
        return ticket

    each_of(keys, change, as_json, headline)


@contextmanager
def _rewritten(ticket: Json, changes: Json) -> Iterator[Json]:
    """Only what was changed in the editor, so that another's edit of the rest meanwhile stays."""
    names = ("title", "body")
    before = as_draft(*(ticket[name] if changes[name] is None else changes[name] for name in names))
    with edited(before) as draft:
        pairs = zip(names, title_and_body(draft), title_and_body(before), strict=True)
        yield {name: new for name, new, old in pairs if new != old}


@app.command()
@keys_argument
@click.argument("stage", metavar="STAGE", type=options_of.STAGES)
@click.option("--below", metavar="KEY", help="A ticket to go just below. Default: the top.")
@json_option
def move(keys: tuple[str, ...], stage: str, below: str | None, as_json: bool) -> None:
    """Put tickets in a stage, or rank them within their own. This also closes and reopens.

    STAGE is draft, ready, todo, in_progress, done or wont_do.
    """
    client = Client()

    def place(key: str) -> Json:
        nonlocal below
        ticket: Json = client.post(ticket_path(key, "move"), stage=stage, below=below)
        below = key
        return ticket

    each_of(keys, place, as_json, lambda t: f"{where_it_is(t)}.")


@app.command()
@keys_argument
@json_option
def retry(keys: tuple[str, ...], as_json: bool) -> None:
    """Let auto-start take tickets again whose attempts failed to start or were abandoned."""
    client = Client()
    each_of(keys, lambda key: client.post(ticket_path(key, "pick-up-again")), as_json, headline)


@app.command()
@keys_argument
@json_option
def delete(keys: tuple[str, ...], as_json: bool) -> None:
    """Take tickets off the board and out of every list. Nothing is erased."""
    client = Client()
    each_of(
        keys,
        lambda key: client.call("DELETE", ticket_path(key)),
        as_json,
        lambda t: f"{t['key']} is deleted. `towline ticket undelete {t['key']}` brings it back.",
    )


@app.command()
@keys_argument
@json_option
def undelete(keys: tuple[str, ...], as_json: bool) -> None:
    """Bring back deleted tickets. `ticket list --shelf deleted` shows them."""
    client = Client()
    each_of(
        keys,
        lambda key: client.post(ticket_path(key, "undelete")),
        as_json,
        lambda t: f"{where_it_is(t)}.",
    )


@app.command()
@key_argument
@click.argument("text", required=False)
@json_option
def comment(key: str, text: str | None, as_json: bool) -> None:
    """Comment on a ticket, in Markdown. With no TEXT, write it in your editor."""
    client = Client()
    with edited("") if text is None else nullcontext(text) as text:
        made = client.post(ticket_path(key, "comments"), text=text)
    show(made, as_json, lambda _: "Commented.")


@app.command()
@key_argument
@json_option
def comments(key: str, as_json: bool) -> None:
    """Show a ticket's comments."""
    found = list(Client().each(ticket_path(key, "comments")))
    show(found, as_json, lambda _: describe_comments(found) or "No comments yet.", paged=True)


def text_of(text: str | None, file: BinaryIO | None) -> str | None:
    if file is None:
        return text
    if text is not None:
        raise Refusal("invalid", "Give --body or --body-file, not both.")
    return read_text(file)


def each_of(
    keys: Sequence[str],
    change: Callable[[str], Json],
    as_json: bool,
    render: Callable[[Json], str],
    *,
    always_list: bool = False,
) -> None:
    """One that is refused stops no other. As JSON, one key gives a ticket, and more an array."""
    if len(keys) == 1 and not always_list:
        show(change(keys[0]), as_json, render)
        return
    changed, refusals = [], []
    for key in keys:
        try:
            changed.append(change(key))
        except Refusal as refusal:
            if refusal.code == "server_down":
                raise
            refusals.append(f"\n  {key.upper()}: {refusal.message}")
    show(changed, as_json, lambda _: "\n".join(map(render, changed)))
    if refusals:
        raise Refusal("refused", f"{len(refusals)} of {len(keys)} failed:{''.join(refusals)}")
