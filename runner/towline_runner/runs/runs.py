"""The runs and tests of one attempt."""

import asyncio
from collections.abc import Callable

from towline.protocol.base import Model
from towline.protocol.runs import ControlRuns, RunKind, RunsChanged, RunState
from towline.protocol.tools import quoted
from towline_runner.errors import Refusal
from towline_runner.git.worktree import Worktree
from towline_runner.project import file
from towline_runner.project.reading import project_of
from towline_runner.runs.run import ACTIVE, Run, find_commands
from towline_runner.secrets.cutting import one_line
from towline_runner.sessions.place import Place


class RunsRecord(Model):
    runs: list[RunState] = []
    problem: str | None = None


class Runs:
    def __init__(self, place: Place) -> None:
        self._place = place
        self._reported = place.shop.ledger.load(RunsRecord, place.attempt) or RunsRecord()
        self._problem = self._reported.problem
        self._runs = [Run(place, state.model_copy(), self._save) for state in self._reported.runs]

    def take_up(self, worktree: Worktree) -> None:
        for run in self._runs:
            run.take_up(worktree)

    def refresh(self, worktree: Worktree) -> None:
        """Lists what the file says now. One that has left it stays for as long as it runs."""
        try:
            project = project_of(worktree) or file.ProjectFile()
        except Refusal as refusal:
            self._problem = refusal.message
        else:
            listed = [self._listed(k, one) for k in file.KINDS for one in project.commands(k)]
            active = [run for run in self._runs if run.state.status in ACTIVE and run not in listed]
            self._runs, self._problem = [*listed, *active], None
        self._save()

    async def control(self, worktree: Worktree, order: ControlRuns) -> Callable[[], None]:
        """Gives the last step, which commits with the report that the command is done."""
        self.refresh(worktree)
        if order.action == "list":
            return self._save
        run = self._find(order.kind, order.name)
        if run is None or order.action != "stop":
            [command] = find_commands(worktree, order.kind, order.name)
            run = self._listed(order.kind, command)
        if order.action != "start":
            await run.stop()
        return self._save if order.action == "stop" else lambda: run.start(worktree)

    async def test(self, worktree: Worktree, name: str | None) -> str:
        """Runs one test or each in turn, and gives the results in words for the agent."""
        results = []
        for command in find_commands(worktree, "test", name):
            await (run := await self.begin_test(worktree, command)).ended()
            results.append(result_of(run))
            if run.state.status == "stopped":
                break
        return "\n\n".join(results)

    async def begin_test(self, worktree: Worktree, command: file.Command) -> Run:
        order = ControlRuns(action="restart", kind="test", name=command.name)
        (await self.control(worktree, order))()
        return self._listed("test", command)

    async def follow_head(self, worktree: Worktree, tree: str) -> None:
        """Has [ci] run on these files, in place of any older ones."""
        if not ((project := project_of(worktree)) and project.ci):
            return
        state = self._listed("test", project.ci).state
        if state.status != "waiting" and (state.tree != tree or state.status == "stopped"):
            await self.begin_test(worktree, project.ci)

    @property
    def is_testing(self) -> bool:
        return any(run.state.kind == "test" and run.state.status in ACTIVE for run in self._runs)

    async def until_tested(self, tree: str) -> None:
        """Until no test is under way whose result would hold for these files."""
        for run in list(self._runs):
            if run.state.kind == "test" and run.state.status in ACTIVE:
                await run.leaves("waiting")
                if run.state.tree == tree:
                    await run.ended()

    def running(self) -> list[str]:
        return [run.state.name for run in self._runs if run.state.status in ACTIVE]

    async def stop_all(self, *, detached_too: bool) -> None:
        await asyncio.gather(*(r.stop() for r in self._runs if detached_too or not r.state.detach))

    def _find(self, kind: RunKind, name: str) -> Run | None:
        runs = (run for run in self._runs if run.state.kind == kind)
        return next((run for run in runs if run.state.name.lower() == name.lower()), None)

    def _listed(self, kind: RunKind, command: file.Command) -> Run:
        fresh = RunState(kind=kind, name=command.name, command="")
        run = self._find(kind, command.name) or Run(self._place, fresh, self._save)
        if run.state.status != "running":
            run.state.command = one_line(command.command)
            run.state.detach = isinstance(command, file.Run) and command.detach
        return run

    def _save(self) -> None:
        ledger, attempt = self._place.shop.ledger, self._place.attempt
        states = [run.state.model_copy() for run in self._runs]
        if (record := RunsRecord(runs=states, problem=self._problem)) != self._reported:
            with ledger.transaction():
                ledger.save(attempt, record)
                ledger.report(attempt, RunsChanged(runs=states, problem=record.problem))
            self._reported = record


def result_of(run: Run) -> str:
    state = run.state
    outcome = "was stopped" if state.status == "stopped" else state.status
    summary = f'The test "{state.name}" {outcome}. {state.detail}'.strip()
    if state.status == "passed" or not run.output:
        return summary
    return quoted(f"{summary} This is the end of its output.", run.output)
