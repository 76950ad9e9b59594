"""HTTP from the CLI and the runner to their server.

It is the standard library's, since httpx takes 130 ms to import and 4 MiB to keep.
"""

import ssl
from collections.abc import Mapping
from contextlib import closing
from functools import cache
from http import HTTPStatus
from http.client import HTTPConnection, HTTPSConnection
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import unquote, urlsplit


class Answer(NamedTuple):
    status: int
    reason: str
    is_json: bool
    content: bytes

    @property
    def is_success(self) -> bool:
        return HTTPStatus.OK <= self.status < HTTPStatus.MULTIPLE_CHOICES


def connect(url: str, timeout: float) -> HTTPConnection:
    """It opens at its first use. A proxy is only ever a tunnel, so none sees the token."""
    address = urlsplit(url)
    if address.scheme != "https":
        return HTTPConnection(address.netloc, timeout=timeout)
    from base64 import b64encode
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    for_all = proxies.get("all", "")  # Often one for SOCKS, which would not understand us.
    named = proxies.get("https") or ("" if for_all.lower().startswith("socks") else for_all)
    proxy = urlsplit(named if "://" in named else f"//{named}")
    if not proxy.hostname or is_on_this_machine(url) or proxy_bypass(address.netloc):
        return HTTPSConnection(address.netloc, timeout=timeout, context=_tls())
    tunnel = HTTPSConnection(proxy.hostname, proxy.port or 80, timeout=timeout, context=_tls())
    login = b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    tunnel.set_tunnel(
        address.netloc, headers={"Proxy-Authorization": f"Basic {login}"} if proxy.username else {}
    )
    return tunnel


@cache
def _tls() -> ssl.SSLContext:
    """Loading the trusted certificates takes 50 ms."""
    return ssl.create_default_context()


def exchange(
    connection: HTTPConnection,
    method: str,
    path: str,
    content: bytes | None,
    headers: Mapping[str, str],
) -> Answer:
    connection.request(method, path, content, headers)
    response = connection.getresponse()
    data = response.read()
    if response.status == HTTPStatus.SEE_OTHER:  # A large answer.
        return transfer("GET", response.getheader("Location", ""), None, connection.timeout or 0)
    is_json = response.headers.get_content_type() == "application/json"
    return Answer(response.status, response.reason, is_json, data)


def transfer(method: str, link: str, content: bytes | None, timeout: float) -> Answer:
    """By a presigned link, which must not be sent the token."""
    path = urlsplit(link)._replace(scheme="", netloc="").geturl()
    with closing(connect(link, timeout)) as connection:
        return exchange(connection, method, path, content, {})


def is_on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
