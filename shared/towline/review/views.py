"""An attempt's review, as one person sees it."""

from towline.attempts.orders import offered
from towline.attempts.records import Attempt
from towline.review.drafts import LineCommentView
from towline.review.records import (
    Submission,
    Verdict,
    comments_of,
    review_of,
    reviewer_of,
    submissions_of,
)
from towline.runners.access import Access
from towline.store.reader import Reader
from towline.tickets.work import Action
from towline.views import Page, View

_PAGE_SUBMISSIONS = 10


class ReviewChanged(View):
    """Tells a page to read the review again, since part of that is the reader's own."""

    attempt: str
    read: str | None


class ApprovalView(View):
    by: str
    at: float
    version: str
    head: str


class SubmissionView(View):
    id: str
    by: str | None
    via: str | None
    submitted_at: float
    reviewed: str
    verdict: Verdict
    summary: str
    delivered: bool
    """Whether it has been sent to the agent."""
    comments: list[LineCommentView]


class ReviewView(View):
    attempt: str
    read: str | None
    """The version that the runner read last. An approval of any other is outdated."""
    approvals: list[ApprovalView]
    reviewed: str | None
    """The version of the caller's last review."""
    drafts: list[LineCommentView]
    submissions: Page[SubmissionView]
    actions: list[Action]
    """What the caller may do to this attempt."""


def describe_review(reader: Reader, attempt: Attempt) -> ReviewView:
    review, reviewer = review_of(reader, attempt), reviewer_of(reader, attempt)
    return ReviewView(
        attempt=attempt.id,
        read=review.read,
        approvals=[ApprovalView.of(approval) for approval in review.approvals],
        reviewed=reviewer.reviewed,
        drafts=_comments(reader, reviewer.open_round) if reviewer.drafts else [],
        submissions=list_submissions(reader, attempt, None),
        actions=offered(reader, attempt) if Access(reader).may_use(attempt.runner) else [],
    )


def list_submissions(
    reader: Reader, attempt: Attempt, after: str | None, limit: int = _PAGE_SUBMISSIONS
) -> Page[SubmissionView]:
    """Newest first."""
    page = reader.page(submissions_of(attempt.id), limit=limit, after=after, descending=True)
    return Page(items=[_describe(reader, one) for one in page.items], next=page.next)


def _describe(reader: Reader, submission: Submission) -> SubmissionView:
    summary, comments = reader.read_text(submission.summary), _comments(reader, submission.round)
    return SubmissionView(**dict(submission) | {"summary": summary}, comments=comments)


def _comments(reader: Reader, round: str) -> list[LineCommentView]:
    return [LineCommentView.of(comment) for comment in reader.each(comments_of(round))]
