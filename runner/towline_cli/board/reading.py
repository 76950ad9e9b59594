"""Reads records from the server: at the start, after a reconnection, and page by page."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import batched

from towline_cli.board.api import Api
from towline_cli.board.records import Merge, Reach, Records, Replica
from towline_cli.client import segment, with_query
from towline_cli.output import Json
from towline_runner.errors import Refusal

EVERYTHING = ("projects", "boards", "runners", "inbox")

_BOARDS_AT_ONCE = 6
_RETRY_SECONDS = 3


class Reader:
    def __init__(self, api: Api, records: Records, on_change: Callable[[], None]) -> None:
        self._api, self._records, self._on_change = api, records, on_change
        self._stale = {"boards"}
        self._pages: set[tuple[str, str]] = set()
        self._has_work = asyncio.Event()
        self.problem = ""
        """Why the last read failed, if it did."""

    def reread(self, *names: str) -> None:
        """Names from EVERYTHING. However often they are asked for meanwhile, each is read once."""
        self._stale.update(names)
        self._has_work.set()

    def read_on(self, project: str, stage: str) -> None:
        if (project, stage) not in self._pages:
            self._pages.add((project, stage))
            self._has_work.set()

    async def run(self) -> None:
        while True:
            self._has_work.clear()
            stale, self._stale = self._stale, set()
            try:
                for name in EVERYTHING:
                    if name in stale:
                        await self._read(name)
                        self._on_change()
                while self._pages:
                    await self._read_page(*(column := min(self._pages)))
                    self._pages.remove(column)
                self.problem = ""
            except Refusal as refusal:
                self.problem = refusal.message
                self._stale |= stale
            self._on_change()
            with suppress(TimeoutError):
                async with asyncio.timeout(_RETRY_SECONDS if self.problem else None):
                    await self._has_work.wait()

    async def _read(self, name: str) -> None:
        if name == "boards":
            keys = [project["key"] for project in self._records.shown]
            for some in batched(keys, _BOARDS_AT_ONCE):
                await asyncio.gather(*map(self._read_board, some))
            return
        replica: Replica = getattr(self._records, name)
        with replica.reading() as merge:
            found = await self._api.use(
                lambda client: list(client.each(name)) if name == "inbox" else client.get(name)
            )
            merge(found, lambda _: True)

    async def _read_board(self, key: str) -> None:
        """The first pages, and again whatever had been paged to beyond them."""
        records, columns = self._records, []
        with records.cards.reading() as merge:
            board = await self._api.get(f"projects/{segment(key)}/board")
            for column in board["columns"]:
                stage, page = column["stage"], {"items": column["cards"], "next": column["next"]}
                before, reach = records.reaches.get((key, stage), Reach()), _reach(page, Reach())
                while reach.next and reach.place < before.place:
                    later = await self._page(key, stage, reach)
                    page["items"] += later["items"]
                    reach = _reach(later, reach)
                columns.append((stage, page["items"], reach))
            for stage, cards, reach in columns:
                self._take(merge, key, stage, cards, Reach(), reach)
        counts = {column["stage"]: column["count"] for column in board["columns"]}
        records.tallies.put({"project": key, "version": board["tally_version"], "counts": counts})
        records.projects.put(board["project"])
        records.flow_stages[key] = board["flow_stages"]

    async def _read_page(self, key: str, stage: str) -> None:
        if (start := self._records.reaches[key, stage]).next:
            with self._records.cards.reading() as merge:
                page = await self._page(key, stage, start)
                self._take(merge, key, stage, page["items"], start, _reach(page, start))

    async def _page(self, key: str, stage: str, start: Reach) -> Json:
        path = with_query(f"projects/{segment(key)}/board/{stage}", after=start.next)
        page: Json = await self._api.get(path)
        return page

    def _take(
        self, merge: Merge, key: str, stage: str, cards: list[Json], start: Reach, end: Reach
    ) -> None:
        merge(cards, partial(_lies_between, key, stage, start, end))
        self._records.reaches[key, stage] = end


def _reach(page: Json, before: Reach) -> Reach:
    return Reach(page["items"][-1]["place"] if page["items"] else before.place, page["next"])


def _lies_between(project: str, stage: str, start: Reach, end: Reach, card: Json) -> bool:
    is_there = (card["project"], card["stage"], card["shelf"]) == (project, stage, None)
    return is_there and end.includes(card["place"]) and not start.includes(card["place"])
