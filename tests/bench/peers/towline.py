"""Towline, as `towline up` runs it."""

import json
from contextlib import contextmanager

from tests.bench.figures import Http
from tests.bench.peers.product import Product
from tests.support.terminals import Viewer, open_shell
from tests.support.towline import Towline
from tests.support.waiting import until


class Ours(Product):
    name = "Towline"
    notes = (
        "Its board, by API and on the page, is the first page of each column, with true counts.",
        "It syncs each write to disk before it answers.",
        "A viewer that falls 4 MB behind skips ahead. Skipped lines are not counted as throughput.",
        "Its hook ends once the keeper has the event, which reaches the server after that.",
    )

    def __init__(self, root):
        self.towline = Towline(root)
        super().__init__(self.towline)
        self.command = [self.towline.command, "up", "--no-browser", "--port", str(self.port)]

    def launched(self):
        self.towline.sign_in()
        self.towline.configure(slots=50)
        self.http = Http(self.towline)
        until(self.towline.runner_online)

    def browser_storage(self):
        return {"towline.token": self.towline.token}

    def add_project(self, repository):
        self.towline.add_project(repository, repository.name)
        return repository.name

    def create(self, project):
        return json.loads(self.http.create(project))["key"]

    def rename(self, project, ticket, title):
        self.http("PATCH", f"tickets/{ticket}", {"title": title})

    def read_board(self, project):
        return self.http("GET", f"projects/{project}/board")

    def board_path(self, project):
        return f"/p/{project}"

    def start(self, project, ticket):
        self.http("POST", f"tickets/{ticket}/start", {"agent": "claude"})

    def start_with_hooks(self, project, ticket):
        self.http("POST", f"tickets/{ticket}/start", {"agent": "claude", "mode": "terminal"})

    def warm_up(self, project):
        def ready():
            used = {one["attempt"]["worktree"] for one in self.towline.get("worktrees")["items"]}
            states = self.towline.get("runners")[0]["warm"]
            return {warm["path"] for warm in states if warm["project"] == project} - used - {None}

        self.towline.cli("project", "set", project, "warm_worktree=true")
        until(ready, timeout=120)

    @contextmanager
    def terminal(self, project):
        self.start(project, key := self.create(project))
        until(lambda: self.towline.attempt(key)["worktree"])
        session = open_shell(self.towline, key)
        with Viewer(self.towline, session, direct=True, size=(40, 120)) as viewer:
            yield Terminal(viewer)


class Terminal:
    def __init__(self, viewer):
        # Keys that come before the first screen are dropped.
        viewer.until(lambda: viewer.live)
        self._viewer, self.send = viewer, viewer.enter

    def receive(self):
        return "".join(output["text"] for output in self._viewer.receive())
