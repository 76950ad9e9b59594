"""Follows an agent: what its driver reports becomes its transcript, its requests and its status."""

import asyncio
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from towline.protocol import reports
from towline.protocol.reports import Offers, SessionStatus
from towline_runner.agents import events
from towline_runner.agents.drivers.driver import Answer, Conversation
from towline_runner.agents.drivers.terminal import Sight
from towline_runner.agents.drivers.tui import TuiDriver
from towline_runner.agents.events import AgentEvent, Said, TurnEnded
from towline_runner.secrets.cutting import clean, one_line
from towline_runner.sessions import feed
from towline_runner.sessions.approvals import set_permissions, verdict
from towline_runner.sessions.records import AgentRecord, Launch
from towline_runner.sessions.requests import close_request, open_request
from towline_runner.sessions.session import BUSY, Session
from towline_runner.sessions.transcript import Recap, next_entry
from towline_runner.workshop.shop import Workshop

# A server that it has left running would keep it from review for ever.
_JOB_SECONDS = 120
_WAKE_SECONDS = 5
_OFFERS = 200


class Following(Session[AgentRecord]):
    def __init__(self, shop: Workshop, record: AgentRecord, on_rest: Callable[[], None]) -> None:
        super().__init__(shop, record, on_rest)
        self._recap = Recap(self._folder, record)
        self._sight = Sight("", [], 0, False)
        self._heard_at = time.monotonic()
        self._silence_seconds = shop.limits().silence_seconds
        self._timer: asyncio.TimerHandle | None = None
        self.after_step: Callable[[], None] = lambda: None
        """Called when the files may have changed in a turn."""

    @contextmanager
    def saving(self) -> Iterator[None]:
        with super().saving():
            yield
            state = self.record.state
            state.queued_messages = [one_line(message.text) for message in self.record.waiting]
            state.silent_since = state.silent_since if self.status == "working" else None

    @abstractmethod
    def _hand_over(self) -> None:
        """Give the agent what it can take now, launching it if need be."""

    @abstractmethod
    def _end_turn(self, ended: TurnEnded) -> None: ...

    # Reading

    async def _absorb(self, launch: Launch) -> None:
        driver, files = self.record.driver, self._files(launch)
        if self.status == "suspended" and not self._shop.keeper.holds(files):
            with self.saving():
                self._end_suspension()
        if driver is None or self.status == "suspended":
            return
        if isinstance(driver, Conversation):
            async for seen in feed.frames(driver, files, launch):
                if self._take_in(seen):
                    files.trim(before=launch.offset)
        else:
            before, self._sight = self._sight, await feed.sight_of(self._shop, driver, files)
            if before.lines != self._sight.lines and not (
                isinstance(driver, TuiDriver) and driver.has_hooks
            ):
                self._heard_at = time.monotonic()
            if self._take_in(feed.hooks(driver, files, launch)):
                files.hooks.trim(before=launch.offset)
            if self._shop.keeper.holds(files) and not launch.dismissed:
                self._take_in(list(driver.look(self._sight)))
        self._mind_the_time()

    def _take_in(self, seen: list[AgentEvent]) -> bool:
        """Whether it was saved. What may be lost is not worth a write to disk."""
        if any(not isinstance(event, events.LookAgain) for event in seen):
            self._heard_at = time.monotonic()
        if (
            all(isinstance(event, events.Typing | events.LookAgain) for event in seen)
            and not self._can_hand_over()
        ):
            self._apply(seen)
            return False
        with self.saving():
            self._apply(seen)
            self._hand_over()
        return True

    def _can_hand_over(self) -> bool:
        driver = self.record.driver
        return bool(driver and any(map(driver.takes, self.record.waiting)))

    def _mind_the_time(self) -> None:
        record, now = self.record, time.time()
        if record.state.requests:
            return
        if record.rests_at and record.rests_at <= now:
            with self.saving():
                self._end_turn(TurnEnded("completed"))
        elif record.rests_at:
            self._look_again(record.rests_at - now)
        elif self.status == "working":
            silence = time.monotonic() - self._heard_at
            is_silent = silence >= self._silence_seconds
            if is_silent != (record.state.silent_since is not None):
                with self.saving():
                    record.state.silent_since = now - silence if is_silent else None
            if not is_silent:
                self._look_again(self._silence_seconds - silence)

    def _look_again(self, seconds: float) -> None:
        """The earliest wish stands."""

        def look() -> None:
            self._timer = None
            self._poke()

        loop = asyncio.get_running_loop()
        if self._timer is None or self._timer.when() > loop.time() + seconds:
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_later(seconds, look)

    def _listen(self, launch: Launch) -> None:
        has_screen = isinstance(self.record.driver, TuiDriver)
        self._shop.keeper.listen(self._files(launch), self._poke, terminal_output=has_screen)

    # Events

    def _apply(self, seen: Iterable[AgentEvent]) -> None:
        for event in seen:
            # Whatever a process says after the session is done with it would undo the reason.
            if (launch := self.record.launch) and not launch.dismissed:
                self._apply_one(launch, event)

    def _apply_one(self, launch: Launch, event: AgentEvent) -> None:  # noqa: C901
        record = self.record
        match event:
            case events.Typing(text):
                self._shop.drafts.extend(record.id, record.entries + 1, clean(text, len(text)))
            case Said():
                self._hear(event)
            case events.Working():
                self._show_working()
            case events.Asked():
                self._ask(event)
            case events.Withdrew(request):
                if close_request(record, request):
                    self._show_requests()
            case events.Learned():
                self._learn(event)
            case Offers():
                self._report(reports.OffersChanged(offers=_trimmed(event)), routine=True)
            case events.Spent():
                self._spend(event)
            case events.JobsEnded():
                record.rests_at = record.rests_at and time.time() + _WAKE_SECONDS
            case TurnEnded():
                self._end_turn(event)
            case events.Write(data):
                self._write(launch, data)
            case events.LookAgain(seconds):
                self._look_again(seconds)

    def _hear(self, said: Said) -> None:
        self._add(said)
        if said.kind == "result":
            self.after_step()
        if said.kind in ("agent", "thinking", "tool", "plan"):
            self.record.resumable = True
            self._settle_debts()
            if self.record.driver and self.record.driver.in_turn:
                self._show_working(one_line(said.title))
            elif self.record.rests_at or self.status == "idle":
                self._await_jobs()
        if said.kind in ("agent", "user"):
            self._recap.add("You" if said.kind == "agent" else "The user", said.text)

    def _settle_debts(self) -> None:
        """The agent has taken in the messages that it owed an answer to."""
        record = self.record
        for message in record.owed:
            if message.text != record.start.prompt and not record.state.is_plain:
                self._recap.add("The user", message.text)
        record.owed = []

    def _learn(self, learned: events.Learned) -> None:
        record, state = self.record, self.record.state
        state.conversation = record.conversation = learned.conversation or record.conversation
        state.model = one_line(learned.model) if learned.model else state.model
        state.version = one_line(learned.version) if learned.version else state.version
        set_permissions(record, learned.permissions)
        state.context_used = learned.context_used or state.context_used
        state.context_size = learned.context_size or state.context_size

    def _spend(self, spent: events.Spent) -> None:
        record, usage = self.record, self.record.state.usage
        usage.input_tokens += spent.input_tokens
        usage.output_tokens += spent.output_tokens
        if total := spent.conversation_cost_usd:
            usage.cost_usd += max(total - record.conversation_cost_usd, 0)
            record.conversation_cost_usd = total

    def _ask(self, asked: events.Asked) -> None:
        record, allow = self.record, None
        if asked.kind == "permission":
            allow = verdict(self._shop, record, self._worktree, asked.action)
        elif asked.kind == "plan" and record.start.outfit.locked_down:
            allow = False
        if allow is None or record.driver is None:
            open_request(record, asked)
            self._show_requests()
        else:
            self._apply(
                record.driver.answer(asked.request, Answer(allow, "This session only reads."))
            )

    # Status

    def _show_working(self, detail: str = "") -> None:
        self.record.rests_at = None
        if not self.record.state.requests:
            self._set_status("working", detail)

    def _show_requests(self) -> None:
        record = self.record
        if record.state.requests:
            if self.status not in BUSY:
                record.at_rest = (self.status, record.state.detail)
            self._set_status("needs_you", record.state.requests[0].title)
        elif record.driver and not record.driver.in_turn and record.at_rest:
            self._set_status(*record.at_rest)
        elif record.rests_at:
            self._await_jobs()
        else:
            self._set_status("working")

    def _await_jobs(self) -> None:
        self.record.rests_at = time.time() + _JOB_SECONDS
        if not self.record.state.requests:
            self._set_status("working", "Waiting for a background job")

    def _end_suspension(self) -> None:
        before, self.record.before_suspension = self.record.before_suspension, None
        if before and self.status == "suspended":
            self._set_status(*before)
            if before[0] == "needs_you":
                self._show_requests()

    def _add(self, said: Said) -> None:
        self._shop.drafts.finish(self.record.id)
        self._report(next_entry(self.record, said), routine=said.kind != "user")

    def _fail(self, reason: str) -> None:
        self._add(Said("error", reason))
        self._set_status("failed", reason)

    def _after_saving(self, before: SessionStatus) -> None:
        if self.status in BUSY and self.status != before:
            self.after_step()
        if self.status in BUSY and self.record.launch:
            self._shop.slots.hold(self.record.id)
        elif self.status not in ("queued", *BUSY):
            self._shop.slots.release(self.record.id)
            if before in ("queued", *BUSY):
                self._on_rest()


def _trimmed(offers: Offers) -> Offers:
    models, commands = (
        [
            reports.Offer(name=one_line(offer.name), description=one_line(offer.description))
            for offer in listed[:_OFFERS]
        ]
        for listed in (offers.models, offers.commands)
    )
    return Offers(models=models, commands=commands)
