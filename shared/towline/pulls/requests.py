"""What people and workflows ask of an attempt's pull request. A job ends once the forge has it."""

from typing import Annotated

from pydantic import Field, StringConstraints

from towline.accounts.audit import audit
from towline.attempts.addresses import attempt_of
from towline.attempts.orders import attempt_for
from towline.attempts.records import Attempt
from towline.errors import WrongState
from towline.forges.connections import Repository, repository_of
from towline.forges.facts import PullEdit
from towline.projects.keys import project_of
from towline.projects.records import find_project
from towline.protocol.base import Failure
from towline.pulls.pushing import MAX_BODY_CHARACTERS, pull_of, push
from towline.pulls.records import Opening, PullRequest, look_at
from towline.pulls.standing import save_pull
from towline.pulls.wishes import end_wish
from towline.runners.access import Access
from towline.runners.jobs import JobView, describe_job, open_job
from towline.store.reader import Reader
from towline.store.transaction import Transaction
from towline.tickets.records import find_ticket
from towline.views import Input, Prose, Title

_MAX_JOBS = 10
_TICKET_CHARACTERS = 20_000


class PullText(Input):
    """What is left out stays as it is or, in a new one, comes from the ticket."""

    title: Annotated[Title, StringConstraints(max_length=250)] | None = None
    body: Prose | None = Field(None, max_length=MAX_BODY_CHARACTERS)
    draft: bool | None = None


def forge_of(reader: Reader, attempt: Attempt) -> Repository | None:
    return repository_of(reader, find_project(reader, project_of(attempt.ticket)))


def publish(tx: Transaction, key: str, text: PullText) -> JobView:
    """Pushes the work as it is, and opens a pull request if there is none."""
    attempt = attempt_for(tx, key, "merge")
    if (repository := forge_of(tx, attempt)) is None:
        advice = "Sign in to its remote's forge with `towline forge login`."
        raise WrongState(
            f"{attempt.ticket} is in a project with no forge. {advice}", code="no_forge"
        )
    pull = pull_of(tx, attempt, repository)
    want_text(tx, pull, text)
    job = awaited(tx, attempt, pull)
    push(tx, attempt, pull)
    return job


def edit_pull(tx: Transaction, key: str, text: PullText) -> JobView:
    attempt, pull = _open_pull(tx, key)
    want_text(tx, pull, text)
    return _ask(tx, attempt, pull, "Edited")


def rerun_checks(tx: Transaction, key: str) -> JobView:
    attempt, pull = _open_pull(tx, key)
    if pull.ci != "failed":
        raise WrongState(f"No check of {attempt.ticket} has failed.")
    pull.to_rerun = True
    return _ask(tx, attempt, pull, "Asked to run the failed checks of")


def close_pull(tx: Transaction, key: str) -> JobView:
    """The attempt goes on, and can open another."""
    attempt, pull = _open_pull(tx, key)
    pull.to_close = True
    end_wish(tx, pull, Failure(code="pull_closed", message="Its pull request was closed."))
    return _ask(tx, attempt, pull, "Closed")


def call_merge_off(tx: Transaction, key: str) -> JobView:
    attempt, pull = _open_pull(tx, key)
    if pull.wish is None:
        raise WrongState(f"{attempt.ticket} is not waiting to be merged.")
    end_wish(tx, pull, Failure(code="called_off", message="A person called it off."))
    return _ask(tx, attempt, pull, "Called off the merge of")


def refresh_pull(tx: Transaction, key: str) -> JobView:
    attempt, pull = _open_pull(tx, key)
    job = awaited(tx, attempt, pull)
    tx.put(pull)
    look_at(tx, attempt.id)
    return job


def want_text(tx: Transaction, pull: PullRequest, text: PullText) -> None:
    given = text.model_dump(exclude_none=True)
    if pull.seen:
        earlier = pull.edit.model_dump(exclude_none=True) if pull.edit else {}
        pull.edit = PullEdit(**earlier | given) if given else pull.edit
        return
    ticket = find_ticket(tx, pull.ticket)
    body = f"{ticket.body.head[:_TICKET_CHARACTERS]}\n\nTicket: {ticket.key}".strip()
    usual = Opening(title=ticket.title[:250], body=body, draft=False, is_own_text=False)
    own = {"is_own_text": True} if text.body is not None else {}
    pull.opening = (pull.opening or usual).model_copy(update=given | own)


def awaited(tx: Transaction, attempt: Attempt, pull: PullRequest) -> JobView:
    if len(pull.jobs) >= _MAX_JOBS:
        raise WrongState(
            f"{_MAX_JOBS} requests are waiting for {pull.host}. {pull.problem}".strip()
        )
    job = open_job(tx, attempt.runner)
    pull.jobs.append(job.id)
    return describe_job(tx, job)


def _open_pull(tx: Transaction, key: str) -> tuple[Attempt, PullRequest]:
    attempt = attempt_of(tx, key)
    pull = tx.get(PullRequest.at(attempt.id))
    if pull is None or pull.is_over:
        raise WrongState(f"{attempt.ticket} has no open pull request.", code="no_pull")
    return attempt, pull


def _ask(tx: Transaction, attempt: Attempt, pull: PullRequest, deed: str) -> JobView:
    Access(tx).check_use(attempt.runner)
    audit(tx, f"{deed} the pull request of {attempt.ticket}")
    job = awaited(tx, attempt, pull)
    save_pull(tx, pull)
    look_at(tx, attempt.id)
    return job
