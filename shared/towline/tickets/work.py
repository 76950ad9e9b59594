"""What a card shows of its ticket's attempt: its status, its badges and what may be done."""

from typing import Literal

from towline.protocol.base import Model
from towline.protocol.changes import DiffStat
from towline.protocol.playbooks import Phase

Status = Literal[
    "queued",
    "starting",
    "working",
    "needs_you",
    "review",
    "paused",
    "suspended",
    "interrupted",
    "stopped",
    "failed",
    "stopping",
    "updating",
    "pushing",
    "merging",
    "abandoning",
    "restoring",
    "reverting",
    "merged",
    "reverted",
    "empty",
    "abandoned",
]

Action = Literal[
    "start",
    "move",
    "advance",
    "send",
    "interrupt",
    "suspend",
    "resume",
    "stop",
    "update",
    "rewind",
    "keep",
    "merge",
    "revert",
    "abandon",
    "restore",
]


class Overlaps(Model):
    base: bool
    """Whether the work conflicts with its base."""
    conflicts: list[str]
    """The tickets whose work conflicts with it, or is in the same exclusive area."""
    near: list[str]
    """Those that only change the same files or areas."""


class PhaseBadge(Model):
    playbook: str
    phase: Phase
    cycle: int
    artifact: str | None
    """Its path, once the phase is ready: it has written that, and its turn has ended."""
    moves: list[Phase]
    """Where it can go now, the usual one first."""


class Flow(Model):
    """Where the workflow that steers an attempt has got to."""

    run: str
    workflow: str
    stage: str = ""
    detail: str = ""
    needs_you: bool = False
    play: PhaseBadge | None = None


Checks = Literal["unknown", "none", "pending", "passed", "failed"]
"""With "none", the repository has no CI. With "unknown", it may yet report."""


class PullBadge(Model):
    number: int | None
    url: str | None
    state: Literal["opening", "draft", "open", "merged", "closed"]
    is_adopted: bool
    """It was there before the attempt, and stays open after that is abandoned."""
    checks: Checks
    review: Literal["approved", "changes_requested"] | None
    conflicts: bool
    stale: str
    """Why the forge could not be read. The rest is then as it was last seen."""
    merging: str
    """While it is to be merged, what that waits for."""
    item: str | None
    """The Inbox item of a merge that has long been held up."""


class Work(Model):
    """What a card shows of its ticket's latest attempt."""

    status: Status
    detail: str
    problem: str | None
    """The code of the failure that `detail` tells of, such as "conflict"."""
    agent: str | None
    runner: str
    stat: DiffStat
    overlaps: Overlaps | None = None
    resumes_at: float | None = None
    """When its pause ends by itself."""
    silent: bool = False
    """Whether it has worked for long with no sign of life."""
    cost_usd: float = 0
    race: list[Status] = []
    """While several attempts race, the status of each. The rest is then of the most pressing."""
    flow: Flow | None = None
    pull: PullBadge | None = None
    holds_ticket: bool
    """While true, the attempt decides the ticket's stage, and no other may start."""
    actions: list[Action]
