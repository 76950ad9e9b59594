"""What is kept of a run. It is written at every step, so whatever is large lies with the steps."""

from typing import ClassVar, Literal

from pydantic import Field, JsonValue

from towline.inbox.items import Request
from towline.protocol.base import Failure, Model
from towline.store.reader import Reader
from towline.store.records import DAY, Partition, Personal, Record, Ref, Text, sortable
from towline.store.tasks import Event, News
from towline.store.transaction import Transaction
from towline.workflows.durations import LONGEST_RUN_SECONDS

KEPT_SECONDS = LONGEST_RUN_SECONDS + 30 * DAY

Outcome = Literal["done", "failed", "cancelled"]
RunState = Literal["running", "waiting", Outcome]
StepState = Literal["waiting", Outcome]


class Branch(Model):
    """A node that the run has reached and not yet left."""

    node: str
    step: int | None = None
    due_at: float | None
    """When to look at it next, unless it is woken first."""
    state: Literal["live", "failed", "called_off"] = "live"
    detail: str = ""
    item: str | None = None
    """What it has in the Inbox."""


class Run(Personal):
    kind = "workflow_run"

    id: str
    workflow: str
    title: str
    project: str | None
    revision: int
    graph: str
    """The digest of the document that it began with."""
    inputs: dict[str, JsonValue]
    by: str | None
    """Whose rights it has."""
    depth: int
    callers: list[str] = []
    """The runs that wait for it, the outermost first."""
    cause: str
    ticket: str | None
    started_at: float

    branches: list[Branch] = []
    steps: int = 0
    latest: dict[str, int] = {}
    """The last step that each node finished."""
    counts: dict[str, int] = {}
    """How far each loop has got."""
    stage: str = ""
    steers: str | None = None
    outcome: Outcome | None = None
    """Once it is set, the branches that are left are only being called off."""
    reason: str = ""
    result: int | None = None
    """The step whose output or failure its caller gets."""
    ended_at: float | None = None
    watched_until: float = 0
    followed: str | None = None
    """While it has a watch, the `standing` that was last told."""

    @property
    def ref(self) -> Ref[Run]:
        return Run.at(self.id)

    @property
    def deadline(self) -> float:
        return self.started_at + LONGEST_RUN_SECONDS

    @property
    def state(self) -> RunState:
        if self.outcome:
            return self.outcome
        if any(branch.state == "failed" for branch in self.branches):
            return "failed"
        is_waiting = self.branches and all(branch.detail for branch in self.branches)
        return "waiting" if is_waiting else "running"

    @property
    def detail(self) -> str:
        """Why it ended or failed, or what it waits for."""
        pressing = sorted(
            self.branches, key=lambda one: (one.state != "failed", not one.item, not one.step)
        )
        return self.reason or next((branch.detail for branch in pressing if branch.detail), "")

    @property
    def standing(self) -> str:
        """It changes only with what a person would want to hear of."""
        if self.ended_at or self.state == "failed":
            return f"{self.title}: {self.state}"
        asks = any(branch.item for branch in self.branches)
        return f"{self.title}: {'asks in the Inbox' if asks else 'goes on'}"

    def next_due(self) -> float | None:
        if self.ended_at:
            return None
        times = [one.due_at for one in self.branches if one.due_at is not None]
        return min([self.deadline, *times]) if self.branches else self.started_at


class StepRecord(Record):
    kind = "workflow_step"

    run: str
    number: int
    node: str
    state: StepState = "waiting"
    started_at: float
    ended_at: float | None = None
    tries: int = 1
    input: str = ""
    """Its settings as they were filled in, or their beginning."""
    output: Text | None = None
    port: str | None = None
    failure: Failure | None = None
    from_outside: bool = False

    # Factories, since pydantic would deep-copy plain defaults at each step.
    memo: dict[str, JsonValue] = Field(default_factory=dict)
    topics: list[str] = Field(default_factory=list)
    deadline: float | None = None
    asked: Request | None = None
    item: str | None = None

    @property
    def ref(self) -> Ref[StepRecord]:
        return steps_of(self.run)[sortable(self.number)]


class Waiter(Record):
    kind = "workflow_waiter"

    topic: str
    run: str
    step: int

    @property
    def ref(self) -> Ref[Waiter]:
        return waiters_on(self.topic)[f"{self.run}#{self.step}"]


class Listed(Record):
    """Finds a run by its workflow's id, or by its ticket's key."""

    kind = "workflow_run_listed"

    under: str
    run: str

    @property
    def ref(self) -> Ref[Listed]:
        return Partition(Listed, self.under)[self.run]


class Heard(Model):
    step: int
    topic: str
    message: dict[str, JsonValue]


class RunDue(Event):
    name = "workflow.run_due"

    run: str
    heard: Heard | None = None


class RunStands(Event):
    name = "workflow.run_stands"

    run: str
    project: str | None
    standing: str
    has_ended: bool


class RunFailed(News):
    """A step of a workflow has failed, and had no route for that."""

    name = "workflow.failed"
    unlisted: ClassVar[set[str]] = {"quotes_outside"}

    workflow: str
    run: str
    node: str
    error: str
    quotes_outside: bool = False

    def is_from_outside(self) -> bool:
        return self.quotes_outside

    def summary(self) -> str:
        return f"{self.workflow} failed at {self.node}: {self.error}"


def steps_of(run: str) -> Partition[StepRecord]:
    return Partition(StepRecord, run)


def waiters_on(topic: str) -> Partition[Waiter]:
    return Partition(Waiter, topic)


def find_run(reader: Reader, run_id: str) -> Run:
    return reader.require(Run.at(run_id), "There is no such run. See `towline workflow runs`.")


def find_step(reader: Reader, run: str, number: int) -> StepRecord:
    return reader.require(steps_of(run)[sortable(number)], f"The run has no step {number}.")


def set_alarm(tx: Transaction, run: Run) -> None:
    """A run that has not ended always has a timer, so that no crash can strand it."""
    if (due := run.next_due()) is None:
        tx.clear_timer(timer_of(run.id))
    else:
        tx.set_timer(timer_of(run.id), RunDue(run=run.id), due)


def timer_of(run: str) -> str:
    return f"run-{run}"


def call_off(run: Run, outcome: Outcome, reason: str, now: float) -> None:
    run.outcome, run.reason = outcome, reason
    call_off_branches(run, {branch.node for branch in run.branches}, now)


def call_off_branches(run: Run, nodes: set[str], now: float) -> None:
    """A step that has begun gets one more turn, to undo what it has set going."""
    run.branches = [one for one in run.branches if one.step or one.node not in nodes]
    for branch in run.branches:
        if branch.node in nodes:
            branch.state, branch.due_at = "called_off", now
