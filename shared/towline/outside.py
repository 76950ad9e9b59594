"""Guards the requests that go to addresses which users give."""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from towline.errors import Invalid
from towline.services import Site

# Each of these stands for an IPv4 address, which may be a private one.
_TRANSLATED = [ip_network(one) for one in ("::/96", "::ffff:0:0/96", "64:ff9b::/96", "2002::/16")]

_refused: ContextVar[list[str] | None] = ContextVar("refused", default=None)


def is_public(host: str) -> bool:
    """A name is not, until it has been resolved."""
    try:
        address = ip_address(host)
    except ValueError:
        return False
    is_translated = any(address in network for network in _TRANSLATED)
    return address.is_global and not (address.is_multicast or is_translated)


def web_address(typed: str) -> str:
    """For a validator. A host is taken to speak HTTPS."""
    import httpx2

    address = urlsplit(typed if "://" in typed else f"https://{typed}")
    if address.scheme not in ("http", "https") or not address.hostname or address.username:
        raise ValueError("must be a web address, such as example.com")
    _ = address.port  # Raises if it is none.
    plain = f"{address.scheme}://{address.netloc.lower()}{address.path.rstrip('/')}"
    try:
        httpx2.URL(plain).host.encode("idna")
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise ValueError(f"must be a web address: {str(error)[:200]}") from error
    return plain


def check_host(site: Site, host: str) -> None:
    """For an early refusal. A name that does not resolve passes: it may be a token."""
    if site.reaches_private:
        return
    try:
        found = socket.getaddrinfo(host.strip("[]"), None)
    except OSError, UnicodeError:
        return
    if not all(is_public(str(address[0])) for *_, address in found):
        raise _refusal(host)


@contextmanager
def guarded(*, reaches_private: bool) -> Iterator[None]:
    """Checks the very address of each connection that is made inside, by whatever library.

    So neither a redirect nor a name that resolves differently the second time gets past it.
    """
    if reaches_private:
        yield
        return
    _watch_sockets()
    token = _refused.set(refused := list[str]())
    try:
        yield
    except Exception as error:
        if refused:  # Libraries report it as a connection that failed.
            raise _refusal(refused[0]) from error
        raise
    finally:
        _refused.reset(token)


@cache
def _watch_sockets() -> None:
    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and (refused := _refused.get()) is not None:
            address = arguments[1]
            if not is_public(host := str(address[0] if isinstance(address, tuple) else address)):
                refused.append(host)
                raise PermissionError(f"{host} is a private address")

    sys.addaudithook(watch)


def _refusal(host: str) -> Invalid:
    return Invalid(f"{host} is a private address, which this server does not call.")
