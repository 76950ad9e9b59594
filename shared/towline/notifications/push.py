"""Web Push: a note, encrypted for one browser, left with that browser's push service."""

from base64 import urlsafe_b64decode
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field, HttpUrl

from towline.errors import Invalid
from towline.notifications.notes import Note, Undelivered
from towline.outside import check_host, guarded
from towline.protocol.base import Model
from towline.services import Services, Site, Vault
from towline.store.reader import Reader
from towline.store.records import DAY, Record, Ref
from towline.store.transaction import Transaction
from towline.views import View

_TIMEOUT_SECONDS = 5
# Push services want a contact, and some refuse one at localhost. Towline knows nobody's address.
_CONTACT = "towline@example.com"


class Keys(Model):
    auth: Annotated[str, Field(pattern=r"^[\w-]{22}(==)?$")]
    p256dh: Annotated[str, Field(pattern=r"^[\w-]{87}=?$")]


class Subscription(Model):
    """As a browser's PushSubscription gives it."""

    endpoint: HttpUrl
    keys: Keys

    def check(self, site: Site) -> None:
        from cryptography.hazmat.primitives.asymmetric import ec

        check_host(site, urlsplit(str(self.endpoint)).hostname or "")
        try:
            point = urlsafe_b64decode(f"{self.keys.p256dh}=")
            ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        except ValueError:
            raise Invalid("p256dh is not a key on the curve P-256.") from None


class PushKey(Record):
    """Signs a team's pushes. Browsers subscribe to it, so it never changes."""

    kind = "push_key"

    sealed_private_pem: str
    public_pem: str
    public: str

    @property
    def ref(self) -> Ref[PushKey]:
        return PushKey.at("team")


class PushKeyView(View):
    public: str
    """The `applicationServerKey` to subscribe with."""


def push_key(tx: Transaction, vault: Vault) -> PushKeyView:
    if (key := tx.get(PushKey.at("team"))) is None:
        from webpush.vapid import VAPID

        private_pem, public_pem, public = VAPID.generate_keys()
        sealed = vault.seal(tx.team, private_pem.decode())
        key = PushKey(sealed_private_pem=sealed, public_pem=public_pem.decode(), public=public)
        tx.put(key)
    return PushKeyView.of(key)


def send(services: Services, reader: Reader, address: str, note: Note) -> None:
    import httpx2
    from webpush import WebPush
    from webpush.types import WebPushSubscription

    Subscription.model_validate_json(address).check(services.site)
    subscription = WebPushSubscription.model_validate_json(address)
    key = reader.require(PushKey.at("team"), "The browser subscribed with another server's key.")
    private_pem = services.vault.unseal(reader.team, key.sealed_private_pem)
    sender = WebPush(private_pem.encode(), key.public_pem.encode(), _CONTACT, ttl=DAY)
    message = sender.get(note, subscription)
    try:
        with guarded(reaches_private=services.site.reaches_private):
            answer = httpx2.post(
                str(subscription.endpoint),
                content=message.encrypted,
                headers={name: str(value) for name, value in message.headers.items()}
                | {"urgency": "high"},
                timeout=_TIMEOUT_SECONDS,
            )
    except httpx2.HTTPError as error:
        raise Undelivered(f"The push service was not reached: {type(error).__name__}.") from error
    if answer.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise Undelivered("That browser no longer takes notifications.", for_good=True)
    if not answer.is_success:
        raise Undelivered(f"The push service answered {answer.status_code}.")
