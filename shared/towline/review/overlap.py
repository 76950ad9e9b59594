"""Compares the footprints of a project's attempts in flight, whichever runners they are on."""

from towline.attempts.overlap import Neighbour, Overlap
from towline.attempts.records import Attempt
from towline.attempts.reports import reported_attempt
from towline.attempts.settle import settle
from towline.projects.keys import project_of
from towline.protocol.reports import AttemptEnded, Report
from towline.protocol.review import Footprint, FootprintChanged
from towline.store.records import Partition, Record, Ref
from towline.store.tasks import Event
from towline.store.transaction import Transaction

MAX_COMPARED = 200
_NEIGHBOURS_NAMED = 10
_FILES_NAMED = 5
_WRITES_PER_COMMIT = 60


class StoredFootprint(Record):
    kind = "footprint"

    attempt: str
    ticket: str
    base: str
    footprint: Footprint

    @property
    def ref(self) -> Ref[StoredFootprint]:
        return footprints_of(project_of(self.ticket))[self.attempt]


class FootprintsChanged(Event):
    name = "footprints_changed"

    project: str


def record_footprint(tx: Transaction, runner: str, report: Report) -> None:
    if not isinstance(fact := report.fact, FootprintChanged | AttemptEnded):
        return
    attempt = reported_attempt(tx, runner, report)
    project = project_of(attempt.ticket)
    stored = tx.get(footprints_of(project)[attempt.id])
    if isinstance(fact, FootprintChanged) and attempt.state == "active":
        names = {"attempt": attempt.id, "ticket": attempt.ticket, "base": attempt.base}
        tx.put(StoredFootprint(**names, footprint=fact.footprint))
    elif stored is None:
        return
    _compare_soon(tx, project)


def compare_footprints(tx: Transaction, event: FootprintsChanged) -> None:
    """It writes only the attempts whose overlap has changed, as many as one commit holds."""
    stored = tx.page(footprints_of(event.project), limit=MAX_COMPARED, descending=True).items
    attempts = {one.id: one for one in tx.get_many(Attempt.at(one.attempt) for one in stored)}
    in_flight = [one for one in stored if attempts[one.attempt].state == "active"]
    files = {one.attempt: set(one.footprint.files) for one in in_flight}
    for one in stored:
        if tx.write_count >= _WRITES_PER_COMMIT:
            tx.emit(event)
            return
        attempt = attempts[one.attempt]
        if attempt.state != "active":
            tx.delete(one)
        overlap = _overlap_of(one, in_flight, files) if attempt.state == "active" else Overlap()
        if attempt.overlap != overlap:
            attempt.overlap = overlap
            settle(tx, attempt)


def _overlap_of(
    own: StoredFootprint, in_flight: list[StoredFootprint], files: dict[str, set[str]]
) -> Overlap:
    neighbours = []
    for other in in_flight:
        # Attempts of one ticket are rivals, of which only one will land.
        if other.ticket == own.ticket or other.base != own.base:
            continue
        conflicts = own.footprint.conflicts.get(other.attempt, [])
        shared = (files[own.attempt] & files[other.attempt]).difference(conflicts)
        theirs = {area.name for area in other.footprint.areas}
        areas = [area for area in own.footprint.areas if area.name in theirs]
        if conflicts or shared or areas:
            neighbours.append(
                Neighbour(
                    ticket=other.ticket,
                    attempt=other.attempt,
                    conflicts=conflicts[:_FILES_NAMED],
                    files=sorted(shared)[:_FILES_NAMED],
                    file_count=len(shared),
                    areas=areas[:_FILES_NAMED],
                )
            )
    neighbours.sort(
        key=lambda one: (not one.conflicts, not one.clashes, not one.files, one.attempt)
    )
    return Overlap(
        areas=own.footprint.areas,
        base_conflicts=own.footprint.base_conflicts,
        neighbours=neighbours[:_NEIGHBOURS_NAMED],
        more=max(len(neighbours) - _NEIGHBOURS_NAMED, 0),
    )


def _compare_soon(tx: Transaction, project: str) -> None:
    """A timer of one name, so that many reports at once lead to one comparison."""
    tx.set_timer(f"footprints-{project}", FootprintsChanged(project=project), tx.now)


def footprints_of(project: str) -> Partition[StoredFootprint]:
    return Partition(StoredFootprint, project)
