"""What the runner keeps of an attempt, from the moment that it accepts it."""

from pathlib import Path

from towline.protocol import commands, reports
from towline.protocol.base import Model
from towline_runner.agents.catalog import check_fit, find_agent, read_agent
from towline_runner.agents.known import KNOWN
from towline_runner.agents.record import Agent
from towline_runner.errors import Refusal
from towline_runner.git.elsewhere import Merged
from towline_runner.git.worktree import Worktree
from towline_runner.playbooks.play import agents_of
from towline_runner.sessions.passes import token_for
from towline_runner.sessions.records import AgentRecord
from towline_runner.workshop.shop import Workshop


class AttemptRecord(Model):
    id: str
    started_by: str | None
    start: commands.Start
    worktree: Worktree | None = None
    merged_as: str | None = None
    merged_elsewhere: Merged | None = None
    pushed_on: str | None = None
    """The base under its last push."""
    publishing: tuple[str, str] | None = None
    """A command that is pushing it, and the version to which that has brought it."""
    joined: list[str] = []
    """The attempts that have its worktree too, or wait for it."""
    shells_opened: int = 0
    """Of those that its start asks for."""
    ended: bool = False


def _agent_for(shop: Workshop, start: commands.Start) -> Agent:
    """A session that is only a terminal needs none that can run, until it is sent a message."""
    try:
        return find_agent(shop.home, start.agent, start.mode)
    except Refusal:
        if start.held and start.shells:
            return read_agent(shop.home, start.agent or next(iter(KNOWN)))
        raise


def check_place(shop: Workshop, by: str | None, start: commands.Start) -> None:
    """Sharing a machine does not share its owner's PM."""
    if by != shop.owner and start.repository == str(shop.home.desk):
        raise Refusal("owner_only", "This is the PM of the machine's owner.")


def accept(shop: Workshop, attempt_id: str, by: str | None, start: commands.Start) -> None:
    """Record a new attempt, if this machine may and can run it."""
    shop.grants().check_launch(Path(start.repository), start.permissions)
    host = shop.ledger.load(AttemptRecord, start.host) if start.host else None
    if start.host and host is None:
        raise Refusal("no_worktree", "The runner has no record of the worktree that it would join.")
    if by != shop.owner and (start.in_checkout or (host and host.start.in_checkout)):
        raise Refusal("owner_only", "Only a machine's owner may work in its checkout.")
    if shop.ledger.load(AgentRecord, start.session):
        raise Refusal("id_taken", "Another attempt has a session with that id.")
    agent = _agent_for(shop, start)
    if not (start.held and start.shells):
        check_fit(agent, start.outfit, start.permissions, start.mode)
    if start.conversation and agent.is_plain:
        raise Refusal("unsupported", f"{agent.name} has no conversations to take over.")
    if start.playbook:
        agents_of(shop.home, start.playbook, agent.name)
    state = reports.SessionState(
        agent=agent.name,
        mode=start.mode or agent.modes[0],
        is_plain=agent.is_plain,
        permissions=start.permissions,
    )
    session = AgentRecord(
        id=start.session,
        attempt=attempt_id,
        start=start.model_copy(update={"playbook": None}),  # This is saved at every event.
        state=state,
        model=start.model,
        conversation=start.conversation,
        resumable=bool(start.conversation),
    )
    shop.ledger.save(session.id, session)
    token_for(shop, attempt_id, session.id)  # Now, so that the launch waits for one sync fewer.
    shop.ledger.save(
        attempt_id, AttemptRecord(id=attempt_id, started_by=by, start=start), live=True
    )
    shop.ledger.report(attempt_id, reports.SessionChanged(state=state))
