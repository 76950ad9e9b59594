"""An agent that has met its usage limit is given no work, in any session, until the reset."""

import time

from towline.protocol.base import Model
from towline_runner.agents.catalog import check_fit, find_agent
from towline_runner.agents.limits import LONGEST_WAIT_SECONDS
from towline_runner.errors import Refusal
from towline_runner.secrets.cutting import one_line
from towline_runner.sessions.approvals import permissions_of
from towline_runner.sessions.records import AgentRecord, Pause
from towline_runner.workshop.shop import Workshop

MAX_LIMITS_IN_A_ROW = 30

_FIRST_GUESS_SECONDS, _LONGEST_GUESS_SECONDS = 120, 3600


class Hold(Model):
    pause: Pause | None


def hold(shop: Workshop, record: AgentRecord, said: str, resets_at: float | None) -> None:
    now = time.time()
    guess = min(_FIRST_GUESS_SECONDS * 2**record.limits_in_a_row, _LONGEST_GUESS_SECONDS)
    until = resets_at if resets_at and 0 < resets_at - now < LONGEST_WAIT_SECONDS else now + guess
    shop.ledger.save(
        record.state.agent or "", Hold(pause=Pause(reason=one_line(said), until=until))
    )


def lift(shop: Workshop, agent: str | None) -> None:
    shop.ledger.save(agent or "", Hold(pause=None))


def hold_on(shop: Workshop, agent: str | None) -> Pause | None:
    found = shop.ledger.load(Hold, agent or "")
    return found.pause if found and found.pause and (found.pause.until or 0) > time.time() else None


def stand_in_for(shop: Workshop, record: AgentRecord) -> str | None:
    """The session's fallback agent, if that can work now."""
    wanted = record.start.fallback_agent
    if wanted is None or wanted == record.state.agent or hold_on(shop, wanted):
        return None
    try:
        agent = find_agent(shop.home, wanted)
        check_fit(agent, record.start.outfit, permissions_of(record), record.state.mode)
    except Refusal:
        return None
    return wanted
