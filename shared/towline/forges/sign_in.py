"""Signing the team in to a forge, by token or by device flow. A token is tried first."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StringConstraints

from towline.accounts.audit import audit
from towline.errors import Invalid, TooLarge
from towline.forges import oauth
from towline.forges.calling import http, with_token
from towline.forges.connections import CONNECTIONS, MAX_CONNECTIONS, Connection
from towline.forges.flavours import kind_at
from towline.forges.views import ForgeChanged, ForgeView, describe_forge
from towline.inbox.items import close_item
from towline.outside import guarded, web_address
from towline.protocol.forges import FORGE_KINDS, ForgeKind
from towline.services import Services
from towline.store.records import Record, Ref, new_id
from towline.store.store import Store
from towline.store.transaction import Transaction
from towline.views import Input, Name, View

_SLOW_DOWN_SECONDS = 5


def _web_address(typed: str) -> str:
    address = urlsplit(url := web_address(typed))
    return url.removesuffix(address.path) if kind_at(address.netloc) else url


class Address(Input):
    url: Annotated[Name, AfterValidator(_web_address)]
    """A host is taken to speak HTTPS."""
    kind: ForgeKind | None = None
    """Needed unless the host is a well-known one, or is signed in to already."""


class TokenSignIn(Address):
    token: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]{1,2000}$")]


class DeviceSignIn(Address):
    client_id: Name
    """Of an OAuth application on that forge, with the device flow turned on."""


class DeviceCode(Record):
    kind = "forge_device_code"

    id: str
    by: str | None
    asked: DeviceSignIn
    sealed_code: str
    interval: float

    @property
    def ref(self) -> Ref[DeviceCode]:
        return DeviceCode.at(self.id)


class DeviceState(View):
    id: str
    interval: float
    """Seconds to wait before asking again."""
    user_code: str = ""
    verification_url: str = Field("", pattern=r"^(https?://.*)?$")
    forge: ForgeView | None = None
    """Once it is signed in."""


def sign_in(services: Services, store: Store, asked: TokenSignIn) -> ForgeView:
    return _connect(services, store, asked, oauth.Grant(asked.token, None), None)


def begin_device_flow(services: Services, store: Store, asked: DeviceSignIn) -> DeviceState:
    asked.kind = _kind_of(store, asked)
    with guarded(reaches_private=services.site.reaches_private):
        offer = oauth.ask_for_code(http(), asked.kind, asked.url, asked.client_id)
    code = DeviceCode(
        id=new_id(),
        by=store.actor,
        asked=asked,
        sealed_code=services.vault.seal(store.team, offer["device_code"]),
        interval=offer.get("interval", _SLOW_DOWN_SECONDS),
        expires_at=store.now + offer["expires_in"],
    )
    store.transact(lambda tx: tx.put(code))
    shown = {"user_code": offer["user_code"], "verification_url": offer["verification_uri"]}
    return DeviceState(id=code.id, interval=code.interval, **shown)


def go_on_with_device_flow(services: Services, store: Store, code_id: str) -> DeviceState:
    code = store.require(DeviceCode.at(code_id), "That code has expired. Begin again.")
    asked, secret = code.asked, services.vault.unseal(store.team, code.sealed_code)
    with guarded(reaches_private=services.site.reaches_private):
        grant = oauth.claim(http(), _kind_of(store, asked), asked.url, asked.client_id, secret)
    if isinstance(grant, oauth.Grant):
        forge = _connect(services, store, asked, grant, asked.client_id)
        return DeviceState(id=code.id, interval=0, forge=forge)

    def slow_down(tx: Transaction) -> DeviceCode:
        (current := tx.require(code.ref)).interval += _SLOW_DOWN_SECONDS
        tx.put(current)
        return current

    return DeviceState.of(store.transact(slow_down) if grant == "slow_down" else code)


def _connect(
    services: Services, store: Store, asked: Address, grant: oauth.Grant, client_id: str | None
) -> ForgeView:
    kind, host = _kind_of(store, asked), urlsplit(asked.url).netloc
    if asked.url.startswith("http:") and not services.site.reaches_private:
        raise Invalid("From here, a token is sent only over HTTPS.")
    with with_token(services, kind, asked.url, grant.token) as forge:
        login = forge.account().login
    token, refresh_token = (one and services.vault.seal(store.team, one) for one in grant)

    def keep(tx: Transaction) -> ForgeView:
        old = tx.get(CONNECTIONS[host])
        if old is None and len(list(tx.each(CONNECTIONS))) >= MAX_CONNECTIONS:
            raise TooLarge(f"A team may be signed in to at most {MAX_CONNECTIONS} forges.")
        connection = Connection(
            host=host,
            forge=kind,
            url=asked.url,
            login=login,
            sealed_token=token or "",
            sealed_refresh_token=refresh_token,
            client_id=client_id,
            added_by=tx.actor,
            **old.model_dump(include={"poll_seconds"}) if old else {},
        )
        if old and old.item:
            close_item(tx, old.item)
        tx.put(connection)
        tx.emit(ForgeChanged(host=host, signed_in=True))
        audit(tx, f"Signed in to {host} as {login}")
        return describe_forge(tx, connection)

    return store.transact(keep)


def _kind_of(store: Store, asked: Address) -> ForgeKind:
    host = urlsplit(asked.url).netloc
    known = store.get(CONNECTIONS[host])
    if (kind := asked.kind or kind_at(host) or (known.forge if known else None)) is None:
        message = f"Say which kind of forge {host} is: {', '.join(FORGE_KINDS)}. Forgejo is gitea."
        raise Invalid(message, code="kind_needed")
    return kind
