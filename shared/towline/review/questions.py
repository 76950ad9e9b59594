"""Questions about a diff, whose answers are fetched once: another range, a patch, a whole file."""

from towline.attempts.records import Attempt
from towline.attempts.reports import reported_attempt
from towline.errors import NotFound
from towline.protocol.reports import Report
from towline.protocol.review import DiffAnswer, DiffAnswered, DiffQuestion
from towline.runners.jobs import Job, JobView, finish_job
from towline.runners.mailbox import ask
from towline.store.blobs import PASSING
from towline.store.reader import Reader
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction

# Each answer takes the place of the oldest, so that what is stored does not grow with the reading.
KEPT_ANSWERS = 16


class Answers(Record):
    kind = "diff_answers"

    attempt: str
    count: int = 0

    @property
    def ref(self) -> Ref[Answers]:
        return Answers.at(self.attempt)


def ask_about_diff(tx: Transaction, attempt: Attempt, question: DiffQuestion) -> JobView:
    """This works after the worktree has gone too, since its versions are in the repository."""
    return ask(tx, attempt.runner, attempt.id, question)


def read_answer(reader: Reader, attempt: Attempt, job_id: str) -> DiffAnswer:
    place = reader.require(Job.at(job_id)).subject or ""
    data = reader.read_blob(_blob(attempt.id, int(place))) if place.isdecimal() else None
    answered = DiffAnswered.model_validate_json(data) if data else None
    if answered is None or answered.command != job_id:
        raise NotFound("That answer is not there, or no longer. Ask again.", code="answer_gone")
    return answered.answer


def record_answer(tx: Transaction, runner: str, report: Report) -> None:
    if not isinstance(fact := report.fact, DiffAnswered):
        return
    attempt, job = reported_attempt(tx, runner, report), tx.get(Job.at(fact.command))
    if job is None or job.runner != runner:
        return
    answers = tx.get(Answers.at(attempt.id)) or Answers(attempt=attempt.id)
    place, answers.count = answers.count % KEPT_ANSWERS, answers.count + 1
    tx.put(answers)
    tx.write_blob(_blob(attempt.id, place), fact.model_dump_json().encode())
    finish_job(tx, job.id, subject=str(place))


def _blob(attempt: str, place: int) -> str:
    return f"{PASSING}{attempt}-answer-{place}.json"
