"""The file of allowed addresses. The CLI writes it, so no caller of the API can widen it."""

import json
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from towline_runner.errors import Refusal
from towline_runner.home import Home, write_private


class Address(NamedTuple):
    url: str
    """As a browser spells its origin."""
    target: str | None = None
    """Where the mapping that Towline made in Tailscale leads. None for another proxy."""
    login: str | None = None
    """The one Tailscale user who is let in."""


def read_addresses(home: Home) -> list[Address]:
    try:
        return [Address(**one) for one in json.loads((home.server / "remote.json").read_bytes())]
    except FileNotFoundError, ValueError, TypeError:
        return []


def allow(home: Home, address: Address) -> None:
    """Links lead to the one that was allowed last."""
    _write(home, [*(one for one in read_addresses(home) if one.url != address.url), address])


def forget(home: Home, address: Address) -> None:
    _write(home, [one for one in read_addresses(home) if one.url != address.url])


def origin_of(typed: str) -> str:
    with suppress(ValueError):
        url = urlsplit(typed.strip() if "://" in typed else f"https://{typed.strip()}")
        name = (url.hostname or "").encode("idna").decode()
        if url.scheme == "http":
            message = "Give an https address: over plain HTTP, a browser cannot run the web app."
            raise Refusal("invalid", message)
        if url.path.strip("/"):
            raise Refusal("invalid", f"Towline needs a host of its own, with no {url.path}.")
        if url.scheme == "https" and name.translate(str.maketrans("", "", ".-_:")).isalnum():
            host = f"[{name}]" if ":" in name else name
            return f"https://{host}" + (f":{url.port}" if url.port not in (None, 443) else "")
    raise Refusal("invalid", f'"{typed}" is not one address, such as https://towline.example.com.')


def _write(home: Home, addresses: list[Address]) -> None:
    write_private(home.server / "remote.json", json.dumps([one._asdict() for one in addresses]))
