"""Reads an attempt's changes, and knows when that would only repeat the last reading."""

import asyncio
import secrets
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
        self._name = ""

    async def outline(self, shelf: Shelf) -> Outline:
        await self._checkpoints.catch_up()
        outline = await asyncio.to_thread(outline_changes, shelf)
        if (unfinished := outline.unfinished) and unfinished.unresolved:
            with suppress(Refusal):  # Continue names the fault of the base's project file.
                due = await self._regeneration.files_due(shelf.worktree)
                unfinished.generated = [path for path in unfinished.unresolved if path in due]
        return outline

    def name_of(self, outline: Outline) -> str | None:
        """That of the last reading, if it would be the same again."""
        is_same = self._last == (outline, self._shop.redactor.forms())
        return self._name if is_same else None

    async def read(self, shelf: Shelf, outline: Outline) -> ChangesRead:
        changes = await asyncio.to_thread(describe_changes, shelf, outline)
        self._name = self.name_of(outline) or secrets.token_hex(8)
        self._last = outline, self._shop.redactor.forms()
        self._shop.work_changed.set()
        return ChangesRead(changes=changes, name=self._name)
