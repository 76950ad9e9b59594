"""An error in any task ends the runner at once, as a kill would.

Nothing is unwound: a task that tidies up may wait for another that is gone, and the next runner
goes on from the ledger anyway.
"""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn

from towline_runner.errors import Refusal
from towline_runner.home import Home
from towline_runner.ledger.file import check_ledger
from towline_runner.machine.disk import is_for_lack_of_room, is_full, wait_for_room

log = logging.getLogger(__name__)


class Tasks(asyncio.TaskGroup):
    """Only a refusal, which is the command's to print, leaves the group."""

    def __init__(self, fall: Callable[[BaseException], object]) -> None:
        super().__init__()
        self._fall = fall

    def create_task[T](self, coro: Coroutine[Any, Any, T], **options: Any) -> asyncio.Task[T]:
        task = super().create_task(coro, **options)
        task.add_done_callback(self._on_end)
        return task

    def _on_end(self, task: asyncio.Task[Any]) -> None:
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, Refusal):
            self._fall(error)


def fall(home: Home, launched_in: int, error: BaseException) -> NoReturn:
    """On a full disk, it starts again by itself once there is room."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    try:
        if is_full(home) or is_for_lack_of_room(error):
            log.error("The disk of %s is full. The runner goes on when there is room.", home.root)
            wait_for_room(home)
            os.fchdir(launched_in)
            os.execv(sys.executable, sys.orig_argv)
        check_ledger(home.ledger, thorough=True)
        log.error("The runner failed.", exc_info=error)
    except Refusal as damage:
        log.error("%s", damage.message)
    finally:
        os._exit(1)
