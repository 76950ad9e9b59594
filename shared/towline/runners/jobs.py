"""A job is the outcome of something that a request set going, stored for the client to await."""

from typing import Literal

from towline.protocol.base import Failure
from towline.runners.presence import offline_notice
from towline.store.reader import Reader
from towline.store.records import DAY, Record, Ref, new_id
from towline.store.tasks import Wake
from towline.store.transaction import Transaction
from towline.views import View

JobState = Literal["pending", "done", "failed"]

# A step goes on looking at its job for as long as its run may last.
_AWAITED_SECONDS = 100 * DAY


class Job(Record):
    kind = "job"

    id: str
    runner: str | None
    deadline: float | None
    state: JobState = "pending"
    failure: Failure | None = None
    subject: str | None = None
    waiting_for: str | None = None
    awaited: bool = False
    """By a workflow's step, which is woken when it ends."""

    @property
    def ref(self) -> Ref[Job]:
        return Job.at(self.id)


class JobView(View):
    id: str
    state: JobState
    failure: Failure | None
    subject: str | None
    """The key of what the job made, if it makes something."""
    waiting_for: str | None = None


def open_job(tx: Transaction, runner: str | None = None, deadline: float | None = None) -> Job:
    job = Job(id=new_id(), runner=runner, deadline=deadline)
    if deadline:
        job.expires_at = deadline + DAY
    tx.put(job)
    return job


def finish_job(
    tx: Transaction, job_id: str, *, failure: Failure | None = None, subject: str | None = None
) -> None:
    """The first outcome stands."""
    job = tx.get(Job.at(job_id))
    if job and job.state == "pending":
        job.state = "failed" if failure else "done"
        job.failure, job.subject, job.waiting_for = failure, subject or job.subject, None
        job.expires_at = tx.now + (_AWAITED_SECONDS if job.awaited else DAY)
        tx.put(job)
        if job.awaited:
            tx.emit(Wake(topic=job.id))


def note_waiting(tx: Transaction, job_id: str, what: str) -> None:
    if (job := tx.get(Job.at(job_id))) and job.state == "pending":
        job.waiting_for = what or None
        tx.put(job)


def describe_job(reader: Reader, job: Job) -> JobView:
    view = JobView.of(job)
    if job.state == "pending" and job.runner:
        view.waiting_for = offline_notice(reader, job.runner) or job.waiting_for
        if job.deadline and job.deadline <= reader.now:
            message = "The runner did not answer in time. `towline doctor` says whether it runs."
            view.state, view.failure = "failed", Failure(code="runner_silent", message=message)
    return view


def get_job(reader: Reader, job_id: str) -> JobView:
    return describe_job(reader, reader.require(Job.at(job_id)))
