"""Tells the server of each repository's definition files, whenever they change."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

from towline.protocol.base import Model
from towline.protocol.definitions import DefinitionsRead
from towline_runner.attempts.records import AttemptRecord
from towline_runner.definitions.folders import folders_of
from towline_runner.definitions.reading import read_definitions, stamp_of
from towline_runner.failures import unasked
from towline_runner.gates.arming import arm_gates
from towline_runner.trust.claims import fingerprint
from towline_runner.workshop.shop import Workshop

_CHECKOUT_SECONDS, _BASE_SECONDS = 2, 60


class WatchedFiles(Model):
    repository: str
    base: str
    reported: str
    """A digest of what the server was last told."""


async def read_files(
    shop: Workshop, repository: str, base: str, *, known: str | None = None
) -> Callable[[], None]:
    """Returns the step that reports them, unless their digest is the known one."""
    shop.grants().check_repository(Path(repository))
    files = await asyncio.to_thread(read_definitions, folders_of(shop.home), Path(repository), base)
    has_triggers = any(file.kind == "trigger" for file in files)
    for record in shop.ledger.live(AttemptRecord):
        if (tree := record.worktree) and str(tree.repository) == repository and not tree.lender:
            with unasked(f"The git gates of {tree.name} were not renewed"):
                await arm_gates(shop, record.start.ticket, tree, has_triggers=has_triggers)
    read = DefinitionsRead(repository=repository, files=files)
    watched = WatchedFiles(
        repository=repository, base=base, reported=fingerprint(read.model_dump())
    )

    def report() -> None:
        if watched.reported != known:
            with shop.ledger.transaction():
                shop.ledger.save(repository, watched, live=True)
                shop.ledger.report(None, read)

    return report


async def watch_files(shop: Workshop) -> None:
    seen, folders = dict[str, object](), folders_of(shop.home)
    while True:
        for one in shop.ledger.live(WatchedFiles):
            stamp = await asyncio.to_thread(stamp_of, folders, Path(one.repository))
            if (now := (stamp, time.monotonic() // _BASE_SECONDS)) != seen.get(one.repository):
                seen[one.repository] = now
                await _look_at(shop, one)
        await asyncio.sleep(_CHECKOUT_SECONDS)


async def _look_at(shop: Workshop, one: WatchedFiles) -> None:
    """A repository that has been moved or disallowed has not lost its files."""
    if shop.limits().allows(path := Path(one.repository)) and (path / ".git").exists():
        with unasked("The definition files could not be read"):
            (await read_files(shop, one.repository, one.base, known=one.reported))()
