"""A real Towline on a scratch folder, driven as a user would: by its command and over HTTP."""

import json
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil

from tests.support.ports import free_port
from tests.support.scratch import Scratch
from tests.support.waiting import until

COMMAND = Path(sys.executable).parent / "towline"


class Towline(Scratch):
    def __init__(self, root, command=COMMAND, fork=None):
        super().__init__(root)
        self._fork = fork
        self.home = root / "data"
        self.command = command
        self.server = None
        self.port = 0
        self._runners = []
        (self.home / "agents").mkdir(parents=True, exist_ok=True)
        self.env |= {
            "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
            "TOWLINE_HOME": str(self.home),
        }

    @property
    def base(self):
        """Where this machine's files for the server that it uses now are."""
        current = self.home / "current"
        name = current.read_text() if current.exists() else ""
        return self.home / "servers" / name if name else self.home

    # Processes

    def up(self, *options, wait=True):
        """Start the server, on the same port as before, and wait for it and its runner."""
        port = self.port or free_port()
        command = [self.command, "up", "--no-browser", "--port", str(port), *options]
        self.server, log = self._launch(command, "up.log"), self.root / "up.log"
        until(lambda: "Ctrl-C" in log.read_text() or self.server.poll() is not None)
        assert self.server.poll() is None, log.read_text()
        self.sign_in()
        if wait and "--no-runner" not in options:
            until(self.runner_online)
        return self

    def sign_in(self):
        login = json.loads((self.home / "login.json").read_text())
        self.url, self.port = login["url"], httpx2.URL(login["url"]).port
        self.use_token(login["token"])

    def down(self, how=signal.SIGINT):
        """Returns all that the server printed."""
        self.server.send_signal(how)
        self.server.wait(30)
        return (self.root / "up.log").read_text()

    def _launch(self, command, log):
        # These variables are read as Python starts.
        starts_plainly = not {"PYTHONPATH", "PYTHONPROFILEIMPORTTIME", "TZ"} & set(self.env)
        with (self.root / log).open("w") as output:
            if self._fork and command[0] == COMMAND and starts_plainly:
                return self._fork(command, self.env, self.root, output)
            return subprocess.Popen(
                command,
                env=self.env,
                cwd=self.root,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )

    def start_runner(self, through=None, wait=True):
        """A runner by itself, beside `up("--no-runner")`, optionally through another address."""
        if through:
            path = self.base / "runner/login.json"
            path.write_text(json.dumps(json.loads(path.read_text()) | {"url": through}))
        log = f"runner-{len(self._runners)}.log"
        self._runners.append(self._launch([self.command, "runner"], log))
        if wait:
            until(self.runner_online)
        return self._runners[-1]

    def runner_online(self):
        return self.get("runners")[0]["online"]

    def runner_process(self):
        (child,) = psutil.Process(self.server.pid).children()
        return child

    def processes_named(self, name):
        return {p for p in self.processes() if _arguments(p)[:1] == [name]}

    def processes_running(self, module):
        return [p for p in self.processes() if module in _arguments(p)]

    def keeper_process(self):
        (keeper,) = until(lambda: self.processes_running("towline_runner.keeper"))
        return keeper

    def agent_processes(self):
        return [p for p in self.processes() if _session_of(p)]

    def command_lines(self):
        return [" ".join(_arguments(p)) for p in self.processes()]

    def kill_everything(self):
        super().kill_everything()
        for child in (self.server, *self._runners):
            if child:
                child.wait()

    # The command and the API

    def use_token(self, token):
        self.token = token
        self.api = httpx2.Client(
            base_url=f"{self.url}/api",
            headers={"Authorization": f"Bearer {token}"},
            timeout=30,
            follow_redirects=True,
            verify=False,
            trust_env=False,
        )

    def run(self, *arguments, cwd=None, **options):
        return subprocess.run(
            [self.command, *map(str, arguments)],
            env=self.env,
            cwd=cwd or self.root,
            capture_output=True,
            text=True,
            timeout=90,
            **{"input": ""} | options,
        )

    def cli(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options))

    def fails(self, *arguments, **options):
        """Returns what a command that must fail says on standard error."""
        result = self.run(*arguments, **options)
        assert result.returncode != 0, result.stdout
        assert "Traceback" not in result.stderr, result.stderr
        return result.stderr

    def get(self, path):
        return self.api.get(path).raise_for_status().json()

    def post(self, path, /, **body):
        return self.api.post(path, json=body).raise_for_status().json()

    # Shorthand

    def socket_url(self):
        address = httpx2.URL(self.url).join(self.post("socket-tickets")["url"])
        return str(address.copy_with(scheme="ws"))

    def add_project(self, repository, key="APP"):
        job = self.post("projects", path=str(repository), key=key)
        until(lambda: self.get(f"jobs/{job['id']}")["state"] != "pending")
        assert self.get(f"jobs/{job['id']}")["failure"] is None

    def add_ticket(self, title="A ticket", body="", project="APP"):
        return self.post(f"projects/{project}/tickets", title=title, body=body)["key"]

    def add_agent(self, name, script):
        """A stand-in agent: a shell script. In it, `await NAME` blocks until `release(NAME)`."""
        gates = shlex.quote(str(self.root))
        path = self.root / f"{name}.sh"
        path.write_text(
            f'await() {{ until [ -e {gates}/"$1" ]; do sleep 0.02; done; }}\n{script}\n'
        )
        (self.home / f"agents/{name}.toml").write_text(f"command = {json.dumps(['sh', str(path)])}")
        return name

    def add_program(self, name, module, *arguments):
        """A stand-in for one of the machine's tools, from a file beside this one."""
        command = shlex.join(
            [sys.executable, "-P", str(Path(__file__).with_name(module)), *arguments]
        )
        (self.root / "bin" / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (self.root / "bin" / name).chmod(0o755)

    def release(self, gate):
        (self.root / gate).touch()

    def configure(self, **settings):
        """Set lines of the machine's runner.toml."""
        path = self.base / "runner.toml"
        kept = [
            line for line in path.read_text().splitlines() if line.split(" ")[0] not in settings
        ]
        path.write_text(
            "\n".join([*(f"{k} = {json.dumps(v)}" for k, v in settings.items()), *kept])
        )

    def attempt(self, key):
        return self.get(f"tickets/{key}")["attempt"]

    def worktree(self, key):
        return Path(self.attempt(key)["worktree"])

    def reach(self, key, status):
        """Wait until the ticket's attempt has that status."""
        try:
            until(lambda: self.attempt(key)["status"] == status)
        except AssertionError:
            raise AssertionError(f"{key} is not {status}: {self.attempt(key)}") from None
        return self.attempt(key)

    def work_on(self, script, title="A ticket"):
        """A new ticket, taken to review by a stand-in agent that runs the script."""
        key = self.add_ticket(title)
        self.post(f"tickets/{key}/start", agent=self.add_agent(key, script))
        self.reach(key, "review")
        return key

    def entries(self, key):
        """The transcript as (kind, text) pairs, oldest first."""
        return [(entry["kind"], entry["text"]) for entry in self.json("logs", key)["entries"]]


def _session_of(process):
    with suppress(psutil.Error):
        return process.environ().get("TOWLINE_SESSION")
    return None


def _arguments(process):
    with suppress(psutil.Error):
        return process.cmdline()
    return []
