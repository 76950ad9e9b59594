"""Waiting work. An unhandled event and a timer are both a task with a due time."""

import time
from typing import ClassVar, Self

from pydantic import Field, JsonValue

from towline.protocol.base import Model
from towline.protocol.correlation import current_correlation
from towline.store.records import Record, Ref


class Event(Model):
    name: ClassVar[str]
    is_slow: ClassVar[bool] = False
    """Handling it waits on the network."""


class News(Event):
    """An event that users see: it is logged, starts workflows, and ends their waits.

    Its docstring and its fields' descriptions are its entry in the reference.
    """

    unlisted: ClassVar[set[str]] = set()
    """Fields for Towline's own subscribers."""

    id: str = ""
    at: float = 0
    by: str | None = None
    via: str | None = None
    project: str | None = None
    ticket: str | None = None

    def model_post_init(self, _: object) -> None:
        if self.ticket:
            self.project = self.ticket.rpartition("-")[0]

    def summary(self) -> str:
        """One line for the log, which shows the ticket's key beside it."""
        return self.name

    def is_from_outside(self) -> bool:
        """Whether it may hold text that no person of the team has written or admitted."""
        return False

    def topics(self) -> list[str]:
        return [self.name, f"{self.name} {self.ticket}"] if self.ticket else [self.name]


class Wake(Event):
    """Has the workflow steps that wait on the topic look again."""

    name = "wake"

    topic: str
    message: dict[str, JsonValue] = {}


class Task(Record):
    kind = "task"

    id: str
    event: str
    payload: str
    actor: str | None
    due_at: float | None
    """None once it has failed too often, and waits for a person."""
    correlation: str = Field(default_factory=current_correlation)
    claim: str | None = None
    tries: int = 0
    depth: int = 0
    is_slow: bool = False

    @classmethod
    def for_event(cls, id: str, event: Event, at: float, actor: str | None, depth: int) -> Self:
        return cls(
            # So that a timer that has gone and been set again never passes for the old one.
            version=time.time_ns() // 1000,
            id=id,
            event=event.name,
            payload=event.model_dump_json(),
            actor=actor,
            due_at=at,
            depth=depth,
            is_slow=event.is_slow,
        )

    @property
    def ref(self) -> Ref[Task]:
        return Task.at(self.id)

    def due(self) -> float | None:
        return self.due_at
