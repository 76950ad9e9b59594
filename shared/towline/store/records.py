"""Records: versioned documents that know their own place in the table."""

import base64
import os
import time
from dataclasses import dataclass
from typing import ClassVar, Self

from towline.protocol.base import Model
from towline.store.table import Key, Row

DAY = 24 * 60 * 60
DIRECTORY = "directory"
"""Stands where a team would, for the records that say which team something belongs to."""


@dataclass(frozen=True, slots=True)
class Partition[RecordT: "Record"]:
    """A run of records of one type, in sort order. Its name is relative to a team."""

    type: type[RecordT]
    name: str

    def __getitem__(self, sort: str) -> Ref[RecordT]:
        return Ref(self, sort)

    def under(self, team: str) -> str:
        return f"{DIRECTORY if self.type.in_directory else team}#{self.type.kind}#{self.name}"


@dataclass(frozen=True, slots=True)
class Ref[RecordT: "Record"]:
    partition: Partition[RecordT]
    sort: str

    def under(self, team: str) -> Key:
        return Key(self.partition.under(team), self.sort)


class Record(Model):
    kind: ClassVar[str]
    in_directory: ClassVar[bool] = False
    omits_defaults: ClassVar[bool] = False
    """For a kind that is written often, since each kilobyte of a write is paid for.

    Its defaults are then part of the format: changing one takes a migration. It can hold no union
    whose members differ only by a default.
    """

    version: int = 0
    expires_at: float | None = None

    @classmethod
    def at(cls, name: str) -> Ref[Self]:
        """By default, each record has a partition to itself."""
        return Partition(cls, name)["."]

    @property
    def ref(self) -> Ref[Record]:
        raise TypeError(f"{type(self).__name__} must say where it is stored")

    def is_hidden_from(self, user: str | None) -> bool:
        return False

    def due(self) -> float | None:
        return None

    def to_row(self, key: Key) -> Row:
        expires_at = None if self.expires_at is None else int(self.expires_at) + 1
        body = self.model_dump_json(exclude_defaults=self.omits_defaults)
        return Row(key, self.kind, self.version, body, self.due(), expires_at)


class Personal(Record):
    """One that may be a single person's. For anyone else's request, it then does not exist."""

    only_for: str | None = None

    def is_hidden_from(self, user: str | None) -> bool:
        return self.only_for not in (None, user)


class Text(Model):
    """A text of any length: short ones lie in the record, long ones in a blob."""

    head: str
    blob: str | None = None
    size: int


def team_of(key: Key) -> str:
    return key.partition.partition("#")[0]


def new_id(seconds_ahead: float = 0) -> str:
    """Unique, and sorts by the time that it was made. Not a secret."""
    microseconds = time.time_ns() // 1000 + int(seconds_ahead * 1e6)
    return base64.b32hexencode(microseconds.to_bytes(7) + os.urandom(3)).decode().lower()


def sortable(number: int) -> str:
    return f"{number:012}"
