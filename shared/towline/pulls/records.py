"""A pull request is bound to one attempt, by its number and by the commits that were pushed."""

from typing import Literal

from towline.errors import NotFound
from towline.forges.connections import CONNECTIONS, Repository
from towline.forges.facts import Check, Pull, PullEdit
from towline.projects.keys import project_of
from towline.protocol.base import MergeStrategy, Model
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, Text
from towline.store.tasks import Event
from towline.store.transaction import Transaction
from towline.tickets.work import Checks

_STAMP_SECONDS = 1.5

Verdict = Literal["approved", "changes_requested"]


class Opening(Model):
    title: str
    body: str
    draft: bool
    is_own_text: bool
    """If not, the repository's template is added."""


class MergeWish(Model):
    by: str | None
    strategy: MergeStrategy
    message: str
    head: str | None = None
    """The commit that it is for, once that has been pushed."""
    is_strict: bool
    """It was reviewed or tested, so any change but an update from the base ends the wish."""
    job: str | None = None
    """A workflow's, which ends with the wish."""
    handed_to: Literal["auto_merge", "queue"] | None = None
    updates: int = 0
    without_ci: bool = False
    waits_for: str = ""
    waits_since: float = 0
    item: str | None = None


class Push(Model):
    """One that the runner has yet to finish."""

    command: str
    is_update: bool


class PullRequest(Record):
    kind = "pull"

    attempt: str
    ticket: str
    host: str
    repository: str
    base: str
    is_adopted: bool = False
    """Someone else opened it, so Towline neither closes it nor deletes its branch."""

    # What the runner has pushed.
    branch: str | None = None
    pushed: str | None = None
    pushed_at: float = 0
    pushed_version: str | None = None
    pushing: Push | None = None

    # What is still to be done on the forge.
    opening: Opening | None = None
    edit: PullEdit | None = None
    to_rerun: bool = False
    to_close: bool = False
    to_hold_back: bool = False
    wish: MergeWish | None = None
    jobs: list[str] = []
    """They end with the next reading."""

    # What the forge said last.
    seen: Pull | None = None
    stamp_since: float = 0
    head_since: float = 0
    checks: list[Check] = []
    """The first of them, those that failed before the rest."""
    check_count: int = 0
    ci: Checks = "unknown"
    expects_checks: bool = False
    usual_checks: list[str] = []
    """The names of those of an earlier head."""
    jobs_run_again: list[str] = []
    """The forge may go on listing them as failed for a moment."""
    verdicts: dict[str, Verdict] = {}
    """By the members who gave them."""
    heard: Text | None = None
    """The ids of the remarks that have been dealt with."""
    admission: str | None = None
    """The Inbox item that shows what strangers have written."""
    read_at: float | None = None
    problem: str = ""
    """Why what is shown may be stale."""
    failed_readings: int = 0
    is_outdated: bool = False
    """The forge has had news since the reading that is under way began."""

    told: dict[str, str] = {}
    """The head for which each kind of event was last raised."""
    failed_heads: int = 0
    """In a row."""
    times_remarked: int = 0
    remarked_at: float = 0
    """Until the turn that answers it has ended."""
    is_over: bool = False

    @property
    def ref(self) -> Ref[PullRequest]:
        return PullRequest.at(self.attempt)

    @property
    def is_settled(self) -> bool:
        """A stamp is only as fine as a second, so a change may follow a reading unseen."""
        return (self.read_at or 0) > self.settles_at

    @property
    def settles_at(self) -> float:
        return self.stamp_since + _STAMP_SECONDS

    @property
    def is_lagging(self) -> bool:
        """Whether the forge still shows the head before our last push."""
        return (
            bool(self.seen and self.seen.head != self.pushed) and self.head_since <= self.pushed_at
        )

    @property
    def project(self) -> str:
        return project_of(self.ticket)


class InFlight(Record):
    kind = "pull_in_flight"

    project: str
    attempt: str

    @property
    def ref(self) -> Ref[InFlight]:
        return in_flight(self.project)[self.attempt]


class PullDue(Event):
    name = "pull.due"
    is_slow = True

    attempt: str
    for_checks: bool
    """Nothing else is thought to have changed."""


def in_flight(project: str) -> Partition[InFlight]:
    return Partition(InFlight, project)


def repository_for(reader: Reader, pull: PullRequest) -> Repository:
    if (connection := reader.get(CONNECTIONS[pull.host])) is None:
        raise NotFound(f"The team is signed out of {pull.host}.", code="forge_signed_out")
    return Repository(connection, pull.repository)


def look_at(tx: Transaction, attempt: str, at: float = 0, *, for_checks: bool = False) -> None:
    """Follows every change to what is wanted. A reading under way is then dropped, as outdated."""
    due = PullDue(attempt=attempt, for_checks=for_checks)
    # What the forge says is nobody's doing, and no part of a chain of runs.
    with tx.at_depth(0), tx.acting_as(None):
        tx.set_timer(timer_of(attempt), due, at or tx.now)


def timer_of(attempt: str) -> str:
    return f"pull-{attempt}"
