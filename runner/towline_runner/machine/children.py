"""Waits for a child process. uvloop's own children get our handles, and text cut at a NUL."""

import asyncio
import subprocess
import threading
from concurrent.futures import Future


def exit_of(process: subprocess.Popen[bytes]) -> asyncio.Future[int]:
    """In a thread of its own: a long wait must not use up the pool, or hold up our exit."""
    code = Future[int]()
    code.set_running_or_notify_cancel()
    threading.Thread(target=lambda: code.set_result(process.wait()), daemon=True).start()
    return asyncio.wrap_future(code)
