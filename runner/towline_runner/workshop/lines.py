"""The open connections to the team's MCP servers. This much is in every runner; `mcp` is not."""

import asyncio
import importlib
from typing import TYPE_CHECKING, NamedTuple, Protocol

from towline.protocol.tools import ServerSpec

if TYPE_CHECKING:
    from mcp.client.oauth import OAuthApp

CALLBACK_PATH = "/oauth/{issuer_hash}/callback"


class Line(Protocol):
    def close(self) -> None: ...


class SignIn(NamedTuple):
    spec: ServerSpec
    app: OAuthApp
    state: str


class Lines:
    def __init__(self) -> None:
        self.open: dict[tuple[str, str], Line] = {}
        """By session and server."""
        self.signing_in: dict[str, SignIn] = {}
        """By server."""
        self.storing = asyncio.Lock()

    def hang_up(self, session: str) -> None:
        """Each ends once the calls that are under way have."""
        for key in [key for key in self.open if key[0] == session]:
            self.open.pop(key).close()


async def load_library() -> None:
    """It takes most of a second, in which terminals must go on echoing."""
    await asyncio.to_thread(importlib.import_module, "mcp.client.oauth")
