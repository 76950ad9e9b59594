"""Reads an attempt's changes, and knows when that would only repeat the last reading."""

import asyncio
from contextlib import suppress

from towline.protocol.reports import ChangesRead
from towline_runner.attempts.checkpoints import Checkpoints
from towline_runner.attempts.regenerating import Regeneration
from towline_runner.errors import Refusal
from towline_runner.git.changes import Outline, describe_changes, outline_changes
from towline_runner.git.shelf import Shelf
from towline_runner.secrets.forms import Forms
from towline_runner.workshop.shop import Workshop


class Readings:
    def __init__(
        self, shop: Workshop, checkpoints: Checkpoints, regeneration: Regeneration
    ) -> None:
        self._shop = shop
        self._checkpoints = checkpoints
        self._regeneration = regeneration
        self._last: tuple[Outline, Forms] | None = None
        """With the secrets that were hidden in it."""

    async def outline(self, shelf: Shelf) -> Outline:
        await self._checkpoints.catch_up()
        outline = await asyncio.to_thread(outline_changes, shelf)
        if (unfinished := outline.unfinished) and unfinished.unresolved:
            with suppress(Refusal):  # Continue names the fault of the base's project file.
                due = await self._regeneration.files_due(shelf.worktree)
                unfinished.generated = [path for path in unfinished.unresolved if path in due]
        return outline

    def is_as_last_read(self, outline: Outline) -> bool:
        return self._last == (outline, self._shop.redactor.forms())

    async def read(self, shelf: Shelf, outline: Outline) -> ChangesRead:
        """The caller must report it."""
        changes = await asyncio.to_thread(describe_changes, shelf, outline)
        self._last = outline, self._shop.redactor.forms()
        self._shop.work_changed.set()
        return ChangesRead(changes=changes)

    def forget(self) -> None:
        """The server deletes an ended attempt's reading in time."""
        self._last = None
