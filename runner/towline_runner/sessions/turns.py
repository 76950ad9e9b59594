"""The one outbox: when an agent gets its next message, and what follows the end of a turn."""

import asyncio
import time

from towline.protocol import reports
from towline_runner.agents.catalog import find_agent
from towline_runner.agents.drivers.script import Script
from towline_runner.agents.events import Said, TurnEnded
from towline_runner.agents.record import Message
from towline_runner.secrets.cutting import one_line
from towline_runner.sessions import holds
from towline_runner.sessions.approvals import permissions_of
from towline_runner.sessions.following import Following
from towline_runner.sessions.launching import prepare
from towline_runner.sessions.records import Launch, Pause
from towline_runner.sessions.requests import close_requests
from towline_runner.sessions.session import CommandLine

GO_ON = "Continue with the ticket."

# A laptop's sleep stops the clock that waits count on.
_NAP_SECONDS = 30


class Turns(Following):
    def _hand_over(self) -> None:
        record = self.record
        is_leaving = record.launch and record.launch.dismissed
        is_held_up = record.pause or record.awaits_slot or self.status == "suspended"
        if not record.worktree or is_held_up or is_leaving:
            return
        if record.launch is None:
            if record.waiting:
                self._deliver(record.waiting[0])
        elif record.driver and (message := next(filter(record.driver.takes, record.waiting), None)):
            self._deliver(message)

    def _deliver(self, message: Message) -> None:
        record = self.record
        self._owe(message)
        if record.driver and self._may_go_on():
            self._show_working()
            self._heard_at = time.monotonic()
            self._apply(record.driver.send(message))
        else:
            self._start_afresh()

    def _may_go_on(self) -> bool:
        """A process keeps the permissions that it has, which the owner may have narrowed since."""
        state, given = self.record.state, permissions_of(self.record)
        is_permitted = state.is_plain or self._shop.limits().narrowed(given) == given
        return is_permitted and not holds.hold_on(self._shop, state.agent)

    def _owe(self, message: Message) -> None:
        self.record.waiting.remove(message)
        self.record.owed.append(message)
        self.record.turn_about = self.record.turn_about or one_line(message.text)
        if self.record.news:
            message.text, self.record.news = f"{self.record.news}\n\n{message.text}", ""
        self._add(Said("user", message.text, images=tuple(image.id for image in message.images)))

    def _start_afresh(self) -> None:
        """A new process takes up what is owed, once any old one is gone and any limit is over."""
        record = self.record
        if pause := holds.hold_on(self._shop, record.state.agent):
            if (other := holds.stand_in_for(self._shop, record)) is None:
                self._pause(pause)
                return
            self._add(Said("notice", f"{record.state.agent} has met its limit: {pause.reason}"))
            self._change_agent(other)
        if record.launch:
            self._set_status("working")
            self._dismiss()
        else:
            self._open()

    def _dismiss(self) -> None:
        if launch := self.record.launch:
            launch.dismissed = True
            close_requests(self.record)
            self._poke()

    def _change_agent(self, name: str) -> None:
        record, state = self.record, self.record.state
        agent = find_agent(self._shop.home, name)
        state.agent, state.mode = name, state.mode if state.mode in agent.modes else agent.modes[0]
        state.model = state.version = state.context_used = state.context_size = record.model = None
        record.resumable, state.is_plain = False, agent.is_plain
        self._report(reports.OffersChanged(offers=reports.Offers()))
        self._add(Said("notice", f"{agent.label} takes over, with the ticket and a recap."))

    # Launching

    async def _command_line(self, launch: Launch) -> CommandLine:
        record = self.record
        launching = await prepare(self._shop, record, self._worktree, self._folder)
        plan, driver = launching.plan, launching.driver
        with self.saving():
            # A plain program reads its prompt once, so that holds all there is to say.
            while isinstance(driver, Script) and record.waiting:
                self._owe(record.waiting[0])
            if not plan.resume:
                record.resumable, record.conversation_cost_usd = False, 0
            record.conversation, record.driver = plan.conversation, driver
            record.state.billing, launch.unsent = launching.billing, []
            message = launching.opening(record)
            line = launching.command_line(message)
            self._apply(driver.begin(plan, message))
        self._heard_at = time.monotonic()
        self._silence_seconds = self._shop.limits().silence_seconds
        self._listen(launch)
        return line

    def _on_spawn(self, launch: Launch) -> None:
        if not launch.dismissed:
            self._set_status("working")

    # The end of a turn

    def _end_turn(self, ended: TurnEnded) -> None:
        record = self.record
        if not ended.jobs:
            close_requests(record)
        record.rests_at = record.at_rest = None
        if ended.outcome == "limited" and record.limits_in_a_row < holds.MAX_LIMITS_IN_A_ROW:
            holds.hold(self._shop, record, ended.error, ended.resets_at)
            record.limits_in_a_row += 1
            record.owed = record.owed or [Message(text=GO_ON)]
            self._start_afresh()
            return
        record.limits_in_a_row = 0
        is_lost = ended.outcome == "conversation_lost"
        record.is_retry = is_lost and record.resumable and not record.is_retry
        record.resumable &= not is_lost
        if record.is_retry:
            record.owed = record.owed or [Message(text=GO_ON)]
            reason = f"The conversation cannot go on: {ended.error}"
            self._add(Said("notice", f"{reason}\nA new one starts, with the ticket and a recap."))
            self._start_afresh()
            return
        self._rest(ended)
        if ended.broken or is_lost:
            self._dismiss()

    def _rest(self, ended: TurnEnded) -> None:
        record = self.record
        if not ended.jobs:
            record.count_turn()
        if ended.outcome == "completed" or (record.launch and not ended.broken):
            self._settle_debts()
        if ended.outcome == "interrupted":
            self._add(Said("notice", "Interrupted."))
            self._set_status("stopped", "Interrupted")
        elif ended.outcome != "completed":
            self._fail(ended.error + self._hint_on_keys(ended.error))
        elif ended.jobs:
            record.resumable = True
            self._await_jobs()
        else:
            record.resumable = True
            # Said first, so that the attempt never shows as ready when there is nothing to review.
            if not self._worktree.path.exists():
                self._report(reports.WorktreeMissing())
            self._set_status("idle")

    def _hint_on_keys(self, error: str) -> str:
        state = self.record.state
        if state.billing != "own_login" or not any(
            w in error.lower() for w in ("log", "auth", "key")
        ):
            return ""
        keys = find_agent(self._shop.home, state.agent).withheld_keys()
        file = self._shop.home.agents / f"{state.agent}.toml"
        advice = f'To bill that key, put billing = "api_key" in {file}.'
        return f"\nIt was not given {' or '.join(keys)}. {advice}" if keys else ""

    # Pauses

    def _pause(self, pause: Pause) -> None:
        self.record.pause, self.record.state.resumes_at = pause, pause.until
        self._add(Said("notice", f"Paused: {pause.reason}"))
        self._set_status("paused", pause.reason)
        self._dismiss()
        self._await_reset(pause)

    def _await_reset(self, pause: Pause) -> None:
        async def wait(until: float) -> None:
            while self.record.pause is pause and (left := until - time.time()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(min(left, _NAP_SECONDS))
            if self.record.pause is pause and await self._shop.slots.take(
                self.record.id, lambda: None
            ):
                with self.saving():
                    if self.record.pause is pause:
                        self._unpause()

        if pause.until:
            self._shop.tasks.create_task(wait(pause.until))

    def _unpause(self) -> None:
        self._forget_pause()
        if self.record.owed:
            self._start_afresh()
        else:
            self._set_status("idle")
            self._hand_over()

    def _forget_pause(self) -> None:
        self.record.pause = self.record.state.resumes_at = None
        self.record.awaits_slot = False
        self._shop.slots.leave_queue(self.record.id)
