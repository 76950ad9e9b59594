"""Adding a project, its settings, and its playbook."""

from pathlib import Path

from towline_cli.board.desk import Desk
from towline_cli.board.fields import Line, Paragraphs, Pick
from towline_cli.board.form import Form
from towline_cli.board.offers import (
    MODES,
    PERMISSIONS,
    STRATEGIES,
    pick,
    pick_agent,
    pick_persona,
    pick_playbook,
)
from towline_cli.client import segment, ticket_path
from towline_cli.output import Json
from towline_runner.git.root import repository_root
from towline_runner.home import expand


class AddProjectForm(Form):
    verb = "add"

    def __init__(self, desk: Desk) -> None:
        super().__init__(
            desk,
            "Add a project",
            path=("Repository", Line(str(Path.cwd()))),
            key=("Key", Line(hint="As APP in APP-12. Default: from its name")),
        )

    async def submit(self) -> None:
        """By the command, which allows it on this machine and asks what to trust."""
        path, key = self.values["path"].strip(), self.values["key"].strip()
        repository_root(expand(path).resolve())
        options = [f"--key={key}"] if key else []
        self.desk.run_command("project", "add", *options, "--", path, asks=True)
        self.desk.show_project(None)


class SettingsForm(Form):
    def __init__(self, desk: Desk, project: Json) -> None:
        switch = {False: "Off", True: "On"}
        super().__init__(
            desk,
            f"Settings of {project['key']}",
            name=("Name", Line()),
            base=("Base branch", Line()),
            agent=("Agent", pick_agent(desk, "The default")),
            mode=("Mode", pick(MODES, "The agent's own")),
            model=("Model", Line(hint="The agent's own")),
            permissions=("Permissions", pick(PERMISSIONS)),
            persona=("Persona", pick_persona(desk)),
            fallback_agent=("Fallback agent", pick_agent(desk, "None")),
            ticket_budget=("Budget, a ticket", Line(hint="None")),
            day_budget=("Budget, a day", Line(hint="None")),
            warm_worktree=("Warm worktree", pick(switch)),
            auto_start=("Auto-start", pick(switch)),
            pipeline=("Pipeline", pick(switch)),
            playbook=("Playbook", pick_playbook(desk, project["key"], None)),
            merge=("Merge strategy", pick(STRATEGIES)),
            forge=("Merges", pick({"auto": "By pull request, once signed in", "local": "Locally"})),
            auto_merge=("Forge auto-merge", pick(switch)),
            who_merges=(
                "Who may merge",
                pick({"anyone": "Workflows too", "people": "People only"}),
            ),
            approvals=("Approvals needed", Line()),
            green_tests=("Tests must pass", pick(switch)),
            agent_tickets=(
                "Agents' tickets",
                pick({"propose": "Are proposed", "add": "Are added"}),
            ),
            pm=("The PM", pick({"asks": "Asks first", "acts": "Acts by itself"})),
            done_days=("Days in Done", Line(hint="0 is for ever")),
            instructions=("Instructions", Paragraphs("Told to each of its agents")),
        )
        self._project = project

    async def prepare(self) -> None:
        for name, field in self.fields.items():
            value = self._project[name]
            as_text = "" if value is None else str(value)
            self.fill(**{name: value if isinstance(field, Pick) else as_text})

    async def submit(self) -> str | None:
        changes = {
            name: None if value == "" and isinstance(self.fields[name], Line) else value
            for name, value in self.changes.items()
        }
        if not changes:
            return None
        await self.desk.api.call("PATCH", f"projects/{segment(self._project['key'])}", changes)
        return f"Saved the settings of {self._project['key']}."


class PlaybookForm(Form):
    waits_for_values = True

    def __init__(self, desk: Desk, project: Json, ticket: str | None) -> None:
        key = project["key"]
        fields = {ticket_path(ticket): (ticket, pick_playbook(desk, key))} if ticket else {}
        fields[f"projects/{segment(key)}"] = ("The project", pick_playbook(desk, key, None))
        super().__init__(desk, "Playbook", **fields)
        self.explain("It applies from a ticket's next start.")

    async def prepare(self) -> None:
        """Each field is named by the path of what it changes."""
        self.fill(**{path: (await self.desk.api.get(path))["playbook"] for path in self.fields})

    async def submit(self) -> None:
        for path, playbook in self.changes.items():
            await self.desk.api.call("PATCH", path, {"playbook": playbook})
