"""A typist's loan of a terminal, from a real keeper."""

import asyncio
import os
import signal
from contextlib import asynccontextmanager, contextmanager

import psutil
import pytest

from tests.support.waiting import until
from towline_runner.keeper.client import KeeperClient
from towline_runner.keeper.files import LaunchFiles, Size


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkfifo(tmp_path / "go")


class Terminal:
    def __init__(self, client, files):
        self.client, self.files = client, files
        self.keeper = psutil.Process(files.started().pid).parent()

    async def borrow(self, offset=1):
        loan = self.client.borrow(self.files, offset)
        await self.client.printed(self.files, -1)  # It is answered after the loan.
        return loan

    def type(self, keys):
        self.client.type(self.files, keys)

    @contextmanager
    def keeper_frozen(self):
        self.keeper.suspend()
        try:
            until(lambda: self.keeper.status() == psutil.STATUS_STOPPED)
            yield
        finally:
            self.keeper.resume()


@asynccontextmanager
async def terminal_of(tmp_path, script):
    """It is raw, and has printed one byte."""
    client, files = KeeperClient(tmp_path / "log"), LaunchFiles(tmp_path / "launch")
    files.folder.mkdir()
    running = asyncio.create_task(client.run())
    command = ["sh", "-c", f"stty raw -echo; printf .; {script}; exec cat"]
    await client.spawn(files, command, {"PATH": os.defpath}, tmp_path, terminal=True)
    await client.printed(files, 0)
    try:
        yield Terminal(client, files)
    finally:
        running.cancel()
        client._connection.close()
        if psutil.pid_exists(pid := files.started().pid):
            os.killpg(pid, signal.SIGKILL)


async def written(path, size):
    await asyncio.to_thread(until, lambda: path.exists() and path.stat().st_size == size)
    return path.read_text()


def test_keys_go_straight_to_the_program_and_its_output_is_still_kept(tmp_path):
    async def scenario():
        async with terminal_of(tmp_path, "tee got") as terminal:
            loan = await terminal.borrow()
            with terminal.keeper_frozen():
                terminal.type("crème")
                assert await written(tmp_path / "got", 6) == "crème"
            assert await loan.output.readexactly(6) == "crème".encode()
            assert await written(tmp_path / "launch/output.0", 7) == ".crème"

    asyncio.run(scenario())


@pytest.mark.parametrize("first", ["a message", "a paste"])
def test_keys_overtake_no_input_that_the_program_has_yet_to_read(tmp_path, first):
    long, keys = "€" * 200_000, "0123456789" * 20
    size = len(long.encode()) + len(keys)

    async def scenario():
        async with terminal_of(tmp_path, f"read go <go; head -c {size} >got") as terminal:
            await terminal.borrow()
            if first == "a message":
                await terminal.client.write(terminal.files, "key", long)
            else:
                terminal.type(long)
            assert (await terminal.borrow()).type(b"too early") == 0
            (tmp_path / "go").write_text("\n")
            for key in keys:
                await terminal.borrow()
                terminal.type(key)
            assert await written(tmp_path / "got", size) == long + keys

    asyncio.run(scenario())


def test_keys_wait_for_a_size_that_was_asked_for_before_them(tmp_path):
    async def scenario():
        async with terminal_of(tmp_path, "head -c 1 >/dev/null; stty size >got") as terminal:
            loan = await terminal.borrow()
            with terminal.keeper_frozen():
                resizing = asyncio.create_task(terminal.client.resize(terminal.files, Size(9, 77)))
                assert await loan.output.read() == b""
                terminal.type("x")
            await resizing
            assert await written(tmp_path / "got", 5) == "9 77\n"

    asyncio.run(scenario())


def test_a_flood_ends_the_loan_with_no_gap(tmp_path):
    flood = "".join(f"{number}\n" for number in range(1, 100_001)).encode()

    async def scenario():
        async with terminal_of(tmp_path, "head -c 1 >/dev/null; seq 100000") as terminal:
            loan = await terminal.borrow()
            terminal.type("x")
            copied = await loan.output.read()
            assert 0 < len(copied) <= 64 * 1024
            assert flood.startswith(copied)
            kept = await written(tmp_path / "launch/output.0", 1 + len(flood))
            assert kept == f".{flood.decode()}"

    asyncio.run(scenario())


def test_a_viewer_who_is_behind_is_lent_nothing(tmp_path):
    async def scenario():
        async with terminal_of(tmp_path, "true") as terminal:
            loan = await terminal.borrow(offset=0)
            assert (loan.type(b"x"), await loan.output.read()) == (0, b"")

    asyncio.run(scenario())


def test_loans_leave_no_handles(tmp_path):
    async def scenario():
        async with terminal_of(tmp_path, "true") as terminal:
            processes = psutil.Process(), terminal.keeper
            await terminal.borrow()
            before = [process.num_fds() for process in processes]
            for _ in range(50):
                terminal.client.borrow(terminal.files, 1).close()
                terminal.client.borrow(terminal.files, 1)
            await terminal.borrow()
            assert all(now.num_fds() <= then for now, then in zip(processes, before, strict=True))

    asyncio.run(scenario())


def test_a_loan_does_not_keep_a_program_from_hearing_that_its_keeper_has_died(tmp_path):
    async def scenario():
        async with terminal_of(tmp_path, "trap 'echo hup >got' HUP; read key") as terminal:
            loan = await terminal.borrow()
            terminal.keeper.kill()
            assert await loan.output.read() == b""
            assert await written(tmp_path / "got", 4) == "hup\n"

    asyncio.run(scenario())
