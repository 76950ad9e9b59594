"""Where an attempt gets in the way of its base, or of another ticket's attempt."""

from towline.protocol.base import Model
from towline.protocol.review import Area
from towline.tickets.work import Overlaps

_KEYS_ON_A_CARD = 5


class Neighbour(Model):
    ticket: str
    attempt: str
    conflicts: list[str]
    """The files that git could not merge. Known only of attempts on the same runner."""
    files: list[str]
    """The first of the other files that both change."""
    file_count: int
    areas: list[Area]

    @property
    def clashes(self) -> bool:
        return bool(self.conflicts) or any(area.exclusive for area in self.areas)


class Overlap(Model):
    areas: list[Area] = []
    """Those that the attempt itself changes."""
    base_conflicts: list[str] = []
    neighbours: list[Neighbour] = []
    """The gravest first."""
    more: int = 0

    def for_card(self) -> Overlaps | None:
        clashing = dict.fromkeys(one.ticket for one in self.neighbours if one.clashes)
        near = dict.fromkeys(one.ticket for one in self.neighbours if one.ticket not in clashing)
        if not (self.base_conflicts or self.neighbours):
            return None
        return Overlaps(
            base=bool(self.base_conflicts),
            conflicts=list(clashing)[:_KEYS_ON_A_CARD],
            near=list(near)[:_KEYS_ON_A_CARD],
        )
