"""Signing in to an MCP server. The `mcp` library runs the flow, and the tokens stay here."""

import asyncio
import json
import time
from functools import partial

import httpx2
from mcp.client.oauth import (
    InMemoryOAuthStore,
    OAuthApp,
    RegisteredClient,
    ServerSettings,
    StoredTokens,
    StoreKey,
    UserAuth,
)

from towline.protocol.tools import ServerSpec
from towline_runner.calling import is_on_this_machine
from towline_runner.secrets.store import OWN
from towline_runner.trust.claims import fingerprint
from towline_runner.workshop.lines import CALLBACK_PATH
from towline_runner.workshop.shop import Workshop

OWNER = "owner"
"""A machine signs in once, so this stands for the library's user and browser session."""


class _Store:
    """Tokens and registrations go to the secret store. A sign-in under way is only in memory."""

    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._pending = InMemoryOAuthStore()

    async def get(self, key: StoreKey, /) -> str | None:
        if key.kind == "pending_authorization":
            return await self._pending.get(key)
        kept = await asyncio.to_thread(self._shop.secrets.get, _name(key))
        value, expires_at = json.loads(kept) if kept else (None, None)
        self._hide(key, value)
        return None if expires_at and expires_at < time.time() else value

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        if key.kind == "pending_authorization":
            return await self._pending.compare_and_set(key, expected, value, ttl)
        async with self._shop.lines.storing:
            if await self.get(key) != expected:
                return False
            self._hide(key, value)
            if value is None:
                await asyncio.to_thread(self._shop.secrets.remove, _name(key))
            else:
                kept = json.dumps([value, ttl and time.time() + ttl])
                await asyncio.to_thread(self._shop.secrets.set, _name(key), kept)
            return True

    def _hide(self, key: StoreKey, value: str | None) -> None:
        tokens = value and key.kind == "tokens" and StoredTokens.model_validate_json(value).tokens
        for token in filter(None, (tokens.access_token, tokens.refresh_token) if tokens else ()):
            self._shop.redactor.add("mcp-sign-in", token)


def _name(key: StoreKey) -> str:
    return f"{OWN}mcp-{fingerprint(str(key))}"


def signs_in(spec: ServerSpec) -> bool:
    return spec.url is not None and "authorization" not in map(str.lower, spec.headers)


async def oauth_app(shop: Workshop, spec: ServerSpec) -> OAuthApp:
    url = spec.url or ""
    make = partial(
        OAuthApp,
        "Towline",
        store=_Store(shop),
        redirect_uri=await shop.door.url() + CALLBACK_PATH,
        http_client_factory=lambda: httpx2.AsyncClient(trust_env=not is_on_this_machine(url)),
    )
    if spec.client_id is None:
        return make()
    found = await auth_of(make(), spec).discover()
    client = RegisteredClient(issuer=found.authorization_server.issuer, client_id=spec.client_id)
    return make(server_settings={url: ServerSettings(client=client)})


def auth_of(app: OAuthApp, spec: ServerSpec) -> UserAuth:
    return app.auth(spec.url or "", user_id=OWNER)
