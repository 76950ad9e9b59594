"""One turn of a run: one look at one of its branches, in one transaction."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from towline.errors import Invalid, TooLarge, TowlineError
from towline.inbox.items import close_item, open_item
from towline.protocol.base import Failure
from towline.store.transaction import Transaction
from towline.workflows.branches import go_on
from towline.workflows.document import ERROR, TIMEOUT
from towline.workflows.durations import Duration, in_words
from towline.workflows.expressions import render
from towline.workflows.failures import report_failure
from towline.workflows.records import read_document
from towline.workflows.registry import find_kind
from towline.workflows.runs import (
    Branch,
    Heard,
    Run,
    StepRecord,
    StepState,
    Waiter,
    call_off,
    call_off_branches,
    find_step,
)
from towline.workflows.scope import RunScope
from towline.workflows.steps import Exit, Step, Wait

MAX_OUTPUT_BYTES = 1024 * 1024

_INPUT_CHARACTERS = 4000
_REASON_CHARACTERS = 2000
_SECONDS = TypeAdapter[float](Duration, config={"defer_build": True})


@dataclass
class Turn:
    tx: Transaction
    run: Run
    branch: Branch

    def __post_init__(self) -> None:
        tx, run, branch = self.tx, self.run, self.branch
        self._document = read_document(tx, run.graph)
        self._node = self._document.nodes[branch.node]
        self._kind = find_kind(self._node.kind)
        self._scope = RunScope(tx, run)
        if branch.step is None:
            branch.step = run.steps = run.steps + 1
            run.stage = self._node.stage or run.stage
            self.record = StepRecord(
                run=run.id,
                number=branch.step,
                node=branch.node,
                started_at=tx.now,
                expires_at=run.expires_at,
            )
            tx.put(self.record)
        else:
            self.record = find_step(tx, run.id, branch.step)

    @property
    def has_met_outside_text(self) -> bool:
        """Then the message of its failure may quote some."""
        return self.record.from_outside or self._scope.has_read_outside

    def look(self, heard: Heard | None) -> None:
        """If this raises, the transaction is dropped, and `fail_after_look` follows."""
        tx, record = self.tx, self.record
        step = Step(tx, self.run, record, self._scope, heard)
        if self.branch.state == "called_off":
            self._undo(step)
            self._end("cancelled")
            return
        before = record.model_copy(deep=True) if record.input else None
        # An answer that came in time stands, even if it is looked at late.
        if record.deadline and record.deadline <= tx.now and not heard:
            self._undo(step)
            self._time_out()
            return
        result = self._call(step)
        if step.answer:
            record.asked = None
        if isinstance(result, Exit):
            self.leave(result.port, result.output.model_dump_json() if result.output else None)
        else:
            self._wait(result, step.ticket_title if result.asks else None)
        if record != before:
            tx.put(record)

    def fail_after_look(self, failure: Failure, *, from_outside: bool) -> None:
        """What earlier looks have set going must not go on with no step to follow it."""
        self.record.from_outside |= from_outside
        if self.branch.state != "called_off":
            with suppress(TowlineError):
                self._undo(Step(self.tx, self.run, self.record, self._scope))
        self.fail(failure)

    def fail(self, failure: Failure) -> None:
        record, branch = self.record, self.branch
        failure.message = failure.message[:_REASON_CHARACTERS]
        record.failure = failure
        with suppress(TowlineError):
            self._fill_in()
        if branch.state == "called_off":
            self._end("cancelled")
        elif record.tries <= self._node.retries:
            self._stop_waiting()
            pause = self._pause() * 2 ** (record.tries - 1)
            record.tries, record.memo, record.deadline = record.tries + 1, {}, None
            branch.due_at, branch.detail = self.tx.now + pause, f"Trying again: {failure.message}"
            self.tx.put(record)
        elif ERROR in self._kind.routes_of(self._node):
            self.leave(ERROR, None)
        else:
            self._end("failed")
            self._park(failure)

    def leave(self, port: str, output: str | None) -> None:
        run, record = self.run, self.record
        if output and len(output.encode()) > MAX_OUTPUT_BYTES:
            raise TooLarge(f"A step's output may have at most {MAX_OUTPUT_BYTES // 1024**2} MB.")
        record.port, record.output = (
            port,
            self.tx.keep_text(output, passing=True) if output else None,
        )
        if port not in (ERROR, TIMEOUT):
            record.failure = None
        run.latest[record.node] = record.number
        self._end("failed" if port == ERROR else "done")
        if self._kind.gathers == "first":
            rivals = self._document.leading_to(record.node) | {record.node}
            call_off_branches(run, rivals, self.tx.now)
        if not run.outcome:
            go_on(self.tx, run, self._kind.routes_of(self._node).get(port, []))

    def _call(self, step: Step) -> Exit | Wait:
        assert self._kind.run, "No route leads to a trigger."
        result: Exit | Wait = self._kind.run(step, self._kind.configure(self._fill_in()))
        self.record.from_outside |= self._scope.has_read_outside
        return result

    def _fill_in(self) -> dict[str, Any]:
        filled = dict[str, Any]()
        for name, value in self._node.settings.items():
            with self._scope.filling(name):
                filled |= self._kind.filled_in({name: value}, self._scope)
        self.record.input = self.record.input or _shown(filled)
        self.record.from_outside |= self._kind.from_outside or self._scope.has_read_outside
        return filled

    def _wait(self, wait: Wait, title: str | None) -> None:
        tx, record, branch = self.tx, self.record, self.branch
        if record.deadline is None and (limit := self._seconds(self._node.timeout)):
            record.deadline = tx.now + limit
        if wait.asks != record.asked or (record.item and not wait.asks):
            close_item(tx, record.item or "none")
            record.asked = wait.asks
            record.item = open_item(tx, wait.asks, title) if wait.asks else None
        # What happened between this look's reads and its commit would wake nobody.
        must_look_again = not set(wait.topics) <= set(record.topics)
        self._listen([*wait.topics, *filter(None, [record.item])])
        times = [wait.until, record.deadline, tx.now if must_look_again else None]
        branch.due_at = min((time for time in times if time is not None), default=None)
        branch.detail, branch.item = wait.detail, record.item

    def _listen(self, topics: list[str]) -> None:
        record = self.record
        for topic in {*topics} ^ {*record.topics}:
            waiter = Waiter(topic=topic, run=record.run, step=record.number)
            if topic in topics:
                self.tx.put(waiter)
            else:
                self.tx.delete(self.tx.require(waiter.ref))
        record.topics = topics

    def _stop_waiting(self) -> None:
        if self.record.item:
            close_item(self.tx, self.record.item)
        self._listen([])
        self.record.asked = self.record.item = self.branch.item = None

    def _undo(self, step: Step) -> None:
        if self._kind.call_off and self.record.memo:
            self._kind.call_off(step)

    def _time_out(self) -> None:
        if TIMEOUT in self._kind.routes_of(self._node):
            self.leave(TIMEOUT, None)
        else:
            limit = in_words(self._seconds(self._node.timeout))
            self.fail(Failure(code="timeout", message=f"It took longer than {limit}."))

    def _end(self, state: StepState) -> None:
        self._stop_waiting()
        self.record.state, self.record.ended_at, self.record.memo = state, self.tx.now, {}
        self.tx.put(self.record)
        self.run.branches = [one for one in self.run.branches if one is not self.branch]

    def _park(self, failure: Failure) -> None:
        """The branch stays, so that the run can be tried again from here."""
        name = self._node.title or self.branch.node
        if self.run.callers:
            call_off(self.run, "failed", f"{name}: {failure.message}", self.tx.now)
            self.run.result = self.record.number
            return
        detail = f"{name} failed: {failure.message}"[:200]
        item = report_failure(
            self.tx, self.run, name, failure, from_outside=self.record.from_outside
        )
        self.run.branches.append(
            Branch(node=self.branch.node, due_at=None, state="failed", detail=detail, item=item)
        )

    def _pause(self) -> float:
        try:
            return self._seconds(self._node.retry_after)
        except TowlineError:
            return 0

    def _seconds(self, written: str | float | None) -> float:
        try:
            return _SECONDS.validate_python(render(written, self._scope) or 0)
        except ValidationError as error:
            raise Invalid(f'"{written}" is not a length of time.') from error


def _shown(filled: dict[str, Any]) -> str:
    return json.dumps(filled, ensure_ascii=False, default=str)[:_INPUT_CHARACTERS]
