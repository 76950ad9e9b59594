import pytest

from tests.support.plane import session

DAY = 24 * 60 * 60


def spend(team, attempt, status, tokens, cost=0, agent="claude"):
    usage = {"input_tokens": tokens, "cost_usd": cost}
    batch = team.runner.batch(attempt, session(status, usage=usage, agent=agent))
    batch["reports"][0]["at"] = team.plane.clock()
    for _ in ("once", "and again"):
        team.runner.do("runner/reports", **batch)


def set_budget(team, **budget):
    return team.patch("projects/APP", json=budget).json()


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("$5", "$5.00"),
        (" 2.5 USD", "$2.50"),
        ("$1,200", "$1,200.00"),
        ("2M", "2,000,000 tokens"),
        ("500k Tokens", "500,000 tokens"),
        ("1,000 tokens", "1,000 tokens"),
    ],
)
def test_a_budget_is_taken_as_people_write_it(team, typed, stored):
    assert set_budget(team, day_budget=typed)["day_budget"] == stored
    assert set_budget(team, day_budget=stored)["day_budget"] == stored


@pytest.mark.parametrize("typed", ["5", "$5 tokens", "$2,50", "$0", "-3M", "lots", "9" * 30 + "b"])
def test_a_budget_that_is_unclear_is_refused(team, typed):
    assert set_budget(team, day_budget=typed)["message"].startswith("day_budget must be")


def test_usage_is_counted_once_by_day_and_by_agent(plane, team):
    _, attempt = team.started()
    spend(team, attempt, "working", 40)
    spend(team, attempt, "idle", 100, 0.5)
    plane.clock.advance(2 * DAY)
    spend(team, attempt, "idle", 130, 0.5, agent="codex")
    history = team.read("projects/APP/usage?days=3")
    assert [
        {name: u["input_tokens"] for name, u in day["by_agent"].items()} for day in history["days"]
    ] == [{"claude": 100}, {}, {"codex": 30}]
    assert history["total"] == {"input_tokens": 130, "output_tokens": 0, "cost_usd": 0.5}


def test_a_ticket_over_its_budget_is_paused_once_and_a_person_can_grant_it_again(plane, team):
    set_budget(team, ticket_budget="100 tokens")
    key, attempt = team.started()
    for tokens in (90, 100, 110):
        spend(team, attempt, "working", tokens)
    assert [command["order"]["type"] for command in team.runner.commands()] == ["pause"]
    team.runner.complete(session("paused", usage={"input_tokens": 110}))
    (item,) = team.inbox()
    assert (team.status(key), item["detail"]) == (
        "paused",
        "APP-1 has spent its budget of 100 tokens",
    )

    team.do(f"inbox/{item['id']}/answer", choice="continue")
    plane.tick()
    team.runner.complete(session("working", usage={"input_tokens": 110}))
    spend(team, attempt, "working", 200)
    assert (team.runner.commands(), team.inbox()) == ([], [])
    spend(team, attempt, "working", 210)
    assert len(team.runner.commands()) == 1


def test_a_spent_day_starts_nothing_and_ends_at_the_runners_midnight(plane, team):
    team.runner.beat(utc_offset=-8 * 3600)
    set_budget(team, day_budget="$1")
    _, attempt = team.started()
    spend(team, attempt, "working", 10, 1)
    until = team.runner.commands()[0]["order"]["until"]
    assert (until % DAY, 0 < until - plane.clock() <= DAY) == (8 * 3600, True)

    key = team.add_ticket()
    assert team.post(f"tickets/{key}/start").json()["code"] == "budget_spent"
    plane.clock.advance(until - plane.clock())
    assert team.post(f"tickets/{key}/start").status_code == 202


def test_the_costliest_tickets_are_those_of_the_period_by_money_and_by_tokens(plane, team):
    spend(team, team.started()[1], "idle", 9000, 90)
    plane.clock.advance(2 * DAY)
    team.runner.beat()
    for dollars in range(1, 13):
        spend(team, team.started()[1], "idle", dollars, dollars)
    unpriced, attempt = team.started()
    spend(team, attempt, "idle", 5000, agent="codex")
    listed = team.read("projects/APP/usage?days=2")["costliest"]
    assert [one["cost_usd"] for one in listed] == [*range(12, 2, -1), 0]
    assert (listed[-1]["key"], listed[-1]["tokens"]) == (unpriced, 5000)
    assert team.read("projects/APP/usage?days=3")["costliest"][0]["key"] == "APP-1"
