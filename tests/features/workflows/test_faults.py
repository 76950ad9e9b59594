"""Whatever fails, repeats or races, each step is recorded once and no cap is exceeded."""

import itertools
import logging
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.plane import Plane, Team
from tests.support.workflows import install, node, runs
from towline.background.run_tasks import LEASE_SECONDS
from towline.inbox.answers import Answer, answer_item
from towline.inbox.items import OPEN_ITEMS
from towline.store.records import new_id
from towline.store.sqlite import SqliteTable
from towline.store.table import DUE_SHARDS, Put
from towline.store.tasks import Task
from towline.tickets.comments import read_comments
from towline.workflows.control import NewRun, run_by_hand
from towline.workflows.events import NEWS
from towline.workflows.runs import Run, steps_of
from towline.workflows.starting import MAX_DEPTH
from towline_functions.tick import run as tick


class Killed(BaseException):
    """The process is gone, so nothing of it can tidy up."""


class Unreliable(SqliteTable):
    def __init__(self, path):
        super().__init__(path)
        self.fault = lambda when: None
        self.emitted = []

    def commit(self, writes, **_):
        self.fault("before")
        super().commit(writes, redone_if_lost=True)  # Spares the test the syncing.
        new = (one.row for one in writes if isinstance(one, Put) and one.replaces is None)
        self.emitted += [Task.model_validate_json(r.body) for r in new if r.kind == Task.kind]
        self.fault("after")


@pytest.fixture
def table(tmp_path):
    logging.disable()
    yield Unreliable(tmp_path / "towline.db")
    logging.disable(logging.NOTSET)


@pytest.fixture
def team(tmp_path, table):
    return Team(Plane(tmp_path, table), "red")


def due(team):
    plane = team.plane
    shards = (
        plane.services.table.due(s, until=plane.clock(), limit=500) for s in range(DUE_SHARDS)
    )
    return [one.key for shard in shards for one in shard]


def answer_to(request):
    """By chance, injected faults can use up all of a task's tries. A person then tries again."""
    if request.topic == "stuck_task" and request.detail in ("OSError: ", "It never finished."):
        return Answer(choice="retry")
    return Answer(choice="yes") if request.topic == "gate" else None


def see_out(team, table, run_id, deliver):
    """Ticks, says yes to each question, and lets time pass, until the run has ended."""
    for _ in range(500):
        if tasks := due(team):
            deliver(tasks)
        elif team.store.require(Run.at(run_id)).ended_at:
            return
        elif items := [i for i in team.store.each(OPEN_ITEMS) if answer_to(i.request)]:
            fault, table.fault = table.fault, lambda when: None
            team.store.transact(
                lambda tx: answer_item(tx, items[0].id, answer_to(items[0].request))
            )
            table.fault = fault
        else:
            team.plane.clock.advance(LEASE_SECONDS)
    raise AssertionError(team.read(f"workflow-runs/{run_id}/steps"))


def in_order(team):
    def deliver(tasks):
        for key in tasks:
            try:
                tick.on_timer(team.plane.services, key)
            except Killed, OSError:
                return

    return deliver


def begin(team):
    key = team.add_ticket()
    return key, team.store.transact(lambda tx: run_by_hand(tx, "APP.test", NewRun(ticket=key))).id


def outcome(team, key, run_id):
    steps = list(team.store.each(steps_of(run_id)))
    assert [step.number for step in steps] == list(range(1, len(steps) + 1))
    said, after = Counter(), None
    while (page := read_comments(team.store, key, after)).items:
        said.update(comment.text for comment in page.items)
        if (after := page.next) is None:
            break
    run = team.store.require(Run.at(run_id))
    return run.state, Counter((step.node, step.port) for step in steps), said


def say(text, next=None):
    return node("ticket.comment", next, text=text)


@pytest.mark.parametrize("fault", [Killed, OSError])
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_fault_at_every_write_of_a_run_changes_nothing(team, table, when, fault):
    install(team, "inner", said=say("inner", "end"), end=node("flow.finish", result=1))
    install(
        team,
        one=say("one", ["ask", "nap", "bad"]),
        ask=node("inbox.ask", "join", question="Go?"),
        nap=node("flow.sleep", "call", time=30),
        call=node("flow.call", "join", workflow="inner"),
        bad=node("flow.fail", {"error": "join"}, message="No", _retries=1),
        join=node("flow.join", "round"),
        round=say("round", "loop"),
        loop=node("flow.loop", {"again": "round"}, times=1),
    )
    expected = None
    for failing in itertools.count():
        key, run_id = begin(team)
        writes = itertools.count(1)

        def fail(moment, failing=failing, writes=writes):
            if moment == when and next(writes) == failing:
                raise fault

        table.fault = fail
        see_out(team, table, run_id, in_order(team))
        table.fault = lambda when: None
        expected = expected or outcome(team, key, run_id)
        assert outcome(team, key, run_id) == expected, failing
        assert list(team.store.each(OPEN_ITEMS)) == []
        if next(writes) <= failing:
            break
    assert expected[::2] == ("done", {"one": 1, "inner": 1, "round": 2})
    assert failing > 30


class Graph:
    """A random graph of nested blocks, with how often each comment in it must be made."""

    def __init__(self, seed):
        self.random, self.nodes, self.said = random.Random(seed), {}, Counter()
        first = self.block(4, 1, self.comment(0, 1, None))
        self.nodes = {first: self.nodes[first], **self.nodes}

    def add(self, one):
        self.nodes[name := f"n{len(self.nodes)}"] = one
        return name

    def block(self, depth, times, after):
        shapes = [self.comment, self.wait] if depth < 3 else []
        if depth and len(self.nodes) < 40:
            shapes += [self.sequence, self.sequence, self.parallel, self.choice, self.each]
        return self.random.choice(shapes or [self.comment])(depth - 1, times, after)

    def comment(self, depth, times, after):
        self.said[text := f"c{len(self.nodes)}"] += times
        return self.add(say(text, after))

    def wait(self, depth, times, after):
        waits = [
            node("flow.sleep", after, time=self.random.randint(1, 200)),
            node("inbox.ask", after, question="Go?"),
            node("flow.wait", {"timeout": after}, event="run.finished", _timeout=90),
            node("flow.fail", {"error": after}, message="No", _retries=1),
        ]
        return self.add(self.random.choice(waits))

    def sequence(self, depth, times, after):
        return self.block(depth, times, self.block(depth, times, after))

    def parallel(self, depth, times, after):
        join = self.add(node("flow.join", self.comment(depth, times, after)))
        arms = [self.block(depth, times, join) for _ in range(self.random.randint(2, 3))]
        return self.add(node("flow.set", arms))

    def choice(self, depth, times, after):
        is_yes = self.random.random() < 0.5
        yes, no = (self.block(depth, times * (one == is_yes), after) for one in (True, False))
        return self.add(node("flow.if", {"yes": yes, "no": no}, condition=f"`{is_yes}`".lower()))

    def each(self, depth, times, after):
        count = self.random.randint(0, 2)
        name = self.add(each := node("flow.each", items=[0] * count))
        each["next"] = {"item": self.block(depth, times * count, name), "done": after}
        return name


@pytest.mark.parametrize("seed", range(30))
def test_a_random_graph_does_each_thing_once_under_faults_repeats_and_four_ticks(team, table, seed):
    graph, chance = Graph(seed), random.Random(seed)
    install(team, **graph.nodes)
    key, run_id = begin(team)

    def fail(_):
        if chance.random() < 0.03:
            raise chance.choice([Killed, OSError])

    def deliver(tasks):
        orders = [chance.sample(tasks, len(tasks)) for _ in range(4)]
        list(pool.map(in_order(team), orders))

    table.fault = fail
    with ThreadPoolExecutor(4) as pool:
        see_out(team, table, run_id, deliver)
    assert outcome(team, key, run_id)[::2] == ("done", +graph.said)
    assert list(team.store.each(OPEN_ITEMS)) == []


def test_events_that_come_twice_and_out_of_order_start_one_run_each(team, table):
    install(team, on=node("on.event", "say", event="ticket.created"), say=say("Hello"))
    keys, news = [team.add_ticket() for _ in range(5)], {one.name for one in NEWS}
    copies = [task for task in table.emitted if task.event in news]
    for _ in range(2):
        for task in reversed(copies):
            copy = task.model_copy(update={"id": new_id()})
            team.store.transact(lambda tx, copy=copy: tx.put(copy))
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(in_order(team), [due(team)[::-1]] * 4))
    assert sorted(one["ticket"] for one in runs(team)) == keys
    assert len(team.read("events?event=ticket.created")["items"]) == len(keys)


def test_workflows_that_set_each_other_off_stop_at_the_cap_with_one_item(team):
    make = node("ticket.create", title="Again")
    edit = node("ticket.update", title="Edited")
    install(team, "ping", on=node("on.event", "edit", event="ticket.created"), edit=edit)
    install(team, "pong", on=node("on.event", "make", event="ticket.edited"), make=make)
    team.add_ticket()
    with ThreadPoolExecutor(4) as pool:
        while tasks := due(team):
            list(pool.map(in_order(team), [tasks] * 4))
    assert len(runs(team, "APP.ping")) + len(runs(team, "APP.pong")) == MAX_DEPTH
    assert ["setting each other off" in item["title"] for item in team.inbox()] == [True]


def test_a_workflow_that_fans_out_stops_at_the_hours_cap(team, monkeypatch):
    monkeypatch.setattr("towline.workflows.starting.MAX_CHAINED_RUNS_AN_HOUR", 20)
    make = node("ticket.create", title="Again")
    install(team, on=node("on.event", ["a", "b"], event="ticket.created"), a=make, b=make)
    team.add_ticket()
    with ThreadPoolExecutor(4) as pool:
        while tasks := due(team):
            list(pool.map(in_order(team), [tasks] * 4))
    assert (len(runs(team)), len(team.inbox())) == (1 + 20, 1)
