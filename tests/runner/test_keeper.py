import asyncio
import json
import os
import socket
import subprocess
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from tests.support.waiting import until
from towline_runner.keeper import __main__ as keeper
from towline_runner.keeper import client
from towline_runner.keeper.files import LaunchFiles
from towline_runner.keeper.held import Held
from towline_runner.keeper.outlet import Outlet
from towline_runner.machine.logs import OUTPUT_BYTES, rotate


def outputs_of_quick_programs(folder, terminal):
    def run(number):
        files = LaunchFiles(Path(folder, str(number)))
        files.folder.mkdir()
        command = ["sh", "-c", "read go; printf end"]
        held = Held(files, command, {"PATH": os.defpath}, folder, terminal=terminal)
        held.write("go", b"\n")
        held.serve(lambda: None, lambda: None)
        return files.kept()[1].strip()

    with ThreadPoolExecutor(8) as pool:
        return set(pool.map(run, range(400)))


@pytest.mark.parametrize("terminal", [True, False])
def test_what_a_program_prints_as_it_exits_is_kept(tmp_path, terminal):
    """A terminal hands output on a moment late, so the exit can be heard of first."""
    # In a small process, as the keeper is: each start forks the one that makes it.
    with ProcessPoolExecutor(1, get_context("spawn")) as keeper:
        outputs = keeper.submit(outputs_of_quick_programs, str(tmp_path), terminal)
    assert outputs.result() == {b"end"}


def test_a_frozen_runner_holds_no_agent_up_for_long(tmp_path, monkeypatch):
    monkeypatch.setattr(keeper, "_PATIENCE_SECONDS", 0.2)
    files, (ours, theirs) = LaunchFiles(tmp_path), socket.socketpair()
    spawn = {"ask": 0, "do": "spawn", "folder": str(tmp_path), "cwd": "/", "terminal": False}
    spawn |= {"argv": ["head", "-c", "1500000", "/dev/zero"], "env": {"PATH": os.defpath}}
    with theirs, ThreadPoolExecutor() as pool, ours:
        pool.submit(keeper.Keeper()._converse, theirs)
        ours.sendall(json.dumps(spawn).encode() + b"\n")
        assert (until(files.exit).code, files.length()) == (0, 1_500_000)
        assert b'"waits": true' in ours.recv(100_000)


def test_a_keeper_runs_only_while_it_is_needed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(client, "_UNUSED_SECONDS", 0.01)

    async def use_twice():
        keeper = client.KeeperClient(tmp_path / "log")
        running = asyncio.create_task(keeper.run())
        await keeper.knows.wait()
        assert not (tmp_path / "log").exists()
        for name in ("first", "second"):
            (files := LaunchFiles(tmp_path / name)).folder.mkdir()
            script = ["sh", "-c", "read word; echo $word $PPID"]
            await keeper.spawn(files, script, {"PATH": os.defpath}, tmp_path, terminal=False)
            assert await keeper.write(files, "key", f"{name}\n")
            await asyncio.to_thread(until, lambda: not client._keeper_runs())
            assert (keeper.knows.is_set(), keeper.holds_any) == (True, False)
            yield files.kept()[1].decode().split()
        running.cancel()

    async def outputs():
        return dict([output async for output in use_twice()])

    keepers = asyncio.run(outputs())
    assert keepers["first"] != keepers["second"]


def test_hooks_that_have_been_read_can_be_trimmed(tmp_path):
    files = LaunchFiles(tmp_path)
    (tmp_path / "big").write_text(json.dumps({"text": "x" * 1_500_000}))
    script = f"for n in 1 2 3; do {files.hook_command('Tool')} <big; done"
    held = Held(files, ["sh", "-c", script], {"PATH": os.defpath}, str(tmp_path), terminal=True)
    held.serve(lambda: None, lambda: None)
    hooks, end = files.read_hooks(0)
    assert [len(hook.payload["text"]) for hook in hooks] == [1_500_000] * 3
    files.hooks.trim(before=end // 3 * 2)
    assert files.hooks.read(0) == b""
    assert files.read_hooks(end // 3 * 2) == (hooks[2:], end)


def test_a_hook_too_deep_to_show_arrives_empty_and_the_next_whole(tmp_path):
    files = LaunchFiles(tmp_path)
    (tmp_path / "deep").write_text('{"a":' * 45_000 + "1" + "}" * 45_000)
    (tmp_path / "flat").write_text('{"a": 1}')
    script = f"{files.hook_command('Tool')} <deep; {files.hook_command('Stop')} <flat"
    held = Held(files, ["sh", "-c", script], {"PATH": os.defpath}, str(tmp_path), terminal=True)
    held.serve(lambda: None, lambda: None)
    deep, flat = files.read_hooks(0)[0]
    assert (deep.event, len(deep.payload), flat) == ("Tool", 0, ("Stop", {"a": 1}))


def test_standard_error_is_cut_back_while_its_program_runs(tmp_path):
    files = LaunchFiles(tmp_path)
    script = "head -c 3000000 /dev/zero >&2; read go; echo last words >&2"
    held = Held(files, ["sh", "-c", script], {"PATH": os.defpath}, str(tmp_path), terminal=False)
    until(lambda: files.errors.stat().st_size == 3_000_000)
    rotate(files.errors)
    held.write("go", b"\n")
    held.serve(lambda: None, lambda: None)
    assert files.errors.read_bytes() == b"last words\n"
    assert (tmp_path / "stderr.1").stat().st_size == OUTPUT_BYTES


def test_hooks_that_run_at_once_arrive_whole(tmp_path):
    files = LaunchFiles(tmp_path / "Zoë's $launch")
    files.folder.mkdir()
    for number in range(30):
        (tmp_path / f"{number}.json").write_text(
            json.dumps({"number": number, "text": "é" * 100_000}, indent=1)
        )
    script = f"""
        for file in *.json; do cat $file | {files.hook_command("Busy")} & done; wait
        echo not JSON | {files.hook_command()}"""
    changes = []
    held = Held(files, ["sh", "-c", script], {"PATH": os.defpath}, str(tmp_path), terminal=True)
    held.serve(lambda: changes.append(True), lambda: None)

    (*hooks, last), offset = files.read_hooks(0)
    assert sorted(hook.payload["number"] for hook in hooks) == list(range(30))
    assert {(hook.event, hook.payload["text"]) for hook in hooks} == {("Busy", "é" * 100_000)}
    assert last == ("", {})
    assert files.read_hooks(offset) == ([], offset)
    assert changes
    assert files.kept()[1] == b""

    without_keeper = subprocess.run(["sh", files.hook_script], input=b"{}", timeout=10)
    assert without_keeper.returncode == 0


@pytest.mark.parametrize("terminal", [True, False])
def test_input_waits_in_order_for_a_program_that_is_not_reading(tmp_path, terminal):
    files, lines = LaunchFiles(tmp_path), [f"{n:099}\n".encode() for n in range(5000)]
    os.mkfifo(tmp_path / "go")
    script = "read go <go; head -n 5000 >got"
    held = Held(files, ["sh", "-c", script], {"PATH": os.defpath}, str(tmp_path), terminal=terminal)
    for number, line in enumerate(lines):
        assert held.write(str(number), line)
    (tmp_path / "go").write_text("\n")
    held.serve(lambda: None, lambda: None)
    assert (tmp_path / "got").read_bytes() == b"".join(lines)


def test_news_for_a_runner_that_is_not_reading_waits_once():
    ours, theirs = socket.socketpair()
    with ours, theirs, ours.makefile("rb") as lines:
        theirs.setblocking(False)
        outlet = Outlet(theirs.send)
        outlet.put(long := b"x" * 5_000_000 + b"\n")
        for _ in range(100):
            outlet.put(b"changed\n", unless_waiting=True)
        outlet.put(b"end\n")
        assert [lines.readline() for _ in range(3)] == [long, b"changed\n", b"end\n"]
        outlet.put(b"changed\n", unless_waiting=True)
        assert lines.readline() == b"changed\n"
