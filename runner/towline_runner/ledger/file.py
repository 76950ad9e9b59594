"""Whether the ledger's file can be used, and the way on if it cannot."""

import time
from contextlib import suppress
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.ledger.databases import DatabaseError, damage_in, files_of, reading
from towline_runner.paths import exists

FORMAT = 1


def witness_of(path: Path) -> Path:
    """Tells a ledger that was lost from one that was never made."""
    return path.with_name(f"{path.name}-made")


def check_ledger(path: Path, *, thorough: bool = False) -> None:
    if damage := damage_in(path, was_made=exists(witness_of(path)), thorough=thorough):
        raise Refusal(
            "ledger_damaged",
            f"The runner's ledger {path} is damaged: {damage}. It was left as it is. "
            "`towline runner new-ledger` puts it aside. Each attempt that was going on then "
            "ends, and its branch and worktree stay.",
        )
    with suppress(DatabaseError), reading(path) as db:  # There is none yet.
        if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            message = f"{path} is from a newer Towline. Nothing was changed. Upgrade this one."
            raise Refusal("format_too_new", message)


def put_aside(path: Path) -> Path:
    """Only a damaged one, since a runner cannot pick up the attempts of another ledger."""
    if damage_in(path, was_made=exists(witness_of(path)), thorough=True) is None:
        raise Refusal("not_damaged", f"Nothing is wrong with {path}, so it stays.")
    folder = path.with_name(f"damaged-{time.strftime('%Y%m%d-%H%M%S')}")
    folder.mkdir(exist_ok=True)
    for file in files_of(path):
        file.rename(folder / file.name)
    return folder
