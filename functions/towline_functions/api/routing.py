"""The router that every feature's routes use."""

import asyncio
import functools
import inspect
import warnings
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter, ValidationError
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.routing import Match
from starlette.types import Scope

from towline.views import refuse_if_riddled
from towline_functions.bodies import read_body
from towline_functions.deferring import hiding
from towline_functions.responses import Error

_VALUES_CHECKED_AHEAD = 20_000

# FastAPI silences this while it declares a route, but our models are built later, at first use.
warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)


class _OneHopRoute(APIRoute):
    """FastAPI goes to a thread twice for a plain function, which is a fifth of a small request."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        @functools.wraps(endpoint)
        async def in_a_thread(**arguments: Any) -> Any:
            return await asyncio.to_thread(endpoint, **arguments)

        is_async = inspect.iscoroutinefunction(endpoint)
        with hiding("pydantic.v1"):  # FastAPI loads it only to see that no model is of that kind.
            super().__init__(path, endpoint if is_async else in_a_thread, **options)

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        """FastAPI takes this short cut only for routes of its own class."""
        return super().matches(scope) if self.path_regex.match(scope["path"]) else (Match.NONE, {})

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def with_body_read(request: Request) -> Response:
            if "json" in request.headers.get("content-type", "json").lower() and (
                sent := await request.body()
            ):
                body = read_body(sent)
                if body.values > _VALUES_CHECKED_AHEAD:
                    self._refuse_if_riddled(body.data)
                request._json = body.data  # Starlette's own cache, where FastAPI looks.
            return await handle(request)

        return with_body_read if self.body_field else handle

    def _refuse_if_riddled(self, data: object) -> None:
        """FastAPI would spell out each fault, at a kilobyte apiece."""
        assert self.body_field
        wanted: Any = self.body_field.field_info.annotation
        try:
            TypeAdapter(wanted).validate_python(data)
        except ValidationError as error:
            refuse_if_riddled(error)


def feature_router(tag: str, prefix: str = "") -> APIRouter:
    return APIRouter(
        prefix=f"/api{prefix}",
        tags=[tag],
        route_class=_OneHopRoute,
        strict_content_type=False,
        responses={"default": {"model": Error}},
        generate_unique_id_function=lambda route: route.name,
    )
