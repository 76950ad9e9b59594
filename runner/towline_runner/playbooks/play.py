"""An attempt's playbook: what its worktree needs for that, and the entry into each phase."""

import asyncio
import shlex
from pathlib import Path

from towline.protocol.base import Model
from towline.protocol.playbooks import EnterPhase, Playbook
from towline_runner.agents.catalog import find_agent
from towline_runner.agents.record import Agent
from towline_runner.errors import Refusal
from towline_runner.git.cli import refusal_naming
from towline_runner.git.worktree import Worktree
from towline_runner.home import Home
from towline_runner.playbooks.copying_back import copy_back, stamps_of_copies
from towline_runner.playbooks.furnishing import AGENTS_FOLDERS, furnish, untracked_files
from towline_runner.playbooks.opening import filled, part_for, translated
from towline_runner.sessions.agent import AgentSession
from towline_runner.sessions.place import Place
from towline_runner.sessions.records import PhaseRecord
from towline_runner.trust.claims import Claim
from towline_runner.workspaces.artifacts import Stamps, all_matches


class PlayRecord(Model):
    own_agent: str
    """It takes the phases that name none."""
    is_lent: bool = False
    due: EnterPhase | None = None
    """It waits for the worktree to be set up."""
    untracked_before: list[str] | None = None
    """While the playbook's script runs."""
    in_checkout: Stamps = {}
    """The files that may be copied over, as they were found or last left."""
    copied_back: list[str] = []
    """The paths of the phases that have been ready."""


def agents_of(home: Home, playbook: Playbook, own: str) -> list[Agent]:
    """Refuses one that is missing, or that the playbook does not support."""
    agents = [find_agent(home, one) for one in {p.agent or own for p in playbook.parts.values()}]
    for agent in agents:
        if (known := playbook.supported_agents) and not {agent.name, agent.extends} & {*known}:
            message = f"The playbook {playbook.name} is for {', '.join(known)}, not {agent.name}."
            raise Refusal("unsupported", message)
    return agents


class Play:
    def __init__(self, place: Place, playbook: Playbook, session: AgentSession) -> None:
        self._place = place
        self._shop = place.shop
        self._playbook = playbook
        self._session = session
        kept = place.shop.ledger.load(PlayRecord, place.attempt)
        self._record = kept or PlayRecord(own_agent=session.record.state.agent or "")

    # Setting the worktree up

    def files(self, worktree: Worktree) -> list[str]:
        there = (one for one in AGENTS_FOLDERS if (worktree.repository / one).is_dir())
        return [*(f"{folder}/**/*" for folder in there), *self._playbook.files]

    def claims(self, repository: Path) -> list[Claim]:
        playbook = self._playbook
        parts = [
            *(("copy", path) for path in playbook.files),
            *([("command", playbook.script)] if playbook.script else []),
            *(("return", path) for path in self._copied_back),
            *(("answer", f"{one.keys} to {one.detect}") for one in playbook.dismissals),
        ]
        return [Claim.of(str(repository), f'playbook "{playbook.name}"', parts)] if parts else []

    async def note_copies(self, worktree: Worktree) -> None:
        """Before a script can change them."""
        found = await asyncio.to_thread(stamps_of_copies, worktree, self._copied_back)
        self._record.in_checkout |= found
        self._save()

    async def scripts(self, worktree: Worktree) -> list[str]:
        """One for each agent that it will have."""
        if not (script := self._playbook.script):
            return []
        if self._record.untracked_before is None:
            self._record.untracked_before = await asyncio.to_thread(untracked_files, worktree.path)
            self._save()
        names = sorted({agent.extends or agent.name for agent in self._agents})
        return list(dict.fromkeys(script.replace("{agent}", shlex.quote(one)) for one in names))

    async def furnish(self, worktree: Worktree) -> None:
        record, made = self._record, set[str]()
        if record.untracked_before is not None:
            made = {*await asyncio.to_thread(untracked_files, worktree.path)}
            made -= {*record.untracked_before}
        await asyncio.to_thread(furnish, worktree, self._playbook, self._agents, sorted(made))
        record.untracked_before = None
        self._save()

    # Phases

    def needs_new_process(self, order: EnterPhase) -> bool:
        """Refuses an agent that has gone from this machine."""
        agent = find_agent(self._shop.home, self._agent_for(order))
        return agent.name != self._session.record.state.agent or self._playbook.clears_context

    def enter(self, order: EnterPhase) -> None:
        self._record.due = order
        self._save()
        if worktree := self._session.record.worktree:
            self.open_phase(worktree)

    def open_phase(self, worktree: Worktree) -> None:
        """Commands are looked up only now, since setup may have installed them."""
        if (order := self._record.due) is None:
            return
        playbook, session, ticket = self._playbook, self._session, self._place.ticket
        agent = find_agent(self._shop.home, self._agent_for(order))
        session.clear_for(agent.name, order.brief, afresh=playbook.clears_context)
        part = part_for(playbook, order, worktree.path)
        mode = session.record.state.mode or agent.modes[0]
        command = filled(part.command, order, ticket)
        # Setup may have been skipped before it had asked for trust.
        is_trusted = not self._shop.trust.store.untrusted(self.claims(worktree.repository))
        phase = PhaseRecord(
            number=order.number,
            cycle=order.cycle,
            artifacts=part.artifacts,
            before={
                path: stamp
                for pattern in part.artifacts
                for path, stamp in all_matches(worktree.path, [pattern], order.cycle).items()
            },
            copy_back=part.copy_back,
            prompt=filled(part.prompt, order, ticket),
            trigger=part.trigger,
            dismissals=playbook.dismissals if is_trusted else [],
        )
        self._record.due, self._record.is_lent = None, bool(playbook.parts[order.phase].agent)
        self._save()
        session.open_phase(phase, translated(command, playbook, agent, mode, worktree.path))

    async def copy_back(self, worktree: Worktree) -> None:
        """After each turn."""
        record, phase = self._record, self._session.record.phase
        paths = phase.copy_back if phase and phase.is_ready else []
        if not (paths or record.copied_back):
            return
        self._shop.trust.require("Trust this playbook?", self.claims(worktree.repository))
        left = await asyncio.to_thread(
            copy_back, worktree, paths, record.copied_back, record.in_checkout
        )
        record.copied_back = sorted({*record.copied_back, *paths})
        self._save()
        if left:
            advice = "They have changed in your checkout, or lie behind a link there."
            self._place.caution(refusal_naming("", "Not copied back", left, advice).message)

    def _agent_for(self, order: EnterPhase) -> str | None:
        """One that a person has chosen since stays, until a phase names its own."""
        usual = self._record.own_agent if self._record.is_lent else self._session.record.state.agent
        return self._playbook.parts[order.phase].agent or usual

    @property
    def _agents(self) -> list[Agent]:
        return agents_of(self._shop.home, self._playbook, self._record.own_agent)

    @property
    def _copied_back(self) -> list[str]:
        parts = [*self._playbook.parts.values(), *filter(None, [self._playbook.groundwork])]
        return list(dict.fromkeys(path for part in parts for path in part.copy_back))

    def _save(self) -> None:
        self._shop.ledger.save(self._place.attempt, self._record)
