"""An answer in the Inbox approves the version that the question was about."""

from towline.accounts.users import find_user
from towline.attempts.records import Attempt
from towline.protocol.commands import ReadChanges
from towline.review.records import Approval, Review
from towline.review.submissions import Reviewed, keep_approval
from towline.runners.mailbox import give
from towline.tickets.timeline import note
from towline.views import plural
from towline.workflows.nodes.attempt._steered import Summed, begin_job, until_done
from towline.workflows.steps import Exit, Step, Wait

CHANGED = Exit("changed", Summed(summary="The worktree has changed since it was tested."))


def show_changes(step: Step, attempt: Attempt, review: Review) -> str:
    step.memo["shown"] = [review.read, review.head]
    stat, head = attempt.stat, (review.head or "")[:10]
    return f"{plural(stat.files, 'file')}, +{stat.added} -{stat.removed}, at {head}."


def approve_shown(step: Step, attempt: Attempt, by: str) -> None:
    version, head = step.memo["shown"]
    keep_approval(step.tx, attempt, Approval(by=by, at=step.tx.now, version=version, head=head))
    note(step.tx, attempt.ticket, f"{find_user(step.tx, by).name} approved it at {head[:10]}")


def reviews_of(attempt: Attempt) -> str:
    return f"{Reviewed.name} {attempt.ticket}"


def until_read(step: Step, attempt: Attempt) -> Wait | None:
    """The runner's own reading comes some time after an agent's rest, and misses your edits."""
    if step.memo.get("read_after") == attempt.commands:
        return until_done(step, attempt) or step.job_under_way()
    step.memo["read_after"] = attempt.commands
    job = give(step.tx, attempt.runner, attempt.id, 0, ReadChanges())
    return begin_job(step, attempt, job, "Reading the changes")
