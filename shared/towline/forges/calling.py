"""Calls a forge under the team's sign-in, and keeps what the next call must know."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

import httpx2

from towline.errors import Upstream
from towline.forges.client import Answer, Away, Client, LoginRefused, RateLimited
from towline.forges.connections import Connection, Repository
from towline.forges.flavours import flavour_of
from towline.forges.forge import Forge
from towline.forges.oauth import refresh
from towline.inbox.items import DISMISS, Request, open_item
from towline.outside import guarded
from towline.protocol.forges import ForgeKind
from towline.services import Services
from towline.signatures import unsealed
from towline.store.blobs import PASSING
from towline.store.store import Store
from towline.store.transaction import Transaction

log = logging.getLogger(__name__)

_RENEWAL_SECONDS = 30


@cache
def http() -> httpx2.Client:
    return httpx2.Client(headers={"User-Agent": "Towline"})


@contextmanager
def with_token(
    services: Services, kind: ForgeKind, url: str, token: str, path: str = ""
) -> Iterator[Forge]:
    flavour = flavour_of(kind)
    client = Client(http(), flavour.api_of(url), token, flavour.headers, clock=services.clock)
    with guarded(reaches_private=services.site.reaches_private):
        try:
            yield flavour(client, path)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            log.warning("An answer of a forge was not understood", exc_info=True)
            raise Away(f"{client.host} did not answer as {flavour.label} does.") from error


@contextmanager
def calling(
    services: Services, store: Store, repository: Repository, memory: str = ""
) -> Iterator[Forge]:
    """Calls that name the same `memory` ask only whether what they read has changed."""
    connection = repository.connection
    if connection.refused:
        raise LoginRefused(connection.refused)
    if connection.waits_until > store.now:
        raise RateLimited(connection.host, connection.waits_until)
    token = unsealed(services.vault.unseal, store.team, connection.sealed_token)
    kept = json.loads(store.read_blob(_blob(memory)) or "{}") if memory else {}
    remembered = {address: Answer(*answer) for address, answer in kept.items()}
    with with_token(services, connection.forge, connection.url, token, repository.path) as forge:
        forge.client.memory = dict(remembered)
        forge.client.renew = partial(_renew, services, store, connection)
        try:
            yield forge
        except (RateLimited, LoginRefused) as error:
            store.transact(partial(_note, connection, error))
            raise
        finally:
            if memory and forge.client.memory != remembered:
                store.write_blob(_blob(memory), json.dumps(forge.client.memory).encode())


def _renew(services: Services, store: Store, used: Connection) -> str | None:
    """A refresh token works once, so of the calls that find a token expired, one renews it."""
    vault, current = services.vault, store.transact(partial(_claim_renewal, used))
    if current.sealed_token == used.sealed_token and current.sealed_refresh_token:
        sealed = None
        try:
            secret = vault.unseal(store.team, current.sealed_refresh_token)
            if grant := refresh(http(), current, secret):
                sealed = [vault.seal(store.team, one or secret) for one in grant]
        finally:
            current = store.transact(partial(_end_renewal, used, sealed))
    if current.sealed_token == used.sealed_token:
        return None
    used.sealed_token = current.sealed_token
    return vault.unseal(store.team, current.sealed_token)


def _claim_renewal(used: Connection, tx: Transaction) -> Connection:
    connection = tx.require(used.ref)
    if connection.sealed_token == used.sealed_token and connection.sealed_refresh_token:
        if connection.renewing_until > tx.now:
            raise Away(f"The token for {connection.host} is being renewed.")
        connection.renewing_until = tx.now + _RENEWAL_SECONDS
        tx.put(connection)
    return connection


def _end_renewal(used: Connection, sealed: list[str] | None, tx: Transaction) -> Connection:
    connection = tx.require(used.ref)
    if sealed and connection.sealed_token == used.sealed_token:
        connection.sealed_token, connection.sealed_refresh_token = sealed
    connection.renewing_until = 0
    tx.put(connection)
    return connection


def _note(used: Connection, error: Upstream, tx: Transaction) -> None:
    connection = tx.get(used.ref)
    if connection is None or connection.sealed_token != used.sealed_token or connection.refused:
        return
    if isinstance(error, RateLimited):
        connection.waits_until = error.until
    else:
        connection.refused = str(error)
        request = Request(
            topic="connection",
            title=f"Sign in to {connection.host} again",
            detail=f"{error}\nRun `towline forge login {connection.host}`, or see Settings.",
            choices=[DISMISS],
            subject=connection.host,
        )
        connection.item = open_item(tx, request)
    tx.put(connection)


def _blob(memory: str) -> str:
    return f"{PASSING}forge-{memory}.json"
