"""A sheet's cells and charts."""

import csv
import io
import re
import sys

import click

from towline_cli.client import Client, segment, with_query
from towline_cli.commands.doc_options import (
    project_key,
    ticket_option,
    version_option,
    warn,
)
from towline_cli.commands.project import project_option
from towline_cli.output import Json, json_option, key_argument, one_line, show, table
from towline_cli.saving import force_option, refuse_other_format, save_download, to_option
from towline_cli.typed import read_text
from towline_runner.errors import Refusal

app = click.Group(
    "sheet",
    help="Read and write sheets. KEY is a sheet's, such as APP-D3.\n\n"
    "`towline doc` imports xlsx and CSV files, and lists, links and deletes sheets.",
)

tab_option = click.option("--tab", default="", help="By default, the first.")
text_option = click.option("--text", is_flag=True, help="Take no value as a formula or a number.")
# So that -5 is a value.
_TAKES_VALUES = {"ignore_unknown_options": True}
_MAX_CELLS_SHOWN, _LAST_ROW = 2_000_000, 1_048_576


def _path(key: str, rest: str) -> str:
    return f"sheets/{segment(key)}/{rest}"


@app.command()
@click.argument("title")
@project_option
@ticket_option
@json_option
def add(title: str, project: str | None, tickets: tuple[str, ...], as_json: bool) -> None:
    """Make an empty sheet."""
    client = Client()
    scope = {"project": project_key(client, project, tickets), "links": tickets}
    made = client.post("documents", title=title, type="sheet", **scope)
    show(made, as_json, lambda _: f"Created {made['key']}: {made['title']}")


@app.command("show")
@key_argument
@click.argument("cells", default="")
@tab_option
@click.option("--values", is_flag=True, help="Numbers with all their digits, not as shown.")
@click.option("--formulas", is_flag=True, help="List the formulas instead.")
@version_option
@json_option
def show_(
    key: str, cells: str, tab: str, values: bool, formulas: bool, version: int | None, as_json: bool
) -> None:
    """Print a tab, or CELLS of it such as A1:C9."""
    client = Client()
    path = with_query(_path(key, "cells"), values=values)
    read = client.get(with_query(path, cells=cells, tab=tab, revision=version))
    while read["next"]:
        if _row_count(read["next"]) * len(read["rows"][0]) > _MAX_CELLS_SHOWN:
            reach = f"{read['tab']} reaches as far as {read['next'].rpartition(':')[2]}."
            raise Refusal("too_large", f"{reach} Name fewer cells, such as A1:Z1000.")
        more = client.get(
            with_query(path, cells=read["next"], tab=read["tab"], revision=read["revision"])
        )
        read["cells"] = f"{read['cells'].partition(':')[0]}:{more['cells'].rpartition(':')[2]}"
        read["rows"] += more["rows"]
        read["formulas"] |= more["formulas"]
        read["next"] = more["next"]

    def render(_: Json) -> str:
        if formulas:
            return table(read["formulas"].items(), ("CELL", "FORMULA"), whole=True)
        return table(
            [one_line("" if cell is None else str(cell)) for cell in row] for row in read["rows"]
        )

    show(read, as_json, render, paged=True)
    warn(client.get(f"documents/{segment(key)}"))


@app.command("set", context_settings=_TAKES_VALUES)
@key_argument
@click.argument("cell")
@click.argument("values", metavar="VALUE...", nargs=-1, required=True)
@tab_option
@text_option
@json_option
def set_(key: str, cell: str, values: tuple[str, ...], tab: str, text: bool, as_json: bool) -> None:
    """Write values from CELL to the right. = begins a formula. - reads CSV from standard input."""
    _edit(key, as_json, action="set", tab=tab, cells=cell, rows=_rows(values, text))


@app.command(context_settings=_TAKES_VALUES)
@key_argument
@click.argument("values", metavar="VALUE...", nargs=-1, required=True)
@tab_option
@text_option
@json_option
def append(key: str, values: tuple[str, ...], tab: str, text: bool, as_json: bool) -> None:
    """Add a row below the last. - reads rows of CSV from standard input."""
    _edit(key, as_json, action="append", tab=tab, rows=_rows(values, text))


@app.command()
@key_argument
@click.argument("cells")
@tab_option
@json_option
def clear(key: str, cells: str, tab: str, as_json: bool) -> None:
    """Empty CELLS, such as A2:C9."""
    _edit(key, as_json, action="clear", tab=tab, cells=cells)


@app.command()
@key_argument
@click.argument("cells", required=False)
@tab_option
@click.option(
    "--type", "kind", type=click.Choice(["bar", "line", "pie"]), default="bar", help="Default: bar."
)
@click.option("--title", default="", help="The chart's title.")
@click.option("--remove", type=click.IntRange(1), metavar="NUMBER", help="Remove that chart.")
@json_option
def chart(
    key: str, cells: str | None, tab: str, kind: str, title: str, remove: int | None, as_json: bool
) -> None:
    """Chart CELLS, with labels in their first column, or list the charts."""
    client, path = Client(), _path(key, "charts")
    if remove:
        client.call("DELETE", f"{path}/{remove}")
    if cells:
        client.post(path, cells=cells, tab=tab, type=kind, title=title)

    def render(charts: list[Json]) -> str:
        rows = [(str(o["number"]), o["type"], o["cells"], one_line(o["title"])) for o in charts]
        return table(rows, ("NUMBER", "TYPE", "CELLS", "TITLE")) or "No charts."

    show(client.get(path), as_json, render)


@app.command()
@key_argument
@click.option("--csv", "as_csv", is_flag=True, help="One tab's values. So does --to NAME.csv.")
@tab_option
@version_option
@to_option
@force_option
@json_option
def export(
    key: str,
    as_csv: bool,
    tab: str,
    version: int | None,
    to: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Save a sheet as xlsx, or as CSV."""
    as_csv = bool(as_csv or tab or (to or "").lower().endswith(".csv"))
    advice = "Name it .csv for one tab's values, or .xlsx for the whole sheet."
    refuse_other_format(to, ".csv" if as_csv else ".xlsx", advice)
    path = with_query(_path(key, "csv"), tab=tab) if as_csv else f"documents/{segment(key)}/file"
    file = Client().get(with_query(path, revision=version))
    save_download(file["name"], file["data"], to, force, as_json)


def _row_count(cells: str) -> int:
    rows = [int(number) for number in re.findall(r"\d+", cells)]
    return rows[-1] - rows[0] + 1 if rows else _LAST_ROW


def _rows(values: tuple[str, ...], as_text: bool) -> list[list[str]]:
    if unknown := [value for value in values if re.match(r"--\w", value)]:
        raise click.UsageError(f'No such option: {unknown[0]}. As a value, write "\'{unknown[0]}".')
    if values != ("-",):
        return [[f"'{value}" if as_text else value for value in values]]
    try:
        rows = list(csv.reader(io.StringIO(read_text(sys.stdin.buffer), newline="")))
    except csv.Error as error:
        raise Refusal("invalid", f"That is not CSV: {error}.") from error
    # What is piped in is data, so nothing in it is a formula.
    return [[f"'{c}" if as_text or c.startswith(("=", "'")) else c for c in row] for row in rows]


def _edit(key: str, as_json: bool, **edit: object) -> None:
    done = Client().post(_path(key, "edits"), edits=[edit])
    what = ", ".join(done["cells"]) or "nothing"
    show(
        done, as_json, lambda _: f"Changed {what}. {key.upper()} is at version {done['revision']}."
    )
