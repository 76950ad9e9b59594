"""`towline up`, and who may talk to it."""

import socket
import stat

import httpx2
import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.waiting import until

pytestmark = pytest.mark.cold_start


@pytest.mark.laptop_only
def test_it_listens_on_loopback_and_keeps_its_secrets_private(towline):
    listening = psutil.Process(towline.server.pid).net_connections()
    assert {c.laddr.ip for c in listening if c.status == "LISTEN"} == {"127.0.0.1"}
    for name in ("login.json", "server", "runner", "worktrees", "trash"):
        assert stat.S_IMODE((towline.home / name).stat().st_mode) & 0o077 == 0
    with socket.create_connection(("127.0.0.1", int(towline.url.rpartition(":")[2]))) as link:
        link.sendall(b"GET /api/health HTTP/1.1\r\nA: ".ljust(64 * 1024 + 1, b"a"))
        assert b"Headers may have 64 KB" in link.makefile("rb").read()
    assert "tl_" not in towline.down()


@pytest.mark.laptop_only
def test_a_second_server_on_the_folder_and_a_taken_port_are_refused(instance):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in instance.fails("up", "--no-browser", "--port", port)
    instance.up()
    assert instance.url in instance.fails("up", "--no-browser", "--port", 0)
    assert instance.json("project", "list") == []


@pytest.mark.laptop_only
def test_ctrl_c_names_the_agents_at_work_and_how_to_stop_them(towline):
    key = towline.add_ticket()
    towline.cli("start", key, "--agent", towline.add_agent("slow", "await never"))
    farewell = towline.down()
    assert towline.server.returncode == 0
    assert "APP-1  slow" in farewell
    assert "towline stop --all" in farewell
    assert towline.agent_processes()

    assert towline.json("stop", "--all") == {"stopped": 1}
    until(lambda: not towline.processes())
    towline.up().reach(key, "stopped")


def test_stopping_all_agents_lets_no_queued_one_begin(towline):
    towline.configure(slots=1)
    towline.add_agent("slow", "await never")
    working, queued = towline.add_ticket(), towline.add_ticket()
    towline.cli("start", working)
    towline.cli("start", queued, "--no-wait")
    assert towline.json("stop", "--all") == {"stopped": 2}
    assert [towline.attempt(key)["status"] for key in (working, queued)] == ["stopped", "abandoned"]
    assert towline.agent_processes() == []


@pytest.mark.laptop_only
def test_a_question_just_after_a_restart_waits_for_the_runner(towline):
    key = towline.work_on("true")
    worktree = towline.worktree(key)
    towline.down()
    (worktree / "late.txt").touch()
    towline.up(wait=False)
    job = towline.post(f"tickets/{key}/changes")
    until(lambda: towline.get(f"jobs/{job['id']}")["state"] == "done")
    assert towline.get(f"tickets/{key}/changes")["files"][0]["path"] == "late.txt"


@pytest.mark.laptop_only
def test_with_no_agent_installed_it_says_how_to_get_one(instance):
    instance.env["TOWLINE_NO_START"] = "1"
    assert "towline up" in instance.fails("ticket", "list")
    instance.up()
    assert "npm install" in instance.run("doctor").stdout
    assert "mending: agents." in instance.fails("doctor")
    instance.add_agent("mine", "true")
    assert all(check["ok"] for check in instance.json("doctor") if check["needed"])
    assert "npm install -g @anthropic-ai/claude-code" in instance.down()
    assert "towline up" in instance.run("doctor").stdout


def test_tokens_and_links_from_the_cli_work_and_outlast_a_restart(towline):
    token, link = towline.cli("token").strip(), towline.cli("open", "--print").strip()
    towline.down()
    towline.up()
    assert link.startswith(f"{towline.url}/sign-in#")
    signed_in = httpx2.post(f"{towline.url}/api/sign-in", json={"code": link.partition("#")[2]})
    assert "set-cookie" not in signed_in.headers
    for secret in (token, signed_in.json()["token"]):
        assert towline.api.get("projects", headers={"Authorization": f"Bearer {secret}"}).json()


@pytest.mark.laptop_only
def test_a_foreign_origin_or_host_or_no_token_is_refused_on_http_and_sockets(towline):
    def open_socket(path, host=f"127.0.0.1:{towline.port}", origin=None):
        # Whatever the headers say, the connection is to this test's own server.
        own = socket.create_connection(("127.0.0.1", towline.port))
        with connect(f"ws://{host}{path}", sock=own, origin=origin) as opened:
            opened.send('{"type": "watch", "ticket": null}')
            return opened.recv(30)

    ticket = towline.post("socket-tickets")["url"]
    foreign = f"other.example:{towline.port}"
    for case in (
        {"origin": "https://other.example"},
        {"origin": f"http://127.0.0.1:{towline.port + 1}"},
        {"origin": f"http://{foreign}", "host": foreign},
    ):
        created = towline.api.post("projects/APP/tickets", json={"title": "x"}, headers=case)
        assert (created.status_code, httpx2.get(towline.url, headers=case).status_code) == (
            403,
            403,
        )
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(ticket, **case)
    assert (
        httpx2.post(f"{towline.url}/api/projects/APP/tickets", json={"title": "x"}).status_code
        == 401
    )
    with pytest.raises(InvalidStatus, match="403"):
        open_socket("/socket")

    policy = httpx2.get(towline.url).headers["content-security-policy"]
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))

    # None of that had any effect, not even to use up the ticket.
    assert towline.json("ticket", "list") == []
    assert "watching" in open_socket(ticket, origin=towline.url)


@pytest.mark.laptop_only
def test_its_own_runner_comes_back_after_being_removed(towline):
    towline.cli("runner", "remove", towline.get("runners")[0]["id"])
    until(towline.runner_online)
    towline.work_on("true")
