"""Admits repositories, and keeps their bases fetched so that a start never waits for that."""

import asyncio
import logging
from pathlib import Path

from towline.protocol.base import Model
from towline.protocol.commands import InspectRepository
from towline.protocol.reports import RepositoryFacts
from towline_runner.errors import Refusal
from towline_runner.git.repository import fetch_base, inspect_repository
from towline_runner.git.root import repository_root
from towline_runner.home import expand
from towline_runner.machine.settings import allow_repository
from towline_runner.workshop.shop import Workshop

log = logging.getLogger(__name__)

_LOOK_AGAIN_SECONDS = 60


class FollowedBase(Model):
    repository: str
    base: str


class OwedFetches(Model):
    bases: set[str] = set()


def owe_fetch(shop: Workshop, repository: Path, base: str) -> None:
    """The remote has a merge, so no attempt may start on that base until it has been fetched."""
    shop.ledger.save(str(repository), OwedFetches(bases={*_owed(shop, repository), base}))


def carry_owed_fetches(shop: Workshop, old: Path, new: Path) -> None:
    for base in _owed(shop, old):
        owe_fetch(shop, new, base)


def is_fetch_owed(shop: Workshop, repository: Path, base: str) -> bool:
    return base in _owed(shop, repository)


async def fetch(shop: Workshop, repository: Path, base: str) -> None:
    was_owed = is_fetch_owed(shop, repository, base)
    await asyncio.to_thread(fetch_base, repository, base)
    if was_owed:
        shop.ledger.save(str(repository), OwedFetches(bases=_owed(shop, repository) - {base}))


def _owed(shop: Workshop, repository: Path) -> set[str]:
    return (shop.ledger.load(OwedFetches, str(repository)) or OwedFetches()).bases


class Repositories:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._bases: dict[str, str] = {}

    def resume(self) -> None:
        for followed in self._shop.ledger.live(FollowedBase):
            self.keep_fetched(followed.repository, followed.base)

    async def inspect(self, order: InspectRepository) -> RepositoryFacts:
        path, grants = expand(order.path), self._shop.grants()
        if not path.is_absolute():
            raise Refusal("not_a_repository", f"Give the repository's full path, not {order.path}.")
        if not grants.grant_from_web:
            grants.check_repository(await asyncio.to_thread(repository_root, path))
        facts = await asyncio.to_thread(inspect_repository, path, order.base)
        await asyncio.to_thread(allow_repository, self._shop.home, Path(facts.path))
        self.keep_fetched(facts.path, facts.base)
        return facts

    def keep_fetched(self, repository: str, base: str) -> None:
        if self._bases.get(repository) == base:
            return
        if repository not in self._bases:
            self._shop.tasks.create_task(self._fetch_for_ever(repository))
        self._bases[repository] = base
        followed = FollowedBase(repository=repository, base=base)
        self._shop.ledger.save(repository, followed, live=True)

    async def _fetch_for_ever(self, repository: str) -> None:
        """Each repository has its own loop, so that a slow remote holds up no other."""
        while True:
            settings = self._shop.limits()
            if settings.fetch_seconds and settings.allows(Path(repository)):
                try:
                    await fetch(self._shop, Path(repository), self._bases[repository])
                    self._shop.note_moved_base()
                except (Refusal, OSError) as error:
                    log.info("Could not fetch %s: %s", repository, error)
            await asyncio.sleep(settings.fetch_seconds or _LOOK_AGAIN_SECONDS)
