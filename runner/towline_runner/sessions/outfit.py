"""Puts together the kit of a session's next launch."""

import sys
from contextlib import suppress
from pathlib import Path

from towline.protocol.tools import OWN_SERVER
from towline_runner.agents.briefing import instructions
from towline_runner.agents.kit import Kit
from towline_runner.git.worktree import Worktree
from towline_runner.home import Home
from towline_runner.sessions.passes import token_for
from towline_runner.sessions.records import AgentRecord
from towline_runner.sessions.transcript import Recap
from towline_runner.workshop.shop import Workshop


async def kit_for(shop: Workshop, record: AgentRecord, worktree: Worktree, folder: Path) -> Kit:
    outfit, door = record.start.outfit, await shop.door.url()
    # By its bare name, a server of the agent's own settings could take its place and its approval.
    names = {OWN_SERVER: OWN_SERVER} | {f"team-{one.name}": one.name for one in outfit.servers}
    servers = {shown: f"{door}/mcp/{name}" for shown, name in names.items()}
    texts = [instructions(shop.home, record.start.ticket, worktree), outfit.instructions]
    if record.ticket:
        recap = "" if record.resumable else Recap(folder, record).text()
        texts += filter(None, [f"This is the ticket.\n\n{record.ticket}", recap])
    return Kit(
        instructions="\n\n".join(texts),
        servers=servers,
        token=token_for(shop, record.attempt, record.id),
        only_these_servers=outfit.only_listed_servers,
        locked_down=outfit.locked_down,
        variables={"TOWLINE_MCP_URL": servers[OWN_SERVER]},
        more_path=[_folder_with_towline(shop.home)],
    )


def _folder_with_towline(home: Home) -> str:
    """The command alone: its own folder would bring Towline's Python along."""
    command, link = Path(sys.executable).with_name("towline"), home.runner / "bin/towline"
    if link.resolve() != command.resolve():
        with suppress(OSError):
            link.parent.mkdir(exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(command)
    return str(link.parent)
