"""Caps what a caller with no token can have stored."""

from towline.errors import TooOften
from towline.services import Services
from towline.store.records import DIRECTORY, Record, Ref
from towline.store.transaction import Transaction

MAX_BEGINNINGS_A_MINUTE = 120


class Beginnings(Record):
    kind = "sign_in_rate"
    in_directory = True

    address: str
    count: int = 0

    @property
    def ref(self) -> Ref[Beginnings]:
        return Beginnings.at(self.address)


def count_beginning(services: Services, address: str) -> None:
    """By the caller's address, so that no stranger can shut the team out."""

    def count(tx: Transaction) -> None:
        fresh = Beginnings(address=address, expires_at=tx.now + 60)
        begun = tx.get(fresh.ref) or fresh
        if begun.count >= MAX_BEGINNINGS_A_MINUTE:
            raise TooOften("Too many sign-ins were begun from this address. Wait a minute.")
        begun.count += 1
        tx.put(begun)

    services.store(DIRECTORY).transact(count)
