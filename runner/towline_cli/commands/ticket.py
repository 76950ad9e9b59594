"""Tickets."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from textwrap import indent
from typing import Any, BinaryIO

import click

from towline_cli.client import Client, segment, ticket_path, with_query
from towline_cli.commands import ticket_options as options_of
from towline_cli.commands.project import chosen_projects, one_project, project_option
from towline_cli.commands.pull import in_brief
from towline_cli.commands.ticket_options import keys_argument
from towline_cli.editor import as_draft, edited, title_and_body
from towline_cli.output import Json, json_option, key_argument, plural, show, table, words
from towline_cli.screen import is_interactive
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
    show(client.ticket(key), as_json, lambda ticket: _describe(client, ticket), paged=True)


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
    show(
        [ticket for path in paths for ticket in client.each(with_query(path, **wanted))],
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

    each_of(keys, place, as_json, lambda t: f"{t['key']} is in {words(t['stage'])}.")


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
        lambda t: f"{t['key']} is in {words(t['stage'])}.",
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


def describe_comments(newest_first: list[Json]) -> str:
    return "\n\n".join(
        f"{one['author']}, {time.ctime(one['written_at'])}:\n{indent(one['text'].rstrip(), '    ')}"
        for one in reversed(newest_first)
    )


def describe_stat(stat: Json) -> str:
    return f"{plural(stat['files'], 'file')}, +{stat['added']} -{stat['removed']}"


def text_of(text: str | None, file: BinaryIO | None) -> str | None:
    if file is None:
        return text
    if text is not None:
        raise Refusal("invalid", "Give --body or --body-file, not both.")
    return read_text(file)


def read_text(file: BinaryIO) -> str:
    try:
        return file.read().decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise Refusal("invalid", f"{file.name} is not UTF-8 text. Save it as UTF-8.") from error


def headline(ticket: Json) -> str:
    return f"{ticket['key']}  {ticket['title']}"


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


def listing(tickets: list[Json]) -> str:
    """Of tickets, cards or lines."""

    def row(ticket: Json) -> tuple[str, ...]:
        marks = [f"!{ticket['priority']}"] if ticket["priority"] != "none" else []
        marks += (f"[{label}]" for label in ticket["labels"])
        title = "  ".join([ticket["title"], *marks])
        return ticket["key"], words(ticket["stage"]), _status(ticket), title

    return table(map(row, tickets), ("KEY", "STAGE", "STATUS", "TITLE"))


def _status(ticket: Json) -> str:
    if work := ticket.get("attempt") or ticket.get("work"):
        if work["status"] == "review" and (pull := work.get("pull")) and pull["merging"]:
            return f"merging: {pull['merging']}"
        if (flow := work.get("flow")) is None:
            return words(work["status"])
        doing = "needs you" if flow["needs_you"] else words(work["status"])
        is_between = doing in ("review", "stopped")
        return f"{flow['stage'] or flow['workflow']}: {flow['detail'] if is_between else doing}"
    is_blocked = ticket.get("is_blocked") or ticket.get("waits_for")
    return "blocked" if is_blocked and ticket["stage"] not in ("done", "wont_do") else ""


def _properties(client: Client, ticket: Json) -> list[tuple[str, Any]]:
    people = client.get("users") if ticket["assignee"] else []
    progress = ticket["progress"] and " ({done} of {total} done)".format(**ticket["progress"])
    return [
        ("stage", words(ticket["stage"]) + (f" ({ticket['shelf']})" if ticket["shelf"] else "")),
        ("priority", ticket["priority"] != "none" and ticket["priority"]),
        *(("assignee", user["name"]) for user in people if user["id"] == ticket["assignee"]),
        ("part of", ticket["parent"]),
        ("parts", ", ".join(ticket["parts"]) + (progress or "")),
        *(
            (words(name), ", ".join(ticket[name]))
            for name in ("labels", "blocked_by", "waits_for", "blocks", "related")
        ),
        *(("link", link["url"]) for link in ticket["links"]),
        *(("file", file["name"]) for file in ticket["attachments"]),
    ]


def _phase(flow: Json | None) -> str:
    if not (play := flow and flow["play"]):
        return ""
    ready = f", ready: {play['artifact']}" if play["artifact"] else ""
    return f"{play['phase']} of {play['playbook']}{ready}"


def _describe(client: Client, ticket: Json) -> str:
    facts = _properties(client, ticket)
    facts.append(("playbook", ticket["playbook"]))
    facts.append(("race", ", ".join(ticket["racing"])))
    if hold := ticket["hold"]:
        again = f". `towline ticket retry {ticket['key']}` tries again" * hold["can_retry"]
        facts.append(("auto-start", hold["reason"].rstrip(".") + again))
    if attempt := ticket["attempt"]:
        activity = attempt["status"] == "working" and ticket["session"]["state"]["detail"]
        detail = ticket["waiting_for"] or attempt["detail"] or activity
        worktree = attempt["worktree"] if attempt["worktree_state"] == "present" else ""
        into = "" if attempt["in_checkout"] else f" → {attempt['base']}"
        facts += [
            ("status", f"{_status(ticket)}: {detail}" if detail else _status(ticket)),
            ("attempt", f"{attempt['number']}, by {attempt['agent'] or 'the default agent'}"),
            ("phase", _phase(attempt["flow"])),
            ("persona", attempt["persona"]),
            ("branch", attempt["branch"] and attempt["branch"] + into),
            ("checkout" if attempt["in_checkout"] else "worktree", worktree),
            ("joins", attempt["joins"]),
            ("joined by", ", ".join(attempt["joined"])),
            ("pull request", attempt["pull"] and in_brief(attempt["pull"])),
            ("merge", attempt["pull"] and attempt["pull"]["merging"]),
            ("changes", attempt["stat"]["files"] and describe_stat(attempt["stat"])),
        ]
    facts += [("inbox", f"{item['id']}  {item['title']}") for item in ticket["inbox"]]
    known = table(fact for fact in facts if fact[1])
    return f"{headline(ticket)}\n\n{known}\n\n{ticket['body']}".rstrip()
