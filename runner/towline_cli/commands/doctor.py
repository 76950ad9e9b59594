"""Checks what Towline needs, and says how to mend each thing."""

import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from towline_cli.client import Client, Progress
from towline_cli.commands import remote, service
from towline_cli.commands.worktree import describe_warm
from towline_cli.output import Json, json_option, show, table
from towline_infra.local.service.record import installed
from towline_runner.errors import Refusal
from towline_runner.home import Home

app = click.Group()


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    needed: bool = True


@app.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the server, its data, the runner, git and the agents."""
    home = Home.find()
    checks = [*_check_server(), *_check_data(home), *_check_service(home), *_check_machine(home)]

    def mark(check: Check) -> str:
        return "ok" if check.ok else "FAIL" if check.needed else "-"

    rows = [(mark(check), check.name, check.detail) for check in checks]
    show(
        [check._asdict() for check in checks],
        as_json,
        lambda _: table(rows, ("STATUS", "CHECK", "DETAIL"), whole=True),
    )
    if failed := [check.name for check in checks if check.needed and not check.ok]:
        raise Refusal("unhealthy", f"These need mending: {', '.join(failed)}.")


def _check_server() -> Iterator[Check]:
    try:
        client = Client(start=False)
        if (me := client.get("me"))["is_importing"]:
            raise Refusal("import_under_way", me["notice"])
        runners, projects = _settled_runners(client), client.get("projects")
    except Refusal as refusal:
        yield Check("server", False, refusal.message)
        return
    yield Check("server", True, f"{client.url}, with its data in {client.home.root}")
    for runner in runners:
        online = f"{runner['name']}, with {runner['slots']} slots"
        ours = installed(client.home)
        start = (
            "Run `towline service restart`"
            if ours and ours.server_name == client.home.server_name
            else "Run `towline runner`"
            if client.home.server_name
            else "Run `towline down`, then `towline up`"
        )
        offline = f"Offline. {start}, and see {client.home.logs / 'runner.log'}."
        yield Check("runner", runner["online"], online if runner["online"] else offline)
        for warm in runner["warm"] if runner["online"] else ():
            is_ok = warm["status"] != "unavailable"
            yield Check(f"warm worktree {warm['project']}", is_ok, describe_warm(warm), False)
    for project in projects:
        if path := project["checkouts"].get(client.runner):
            there = Path(path).is_dir()
            move = f"towline project add PATH --key {project['key']} --moved"
            gone = f"{path} is gone. Put it back, or name its new place with `{move}`."
            yield Check(f"project {project['key']}", there, path if there else gone, False)


def _check_data(home: Home) -> Iterator[Check]:
    from towline_infra.local.backups import listed
    from towline_infra.local.database import check_blobs, check_database
    from towline_runner.ledger.file import check_ledger

    checks = {"ledger": (home.ledger, partial(check_ledger, home.ledger))}
    if not home.server_name:
        checks = {"database": (home.database, partial(check_database, home)), **checks}
    for name, (path, check) in checks.items():
        try:
            check(thorough=True)
            if name == "database" and path.exists():
                check_blobs(home)
        except Refusal as refusal:
            yield Check(name, False, refusal.message)
        else:
            yield Check(name, True, f"{path} is sound" if path.exists() else "Not made yet")
    if not home.server_name and (made := listed(home)):
        newest = time.strftime("%F %H:%M", time.localtime(made[0].made_at))
        yield Check("backups", True, f"{len(made)}, the newest of {newest}")


def _check_service(home: Home) -> Iterator[Check]:
    if installed(home):
        try:
            now = service.report(home)
            yield Check("service", now["running"], service.describe(now), not now["url"])
        except Refusal as refusal:
            yield Check("service", False, refusal.message)
    for address in remote.report(home):
        problem = address["problem"]
        yield Check("remote", problem is None, problem or address["url"], False)


def _settled_runners(client: Client) -> list[Json]:
    """Gives a runner that has only just been launched the time to report."""
    progress = Progress()
    while True:
        runners: list[Json] = [one for one in client.get("runners") if one["id"] == client.runner]
        if all(runner["expected_until"] < time.time() for runner in runners):
            return runners
        progress.pause()


def _check_machine(home: Home) -> Iterator[Check]:
    from towline_runner.agents.catalog import list_agents
    from towline_runner.agents.search_path import ask_the_shell, search_path
    from towline_runner.git.repository import git_problem
    from towline_runner.machine.settings import read_settings

    problem = git_problem()
    yield Check("git", problem is None, problem or "Recent enough")
    if home.machine_settings.exists():
        try:
            read_settings(home)
            yield Check("settings", True, str(home.machine_settings))
        except Refusal as refusal:
            yield Check("settings", False, refusal.message)
    ask_the_shell()
    yield Check("looked in", True, os.pathsep.join(search_path()))
    agents = list_agents(home)
    if all(agent.problem for agent in agents):
        yield Check("agents", False, "None is ready. Any one of those below will do.")
    for agent in agents:
        ready = f"Ready, as a {' or a '.join(agent.modes)}{'' if agent.tried else '; untried'}"
        yield Check(f"agent {agent.name}", not agent.problem, agent.problem or ready, False)
