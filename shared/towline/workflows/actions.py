"""What the steps share that hand their work to a runner."""

import json
from collections.abc import Collection, Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, InstanceOf, WithJsonSchema

from towline.attempts.records import Attempt
from towline.errors import WrongState
from towline.projects.records import find_project
from towline.protocol.actions import Action, Deed
from towline.protocol.base import Failure, Model
from towline.protocol.secrets import SecretName, Spliced
from towline.protocol.storage import StorageDeed
from towline.runners.choice import choose_runner
from towline.runners.jobs import Job, finish_job
from towline.runners.mailbox import call_off_action, give, give_as_owner
from towline.runners.records import RUNNERS, Runner
from towline.workflows.expressions import as_text
from towline.workflows.outcomes import Outcome
from towline.workflows.steps import Step, Wait


def _spliced(value: object) -> Spliced:
    try:
        text = value if isinstance(value, Spliced) else Spliced.of(as_text(value))
    except TypeError:
        raise ValueError("must be a text, to hold a secret") from None
    if "\0" in str(text):
        raise ValueError("must not hold a NUL character")
    return text


Value = Annotated[
    InstanceOf[Spliced], BeforeValidator(_spliced), WithJsonSchema({"type": "string"})
]
"""Anything, as text. Only the document can name a secret: no reference reads a `Spliced`."""
RunnerName = Annotated[
    str, Field(description="A machine's name. By default the ticket's, or else one of your own.")
]


def as_json(value: Any) -> Spliced:
    return Spliced(parts=list(_json_parts(value)))


def attempt_of(step: Step) -> Attempt | None:
    """That of the run's ticket, if it is going on."""
    attempt_id = step.run.steers or (step.ticket().attempt if step.run.ticket else None)
    attempt = step.tx.get(Attempt.at(attempt_id)) if attempt_id else None
    return attempt if attempt and attempt.state == "active" else None


def runner_for(
    step: Step, named: str, *, secrets: Collection[str] = (), needs_checkout: bool = False
) -> str:
    """One that has the secrets, if any does; of those, the ticket's or one with the project."""
    tx, attempt = step.tx, None if named else attempt_of(step)
    project = find_project(tx, step.project()) if needs_checkout or step.run.project else None
    if needs_checkout and project:
        having = [attempt.runner] if attempt else project.checkouts
        return choose_runner(tx, having, named or None, None).id
    runners = {one.id: one for one in tx.each(RUNNERS) if not one.removed}
    usable = [one for one in runners.values() if one.serves(tx.actor) and not named]
    able = {one.id for one in usable if {*secrets} <= {*one.secrets}}
    liked = ({attempt.runner} if attempt else set(), set(project.checkouts if project else ()))
    among = next((found for one in (*liked, able) if (found := one & able)), set(runners))
    return choose_runner(tx, among, named or None, None).id


def machine_of(step: Step, named: str) -> Runner:
    """For a step about the machine itself. An unedited built-in acts for nobody, and on any."""
    if step.run.by is None:
        return step.tx.require(RUNNERS[named or "none"])
    return step.tx.require(RUNNERS[runner_for(step, named)])


def hand_over(step: Step, runner: str, deed: Deed, doing: str, attempt: str | None = None) -> Wait:
    order = Action(workflow=step.run.workflow, node=step.record.node, attempt=attempt, deed=deed)
    is_housekeeping = step.run.by is None and isinstance(deed, StorageDeed)
    job = (give_as_owner if is_housekeeping else give)(step.tx, runner, None, 0, order)
    wait = step.await_job(job, doing)
    return Wait(wait.detail, [*wait.topics, runner])


def result_of[M: Model](step: Step, result: type[M]) -> M | Wait:
    """For each call after the work was handed over."""
    tx, job = step.tx, step.tx.require(Job.at(step.memo["job"]))
    wait, outcome = step.job_under_way(), tx.get(Outcome.at(job.id))
    if wait is None:
        if outcome is None or outcome.result is None:
            raise WrongState("It ended without a result.")
        tx.delete(outcome)
        return result.model_validate_json(tx.read_text(outcome.result))
    if job.runner is None:
        return wait
    if (runner := tx.require(RUNNERS[job.runner])).removed:
        raise WrongState(f"The runner on {runner.name} was removed.", code="runner_removed")
    held_up = outcome.waiting_for if outcome and runner.online else ""
    return Wait(held_up or wait.detail, [*wait.topics, runner.id])


def take_back(step: Step) -> None:
    if (known := step.memo.get("job")) and (job := step.tx.get(Job.at(known))):
        job.awaited = False
        finish_job(
            step.tx, job.id, failure=Failure(code="called_off", message="It was called off.")
        )
        if job.runner:
            call_off_action(step.tx, job.runner, job.id)


def _json_parts(value: Any) -> Iterator[str | SecretName]:
    if isinstance(value, Spliced):
        inner = (_dumped(part)[1:-1] if isinstance(part, str) else part for part in value.parts)
        yield from ('"', *inner, '"')
    elif isinstance(value, dict | list) and _has_secret(value):
        is_table = isinstance(value, dict)
        yield "{" if is_table else "["
        for place, key in enumerate(value):
            yield (", " if place else "") + (f"{_dumped(key)}: " if is_table else "")
            yield from _json_parts(value[key] if is_table else key)
        yield "}" if is_table else "]"
    else:
        yield _dumped(value)


def _has_secret(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, Spliced) or any(map(_has_secret, inner))


def _dumped(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
