"""After each change to a pull request, brings its attempt and card into line."""

from typing import Any

from towline.attempts.news import about
from towline.attempts.records import Attempt
from towline.attempts.settle import settle
from towline.pulls.records import PullRequest
from towline.store.transaction import Transaction
from towline.tickets.work import PullBadge


def save_pull(tx: Transaction, pull: PullRequest) -> None:
    tx.put(pull)
    attempt = tx.require(Attempt.at(pull.attempt))
    if (badge := badge_of(pull)) != attempt.pull:
        attempt.pull = badge
        settle(tx, attempt)


def badge_of(pull: PullRequest) -> PullBadge | None:
    seen, wish, verdicts = pull.seen, pull.wish, set(pull.verdicts.values())
    if seen is None and pull.is_over:
        return None
    state = (
        "opening"
        if seen is None
        else "draft"
        if seen.draft and seen.state == "open"
        else seen.state
    )
    return PullBadge(
        number=seen.number if seen else None,
        url=seen.url if seen else None,
        state=state,
        is_adopted=pull.is_adopted,
        checks="unknown" if pull.is_lagging else pull.ci,
        review=max(verdicts) if verdicts else None,
        conflicts=bool(seen and seen.state == "open" and seen.mergeable == "conflict"),
        stale=pull.problem[:200],
        merging=(wish.waits_for or "Pushing")[:200] if wish else "",
        item=wish.item if wish else None,
    )


def naming(tx: Transaction, pull: PullRequest) -> dict[str, Any]:
    """What every event of a pull request says."""
    assert pull.seen, "It has been read."
    own = {"pull": pull.seen.number, "url": pull.seen.url, "head": pull.seen.head}
    return about(tx.require(Attempt.at(pull.attempt))) | own


def is_news(pull: PullRequest, event: str) -> bool:
    head = pull.seen.head if pull.seen else ""
    was_told, pull.told[event] = pull.told.get(event) == head, head
    return not was_told
