"""Signing in with a provider. An outside account gets in only if it was invited or linked.

No cookie ties the two halves together. The browser keeps a secret, the provider is shown its hash
as `state`, and only that secret finishes the sign-in.
"""

from typing import Annotated

from pydantic import StringConstraints

from towline.accounts import credentials
from towline.accounts.audit import audit
from towline.accounts.credentials import Holder
from towline.accounts.devices import Token, add_device
from towline.accounts.invitations import accept_invitation
from towline.accounts.providers import PROVIDERS, Provider
from towline.accounts.teams import HOME_TEAM, TEAM_PATTERN
from towline.accounts.users import USERS
from towline.errors import Forbidden, Unauthorized, WrongState
from towline.outside import guarded
from towline.services import Services
from towline.store.records import DIRECTORY, Record, Ref
from towline.store.transaction import Transaction
from towline.views import MAX_LABEL_CHARACTERS, Input, Label, Name, View

CALLBACK_PATH = "/sign-in/callback"

_LIFETIME_SECONDS = 10 * 60

TeamName = Annotated[str, StringConstraints(pattern=f"^{TEAM_PATTERN}$")]


class Identity(Record):
    kind = "identity"

    id: str
    user: str

    @property
    def ref(self) -> Ref[Identity]:
        return Identity.at(self.id)


class Journey(Record):
    """A browser that is away at a provider."""

    kind = "journey"
    in_directory = True

    state: str
    team: str
    provider: str
    verifier: str
    nonce: str | None
    invitation: str | None
    linking: Holder | None

    @property
    def ref(self) -> Ref[Journey]:
        return Journey.at(self.state)


class ProviderChoice(Input):
    provider: Name


class SignInStart(ProviderChoice):
    team: TeamName = HOME_TEAM
    invitation: Name | None = None


class Redirect(View):
    url: str
    secret: str
    """Keep it in the browser, and send it with the code that the provider gives back."""


class Return(Input):
    secret: Name
    state: Name
    code: Annotated[str, StringConstraints(max_length=10_000)]
    device: Label = "A browser"


def start_sign_in(
    services: Services, start: SignInStart, linking: Holder | None = None
) -> Redirect:
    from towline.accounts import oauth

    store = services.store(start.team)
    provider = store.require(PROVIDERS[start.provider])
    secret = credentials.new_secret()
    state = credentials.digest(secret)
    with guarded(reaches_private=services.site.reaches_private):
        departure = oauth.depart(provider, services.site.url + CALLBACK_PATH, state)
    journey = Journey(
        state=state,
        team=start.team,
        provider=provider.id,
        verifier=departure.verifier,
        nonce=departure.nonce,
        invitation=start.invitation and credentials.digest(start.invitation),
        linking=linking,
        expires_at=store.now + _LIFETIME_SECONDS,
    )
    store.transact(lambda tx: tx.put(journey.model_copy()))
    return Redirect(url=departure.url, secret=secret)


def finish_sign_in(services: Services, back: Return) -> Token:
    from towline.accounts import oauth

    def end_journey(tx: Transaction) -> Journey:
        journey = tx.get(Journey.at(credentials.digest(back.secret)))
        if journey is None or journey.state != back.state:
            raise Unauthorized("This sign-in has expired, or began in another browser. Try again.")
        tx.delete(journey)
        return journey

    journey = services.store(DIRECTORY).transact(end_journey)
    store = services.store(journey.team)
    provider = store.require(PROVIDERS[journey.provider])
    client_secret = services.vault.unseal(store.team, provider.sealed_secret)
    callback = services.site.url + CALLBACK_PATH
    with guarded(reaches_private=services.site.reaches_private):
        person = oauth.identify(
            provider, client_secret, callback, back.code, journey.verifier, journey.nonce
        )
    name = " ".join(person.name.split())[:MAX_LABEL_CHARACTERS]

    def admit(tx: Transaction) -> Token:
        user = _user_of(tx, journey, provider, person.subject, name)
        return add_device(tx, user, "browser", back.device)

    return store.transact(admit)


def _user_of(tx: Transaction, journey: Journey, provider: Provider, subject: str, name: str) -> str:
    # By address and not by id, so that setting a provider up again keeps everyone's link.
    identity_id = credentials.digest(f"{provider.url}#{subject}")
    identity = tx.get(Identity.at(identity_id))
    known = identity.user if identity and not tx.require(USERS[identity.user]).removed else None
    if journey.linking:
        if not credentials.is_current(tx, journey.linking):
            raise Unauthorized("You were signed out meanwhile.")
        if known not in (None, journey.linking.user):
            raise WrongState(f"That {provider.label} account belongs to another member.")
        user = journey.linking.user
    elif known:
        return known
    elif journey.invitation:
        user = accept_invitation(tx, journey.invitation, name).id
    else:
        message = f"That {provider.label} account is not in this team. Ask an owner to invite you."
        raise Forbidden(message, code="not_invited")
    tx.put(Identity(id=identity_id, user=user))
    audit(tx, f"Linked the {provider.label} account {name}", by=user)
    return user
