"""Reading an attempt's changes: all of them, one turn's, or what is new since the last review."""

import os
from pathlib import Path

import click

from towline_cli.commands.ticket_text import describe_stat
from towline_cli.output import Json, inert, json_option, key_argument, note, show, table
from towline_cli.reviewed import OMITTED, Reviewed, fetch_deferred
from towline_cli.screen import has_colour, page
from towline_runner.errors import Refusal

app = click.Group()

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@app.command()
@key_argument
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--stat", is_flag=True, help="Only the files and their counts.")
@click.option("--turn", metavar="N|last", help="Only what the agent did in that turn.")
@click.option("--new", is_flag=True, help="Only what has changed since your last review.")
@json_option
def diff(
    key: str, paths: tuple[str, ...], stat: bool, turn: str | None, new: bool, as_json: bool
) -> None:
    """Show the attempt's changes, committed or not, as of now.

    If they cannot be read now, this shows the last reading and says how old that is.
    """
    if turn and new:
        raise click.UsageError("Give --turn or --new, not both.")
    work = Reviewed(key)
    changes = _chosen(work, turn, new)
    unlisted = changes["stat"]["files"] - len(changes["files"])
    every, wanted = changes["files"], [_in_worktree(work, path) for path in paths]
    if paths:
        changes["files"] = [file for file in every if _is_under(file["path"], wanted)]
    if not stat:
        fetch_deferred(work, changes)
        if not turn and len(changes["files"]) == len(every):
            work.last_shown.parent.mkdir(exist_ok=True)
            work.last_shown.write_text(changes["version"])
    if every and not changes["files"] and not as_json:
        print(inert(f"No changed file is in {', '.join(paths)}. Without a path, it shows all."))
        return
    if as_json or stat or not changes["files"]:
        show(changes, as_json, _summary, paged=True)
        return
    patch = inert("".join(map(_patch, changes["files"]))).removesuffix("\n")
    page("\n".join(map(_coloured, patch.split("\n"))) if has_colour() else patch)
    if unlisted:
        note(f"{unlisted} more files are changed, and not listed.")


def _coloured(line: str) -> str:
    return click.style(line, fg=_COLOURS[line[0]]) if line[:1] in _COLOURS else line


def _chosen(work: Reviewed, turn: str | None, new: bool) -> Json:
    if turn:
        work.catch_up()
        return _of_turn(work, turn)
    changes = work.changes()
    if new and (since := work.get("review")["reviewed"]):
        return work.between(since, changes["version"])
    if new:
        note(f"You have not reviewed {work.key} yet, so all of it is new.")
    return changes


def _of_turn(work: Reviewed, turn: str) -> Json:
    turns = (one for one in work.checkpoints() if one["cause"] == "turn")
    found = next((one for one in turns if turn.lower() in ("last", str(one["turn"]))), None)
    if found is None:
        message = f"{work.key} has no such turn. `towline checkpoints {work.key}` lists them."
        raise Refusal("not_found", message)
    return work.between(found["since"], found["version"])


def _in_worktree(work: Reviewed, typed: str) -> str:
    """As git takes it inside the worktree. Anywhere else, it counts from the top."""
    root, path = work.attempt["worktree"], Path(os.path.abspath(typed))  # noqa: PTH100
    return str(path.relative_to(root)) if root and path.is_relative_to(root) else typed


def _is_under(path: str, wanted: list[str]) -> bool:
    names = (one.removeprefix("./").rstrip("/") for one in wanted)
    return any(name in (path, ".", "") or path.startswith(f"{name}/") for name in names)


def _summary(changes: Json) -> str:
    rows = (
        (
            file["status"],
            f"+{file['added']}",
            f"-{file['removed']}",
            file["path"].replace("\n", r"\n"),
        )
        for file in changes["files"]
    )
    return f"{table(rows)}\n{describe_stat(changes['stat'])}" if changes["files"] else "No changes."


def _patch(file: Json) -> str:
    old = "/dev/null" if file["status"] == "added" else f"a/{file['old_path'] or file['path']}"
    new = "/dev/null" if file["status"] == "deleted" else f"b/{file['path']}"
    body = OMITTED[file["omitted"]] if file["omitted"] else file["patch"].removesuffix("\n")
    return f"--- {old}\n+++ {new}\n{body}\n" if body else f"--- {old}\n+++ {new}\n"


@app.command()
@key_argument
@json_option
def checkpoints(key: str, as_json: bool) -> None:
    """List the states of the worktree that were kept, one after each of the agent's turns."""
    work = Reviewed(key)
    if work.attempt["state"] == "active":
        work.catch_up()  # A turn that has only just ended has its checkpoint by then.
    listed = list(work.checkpoints())[::-1]
    show(
        listed,
        as_json,
        lambda found: (
            table(map(_row, found), ("N", "AFTER", "CHANGES", "ABOUT")) or "No turn has ended yet."
        ),
    )


def _row(checkpoint: Json) -> tuple[str, ...]:
    causes = {
        "start": "start",
        "turn": f"turn {checkpoint['turn']}",
        "edits": "between turns",
        "rewind": f"rewound to {checkpoint['rewound_to']}",
    }
    stat = describe_stat(checkpoint["stat"]) if checkpoint["stat"]["files"] else ""
    return str(checkpoint["number"]), causes[checkpoint["cause"]], stat, checkpoint["about"][:60]


@app.command()
@key_argument
@click.argument("checkpoint", type=int, required=False)
@click.option("--undo", is_flag=True, help="Go back to how it was before the last rewind.")
@json_option
def rewind(key: str, checkpoint: int | None, undo: bool, as_json: bool) -> None:
    """Put the worktree's files and commits back to a checkpoint. Its agent is told."""
    if undo == (checkpoint is not None):
        raise click.UsageError("Give a checkpoint's number, or --undo.")
    work = Reviewed(key)
    if undo:
        last = next((one for one in work.checkpoints() if one["cause"] == "rewind"), None)
        if last is None:
            raise Refusal("not_found", f"{work.key} has not been rewound.")
        checkpoint = last["number"] - 1
    work.client.finish(work.post("rewind", checkpoint=checkpoint))
    way_back = f"`towline rewind {work.key} --undo` takes that back."
    said = f"{work.key} is back at checkpoint {checkpoint}. {way_back}"
    show(work.client.ticket(key), as_json, lambda _: said)
