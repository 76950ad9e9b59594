"""What is kept of an attempt's review. Everything lies under the attempt's id."""

from typing import Literal

from towline.attempts.records import Attempt
from towline.protocol.base import Model
from towline.protocol.review import ProofResult
from towline.store.reader import Reader
from towline.store.records import Partition, Record, Ref, Text
from towline.store.transaction import Transaction

Verdict = Literal["approve", "request_changes", "comment"]
Side = Literal["old", "new"]


class Approval(Model):
    by: str
    at: float
    version: str
    head: str


class Proof(Model):
    """What came of the project's tests, when Towline itself last ran them all."""

    result: ProofResult
    version: str
    head: str
    summary: Text


class Conflicts(Model):
    """What the last update that stopped has to tell an agent."""

    job: str
    brief: Text


class Review(Record):
    """Written with each change that everyone sees, so that open pages hear of it."""

    kind = "review"

    attempt: str
    ticket: str
    read: str | None = None
    """The version that the runner read last, with its commit and its tree."""
    head: str | None = None
    tree: str | None = None
    approvals: list[Approval] = []
    """One for each person, the newest last."""
    proof: Proof | None = None
    conflicts: Conflicts | None = None

    def approvers_of(self, version: str | None) -> list[str]:
        return [approval.by for approval in self.approvals if approval.version == version]

    @property
    def ref(self) -> Ref[Review]:
        return Review.at(self.attempt)


class Reviewer(Record):
    """One person's place in a review. Their drafts are the comments of their open round."""

    kind = "reviewer"

    attempt: str
    user: str
    round: int = 0
    drafts: int = 0
    reviewed: str | None = None

    @property
    def ref(self) -> Ref[Reviewer]:
        return Reviewer.at(f"{self.attempt}#{self.user}")

    @property
    def open_round(self) -> str:
        return f"{self.attempt}#{self.user}#{self.round}"


class LineComment(Record):
    kind = "line_comment"

    id: str
    round: str
    path: str
    side: Side
    start: int | None
    end: int | None
    quote: str
    text: str

    @property
    def ref(self) -> Ref[LineComment]:
        return comments_of(self.round)[self.id]


class Submission(Record):
    """A finished round. It names its comments, so that one write makes them all public."""

    kind = "review_submission"

    id: str
    attempt: str
    round: str
    by: str | None
    via: str | None
    submitted_at: float
    reviewed: str
    verdict: Verdict
    summary: Text
    delivered: bool = False

    @property
    def ref(self) -> Ref[Submission]:
        return submissions_of(self.attempt)[self.id]


def comments_of(round: str) -> Partition[LineComment]:
    return Partition(LineComment, round)


def submissions_of(attempt: str) -> Partition[Submission]:
    return Partition(Submission, attempt)


def find_attempt(reader: Reader, attempt_id: str) -> Attempt:
    return reader.require(Attempt.at(attempt_id))


def review_of(reader: Reader, attempt: Attempt) -> Review:
    return reader.get(Review.at(attempt.id)) or Review(attempt=attempt.id, ticket=attempt.ticket)


def reviewer_of(reader: Reader, attempt: Attempt) -> Reviewer:
    new = Reviewer(attempt=attempt.id, user=reader.actor or "")
    return reader.get(new.ref) or new


def announce(tx: Transaction, attempt: Attempt) -> None:
    tx.put(review_of(tx, attempt))
