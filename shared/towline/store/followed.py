"""Lets a process keep a family of records, such as one for each project, and never be stale.

One row names the members that changed last, and only those can change. So a reader reads that row
and those few again, however large the family is, and a change to one of them writes nothing more.
Any other member takes the place of the oldest. That one is written too, which makes a conflict of
a change that still counts on its place.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar, cast

from towline.store.cache import Cache
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, new_id
from towline.store.table import Conflict
from towline.store.transaction import Tracked, Transaction

_RECENT = 8
_TURNS_KEPT = 16
"""They fit into 1 KB. A process that has missed more reads the whole family."""
_CACHED_BYTES, _BYTES_A_MEMBER = 16 * 1024 * 1024, 4096

_Place = tuple[str, str]
"""A member's partition and sort key."""


class Turns(Record):
    kind = "followed_turns"

    family: str
    members: dict[str, _Place] = {}
    """By the id of each turn, the oldest first."""

    @property
    def ref(self) -> Ref["Turns"]:
        return Turns.at(self.family)


class Followed(Tracked):
    is_recent: bool = False

    @property
    def family(self) -> str:
        return self.kind

    @property
    def place(self) -> _Place:
        return self.ref.partition.name, self.ref.sort

    def on_change(self, tx: Transaction) -> None:
        if self.is_recent:
            return
        turns = tx.get(Turns.at(self.family)) or Turns(family=self.family)
        kept = list(turns.members.items())[1 - _TURNS_KEPT :]
        if len(kept) >= _RECENT:
            _end_turn(tx, _ref(type(self), kept[-_RECENT][1]))
        turns.members = dict(kept) | {new_id(): self.place}
        tx.put(turns)
        self.is_recent = True


F = TypeVar("F", bound=Followed)

_families = Cache[dict[_Place, Followed]](_CACHED_BYTES)
"""The edition is the oldest turn that was recent when the family was read."""


def members_of(
    reader: Reader, member: type[F], every: Callable[[Reader], Iterable[F]], family: str = ""
) -> list[F]:
    """In key order, as committed. Other callers get the same objects, so change none of them."""
    reader, family = reader.committed(), family or member.kind
    stored, name = reader.get(Turns.at(family)), f"{reader.team}/{family}"
    turns = list(stored.members.items()) if stored else []
    for start, (turn, _) in enumerate(turns):
        if (known := _families.get(name, turn)) is not None:
            changed = {place for _, place in turns[start:]}
            members = {place: one for place, one in known.items() if place not in changed}
            members |= _by_place(reader.get_many(_ref(member, place) for place in changed))
            break
    else:
        turns = [] if reader.is_arriving() else turns
        members = _by_place(every(reader))
    if turns:
        _families.put(name, turns[-_RECENT:][0][0], members, _BYTES_A_MEMBER * len(members))
    return cast("list[F]", [members[place] for place in sorted(members)])


def _end_turn(tx: Transaction, ref: Ref[Followed]) -> None:
    if oldest := tx.get(ref):
        oldest.is_recent = True  # Or putting it would give it another turn.
        tx.put(oldest)
        oldest.is_recent = False
    elif tx.has_stale_reads():  # It may have been made since the transaction found none.
        raise Conflict


def _ref(member: type[F], place: _Place) -> Ref[F]:
    return Partition(member, place[0])[place[1]]


def _by_place(members: Iterable[Followed]) -> dict[_Place, Followed]:
    return {one.place: one for one in members}
