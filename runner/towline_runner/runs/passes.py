"""Which commands have passed on which files, so that a merge does not run them a second time."""

from towline.protocol.base import Model
from towline_runner.ledger.ledger import Ledger
from towline_runner.trust.claims import Claim

_KEPT = 200


class Passes(Model):
    passed: list[tuple[str, str]] = []
    """A claim's id and a tree."""


def has_passed(ledger: Ledger, claim: Claim, tree: str) -> bool:
    return (claim.id, tree) in _of(ledger, claim)


def note_result(ledger: Ledger, claim: Claim, tree: str, *, passed: bool) -> None:
    """The last one counts."""
    others = [one for one in _of(ledger, claim) if one != (claim.id, tree)]
    ledger.save(claim.scope, Passes(passed=[*others, *[(claim.id, tree)] * passed][-_KEPT:]))


def _of(ledger: Ledger, claim: Claim) -> list[tuple[str, str]]:
    return (ledger.load(Passes, claim.scope) or Passes()).passed
