"""How the work stands that a step has handed to a runner, or to a slow task."""

from collections.abc import Callable

from towline.errors import Busy, TowlineError
from towline.protocol.actions import ActionNoted
from towline.protocol.base import Model
from towline.protocol.reports import Report
from towline.runners.jobs import Job, finish_job
from towline.store.records import Record, Ref, Text
from towline.store.store import Store
from towline.store.tasks import Wake
from towline.store.transaction import Conclusion, Transaction
from towline.workflows.durations import LONGEST_RUN_SECONDS


class Outcome(Record):
    kind = "action_outcome"

    job: str
    waiting_for: str = ""
    result: Text | None = None

    @property
    def ref(self) -> Ref[Outcome]:
        return Outcome.at(self.job)


def record_action(tx: Transaction, runner: str, report: Report) -> None:
    if not isinstance(noted := report.fact, ActionNoted):
        return
    if (job := tx.get(Job.at(noted.id))) and job.runner == runner and job.state == "pending":
        keep_outcome(tx, job.id, noted.result, noted.waiting_for[:200])
        if noted.result is None:
            tx.emit(Wake(topic=job.id))


def keep_outcome(tx: Transaction, job: str, result: Model | None, waiting_for: str = "") -> None:
    tx.get(Outcome.at(job))
    kept = tx.keep_text(result.model_dump_json(), passing=True) if result else None
    expires_at = tx.now + LONGEST_RUN_SECONDS
    tx.put(Outcome(job=job, waiting_for=waiting_for, result=kept, expires_at=expires_at))


def do_job(team: Store, job_id: str, call: Callable[[], Model]) -> Conclusion:
    """Makes a step's call to another service, unless its job is over, and keeps how that went."""
    if (job := team.get(Job.at(job_id))) is None or job.state != "pending":
        return lambda _: None
    try:
        result = call()
    except Busy:
        raise
    except TowlineError as error:
        failure = error.failure
        return lambda tx: finish_job(tx, job_id, failure=failure)

    def conclude(tx: Transaction) -> None:
        keep_outcome(tx, job_id, result)
        finish_job(tx, job_id)

    return conclude
