"""Finds workflows. A built-in one is stored nowhere until someone changes it."""

import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import JsonValue

from towline.errors import NotFound
from towline.projects.records import find_project
from towline.protocol.base import Model
from towline.store.reader import Reader
from towline.workflows.document import Document
from towline.workflows.records import Workflow, read_document, workflows_of


class Habit(Model):
    """The `[built_in]` table of a built-in workflow's file."""

    scope: Literal["project", "team"]
    enabled: bool
    acts_as: Literal["owner", "cause", "nobody"] = "owner"
    """Until it is edited, it may act as whoever caused each run, on that person's own runner.

    One that acts as nobody goes on working when whoever set its inputs has left.
    """
    setting: str | None = None
    """The project's setting that turns it on and off, too."""
    on: bool | str = True
    off: bool | str = False


@dataclass(frozen=True)
class BuiltIn:
    habit: Habit
    document: Document


@cache
def built_ins() -> dict[str, BuiltIn]:
    found = {}
    for file in sorted(files(__package__).joinpath("built_in").iterdir(), key=str):
        data = tomllib.loads(file.read_text("utf-8"))
        habit = Habit.model_validate(data.pop("built_in"))
        found[data["name"]] = BuiltIn(habit, Document.model_validate(data))
    return found


def built_in_of(workflow: Workflow) -> BuiltIn | None:
    one = built_ins().get(workflow.name)
    return one if one and (one.habit.scope == "project") == bool(workflow.project) else None


def document_of(reader: Reader, workflow: Workflow) -> Document:
    if workflow.graph:
        return read_document(reader, workflow.graph)
    return built_ins()[workflow.name].document


def inputs_of(workflow: Workflow, document: Document) -> dict[str, JsonValue]:
    return {name: workflow.inputs.get(name, one.default) for name, one in document.inputs.items()}


def actor_for(workflow: Workflow, cause: str | None) -> str | None:
    """Whoever edits a workflow cannot borrow another's rights by it."""
    one = built_in_of(workflow)
    acts_as = one.habit.acts_as if one and workflow.graph is None else "owner"
    return {"owner": workflow.owner, "cause": cause or workflow.owner, "nobody": None}[acts_as]


def workflows_in(
    reader: Reader, project: str | None, *, proposed_too: bool = False, hearing: str = ""
) -> list[Workflow]:
    """Those of a project or, with None, the team's own.

    Each event asks, so `hearing` leaves out the untouched built-in ones that ignore it.
    """
    stored = {one.name: one for one in reader.each(workflows_of(project))}
    stored = {name: one for name, one in stored.items() if _is_there(one, proposed_too)}
    return list(({one.name: one for one in _untouched(project, hearing)} | stored).values())


def enabled_in(
    reader: Reader, projects: Iterable[str | None], hearing: str = ""
) -> Iterator[tuple[Workflow, Document]]:
    for project in projects:
        for workflow in workflows_in(reader, project, hearing=hearing):
            if workflow.enabled:
                yield workflow, document_of(reader, workflow)


def split_id(reader: Reader, workflow_id: str) -> tuple[str | None, str]:
    project, _, name = workflow_id.strip().rpartition(".")
    return find_project(reader, project).key if project else None, name.lower()


def get_workflow(reader: Reader, project: str | None, name: str) -> Workflow | None:
    stored = reader.get(workflows_of(project)[name])
    return stored or next((one for one in _untouched(project) if one.name == name), None)


def find_workflow(reader: Reader, workflow_id: str, *, proposed_too: bool = False) -> Workflow:
    """By its id: APP.pipeline in a project, and its name alone for the team."""
    workflow = get_workflow(reader, *split_id(reader, workflow_id))
    if workflow is None or not _is_there(workflow, proposed_too):
        message = f'There is no workflow "{workflow_id[:80]}". `towline workflow list` shows them.'
        raise NotFound(message)
    return workflow


def _is_there(workflow: Workflow, proposed_too: bool) -> bool:
    return not workflow.removed or (proposed_too and workflow.proposal is not None)


def _untouched(project: str | None, hearing: str = "") -> Iterator[Workflow]:
    for name, one in built_ins().items():
        is_there = (one.habit.scope == "project") == bool(project)
        if is_there and (not hearing or one.document.listening_for(hearing)):
            yield Workflow(name=name, project=project, enabled=one.habit.enabled)
