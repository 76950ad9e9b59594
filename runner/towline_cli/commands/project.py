"""Projects."""

import shlex
from collections.abc import Iterable
from pathlib import Path

import click

from towline_cli.client import Client, segment
from towline_cli.commands.trust import agree, owners_home, yes_option
from towline_cli.output import Json, json_option, key_argument, note, show, table, words
from towline_cli.typed import pairs
from towline_runner.errors import Refusal
from towline_runner.home import expand

app = click.Group("project", help="Add, list and set up projects.")

project_option = click.option("--project", metavar="APP", help="Default: the one you are in.")

_OPTION_HINTS = {
    "base_unknown": " Use --base BRANCH.",
    "key_needed": " Use --key.",
    "key_taken": " If its repository has moved here, add --moved.",
    "place_taken": " To leave that project without it, add --force.",
}
_NOT_SHOWN = ("version", "checkouts", "remote", "instructions")


@app.command()
@click.argument("path", default=".")
@click.option("--key", metavar="APP", help="Starts its tickets' keys, as in APP-12.")
@click.option("--base", metavar="BRANCH", help="The branch that work merges into.")
@click.option("--moved", is_flag=True, help="The repository of the project --key is now here.")
@click.option("--force", is_flag=True, help="With --moved: although another project has it.")
@yes_option
@json_option
def add(
    path: str, key: str | None, base: str | None, moved: bool, force: bool, yes: bool, as_json: bool
) -> None:
    """Register a repository, allow it on this machine, and propose how to set up its worktrees."""
    from towline_runner.git.root import repository_root

    client, folder = Client(), expand(path).resolve()
    before = client.get(f"projects/{segment(key)}")["checkouts"] if moved and key else {}
    project = register(client, folder, key=key, base=base, moved=moved, force=force)
    said = f"{project['key']} is {_path(client, project)}, and merges into {project['base']}."
    show(project, as_json, lambda _: f"{said}\n{_next_steps(project)}")
    if old := before.get(client.runner):
        _finish_move(client, project, Path(old))
    try:
        _offer_file(repository_root(folder), yes=yes, may_ask=not as_json)
    except Refusal as refusal:  # The project is added all the same.
        note(refusal.message)


@app.command()
@click.argument("name")
@click.option("--key", metavar="APP", help="Starts its tickets' keys, as in APP-12.")
@json_option
def new(name: str, key: str | None, as_json: bool) -> None:
    """Make a project that has only tickets. `project add PATH --key APP` gives it a repository."""
    client = Client()
    job = client.finish(client.post("projects", name=name, key=key))
    project = client.get(f"projects/{job['subject']}")
    show(project, as_json, lambda _: f"Made {project['key']}.\n{_next_steps(project)}")


@app.command()
@click.argument("path", default=".")
@yes_option
@json_option
def init(path: str, yes: bool, as_json: bool) -> None:
    """Propose a .towline/project.toml from what the repository holds, and write and trust it."""
    from towline_runner.git.root import repository_root

    done = _offer_file(repository_root(expand(path)), yes=yes, may_ask=not as_json)
    show({"trusted": done}, as_json, lambda _: "" if done else "There is nothing new to propose.")


def register(client: Client, folder: Path, **options: object) -> Json:
    from towline_runner.git.root import repository_root
    from towline_runner.machine.settings import allow_repository

    if client.runner is None:
        raise Refusal("no_runner", "This machine has no runner, since you paired it as a viewer.")
    allow_repository(client.home, repository_root(folder))
    try:
        job = client.finish(
            client.post("projects", path=str(folder), runner=client.runner, **options)
        )
    except Refusal as refusal:
        refusal.message += _OPTION_HINTS.get(refusal.code, "")
        raise
    project: Json = client.get(f"projects/{job['subject']}")
    return project


def _finish_move(client: Client, project: Json, old: Path) -> None:
    """Trust moves on the owner's word here, and not on a server's."""
    from towline_runner.git.layout import git_dir, is_repository
    from towline_runner.trust.approvals import Approvals
    from towline_runner.trust.store import TrustStore

    new = Path(_path(client, project))
    is_copy = is_repository(old) and git_dir(old) != git_dir(new)
    if old != new and not is_copy:
        TrustStore(client.home).move(old, new)
        Approvals(client.home).move(old, new)
    left = [
        attempt["ticket"]
        for attempt in (one["attempt"] for one in client.each("worktrees"))
        if (attempt["runner"], attempt["ticket"].rpartition("-")[0])
        == (client.runner, project["key"])
        if attempt["worktree"]
        and not git_dir(Path(attempt["worktree"])).is_relative_to(git_dir(new))
    ]
    if left and is_copy:
        note(f"{old} is still a repository, so these go on there: {', '.join(left)}.")
    elif left:
        advice = "`towline restore KEY` joins each to it, with its files."
        note(f"{new} does not know the worktrees of {', '.join(left)}. {advice}")


def _offer_file(repository: Path, *, yes: bool, may_ask: bool) -> bool:
    from towline_runner.project.proposal import wish_for
    from towline_runner.trust.store import TrustStore

    home = owners_home()
    if (wish := wish_for(repository, TrustStore(home))) is None:
        return False
    note("")
    if not agree(home, wish, yes=yes, may_ask=may_ask):
        command = "towline project init" if wish.file else "towline trust"
        raise Refusal(
            "untrusted",
            f"Nothing was {'written' if wish.file else 'trusted'}. To agree to this later, run "
            f"`{command} {shlex.quote(str(repository))} --yes`.",
        )
    note("Written and trusted. Commit it to share it with your team." if wish.file else "Trusted.")
    return True


@app.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List the projects."""
    client = Client()
    show(
        client.get("projects"),
        as_json,
        lambda projects: (
            table(
                ((p["key"], p["name"], p["base"], _path(client, p)) for p in projects),
                ("KEY", "NAME", "BASE", "PATH"),
                whole=True,
            )
            or "No projects yet. Add one with `towline project add PATH`."
        ),
    )


@app.command()
@json_option
def overview(as_json: bool) -> None:
    """Show each project's counts, and what it has in progress."""

    def describe(summary: Json) -> str:
        tally = summary["tally"]
        counts = ", ".join(f"{n} {words(stage)}" for stage, n in tally["counts"].items() if n)
        cards = table(
            (f"  {c['key']}", words(c["work"]["status"]) if c["work"] else "", c["title"])
            for c in summary["in_progress"]
        )
        return f"{tally['project']}  {counts or 'no tickets'}\n{cards}".rstrip()

    show(list(Client().each("overview")), as_json, lambda every: "\n".join(map(describe, every)))


@app.command("show")
@click.argument("key", required=False)
@json_option
def show_project(key: str | None, as_json: bool) -> None:
    """Show a project's settings. By default, those of the one you are in."""
    client = Client()
    project = client.get(one_project(client, key, how=""))
    shown = {"key": project["key"], "path": _path(client, project), **project}
    show(project, as_json, lambda _: _settings(shown, (n for n in shown if n not in _NOT_SHOWN)))


@app.command("set")
@key_argument
@click.argument("settings", metavar="NAME=VALUE...", nargs=-1, required=True)
@json_option
def set_settings(key: str, settings: tuple[str, ...], as_json: bool) -> None:
    """Change settings, such as agent=codex or day_budget='$20'. An empty value resets one."""
    changes: Json = {name: value or None for name, value in pairs(settings).items()}
    project = Client().call("PATCH", f"projects/{segment(key)}", changes)
    show(project, as_json, lambda _: _settings(project, changes))


def project_here(client: Client, projects: list[Json]) -> Json | None:
    """The project whose repository holds the current folder."""
    from towline_runner.git.root import repository_root

    try:
        root = str(repository_root(Path.cwd()))
    except Refusal, FileNotFoundError:
        return None
    return next((project for project in projects if _path(client, project) == root), None)


def chosen_projects(client: Client, named: str | None) -> list[str]:
    """The one named, else the one here, else all."""
    if named:
        return [named]
    projects: list[Json] = client.get("projects")
    here = project_here(client, projects) if len(projects) > 1 else None
    return [project["key"] for project in ([here] if here else projects)]


def one_project(client: Client, named: str | None, how: str = " with --project") -> str:
    """Its path in the API."""
    keys = chosen_projects(client, named)
    if not keys:
        raise Refusal("no_project", "There is no project yet. Run `towline project add PATH`.")
    if len(keys) > 1:
        raise Refusal("no_project", f"Name the project{how}: {', '.join(keys)}.")
    return f"projects/{segment(keys[0])}"


def _path(client: Client, project: Json) -> str:
    elsewhere = "(not on this machine)" if project["checkouts"] else "(no repository)"
    return str(project["checkouts"].get(client.runner, elsewhere))


def _next_steps(project: Json) -> str:
    key = project["key"]
    return f"`towline ticket add` writes a ticket. `towline project show {key}` has the settings."


def _settings(project: Json, names: Iterable[str]) -> str:
    """Each value as `project set` takes it."""

    def written(value: object) -> str:
        return (
            "-" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
        )

    return table((name, written(project[name])) for name in names)
