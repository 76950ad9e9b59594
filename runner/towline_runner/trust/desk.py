"""Puts untrusted commands to the owner, in the Inbox and for `towline trust`."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from towline.protocol.trust import MAX_SHOWN_CHARACTERS, TrustAsked, TrustSettled, visible
from towline_runner.errors import Refusal
from towline_runner.ledger.ledger import Ledger
from towline_runner.paths import exists
from towline_runner.trust.claims import Claim, describe
from towline_runner.trust.store import TrustStore, Wish

_HOW = "run `towline trust` on its machine, or see the Inbox"
WAITING_FOR_TRUST = f"Waiting for its commands to be trusted: {_HOW}"

_WAITER_SECONDS, _WATCHER_SECONDS = 0.2, 1
_MAX_WISHES = 200


class TrustDesk:
    def __init__(
        self,
        store: TrustStore,
        ledger: Ledger,
        tasks: asyncio.TaskGroup,
        from_web: Callable[[], bool],
    ) -> None:
        self.store = store
        self._ledger = ledger
        self._tasks = tasks
        self._from_web = from_web
        self._wishes = {wish.id: wish for wish in store.wishes()}
        self._waiters = Counter[str]()
        self._watcher: asyncio.Task[None] | None = None
        self._watch()

    def require(self, title: str, claims: Iterable[Claim], attempt: str | None = None) -> None:
        """Refuses unless all are trusted, and leaves the question with the owner."""
        if untrusted := self.store.untrusted(claims):
            self.ask(Wish(title, untrusted, attempt))
            labels = ", ".join(visible(claim.label) for claim in untrusted)
            raise Refusal("untrusted", f"Not trusted yet: {labels}. To trust it, {_HOW}.")

    async def wait[T](
        self,
        title: str,
        attempt: str | None,
        read: Callable[[], tuple[T, list[Claim]]],
        on_wait: Callable[[], None],
    ) -> T:
        """What `read` gives, once its claims are trusted. It may change while it waits."""
        asked: Wish | None = None
        try:
            while True:
                value, claims = read()
                wish = Wish(title, self.store.untrusted(claims), attempt)
                if not wish.claims:
                    return value
                if wish != asked:
                    self._stop_waiting(asked)
                    self._waiters[wish.id] += 1
                    self.ask(asked := wish)
                    on_wait()
                await asyncio.sleep(_WAITER_SECONDS)
        finally:
            self._stop_waiting(asked)

    async def until_trusted(
        self, title: str, attempt: str | None, claims: list[Claim], say: Callable[[str], None]
    ) -> None:
        """For claims that cannot change. `say` is told what is waited for."""
        await self.wait(title, attempt, lambda: (None, claims), lambda: say(WAITING_FOR_TRUST))

    def ask(self, wish: Wish, command: str | None = None) -> None:
        """Asking again brings back an item that was dismissed."""
        if wish.id not in self._wishes and len(self._wishes) >= _MAX_WISHES:
            self._settle(next(iter(self._wishes.values())))
        self._wishes[wish.id] = wish
        self.store.keep_wishes(self._wishes.values())
        shown = _shown(wish)
        whole = len(shown) <= MAX_SHOWN_CHARACTERS
        asked = TrustAsked(
            id=wish.id,
            title=wish.title,
            detail=shown if whole else "This is too long to show here.",
            from_web=whole and self._from_web(),
            writes_file=wish.file is not None,
            command=command,
        )
        self._ledger.report(wish.attempt, asked)
        self._watch()

    def keep_asking(self, title: str, claims: Iterable[Claim]) -> None:
        """For what nobody waits on. It takes the place of an earlier question of that title."""
        wish = Wish(title, self.store.untrusted(claims))
        for old in [one for one in self._wishes.values() if one.title == title and one != wish]:
            self._settle(old)
        if wish.claims and wish.id not in self._wishes:
            self.ask(wish)

    def grant_from_web(self, wish_id: str, *, by_owner: bool) -> None:
        if (wish := self._wishes.get(wish_id)) is None:
            raise Refusal("trust_outdated", "That is no longer asked for, or its text has changed.")
        if not (by_owner and self._from_web()):
            self.ask(wish)
            message = "Only this machine's owner can trust it, with `towline trust` there."
            raise Refusal("trust_not_allowed", message)
        self.store.grant(wish)
        self._settle_granted()

    def withdraw(self, attempt: str) -> None:
        for wish in [wish for wish in self._wishes.values() if wish.attempt == attempt]:
            self._settle(wish)

    def _stop_waiting(self, wish: Wish | None) -> None:
        """The question stays for as long as another waits for the same."""
        if wish:
            self._waiters -= Counter([wish.id])
            self._settle(None if self._waiters[wish.id] else wish)

    def _settle(self, wish: Wish | None) -> None:
        if wish and self._wishes.pop(wish.id, None):
            self._ledger.report(wish.attempt, TrustSettled(id=wish.id))
            self.store.keep_wishes(self._wishes.values())

    def _settle_granted(self) -> None:
        with suppress(Refusal):
            trusted = set(self.store.trusted())
            for wish in list(self._wishes.values()):
                if trusted.issuperset(wish.claims) and not (wish.file and _unwritten(wish.file)):
                    self._settle(wish)

    def _watch(self) -> None:
        async def watch() -> None:
            while self._wishes:
                await asyncio.sleep(_WATCHER_SECONDS)
                self._settle_granted()

        if self._wishes and (self._watcher is None or self._watcher.done()):
            self._watcher = self._tasks.create_task(watch())


def _unwritten(file: tuple[str, str]) -> bool:
    return not exists(Path(file[0]))


def _shown(wish: Wish) -> str:
    if wish.file is None:
        return describe(wish.claims)
    path, text = wish.file
    return "\n".join(map(visible, [f"# {path}", *text.rstrip("\n").split("\n")]))
