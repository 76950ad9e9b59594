"""The one way in which the runner starts git."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, NamedTuple

from towline_runner.errors import Refusal

TIMEOUT_SECONDS = 600.0
GRACE_SECONDS = 1.0
MAX_ERROR_BYTES = 16 * 1024
CALL_OFF_SECONDS = 0.5
_REDACTED_ERROR_BYTES = 1024 * 1024

CALLED_OFF = ContextVar[threading.Event | None]("called_off", default=None)
"""Setting the event ends the next slow git command of this context, as its timeout would."""

# Of git's own variables only these pass: who the user is, and how to reach their remotes and
# settings. The others would point git at another repository or change what it prints.
INHERITED = (
    *("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"),
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"),
    *("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "GIT_EXEC_PATH"),
    *("GIT_SSH", "GIT_SSL_", "GIT_HTTP_", "GIT_PROXY_", "GIT_ALLOW_PROTOCOL", "GIT_LFS_"),
)
UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_EDITOR": ":",
    "GIT_OPTIONAL_LOCKS": "0",
}
# By default git syncs neither loose objects nor refs, so a power cut could undo a reported merge.
ALWAYS = {
    "core.fsync": "committed,reference",
    "core.fsyncMethod": "batch",
    "maintenance.auto": "false",
}
# For commands that run no hooks. Hooks inherit `-c`, and should see the user's own settings.
PINNED = ALWAYS | {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.ignoreStat": "false",
    "core.safecrlf": "false",
    "core.splitIndex": "false",
    "diff.suppressBlankEmpty": "false",
    "i18n.commitEncoding": "UTF-8",
    "i18n.logOutputEncoding": "UTF-8",
    "log.showSignature": "false",
    "merge.directoryRenames": "conflict",
    "merge.renames": "true",
    "rerere.enabled": "false",
    "submodule.recurse": "false",
}


# Git prints a token that stands where a user's name would, and a password that it cannot parse.
_CREDENTIALS = re.compile(r"://[^\s/@:]{0,2000}(:\S{0,2000})?@")

Feed = str | IO[bytes]


class Result(NamedTuple):
    code: int
    output: str
    errors: str


class Git(NamedTuple):
    """Git in one folder, which is a checkout's top or a git directory."""

    folder: Path
    variables: Mapping[str, str] = {}
    settings: Mapping[str, str] = PINNED
    timeout: float = TIMEOUT_SECONDS

    def with_variables(self, **variables: str | Path) -> Git:
        added = {name: str(value) for name, value in variables.items()}
        return self._replace(variables={**self.variables, **added})

    def with_settings(self, settings: Mapping[str, str]) -> Git:
        return self._replace(settings={**self.settings, **settings})

    def with_hooks(self) -> Git:
        return self._replace(settings=ALWAYS)

    def with_timeout(self, seconds: float) -> Git:
        return self._replace(timeout=seconds)

    def __call__(self, *args: str | Path, feed: Feed = "") -> str:
        """What the command printed. A failure is a refusal in git's own words."""
        result = self.run(*args, feed=feed)
        if result.code:
            raise failure(args[0], result.errors)
        return result.output

    def fields(self, *args: str | Path) -> list[str]:
        """The output of a command that was given `-z`."""
        return self(*args).split("\0")[:-1]

    def resolve(self, *revisions: str) -> list[str | None]:
        """The id of each revision, or None. They go in on stdin, so none can be an option."""
        feed = "".join(f"{revision}\n" for revision in revisions)
        lines = self("cat-file", "--batch-check=%(objectname)", feed=feed).split("\n")
        return [None if " " in line else line for line in lines]

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or self.run("merge-base", "--is-ancestor", older, newer).code == 0

    def run(self, *args: str | Path, feed: Feed = "") -> Result:
        with self.stream(*args, feed=feed) as (code, output, errors):
            return Result(code, os.fsdecode(output.read()).removesuffix("\n"), errors)

    @contextmanager
    def stream(self, *args: str | Path, feed: Feed = "") -> Iterator[tuple[int, IO[bytes], str]]:
        """Runs git to its end, and gives its exit code, its output and the end of its errors."""
        # Files, not pipes: a hook's background child would hold a pipe open long after git ends.
        with (
            tempfile.TemporaryFile() as source,
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile() as errors,
        ):
            if isinstance(feed, str):
                source.write(os.fsencode(feed))
            else:
                shutil.copyfileobj(feed, source)
            source.seek(0)
            code = _wait(self._start(args, source, output, errors), self.timeout)
            said = _end_of(errors)
            if code is None:
                message = (
                    f"`git {args[0]}` was stopped after {self.timeout:g} seconds. A hook, a "
                    f"signing program or a remote may be waiting for something.\n{said}"
                )
                raise Refusal("timeout", message.strip())
            output.seek(0)
            yield code, output, said

    def _start(
        self, args: Iterable[str | Path], source: IO[bytes], output: IO[bytes], errors: IO[bytes]
    ) -> subprocess.Popen[bytes]:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(INHERITED) or not name.startswith(("GIT_", "TOWLINE_"))
        }
        # Git must never fall through to a repository that encloses the folder.
        ceiling = {"GIT_CEILING_DIRECTORIES": str(self.folder.parent)}
        settings = [part for item in self.settings.items() for part in ("-c", "=".join(item))]
        try:
            return subprocess.Popen(
                ["git", "-C", self.folder, *settings, *args],
                env={**inherited, **UNATTENDED, **ceiling, **self.variables},
                stdin=source,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            message = f"Could not run git ({error.strerror}). Install it and put it on the PATH."
            raise Refusal("git_missing", message) from error


def _end_of(errors: IO[bytes]) -> str:
    errors.seek(max(0, errors.seek(0, os.SEEK_END) - _REDACTED_ERROR_BYTES))
    said = _CREDENTIALS.sub("://***@", errors.read().decode(errors="replace").strip())
    if len(said) > MAX_ERROR_BYTES:
        from towline_runner.secrets.redactor import redact

        said = redact(said)[-MAX_ERROR_BYTES:]
    return said


def _wait(process: subprocess.Popen[bytes], timeout: float) -> int | None:
    """The exit code, or None if the process and its group had to be ended."""
    # Popen.wait(timeout) polls, which would add milliseconds to every call.
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    called_off, deadline = CALLED_OFF.get(), time.monotonic() + timeout
    while time.monotonic() < deadline:
        waiter.join(min(CALL_OFF_SECONDS, timeout))
        if not waiter.is_alive():
            return process.returncode
        if called_off and called_off.is_set():
            called_off.clear()  # What cleans up after this command must be left to finish.
            break
    # Git removes its lock files when it is terminated, but not when it is killed.
    deadline = time.monotonic() + GRACE_SECONDS
    with suppress(ProcessLookupError, PermissionError):  # The group is empty.
        os.killpg(process.pid, signal.SIGTERM)
        while time.monotonic() < deadline:
            time.sleep(0.01)
            os.killpg(process.pid, 0)
        os.killpg(process.pid, signal.SIGKILL)
    waiter.join(GRACE_SECONDS)
    return None


def failure(command: str | Path, errors: str) -> Refusal:
    return Refusal("git_failed", f"`git {command}` failed: {errors}")


def terminated(items: Iterable[str]) -> str:
    """Input for a command that was given `-z`."""
    return "".join(f"{item}\0" for item in items)


def printable(path: str | Path) -> str:
    """A file name that JSON can carry: bytes that are not UTF-8 are written as escapes."""
    return os.fsencode(path).decode(errors="backslashreplace")


def refusal_naming(code: str, problem: str, files: Iterable[str], advice: str) -> Refusal:
    names = sorted({printable(file) for file in files})
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return Refusal(code, f"{problem}: {', '.join(names[:10])}{more}. {advice}", names[:1000])


@contextmanager
def refusing_file_errors() -> Iterator[None]:
    """Turns a full disk or a missing permission into a refusal."""
    try:
        yield
    except OSError as error:
        raise Refusal("file_error", printable(str(error))) from error
