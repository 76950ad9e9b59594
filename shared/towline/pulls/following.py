"""Follows a pull request: records what a visit found, and sets the time of the next."""

import json
import math
from functools import partial
from typing import TYPE_CHECKING

from towline.attempts.records import Attempt
from towline.errors import Busy, TowlineError
from towline.forges.connections import CONNECTIONS
from towline.forges.facts import Pull
from towline.protocol.base import Failure
from towline.pulls import news
from towline.pulls.ending import end_pull
from towline.pulls.line import expect_checks, leave_line
from towline.pulls.polling import pace_of
from towline.pulls.pushing import push
from towline.pulls.records import PullDue, PullRequest, look_at, repository_for
from towline.pulls.remarks import ask_to_admit, pass_on
from towline.pulls.standing import is_news, naming, save_pull
from towline.pulls.wishes import FOR_A_MACHINE, FOR_A_PERSON, end_wish, wait_for
from towline.runners.access import Access
from towline.runners.jobs import finish_job
from towline.services import Services
from towline.store.store import Store
from towline.store.transaction import Conclusion, Transaction
from towline.tickets.timeline import note

if TYPE_CHECKING:
    from towline.pulls.deciding import Move
    from towline.pulls.visit import Visit

MAX_UPDATES = 10

_CHECKS_KEPT = 50
_JOBS_KEPT = 500
_FAILURES_OF_A_MOMENT = 2
_SLOWEST_SECONDS = 3600
_SLOWEST_IN_HOPE_SECONDS = 300


def follow(services: Services, team: Store, due: PullDue) -> Conclusion:
    from towline.forges.calling import calling
    from towline.pulls.ci import Ci
    from towline.pulls.deciding import decide
    from towline.pulls.visit import Visit

    record = team.require(PullRequest.at(due.attempt))
    if record.is_over:
        return lambda _: None
    try:
        repository = repository_for(team, record)
        with calling(services, team, repository, f"pull-{record.attempt}") as forge:
            ci, pace = Ci(services, team, repository, forge), repository.connection.poll_seconds
            visit = Visit(forge, ci, team, record, pace, team.now)
            visit.pay(for_checks=due.for_checks)
            move = decide(visit)
    except Busy:
        raise
    except TowlineError as error:
        return partial(_note_away, due, error)
    return partial(_record, visit, move)


def _note_away(due: PullDue, error: TowlineError, tx: Transaction) -> None:
    """What is wanted stays wanted, and whoever is waiting is told so."""
    pull = tx.require(PullRequest.at(due.attempt))
    pull.problem, pull.failed_readings = str(error), pull.failed_readings + 1
    if not pull.pushing:
        _finish_jobs(
            tx, pull, Failure(code=error.failure.code, message=f"{error} Towline tries again.")
        )
    connection, ask_at = tx.get(CONNECTIONS[pull.host]), math.inf
    # A refused sign-in has one item for all.
    is_known = connection and connection.refused
    if pull.wish and pull.failed_readings > _FAILURES_OF_A_MOMENT and not is_known:
        ask_at = wait_for(tx, pull, f"Waiting for {pull.host}", FOR_A_PERSON)
    pull.is_outdated = False
    save_pull(tx, pull)
    pause = (connection.poll_seconds if connection else 30) * 2 ** min(pull.failed_readings - 1, 12)
    limited_until = connection.waits_until if connection else 0
    look_at(
        tx, pull.attempt, max(min(tx.now + min(pause, _SLOWEST_SECONDS), ask_at), limited_until)
    )


def _record(visit: Visit, move: Move | None, tx: Transaction) -> None:
    pull = tx.require(visit.record.ref)
    pull.problem, pull.failed_readings, pull.read_at = "", 0, visit.began
    is_outdated, pull.is_outdated = pull.is_outdated, False
    refusal = visit.refusal.failure if visit.refusal else None
    if visit.pull is None and not (refusal or pull.to_close):
        save_pull(tx, pull)  # The runner has yet to push.
        return
    if not pull.pushing:
        _finish_jobs(tx, pull, refusal)
    if refusal:
        note(tx, pull.ticket, refusal.message)
    if pull.to_rerun and not refusal:
        pull.told.pop(news.ChecksFailed.name, None)
        pull.jobs_run_again = visit.jobs_run_again[:_JOBS_KEPT]
    is_let_go = pull.to_close and (pull.is_adopted or refusal)
    pull.opening = pull.edit = None
    pull.to_rerun = pull.to_hold_back = False
    if visit.pull:
        _note_pull(tx, pull, visit.pull)
        # The visit that finds CI passed is often the one that merges.
        if visit.pull.state == "open" or visit.ci != "unknown":
            _note_checks(tx, pull, visit)
    if visit.pull is None or visit.pull.state != "open" or is_let_go:
        end_pull(tx, pull, refusal)
    else:
        _tell_of_checks(tx, pull, visit)
        is_put_off = _note_remarks(tx, pull, visit)
        ask_at = _make_move(tx, pull, move) if pull.wish and move else math.inf
        again = min(ask_at, _next_look(tx, pull, visit, move))
        if is_put_off:
            again = min(again, tx.now + visit.poll_seconds)
        for_checks = not (is_outdated or is_put_off)
        look_at(tx, pull.attempt, 0 if is_outdated else again, for_checks=for_checks)
    save_pull(tx, pull)


def _note_pull(tx: Transaction, pull: PullRequest, seen: Pull) -> None:
    before, pull.seen = pull.seen, seen.model_copy(update={"body": ""})
    if before is None or before.stamp != seen.stamp:
        pull.stamp_since = tx.now
    if before is None or before.head != seen.head:
        pull.usual_checks = [one.name for one in pull.checks] or pull.usual_checks
        pull.head_since, pull.checks, pull.ci = tx.now, [], "unknown"
    if before is None:
        note(tx, pull.ticket, f"Opened pull request {seen.number}: {seen.url}")
        tx.emit(news.PullOpened(**naming(tx, pull)))


def _note_checks(tx: Transaction, pull: PullRequest, visit: Visit) -> None:
    if visit.checks and not pull.checks:
        expect_checks(tx, pull)
    ranked = sorted(visit.checks, key=lambda one: ("failed", "pending", "passed").index(one.state))
    pull.checks = [
        one.model_copy(update={"name": one.name[:200], "summary": one.summary[:200]})
        for one in ranked[:_CHECKS_KEPT]
    ]
    pull.check_count, pull.ci, pull.expects_checks = len(ranked), visit.ci, visit.expects_checks


def _tell_of_checks(tx: Transaction, pull: PullRequest, visit: Visit) -> None:
    if pull.pushing or pull.is_lagging:
        return
    is_handled = bool(pull.wish and pull.wish.job)
    if pull.ci == "passed" and is_news(pull, news.ChecksPassed.name):
        pull.failed_heads = 0
        tx.emit(news.ChecksPassed(**naming(tx, pull)))
    elif pull.ci == "failed" and visit.log and is_news(pull, news.ChecksFailed.name):
        pull.failed_heads += 1
        failed = news.ChecksFailed(
            **naming(tx, pull),
            checks=[one.name for one in pull.checks if one.state == "failed"],
            log=visit.log,
            in_a_row=pull.failed_heads,
            is_handled=is_handled,
        )
        note(tx, pull.ticket, failed.summary())
        tx.emit(failed)
    if pull.ci == "failed" and is_handled:
        end_wish(tx, pull, Failure(code="checks_failed", message=f"CI has failed.\n{visit.log}"))


def _note_remarks(tx: Transaction, pull: PullRequest, visit: Visit) -> bool:
    """True if some must wait: a guest, such as a reviewer, would get them in the coder's place."""
    step = tx.require(Attempt.at(pull.attempt)).assignment if visit.from_members else None
    put_off = {one.id for one in visit.from_members if step and step.guest}
    pull.verdicts = visit.verdicts
    if visit.heard:
        pull.heard = tx.keep_text(json.dumps(sorted(visit.heard - put_off)))
    if visit.from_members and not put_off:
        pass_on(tx, pull, visit.from_members)
    if visit.from_strangers:
        ask_to_admit(tx, pull, visit.from_strangers)
    return bool(put_off)


def _make_move(tx: Transaction, pull: PullRequest, move: Move) -> float:
    """Returns when a person will be asked."""
    wish, attempt = pull.wish, tx.require(Attempt.at(pull.attempt))
    assert wish, "Only a wish moves."
    if move.what == "dropped" and is_news(pull, news.Dropped.name):
        tx.emit(news.Dropped(**naming(tx, pull), is_handled=bool(wish.job)))
    if move.what == "update":
        return _update(tx, pull, attempt)
    if move.what != "wait":
        end_wish(tx, pull, Failure(code=f"pull_{move.what}", message=move.reason))
        return math.inf
    wish.handed_to = move.handed_to or wish.handed_to
    # What the forge would merge by itself is no longer what is wanted.
    if wish.handed_to and not move.handed_to and not move.keeps_its_place:
        pull.to_hold_back, wish.handed_to = True, None
    if not move.keeps_its_place:
        leave_line(tx, pull)
    return wait_for(tx, pull, move.reason, move.patience)


def _update(tx: Transaction, pull: PullRequest, attempt: Attempt) -> float:
    wish, why = pull.wish, ""
    assert wish, "Only a wish moves."
    if wish.updates >= MAX_UPDATES:
        why = f"{pull.base} has moved under it {MAX_UPDATES} times."
    elif not Access(tx, wish.by).may_use(attempt.runner):
        why = "Whoever asked for it may no longer use its runner."
    if why:
        end_wish(tx, pull, Failure(code="base_busy", message=why))
        return math.inf
    wish.updates += 1
    with tx.acting_as(wish.by):
        push(tx, attempt, pull, only_versions=[pull.pushed_version or ""], is_update=True)
    return wait_for(tx, pull, f"Merging {pull.base} in", FOR_A_MACHINE)


def _next_look(tx: Transaction, pull: PullRequest, visit: Visit, move: Move | None) -> float:
    """The project's poll finds all else. Only checks change with nothing to show in a list."""
    if pull.to_hold_back:
        return tx.now
    slowest = _SLOWEST_IN_HOPE_SECONDS if pull.wish or pull.ci == "pending" else _SLOWEST_SECONDS
    if pull.wish and move and move.is_soon_over:
        pause = max(min(visit.poll_seconds, 1), min(tx.now - pull.wish.waits_since, slowest))
    elif pull.ci in ("passed", "none"):
        pause = slowest
    else:
        least = pace_of(tx, pull.project, visit.poll_seconds)
        pause = max(least, min((tx.now - pull.head_since) / 5, slowest))
    # No webhook says that there are no checks, or no more.
    if visit.is_early and (pull.ci == "unknown" or pull.wish):
        return min(tx.now + pause, pull.head_since + visit.time_to_begin)
    return tx.now + pause


def _finish_jobs(tx: Transaction, pull: PullRequest, failure: Failure | None) -> None:
    for job in pull.jobs:
        finish_job(tx, job, failure=failure, subject=pull.ticket)
    pull.jobs = []
