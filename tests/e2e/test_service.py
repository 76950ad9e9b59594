import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from tests.support.ports import free_port
from tests.support.repos import write_files
from tests.support.waiting import until

pytestmark = pytest.mark.laptop_only


def serving(towline):
    """The server's process, once it is the service's."""
    pid = int((towline.root / "home/job.pid").read_text())
    return pid if f'"pid": {pid},' in (towline.home / "server/serving").read_text() else None


def test_a_systemd_service_takes_over_comes_back_and_never_ends_an_agent(
    new_instance, tmp_path, repo
):
    (folder := tmp_path / 'a 100% "odd" $place').mkdir()
    towline = new_instance(folder)
    towline.add_program("systemctl", "service_manager.py", "systemctl")
    agents_own = {
        ".claude/settings.json": "{}",
        ".codex/config.toml": "",
        ".gemini/settings.json": "{}",
    }
    write_files(folder / "home", agents_own)
    towline.up().add_project(repo)
    first_runner = towline.runner_process()
    key = towline.add_ticket()
    towline.post(f"tickets/{key}/start", agent=towline.add_agent("slow", "await go; touch done"))
    towline.reach(key, "working")

    (folder / "home/no-bus").touch()
    assert "Failed to connect to bus" in towline.fails("service", "install")
    assert not list(folder.glob("home/.config/systemd/user/*"))
    (folder / "home/no-bus").unlink()

    (folder / "home/.profile").unlink()
    towline.env |= {"NAMED": "kept", "API_KEY": "left out"}
    service = towline.json("service", "install", "--env", "NAMED")
    assert (service["running"], service["url"]) == (True, towline.url)
    assert (folder / "home/job.enabled").exists()
    if analyze := shutil.which("systemd-analyze"):
        env = {"HOME": towline.env["HOME"], "XDG_RUNTIME_DIR": towline.env["TMPDIR"]}
        unit = shutil.copy(service["file"], tmp_path)
        checked = subprocess.run([analyze, "--user", "verify", unit], env=env, capture_output=True)
        assert (checked.returncode, service["name"].encode() in checked.stderr) == (0, False)
    assert "as a service" in towline.fails("up", "--no-browser")

    towline.add_agent("env", 'echo "$PATH $NAMED $API_KEY" > seen; await last; touch done')
    second = towline.add_ticket()
    towline.cli("start", second, "--agent", "env")
    seen = towline.worktree(second) / "seen"
    until(lambda: seen.exists() and seen.read_text())
    assert (str(folder / "bin") in seen.read_text(), seen.read_text()[-7:]) == (True, " kept \n")

    keeper = towline.keeper_process()
    os.kill(service["pid"], signal.SIGKILL)
    until(lambda: serving(towline) not in (None, service["pid"]))
    assert "next login" in towline.cli("down")
    assert "is stopped" in towline.run("doctor").stdout
    (towline.home / "logs/service.log").write_text("old\n" * 1_000_000)
    assert "as a service" in towline.run("ps").stderr
    sizes = [path.stat().st_size for path in sorted(towline.home.glob("logs/service.log*"))]
    assert sizes == [0, 1024 * 1024]

    towline.release("go")
    towline.reach(key, "review")
    assert (towline.worktree(key) / "done").exists()
    until(lambda: len(towline.processes_running("towline_runner")) == 1)
    assert first_runner not in towline.processes()
    assert towline.json("service", "uninstall") == {"installed": False, "running": False}
    assert (Path(service["file"]).exists(), keeper.is_running()) == (False, True)
    towline.release("last")
    until(seen.with_name("done").exists)
    assert {name: (folder / "home" / name).read_text() for name in agents_own} == agents_own


def test_under_launchd_a_paired_machine_gets_its_runner(new_instance, tmp_path):
    server, machine = (new_instance(tmp_path / name) for name in ("server", "machine"))
    server.up("--no-runner")
    machine.add_program("launchctl", "service_manager.py", "launchctl")
    paired = machine.home / "servers/elsewhere"
    (paired / "runner").mkdir(parents=True)
    for name in ("login.json", "runner/login.json", "runner.toml"):
        shutil.copy(server.home / name, paired / name)
    (machine.home / "current").write_text("elsewhere")

    first = machine.json("service", "install")
    until(server.runner_online)
    assert (first["runs"], Path(first["file"]).parent.name) == ("runner", "LaunchAgents")
    assert machine.json("service", "restart")["pid"] not in (None, first["pid"])
    assert machine.json("down")["stopped"]
    assert json.loads(machine.cli("service", "status", "--json"))["running"] is False


def test_a_service_that_cannot_start_says_why(instance):
    instance.add_program("systemctl", "service_manager.py", "systemctl")
    with socket.create_server(("127.0.0.1", port := free_port())):
        assert f"Port {port} is in use" in instance.fails("service", "install", "--port", port)
    assert "is in use" in instance.cli("service", "status")
    (instance.root / "home/no-bus").touch()
    assert "in the background" in instance.run("ps").stderr
