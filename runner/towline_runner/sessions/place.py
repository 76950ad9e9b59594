"""As much of an attempt as it takes to run something beside its agent."""

from dataclasses import dataclass

from towline.protocol.runs import Cautioned
from towline_runner.secrets.cutting import clean
from towline_runner.sessions.sides import Sides
from towline_runner.workshop.shop import Workshop

_CAUTION_CHARACTERS = 1000


@dataclass(frozen=True)
class Place:
    shop: Workshop
    attempt: str
    ticket: str
    sides: Sides

    def caution(self, text: str) -> None:
        self.shop.ledger.report(self.attempt, Cautioned(text=clean(text, _CAUTION_CHARACTERS)))
