"""Turns every error into `{"code", "message"}`."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from towline.errors import Invalid, TowlineError
from towline.views import plural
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
    if problem["type"] == "extra_forbidden":
        return f"{field} is not known here"
    if problem["type"] == "string_pattern_mismatch" and str(problem["input"]).strip():
        return f"{field} has characters that it may not have"
    if problem["type"] in ("too_long", "string_too_long"):
        unit = "characters" if isinstance(problem["input"], str) else "items"
        return f"{field} may have at most {problem['ctx']['max_length']:,} {unit}"
    if problem["type"] == "too_short":
        return f"{field} needs at least {plural(problem['ctx']['min_length'], 'item')}"
    if problem["type"] == "value_error" and field == "The body":
        return str(problem["msg"]).removeprefix("Value error, ")
    if problem["type"] in ("string_too_short", "string_pattern_mismatch"):
        return f"{field} must not be empty"
    return f"{field}: {problem['msg'].removeprefix('Value error, ')}"
