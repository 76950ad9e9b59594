"""Adding a project takes two steps, because only the runner can look at the repository."""

import re
from collections.abc import Iterable

from pydantic import field_validator

from towline.accounts.audit import audit
from towline.errors import Busy, Forbidden, Invalid, TooLarge, TowlineError, WrongState
from towline.projects.keys import KEY_PATTERN, suggest_key
from towline.projects.records import (
    MAX_CHECKOUTS,
    MAX_PROJECTS,
    PM,
    PROJECTS,
    Project,
    find_project,
)
from towline.protocol.commands import InspectRepository
from towline.protocol.reports import Report, RepositoryFacts, RepositoryInspected
from towline.runners.choice import own_runner
from towline.runners.jobs import Job, JobView, finish_job, open_job
from towline.runners.mailbox import ask
from towline.store.records import DAY, Record, Ref
from towline.store.transaction import Transaction
from towline.views import Input, Name, Title


class NewProject(Input):
    path: Name | None = None
    """Without it, the project has only tickets, and needs a name."""
    key: Name | None = None
    """The key of a project that another machine has adds this machine to it."""
    name: Title | None = None
    base: Name | None = None
    runner: Name | None = None
    """The id of one of the caller's own runners. Default: the one last heard from."""
    moved: bool = False
    """The project with this key exists, and its repository is now at this path."""
    force: bool = False
    """With `moved`: another project that has this path gives it up."""

    @field_validator("key")
    @classmethod
    def _is_a_key(cls, key: str | None) -> str | None:
        if key and not re.fullmatch(KEY_PATTERN, key.upper()):
            raise ValueError("must be a letter and up to 9 more letters or digits, such as APP")
        if key and key.upper() == PM:
            raise ValueError(f"must not be {PM}, which is that of the PM's conversations")
        return key and key.upper()


class Registration(Record):
    kind = "registration"

    job: str
    by: str | None
    wanted: NewProject

    @property
    def ref(self) -> Ref[Registration]:
        return Registration.at(self.job)


def add_project(tx: Transaction, wanted: NewProject) -> JobView:
    if wanted.path is None:
        return _add_without_repository(tx, wanted)
    runner = own_runner(tx, wanted.runner)
    order = InspectRepository(path=wanted.path, base=wanted.base)
    if wanted.moved:
        if not wanted.key:
            raise Invalid(
                "Give the key of the project whose repository has moved.", code="key_needed"
            )
        order.moved_from = find_project(tx, wanted.key).checkouts.get(runner.id)
        if not wanted.force:
            others = (one for one in tx.each(PROJECTS) if one.key != wanted.key)
            order.taken = [path for one in others if (path := one.checkouts.get(runner.id))]
    job = ask(tx, runner.id, None, order)
    tx.put(Registration(job=job.id, by=tx.actor, wanted=wanted, expires_at=tx.now + DAY))
    return job


def _add_without_repository(tx: Transaction, wanted: NewProject) -> JobView:
    if wanted.name is None:
        raise Invalid("Give the path of a repository, or a name for a project without one.")
    projects = {project.key: project for project in tx.each(PROJECTS)}
    _check_room(projects)
    key = wanted.key or suggest_key(wanted.name, {PM, *projects})
    if key in projects:
        message = f"The key {key} belongs to {projects[key].name}. Pick another."
        raise WrongState(message, code="key_taken")
    tx.put(Project(key=key, name=wanted.name, base=wanted.base or "main", checkouts={}))
    audit(tx, f"Added the project {key}")
    job = open_job(tx)
    finish_job(tx, job.id, subject=key)
    return JobView.of(job)


def _check_room(projects: dict[str, Project]) -> None:
    if len(projects) >= MAX_PROJECTS:
        raise TooLarge(f"A team may have at most {MAX_PROJECTS} projects.")


def record_inspection(tx: Transaction, runner: str, report: Report) -> None:
    if not isinstance(report.fact, RepositoryInspected):
        return
    registration = tx.require(Registration.at(report.fact.command))
    if tx.require(Job.at(registration.job)).runner != runner:
        raise Forbidden("Another runner was asked.")
    tx.delete(registration)
    try:
        project = _register(tx, runner, registration, report.fact.facts)
    except Busy:
        raise
    except TowlineError as error:
        finish_job(tx, registration.job, failure=error.failure)
    else:
        finish_job(tx, registration.job, subject=project.key)


def _register(
    tx: Transaction, runner: str, registration: Registration, facts: RepositoryFacts
) -> Project:
    """Adding a repository again is harmless, and gives its project."""
    wanted, projects = registration.wanted, {project.key: project for project in tx.each(PROJECTS)}
    if holder := _holder_of(projects.values(), runner, facts.path, wanted):
        if wanted.key in (None, holder.key):
            if facts.remote != holder.remote:
                holder.remote = facts.remote
                tx.put(holder)
            return holder
        del holder.checkouts[runner]
        tx.put(holder)
        audit(tx, f"Took {facts.path} from the project {holder.key}", by=registration.by)
    project = projects.get(wanted.key or "") or _new_project(projects, runner, wanted, facts)
    if (here := project.checkouts.get(runner)) and not wanted.moved:
        raise WrongState(
            f"The key {project.key} belongs to {here}. Pick another.", code="key_taken"
        )
    if here is None and len(project.checkouts) >= MAX_CHECKOUTS:
        raise TooLarge(f"A project may be on at most {MAX_CHECKOUTS} machines.")
    if not project.checkouts:
        project.base = facts.base
    project.checkouts[runner], project.remote = facts.path, project.remote or facts.remote
    tx.put(project)
    audit(tx, f"Added {facts.path} to the project {project.key}", by=registration.by)
    return project


def _holder_of(
    projects: Iterable[Project], runner: str, path: str, wanted: NewProject
) -> Project | None:
    """The project that has this path. It is refused if that is another, which is to keep it."""
    holder = next((one for one in projects if one.checkouts.get(runner) == path), None)
    if holder and wanted.key not in (None, holder.key) and not (wanted.moved and wanted.force):
        code = "place_taken" if wanted.moved else "already_added"
        raise WrongState(f"{path} is already the project {holder.key}.", code=code)
    return holder


def _new_project(
    projects: dict[str, Project], runner: str, wanted: NewProject, facts: RepositoryFacts
) -> Project:
    _check_room(projects)
    name = wanted.name or facts.name
    for other in projects.values():
        if wanted.key is None and other.name == name and runner not in other.checkouts:
            raise WrongState(
                f"{other.key}, which is not on this machine, is called {name} too. Give the key "
                f"{other.key} if this is its repository, or another key if it is not.",
                code="key_needed",
            )
    key = wanted.key or suggest_key(name, {PM, *projects})
    return Project(key=key, name=name, base=facts.base, checkouts={})
