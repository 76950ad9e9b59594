import asyncio
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from towline_runner.calling import connect
from towline_runner.home import Login
from towline_runner.workshop.api import Api, Unreachable


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"], self.connection))
        self.send_response(303 if self.path == "/large" else 200)
        self.send_header("Location", f"{self.server.url}/signed?by=us")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def do_CONNECT(self):
        self.server.seen.append((self.path, self.headers["Proxy-Authorization"]))
        self.send_error(403)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def get(api, path):
    return asyncio.run(api.relay("GET", path)).content


def test_a_connection_is_used_again_until_the_server_hangs_up(server):
    api = Api(Login(server.url, "token"))
    assert [get(api, "/"), get(api, "/")] == [b"{}"] * 2
    server.seen[0][2].shutdown(socket.SHUT_RDWR)
    assert get(api, "/") == b"{}"
    first, second, third = (connection for *_, connection in server.seen)
    assert first is second is not third


def test_the_link_to_a_large_answer_is_not_sent_the_token(server):
    get(Api(Login(server.url, "token")), "/large")
    assert [one[:2] for one in server.seen] == [("/large", "Bearer token"), ("/signed?by=us", None)]


@pytest.mark.parametrize("variable", ["https_proxy", "ALL_PROXY"])
@pytest.mark.parametrize("scheme", ["http://", ""])
def test_a_proxy_is_asked_only_for_a_tunnel(server, monkeypatch, variable, scheme):
    monkeypatch.setenv(variable, f"{scheme}me:p%40ss@127.0.0.1:{server.server_port}")
    with pytest.raises(Unreachable, match="403"):
        get(Api(Login("https://towline.example", "token")), "/")
    assert server.seen == [("towline.example:443", "Basic bWU6cEBzcw==")]
    assert connect("https://localhost:8443", 1).port == 8443


def test_a_socks_proxy_for_all_programs_is_not_spoken_to_in_http(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1080")
    assert connect("https://towline.example", 1).host == "towline.example"
