"""Takes the orders about folders. The rest of this package is loaded only once there is one."""

from functools import cache
from typing import TYPE_CHECKING

from towline.protocol.documents import WatchFolder, WriteFolderFile
from towline_runner.documents.records import WatchedFolder
from towline_runner.errors import Refusal
from towline_runner.orders.handlers import Given, Handlers
from towline_runner.workshop.shop import Workshop

if TYPE_CHECKING:
    from towline_runner.documents.watching import Folders

handlers = Handlers()


def resume_folders(shop: Workshop) -> None:
    if shop.ledger.live(WatchedFolder):
        _folders(shop)


@handlers.of(WatchFolder)
async def watch_folder(given: Given, order: WatchFolder) -> None:
    if not given.by_owner:
        raise Refusal("owner_only", "Only this machine's owner chooses a folder on it.")
    await _folders(given.shop).choose(given.command.id, order)


@handlers.of(WriteFolderFile, for_whole_team=True)
async def write_folder_file(given: Given, order: WriteFolderFile) -> None:
    await _folders(given.shop).write(given.command.id, order)


@cache
def _folders(shop: Workshop) -> Folders:
    from towline_runner.documents.watching import Folders

    folders = Folders(shop)
    shop.tasks.create_task(folders.watch())
    return folders
