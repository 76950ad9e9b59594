"""Your own notes and to-dos."""

import time
from datetime import datetime

import click

from towline_cli.client import Client
from towline_cli.moments import moment_of
from towline_cli.output import Json, json_option, show, table
from towline_runner.errors import Refusal

app = click.Group("note", help="Keep notes and to-dos that only you see.")

number_argument = click.argument("number", type=click.IntRange(1, 10**9))
due_option = click.option(
    "--due", metavar="WHEN", help='When to remind you, such as 2h, friday or "tomorrow 14:00".'
)


@app.command()
@click.argument("text")
@click.option("--todo", "is_todo", is_flag=True, help="It can be ticked off.")
@due_option
@json_option
def add(text: str, is_todo: bool, due: str | None, as_json: bool) -> None:
    """Add a note or a to-do."""
    due_at = moment_of(due, datetime.now()) if due else None
    show(Client().post("notes", text=text, is_todo=is_todo, due_at=due_at), as_json, _whole)


@app.command("list")
@click.option("--all", "done_too", is_flag=True, help="Also those that are done.")
@json_option
def list_notes(done_too: bool, as_json: bool) -> None:
    """List them, newest first."""
    notes = [one for one in Client().each("notes") if done_too or not one["done_at"]]
    rows = ((str(one["number"]), _state(one), one["text"].partition("\n")[0]) for one in notes)
    show(notes, as_json, lambda _: table(rows, ("No.", "State", "Text")) or "You have none.")


@app.command("show")
@number_argument
@json_option
def show_note(number: int, as_json: bool) -> None:
    """Print one, whole."""
    note = next((one for one in Client().each("notes") if one["number"] == number), None)
    if note is None:
        raise Refusal("not_found", f"You have no note {number}. `towline note list` shows them.")
    show(note, as_json, _whole)


@app.command()
@number_argument
@click.option("--text", help="The new text.")
@due_option
@json_option
def edit(number: int, text: str | None, due: str | None, as_json: bool) -> None:
    """Change its text, or when it is due. --due "" takes the reminder off."""
    when = {} if due is None else {"due_at": moment_of(due, datetime.now()) if due else None}
    show(Client().call("PATCH", f"notes/{number}", {"text": text} | when), as_json, _whole)


@app.command()
@number_argument
@click.option("--undo", is_flag=True, help="It is still to do.")
@json_option
def done(number: int, undo: bool, as_json: bool) -> None:
    """Tick it off."""
    show(Client().call("PATCH", f"notes/{number}", {"done": not undo}), as_json, _whole)


@app.command()
@number_argument
@json_option
def delete(number: int, as_json: bool) -> None:
    """Delete it, and print it once more."""
    show(Client().call("DELETE", f"notes/{number}"), as_json, lambda n: f"Deleted {_whole(n)}")


def _state(note: Json) -> str:
    if note["done_at"] or not note["due_at"]:
        return "done" if note["done_at"] else "to do" if note["is_todo"] else "note"
    return f"due {time.strftime('%a %Y-%m-%d %H:%M', time.localtime(note['due_at']))}"


def _whole(note: Json) -> str:
    return f"{note['number']} ({_state(note)}): {note['text']}"
