"""What happens to attempts and their agents."""

from typing import Literal

from towline.attempts.records import Attempt, AttemptState, StallReason
from towline.protocol.reports import SessionState
from towline.store.tasks import News
from towline.tickets.work import Status

_UNDER_WAY: tuple[Status, ...] = ("queued", "starting", "working", "needs_you")
_HALTS: tuple[Status, ...] = ("paused", "suspended", "interrupted", "stopped", "failed")


class AttemptNews(News):
    attempt: str
    number: int
    started_by: str | None


class AttemptStarted(AttemptNews):
    """A ticket, or a session with no ticket, was started."""

    name = "attempt.started"

    def summary(self) -> str:
        return f"Started attempt {self.number}"


class AttemptFinished(AttemptNews):
    """An attempt was merged or abandoned, or could not start."""

    name = "attempt.ended"

    outcome: AttemptState | Literal["empty"]
    commit: str | None

    def summary(self) -> str:
        words = {"empty": "nothing to merge", "not_started": "not started"}
        return f"Attempt {self.number}: {words.get(self.outcome, self.outcome)}"


class TurnEnded(AttemptNews):
    """An agent has ended its turn well, and its background jobs are over."""

    name = "session.turn_ended"

    def summary(self) -> str:
        return "The agent ended its turn"


class NeedsYou(AttemptNews):
    """An agent waits for an answer or a permission."""

    name = "session.needs_you"

    def summary(self) -> str:
        return "The agent needs you"


class Halted(AttemptNews):
    """An agent has failed, or was cut off, stopped, suspended or paused."""

    name = "session.halted"

    status: Status
    detail: str

    def summary(self) -> str:
        return f"The agent is {self.status}" if self.status != "failed" else "The agent failed"


class Stuck(AttemptNews):
    """An agent step has stalled. `nudges` and `restarts` count what has been tried in that step."""

    name = "agent.stuck"

    reason: StallReason
    detail: str
    nudges: int
    restarts: int

    def summary(self) -> str:
        return f"The agent is stuck: {self.detail}"


def about(attempt: Attempt) -> dict[str, object]:
    return {
        "ticket": attempt.ticket,
        "attempt": attempt.id,
        "number": attempt.number,
        "started_by": attempt.started_by,
    }


def news_of(attempt: Attempt, session: SessionState, before: Status) -> AttemptNews | None:
    status = attempt.status
    if status == before or attempt.state != "active":
        return None
    if status == "review" and before in _UNDER_WAY and session.has_run:
        return TurnEnded(**about(attempt))
    if status == "needs_you":
        return NeedsYou(**about(attempt))
    if status == "stopped" and before == "starting" and not session.has_run:
        return None
    if status in _HALTS and before in (*_UNDER_WAY, "stopping"):
        return Halted(**about(attempt), status=status, detail=attempt.detail[:1000])
    return None
