"""Ends or freezes everything that a session's agent started, and nothing else."""

import os
import signal
import time
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from towline_runner.errors import Refusal
from towline_runner.keeper.files import LaunchFiles

SESSION_VARIABLE = "TOWLINE_SESSION"
"""Marks a session's processes, also those that have left its tree."""

_HOOKED_VERBS = ("worktree\0add", "switch", "hook\0run", "commit-tree")
_POLITE_SECONDS = 2
_FORCE_SECONDS = 5
_POLL_SECONDS = 0.01
_SAME_START_SECONDS = 2


def end_processes(*session_folders: Path, is_a_stop: bool = True) -> int:
    """Returns once all are confirmed dead, with the number of agents that were running.

    A stop leaves a mark, by which any later runner knows that a person wanted it.
    """
    launches = _launches(session_folders)
    unfinished = [launch for launch in launches if launch.exit() is None]
    for launch in unfinished if is_a_stop else ():
        with suppress(OSError):  # Stopping must work on a full disk too.
            launch.stop_requested.touch()
    running = len([launch for launch in unfinished if _live_leader(launch)])
    shells = {_live_leader(launch) for launch in unfinished if launch.shell_mark.exists()}
    _end(_belonging_to(session_folders), shells)
    return running


def has_processes(session_folder: Path) -> bool:
    return bool(_trees(_belonging_to([session_folder])))


def freeze_processes(session_folder: Path) -> None:
    belongs, frozen = _belonging_to([session_folder]), set[psutil.Process]()
    # Look again after each round: one may have started another meanwhile.
    while found := _trees(belongs) - frozen:
        frozen |= found
        _signal(found, signal.SIGSTOP)


def thaw_processes(session_folder: Path) -> None:
    _signal(_trees(_belonging_to([session_folder])), signal.SIGCONT)


def others_working_in(folder: Path, is_ours: Callable[[str], bool]) -> list[str]:
    """The names of the programs that run in the folder, or have a file there open for writing."""
    runner, folder, found = psutil.Process(), folder.resolve(), set()
    own = {runner, *runner.children(recursive=True)}
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            # Only Linux tells how a file was opened.
            written = (f.path for f in process.open_files() if getattr(f, "mode", "w") != "r")
            if not any(Path(path).is_relative_to(folder) for path in (process.cwd(), *written)):
                continue
            if session := process.environ().get(SESSION_VARIABLE):
                is_other = not is_ours(session)
            else:
                is_other = process not in own and process.ppid() != runner.pid
            if is_other:
                found.add(process.name())
    return sorted(found)


def describe_exit(code: int) -> str:
    return f"exited with code {code}" if code >= 0 else f"was ended: {signal.strsignal(-code)}"


def _launches(session_folders: Sequence[Path]) -> list[LaunchFiles]:
    return [LaunchFiles(path) for folder in session_folders for path in folder.glob("[0-9]*/")]


def _belonging_to(session_folders: Sequence[Path]) -> Callable[[psutil.Process], bool]:
    sessions, launches = {folder.name for folder in session_folders}, _launches(session_folders)
    leaders = {_live_leader(launch) for launch in launches if launch.exit() is None}
    started = filter(None, (launch.started() for launch in launches))
    homes = {one.pid: Path(one.cwd) for one in started if not psutil.pid_exists(one.pid)}

    def belongs(process: psutil.Process) -> bool:
        leader = os.getsid(process.pid)
        # Once its leader has gone, a session's number may be another's; its folder settles that.
        if leader in leaders or (
            leader in homes and Path(process.cwd()).is_relative_to(homes[leader])
        ):
            return True
        return process.environ().get(SESSION_VARIABLE) in sessions

    return belongs


def _signal(processes: Iterable[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def end_stranded_hooks(worktrees: Path) -> None:
    """Ends the checkouts and hooks that a killed runner left running, before they run again."""

    def is_stranded(process: psutil.Process) -> bool:
        line = "\0".join(process.cmdline())
        return (
            line.startswith("git\0-C\0")
            and os.getsid(process.pid) == process.pid
            and f"\0{worktrees}/" in line
            and any(f"\0{verb}\0" in line for verb in _HOOKED_VERBS)
        )

    _end(is_stranded)


def _end(is_root: Callable[[psutil.Process], bool], shells: Container[int | None] = ()) -> None:
    began, seen = time.monotonic(), set[psutil.Process]()
    # Look again after each round: a dying process may have started another.
    while found := _trees(is_root) | set(filter(_is_alive, seen)):
        seen |= found
        waited = time.monotonic() - began
        if waited > _POLITE_SECONDS + _FORCE_SECONDS:
            pids = ", ".join(str(process.pid) for process in found)
            raise Refusal("processes_alive", f"These processes will not end: {pids}.")
        _signal(found, signal.SIGTERM if waited < _POLITE_SECONDS else signal.SIGKILL)
        # An interactive shell ignores a request to terminate, but not a hang-up.
        _signal((process for process in found if process.pid in shells), signal.SIGHUP)
        _signal(found, signal.SIGCONT)  # A frozen process would not act on the polite one.
        round_ends = time.monotonic() + (_POLITE_SECONDS if waited < _POLITE_SECONDS else 0.1)
        while any(map(_is_alive, found)) and time.monotonic() < round_ends:
            time.sleep(_POLL_SECONDS)


def _live_leader(launch: LaunchFiles) -> int | None:
    """The agent's own pid, unless that has gone to another process since."""
    with suppress(psutil.Error):
        if started := launch.started():
            created = psutil.Process(started.pid).create_time()
            return started.pid if abs(created - started.at) < _SAME_START_SECONDS else None
    return None


def _trees(is_root: Callable[[psutil.Process], bool]) -> set[psutil.Process]:
    members: set[psutil.Process] = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process not in members and is_root(process):
                members |= {process, *process.children(recursive=True)}
    return set(filter(_is_alive, members))


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
