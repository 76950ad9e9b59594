"""Starts `towline up` and `towline runner` as forks of a process that has done their imports.

Importing is two thirds of a short end-to-end test's CPU time. A fork runs the same `main` with its
own arguments, folder, output and environment, and is signalled and killed like any other process.
"""

import gc
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

AVAILABLE = Path("/proc/self/mem").exists()

_ROOM = 64 * 1024
_PACKAGES = ("towline", "towline_functions.api.routes", "towline_infra.local", "towline_runner")


@contextmanager
def fork_server():
    """Yields a function that takes arguments, an environment, a folder and an open log file."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with ours:
        with theirs:
            server = subprocess.Popen(
                [sys.executable, "-P", __file__],
                env={"LANG": "C.UTF-8", "ROOM": "." * _ROOM},
                stdin=theirs,
                stdout=subprocess.DEVNULL,
            )
        yield lambda *request: Fork(ours, *request)
    server.wait()


class Fork:
    """As much of a `Popen` as the tests use."""

    def __init__(self, server, arguments, env, cwd, output):
        self._news, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            request = json.dumps([arguments, env, cwd], default=str).encode()
            socket.send_fds(server, [request], [theirs.fileno(), output.fileno()])
        self.pid, self.returncode = int(self._news.recv(32)), None

    def poll(self, patience=0):
        if self.returncode is None:
            watch = select.poll()
            watch.register(self._news, select.POLLIN)
            if watch.poll(patience and patience * 1000):
                with self._news:
                    self.returncode = int(self._news.recv(32))
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired("towline", timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _load_everything():
    from pydantic import BaseModel

    from towline_functions.mcp.library import load_library

    load_library()
    names = ["towline_cli.main", "towline_functions.mcp.server", "uvloop", "httptools"]
    names.append("towline_functions.tick.subscriptions")
    for package in _PACKAGES:
        modules = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
        names += [module.name for module in modules]
    for name in names:
        if not name.endswith(("__main__", "dynamodb", "s3")):
            import_module(name)
    models = [BaseModel]
    for model in models:
        models += model.__subclasses__()
        if model.__module__.startswith("towline"):
            model.model_rebuild(raise_errors=False)
    gc.collect()
    gc.freeze()


def _await_request():
    """Returns only in a fork, which has a parent of its own to tell of its id and its end."""
    with socket.socket(fileno=os.dup(0)) as requests:
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        while True:
            request, files, *_ = socket.recv_fds(requests, _ROOM, 2)
            if not request:
                os._exit(0)
            if not os.fork():
                break
            for file in files:
                os.close(file)
    news, output = files
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    arguments, env, cwd = json.loads(request)
    with Path(os.devnull).open() as nothing:
        for ours, standard in ((nothing.fileno(), 0), (output, 1), (output, 2)):
            os.dup2(ours, standard)
    os.close(output)
    if pid := os.fork():
        with suppress(OSError):
            os.write(news, b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    os.chdir(cwd)
    _take_on(env)
    os.write(news, b"%d" % os.getpid())
    os.close(news)
    return arguments


def _take_on(env):
    """Also where other processes read it, since the tests find an instance's by their HOME."""
    os.environ.clear()
    os.environ.update(env)
    start, end = map(int, Path("/proc/self/stat").read_text().rpartition(")")[2].split()[47:49])
    block = b"".join(b"%b=%b\0" % pair for pair in os.environb.items())
    assert len(block) < end - start
    with Path("/proc/self/mem").open("r+b", buffering=0) as memory:
        memory.seek(start)
        memory.write(block.ljust(end - start, b"\0"))


def _fork_first_runner():
    """It is forked before the server has threads, and waits for its cue. Later ones start cold."""
    from towline_infra.local import runner_process

    def await_cue():
        os.closerange(3, 1024)
        if not (command := sys.stdin.buffer.raw.readline()):
            os._exit(0)
        sys.orig_argv = json.loads(command)
        module, *sys.argv[1:] = sys.orig_argv[sys.orig_argv.index("-m") + 1 :]
        try:
            runpy.run_module(module, run_name="__main__")
        except SystemExit as ending:
            print(ending, file=sys.stderr, flush=True)
        except BaseException:
            sys.excepthook(*sys.exc_info())
        os._exit(1)

    def cue(command):
        runner_process.launch = launch
        spare.stdin.write(json.dumps(command).encode() + b"\n")
        spare.stdin.flush()
        return spare

    spare = subprocess.Popen(
        ["never run"], stdin=subprocess.PIPE, start_new_session=True, preexec_fn=await_cue
    )
    launch, runner_process.launch = runner_process.launch, cue


if __name__ == "__main__":
    from towline_cli.main import main

    _load_everything()
    sys.argv = _await_request()
    sys.orig_argv = [sys.executable, *sys.argv]
    if sys.argv[1] == "up" and "--no-runner" not in sys.argv:
        _fork_first_runner()
    main()
