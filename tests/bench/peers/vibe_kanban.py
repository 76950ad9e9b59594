"""vibe-kanban, one Rust binary."""

import json

from tests.bench.figures import BODY, TITLE
from tests.bench.peers.product import Product
from tests.support.repos import write_files
from tests.support.scratch import Scratch

VERSION = "0.0.71"
CLAUDE = {"executor": "CLAUDE_CODE"}
# Past its welcome, with analytics and sounds off.
CONFIG = {
    "config_version": "v6",
    "theme": "SYSTEM",
    "executor_profile": CLAUDE,
    "disclaimer_acknowledged": True,
    "onboarding_acknowledged": True,
    "github_login_acknowledged": True,
    "telemetry_acknowledged": True,
    "analytics_enabled": False,
    "notifications": {"sound_enabled": False, "push_enabled": False, "sound_file": "COW_MOOING"},
    "editor": {"editor_type": "VS_CODE"},
    "github": {"default_pr_base": "main"},
    "last_app_version": VERSION,
    "show_release_notes": False,
}


class VibeKanban(Product):
    name = f"vibe-kanban {VERSION}"
    notes = (
        "It has no terminal, no hooks and no warm worktrees.",
        "It is launched as its binary, and the stand-in takes the place of npx, so Node is in "
        "neither its launch nor its start.",
    )

    def __init__(self, root, installed):
        super().__init__(Scratch(root))
        self.command = [installed / f"vibe-kanban-{VERSION}/vibe-kanban"]
        self.scratch.env |= {"HOST": "127.0.0.1", "PORT": str(self.port), "BROWSER": "true"}
        write_files(root / "home", {".local/share/vibe-kanban/config.json": json.dumps(CONFIG)})

    def _call(self, method, path, body):
        answer = json.loads(self.http(method, path, body))
        assert answer["success"], answer
        return answer["data"]["id"]

    def add_project(self, repository):
        body = {"name": repository.name, "git_repo_path": str(repository)}
        return self._call("POST", "projects", body | {"use_existing_repo": True})

    def create(self, project):
        body = {"project_id": project, "title": TITLE, "description": BODY}
        return self._call("POST", "tasks", body)

    def rename(self, project, ticket, title):
        self._call("PUT", f"tasks/{ticket}", {"title": title})

    def read_board(self, project):
        return self.http("GET", f"tasks?project_id={project}")

    def board_path(self, project):
        return f"/projects/{project}/tasks"

    def start(self, project, ticket):
        body = {"task_id": ticket, "executor_profile_id": CLAUDE, "base_branch": "main"}
        self._call("POST", "task-attempts", body)
