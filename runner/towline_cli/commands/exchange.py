"""Tickets in from files, and out to them."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import PurePath
from typing import BinaryIO

import click

from towline_cli.client import Client, Progress, with_query
from towline_cli.commands.project import one_project, project_option
from towline_cli.commands.ticket_options import filter_options
from towline_cli.output import Json, going_on, json_option, plural, show, table, words
from towline_cli.saving import force_option, refuse_other_format, refuse_to_replace, save
from towline_runner.errors import Refusal

app = click.Group()

_MAX_PACKED_BYTES = 4_000_000


@app.command("import")
@click.argument("file", type=click.File("rb"))
@project_option
@click.option("--preview", "--dry-run", is_flag=True, help="Show what it would do, and stop.")
@json_option
def import_tickets(file: BinaryIO, project: str | None, preview: bool, as_json: bool) -> None:
    """Make tickets from CSV, JSON or a list; - is stdin. A row never becomes two tickets.

    It knows the columns that Jira, Linear and GitHub export. In a file of your own, name a column
    Title.
    """
    client = Client()
    name = "stdin.txt" if file.name == "<stdin>" else PurePath(file.name).name[-100:]
    plan, carry_out = plan_import(client, one_project(client, project), name, file.read())
    if preview:
        show(plan, as_json, _describe_preview)
    else:
        show(carry_out(), as_json, _describe_outcome)


def plan_import(
    client: Client, project: str, name: str, data: bytes
) -> tuple[Json, Callable[[], Json]]:
    """What it would do, and the way to do it."""
    import gzip

    path = f"{project}/imports"
    if len(packed := gzip.compress(data, compresslevel=6)) > _MAX_PACKED_BYTES:
        raise Refusal("too_large", f"{name} is larger than 4 MB when compressed. Split it.")
    body = {"name": name, "data": b64encode(packed).decode(), "gzipped": True}
    plan = client.post(f"{path}/preview", **body)

    def carry_out() -> Json:
        run, progress = client.post(path, **body), Progress()
        doing = f"Importing {plural(plan['new'], 'ticket')}"
        with going_on("The tickets appear on the board."):
            while run["steps_done"] < run["steps"]:
                progress.pause(doing, on_screen=f"{doing}: {run['steps_done'] / run['steps']:.0%}")
                run = client.get(f"imports/{run['id']}")
        return {name: run[name] for name in ("created", "first", "last")} | {
            "known": plan["new"] + plan["known"] - run["created"],
            "notes": [*plan["notes"], *run["notes"], *_left_out(plan)],
        }

    return plan, carry_out


def _left_out(plan: Json) -> list[str]:
    names = [name for name, field in plan["columns"].items() if field is None]
    return [f"Columns left out: {', '.join(names)}."] if names else []


def _describe_preview(plan: Json) -> str:
    rows = table(
        (row["known_as"] or "new", words(row["stage"]), row["title"]) for row in plan["rows"]
    )
    more = plan["new"] + plan["known"] - len(plan["rows"])
    read = ", ".join(f"{name} → {words(f)}" for name, f in plan["columns"].items() if f)
    lines = [
        rows,
        f"and {more} more" if more else "",
        f"It would make {plural(plan['new'], 'ticket')}.{_skipped(plan)}",
        read and f"Columns read: {read}.",
        *_left_out(plan),
        *plan["notes"],
    ]
    return "\n".join(filter(None, lines))


def _describe_outcome(outcome: Json) -> str:
    keys = " to ".join(dict.fromkeys(filter(None, (outcome["first"], outcome["last"]))))
    made = f"Made {plural(outcome['created'], 'ticket')}{keys and f': {keys}'}."
    return "\n".join([made + _skipped(outcome), *outcome["notes"]])


def _skipped(counts: Json) -> str:
    return f" Already here, and left as they are: {counts['known']}." if counts["known"] else ""


@app.command("export")
@click.argument("file", default="-")
@project_option
@click.option(
    "--format",
    "file_format",
    type=click.Choice(("csv", "json"), case_sensitive=False),
    help="Default: by the file's name, else csv.",
)
@force_option
@filter_options
@json_option
def export_tickets(
    file: str,
    project: str | None,
    file_format: str | None,
    force: bool,
    as_json: bool,
    **wanted: object,
) -> None:
    """Write a project's tickets to a file, or to stdout. JSON has their comments too."""
    if not file_format and not file.lower().endswith(".json"):
        refuse_other_format(file, ".csv", "Name it .csv, which spreadsheets open, or .json.")
    if not force:
        refuse_to_replace(file)
    client = Client()
    if file == "-" and as_json:
        file_format = "json"
    file_format = file_format or ("json" if file.lower().endswith(".json") else "csv")
    path = with_query(f"{one_project(client, project)}/export", format=file_format, **wanted)
    pieces = [client.get(path)]
    while after := pieces[-1]["next"]:
        pieces.append(client.get(with_query(path, after=after)))
    save(file, "".join(piece["text"] for piece in pieces).encode(), replace=True)
    if file != "-":
        count = sum(piece["tickets"] for piece in pieces)
        said = f"Wrote {plural(count, 'ticket')} to {file}."
        show({"path": file, "tickets": count}, as_json, lambda _: said)
