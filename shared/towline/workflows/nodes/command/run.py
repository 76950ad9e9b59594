"""Runs a shell command on a runner: in the ticket's worktree, or else the project's checkout.

The machine's owner must trust it first. Values and secrets reach it only as arguments (`"$1"`) and
variables. It leaves by its exit code's port in `codes`, or else by `failed`; if nothing follows
`failed`, the step fails. `data` is its output, if that is JSON.
"""

from typing import Annotated

from pydantic import AfterValidator, Field, JsonValue, StringConstraints

from towline.errors import TooLarge, WrongState
from towline.projects.records import find_project
from towline.protocol.actions import CommandRan, RunCommand
from towline.views import Instructions, View
from towline.workflows import actions
from towline.workflows.actions import RunnerName, Value
from towline.workflows.durations import Duration
from towline.workflows.kinds import Config, Kind, Verbatim
from towline.workflows.source import data_in
from towline.workflows.steps import Exit, Step, Wait

_Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,99}$")]
_VALUE_BYTES = 100_000
_QUOTED_CHARACTERS = 1000


def _has_success(codes: dict[str, int]) -> dict[str, int]:
    if 0 not in codes.values() and "ok" not in codes:
        raise ValueError("must have a port for 0, or the port `ok`, as in { ok = 0, stale = 3 }")
    return codes


class Settings(Config):
    command: Annotated[Instructions, Verbatim] = Field(
        min_length=1, description="For `sh`, which stops at the first line that fails."
    )
    args: list[Value] = Field([], max_length=100, description='Its `"$1"`, `"$2"` and so on.')
    env: dict[_Variable, Value] = Field({}, max_length=100, description="Its variables.")
    codes: Annotated[dict[str, int], AfterValidator(_has_success)] = Field(
        {"ok": 0}, max_length=20, description="An exit code for each port."
    )
    time_limit: Duration = Field(600, gt=0, description="From when it begins to run.")
    runner: RunnerName = ""


class Ran(View):
    exit_code: int
    stdout: str
    stderr: str
    data: JsonValue


def run(step: Step, settings: Settings) -> Exit | Wait:
    if not step.memo:
        return _begin(step, settings)
    if isinstance(ran := actions.result_of(step, CommandRan), Wait):
        return ran
    port = next((port for port, code in settings.codes.items() if code == ran.exit_code), "failed")
    if port == "failed" and not step.leads_on(port):
        said = (ran.stderr.strip() or ran.stdout.strip())[-_QUOTED_CHARACTERS:]
        wanted = f", and not {ok}" if (ok := settings.codes.get("ok")) else ""
        message = f"It exited with code {ran.exit_code}{wanted}.\n{said}"
        raise WrongState(message.strip(), code="exit_code")
    return Exit(port, Ran.of(dict(ran, data=data_in(ran.stdout))))


def _begin(step: Step, settings: Settings) -> Wait:
    if any(
        len(str(one).encode()) > _VALUE_BYTES for one in (*settings.args, *settings.env.values())
    ):
        raise TooLarge(f"An argument or a variable may have at most {_VALUE_BYTES // 1000} KB.")
    runner = actions.runner_for(step, settings.runner, needs_checkout=True)
    attempt = actions.attempt_of(step)
    deed = RunCommand(
        command=settings.command.replace("\r\n", "\n"),
        args=settings.args,
        env=settings.env,
        seconds=settings.time_limit,
        repository=find_project(step.tx, step.project()).checkouts[runner],
        ticket=step.run.ticket,
    )
    worktree = attempt.id if attempt and attempt.runner == runner else None
    return actions.hand_over(step, runner, deed, "Running a command", worktree)


KIND = Kind(
    "Run a command",
    Settings,
    run,
    Ran,
    ports=("failed",),
    ports_from="codes",
    call_off=actions.take_back,
)
