"""One agent process in the keeper's hands."""

import os
import selectors
import subprocess
import termios
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from towline_runner.keeper.copy import Copy
from towline_runner.keeper.files import (
    FIRST_SIZE,
    HOOK_VARIABLE,
    SEGMENT_BYTES,
    Exit,
    LaunchFiles,
    Size,
    Started,
)
from towline_runner.keeper.hooks import HookBox
from towline_runner.keeper.outlet import Outlet

_CHUNK_BYTES = 64 * 1024
"""A pipe holds no more, and malloc would map memory anew for each larger read."""
_WINDOW_BYTES = 512 * 1024
# A child that outlives the agent may go on printing for ever.
_CHUNKS_AFTER_EXIT = 256
_DISK_RETRY_SECONDS = 1
_MESSAGES_RECALLED = 20


class Held:
    def __init__(
        self, files: LaunchFiles, argv: list[str], env: dict[str, str], cwd: str, *, terminal: bool
    ) -> None:
        self._files = files
        self._size = self._hooks_size = 0
        self._printed = 0
        """Ahead of `_size` by the chunk that is on its way to disk."""
        self._written: set[str] = set()
        self._messages: deque[bytes] = deque(maxlen=_MESSAGES_RECALLED if terminal else 0)
        self._has_keys = False
        self.may_go_on = threading.Event()
        self._lock = threading.Lock()
        self._ended = False
        self._terminal: int | None = None
        self._hooks: HookBox | None = None
        self._watchers: list[Callable[[int], None]] = []
        self._copy = Copy()
        with ExitStack() as closed_on_failure, files.errors.open("ab") as errors:
            if terminal:
                self._hooks = HookBox(files)
                closed_on_failure.callback(os.close, self._hooks.bell)
                env = env | {HOOK_VARIABLE: str(files.hook_script)}
                self._output, self._terminal = os.openpty()
                self._input = os.dup(self._output)
                termios.tcsetwinsize(self._terminal, FIRST_SIZE)
                theirs = (os.dup(self._terminal), os.dup(self._terminal))
                closed_on_failure.callback(os.close, self._terminal)
            else:
                (their_input, self._input), (self._output, their_output) = os.pipe(), os.pipe()
                theirs = (their_input, their_output)
            closed_on_failure.callback(os.close, self._input)
            closed_on_failure.callback(os.close, self._output)
            try:
                self._process = subprocess.Popen(
                    argv,
                    env=env,
                    cwd=cwd,
                    stdin=theirs[0],
                    stdout=theirs[1],
                    stderr=theirs[1] if terminal else errors,
                    start_new_session=not terminal,
                    preexec_fn=partial(os.login_tty, 0) if terminal else None,
                )
            finally:
                for descriptor in theirs:
                    os.close(descriptor)
            closed_on_failure.pop_all()
        for descriptor in (self._input, self._output):
            os.set_blocking(descriptor, False)
        self._outbox = Outlet(partial(os.write, self._input))
        files.record(Started(self._process.pid, time.time(), cwd))

    def write(self, key: str, data: bytes) -> bool:
        """Write once for each key. False if the process has ended without getting it."""
        with self._lock:
            if key not in self._written and not self._ended:
                self._written.add(key)
                self._messages.append(data)
                self._outbox.put(data)
            return key in self._written

    def type(self, keys: bytes) -> None:
        if self._terminal is not None:
            self._has_keys = True
            self._outbox.put(keys)

    @contextmanager
    def lending(self, offset: int) -> Iterator[list[int]]:
        """Its terminal and a copy of its output, if that is at `offset` and no input waits."""
        with self._lock, ExitStack() as closing:
            is_quiet = offset == self._printed and not self._outbox.is_behind
            if self._terminal is None or self._ended or not is_quiet:
                yield []
                return
            self._has_keys = True
            closing.callback(os.close, copy := self._copy.begin())
            yield [self._input, copy]

    def resize(self, size: Size) -> None:
        with self._lock, suppress(OSError, termios.error):
            if self._terminal is not None and not self._ended:
                self._files.record_size(self._size, size)
                termios.tcsetwinsize(self._terminal, size)

    def watch(self, offset: int, tell: Callable[[int], None]) -> None:
        """Tells the output's length once that has passed `offset`."""
        with self._lock:
            if self._size > offset:
                tell(self._size)
            else:
                self._watchers.append(tell)

    @property
    def runs(self) -> bool:
        return self._process.returncode is None

    def serve(self, on_change: Callable[[], None], await_reader: Callable[[], None]) -> None:
        """Returns when the process has ended and all of its output is on disk."""
        awaited_at = 0
        ended, signal_end = os.pipe()
        threading.Thread(target=self._await_exit, args=(signal_end,), daemon=True).start()
        with selectors.DefaultSelector() as selector:
            selector.register(self._output, selectors.EVENT_READ)
            selector.register(ended, selectors.EVENT_READ)
            if self._hooks:
                selector.register(self._hooks.bell, selectors.EVENT_READ)
            while ended not in (ready := {key.fd for key, _ in selector.select()}):
                if ready != {self._output}:
                    self._copy_hooks(on_change)
                if self._output in ready and self._copy_chunk(on_change) == 0:
                    selector.unregister(self._output)
                if self._terminal is None and self._size >= awaited_at + _WINDOW_BYTES:
                    awaited_at = self._size
                    await_reader()
        # A terminal's last bytes may still be on their way. A read waits for them; epoll does not.
        for _ in range(_CHUNKS_AFTER_EXIT):
            if not self._copy_chunk(on_change):
                break
        self._copy_hooks(on_change)
        with self._lock:
            self._ended = True
            self._outbox.close()
            self._copy.end()
        outcome = Exit(self._process.wait(), self._unread_input())
        _despite_a_full_disk(partial(self._files.record, outcome))
        bells = [self._hooks.bell] if self._hooks else []
        for descriptor in (ended, self._input, self._output, *bells):
            os.close(descriptor)

    def _await_exit(self, signal_end: int) -> None:
        self._process.wait()
        os.close(signal_end)

    def _copy_hooks(self, on_change: Callable[[], None]) -> None:
        if lines := self._hooks.take() if self._hooks else b"":
            while lines:
                append = partial(self._files.hooks.append, self._hooks_size, lines)
                written = _despite_a_full_disk(append) or 0
                self._hooks_size, lines = self._hooks_size + written, lines[written:]
            on_change()

    def _copy_chunk(self, on_change: Callable[[], None]) -> int | None:
        """How much it was: 0 at the output's end, and None if there is nothing now."""
        try:
            data = os.read(self._output, _CHUNK_BYTES)
        except BlockingIOError:
            return None
        except OSError:
            data = b""
        if not (length := len(data)):
            return 0
        with self._lock:
            self._printed += length
            self._copy.add(data)
        while data:
            written = _despite_a_full_disk(partial(self._files.append, self._size, data)) or 0
            self._size, data = self._size + written, data[written:]
            if (
                self._terminal is not None
                and self._size % SEGMENT_BYTES == 0
                and self._size > SEGMENT_BYTES
            ):
                self._files.condense(self._size // SEGMENT_BYTES - 2)
        if self._terminal is None:
            on_change()
        with self._lock:
            while self._watchers:
                self._watchers.pop()(self._size)
        return length

    def _unread_input(self) -> str:
        if self._terminal is None:
            return ""
        unread = b""
        os.set_blocking(self._terminal, False)
        with suppress(OSError):
            while line := os.read(self._terminal, _CHUNK_BYTES):
                unread += line
        os.close(self._terminal)
        if self._has_keys:  # A person's stray keys, or a terminal's answers, are no message.
            messages = (message.strip().replace(b"\r", b"\n") for message in self._messages)
            unread = b"\n".join(message for message in messages if message in unread)
        return unread.decode(errors="replace")


def _despite_a_full_disk(write: Callable[[], int | None]) -> int | None:
    """Holds the agent up until there is room, instead of losing what it prints."""
    while True:
        try:
            return write()
        except FileNotFoundError:
            raise
        except OSError:
            time.sleep(_DISK_RETRY_SECONDS)
