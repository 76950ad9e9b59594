"""What every action goes through before it may begin."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from towline.protocol.actions import Action, ActionNoted
from towline.protocol.commands import Command
from towline_runner.attempts.attempt import Attempt
from towline_runner.trust.claims import Claim
from towline_runner.workshop.shop import Workshop


@dataclass
class Job:
    shop: Workshop
    command: Command
    action: Action
    attempt: Callable[[str], Attempt]
    _waiting_for: str = ""

    @property
    def session(self) -> str:
        """Marks its processes."""
        return f"action-{self.command.id}"

    def wait_for(self, what: str) -> None:
        if what != self._waiting_for:
            self._waiting_for = what
            self.shop.ledger.report(None, ActionNoted(id=self.command.id, waiting_for=what))

    async def secrets(self, names: Iterable[str]) -> Callable[[str], str]:
        require = self.shop.secrets.require
        values = {name: await asyncio.to_thread(require, name) for name in names}
        return lambda name: values[name.upper()]

    async def until_trusted(self, claims: list[Claim]) -> None:
        title = f"Trust the step {self.action.node} of the workflow {self.action.workflow}?"
        await self.shop.trust.until_trusted(title, None, claims, self.wait_for)

    def begin(self) -> None:
        """It may have waited long, and whoever asked may have lost the machine meanwhile."""
        self.shop.check_user(self.command.by)
        self.wait_for("")
        self.shop.actions.spend(self.command.id)
