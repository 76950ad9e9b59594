"""Whether a data folder's database can be used, and the way back if it cannot."""

from pathlib import Path
from time import localtime, strftime

from towline.errors import TowlineError
from towline.protocol.blobs import blobs_needed
from towline.store.migrations import FORMAT_KEY, check_format, format_in
from towline.store.records import team_of
from towline.store.sqlite import row_in, rows_naming_blobs
from towline_infra.local import backups
from towline_runner.errors import Refusal
from towline_runner.home import Home
from towline_runner.ledger import databases
from towline_runner.paths import exists


def check_database(home: Home, *, thorough: bool = False) -> None:
    """It changes no byte. The key is made after the database, and so tells of a lost one."""
    was_made = any(exists(home.server / name) for name in ("key", "blobs", "backups"))
    if damage := damage_in(home.database, was_made=was_made, thorough=thorough):
        raise Refusal("database_damaged", way_back(home, damage))


def damage_in(path: Path, *, was_made: bool, thorough: bool) -> str | None:
    """Refuses one that is too new."""
    if damage := databases.damage_in(path, was_made=was_made, thorough=thorough):
        return damage
    try:
        with databases.reading(path) as db:
            stamp = row_in(db, FORMAT_KEY)
    except databases.DatabaseError as error:
        return str(error) if was_made and databases.is_damage(error) else None
    if stamp is None:
        return "it does not say its format" if was_made else None
    try:
        check_format(format_in(stamp), f"The data in {path}")
    except TowlineError as error:
        raise Refusal(error.failure.code, error.failure.message) from error
    except ValueError:
        return "its format cannot be read"
    return None


def check_blobs(home: Home) -> None:
    with databases.reading(home.database) as db:
        needed = {
            home.server / "blobs" / team_of(row.key) / name
            for row in rows_naming_blobs(db)
            for name in blobs_needed(row.kind, row.body.encode())
        }
    if missing := sorted(path for path in needed if not exists(path)):
        raise Refusal(
            "blob_missing",
            f"Long texts, documents or attachments are missing: {len(missing):,}, such as "
            f"{missing[0]}. Copy them from `blobs` in a backup, in {backups.folder_of(home)}.",
        )


def on_damage(home: Home, damage: str) -> str:
    """For what a running server meets."""
    databases.mark_damaged(home.database)
    return way_back(home, damage, "The server will not start on it again.")


def way_back(home: Home, damage: str, outcome: str = "It was left as it is.") -> str:
    newest = next((one for one in backups.listed(home) if one.reason != backups.PUT_ASIDE), None)
    advice = (
        f"`towline backup restore {newest.name}` puts it aside and goes back to "
        f"{strftime('%F %H:%M', localtime(newest.made_at))}; `towline backup list` has the others."
        if newest
        else "There is no backup. `towline backup start-over` puts it aside and begins with no "
        "data, ready for `towline import`."
    )
    return f"The database {home.database} is damaged: {damage}. {outcome} {advice}"
