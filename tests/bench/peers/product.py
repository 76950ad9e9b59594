"""What the measures ask of a product."""

import shutil
import signal
import subprocess
import time
from contextlib import suppress

from tests.bench.figures import Connection
from tests.bench.peers import stand_in
from tests.support.ports import free_port


class Product:
    """A measure leaves out a product that lacks a method which it needs. These are:

    add_project(repository)        gives the project
    create(project)                gives the ticket
    rename(project, ticket, title)
    read_board(project)            gives the answer's bytes
    board_path(project)            the address of its page
    start(project, ticket)         has Claude Code work on it, in a new worktree
    start_with_hooks(project, ticket)
    warm_up(project)               returns once the next start has its worktree ready
    terminal(project)              a context with a shell, which has `send` and `receive`

    Of `create`, `rename` and `read_board` only the last request is timed, so that making its JSON
    and reading the answer's cost a product nothing.
    """

    name: str
    command: list
    health = "health"
    """A path that is cheap to answer."""
    notes = ()
    """Where it cannot be measured as the others are."""

    def __init__(self, scratch):
        self.scratch, self.port, self.server = scratch, free_port(), None
        self.url, self.http = f"http://127.0.0.1:{self.port}", Connection(self.port)
        self.folder = scratch.root
        scratch.env["SHELL"] = shutil.which("bash")
        stand_in.install(scratch.root)

    def fill(self, project, count):
        """Gives the first ticket."""
        tickets = [self.create(project) for _ in range(count)]
        return tickets[0]

    def browser_storage(self):
        """What a returning user has in localStorage."""
        return {}

    def launch(self):
        """Gives the milliseconds from starting its command to its first answer."""
        log, began = self.scratch.root / "server.log", time.perf_counter()
        with log.open("w") as output:
            self.server = subprocess.Popen(
                self.command,
                env=self.scratch.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        while not self._answers():
            assert self.server.poll() is None, log.read_text()
            time.sleep(0.002)
        took = time.perf_counter() - began
        self.launched()
        return took * 1000

    def launched(self):
        """Returns once it can be used."""

    def stop(self):
        if self.server:
            self.server.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                self.server.wait(10)
            self.scratch.kill_everything()
            self.server.wait()
        self.server = None

    def _answers(self):
        with suppress(ConnectionError):
            self.http.connect()
            self.http("GET", self.health)
            return True
        return False
