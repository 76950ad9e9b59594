"""Spawn, as every door gives it: a session from a prompt or a recipe, with its idle triggers."""

from collections.abc import Iterator, Sequence
from itertools import islice

from towline.attempts.ad_hoc import MAX_TRIGGERS, SessionSpawned, Spawn, start_session
from towline.attempts.addresses import attempt_of
from towline.definitions.library import TERMINAL, Launch, Library, sound
from towline.errors import Invalid, TooLarge, WrongState
from towline.projects.records import Project, find_project
from towline.protocol.commands import FirstShell
from towline.protocol.definitions import DefinitionFile, RecipeKind
from towline.protocol.recipe_files import read_recipe
from towline.protocol.recipes import fill, variables_in, workflow_name
from towline.runners.access import Access
from towline.store.transaction import Transaction
from towline.views import MAX_PROSE_CHARACTERS
from towline.workflows.catalog import document_of, enabled_in, get_workflow
from towline.workflows.nodes.on.spawn import Spawned
from towline.workflows.records import Workflow
from towline.workflows.starting import Cause, start_run
from towline.workflows.steering import take_over


def spawn(
    tx: Transaction,
    project_key: str,
    wanted: Spawn,
    *,
    branch: str | None = None,
    shells: Sequence[FirstShell] = (),
) -> SessionSpawned:
    project = find_project(tx, project_key)
    title, launch = _launch_of(tx, project, wanted)
    agent, own = wanted.agent or launch.agent, fill(wanted.prompt, wanted.vars)
    prompt, command = "\n\n".join(filter(None, (launch.prompt, own))), ""
    if len(prompt) > MAX_PROSE_CHARACTERS:
        raise TooLarge(f"A prompt may have at most {MAX_PROSE_CHARACTERS:,} characters.")
    if agent == TERMINAL:
        if own:
            raise Invalid("A terminal takes no prompt.")
        title, agent, prompt = title or "Terminal", None, ""
        command = wanted.command or launch.command
        shells = [*shells, FirstShell(title=title if command else "Shell", command=command)]
    elif wanted.command:
        shells = [*shells, FirstShell(title="Terminal", command=wanted.command)]
    # A definition's model is that of its own agent.
    model = wanted.model or (launch.model if agent == launch.agent else None)
    chosen = {
        "agent": agent,
        "model": model,
        "permissions": wanted.permissions or launch.permissions,
    }
    new = wanted.model_copy(update={**chosen, "prompt": prompt, "name": wanted.name or title})
    begun = start_session(tx, project.key, new, branch=branch, shells=shells)
    if (has_agent := bool(prompt.strip())) or not shells:
        _follow(tx, project.key, begun.key, wanted.triggers)
    unfilled = variables_in(prompt and launch.prompt, "" if wanted.command else command)
    unfilled += [one for one in variables_in(wanted.prompt) if one not in (*wanted.vars, *unfilled)]
    titles = [shell.title for shell in shells]
    return SessionSpawned(**dict(begun), has_agent=has_agent, terminals=titles, unfilled=unfilled)


def _launch_of(tx: Transaction, project: Project, wanted: Spawn) -> tuple[str | None, Launch]:
    """With the name of its recipe."""
    if (
        sum(one is not None for one in (wanted.template, wanted.template_text, wanted.agent_def))
        > 1
    ):
        raise Invalid("Give only one of a template, a file and an agent definition.")
    if wanted.template_text is None and not (wanted.template or wanted.agent_def):
        return None, Launch(None)
    library = Library.of(tx, project, wanted.runner)
    if wanted.template_text is not None:
        file = DefinitionFile(kind="template", folder="", name="file.md", text=wanted.template_text)
        if (found := read_recipe(file)).recipe is None:
            raise Invalid(found.problem, code="bad_definition")
        return None, library.launch(found.recipe, wanted.vars)
    kind: RecipeKind = "template" if wanted.template else "agent"
    recipe = sound(library.find(kind, wanted.template or wanted.agent_def or ""))
    return recipe.name, library.launch(recipe, wanted.vars)


def _follow(tx: Transaction, project: str, key: str, named: list[str] | None) -> None:
    """The first steers it at once, so that it does not pass for ready before they are through."""
    attempt, facts = attempt_of(tx, key), Spawned(ticket=key).model_dump()
    chosen = (
        _named(tx, project, named) if named is not None else _usual(tx, project, attempt.runner)
    )
    for workflow, by in islice(chosen, MAX_TRIGGERS):
        node, _ = next(document_of(tx, workflow).of_kind("on.spawn"))
        run = start_run(tx, workflow, Cause(node, facts, f"{key}: spawned", by, ticket=key))
        take_over(tx, run, attempt)


def _usual(tx: Transaction, project: str, runner: str) -> Iterator[tuple[Workflow, str | None]]:
    for workflow, document in enabled_in(tx, [project, None]):
        if any(document.of_kind("on.spawn")) and Access(tx, workflow.owner).may_use(runner):
            yield workflow, workflow.owner


def _named(
    tx: Transaction, project: str, names: list[str]
) -> Iterator[tuple[Workflow, str | None]]:
    """As in a run by hand, it need not be on."""
    library = Library.of(tx, find_project(tx, project), None) if names else None
    for name in dict.fromkeys(library.find("trigger", one).name for one in names if library):
        workflow = get_workflow(tx, project, workflow_name("trigger", name))
        is_there = workflow and not workflow.removed
        if not (workflow and is_there and any(document_of(tx, workflow).of_kind("on.spawn"))):
            advice = "`towline trigger list` shows how each stands."
            raise WrongState(f"{name} is not an idle trigger that has been accepted. {advice}")
        yield workflow, tx.actor
