"""Cline kanban, a Node program whose page saves the whole board at each change."""

import json
import shutil
import time
from contextlib import contextmanager
from uuid import uuid4

from websockets.sync.client import connect

from tests.bench.figures import BODY, TITLE
from tests.bench.peers.product import Product
from tests.support.repos import make_repository
from tests.support.scratch import Scratch

VERSION = "0.1.70"
SIZE = {"cols": 120, "rows": 40}


class Cline(Product):
    name = f"Cline kanban {VERSION}"
    health = "/manifest.json"
    notes = (
        "It creates or changes a ticket by saving the whole board, as its page does.",
        "Its start is two requests, for the worktree and the agent, and moves no card.",
        "It has no health route, so its first answer is a small file. It has no warm worktrees.",
    )

    def __init__(self, root, installed):
        super().__init__(Scratch(root))
        program = installed / f"cline-kanban-{VERSION}/node_modules/kanban/dist/cli.js"
        options = ["--host", "127.0.0.1", "--port", str(self.port), "--no-open"]
        self.command = [shutil.which("node"), program, *options]
        self.folder = make_repository(root / "first")
        self.scratch.env |= {
            "KANBAN_NO_AUTO_UPDATE": "1",
            "DO_NOT_TRACK": "1",
            "METADATA_SERVER_DETECTION": "none",
        }

    def browser_storage(self):
        return {"kanban.onboarding.dialog.shown": "true"}

    def _call(self, project, procedure, body):
        self.http.headers["x-kanban-workspace-id"] = project
        answer = json.loads(self.http("POST", f"trpc/{procedure}", body))["result"]["data"]
        assert answer.get("ok", True), answer
        return answer

    @contextmanager
    def _editing_cards(self, project):
        state = json.loads(self.read_board(project))["result"]["data"]
        yield state["board"]["columns"][0]["cards"]
        saved = {"board": state["board"], "sessions": state["sessions"]}
        self._call(project, "workspace.saveState", saved | {"expectedRevision": state["revision"]})

    def add_project(self, repository):
        return self._call("", "projects.add", {"path": str(repository)})["project"]["id"]

    def fill(self, project, count):
        times = dict.fromkeys(("createdAt", "updatedAt"), int(time.time() * 1000))
        card = {"title": TITLE, "prompt": BODY, "startInPlanMode": False, "baseRef": "main"} | times
        new = [card | {"id": uuid4().hex[:12]} for _ in range(count)]
        with self._editing_cards(project) as cards:
            cards += new
        return new[0]["id"]

    def create(self, project):
        return self.fill(project, 1)

    def rename(self, project, ticket, title):
        with self._editing_cards(project) as cards:
            next(card for card in cards if card["id"] == ticket)["title"] = title

    def read_board(self, project):
        self.http.headers["x-kanban-workspace-id"] = project
        return self.http("GET", "trpc/workspace.getState")

    def board_path(self, project):
        return f"/{project}"

    def start(self, project, ticket):
        task = {"taskId": ticket, "baseRef": "main"}
        self._call(project, "workspace.ensureWorktree", task)
        self._call(project, "runtime.startTaskSession", task | SIZE | {"prompt": BODY})

    start_with_hooks = start

    @contextmanager
    def terminal(self, project):
        self._call(project, "runtime.startShellSession", {"taskId": "sh", "baseRef": "main"} | SIZE)

        def socket(name):
            address = f"ws://127.0.0.1:{self.port}/api/terminal/{name}"
            query = f"taskId=sh&workspaceId={project}&clientId=bench"
            return connect(f"{address}?{query}", proxy=None, compression=None, max_queue=None)

        with socket("io") as io, socket("control") as control:
            while json.loads(control.recv(30))["type"] != "restore":
                pass
            control.send(json.dumps({"type": "restore_complete"}))
            yield _Terminal(io, control)


class _Terminal:
    def __init__(self, io, control):
        self._io, self._control, self.send = io, control, io.send

    def receive(self):
        chunk = self._io.recv(30, decode=False)
        self._control.send(json.dumps({"type": "output_ack", "bytes": len(chunk)}))
        return chunk.decode()
