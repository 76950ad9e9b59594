"""Runs a workflow's command. No value and no secret is ever part of its shell text."""

import asyncio
import os
import signal
from contextlib import ExitStack, suppress
from pathlib import Path

from towline.protocol.actions import MAX_OUTPUT_BYTES, CommandRan, RunCommand
from towline_runner.actions.job import Job
from towline_runner.agents.briefing import environment
from towline_runner.agents.search_path import ask_the_shell, search_path
from towline_runner.attempts.records import AttemptRecord
from towline_runner.errors import Refusal
from towline_runner.git.worktree import Worktree
from towline_runner.keeper.processes import end_processes
from towline_runner.runs.scripts import worktree_variables
from towline_runner.secrets.redactor import Redactor
from towline_runner.sessions.records import AgentRecord
from towline_runner.trust.claims import Claim

_LOOK_SECONDS = 0.2
_START_SECONDS = 30
_DRAIN_SECONDS = 2


async def run_command(job: Job, deed: RunCommand) -> CommandRan:
    shop, repository = job.shop, Path(deed.repository)
    shop.grants().check_repository(repository)
    await job.until_trusted([_claim_of(job, deed)])
    worktree = await _worktree(job, repository) if job.action.attempt else None
    secret = await job.secrets(n for one in (*deed.args, *deed.env.values()) for n in one.secrets)
    variables: dict[str, str | None] = {"PAGER": "cat", "GIT_PAGER": "cat"}
    variables |= await _variables(deed, worktree)
    variables |= {name: value.fill(secret) for name, value in deed.env.items()}
    argv = ["/bin/sh", "-ec", "--", deed.command, "towline", *(a.fill(secret) for a in deed.args)]
    async with shop.actions.room:
        shop.grants().check_repository(repository)
        if not (folder := worktree.path if worktree else repository).is_dir():
            raise Refusal("bad_path", f"The folder {folder} is gone.")
        job.begin()
        env = environment(job.session, folder, variables, terminal=False)
        with shop.awake.during(job.session):
            return await _run(job, argv, folder, env, deed.seconds)


def _claim_of(job: Job, deed: RunCommand) -> Claim:
    """All that the machine's owner decides on: the text, and what can reach it where."""
    places = {f"${place}": one for place, one in enumerate(deed.args, 1)}
    places |= {f"${name}": one for name, one in sorted(deed.env.items())}
    parts = [("command", deed.command.strip("\n")), *(("env", name) for name in sorted(deed.env))]
    parts += [("secret", f"{name} in {at}") for at, one in places.items() for name in one.secrets]
    return Claim.of(deed.repository, f"{job.action.workflow}: {job.action.node}", parts)


async def _worktree(job: Job, repository: Path) -> Worktree:
    """Once it is set up. The attempt's own start may still be on its way."""
    ledger, waited = job.shop.ledger, 0.0
    while True:
        record = ledger.load(AttemptRecord, job.action.attempt or "")
        if record.ended if record else waited > _START_SECONDS:
            raise Refusal("attempt_ended", "The ticket's attempt has ended.")
        session = ledger.load(AgentRecord, record.start.session) if record else None
        if session and session.worktree:
            if session.worktree.repository != repository:
                raise Refusal("bad_path", f"The ticket's worktree is not one of {repository}.")
            return session.worktree
        job.wait_for("Waiting for the worktree to be set up")
        waited += _LOOK_SECONDS
        await asyncio.sleep(_LOOK_SECONDS)


async def _variables(deed: RunCommand, worktree: Worktree | None) -> dict[str, str]:
    if worktree:
        return await worktree_variables(deed.ticket or "", worktree)
    await asyncio.to_thread(ask_the_shell)
    about = {"TOWLINE_TICKET": deed.ticket or "", "TOWLINE_REPOSITORY": deed.repository}
    return {"PATH": os.pathsep.join(search_path()), **about}


async def _run(
    job: Job, argv: list[str], folder: Path, env: dict[str, str], seconds: float
) -> CommandRan:
    out, err = _Output(job.shop.redactor), _Output(job.shop.redactor)
    with ExitStack() as reading:
        with ExitStack() as writing:
            process = await asyncio.create_subprocess_exec(
                *argv,
                cwd=folder,
                env=env,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=await out.open(reading, writing),
                stderr=await err.open(reading, writing),
                start_new_session=True,
            )
        try:
            code = await asyncio.wait_for(process.wait(), seconds)
        except TimeoutError:
            message = f"It was stopped after {seconds:g} seconds.\n{err.text()[-1000:]}"
            raise Refusal("timeout", message.strip()) from None
        finally:
            await asyncio.shield(asyncio.to_thread(_end, job, process.pid))
        await asyncio.wait([out.closed, err.closed], timeout=_DRAIN_SECONDS)
    return CommandRan(
        exit_code=code if code >= 0 else 128 - code, stdout=out.text(), stderr=err.text()
    )


def _end(job: Job, leader: int) -> None:
    """No process that has the secrets outlives the step."""
    end_processes(job.shop.home.sessions / job.session)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


class _Output(asyncio.Protocol):
    """The end of what came through a pipe. It is redacted before any of it is cut."""

    def __init__(self, redactor: Redactor) -> None:
        self._stream = redactor.byte_stream()
        self._kept = b""
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def open(self, reading: ExitStack, writing: ExitStack) -> int:
        """Our own pipe, since asyncio would wait for a child that has inherited one of its own."""
        source, sink = os.pipe()
        writing.callback(os.close, sink)
        loop = asyncio.get_running_loop()
        transport, _ = await loop.connect_read_pipe(lambda: self, os.fdopen(source, "rb", 0))
        reading.callback(transport.close)
        return sink

    def data_received(self, data: bytes) -> None:
        self._kept = (self._kept + self._stream.feed(data))[-MAX_OUTPUT_BYTES - 1 :]

    def connection_lost(self, exc: Exception | None) -> None:
        self._kept += self._stream.flush()
        self.closed.set_result(None)

    def text(self) -> str:
        """Without its last line break, as a shell's $(…) gives it."""
        text = self._kept[-MAX_OUTPUT_BYTES:].decode(errors="replace").replace("\0", "\ufffd")
        return ("…" if len(self._kept) > MAX_OUTPUT_BYTES else "") + text.rstrip("\n")
