"""Finds what has changed on a project's forge, with one conditional request for all in flight."""

from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from towline.errors import Busy, TowlineError
from towline.forges.facts import PullLine
from towline.forges.views import ForgeChanged
from towline.projects.records import PROJECTS
from towline.pulls.hooks import ForgeHook, hook_of
from towline.pulls.records import PullDue, PullRequest, in_flight, look_at, repository_for, timer_of
from towline.services import Services
from towline.store.reader import Reader
from towline.store.store import Store
from towline.store.tasks import Event, Task
from towline.store.transaction import Conclusion, Transaction

if TYPE_CHECKING:
    from towline.forges.forge import Forge

MAX_IN_FLIGHT = 500

_SLOWER_WITH_WEBHOOKS = 10
_WEBHOOKS_COUNT_FOR_SECONDS = 24 * 3600
_LOOKS_AT_ONCE = 40


class PollDue(Event):
    name = "pulls.poll_due"
    is_slow = True

    project: str
    since: datetime | None = None
    """The latest change that the last poll found, by the forge's clock."""
    has_failed: bool = False


class LooksDue(Event):
    name = "pulls.looks_due"

    attempts: list[str]
    for_checks: bool = False


def keep_polling(tx: Transaction, project: str) -> None:
    timer = tx.get(Task.at(_timer_of(project)))
    due = PollDue.model_validate_json(timer.payload) if timer else PollDue(project=project)
    _poll_at(tx, due, tx.now)


def pace_of(reader: Reader, project: str, poll_seconds: float) -> float:
    hook: ForgeHook | None = hook_of(reader, project)
    is_heard = hook and hook.called_at and hook.called_at > reader.now - _WEBHOOKS_COUNT_FOR_SECONDS
    return poll_seconds * (_SLOWER_WITH_WEBHOOKS if is_heard else 1)


def pulls_in_flight(reader: Reader, project: str) -> list[PullRequest]:
    listed = reader.page(in_flight(project), limit=MAX_IN_FLIGHT).items
    return reader.get_many(PullRequest.at(one.attempt) for one in listed)


def poll(services: Services, team: Store, due: PollDue) -> Conclusion:
    from towline.forges.calling import calling

    if not (pulls := pulls_in_flight(team, due.project)):
        return lambda _: None
    pace = float(30)
    try:
        repository = repository_for(team, max(pulls, key=lambda pull: pull.attempt))
        pace = pace_of(team, due.project, repository.connection.poll_seconds)
        with calling(services, team, repository, f"poll-{due.project}") as forge:
            lines = _changed_since(forge, due.since)
    except Busy:
        raise
    except TowlineError:
        # Each finds out for itself, says so on its card, and backs off.
        unaware = [pull.attempt for pull in pulls if pull.seen and not pull.problem]
        failed = PollDue(project=due.project, has_failed=True)
        return partial(_conclude, failed, [] if due.has_failed else unaware, pace)

    def has_changed(pull: PullRequest) -> bool:
        line = lines.get(pull.seen.number) if pull.seen else None
        is_other = bool(line and pull.seen and line.stamp != pull.seen.stamp)
        may_have = bool(pull.seen and not pull.is_settled and team.now > pull.settles_at)
        # One that could not be read has a time of its own for that.
        return due.has_failed or ((is_other or may_have) and not pull.problem)

    since = max((line.updated_at for line in lines.values()), default=None)
    changed = [pull.attempt for pull in pulls if has_changed(pull)]
    return partial(_conclude, PollDue(project=due.project, since=since), changed, pace)


def _changed_since(forge: Forge, since: datetime | None) -> dict[int, PullLine]:
    """One page, as a rule, however many pull requests the repository has."""
    from towline.forges.forge import LATEST

    lines: dict[int, PullLine] = {}
    for count, line in enumerate(forge.changed_pulls(), 1):
        lines[line.number] = line
        if count % LATEST == 0 and (since is None or line.updated_at <= since):
            break
    return lines


def look_at_each(tx: Transaction, due: LooksDue) -> None:
    for attempt in due.attempts[:_LOOKS_AT_ONCE]:
        timer = tx.get(Task.at(timer_of(attempt)))
        if timer and timer.claim:
            # The reading is left to finish, or a busy CI would keep each from being recorded.
            (pull := tx.require(PullRequest.at(attempt))).is_outdated = True
            tx.put(pull)
        else:
            is_for_more = timer and not PullDue.model_validate_json(timer.payload).for_checks
            look_at(tx, attempt, for_checks=due.for_checks and not is_for_more)
    if rest := due.attempts[_LOOKS_AT_ONCE:]:
        tx.emit(due.model_copy(update={"attempts": rest}))


def look_again_on_sign_in(tx: Transaction, event: ForgeChanged) -> None:
    pulls = (pull for project in tx.each(PROJECTS) for pull in pulls_in_flight(tx, project.key))
    if attempts := [pull.attempt for pull in pulls if pull.host == event.host]:
        tx.emit(LooksDue(attempts=attempts))


def _conclude(then: PollDue, attempts: list[str], pace: float, tx: Transaction) -> None:
    look_at_each(tx, LooksDue(attempts=attempts))
    _poll_at(tx, then, tx.now + pace)


def _poll_at(tx: Transaction, due: PollDue, at: float) -> None:
    with tx.at_depth(0):
        tx.set_timer(_timer_of(due.project), due, at)


def _timer_of(project: str) -> str:
    return f"poll-{project}"
