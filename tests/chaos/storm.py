"""One seed's run: the faults while the tickets go through, the calm after them, and the check."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tests.chaos.checker import Checker
from tests.chaos.faults import Faults
from tests.chaos.person import Person
from tests.chaos.world import built_world

_LOOK_SECONDS = 0.1
_SHARE_OF_THE_RUN = 0.9
_LONGEST_GAP_SECONDS = 8
_LEASE_SECONDS = 61
_STILL_SECONDS = 4
_GIVE_UP_SECONDS = 200
_TIDYING_SECONDS = 30


@dataclass
class Result:
    faults: Counter
    stages: Counter
    questions: Counter
    writes: int
    turns: int
    violations: list


def run_seed(folder, seed, *, tickets, faults, hosted=False, flaw=None, only=()):
    violations = ["unfinished"]
    with built_world(folder, hosted=hosted, flaw=flaw, keep=lambda: violations) as world:
        person, arsenal = Person(world, random.Random(seed), tickets), Faults(world)
        with ThreadPoolExecutor(32) as threads:
            working = threads.submit(person.work)
            try:
                schedule = _schedule(seed, only or list(arsenal.kinds))
                struck = _storm(world, person, arsenal, schedule, faults, threads, working)
                _calm(world, person, working)
            finally:
                person.must_stop = True
        if not isinstance(working.exception(), SystemExit | None):
            working.result()
        checker, violations = _check(world, person, arsenal)
        return Result(
            struck,
            Counter(ticket["stage"] for ticket in checker.tickets.values()),
            Counter(f"{item['title']}: {item['detail']}" for item in person.questions),
            person.writes,
            len(checker.turns),
            violations,
        )


def _schedule(seed, kinds):
    """Without end, in rounds that have each kind once. Each fault has dice of its own."""
    dice = random.Random(f"faults {seed}")
    while True:
        for kind in dice.sample(kinds, len(kinds)):
            yield kind, random.Random(dice.random())


def _storm(world, person, arsenal, schedule, count, threads, working):
    """Faults overlap, and keep pace with the work. One that strikes nothing is not counted."""
    under_way, struck, last = {}, Counter(), time.monotonic()
    with (world.folder / "faults.log").open("w", buffering=1) as log:
        while under_way or (struck.total() < count and not working.done()):
            for fault in [one for one in under_way if one.done()]:
                kind = under_way.pop(fault)
                struck[kind] += bool(fault.result())
            begun = struck.total() + len(under_way)
            progress = _turns_begun(world) / (3 * person.count)
            is_due = begun < count * progress / _SHARE_OF_THE_RUN
            is_late = time.monotonic() > last + _LONGEST_GAP_SECONDS
            if begun < count and (is_due or is_late) and not working.done():
                (kind, dice), last = next(schedule), time.monotonic()
                under_way[threads.submit(arsenal.kinds[kind], dice)] = kind
                print(time.time(), kind, file=log)
            _wait(world)
    for link in world.links.values():
        link.mishaps.clear()
        link.deliver_late()
    return struck


def _calm(world, person, working):
    """Until every ticket has settled. A laptop's leases are skipped by moving its clock."""
    seen, since, skipped_at, skipped = None, 0, 0, 0
    while not working.done():
        if seen != (seen := (_turns_begun(world), person.settled)):
            since = skipped_at = time.monotonic()
            skipped = 0
        if time.monotonic() - since + skipped / 5 > _GIVE_UP_SECONDS:
            return
        if world.server and time.monotonic() > skipped_at + _STILL_SECONDS:
            world.server.move_clock(_LEASE_SECONDS)
            skipped_at, skipped = time.monotonic(), skipped + _LEASE_SECONDS
        _wait(world)


def _check(world, person, arsenal):
    """The last tickets' worktrees and processes may still be on their way out."""
    deadline = time.monotonic() + _TIDYING_SECONDS * person.is_done
    while True:
        checker = Checker(world, person, arsenal)
        violations = list(checker.violations())
        may_pass = all(promise == "Nothing is left behind" for promise, _ in violations)
        if not violations or not may_pass or time.monotonic() > deadline:
            return checker, violations
        _wait(world)


def _turns_begun(world):
    return sum(entry["what"] == "began" for entry in world.diary())


def _wait(world):
    for machine in world.machines:
        machine.supervise()
    time.sleep(_LOOK_SECONDS)
