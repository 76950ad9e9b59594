"""The pull requests of a base that are ready to merge, in order. Only the first is updated.

So each branch takes its base in once, and what CI has passed is what lands.
"""

from towline.pulls.records import PullRequest, look_at
from towline.store.records import Record, Ref
from towline.store.transaction import Transaction


class Line(Record):
    kind = "merge_line"

    base: str
    waiting: dict[str, str] = {}
    """The ticket of each attempt."""
    has_checks: bool = False
    """Its pull requests have had them. The base's own tip need not, if CI runs only for those."""

    @property
    def ref(self) -> Ref[Line]:
        return Line.at(self.base)


def join_line(attempt: str, tx: Transaction) -> str | None:
    """The ticket that is first, unless it is this one."""
    line = _line_of(tx, pull := tx.require(PullRequest.at(attempt)))
    if pull.wish and not pull.is_over and attempt not in line.waiting:
        line.waiting[attempt] = pull.ticket
        tx.put(line)
        tx.put(pull)  # So that a wish that ends at this moment leaves nothing in the line.
    first = next(iter(line.waiting), attempt)
    return None if first == pull.attempt else line.waiting[first]


def leave_line(tx: Transaction, pull: PullRequest) -> None:
    line = _line_of(tx, pull)
    was_first = next(iter(line.waiting), None) == pull.attempt
    if line.waiting.pop(pull.attempt, None):
        tx.put(line)
    if was_first and line.waiting:
        look_at(tx, next(iter(line.waiting)))


def expects_checks(tx: Transaction, pull: PullRequest) -> bool:
    return _line_of(tx, pull).has_checks


def expect_checks(tx: Transaction, pull: PullRequest, *, expected: bool = True) -> None:
    if (line := _line_of(tx, pull)).has_checks != expected:
        line.has_checks = expected
        tx.put(line)


def _line_of(tx: Transaction, pull: PullRequest) -> Line:
    empty = Line(base=f"{pull.project} {pull.base}")
    return tx.get(empty.ref) or empty
