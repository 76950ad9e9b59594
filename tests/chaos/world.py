"""A server, two machines with a runner each, and their repositories.

APP is cloned on both machines, which push to one remote, and its agent holds conversations. LOC is
on the first machine alone, where it merges into a checkout, and its agent is a plain program.
"""

import json
import socket
from contextlib import ExitStack, contextmanager, suppress

import httpx2
import psutil

from tests.chaos.link import Link
from tests.chaos.machines import Machine
from tests.support.ports import free_port
from tests.support.repos import clone, git, make_repository, write_files
from tests.support.stack import running_stack
from tests.support.waiting import until

_TEST = '[[test]]\nname = "unit"\ncommand = "! ls broken"\n'
_FILES = {"shared.txt": "first\n", "mine.txt": "committed\n", ".towline/project.toml": _TEST}
WARM_PROJECT = "APP"
USERS_FILES = {"mine.txt": "edited, and not committed\n", "untracked.txt": "never added\n"}


class World:
    def __init__(self, folder):
        self.folder = folder
        self.server = self.stack = None
        """The laptop's machine, or else the stack."""
        self.runners, self.links, self.checkouts = [], {}, []
        self.bases = {}
        """The repository whose main has the last word, by project."""
        for name in ("titles", "locks"):
            (folder / name).mkdir()
        (folder / "diary").touch()
        self._entries, self._read = [], 0

    @property
    def machines(self):
        return [*filter(None, [self.server]), *self.runners]

    def diary(self):
        """What the agents have done so far. For one thread only."""
        with (self.folder / "diary").open("rb") as file:
            file.seek(self._read)
            whole = file.read().rpartition(b"\n")[0]
        self._read += len(whole) + bool(whole)
        self._entries += map(json.loads, whole.splitlines())
        return self._entries

    def get(self, path, **query):
        return self.api.get(path, params=query or None).raise_for_status().json()

    def each(self, path, **query):
        while True:
            page = self.get(path, **query)
            yield from page["items"]
            if not page["next"]:
                return
            query["after"] = page["next"]

    def post(self, path, /, **body):
        return self.api.post(path, json=body).raise_for_status().json()

    def client(self, url):
        headers = {"Authorization": f"Bearer {self.token}"}
        options = {"timeout": 40, "verify": False, "trust_env": False, "follow_redirects": True}
        return httpx2.Client(base_url=f"{url}/api", headers=headers, **options)

    def invocations(self):
        """The processes in which the emulator runs the functions."""
        found = []
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "AWS_LAMBDA_FUNCTION_NAME" in process.environ():
                    found.append(process)
        return found


@contextmanager
def built_world(folder, *, hosted, flaw, keep):
    world = World(folder)
    with ExitStack() as stack:

        def machine(name):
            made = Machine(folder, name, flaw)
            stack.callback(lambda: made.unmount(folder if keep() else None))
            return made

        if hosted:
            (folder / "stack").mkdir()
            world.stack = stack.enter_context(running_stack(folder / "stack"))
            url, world.token = world.stack.url, world.stack.owner_token("chaos")
        else:
            world.server = machine("server")
            url, world.token = _serve(world.server)
        world.api = stack.enter_context(world.client(url))
        for name in ("person", "one", "two"):
            world.links[name] = stack.enter_context(Link(httpx2.URL(url).port))
        world.runners = [machine("one"), machine("two")]
        for one in world.runners:
            one.log_in(world.links[one.name].url, lambda c: world.post(f"pairings/{c}/approve"))
            one.install_agents(folder)
            one.start("runner")
        until(lambda: sum(runner["online"] for runner in world.get("runners")) == 2, 60)
        _add_projects(world)
        yield world


def _serve(machine):
    port = free_port()
    machine.start("up", "--no-browser", "--no-runner", "--port", str(port))
    until(lambda: "Ctrl-C" in machine.output.read_text(), 60)
    socket.create_connection(("127.0.0.1", port)).close()
    return f"http://127.0.0.1:{port}", json.loads((machine.home / "login.json").read_text())[
        "token"
    ]


def _add_projects(world):
    pushing = _FILES | {".towline/project.toml": f"{_TEST}\n[push]\n"}
    first = make_repository(world.folder / "first", pushing)
    git(first, "clone", "--quiet", "--bare", first, remote := world.folder / "remote.git")
    local = make_repository(world.runners[0].root / "loc", _FILES)
    world.bases = {"APP": remote, "LOC": local}
    world.checkouts = [(one, "APP", clone(remote, one.root / "app")) for one in world.runners]
    for *_, checkout in world.checkouts:
        # The remote's end of a push is none of the machine's processes, and outlasts its power.
        git(checkout, "config", "remote.origin.receivepack", "env -u HOME git-receive-pack")
    world.checkouts.append((world.runners[0], "LOC", local))
    for machine, key, checkout in world.checkouts:
        write_files(checkout, USERS_FILES)
        machine.cli("project", "add", checkout, "--key", key)
        machine.cli("trust", checkout, "--yes")
    for key, agent, at_once in (("APP", "claude", 6), ("LOC", "plain", 3)):
        pace = {"delay": "0s", "max_running": at_once, "max_awaiting": 100}
        world.api.patch(f"workflows/{key}.pickup", json={"inputs": pace}).raise_for_status()
        settings = {"agent": agent, "auto_start": True, "pipeline": True}
        settings["warm_worktree"] = key == WARM_PROJECT
        world.api.patch(f"projects/{key}", json=settings).raise_for_status()
