"""Wires the functions to a data folder."""

import getpass
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from starlette.types import ASGIApp
from starlette.websockets import WebSocket

from towline.accounts.credentials import Holder, authenticate
from towline.accounts.devices import sign_in_path
from towline.accounts.teams import HOME_TEAM, first_owner
from towline.accounts.users import find_user
from towline.errors import Unauthorized
from towline.runners.pairing import NewPairing, pair_machine
from towline.runners.presence import expect_runner, mark_offline
from towline.runners.records import RUNNERS
from towline.services import Backup, Services, Site
from towline.store.blobs import FolderBlobs
from towline.store.feed import Change, FeedingTable
from towline.store.migrations import upgrade
from towline.store.sqlite import SqliteTable
from towline.store.transaction import Transaction
from towline_functions.api.app import create_app
from towline_functions.mcp.endpoint import mount_mcp
from towline_functions.webhooks.endpoint import mount_webhooks
from towline_infra.local import backups
from towline_infra.local.background import Background
from towline_infra.local.backup_clock import BackupClock
from towline_infra.local.database import check_database, on_damage
from towline_infra.local.remote.addresses import read_addresses
from towline_infra.local.remote.owner_only import OwnerOnly
from towline_infra.local.runner_process import RunnerProcess
from towline_infra.local.sockets import LocalSockets
from towline_infra.local.vault import KeyFileVault
from towline_infra.local.web_app import WebApp
from towline_runner.home import Home, Login, read_login, write_login
from towline_runner.ledger.databases import log_of
from towline_runner.ledger.file import check_ledger

_LOOPBACK = frozenset({"127.0.0.1", "localhost", "[::1]"})
_SOCKET_PATH = "/socket"


class Host:
    def __init__(self, home: Home, url: str, notice: str | None = None) -> None:
        self._home = home
        # A log is left by a crash or a power cut, which may have done more.
        check_database(home, thorough=log_of(home.database).exists())
        self._table = SqliteTable(home.database, partial(on_damage, home))
        upgrade(self._table, lambda number: backups.make(home, f"format-{number}"))
        self._backups = BackupClock(home)
        self._blobs = FolderBlobs(home.server / "blobs")
        self._background = Background()
        self._sockets = LocalSockets()
        self.services = Services(
            table=FeedingTable(self._table, self._on_commit),
            blobs=self._blobs,
            sockets=self._sockets,
            timers=self._background,
            offload=self._background.slow_tasks.submit,
            backups=lambda: [Backup(*one) for one in backups.listed(home)],
            vault=KeyFileVault(home.server / "key"),
            site=Site(
                url,
                _LOOPBACK,
                frozenset(),
                _SOCKET_PATH,
                reaches_private=True,
                notice=notice,
                remotes=lambda: [address.url for address in read_addresses(home)],
            ),
        )
        self.store = self.services.store(HOME_TEAM)
        self._login = self._pair(url)

    @contextmanager
    def own_runner(self) -> Iterator[None]:
        def prepare() -> None:
            """This machine is the server's own, so a runner that was revoked is paired again."""
            self._login = self._pair(self.services.site.url)

        check_ledger(self._home.ledger)
        self.store.transact(lambda tx: expect_runner(tx, self._login.runner or ""))
        process = RunnerProcess(self._home, prepare)
        try:
            yield
        finally:
            process.stop()
            # Its own goodbye finds the server closed.
            self.store.transact(lambda tx: mark_offline(tx, self._login.runner or ""))

    def sign_in_path(self) -> str:
        holder = Holder(team=HOME_TEAM, user=self._login.user or "")
        return self.store.transact(lambda tx: sign_in_path(tx, holder))

    def start(self) -> ASGIApp:
        self._background.start(self.services, self._tidy)
        self._backups.start()
        app = create_app(self.services)
        mount_mcp(app, self.services)
        mount_webhooks(app, self.services)

        @app.websocket(_SOCKET_PATH)
        async def serve_socket(websocket: WebSocket) -> None:
            await self._sockets.serve(self.services, websocket)

        app.router.default = WebApp()
        return OwnerOnly(app, self._home)

    def close(self) -> None:
        self._backups.stop()
        self._background.stop()
        self._table.close()

    def _tidy(self, now: float) -> None:
        self._blobs.delete_expired(now)
        self._table.delete_expired(now)

    def _on_commit(self, changes: list[Change]) -> None:
        self._background.on_commit(changes)
        self._backups.on_commit(changes)

    def _pair(self, url: str) -> Login:
        """Leaves good logins for this machine's CLI and runner, which act as an owner."""
        paths = (self._home.user_login, self._home.runner_login)
        found = [read_login(path) for path in paths]
        logins = [
            login._replace(url=url, user=user)
            for login in found
            if login and (user := self._user_of(login))
        ]
        if len(logins) < len(paths):
            known = next((login.runner for login in found if login), None)
            wanted = NewPairing(machine=platform.node()[:100], runner=known)
            paired = self.store.transact(lambda tx: pair_machine(tx, _owner_of(tx, known), wanted))
            tokens = (paired.token, paired.runner_token or "")
            logins = [Login(url, token, paired.user, paired.runner) for token in tokens]
        for path, before, login in zip(paths, found, logins, strict=True):
            if login != before:
                write_login(path, login)
        return logins[0]

    def _user_of(self, login: Login) -> str | None:
        """An import changes it."""
        try:
            return authenticate(self.services, login.token).user
        except Unauthorized:
            return None


def _owner_of(tx: Transaction, runner_id: str | None) -> str:
    """Whoever had this machine's runner, if they are an owner; else the first owner."""
    runner = tx.get(RUNNERS[runner_id]) if runner_id else None
    if runner and (user := find_user(tx, runner.owner)).role == "owner" and not user.removed:
        return user.id
    return first_owner(tx, getpass.getuser()).id
