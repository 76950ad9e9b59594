from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.plane import REMOVED, WORKTREE, Runner, ended, session
from tests.support.workflows import later, runs
from towline_functions.tick import run as tick


class Backlog:
    def __init__(self, team):
        self.team, self.attempts = team, {}
        team.runner.beat(slots=10, interval=600)
        team.patch("projects/APP", json={"auto_start": True}).raise_for_status()

    def set(self, **inputs):
        self.team.patch("workflows/APP.pickup", json={"inputs": inputs}).raise_for_status()

    def started(self):
        """Those that have started since the last look."""
        for _ in range(4):
            later(self.team, 3)
        new = []
        while self.team.runner.commands():
            command = self.team.runner.complete(WORKTREE, session("working", has_run=True))
            new.append(command["order"]["ticket"])
            self.attempts[new[-1]] = command["attempt"]
        return sorted(new)

    def rest(self, key, **state):
        self.team.runner.report(self.attempts[key], session("idle", has_run=True, **state))

    def end(self, key, outcome="merged"):
        self.team.runner.report(self.attempts[key], REMOVED, ended(outcome) | {"commit": "c0"})

    def why(self, key):
        hold = self.team.read(f"tickets/{key}")["hold"]
        return hold and hold["reason"]


@pytest.fixture
def backlog(team):
    return Backlog(team)


def test_rank_and_the_caps_decide_and_each_waiting_ticket_says_why(team, backlog):
    backlog.set(max_running=2, max_awaiting=2)
    a, b, c, d, e = (team.add_ticket() for _ in range(5))
    manual = team.add_ticket(labels=["Manual"])
    team.do(f"tickets/{d}/move", stage="todo")
    later(team, 0), later(team, 1)
    assert backlog.why(a) == "Starts shortly, unless it is edited again"
    assert backlog.started() == [a, d]
    assert backlog.why(b) == "Waiting for its turn: 2 may run at once"
    assert backlog.why(manual) == "Auto-start skips the label manual"
    backlog.rest(a)
    assert (backlog.started(), backlog.why(b)) == ([b], None)
    backlog.rest(b)
    assert backlog.started() == []
    assert backlog.why(c) == "Waiting until fewer than 2 tickets await a person"
    backlog.set(paused=True)
    backlog.end(a)
    assert (backlog.started(), backlog.why(c)) == ([], "Auto-start is paused")
    backlog.set(paused="", max_per_runner=1)
    assert (backlog.started(), "desk is full" in backlog.why(c)) == ([], True)
    team.patch("workflows/APP.pickup", json={"enabled": False})
    assert (backlog.started(), backlog.why(e)) == ([], None)
    assert team.read("projects/APP")["auto_start"] is False


def test_a_dependent_ticket_starts_once_and_only_after_both_have_merged(team, backlog):
    a, b = team.add_ticket(), team.add_ticket()
    c = team.add_ticket(blocked_by=[a, b])
    assert backlog.started() == [a, b]
    backlog.end(a)
    backlog.end(b, "abandoned")
    assert (backlog.started(), backlog.why(b)) == ([], "Its last attempt was abandoned")
    team.do(f"tickets/{b}/move", stage="wont_do")
    assert backlog.started() == []
    team.do(f"tickets/{b}/move", stage="todo")
    assert backlog.started() == [b]
    backlog.rest(b)
    assert backlog.started() == []
    backlog.end(b)
    assert (backlog.started(), backlog.started()) == ([c], [])


def test_an_empty_board_starts_nothing_for_a_day(team, backlog):
    backlog.started()
    known = len(runs(team, "APP.pickup"))
    for _ in range(24 * 4):
        team.runner.beat()
        later(team, 900)
    assert (team.runner.commands(), len(runs(team, "APP.pickup"))) == ([], known)


def test_labels_areas_and_named_files_keep_tickets_apart(team, backlog):
    backlog.set(max_running=10, max_per_area=1, label_caps="Migration=1")
    first = team.add_ticket(labels=["migration", "area:api"])
    assert backlog.started() == [first]
    footprint = {"files": ["src/app.py"], "areas": [{"name": "Schema", "exclusive": True}]}
    team.runner.report(
        backlog.attempts[first], {"type": "footprint_changed", "footprint": footprint}
    )
    held = {
        team.add_ticket(labels=["migration"]): "APP-1: 1 labelled migration may be in flight",
        team.add_ticket(labels=["area: api"]): "APP-1, in the area api",
        team.add_ticket(labels=["schema"]): "APP-1, in the area schema",
        team.add_ticket(body="Mend `./src/app.py`."): "APP-1, which is changing src/app.py",
    }
    free = team.add_ticket(body="Mend src/app.pyi")
    assert backlog.started() == [free]
    assert {key: backlog.why(key).removeprefix("Waiting for ") for key in held} == held
    backlog.end(first)
    assert backlog.started() == list(held)


def test_failed_starts_wait_for_try_again_and_three_stop_the_rest(team, backlog):
    backlog.set(max_running=1)
    keys = [team.add_ticket() for _ in range(5)]
    failure = {"code": "git", "message": "No base"}
    for _ in range(5):
        for _ in range(4):
            later(team, 3)
        if team.runner.commands():
            team.runner.complete(ended("not_started") | {"failure": failure})
    reasons = [backlog.why(key) for key in keys]
    assert reasons[:3] == ["It could not start: No base"] * 3
    assert set(reasons[3:]) == {"3 tickets above could not start. Try one of them again"}
    team.do(f"tickets/{keys[1]}/pick-up-again")
    assert backlog.started() == [keys[1]]


def test_pickup_uses_no_runner_that_is_private_to_another(team, backlog):
    admin = team.invite("owner")
    Runner(admin, "elsewhere")
    admin.patch("projects/APP", json={"auto_start": True})
    key = team.add_ticket()
    assert (backlog.started(), "may use no runner" in backlog.why(key)) == ([], True)
    team.runner.beat(shared_with=[admin.id])
    assert backlog.started() == [key]


def test_four_ticks_and_many_runs_at_once_exceed_no_cap(plane, team, backlog):
    backlog.set(delay=0)
    for _ in range(8):
        team.add_ticket()
    for _ in range(8):
        team.do("workflows/APP.pickup/runs")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: [tick.sweep(plane.services) for _ in range(5)], range(4)))
    assert backlog.started() == ["APP-1", "APP-2", "APP-3"]


def test_the_summary_says_what_happened_and_what_it_cost(team, backlog):
    a, b = team.add_ticket("Use *stars*"), team.add_ticket("長" * 120)
    backlog.started()
    for key in (a, b):
        backlog.rest(key, usage={"input_tokens": 1000, "cost_usd": 0.25})
    backlog.end(a)
    later(team, 0), backlog.started()
    (summary,) = [item for item in team.inbox() if item["kind"] == "notice"]
    assert summary["title"] == "APP: 1 of 2 done, 1 waiting for you"
    assert summary["detail"].splitlines() == [
        "It took 1 min and 2,000 tokens, which cost $0.50.",
        *("", "**Waiting for you**", "", f"- APP-2 {'長' * 99}… — Ready for review"),
        *("", "**Done**", "", r"- APP-1 Use \*stars\*"),
    ]


def test_a_question_that_nobody_answers_does_not_hold_the_summary_up(team, backlog):
    a, b = team.add_ticket(), team.add_ticket("Second")
    backlog.started()
    backlog.end(a)
    request = {"id": "r", "title": "Run pip?", "detail": ""}
    team.runner.report(backlog.attempts[b], session("needs_you", requests=[request]))

    def summaries_after(minutes):
        for _ in range(minutes // 5):
            team.runner.beat(slots=10, interval=600)
            later(team, 0), later(team, 300)
        return [item for item in team.inbox() if item["kind"] == "notice"]

    assert summaries_after(5) == []
    (summary,) = summaries_after(25)
    assert summary["title"] == "APP: 1 of 2 done, 1 waiting for you"
    assert "Second — Run pip?" in summary["detail"]
