"""What is in flight, and which runner has room for more."""

from collections import Counter
from dataclasses import dataclass

from towline.attempts.records import Attempt
from towline.attempts.roster import read_roster
from towline.attempts.views import items_of
from towline.inbox.items import OPEN_ITEMS
from towline.projects.keys import project_of
from towline.projects.records import Project
from towline.runners.records import RUNNERS, Runner
from towline.store.reader import Reader
from towline.tickets.work import Status

UNANSWERED_SECONDS = 600

_ROSTER_PAGES = 10
_LEFT_TO_A_PERSON: tuple[Status, ...] = ("review", "stopped", "failed", "interrupted", "suspended")


def is_running(attempt: Attempt) -> bool:
    """Otherwise it awaits a person. An agent that asks a question keeps its slot, and so runs."""
    if attempt.pull and attempt.pull.merging and attempt.status == "review":
        return attempt.pull.item is None
    if attempt.steering:
        return not attempt.steering.needs_you and attempt.status not in ("stopped", "suspended")
    return attempt.status not in _LEFT_TO_A_PERSON


def is_left_unanswered(reader: Reader, attempt: Attempt) -> bool:
    """It keeps its slot, but the summary does not wait for a person who is away."""
    if attempt.status == "working" and not attempt.trust_items:
        return False
    items = reader.get_many(OPEN_ITEMS[item] for item in items_of(reader, attempt))
    return any(item.opened_at + UNANSWERED_SECONDS <= reader.now for item in items)


@dataclass(frozen=True)
class Load:
    in_flight: list[Attempt]
    """The project's own."""
    running_on: Counter[str]
    """By runner, of every project."""

    @property
    def running(self) -> int:
        return sum(map(is_running, self.in_flight))


def read_load(reader: Reader, project: str) -> Load:
    attempts, after = list[Attempt](), None
    for _ in range(_ROSTER_PAGES):
        page = read_roster(reader, after)
        attempts += (attempt for attempt in page.items if attempt.holds_ticket)
        if (after := page.next) is None:
            break
    return Load(
        [one for one in attempts if project_of(one.ticket) == project],
        Counter(one.runner for one in attempts if is_running(one)),
    )


def usable_runners(reader: Reader, project: Project) -> list[Runner]:
    runners = reader.get_many(RUNNERS[runner] for runner in project.checkouts)
    return [one for one in runners if not one.removed and one.serves(reader.actor)]


def why_not_on(runner: Runner, agent: str | None) -> str | None:
    if not runner.online:
        return f"The runner on {runner.name} is offline"
    if runner.paused:
        return f"The runner on {runner.name} is paused: {runner.paused}"
    # A runner lists its agents now and then, so one that it does not know of may be new.
    if problem := next((one.problem for one in runner.agents if one.name == agent), None):
        return f"{agent} cannot run on {runner.name}: {problem}"
    return None
