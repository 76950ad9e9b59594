"""The worktree that a runner keeps ready for a project. Both travel with the heartbeat."""

from typing import Literal

from pydantic import Field

from towline.protocol.base import Model
from towline.protocol.names import Branch, Id

MAX_WARM = 20
"""On one runner."""
MAX_DETAIL_CHARACTERS = 600


class WarmWish(Model):
    project: Id
    repository: str
    base: Branch
    follows_remote: bool
    by: str | None
    """Who last turned it on, or chose the base. None if they may no longer."""


class WarmState(Model):
    project: str = Field(max_length=100)
    status: Literal["warming", "ready", "unavailable"]
    detail: str = Field(default="", max_length=MAX_DETAIL_CHARACTERS)
    """Why there is none, or what a start still has to do."""
    path: str | None = Field(default=None, max_length=4096)
