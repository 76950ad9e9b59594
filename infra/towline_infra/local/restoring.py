"""Puts other data in the place of a stopped server's, which is first kept as a backup itself."""

import gzip
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from towline.accounts.credentials import devices_of
from towline.accounts.devices import drop_device
from towline.accounts.invitations import INVITATIONS, drop_invitation
from towline.accounts.teams import HOME_TEAM
from towline.accounts.users import USERS, User
from towline.attempts.records import Attempt
from towline.attempts.roster import read_roster
from towline.protocol.base import Failure
from towline.runners.mailbox import waiting_commands
from towline.store.blobs import FolderBlobs
from towline.store.migrations import upgrade
from towline.store.sqlite import SqliteTable, row_in
from towline.store.store import Store
from towline.store.table import Key, Row
from towline.store.transaction import Transaction
from towline_infra.local import backups, presence
from towline_infra.local.backups import Copy
from towline_infra.local.database import damage_in
from towline_runner.attempts.records import AttemptRecord
from towline_runner.attempts.restating import Doubt
from towline_runner.errors import Refusal
from towline_runner.home import Home, read_login
from towline_runner.ledger import databases
from towline_runner.ledger.ledger import Ledger
from towline_runner.paths import exists

_IN_DOUBT = Failure(
    code="restored",
    message="This was waiting when the backup was made, and may have been done since. Look first.",
)


def restore(home: Home, name: str) -> Copy:
    """Returns what was put aside."""
    if name not in [one.name for one in backups.listed(home)]:
        raise Refusal("not_found", f'There is no backup "{name}". See `towline backup list`.')
    backup = backups.folder_of(home) / name
    with backups.working(home) as scratch:  # A trial, so that a damaged backup stops no server.
        _unpack(home, backup, scratch)
    with _replacing(home) as new:
        _unpack(home, backup, new)
        backups.link_blobs(backup / "blobs", new / "blobs")
        with closing(SqliteTable(new / home.database.name)) as table:
            upgrade(table, lambda _: None)
            restored = Store(table, FolderBlobs(new / "blobs"), time.time, HOME_TEAM, None)
            _keep_revocations(home, restored)
            _reconcile_runner(home, restored)
    return backups.listed(home)[0]


def start_over(home: Home) -> Copy:
    with _replacing(home) as new, closing(SqliteTable(new / home.database.name)) as table:
        upgrade(table, lambda _: None)
    return backups.listed(home)[0]


def _unpack(home: Home, backup: Path, folder: Path) -> None:
    try:
        for packed in backup.glob("*.gz"):
            with gzip.open(packed) as source, (folder / packed.stem).open("wb") as plain:
                shutil.copyfileobj(source, plain)
        damage = damage_in(folder / home.database.name, was_made=True, thorough=True)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        damage = str(error)
    if damage:
        advice = "Nothing was changed. Try another."
        raise Refusal("backup_damaged", f"The backup {backup.name} is damaged: {damage}. {advice}")


@contextmanager
def _replacing(home: Home) -> Iterator[Path]:
    """While the database is away no server starts, so a crash in between mixes nothing up."""
    while isinstance(lock := presence.claim(home), presence.Server):
        presence.stop(home, lock)
    with lock, backups.working(home) as scratch:
        (new := scratch / "new").mkdir()
        yield new
        present = [home.database, databases.log_of(home.database)]
        backups.keep(home, scratch, present, backups.PUT_ASIDE)
        for file in databases.files_of(home.database):
            file.unlink()
        with suppress(FileNotFoundError):
            (home.server / "blobs").rename(scratch / "old-blobs")
        for name in ("blobs", "key", home.database.name):
            if exists(new / name):
                (new / name).chmod(0o700 if name == "blobs" else 0o600)
                backups.sync(new / name)
                (new / name).rename(home.server / name)
        backups.sync(home.server)


def _keep_revocations(home: Home, restored: Store) -> None:
    """A device or an invitation holds only if it still does, and nobody regains a right."""
    users = list(restored.each(USERS))
    rows = filter(None, (_stored(home, user.ref.under(HOME_TEAM)) for user in users))
    present = [User.model_validate_json(row.body) for row in rows]
    has_owner = any(user.role == "owner" and not user.removed for user in present)
    for user in present:
        restored.transact(partial(_take_rights, user, spare_owners=not has_owner))
    for user in users:
        for device in list(restored.each(devices_of(user.id))):
            if not _stored(home, device.ref.under(HOME_TEAM)):
                restored.transact(partial(drop_device, user=user.id, device_id=device.id))
    for invitation in list(restored.each(INVITATIONS)):
        if not _stored(home, invitation.ref.under(HOME_TEAM)):
            restored.transact(partial(drop_invitation, invitation_id=invitation.id))


def _take_rights(present: User, tx: Transaction, *, spare_owners: bool) -> None:
    user = tx.require(present.ref)
    if not (spare_owners and user.role == "owner"):
        user.role, user.removed = present.role, present.removed
        tx.put(user)


def _reconcile_runner(home: Home, restored: Store) -> None:
    login = read_login(home.runner_login)
    if not (login and login.runner and exists(home.ledger)):
        return
    # A damaged ledger is reported when the runner starts.
    with suppress(Refusal), closing(Ledger(home.ledger)) as ledger, ledger.transaction():
        _settle_waiting_commands(ledger, restored, login.runner)
        _doubt_attempts(ledger, restored, login.runner)


def _settle_waiting_commands(ledger: Ledger, restored: Store, runner: str) -> None:
    """The runner may have done them since, and would never answer them, or do them again."""
    under_way, after = ledger.unfinished_ids(), None
    while True:
        page = waiting_commands(restored, runner, after)
        for command in (one for one in page.commands if one.id not in under_way):
            ledger.take(command)
            ledger.finish(command, _IN_DOUBT)
        if (after := page.next) is None:
            return


def _doubt_attempts(ledger: Ledger, restored: Store, runner: str) -> None:
    """Those that either side has as going on."""
    attempts = restored.get_many(Attempt.at(one.id) for one in ledger.live(AttemptRecord))
    after = None
    while True:
        page = read_roster(restored, after)
        attempts += [one for one in page.items if one.state == "active" and one.runner == runner]
        if (after := page.next) is None:
            break
    for attempt in attempts:
        is_ready = attempt.state == "active" and attempt.worktree_state == "present"
        doubt = Doubt(attempt=attempt.id, has_worktree=is_ready, sides=attempt.sides)
        ledger.save(attempt.id, doubt, live=True)


def _stored(home: Home, key: Key) -> Row | None:
    with suppress(databases.DatabaseError, FileNotFoundError):
        if home.database.stat().st_size:
            with databases.reading(home.database) as db:
                return row_in(db, key)
    return None
