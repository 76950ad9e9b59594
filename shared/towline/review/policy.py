"""The proof that Towline gathers, and what a project demands before a workflow merges."""

from towline.attempts.records import Attempt
from towline.attempts.reports import reported_attempt
from towline.projects.records import Project
from towline.protocol.reports import Report
from towline.protocol.review import Prove, Proved
from towline.review.readings import require_worktree
from towline.review.records import Proof, Review, review_of
from towline.runners.jobs import JobView
from towline.runners.mailbox import give
from towline.store.transaction import Transaction
from towline.tickets.timeline import note
from towline.views import plural

TEST_SECONDS = 3600


def ask_for_proof(tx: Transaction, attempt: Attempt, seconds: float) -> JobView:
    """It waits for a runner that is away, and has no number, so that it holds up no Stop."""
    require_worktree(attempt)
    return give(tx, attempt.runner, attempt.id, 0, Prove(seconds=seconds))


def record_proof(tx: Transaction, runner: str, report: Report) -> None:
    if not isinstance(fact := report.fact, Proved):
        return
    attempt = reported_attempt(tx, runner, report)
    review = review_of(tx, attempt)
    review.proof = Proof(**dict(fact) | {"summary": tx.keep_text(fact.summary)})
    tx.put(review)
    if fact.result in ("passed", "failed"):
        note(tx, attempt.ticket, f"The tests {fact.result} at {fact.head[:10]}", report.at)


def tests_forbid(project: Project, review: Review) -> bool:
    """No approval makes up for this."""
    return project.green_tests and _result(review) not in ("passed", "no_tests")


def approvals_wanted(project: Project, review: Review) -> str | None:
    """Why the version that was read last needs another person's approval."""
    given = len(review.approvers_of(review.read))
    if given < project.approvals:
        wanted = plural(project.approvals, "approval")
        return f"{project.key} wants {wanted} of these exact changes, and they have {given}."
    if project.green_tests and not given and _result(review) == "no_tests":
        return (
            f"{project.key} has no tests, so nothing shows that these changes work. A [[test]] in "
            ".towline/project.toml would. Until then, a person approves each merge."
        )
    return None


def _result(review: Review) -> str | None:
    return review.proof.result if review.proof and review.proof.version == review.read else None
