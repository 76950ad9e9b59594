"""Turns every error into `{"code", "message"}`."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from towline.errors import Invalid, TowlineError
from towline.protocol.faults import fault_in
from towline_functions.responses import error_response, respond

_PROBLEMS_NAMED = 5


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(TowlineError)
    async def refused(_: Request, error: TowlineError) -> Response:
        return error_response(error)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        problems = "; ".join(map(_describe, error.errors()[:_PROBLEMS_NAMED]))
        return error_response(Invalid(problems))

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> Response:
        return respond(error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail)

    @app.exception_handler(Exception)
    async def crashed(_: Request, error: Exception) -> Response:
        message = f"Towline failed ({type(error).__name__}). The server's log has the details."
        return respond(500, "internal", message)


def _describe(problem: Mapping[str, Any]) -> str:
    field = ".".join(map(str, problem["loc"][1:]))[:100] or "The body"
    if field == "The body" and problem["type"] in ("missing", "model_attributes_type"):
        return "The body must be a JSON object, sent as application/json"
    if problem["type"] == "value_error" and field == "The body":
        return str(problem["msg"]).removeprefix("Value error, ")
    return fault_in(problem, field)
