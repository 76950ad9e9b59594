"""Calls IronCalc, which aborts the process if a formula fills its stack or memory."""

import os
import resource
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from towline.errors import Invalid, TooLarge, TowlineError

MAX_SECONDS = 10
MAX_BYTES = 1024**3

_DESCRIPTORS = 16_384
_STACK_BYTES = 3 * 1024**3
"""Only reserved. Each link of a chain takes some 5 KB."""
_sizing_a_stack = threading.Lock()


def in_engine[T](work: Callable[[], T]) -> T:
    """IronCalc recurses along chains of formulas, so it gets a thread with room for the longest."""
    # The system refuses to reserve more than it has.
    most = os.sysconf("SC_PHYS_PAGES") // 1024 * 768 * os.sysconf("SC_PAGE_SIZE")
    with ThreadPoolExecutor(1) as thread:
        with _sizing_a_stack:
            usual = threading.stack_size(min(_STACK_BYTES, most))
            try:
                done = thread.submit(work)
            finally:
                threading.stack_size(usual)
        error = done.exception()
    if isinstance(error, TowlineError) or error is None:
        return done.result()
    # A panic's class cannot be imported, and is no Exception.
    if type(error).__name__ in ("WorkbookError", "PanicException"):
        raise Invalid(f"The sheet's engine refused: {str(error)[:300]}", code="refused") from error
    raise error


def computed[T](work: Callable[[], T]) -> T:
    """For work that computes formulas. A capped copy of this process tries it first."""

    def try_then_do() -> T:
        if (copy := os.fork()) == 0:
            _try(work)
        if os.waitpid(copy, 0)[1]:
            raise TooLarge(
                f"Its formulas take over {MAX_SECONDS} seconds or {MAX_BYTES >> 30} GB to compute. "
                "Look for one that makes a huge array, or that calls itself without end."
            )
        return work()

    return in_engine(try_then_do)


def _try(work: Callable[[], object]) -> NoReturn:
    """An error is the original's to raise."""
    try:
        os.closerange(0, _DESCRIPTORS)  # The server's sockets and locks.
        signal.alarm(10 * MAX_SECONDS)  # Should it wait for a lock of a thread that it lacks.
        caps = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: MAX_SECONDS}
        with suppress(FileNotFoundError):  # macOS has no cap on memory.
            pages = int(Path("/proc/self/statm").read_text().split()[0])
            caps[resource.RLIMIT_AS] = pages * resource.getpagesize() + MAX_BYTES
        for kind, cap in caps.items():
            resource.setrlimit(kind, (cap, cap))
        work()
    finally:
        os._exit(0)
