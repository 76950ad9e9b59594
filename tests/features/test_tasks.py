import pkgutil
from typing import get_type_hints

import pytest

from towline.background.run_tasks import LEASE_SECONDS, MAX_TRIES, OnDemand, Subscription
from towline.store.sqlite import SqliteTable
from towline.store.tasks import Event, Task
from towline.tickets.edits import NewTicket, create_ticket
from towline_functions.tick import subscriptions
from towline_functions.tick.subscriptions import SUBSCRIPTIONS


class Wished(Event):
    name = "wished"

    title: str


@pytest.fixture
def before_granting(monkeypatch):
    """Each wish becomes a ticket, after whatever the test puts in this list has been called."""
    hooks = []

    def grant(tx, wish):
        create_ticket(tx, "APP", NewTicket(title=wish.title))
        for hook in hooks:
            hook(wish)

    monkeypatch.setattr(
        subscriptions, "SUBSCRIPTIONS", [*SUBSCRIPTIONS, Subscription(Wished, grant)]
    )
    return hooks


def titles(team):
    return [ticket["title"] for ticket in team.read("projects/APP/tickets")["items"]]


def test_a_timer_fires_once_at_the_time_it_was_last_set_to(plane, team, before_granting):
    for title, delay in (("early", 5), ("late", 10)):
        team.store.transact(lambda tx: tx.set_timer("t", Wished(title=title), tx.now + delay))  # noqa: B023
    for expected in ([], ["late"], ["late"]):
        plane.clock.advance(6)
        plane.tick()
        assert titles(team) == expected


def test_a_worker_that_outlasts_its_lease_records_nothing(plane, team, before_granting):
    def stall(_):
        before_granting.clear()
        plane.tick()
        assert titles(team) == []
        plane.clock.advance(LEASE_SECONDS)
        plane.tick()

    before_granting.append(stall)
    team.store.transact(lambda tx: tx.emit(Wished(title="once")))
    plane.tick()
    assert titles(team) == ["once"]


def test_a_failing_task_backs_off_blocks_no_other_and_ends_in_the_inbox(
    plane, team, before_granting
):
    tries = []

    def fail(wish):
        if wish.title == "bad":
            tries.append(plane.clock())
            raise RuntimeError("boom")

    before_granting.append(fail)
    team.store.transact(lambda tx: tx.set_timer("bad", Wished(title="bad"), tx.now))
    team.store.transact(lambda tx: tx.emit(Wished(title="good")))
    plane.tick()
    assert (titles(team), len(tries)) == (["good"], 1)
    for _ in range(10):
        plane.clock.advance(1000)
        plane.tick()
    (item,) = team.inbox()
    assert (len(tries), item["detail"]) == (MAX_TRIES, "RuntimeError: boom")

    before_granting.clear()
    team.do(f"inbox/{item['id']}/answer", choice="retry")
    plane.tick()
    assert titles(team) == ["good", "bad"]
    assert team.store.get(Task.at("bad")) is None


def test_each_named_handler_exists_and_takes_its_event():
    for event, handler in (vars(one).values() for one in SUBSCRIPTIONS):
        if isinstance(handler, OnDemand):
            *_, taken, _ = get_type_hints(pkgutil.resolve_name(handler.function)).values()
            assert issubclass(event, taken), handler


def test_only_the_logging_of_an_event_may_wait_for_the_next_sync(
    plane, team, before_granting, monkeypatch
):
    plane.tick()
    commit, unsynced, synced = SqliteTable.commit, set(), set()

    def note(table, writes, *, redone_if_lost):
        (unsynced if redone_if_lost else synced).update(write.row.kind for write in writes)
        commit(table, writes)

    monkeypatch.setattr(SqliteTable, "commit", note)
    team.store.transact(lambda tx: tx.emit(Wished(title="Granted")))
    plane.tick()
    team.started(status="idle")
    plane.tick()
    assert unsynced == {"task", "event", "tickets_event", "listed_event"}
    assert {"ticket", "command"} <= synced
