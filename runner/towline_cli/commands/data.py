"""A team's whole data, out to a file and in from one."""

import gzip
import shlex
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import click

from towline_cli import screen
from towline_cli.client import Client, Connection
from towline_cli.export_file import check, header_of, lines_of, write_export
from towline_cli.output import Json, byte_size, json_option, note, plural, show
from towline_cli.saving import force_option
from towline_runner.errors import Refusal
from towline_runner.home import expand

app = click.Group()

_CALL_BYTES = 1024 * 1024
"""With one more line, and in base64, it still fits into a request."""
_NOTE_SECONDS = 5


class _Meter:
    """A line on a terminal. A log gets the first word, and then one every few seconds."""

    def __init__(self) -> None:
        self._began = self._note_at = time.monotonic()

    def __call__(self, text: str) -> None:
        if screen.can_draw_progress():
            screen.draw_progress(text, time.monotonic() - self._began)
        elif time.monotonic() >= self._note_at:
            note(f"{text}…")
            self._note_at = time.monotonic() + _NOTE_SECONDS


@app.command("export")
@click.argument("file")
@force_option
@json_option
def export_team(file: str, force: bool, as_json: bool) -> None:
    """Write all of the team's data to a file, which `towline import` reads.

    It holds no token or credential. Changes wait while the records are read.
    """
    client = Client()
    try:
        save_export(file, lambda after: client.post("data/export", after=after), force, as_json)
    except (KeyboardInterrupt, Refusal) as error:
        if getattr(error, "code", "invalid") == "invalid":  # The fault is not the server's.
            with suppress(Refusal):
                Client(start=False, patience=2).call("DELETE", "data/export")
        raise


def save_export(
    typed: str, fetch: Callable[[str | None], Json], force: bool, as_json: bool
) -> None:
    if typed == "-" or typed.endswith("/"):
        raise Refusal("invalid", "An export goes to a file. Name one, such as team.jsonl.gz.")
    file, meter = expand(typed), _Meter()

    def next_piece(after: str | None) -> Json:
        piece = fetch(after)
        counts, doing = piece["counts"], "Checking" if piece["stage"] == "check" else "Exporting"
        so_far = f"{doing}: {counts['records']:,} records and {plural(counts['blobs'], 'file')}"
        meter("Reading again, since a change has just landed" if piece["starts_over"] else so_far)
        return piece

    end, missing = write_export(file, next_piece, replace=force)
    if missing:
        raise Refusal(
            "blob_missing",
            f"{file} was written, but lacks {plural(len(missing), 'file')} that the server has "
            f"lost, such as {min(missing)}. A backup may have them: see `towline doctor`.",
        )
    size = file.stat().st_size
    said = [f"Exported {_contents(end)} to {file} ({byte_size(size)})."]
    said += _listing("Credentials are not in it. After an import, connect again:", end["left_out"])
    done = {"path": str(file), "bytes": size, **end["counts"], "left_out": end["left_out"]}
    show(done, as_json, lambda _: "\n".join(said))


@app.command("import")
@click.argument("file", type=expand, required=False)
@click.option("--as", "person", help="Who you are in the file. Default: whoever exported it.")
@click.option("--cancel", is_flag=True, help="Undo an import that was cut short.")
@json_option
def import_team(file: Path | None, person: str | None, cancel: bool, as_json: bool) -> None:
    """Fill an empty team from a file of `towline export`. If it is cut short, run it again."""
    if cancel == bool(file):
        raise click.UsageError("Name a FILE, or use --cancel.")
    if file is None:
        _cancel(Client(), as_json)
        return
    opening = {"header": header_of(file), "person": person}
    client, meter = Client(), _Meter()
    was_done = client.post("data/import/preview", **opening)["is_done"]
    meter(f"Checking {file}")
    end = check(file).end
    try:
        _carry_out(client, file, opening | {"end": end}, meter)
    except KeyboardInterrupt:
        note("The import is not finished. Run it again to go on, or `towline import --cancel`.")
        raise
    done = {**end["counts"], "was_imported_before": was_done, **_still_to_do(client, end)}
    said = [
        f"{file} was imported here before. Nothing was changed."
        if was_done
        else f"Imported {_contents(end)}.",
        *_listing("Give each project its repository, on your machine:", done["projects_to_add"]),
        *_listing(
            "These stay with the runner that has them. Here, they can only be abandoned:",
            done["attempts_left_behind"],
        ),
        *_listing("Connect again:", done["left_out"]),
        *_listing("Let each person back in, as who they were:", done["people_to_invite"]),
    ]
    show(done, as_json, lambda _: "\n".join(said))


def _carry_out(client: Client, file: Path, checked: Json, meter: _Meter) -> None:
    while (state := client.post("data/import", **checked))["stage"] != "done":
        if state["stage"] == "taking":
            for taken in send_lines(client, file, state):
                meter(f"Importing: {taken / checked['end']['lines']:.0%}")
        elif state["stage"] == "undone":
            raise Refusal("no_import", "The import was cancelled. Run it again to begin anew.")


def send_lines(api: Connection, file: Path, state: Json) -> Iterator[int]:
    """Yields how many the server has."""
    first, waiting, size = state["taken"], list[bytes](), 0
    lines = islice(lines_of(file), first, None)
    while state["stage"] == "taking":
        while size < _CALL_BYTES and (line := next(lines, None)):
            waiting.append(line)
            size += len(line)
        if not waiting:
            raise Refusal("export_damaged", f"{file} has changed since the import began.")
        data = b64encode(gzip.compress(b"".join(waiting), 1)).decode()
        state = api.post("data/import/lines", id=state["id"], first=first, data=data)
        if (count := state["taken"] - first) > len(waiting):
            return  # Another run of this command is ahead.
        first, waiting = state["taken"], waiting[count:]
        size = sum(map(len, waiting))
        yield first


def _cancel(client: Client, as_json: bool) -> None:
    meter = _Meter()
    while (state := client.call("DELETE", "data/import"))["stage"] not in ("done", "undone"):
        meter("Undoing the import")
    said = "Undid the import." if state["stage"] == "undone" else "It had all come, and is done."
    show(state, as_json, lambda _: said)


def _still_to_do(client: Client, end: Json) -> Json:
    me, runners = client.get("me")["user"]["id"], client.get("runners")
    mine = {one["id"] for one in runners if one["owner"] == me}
    working = {one["id"] for one in runners if not one["removed"]} & mine
    removed = {one["id"] for one in runners if one["removed"]}
    attempts = (one["attempt"] for one in client.each("worktrees"))
    return {
        "attempts_left_behind": [
            f"{one['ticket']}, in {one['worktree']}" for one in attempts if one["runner"] in removed
        ],
        "projects_to_add": [
            shlex.join(("towline", "project", "add", paths[-1], "--key", project["key"]))
            for project in client.get("projects")
            if working.isdisjoint(project["checkouts"])
            and (paths := [path for on, path in sorted(project["checkouts"].items()) if on in mine])
        ],
        "left_out": end["left_out"],
        "people_to_invite": [
            shlex.join(("towline", "team", "invite", "--again", user["name"]))
            for user in client.get("users")
            if user["awaited"]
        ],
    }


def _contents(end: Json) -> str:
    counts = ((noun, end["counts"][f"{noun}s"]) for noun in ("project", "ticket", "document"))
    return "{}, {} and {}".format(*(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts))


def _listing(heading: str, items: list[str]) -> list[str]:
    return ["", heading, *(f"  {item}" for item in items)] if items else []
