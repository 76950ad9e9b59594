"""Skills that teach the user's own agents to use Towline."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from towline_cli.client import Client, refuse_inside_a_session, segment
from towline_cli.output import Json, json_option, note, show, table
from towline_runner.errors import Refusal
from towline_runner.home import Home, expand

if TYPE_CHECKING:
    from towline_cli.skill_files import SkillFile

app = click.Group(
    "skills", help="Teach your own agents to use Towline: a guide, brainstorm, sweep and oneshot."
)

_HEADINGS = ("AGENT", "SKILL", "STATE", "FILE")


def _options(command: Callable[..., None]) -> Callable[..., None]:
    agent = click.option(
        "--agent", metavar="NAME", multiple=True, help="Default: each that is installed."
    )
    project = click.option(
        "--project", metavar="APP|PATH", help="In that repository. Default: for you, everywhere."
    )
    return agent(project(json_option(command)))


@app.command()
@_options
def install(agent: tuple[str, ...], project: str | None, as_json: bool) -> None:
    """Install or update the skills. A file that you wrote or edited is never overwritten."""
    files = _files(agent, project)
    rows = [_after(file.install, file) for file in files]
    show(rows, as_json, _listing)
    if left := [row["path"] for row in rows if row["state"] != "installed"]:
        message = "These are yours, and were left as they are. Delete one to get Towline's."
        raise Refusal("not_ours", message, dict.fromkeys(left))
    note("Agents find them from their next launch." + " Commit them to share them." * bool(project))


@app.command("list")
@_options
def list_skills(agent: tuple[str, ...], project: str | None, as_json: bool) -> None:
    """Show where each skill belongs, and whether it is there."""
    show([_after(lambda: None, file) for file in _files(agent, project)], as_json, _listing)


@app.command()
@_options
def remove(agent: tuple[str, ...], project: str | None, as_json: bool) -> None:
    """Remove the skills. A file that you wrote or edited stays."""
    show([_after(file.remove, file) for file in _files(agent, project)], as_json, _listing)


def _files(named: tuple[str, ...], project: str | None) -> list[SkillFile]:
    from towline_cli.skill_files import files_for
    from towline_runner.agents.catalog import list_agents, read_agent
    from towline_runner.agents.search_path import ask_the_shell

    refuse_inside_a_session()
    home, checkout = Home.find(), _checkout(project) if project else None
    if not named:
        ask_the_shell()
    files = []
    for name in named or [agent.name for agent in list_agents(home) if not agent.problem]:
        agent = read_agent(home, name)
        files += (its_own := list(files_for(agent, checkout)))
        if not its_own and (named or agent.skills):
            but = ", but for --project" if agent.skills else ""
            note(f"Towline does not know where {agent.label} keeps skills{but}.")
    if not files:
        raise Refusal("no_agent", "No agent here takes skills. Name one, as in --agent claude.")
    return files


def _checkout(project: str) -> Path:
    from towline_runner.git.root import repository_root

    path = project
    if project.isalnum():
        client = Client()
        path = client.get(f"projects/{segment(project)}")["checkouts"].get(client.runner)
    if not (path and ((root := repository_root(expand(path))) / ".git").exists()):
        raise Refusal("not_here", f"{project} has no checkout on this machine.")
    return root


def _after(action: Callable[[], None], file: SkillFile) -> Json:
    try:
        action()
        state = file.state
    except OSError as error:
        raise Refusal("invalid", f"Could not use {file.path}: {error.strerror}.") from error
    named = {"agent": file.agent, "skill": file.skill, "call": file.call}
    return named | {"state": state, "path": str(file.path)}


def _listing(rows: list[Json]) -> str:
    lines = ((row["agent"], row["call"] or row["skill"], row["state"], row["path"]) for row in rows)
    return table(lines, _HEADINGS, whole=True)
