from pydantic import Field, model_validator

from towline.accounts.audit import audit
from towline.errors import Invalid, WrongState
from towline.personas.edits import remove_persona
from towline.personas.records import find_persona
from towline.personas.views import PersonaView
from towline.projects.budgets import Budget
from towline.projects.records import (
    KEPT_WARM,
    PROJECTS,
    AgentTickets,
    ForgeChoice,
    KeptWarm,
    PmRights,
    Project,
    ProjectView,
    WhoMerges,
    find_project,
)
from towline.protocol.base import Handle, MergeStrategy, Mode, Permissions
from towline.store.tasks import News
from towline.store.transaction import Transaction
from towline.views import Input, Instructions, Name, Title

_WITHOUT_DEFAULTS = ("name", "base", "permissions", "merge")


class ProjectChanged(News):
    """A project's settings, or the inputs of one of its workflows, have changed."""

    name = "project.changed"

    settings: list[str]

    def summary(self) -> str:
        return f"Changed in {self.project}: {', '.join(self.settings)}"


class ProjectSettings(Input):
    """Only the settings that are named change. Some go back to their default on null."""

    name: Title | None = None
    base: Name | None = None
    agent: Name | None = None
    mode: Mode | None = None
    model: Handle | None = None
    fallback_agent: Name | None = None
    ticket_budget: Budget | None = None
    """Such as "$5" or "2M tokens"."""
    day_budget: Budget | None = None
    permissions: Permissions | None = None
    merge: MergeStrategy | None = None
    persona: Name | None = None
    instructions: Instructions | None = None
    done_days: int | None = Field(None, ge=0, le=3650)
    agent_tickets: AgentTickets | None = None
    forge: ForgeChoice | None = None
    auto_merge: bool | None = None
    warm_worktree: bool | None = None
    auto_start: bool | None = None
    pipeline: bool | None = None
    playbook: Name | None = None
    pm: PmRights | None = None
    who_merges: WhoMerges | None = None
    approvals: int | None = Field(None, ge=0, le=10)
    green_tests: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _name_the_known(cls, given: object) -> object:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                known = ", ".join(cls.model_fields)
                raise Invalid(f'"{name[:40]}" is not a setting. Give one of: {known}.')
        return given


def change_settings(tx: Transaction, key: str, settings: ProjectSettings) -> ProjectView:
    project = find_project(tx, key)
    for name, value in settings.model_dump(exclude_unset=True).items():
        if value is None and name in _WITHOUT_DEFAULTS:
            raise Invalid(f"{name} needs a value.")
        audit(tx, f"Set {name} of {project.key} to {'the default' if value is None else value}")
        if value is None:
            value = Project.model_fields[name].default
        value = find_persona(tx, value).id if name == "persona" else value
        if name == "permissions" or (name == "persona" and value != project.persona):
            project.permissions_by = tx.actor
        if name in ("warm_worktree", "base", "forge"):
            project.warm_by = tx.actor
        setattr(project, name, value)
    tx.put(project)
    listed = tx.get(KEPT_WARM[project.key])
    if project.warm_worktree and not listed:
        tx.put(KeptWarm(project=project.key))
    elif listed and not project.warm_worktree:
        tx.delete(listed)
    tx.emit(ProjectChanged(project=project.key, settings=sorted(settings.model_fields_set)))
    return ProjectView.of(project)


def remove_unused_persona(tx: Transaction, name: str) -> PersonaView:
    persona = remove_persona(tx, name)
    if users := [project.key for project in tx.each(PROJECTS) if project.persona == persona.id]:
        raise WrongState(f"{persona.name} is the default of {', '.join(users)}. Change that first.")
    return persona
