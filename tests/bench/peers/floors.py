"""What no program of Towline's make can go below."""

import itertools
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import psutil
from websockets.sync.client import connect

from tests.bench.figures import BODY, TITLE, median_ms
from tests.bench.peers.product import Product
from tests.support.repos import git
from tests.support.scratch import Scratch


class BareApi(Product):
    """It takes its turn among the products, in the measures that it can."""

    name = "Bare FastAPI"

    def __init__(self, root):
        super().__init__(Scratch(root))
        self.command = [
            sys.executable,
            "-P",
            Path(__file__).with_name("bare_api.py"),
            str(self.port),
        ]
        self._folders = (self.scratch.root / f"worktree-{n}" for n in itertools.count())
        self._warm = None

    def create(self, project):
        self.http("POST", "tickets", {"title": TITLE, "body": BODY})

    def start(self, project, ticket):
        folder, self._warm = self._warm, None
        if folder:
            command = ["-C", str(folder), "switch", "--quiet", "--create", folder.name]
        else:
            folder = next(self._folders)
            command = ["-C", str(project), "worktree", "add", "--quiet", str(folder)]
        self.http("POST", "start", {"git": command, "folder": str(folder)})

    def warm_up(self, project):
        self._warm = next(self._folders)
        git(project, "worktree", "add", "--detach", self._warm)

    @contextmanager
    def terminal(self, project, apart=False):
        url = f"ws://127.0.0.1:{self.port}/terminal?apart={apart}"
        with connect(url, proxy=None, compression=None) as ws:
            yield SimpleNamespace(send=ws.send, receive=lambda: ws.recv(30).decode())

    def board_path(self, project):
        return f"/?title={quote(TITLE)}"

    def add_project(self, repository):
        return repository

    def fill(self, project, count):
        return None


def libraries_mib(bare):
    """The bare API, and a runner that has only imported its libraries."""
    names = "asyncio, sqlite3, psutil, pydantic.main, websockets.asyncio.client"
    command = [sys.executable, "-uc", f"import sys, {names}; print(); sys.stdin.read()"]
    bare.launch()
    with ExitStack() as stack:
        stack.callback(bare.stop)
        runner = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        stack.enter_context(runner).stdout.readline()
        processes = (bare.server, runner)
        return sum(psutil.Process(one.pid).memory_full_info().pss for one in processes) / 2**20


def python_start():
    return median_ms(lambda: subprocess.run([sys.executable, "-c", ""], check=True), 15)
