"""An attempt's runs and tests, as its runner last reported them."""

from hashlib import sha256

from pydantic import computed_field

from towline.attempts.news import AttemptNews, about
from towline.attempts.records import Attempt
from towline.attempts.reports import reported_attempt
from towline.attempts.settle import settle
from towline.protocol.reports import Report
from towline.protocol.runs import (
    Cautioned,
    PreparationFailed,
    RunEnded,
    RunFact,
    RunKind,
    RunsChanged,
    RunState,
)
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction
from towline.tickets.timeline import note
from towline.views import View

_CAUTIONS_KEPT = 5


class Runs(Record):
    kind = "runs"

    attempt: str
    ticket: str
    runs: list[RunState] = []
    problem: str | None = None

    @property
    def ref(self) -> Ref[Runs]:
        return Runs.at(self.attempt)


class RunFinished(AttemptNews):
    """One of a project's tests or runs has passed or failed."""

    name = "run.finished"

    kind: RunKind
    title: str
    passed: bool

    def summary(self) -> str:
        return f'The {self.kind} "{self.title}" {"passed" if self.passed else "failed"}'


class RunView(RunState, View):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def url(self) -> str | None:
        """The preview, on the runner's machine."""
        return f"http://localhost:{self.port}/" if self.answers and self.port else None


class RunsView(View):
    attempt: str
    version: int
    runs: list[RunView]
    problem: str | None


def output_blob(attempt: str, kind: str, name: str) -> str:
    return f"readings/{attempt}-{kind}-{sha256(name.lower().encode()).hexdigest()[:16]}.txt"


def record_runs(tx: Transaction, runner: str, report: Report) -> None:
    if not isinstance(fact := report.fact, RunFact):
        return
    attempt = reported_attempt(tx, runner, report)
    match fact:
        case RunsChanged():
            runs = tx.get(Runs.at(attempt.id)) or Runs(attempt=attempt.id, ticket=attempt.ticket)
            _tell_of_endings(tx, attempt, runs.runs, fact.runs)
            runs.runs, runs.problem = fact.runs, fact.problem
            tx.put(runs)
        case RunEnded():
            tx.write_blob(output_blob(attempt.id, fact.kind, fact.name), fact.output.encode())
        case Cautioned() if fact.text not in attempt.cautions:
            attempt.cautions = [*attempt.cautions, fact.text][-_CAUTIONS_KEPT:]
            note(tx, attempt.ticket, fact.text, report.at)
            tx.put(attempt)
        case PreparationFailed():
            attempt.problem = fact.failure
            note(tx, attempt.ticket, fact.failure.message.partition("\n")[0], report.at)
            settle(tx, attempt)


def _tell_of_endings(
    tx: Transaction, attempt: Attempt, before: list[RunState], now: list[RunState]
) -> None:
    told = {(run.kind, run.name, run.ended_at) for run in before}
    for run in now:
        if run.status in ("passed", "failed") and (run.kind, run.name, run.ended_at) not in told:
            facts = {"kind": run.kind, "title": run.name, "passed": run.status == "passed"}
            tx.emit(RunFinished(**about(attempt), **facts), depth=attempt.depth)
