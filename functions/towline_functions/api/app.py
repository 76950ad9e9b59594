"""The API's app. Declaring a route takes a millisecond, so each is loaded when first asked for."""

import importlib
from typing import Any

from starlette.routing import Match
from starlette.types import Receive, Scope, Send

from towline.services import Services
from towline_functions.api.base import FastAPI
from towline_functions.api.errors import handle_errors
from towline_functions.api.guard import Guard

ROUTES = {
    "access": ("health", "sign-in", "sign-in-links", "identities", "tokens", "socket-tickets"),
    "tickets": ("tickets", "projects"),
    "projects": ("projects",),
    "attempts": ("tickets",),
    "data": ("data",),
    "definitions": ("definitions",),
    "documents": ("documents", "document-folders"),
    "exchange": ("projects", "imports"),
    "forges": ("forges",),
    "pulls": ("tickets", "projects"),
    "inbox": ("inbox",),
    "integrations": ("integrations",),
    "link": ("runner",),
    "link_tools": ("runner",),
    "mcp_servers": ("mcp-servers",),
    "notifications": ("notifications",),
    "personas": ("personas", "tools", "agent-settings"),
    "playbooks": ("playbooks", "tickets"),
    "pm": ("pm", "watches"),
    "notes": ("notes",),
    "review": ("tickets",),
    "reviewing": ("attempts",),
    "runners": ("runners", "jobs", "pairings", "sign-in"),
    "runs": ("tickets",),
    "sessions": ("sessions",),
    "sheets": ("sheets",),
    "team": ("me", "users", "invitations", "providers", "audit", "retention"),
    "workflow_sources": ("workflows", "workflow-files", "definitions"),
    "workflows": ("workflows", "workflow-runs", "workflow-reference", "events"),
    "workspaces": ("tickets", "projects", "attempts", "worktrees", "grid"),
    "tracker": ("search", "overview", "files", "bulk", "projects"),
}
"""Each module of `routes`, with the first segments of its paths after /api.

A request loads them in this order until one has its route, so no two may match the same request.
"""


class Api(FastAPI):
    def __init__(self) -> None:
        super().__init__(
            title="Towline",
            version="1",
            openapi_url="/api/openapi.json",
            docs_url=None,
            redoc_url=None,
            redirect_slashes=False,
            telemetry={"tracing": False, "metrics": False, "logs": False},
        )
        handle_errors(self)
        self._not_loaded = dict(ROUTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        segment = scope.get("path", "").removeprefix("/api/").partition("/")[0]
        for name in [name for name, segments in self._not_loaded.items() if segment in segments]:
            if any(route.matches(scope)[0] is Match.FULL for route in self.router.routes):
                break
            self._load(name)
        await super().__call__(scope, receive, send)

    def openapi(self) -> dict[str, Any]:
        from towline_functions.api.openapi import complete

        for name in ROUTES:
            self._load(name)
        return self.openapi_schema or complete(super().openapi())

    def _load(self, name: str) -> None:
        module = importlib.import_module(f"towline_functions.api.routes.{name}")
        if self._not_loaded.pop(name, None):
            # `include_router` would declare each route a second time.
            self.router.routes.extend(module.router.routes)


def create_app(services: Services) -> FastAPI:
    app = Api()
    app.state.services = services
    app.add_middleware(Guard, services=services)
    return app
