from typing import Literal

from towline.attempts.records import Attempt
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, Text

MAX_JOURNAL_CHARACTERS = 20_000

DeedState = Literal["asked", "done", "denied", "failed"]


class Manager(Record):
    """A person's PM, which outlasts each of its conversations."""

    kind = "pm"

    user: str
    attempt: str | None = None
    model: str | None = None
    """The one that was asked for, which a reset keeps."""
    journal: str = ""
    journal_at: float | None = None
    ending: Literal["reset", "close"] | None = None
    """It is writing its journal first."""
    caught_up: str = ""
    """The id of the last event that it has had a chance to hear of."""
    wakings: int = 0
    wakings_since: float = 0

    @property
    def ref(self) -> Ref[Manager]:
        return MANAGERS[self.user]


MANAGERS = Partition(Manager, "all")


class Deed(Record):
    """Something that a PM has done, or asks to do."""

    kind = "pm_deed"

    id: str
    user: str
    attempt: str
    title: str
    tool: str
    arguments: Text
    created_at: float
    state: DeedState
    item: str | None = None
    outcome: str = ""

    @property
    def ref(self) -> Ref[Deed]:
        return deeds_of(self.user)[self.id]


def deeds_of(user: str) -> Partition[Deed]:
    return Partition(Deed, user)


def manager_of(reader: Reader, user: str | None) -> Manager:
    new = Manager(user=user or "nobody")
    return reader.get(new.ref) or new


def conversation_of(reader: Reader, manager: Manager) -> Attempt | None:
    """Its attempt, unless that has ended or is ending."""
    attempt = reader.get(Attempt.at(manager.attempt)) if manager.attempt else None
    is_open = attempt and attempt.state == "active" and attempt.status != "abandoning"
    return attempt if is_open else None
