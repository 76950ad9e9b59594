"""The team's attempts that are going on, or whose worktree is still on a disk."""

from towline.attempts.records import Attempt
from towline.store.reader import Reader, Records
from towline.store.records import Partition, Record, Ref
from towline.store.transaction import Transaction

_PAGE = 100


class Enrolled(Record):
    kind = "enrolled"

    attempt: str

    @property
    def ref(self) -> Ref[Enrolled]:
        return _ROSTER[self.attempt]


_ROSTER = Partition(Enrolled, "all")


def keep_roster(tx: Transaction, attempt: Attempt) -> None:
    belongs = attempt.state == "active" or attempt.worktree_state == "present"
    if belongs and not attempt.enrolled:
        tx.put(Enrolled(attempt=attempt.id))
    elif attempt.enrolled and not belongs:
        tx.delete(tx.require(_ROSTER[attempt.id]))
    attempt.enrolled = belongs


def read_roster(reader: Reader, after: str | None = None, limit: int = _PAGE) -> Records[Attempt]:
    """Oldest first."""
    page = reader.page(_ROSTER, limit=limit, after=after)
    attempts = reader.get_many(Attempt.at(one.attempt) for one in page.items)
    return Records(sorted(attempts, key=lambda attempt: attempt.id), page.next)
