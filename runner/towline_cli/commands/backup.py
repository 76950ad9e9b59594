"""The backups of this machine's own server, and the way back from a restored table on AWS."""

import time
from pathlib import Path

import click

from towline_cli.client import refuse_inside_a_session
from towline_cli.commands.data import save_export
from towline_cli.output import Json, byte_size, json_option, show, table
from towline_cli.saving import force_option
from towline_infra.local import backups
from towline_infra.local.backups import Copy
from towline_runner.errors import Refusal
from towline_runner.home import Home

app = click.Group("backup", help="List, make and restore backups of this machine's own server.")


@app.command("list")
@json_option
def list_backups(as_json: bool) -> None:
    """List the backups, newest first."""
    home = _home()
    found = backups.listed(home)
    rows = ((one.name, _moment(one), byte_size(one.size)) for one in found)
    show(
        [_describe(home, one) for one in found],
        as_json,
        lambda _: (
            table(rows, ("NAME", "MADE", "SIZE"))
            or "No backups yet. A running Towline makes one each hour in which something changed."
        ),
    )


@app.command()
@json_option
def create(as_json: bool) -> None:
    """Make a backup now. It stays until you delete its folder."""
    from towline_infra.local.database import check_database

    check_database(home := _home())
    if not home.database.exists():
        message = f"{home.root} has no server's data. For a hosted one, use `towline export`."
        raise Refusal("no_data", message)
    made = _describe(home, backups.make(home, "by-hand"))
    show(made, as_json, lambda _: f"Made the backup {made['name']}, in {made['path']}.")


@app.command()
@click.argument("name")
@json_option
def restore(name: str, as_json: bool) -> None:
    """Stop the server, put its data aside as another backup, and go back to this one."""
    from towline_infra.local import restoring

    aside = restoring.restore(home := _home(), Path(name).name)
    _tell(home, f"Restored {Path(name).name}.", aside, as_json)


@app.command("start-over")
@json_option
def start_over(as_json: bool) -> None:
    """Stop the server, put its data aside as a backup, and begin with none, as an import needs."""
    from towline_infra.local import restoring

    aside = restoring.start_over(home := _home())
    _tell(home, "Towline is empty now.", aside, as_json)


@app.command()
@click.argument("file")
@click.option("--table", "table_name", required=True, help="A restored or retained table.")
@click.option("--bucket", required=True, help="The stack's output Blobs.")
@click.option("--team", default="main", show_default=True, help="The team's id.")
@click.option("--region", help="By default, that of your AWS profile.")
@force_option
@json_option
def rescue(
    file: str,
    table_name: str,
    bucket: str,
    team: str,
    region: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """On AWS: make an export straight from a table that no stack serves."""
    refuse_inside_a_session()
    try:
        from towline_infra.aws.rescue import pieces_of
    except ModuleNotFoundError as error:
        message = "This needs Towline's aws extra: pip install '.[aws]' in a checkout."
        raise Refusal("no_extra", message) from error
    with pieces_of(table_name, bucket, team, region) as fetch:
        save_export(file, fetch, force, as_json)


def _home() -> Home:
    refuse_inside_a_session()
    return Home.find().for_server(None)


def _describe(home: Home, backup: Copy) -> Json:
    return backup._asdict() | {"path": str(backups.folder_of(home) / backup.name)}


def _moment(backup: Copy) -> str:
    return time.strftime("%a %F %H:%M", time.localtime(backup.made_at))


def _tell(home: Home, done: str, aside: Copy, as_json: bool) -> None:
    said = f"{done} What was here is kept as the backup {aside.name}.\n"
    said += "Towline is stopped. `towline up`, or the next command, starts it."
    show({"put_aside": _describe(home, aside)}, as_json, lambda _: said)
