"""A runner's berths: one for each project that has, or had, a warm worktree."""

from functools import cache

from towline.protocol.commands import Start
from towline.protocol.warm import MAX_WARM, WarmState, WarmWish
from towline_runner.failures import unasked
from towline_runner.warm.berth import Berth, Taken
from towline_runner.warm.making import WarmRecord, put_away
from towline_runner.workshop.shop import Workshop


class Berths:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._berths: dict[str, Berth] = {}
        self._wishes: dict[str, WarmWish] = {}
        self._is_open = False
        shop.on_moved_base.append(self._look_again)

    async def open(self) -> None:
        """Gives up the last runner's: nobody has watched those, and a power cut may tear files."""
        for record in self._shop.ledger.live(WarmRecord):
            if record.promised_branch:  # Its start is about to begin again, and wants that name.
                with unasked(f"{record.worktree.path} was not removed"):
                    await put_away(self._shop, record)
                    continue
            self._berth(record.project).leftovers.append((record, False))
        self._is_open = True
        self._look_again()

    def follow(self, wishes: list[WarmWish]) -> None:
        self._wishes = {wish.project: wish for wish in wishes[:MAX_WARM]}
        self._look_again()

    def states(self) -> list[WarmState]:
        return [berth.state for _, berth in sorted(self._berths.items()) if berth.wish]

    async def take(self, start: Start) -> Taken | None:
        berth = next((one for one in self._berths.values() if one.serves(start)), None)
        return await berth.take(start) if berth else None

    def _look_again(self) -> None:
        for project in {*self._wishes, *self._berths} if self._is_open else ():
            berth = self._berth(project)
            berth.wish = self._wishes.get(project)
            berth.look_again()

    def _berth(self, project: str) -> Berth:
        if project not in self._berths:
            self._berths[project] = Berth(self._shop, project)
        return self._berths[project]


@cache
def berths_of(shop: Workshop) -> Berths:
    return Berths(shop)
