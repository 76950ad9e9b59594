"""Looks at a forge for what a project's workflows want to hear of. A first look only notes it."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from towline.errors import Busy, TowlineError
from towline.forges.connections import repository_of
from towline.forges.facts import Issue, PullLine
from towline.projects.records import Project, find_project
from towline.protocol.base import without_invisible
from towline.pulls.hooks import ForgeCalled
from towline.pulls.polling import pace_of
from towline.repositories import news
from towline.repositories.issues import taken_in
from towline.services import Services
from towline.store.records import Record, Ref
from towline.store.store import Store
from towline.store.tasks import Event, News
from towline.store.transaction import Conclusion, Transaction

if TYPE_CHECKING:
    from towline.forges.forge import Forge

log = logging.getLogger(__name__)

_AT_ONCE = 20
"""Of each kind."""
_POLLS_FOR_A_LOOK = 2
_TEXT_CHARACTERS = 12_000
_REMEMBERED = 100
_SUBJECTS = ("issue", "pull_request", "merge request", "release", "workflow_run", "pipeline")
_BEFORE_ALL = "2000-01-01T00:00:00Z"


class Watch(Record):
    kind = "forge_watch"

    project: str
    wanted: list[str] = []
    """The names of the events."""
    repository: str = ""
    issues_since: str | None = None
    issues_then: dict[int, str] = {}
    """Those that were changed at that very time, each with a digest."""
    last_issue: int = 0
    untold_issues: list[int] = []
    last_pull: int | None = None
    known: dict[str, list[str]] = {}

    @property
    def ref(self) -> Ref[Watch]:
        return Watch.at(self.project)


class WatchDue(Event):
    name = "repositories.watch_due"
    is_slow = True

    project: str


def watch_for(tx: Transaction, project: Project, wanted: list[str]) -> None:
    """What is no longer wanted is forgotten, so that its return brings no flood of old news."""
    watch, repository = tx.get(Watch.at(project.key)), repository_of(tx, project)
    if not (wanted and repository):
        if watch:
            tx.delete(watch)
        return
    name = f"{repository.connection.host}/{repository.path}"
    if watch is None or watch.repository != name:
        watch = Watch(project=project.key, repository=name)
    for event in set(watch.wanted) - set(wanted):
        watch.issues_since = None if event == news.IssueChanged.name else watch.issues_since
        watch.last_pull = None if event == news.OutsidePull.name else watch.last_pull
        watch.known.pop(event, None)
    watch.wanted = wanted
    tx.put(watch)
    _look_at(tx, project.key, tx.now)


def look_on_webhook(tx: Transaction, called: ForgeCalled) -> None:
    event = called.event.lower()
    if event.startswith(_SUBJECTS) and "comment" not in event and tx.get(Watch.at(called.project)):
        _look_at(tx, called.project, tx.now)


def look(services: Services, team: Store, due: WatchDue) -> Conclusion:
    from towline.forges.calling import calling

    project, watch = find_project(team, due.project), team.get(Watch.at(due.project))
    if watch is None or (repository := repository_of(team, project)) is None:
        return lambda _: None
    pace = pace_of(team, project.key, repository.connection.poll_seconds) * _POLLS_FOR_A_LOOK
    found = list[News]()
    for event in watch.wanted:
        ahead = watch.model_copy(deep=True)
        try:
            with calling(services, team, repository, f"watch-{project.key}-{event}") as forge:
                own = list(_SENSES[event](forge, project, ahead))
        except Busy:
            raise
        except TowlineError as error:  # As for a repository with its issues turned off.
            log.info("Could not look for %s in %s: %s", event, project.key, error)
        else:
            watch, found, pace = ahead, found + own, 0 if len(own) == _AT_ONCE else pace
    return partial(_conclude, watch, found, pace)


def _conclude(watch: Watch, found: list[News], pace: float, tx: Transaction) -> None:
    if tx.get(watch.ref) != watch:
        tx.put(watch.model_copy())
    for event in found:
        if isinstance(event, news.IssueChanged) and (
            link := taken_in(tx, watch.project, event.issue)
        ):
            event.ticket = link.ticket
        tx.emit(event)
    _look_at(tx, watch.project, tx.now + pace)


def _look_at(tx: Transaction, project: str, at: float) -> None:
    with tx.at_depth(0), tx.acting_as(None):
        tx.set_timer(f"watch-{project}", WatchDue(project=project), at)


def _issues(forge: Forge, project: Project, watch: Watch) -> Iterator[News]:
    is_first = watch.issues_since is None
    listed = sorted(forge.issues(watch.issues_since), key=lambda one: (one.updated_at, one.number))
    changed = [one for one in listed if watch.issues_then.get(one.number) != _digest(one)]
    # A higher number may come first, so each that is new is remembered until it has been told of.
    highest = max((one.number for one in listed), default=0)
    arrived = {one.number for one in listed if one.number > watch.last_issue and not is_first}
    untold = {*watch.untold_issues, *arrived}
    watch.issues_since, watch.last_issue = (
        watch.issues_since or _BEFORE_ALL,
        max(watch.last_issue, highest),
    )
    for issue in changed if is_first else changed[:_AT_ONCE]:
        if issue.updated_at != watch.issues_since:
            watch.issues_since, watch.issues_then = issue.updated_at, {}
        watch.issues_then[issue.number] = _digest(issue)
        if not is_first:
            yield news.IssueChanged(
                **_text_of(project, issue),
                issue=issue.number,
                labels=issue.labels[:50],
                is_open=issue.is_open,
                is_new=issue.is_open and issue.number in untold,
            )
        untold.discard(issue.number)
    watch.untold_issues = sorted(untold)


def _pulls(forge: Forge, project: Project, watch: Watch) -> Iterator[News]:
    lines = sorted(forge.open_pulls(), key=lambda line: line.number)
    if watch.last_pull is None:
        watch.last_pull = lines[-1].number if lines else 0
    for line in [line for line in lines if line.number > watch.last_pull][:_AT_ONCE]:
        watch.last_pull = line.number
        if not forge.may_write(line.author):
            yield news.OutsidePull(**_text_of(project, line), pull=line.number)


def _runs(forge: Forge, project: Project, watch: Watch) -> Iterator[News]:
    runs = {run.id: run for run in forge.failed_runs(project.base)}
    for run in map(runs.__getitem__, _unknown(watch, news.BaseRunFailed.name, list(runs))):
        facts = run.model_dump(include={"branch", "commit", "url"})
        yield news.BaseRunFailed(project=project.key, title=run.name[:200], **facts)


def _releases(forge: Forge, project: Project, watch: Watch) -> Iterator[News]:
    releases = {one.tag: one for one in forge.releases()}
    for one in map(releases.__getitem__, _unknown(watch, news.Released.name, list(releases))):
        facts = one.model_dump(include={"tag", "url", "is_prerelease"})
        yield news.Released(
            project=project.key, title=one.name, notes=one.notes[:_TEXT_CHARACTERS], **facts
        )


def _unknown(watch: Watch, kind: str, newest_first: list[str]) -> list[str]:
    """Oldest first."""
    known = watch.known.get(kind, newest_first)
    new = [one for one in newest_first if one not in known]
    watch.known[kind] = [*new, *known][:_REMEMBERED]
    return new[:_AT_ONCE][::-1]


def _text_of(project: Project, one: Issue | PullLine) -> dict[str, str]:
    body = without_invisible(one.body)
    rest = f"\n\nThere is more at {one.url}" * (len(body) > _TEXT_CHARACTERS)
    return {
        "project": project.key,
        "url": one.url,
        "title": " ".join(without_invisible(one.title).split())[:300] or "Untitled",
        "body": body[:_TEXT_CHARACTERS] + rest,
        "author": one.author.login,
    }


def _digest(issue: Issue) -> str:
    return hashlib.sha256(issue.model_dump_json().encode()).hexdigest()[:12]


_SENSES: dict[str, Callable[[Forge, Project, Watch], Iterator[News]]] = {
    news.IssueChanged.name: _issues,
    news.OutsidePull.name: _pulls,
    news.BaseRunFailed.name: _runs,
    news.Released.name: _releases,
}
