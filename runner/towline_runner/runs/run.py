"""One run or test, from being asked for until its processes are gone and its port is free."""

import asyncio
import time
from collections.abc import Callable
from contextlib import nullcontext
from string import Template

from towline.protocol.runs import RunEnded, RunKind, RunState, RunStatus
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of
from towline_runner.git.shelf import Shelf
from towline_runner.git.worktree import Worktree
from towline_runner.ledger.ledger import LedgerError
from towline_runner.project.file import Ci, Command, claim_of
from towline_runner.project.reading import PROJECT_FILE, project_of
from towline_runner.runs.passes import note_result
from towline_runner.runs.scripts import await_end, output_end, script_line, worktree_variables
from towline_runner.sessions.place import Place
from towline_runner.sessions.program import Program
from towline_runner.trust.claims import Claim
from towline_runner.trust.desk import WAITING_FOR_TRUST
from towline_runner.workshop.ports import answers

ACTIVE: tuple[RunStatus, ...] = ("waiting", "running")

_OUTPUT_CHARACTERS = 8000
_FIRST_PROBE_SECONDS, _SLOWEST_PROBE_SECONDS = 0.05, 2
_DAEMON_SECONDS = 3
_OUT_OF_TIME = 124  # As `timeout` exits.


def find_commands(worktree: Worktree, kind: RunKind, name: str | None) -> list[Command]:
    project = project_of(worktree)
    commands = project.commands(kind) if project else []
    if found := [one for one in commands if name is None or one.name.lower() == name.lower()]:
        return found
    if commands:
        names = ", ".join(one.name for one in commands)
        raise Refusal("unknown_run", f'There is no {kind} "{name}". The project has: {names}.')
    advice = "Add one there." if project else "`towline project init` proposes that file."
    raise Refusal("unknown_run", f"The project has no [[{kind}]] in {PROJECT_FILE}. {advice}")


async def variables_for(
    place: Place, worktree: Worktree, command: Command
) -> Callable[[int], dict[str, str]]:
    """A command's variables, given its port."""
    shop = place.shop
    shop.grants().check_repository(worktree.repository)
    values = {n: await asyncio.to_thread(shop.secrets.require, n) for n in command.secrets}
    usual = await worktree_variables(place.ticket, worktree)

    def with_port(port: int) -> dict[str, str]:
        given = usual | {"PORT": str(port)} | ({"CI": "true"} if isinstance(command, Ci) else {})
        own = {name: Template(value).safe_substitute(given) for name, value in command.env.items()}
        return given | own | values

    return with_port


def time_limit_of(command: Command) -> float | None:
    return command.minutes * 60 if isinstance(command, Ci) else None


async def _what_is_tested(place: Place, worktree: Worktree) -> tuple[str | None, str | None]:
    """A test runs even where git cannot tell. Its result then counts for no version."""
    shelf = Shelf(worktree, place.shop.home.shelves / place.attempt)
    try:
        version = (await asyncio.to_thread(shelf.read)).version
    except Refusal, OSError:
        return None, None
    return version.heads[0], version.tree


class Run:
    def __init__(self, place: Place, state: RunState, on_change: Callable[[], None]) -> None:
        self._place = place
        self._shop = place.shop
        self.state = state
        self.output = ""
        """The end of it, from when it last ended in this runner's life."""
        self._claim: Claim | None = None
        """What it runs, if this runner launched it."""
        self._on_change = on_change
        self._changed = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def start(self, worktree: Worktree) -> None:
        if self.state.status not in ACTIVE:
            self._change(status="waiting", detail="", exit_code=None, ended_at=None, tree=None)
            self.take_up(worktree)

    def take_up(self, worktree: Worktree) -> None:
        if self.state.status in ACTIVE:
            if self.state.port:
                self._shop.ports.held.add(self.state.port)
            self._task = self._shop.tasks.create_task(self._carry(worktree))

    async def ended(self) -> None:
        await self.leaves(*ACTIVE)

    async def leaves(self, *statuses: RunStatus) -> None:
        while self.state.status in statuses:
            self._changed.clear()
            await self._changed.wait()

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        if program := self._program:
            await program.stop()
        if self.state.status in ACTIVE:
            await self._finish("stopped", "")

    @property
    def _program(self) -> Program | None:
        return self._place.sides.find(self.state.session or "")

    async def _carry(self, worktree: Worktree) -> None:
        try:
            if self.state.status == "waiting":
                await self._launch(worktree, await self._trusted_command(worktree))
            await self._follow(worktree)
        except LedgerError:
            raise
        except Exception as error:
            await self._finish("failed", failure_of(error).message)

    async def _trusted_command(self, worktree: Worktree) -> Command:
        kind, name = self.state.kind, self.state.name

        def read() -> tuple[Command, list[Claim]]:
            [command] = find_commands(worktree, kind, name)
            return command, [claim_of(worktree.repository, kind, command)]

        title, attempt = f'Trust the {kind} "{name}"?', self._place.attempt
        return await self._shop.trust.wait(
            title, attempt, read, lambda: self._change(detail=WAITING_FOR_TRUST)
        )

    async def _launch(self, worktree: Worktree, command: Command) -> None:
        shop, place, state = self._shop, self._place, self.state
        variables = await variables_for(place, worktree, command)
        self._claim = claim_of(worktree.repository, state.kind, command)
        if state.kind == "test":
            state.head, state.tree = await _what_is_tested(place, worktree)
        if earlier := self._program:
            await earlier.stop()  # A detached run may have left a daemon behind.
        state.port = shop.ports.take(
            f"{place.ticket} {state.kind} {state.name}", shop.limits().ports
        )
        state.time_limit = time_limit_of(command)
        scripts, is_run = [command.setup, command.command], state.kind == "run"
        with shop.ledger.transaction():
            title = state.name if is_run else f"Test {state.name}"
            program = place.sides.open_run(title, worktree, state.session)
            program.launch(script_line(scripts, variables(state.port), interactive=is_run))
            self._change(
                status="running", detail="", session=program.record.id, started_at=time.time()
            )

    async def _follow(self, worktree: Worktree) -> None:
        if (program := self._program) is None:
            await self._finish("stopped", "")
            return
        probing = self._shop.tasks.create_task(self._probe())
        try:
            is_test = self.state.kind == "test"  # A server runs for as long as it is let.
            with self._shop.awake.during(program.record.id) if is_test else nullcontext():
                ending = await await_end(program, self.state.started_at, self.state.time_limit)
        finally:
            probing.cancel()
        status = program.status
        code = _OUT_OF_TIME if program.record.launch else program.record.state.exit_code
        if status == "exited" and self.state.detach:
            await self._follow_daemon()
        else:
            await program.stop()  # Whatever it left running would keep the port.
        if status == "stopped":
            await self._finish("stopped", "")
            return
        await self._note_result(worktree, passed=not ending)
        await self._finish("failed" if ending else "passed", ending, code)

    async def _note_result(self, worktree: Worktree, *, passed: bool) -> None:
        """It holds for a tree only if that was there from its start to its end."""
        if self._claim and (tree := self.state.tree):
            _, now = await _what_is_tested(self._place, worktree)
            note_result(self._shop.ledger, self._claim, tree, passed=passed and now == tree)

    async def _probe(self) -> None:
        began = time.monotonic()
        while self.state.kind == "run" and self.state.port and not self.state.answers:
            pause = max(_FIRST_PROBE_SECONDS, (time.monotonic() - began) / 20)
            await asyncio.sleep(min(pause, _SLOWEST_PROBE_SECONDS))
            if await answers(self.state.port):
                self._change(answers=True)

    async def _follow_daemon(self) -> None:
        """After a command such as `docker compose up -d`, a run lasts while its port answers."""
        await asyncio.wait([probe := asyncio.create_task(self._probe())], timeout=_DAEMON_SECONDS)
        probe.cancel()
        while self.state.port and await answers(self.state.port):  # noqa: ASYNC110
            await asyncio.sleep(_SLOWEST_PROBE_SECONDS)

    async def _finish(self, status: RunStatus, detail: str, code: int | None = None) -> None:
        state, program = self.state, self._program if self.state.status == "running" else None
        output = await output_end(self._shop, program, _OUTPUT_CHARACTERS) if program else ""
        self._shop.ports.held.discard(state.port or 0)
        self.output = output
        with self._shop.ledger.transaction():
            ended = RunEnded(kind=state.kind, name=state.name, output=output)
            self._shop.ledger.report(self._place.attempt, ended)
            state.port, state.answers, state.exit_code = None, False, code
            self._change(status=status, detail=detail, ended_at=time.time())

    def _change(self, **changes: object) -> None:
        for name, value in changes.items():
            setattr(self.state, name, value)
        self._changed.set()
        self._on_change()
