"""A pull request, as its ticket's page shows it."""

from towline.attempts.addresses import attempt_of
from towline.errors import NotFound
from towline.forges.facts import Check, Mergeability
from towline.pulls.records import PullRequest, Verdict
from towline.pulls.standing import badge_of
from towline.store.reader import Reader
from towline.tickets.work import PullBadge
from towline.views import View


class PullView(PullBadge, View):
    attempt: str
    version: int
    host: str
    title: str
    branch: str | None
    base: str
    head: str | None
    mergeable: Mergeability
    check_list: list[Check]
    """The first 50, those that failed before the rest."""
    check_count: int
    verdicts: dict[str, Verdict]
    is_adopted: bool
    read_at: float | None


def describe_pull(pull: PullRequest) -> PullView | None:
    if (badge := badge_of(pull)) is None:
        return None
    seen = pull.seen
    shown = {
        "title": seen.title if seen else pull.opening.title if pull.opening else "",
        "head": seen.head if seen else pull.pushed,
        "mergeable": seen.mergeable if seen else "unknown",
        "check_list": pull.checks,
    }
    return PullView.of(dict(pull) | dict(badge) | shown)


def show_pull(reader: Reader, key: str) -> PullView:
    attempt = attempt_of(reader, key)
    pull = reader.get(PullRequest.at(attempt.id))
    if not (pull and (view := describe_pull(pull))):
        advice = f"`towline pr open {attempt.ticket}` opens one."
        raise NotFound(f"{attempt.ticket} has no pull request. {advice}", code="no_pull")
    return view
