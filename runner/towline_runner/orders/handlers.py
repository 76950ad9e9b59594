"""How a feature takes commands: it has a `Handlers`, which `dispatch.py` lists."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from towline.protocol.base import Model
from towline.protocol.commands import Command
from towline.protocol.reports import Fact
from towline_runner.attempts.attempt import Attempt
from towline_runner.attempts.patience import Waiter
from towline_runner.errors import Refusal
from towline_runner.project.repositories import Repositories
from towline_runner.workshop.shop import Workshop

Conclusion = Callable[[], None]
"""The last step of a command, which commits together with the report that it is done."""


@dataclass(frozen=True)
class Given:
    """A command, with what it may work on."""

    shop: Workshop
    repositories: Repositories
    command: Command
    named: Attempt | None
    find_attempt: Callable[[str], Attempt]

    @property
    def attempt(self) -> Attempt:
        if self.named is None:
            raise Refusal("unknown_attempt", "The command names no attempt.")
        return self.named

    @property
    def by_owner(self) -> bool:
        return self.command.by == self.shop.owner

    def waiter(self) -> Waiter:
        return Waiter(self.shop.ledger, self.attempt.patience, self.command)

    def answer(self, fact: Fact) -> Conclusion:
        return partial(self.shop.ledger.report, self.command.attempt, fact)


type Perform[OrderT: Model] = Callable[[Given, OrderT], Awaitable[Conclusion | None]]
"""It can be cut short at any point, and is then run again."""


@dataclass(frozen=True)
class Handler:
    perform: Perform[Any]
    for_whole_team: bool
    on_failure: Callable[[Attempt], None] | None
    calls_off: bool


class Handlers(dict[type[Model], Handler]):
    def of[OrderT: Model](
        self,
        order: type[OrderT],
        *,
        for_whole_team: bool = False,
        on_failure: Callable[[Attempt], None] | None = None,
        calls_off: bool = False,
    ) -> Callable[[Perform[OrderT]], Perform[OrderT]]:
        """`for_whole_team` also serves people who may not use this machine.

        `calls_off` ends the waiting of the attempt's earlier commands.
        """

        def register(perform: Perform[OrderT]) -> Perform[OrderT]:
            self[order] = Handler(perform, for_whole_team, on_failure, calls_off)
            return perform

        return register
