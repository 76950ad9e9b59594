"""Finishing a review: approving exactly what was read, or sending the comments as one message."""

from textwrap import indent
from typing import Annotated

from pydantic import StringConstraints

from towline.accounts.audit import audit
from towline.attempts.news import AttemptNews, about
from towline.attempts.orders import allowed, command
from towline.attempts.records import Attempt
from towline.attempts.settle import settle
from towline.errors import Forbidden, Invalid, WrongState
from towline.protocol.changes import Digest
from towline.protocol.commands import Send
from towline.protocol.review import KeepVersion
from towline.protocol.tools import quoted
from towline.review.drafts import Remark, put_comment
from towline.review.readings import ChangesReading, last_reading, require_worktree
from towline.review.records import (
    Approval,
    LineComment,
    Submission,
    Verdict,
    announce,
    comments_of,
    review_of,
    reviewer_of,
    submissions_of,
)
from towline.runners.jobs import JobView
from towline.runners.mailbox import give_for_team
from towline.store.records import new_id
from towline.store.transaction import Transaction
from towline.tickets.timeline import note
from towline.views import Input, Prose, View, plural

_APPROVALS_KEPT = 20
_DEEDS: dict[Verdict, str] = {
    "approve": "Approved the changes",
    "request_changes": "Asked the agent for changes",
    "comment": "Reviewed the changes",
}

Summary = Annotated[Prose, StringConstraints(max_length=20_000, strip_whitespace=True)]


class NewSubmission(Input):
    version: Digest
    """That of the changes which you have read."""
    verdict: Verdict
    """Only `request_changes` sends anything to the agent. Each makes your drafts public."""
    summary: Summary = ""


class Reviewed(AttemptNews):
    """A person has approved an attempt's changes, asked for others, or commented on them."""

    name = "review.submitted"

    verdict: Verdict

    def summary(self) -> str:
        return _DEEDS[self.verdict]


class Submitted(View):
    id: str
    comments: int
    job: JobView | None = None
    """That of the message to the agent."""


def submit_review(tx: Transaction, attempt: Attempt, new: NewSubmission) -> Submitted:
    reviewer = reviewer_of(tx, attempt)
    submission = _submission(tx, attempt, reviewer.open_round, new)
    count, job = reviewer.drafts, None
    if new.verdict == "approve":
        _approve(tx, attempt, new.version)
    elif new.verdict == "request_changes":
        if not (count or new.summary):
            raise Invalid("There is nothing to send. Comment on a line, or write a summary.")
        withdraw_approval(tx, attempt)
        job = _deliver(tx, attempt, submission)
    if count or new.summary or new.verdict == "approve":
        tx.put(submission)
        note(tx, attempt.ticket, _moment(tx, attempt, new.verdict, count))
        tx.emit(Reviewed(**about(attempt), verdict=new.verdict))
    reviewer.round, reviewer.drafts, reviewer.reviewed = reviewer.round + 1, 0, new.version
    tx.put(reviewer)
    give_for_team(tx, attempt.runner, attempt.id, KeepVersion(version=new.version))
    announce(tx, attempt)
    return Submitted(id=submission.id, comments=count, job=job)


def submit_agents_review(
    tx: Transaction, attempt: Attempt, version: str, summary: str, remarks: list[Remark]
) -> Submitted:
    """It approves nothing, and reaches the attempt's agent only if a person passes it on."""
    changes = last_reading(tx, attempt, ChangesReading)
    if changes.version != version:
        message = "The changes are no longer of that version. Read them again."
        raise WrongState(message, code="changed_since_review")
    new = NewSubmission(version=version, verdict="comment", summary=summary)
    tx.put(submission := _submission(tx, attempt, f"{attempt.id}#{new_id()}", new))
    for remark in remarks:
        put_comment(tx, submission.round, remark, changes)
    note(tx, attempt.ticket, _moment(tx, attempt, "comment", len(remarks)))
    announce(tx, attempt)
    return Submitted(id=submission.id, comments=len(remarks))


def pass_on(tx: Transaction, attempt: Attempt, submission_id: str) -> JobView:
    """Sends the agent a review that it has not had, such as a teammate's or another agent's."""
    submission = tx.require(submissions_of(attempt.id)[submission_id], "There is no such review.")
    if submission.delivered:
        raise WrongState("The agent has had that review.", code="already_sent")
    job = _deliver(tx, attempt, submission)
    tx.put(submission)
    announce(tx, attempt)
    return job


def keep_approval(tx: Transaction, attempt: Attempt, approval: Approval) -> None:
    review = review_of(tx, attempt)
    others = [one for one in review.approvals if one.by != approval.by]
    review.approvals = [*others, approval][-_APPROVALS_KEPT:]
    tx.put(review)


def withdraw_approval(tx: Transaction, attempt: Attempt) -> None:
    review = review_of(tx, attempt)
    if (others := [one for one in review.approvals if one.by != tx.actor]) != review.approvals:
        review.approvals = others
        tx.put(review)
        note(tx, attempt.ticket, "Withdrew their approval")


def _submission(tx: Transaction, attempt: Attempt, round: str, new: NewSubmission) -> Submission:
    return Submission(
        id=new_id(),
        attempt=attempt.id,
        round=round,
        by=tx.actor,
        via=tx.via,
        submitted_at=tx.now,
        reviewed=new.version,
        verdict=new.verdict,
        summary=tx.keep_text(new.summary),
    )


def _approve(tx: Transaction, attempt: Attempt, version: str) -> None:
    if tx.via or tx.actor is None:
        raise Forbidden("Only a person approves.")
    require_worktree(attempt)
    review = review_of(tx, attempt)
    if review.read != version or review.head is None:
        message = f"{attempt.ticket} has changed since you read it. Read what is new first."
        raise WrongState(message, code="changed_since_review")
    keep_approval(tx, attempt, Approval(by=tx.actor, at=tx.now, version=version, head=review.head))
    audit(tx, f"Approved {attempt.ticket}, attempt {attempt.number}, at {review.head[:10]}")
    if attempt.problem and attempt.problem.code == "changed_since_review":
        attempt.problem = None
        settle(tx, attempt)


def _moment(tx: Transaction, attempt: Attempt, verdict: Verdict, count: int) -> str:
    at = f" at {(review_of(tx, attempt).head or '')[:10]}" if verdict == "approve" else ""
    return _DEEDS[verdict] + at + (f", with {plural(count, 'comment')}" if count else "")


def _deliver(tx: Transaction, attempt: Attempt, submission: Submission) -> JobView:
    comments = list(tx.each(comments_of(submission.round)))
    comments.sort(key=lambda comment: (comment.path, comment.start or 0))
    parts = [tx.read_text(submission.summary), *map(_worded, comments)]
    body = "\n\n".join(filter(None, parts))
    ask = "Deal with each point, and say so if you disagree with one."
    if submission.via:
        text = quoted(f"The user passes on a review of your changes ({submission.via}).", body)
        text = f"{text}\n\nMend what it rightly finds, and say where you disagree."
    else:
        text = f"Here is a review of your changes. {ask}\n\n{body}"
    submission.delivered = True
    return command(tx, allowed(tx, attempt, "send"), Send(text=text), "working")


def _worded(comment: LineComment) -> str:
    """The path and the quote come from the worktree, so neither can begin a line of its own."""
    path = comment.path if comment.path.isprintable() else repr(comment.path)
    start, end = comment.start, comment.end
    lines = f", line {start}" if start == end else f", lines {start} to {end}"
    before = " before your change" if comment.side == "old" else ""
    quote = indent("\n".join(comment.quote.splitlines()), "    ", lambda _: True)
    heading = f"### `{path}`{lines + before if start else ''}"
    return "\n\n".join(filter(None, [heading, quote, comment.text]))
