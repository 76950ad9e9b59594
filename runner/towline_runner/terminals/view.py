"""One viewer of one session's terminal: first the screen as it is, and then what is printed."""

import asyncio
import time
from contextlib import closing, suppress

from towline.protocol.terminals import TerminalInput, TerminalSize
from towline_runner.keeper.files import FIRST_SIZE, LaunchFiles, Size
from towline_runner.screens.escapes import is_typed, without_queries
from towline_runner.screens.launches import terminal_launches
from towline_runner.screens.mirror import Mirror, Replay
from towline_runner.screens.sieve import Sieve
from towline_runner.terminals.wire import Wire
from towline_runner.workshop.shop import Workshop

_EARLIER_LAUNCHES = 3
_REPLAY_SECONDS = 1
_REPAINT_SECONDS = 0.1


class View:
    """Of a session's views, the first leads: the program has its size, and it answers queries."""

    def __init__(
        self,
        shop: Workshop,
        session: str,
        wire: Wire,
        size: TerminalSize | None,
        company: list[View],
    ) -> None:
        self._shop = shop
        self._folder = shop.home.sessions / session
        self.wire = wire
        self._size = size
        self._company = company
        self._launch: LaunchFiles | None = None
        self._sieve = Sieve(None)
        self._resized = asyncio.Event()
        self._typed = asyncio.Event()
        self._held_keys: str | None = None
        """Until the task that resizes has had its turn, so that they find the typist's size."""

    async def run(self, pause_seconds: float) -> None:
        """`pause_seconds` gathers output into fewer frames, except after a key."""
        self._company.insert(0, self)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._tell_sizes())
                await self._follow_launches(pause_seconds)
        finally:
            self._company.remove(self)
            if self._company:
                self._company[0].lead()
            elif self._launch and _is_cramped(self._launch.sizes()[-1][1]):
                self._shop.tasks.create_task(self._shop.keeper.resize(self._launch, FIRST_SIZE))

    def take(self, sent: TerminalInput) -> None:
        self.wire.owes_receipt = True
        for entered in self.wire.inputs.take(sent.number, sent):
            typed = bool(entered.keys) and is_typed(entered.keys)
            self._size = entered.size or self._size
            if entered.size or (typed and self._company[0] is not self):
                self.lead()
            if entered.keys and self._launch:
                if self._held_keys is None:
                    self._shop.keeper.type(self._launch, entered.keys)
                else:
                    self._held_keys += entered.keys
                self._typed.set()
                if typed:
                    self._sieve.note_typing(entered.keys)
                    self._shop.screens.note_typing(self._launch, entered.keys)

    def lead(self) -> None:
        self._company.remove(self)
        self._company.insert(0, self)
        if self._launch:
            self._shop.tasks.create_task(self._impose_size(self._launch))
            self._held_keys = self._held_keys or ""
            asyncio.get_running_loop().call_soon(self._release_keys, self._launch)

    def _release_keys(self, launch: LaunchFiles) -> None:
        keys, self._held_keys = self._held_keys, None
        if keys:
            self._shop.keeper.type(launch, keys)

    async def _follow_launches(self, pause_seconds: float) -> None:
        shown, keeper = None, self._shop.keeper
        if not terminal_launches(self._folder):
            await self.wire.write(fresh=True)
        while True:
            await keeper.knows.wait()
            launches = terminal_launches(self._folder)
            if not launches or launches[-1] == shown:
                await keeper.next_launch()
                continue
            *earlier, shown = launches
            # A launch is on disk a moment before the keeper says that it holds it.
            await keeper.printed(shown, -1)
            await self._show(shown, earlier[-_EARLIER_LAUNCHES:], pause_seconds)

    async def _show(self, launch: LaunchFiles, earlier: list[LaunchFiles], pause: float) -> None:
        if self._shop.keeper.holds(launch):
            self._launch = launch
            resized = self._company[0] is self and await self._impose_size(launch)
            replay = await self._replay(launch, earlier, live=True)
            if replay.needs_repaint and not resized:
                await self._have_repainted(launch, replay.size)
            while not await self._stream(launch, replay, pause):
                replay = await self._replay(launch, [], live=True)
            self._launch = None
            if not await asyncio.to_thread(_was_full_screen, launch):
                return
        await self._replay(launch, earlier, live=False)

    async def _replay(
        self, launch: LaunchFiles, earlier: list[LaunchFiles], *, live: bool
    ) -> Replay:
        route = self.wire.route
        redactor = self._shop.redactor if route.leaves_machine else None
        mirror = Mirror(launch, redactor) if redactor else self._shop.screens.mirror(launch)

        def paint() -> tuple[bytes, Replay]:
            pasts = (Mirror(one, redactor).replay(route.scrollback, ended=True) for one in earlier)
            replay = mirror.replay(route.scrollback, ended=not live)
            output = b"".join([*(past.output + b"\r\n" for past in pasts), replay.output])
            # A secret that was drawn in pieces is whole only now.
            sieve = Sieve(redactor)
            return sieve.feed(output) + sieve.flush(), replay

        output, replay = await asyncio.to_thread(paint)
        size = _framed(replay.size) if live else None
        await self.wire.write(output.decode(errors="replace"), fresh=True, size=size, live=live)
        if live and launch.sizes()[-1][1] != replay.size:
            self._resized.set()
        return replay

    async def _stream(self, launch: LaunchFiles, replay: Replay, pause: float) -> bool:
        """True when the program has ended; False when the viewer has fallen behind."""
        offset, route, began = replay.offset, self.wire.route, time.monotonic()
        self._sieve = replay.sieve
        while True:
            printed = await self._shop.keeper.printed(launch, offset)
            length = printed or launch.length()
            was_typed_in = self._typed.is_set()
            self._typed.clear()
            await self._tell_size()  # Before what was printed for it.
            while offset < length:
                chunk = launch.read(offset, min(length - offset, route.frame_bytes))
                if not chunk or length - offset > route.lag_bytes:
                    await asyncio.sleep(began + _REPLAY_SECONDS - time.monotonic())
                    return False
                offset += len(chunk)
                await self._pass_on(chunk, live=bool(printed))
            if not printed:
                await self.wire.write(self._sieve.flush().decode(errors="replace"), live=False)
                return True
            if was_typed_in and offset == printed:
                offset = await self._follow_a_loan(launch, offset, pause)
            else:
                await self._gather(pause)

    async def _follow_a_loan(self, launch: LaunchFiles, offset: int, pause: float) -> int:
        """The offset at which it has ended."""
        with closing(self._shop.keeper.borrow(launch, offset)) as loan:
            await self._gather(pause)
            while chunk := await loan.output.read(self.wire.route.frame_bytes):
                self._typed.clear()
                offset += len(chunk)
                await self._pass_on(chunk, live=True)
                await self._gather(pause)
        return offset

    async def _pass_on(self, chunk: bytes, *, live: bool) -> None:
        output = self._sieve.feed(chunk)
        if self._company[0] is not self or not live:
            output = without_queries(output)
        await self.wire.write(output.decode(errors="replace"))

    async def _gather(self, pause: float) -> None:
        if pause:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._typed.wait(), pause)

    async def _impose_size(self, launch: LaunchFiles) -> bool:
        size = Size(self._size.rows, self._size.columns) if self._size else None
        if size is None or size == launch.sizes()[-1][1]:
            return False
        await self._shop.keeper.resize(launch, size)
        for view in self._company:
            view._resized.set()
        return True

    async def _have_repainted(self, launch: LaunchFiles, size: Size) -> None:
        """A change of size is the one request to repaint that every program knows."""

        async def shake() -> None:
            await self._shop.keeper.resize(launch, size._replace(rows=size.rows + 1))
            await asyncio.sleep(_REPAINT_SECONDS)
            if launch.sizes()[-1][1] == (size.rows + 1, size.columns):
                await self._shop.keeper.resize(launch, size)

        await asyncio.shield(self._shop.tasks.create_task(shake()))

    async def _tell_sizes(self) -> None:
        while await self._resized.wait():
            await self._tell_size()

    async def _tell_size(self) -> None:
        if self._resized.is_set():
            self._resized.clear()
            if self._launch:
                await self.wire.write(size=_framed(self._launch.sizes()[-1][1]))


def _framed(size: Size) -> TerminalSize:
    return TerminalSize.model_construct(rows=size.rows, columns=size.columns)


def _is_cramped(size: Size) -> bool:
    """An agent's status is read off its screen, which a phone must not leave too small for that."""
    return size.rows < 24 or size.columns < 80


def _was_full_screen(launch: LaunchFiles) -> bool:
    """Such a program takes its last screen away as it ends."""
    return b"\x1b[?1049h" in launch.trimmed() + launch.kept()[1]
