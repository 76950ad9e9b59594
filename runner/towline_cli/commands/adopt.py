"""Switching from agtx, PurePoint or PDT. Nothing that exists is changed, theirs or ours."""

import json
import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from towline_cli.client import Client
from towline_cli.commands.exchange import plan_import
from towline_cli.commands.project import register
from towline_cli.commands.recipe_files import once_judged, read_anew
from towline_cli.output import Json, json_option, plural, show
from towline_runner.errors import Refusal
from towline_runner.home import expand

if TYPE_CHECKING:
    from towline_cli.adopting.findings import Findings

app = click.Group()


@app.command()
@click.argument("path", default=".")
@click.option("--key", metavar="APP", help="For the project, if it is not one yet.")
@click.option("--dry-run", is_flag=True, help="Say what it would do, and change nothing.")
@json_option
def adopt(path: str, key: str | None, dry_run: bool, as_json: bool) -> None:
    """Read a repository's .agtx/, .pu/ or .pdt/project.toml, and write the Towline equivalent.

    It adds the project if need be, overwrites nothing, and lists what it could not carry over.
    """
    from towline_cli.adopting import agtx, findings, pdt, purepoint
    from towline_runner.git.root import repository_root

    root = repository_root(expand(path))
    marks = {"PDT": ".pdt/project.toml", "agtx": ".agtx", "PurePoint": ".pu"}
    if not (tools := [tool for tool, mark in marks.items() if (root / mark).exists()]):
        advice = "`towline project add` sets a repository up afresh."
        raise Refusal("not_found", f"{root} has no .agtx/, .pu/ or .pdt/project.toml. {advice}")
    client, found = Client(), findings.Findings(root)
    if "PDT" in tools:
        pdt.read_pdt(found)
    if "agtx" in tools:
        agtx.read_agtx(found)
    if "PurePoint" in tools:
        purepoint.read_purepoint(found, client.home)
    adoption = _Adoption(client, found, dry_run)
    adoption.carry_out(key)
    outcome = {"from": tools, "dry_run": dry_run, "done": adoption.done, "left": found.left}
    show(outcome | {"next": adoption.next}, as_json, _describe)


@dataclass
class _Adoption:
    client: Client
    found: Findings
    dry_run: bool
    done: list[str] = field(default_factory=list)
    next: list[str] = field(default_factory=list)

    def carry_out(self, key: str | None) -> None:
        project = self._project(key)
        self._write_project_file()
        for path, data in self.found.files.items():
            self._write(path, data)
        if project and not self.dry_run:
            read_anew(self.client, project["key"], self.client.runner)
        self._set(project)
        self._import(project)
        if project and not self.dry_run:
            self._find_what_waits(project["key"])

    def _project(self, key: str | None) -> Json | None:
        client, root = self.client, self.found.repository
        for project in client.get("projects"):
            if project["checkouts"].get(client.runner) == str(root):
                return dict(project)
        base = self.found.settings.pop("base", None)
        project = None if self.dry_run else register(client, root, key=key, base=base)
        self.done.append(f"Add the project {project['key'] if project else key or root.name}")
        return project

    def _write_project_file(self) -> None:
        import tomlkit

        from towline_runner.project.reading import PROJECT_FILE

        found = self.found
        if not os.path.lexists(path := found.repository / PROJECT_FILE):
            if found.table:
                self._write(path, tomlkit.dumps(found.table).encode())
            return
        ours = found.read_toml(path)
        if lacking := {k: v for k, v in found.table.items() if not _holds(ours.get(k), v)}:
            found.leave(path, f"It exists. To carry the rest over, add:\n{tomlkit.dumps(lacking)}")

    def _write(self, path: Path, data: bytes) -> None:
        found = self.found
        if os.path.lexists(path):
            if not path.is_file() or path.read_bytes() != data:
                found.leave(path, "It exists and differs, so it stays as it is.")
        elif path.is_relative_to(found.repository) and path.resolve() != path:
            found.leave(path, "It would lie behind a link.")
        else:
            if not self.dry_run:
                _create(path, data)
            self.done.append(f"Write {found.shown(path)}")

    def _set(self, project: Json | None) -> None:
        """Only what is still at its default."""
        key = project["key"] if project else ""
        workflow = f"workflows/{key}.playbooks"
        inputs = self.client.get(workflow)["inputs"] if key and self.found.phase_agents else {}
        for name, value in (self.found.settings | self.found.phase_agents).items():
            is_input = name in self.found.phase_agents
            now = (inputs if is_input else project or {}).get(name)
            if now not in (None, "", "auto", value):
                self.found.left.append(f"{name} = {value}: The project has {now} already.")
            elif now != value:
                try:
                    if not self.dry_run:
                        change: Json = {"inputs": {name: value}} if is_input else {name: value}
                        self.client.call(
                            "PATCH", workflow if is_input else f"projects/{key}", change
                        )
                    self.done.append(f"Set {name} to {value}")
                except Refusal as refusal:
                    self.found.left.append(f"{name} = {value}: {refusal.message}")

    def _import(self, project: Json | None) -> None:
        count = len(tickets := self.found.tickets)
        if project and tickets:
            stage = "ready" if project["auto_start"] else "todo"  # So that none starts by itself.
            data = json.dumps([one | {"stage": stage} for one in tickets]).encode()
            plan, carry_out = plan_import(
                self.client, f"projects/{project['key']}", "agtx.json", data
            )
            if (count := plan["new"]) and not self.dry_run:
                self.found.left += carry_out()["notes"]
        if count:
            self.done.append(f"Make {plural(count, 'ticket')} of agtx's open tasks")

    def _find_what_waits(self, key: str) -> None:
        from towline_runner.project.reading import read_project
        from towline_runner.trust.store import TrustStore

        root = self.found.repository
        file = read_project(root)
        if file and TrustStore(self.client.home).untrusted(file.claims(root)):
            trust = shlex.join(["towline", "trust", str(root)])
            self.next.append(f"`{trust}` shows the commands. None runs until you trust it.")
        recipes = once_judged(self.client, "definitions", project=key, runner=self.client.runner)
        if names := ", ".join(one["name"] for one in recipes if one["proposal"]):
            self.next.append(f"Turn these off in PurePoint, and accept them in the Inbox: {names}.")
        self.next += [f"Mend {one['path']}: {one['problem']}" for one in recipes if one["problem"]]


def _create(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)
    except OSError as error:
        raise Refusal("file_error", f"{path} was not written: {error.strerror}.") from error


def _holds(ours: object, theirs: object) -> bool:
    if isinstance(ours, list) and isinstance(theirs, list):
        return all(one in ours for one in theirs)
    return ours == theirs


def _describe(outcome: Json) -> str:
    parts = {
        "It would:" if outcome["dry_run"] else "Done:": outcome["done"],
        "Not carried over:": outcome["left"],
        "Next:": outcome["next"],
    }
    listed = (
        "\n  ".join([heading, *(line.rstrip().replace("\n", "\n    ") for line in lines)])
        for heading, lines in parts.items()
        if lines
    )
    nothing = "" if outcome["done"] else " There is nothing new to carry over."
    return "\n\n".join([f"Read the files of {' and '.join(outcome['from'])}.{nothing}", *listed])
