"""A session's token. Only this runner's door knows it, and only while the attempt lasts."""

import secrets

from towline.protocol.base import Model
from towline_runner.workshop.shop import Workshop

_NAME = "session-token"


class Pass(Model):
    attempt: str
    session: str
    token: str


def token_for(shop: Workshop, attempt: str, session: str) -> str:
    held = shop.ledger.load(Pass, attempt)
    token = held.token if held and held.token else secrets.token_urlsafe(32)
    shop.redactor.add(_NAME, token)
    if held != (issued := Pass(attempt=attempt, session=session, token=token)):
        shop.ledger.save(attempt, issued, live=True)
    return token


def revoke(shop: Workshop, attempt: str) -> None:
    if (held := shop.ledger.load(Pass, attempt)) and held.token:
        shop.ledger.save(attempt, held.model_copy(update={"token": ""}))
        shop.redactor.remove(held.token)
        shop.lines.hang_up(held.session)


def hide_tokens(shop: Workshop) -> None:
    """Before a new runner reads anything that its agents have written."""
    for held in shop.ledger.live(Pass):
        shop.redactor.add(_NAME, held.token)


def find_pass(shop: Workshop, token: str) -> Pass | None:
    given, live = token.encode(), shop.ledger.live(Pass)
    return next((held for held in live if secrets.compare_digest(held.token.encode(), given)), None)
