"""Sends an HTTP request. It leaves by `ok` on a status of 2xx, and by `failed` on any other; if
nothing follows that port, the step fails. `data` is the answer if that is JSON, and `text` if not.

It goes from the server or, if it names a secret, from a runner that trusts the host with it.
"""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, JsonValue, StringConstraints, model_validator

from towline.errors import Invalid, Upstream
from towline.protocol.http import MAX_SECONDS, HttpAnswer, HttpRequest, Method
from towline.protocol.secrets import Spliced
from towline.runners.jobs import JobView, open_job
from towline.views import View
from towline.workflows import actions
from towline.workflows.actions import RunnerName, Value
from towline.workflows.durations import Duration
from towline.workflows.kinds import Config, Kind, form
from towline.workflows.requests import RequestDue
from towline.workflows.source import data_in
from towline.workflows.steps import Exit, Step, Wait

_Header = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,100}$", to_lower=True)]
_FIXED_HOST = re.compile(r"(https?://[^/?{]+|\{\{\s*inputs\.\w+\s*\}\})[/?]", re.IGNORECASE)
_QUOTED_CHARACTERS = 500


class Settings(Config):
    url: Annotated[Value, form("url")] = Field(
        description="What a reference puts in is encoded, unless it begins the address."
    )
    method: Annotated[Method | None, BeforeValidator(lambda one: str(one).upper())] = Field(
        None, description="By default GET, or POST if there is a body."
    )
    query: dict[str, Value] = Field({}, max_length=100)
    headers: dict[_Header, Value] = Field({}, max_length=50)
    data: Annotated[Any, form("value")] = Field(None, description="A body to send as JSON.")
    body: Annotated[Value | None, form("prose")] = Field(None, description="Or one as text.")
    time_limit: Duration = Field(10, gt=0, description=f"At most {MAX_SECONDS} seconds.")
    runner: RunnerName = ""

    @model_validator(mode="after")
    def _can_be_sent(self) -> Settings:
        if self.data is not None and self.body is not None:
            raise ValueError("may have `data` or `body`, but not both")
        if self.time_limit > MAX_SECONDS:
            raise ValueError(f"may have a `time_limit` of at most {MAX_SECONDS} seconds")
        return self


class Answered(View):
    status: int
    headers: dict[str, str]
    data: JsonValue
    text: str


def run(step: Step, settings: Settings) -> Exit | Wait:
    if not step.memo:
        return _begin(step, settings)
    if isinstance(answer := actions.result_of(step, HttpAnswer), Wait):
        return answer
    port = "ok" if 200 <= answer.status < 300 else "failed"
    if port == "failed" and not step.leads_on(port):
        raise Upstream(f"It answered {answer.status}.\n{answer.text[:_QUOTED_CHARACTERS]}".strip())
    data = data_in(answer.text)
    return Exit(
        port, Answered.of(dict(answer, data=data, text=answer.text if data is None else ""))
    )


def _begin(step: Step, settings: Settings) -> Wait:
    tx, request = step.tx, _request_of(step, settings)
    if not re.match(r"https?://|\{\{secret\.", str(request.url), re.IGNORECASE):
        raise Invalid(f'"{str(request.url)[:100]}" does not begin with http:// or https://.')
    if request.secrets:
        runner = actions.runner_for(step, settings.runner, secrets=request.secrets)
        return actions.hand_over(step, runner, request, "Waiting for the answer")
    job, kept = open_job(tx), tx.keep_text(request.model_dump_json(), passing=True)
    is_open = not _FIXED_HOST.match(str(step.node.settings["url"]))
    is_aimed = is_open and "url" in step.scope.outside_settings
    tx.emit(RequestDue(job=job.id, request=kept, is_aimed_from_outside=is_aimed))
    return step.await_job(JobView.of(job), "Waiting for the answer")


def _request_of(step: Step, settings: Settings) -> HttpRequest:
    is_json = settings.data is not None
    body = actions.as_json(settings.data) if is_json else settings.body
    usual = {"user-agent": "Towline", "idempotency-key": f"{step.run.id}-{step.record.number}"}
    if body:
        usual["content-type"] = "application/json" if is_json else "text/plain; charset=utf-8"
    return HttpRequest(
        method=settings.method or ("POST" if body else "GET"),
        url=settings.url,
        query=settings.query,
        headers={name: Spliced.of(value) for name, value in usual.items()} | settings.headers,
        body=body or Spliced.of(""),
        body_is_json=is_json,
        seconds=settings.time_limit,
    )


KIND = Kind(
    "Send a request",
    Settings,
    run,
    Answered,
    ports=("ok", "failed"),
    call_off=actions.take_back,
    from_outside=True,
)
