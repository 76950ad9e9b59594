"""Takes each command once, and runs those of one attempt in order."""

import logging
from contextlib import nullcontext
from weakref import WeakValueDictionary

from pydantic import ValidationError

from towline.protocol import commands
from towline.protocol.commands import Command
from towline.protocol.correlation import correlated
from towline.protocol.names import vet
from towline.protocol.reports import AttemptEnded
from towline_runner.actions import handlers as actions
from towline_runner.attempts.attempt import Attempt
from towline_runner.attempts.desk import placed
from towline_runner.attempts.records import AttemptRecord, accept, check_place
from towline_runner.attempts.restating import Repeats, restate
from towline_runner.documents import handlers as documents
from towline_runner.errors import Refusal
from towline_runner.failures import failure_of
from towline_runner.ledger.ledger import LedgerError
from towline_runner.orders import assignments, ending, project, shells, steering, workspaces
from towline_runner.orders.handlers import Given
from towline_runner.project.repositories import Repositories
from towline_runner.review import (
    finishing,
    landing,
    proving,
    publishing,
    reading,
    rewinding,
    updating,
)
from towline_runner.sessions.records import AgentRecord
from towline_runner.tools import chores
from towline_runner.workshop.shop import Workshop

log = logging.getLogger(__name__)

HANDLERS = {
    **assignments.handlers,
    **actions.handlers,
    **chores.handlers,
    **documents.handlers,
    **ending.handlers,
    **finishing.handlers,
    **landing.handlers,
    **project.handlers,
    **proving.handlers,
    **publishing.handlers,
    **reading.handlers,
    **rewinding.handlers,
    **shells.handlers,
    **steering.handlers,
    **updating.handlers,
    **workspaces.handlers,
}
"""For every order but Start, which makes the attempt that the others work on."""


class Dispatcher:
    def __init__(self, shop: Workshop, repositories: Repositories) -> None:
        self._shop = shop
        self._repositories = repositories
        # The ledger has all of an attempt, so one that has ended stays only while it is used.
        self._attempts: WeakValueDictionary[str, Attempt] = WeakValueDictionary()
        self._going_on: set[Attempt] = set()
        """A task may hold only a part of one, and a second copy would then work beside it."""
        self._repeats = Repeats(shop.ledger, self.attempt)

    def resume(self) -> None:
        """Go on with whatever the last runner left unfinished."""
        restate(self._shop.ledger, self.attempt)
        for record in self._shop.ledger.live(AttemptRecord):
            self.attempt(record.id).resume()
        for command in self._shop.ledger.unfinished():
            self._dispatch(command)

    def take(self, given: list[Command]) -> None:
        with self._shop.ledger.transaction():
            for command in given:
                if self._shop.ledger.take(command):
                    self._dispatch(command)
                else:
                    self._repeats.meet(command)

    def _dispatch(self, command: Command) -> None:
        """The tasks that this makes begin after the caller's transaction has committed."""
        with correlated(command.correlation):
            log.info("Command %s: %s", command.id, command.order.type)
            if isinstance(command.order, commands.Start):
                self._start(command, command.attempt or "", command.order)
            else:
                self._shop.tasks.create_task(self._carry_out(command))

    def _start(self, command: Command, attempt_id: str, start: commands.Start) -> None:
        ledger = self._shop.ledger
        if ledger.load(AttemptRecord, attempt_id):  # Its record is never replaced.
            ledger.finish(command, None)
            return
        try:
            _vet(command)
            self._shop.check_user(command.by)
            start = placed(self._shop.home, start)
            accept(self._shop, attempt_id, command.by, start)
        except Refusal as refusal:
            failure = failure_of(refusal)
            ledger.report(attempt_id, AttemptEnded(outcome="not_started", failure=failure))
            ledger.finish(command, failure)
        else:
            ledger.finish(command, None)
            self._shop.keeper.wake()
            if start.repository != str(self._shop.home.desk):
                self._repositories.keep_fetched(start.repository, start.base)
            self.attempt(attempt_id).resume()

    async def _carry_out(self, command: Command) -> None:
        ledger, handler = self._shop.ledger, HANDLERS[type(command.order)]
        attempt = None
        if command.number:
            self._shop.awake.touch()
        try:
            _vet(command)
            attempt = self.attempt(command.attempt) if command.attempt else None
            if not handler.for_whole_team:
                self._shop.check_user(command.by)
            if attempt and not handler.for_whole_team:
                check_place(self._shop, command.by, attempt.record.start)
            if attempt and handler.calls_off:
                attempt.patience.end(command.number)
            given = Given(self._shop, self._repositories, command, attempt, self.attempt)
            async with attempt.commands if attempt and command.number else nullcontext():
                conclude = await handler.perform(given, command.order)
                with ledger.transaction():
                    if conclude:
                        conclude()
                    ledger.finish(command, None)
        except LedgerError:
            raise
        except Exception as error:
            failure = failure_of(error)
            with ledger.transaction():
                # No command could ever end an attempt whose ledger was lost, so it ends here.
                if failure.code == "unknown_attempt":
                    ledger.report(
                        command.attempt, AttemptEnded(outcome="abandoned", failure=failure)
                    )
                ledger.finish(command, failure)
                if attempt and handler.on_failure:
                    handler.on_failure(attempt)
        self._going_on = {one for one in self._attempts.values() if not one.record.ended}

    def attempt(self, attempt_id: str) -> Attempt:
        if (attempt := self._attempts.get(attempt_id)) is None:
            record = self._shop.ledger.load(AttemptRecord, attempt_id)
            session = self._shop.ledger.load(AgentRecord, record.start.session if record else "")
            if record is None or session is None:
                raise Refusal(
                    "unknown_attempt",
                    "The runner has no record of this attempt, so it has ended. Its branch and "
                    "worktree, if it had any, were left as they are.",
                )
            attempt = self._attempts[attempt_id] = Attempt(
                self._shop, record, session, self.attempt
            )
            self._going_on.add(attempt)
        return attempt


def _vet(command: Command) -> None:
    try:
        vet(command)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise Refusal("bad_name", f"{cause}.") from error
