import random
from typing import get_args

import pytest

from towline.store.records import Text
from towline.tickets.digests import Digest
from towline.tickets.ranking import Match, Order, first_keys
from towline.tickets.records import PRIORITIES, Ticket


def some_run(dice, project, first):
    tickets = [
        Ticket(
            project=project,
            number=number,
            title=" ".join(dice.sample(["login", "page", "fix", "slow", "12"], 2)),
            body=Text(head="", size=0),
            stage=dice.choice(["todo", "done"]),
            priority=dice.choice(PRIORITIES),
            rank=dice.choice(["a0", "a0V", "a1", "Zz"]),
            updated_at=dice.randrange(20),
            created_by=None,
            created_at=0,
        )
        for number in range(first, first + 5)
    ]
    return Match(Digest.of(project, tickets), set(dice.sample(range(5), dice.randrange(6))))


@pytest.mark.parametrize("order", get_args(Order))
def test_a_page_that_stops_early_is_the_start_of_the_whole_order(order):
    dice = random.Random(1)
    for _ in range(40):
        found = [some_run(dice, key, first) for key in ("APP", "WEB") for first in (1, 6, 11, 16)]
        words = dice.choice([[], ["login"], ["log", "fix"], ["12"], ["app", "7"]])
        whole = first_keys(found, 1000, order, words)
        assert len(whole) == sum(len(match.rows) for match in found)
        for count in (1, 2, 5, 13):
            assert first_keys(found, count, order, words) == whole[:count]
