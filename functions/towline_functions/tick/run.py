"""The three ways in which a task is found: the change feed, its timer, and the sweep."""

import math
import time
from collections.abc import Iterable

from towline.services import Services
from towline.store.feed import Change
from towline.store.table import DUE_SHARDS, Key
from towline.store.tasks import Task

_TASKS_PER_SHARD = 25
_END_OF_TIME = 1e12  # DynamoDB has no infinity.


def on_changes(services: Services, changes: Iterable[Change]) -> None:
    for row, deleted in changes:
        if deleted or row.due_at is None:
            continue
        # A slow task goes by a timer, so that it holds up none of the feed.
        if row.due_at <= services.clock() and not Task.model_validate_json(row.body).is_slow:
            on_timer(services, row.key)
        else:
            services.timers.wake(row.key, row.due_at)


def on_timer(services: Services, task: Key) -> None:
    # Late, since most sweeps find nothing.
    from towline.background.run_tasks import run_task
    from towline_functions.tick.subscriptions import SUBSCRIPTIONS

    run_task(services, task, SUBSCRIPTIONS)


def sweep(services: Services, deadline: float = math.inf) -> bool:
    """Run a bounded share of what is due. True if there may be more, and time for it."""
    more = False
    for shard in range(DUE_SHARDS):
        found = services.table.due(shard, until=services.clock(), limit=_TASKS_PER_SHARD)
        more |= len(found) == _TASKS_PER_SHARD
        for due in found:
            if time.monotonic() >= deadline:
                return False
            on_timer(services, due.key)
    return more


def next_due(services: Services) -> float:
    firsts = (services.table.due(s, until=_END_OF_TIME, limit=1) for s in range(DUE_SHARDS))
    return min((first[0].at for first in firsts if first), default=math.inf)
