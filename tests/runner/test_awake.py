import asyncio
import os
import subprocess
import sys

import pytest

from tests.support.waiting import until
from towline_runner.workshop.awake import Awake


@pytest.fixture
def held(tmp_path, monkeypatch):
    """Stand-ins, under which the file exists. That of systemd refuses as for a remote login."""
    for name in ("caffeinate", "systemd-inhibit"):
        (tmp_path / name).write_text(
            '#!/bin/sh\ncase "$*" in *sleep*) exit 1;; esac\nfor last do :; done\n'
            f'touch {tmp_path}/held; "$last"; rm {tmp_path}/held\n'
        )
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    return tmp_path / "held"


def test_sleep_is_held_off_during_work_and_until_it_is_turned_off(held):
    async def work():
        linger = 0.05
        awake = Awake(lambda: linger)
        watching = asyncio.create_task(awake.watch())
        with awake.during("one"):
            await asyncio.to_thread(until, held.exists)
        await asyncio.to_thread(until, lambda: not held.exists())
        with awake.during("two"):
            await asyncio.to_thread(until, held.exists)
            linger = 0
            await asyncio.to_thread(until, lambda: not held.exists())
        watching.cancel()

    asyncio.run(work())


def test_it_ends_with_a_runner_that_is_killed(held):
    program = (
        "import asyncio; from towline_runner.workshop.awake import Awake\n"
        "awake = Awake(lambda: 60); awake.touch(); asyncio.run(awake.watch())"
    )
    with subprocess.Popen([sys.executable, "-c", program]) as runner:
        try:
            until(held.exists)
        finally:
            runner.kill()
    until(lambda: not held.exists())
