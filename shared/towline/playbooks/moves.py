"""Which phase may follow which."""

from towline.protocol.base import Model
from towline.protocol.playbooks import Phase, Playbook

_FOLLOWING: dict[Phase, list[Phase]] = {
    "research": ["plan", "run"],
    "plan": ["run"],
    "run": ["review", "plan"],
    "review": ["run", "plan"],
}
"""The usual one first."""


class Rules(Model):
    """As much of a playbook as decides its moves."""

    gated: list[Phase]
    """These are not given the ticket, so they need an earlier phase's artifact."""
    with_artifact: list[Phase]
    cyclic: bool

    @classmethod
    def of(cls, playbook: Playbook) -> Rules:
        parts, gateable = playbook.parts, _FOLLOWING["research"]
        with_artifact = [phase for phase, part in parts.items() if part.artifacts]
        return cls(
            gated=[phase for phase in gateable if not parts[phase].needs_nothing_before],
            with_artifact=[*with_artifact, *["research"] * bool(playbook.groundwork)],
            cyclic=playbook.cyclic,
        )

    def following(self, phase: Phase) -> list[Phase]:
        is_last_cycle = phase == "review" and not self.cyclic
        return [one for one in _FOLLOWING[phase] if not (is_last_cycle and one == "plan")]

    def open_after(self, phase: Phase, *, has_artifact: bool) -> list[Phase]:
        if phase in ("run", "review"):
            return self.following(phase)
        following = self.following(phase)
        is_met = has_artifact or phase not in self.with_artifact
        return [p for p in following if p not in self.gated or (is_met and p == following[0])]


def first_phases(playbook: Playbook) -> list[Phase]:
    """Start takes the first."""
    gated = Rules.of(playbook).gated
    has_research = playbook.groundwork or not playbook.parts["research"].is_empty
    research: list[Phase] = ["research"] if has_research else []
    run: list[Phase] = [] if "run" in gated else ["run"]
    return [*research, *run] if "plan" in gated and research else ["plan", *research, *run]
