import pytest

from tests.support.plane import REMOVED, WORKTREE, ended, session
from towline_runner.git.branches import branch_for

REQUEST = {"id": "r1", "title": "Run make", "detail": "make"}


def racing(team, count=2, **fields):
    key = team.add_ticket(**fields)
    team.do(f"tickets/{key}/race", entrants=[{"model": f"m{n}"} for n in range(count)])
    return key, [
        team.runner.complete(WORKTREE, session("working"))["attempt"] for _ in range(count)
    ]


def card(team):
    return team.read("projects/APP/board/in_progress")["items"][0]


def test_the_card_and_the_inbox_speak_for_the_whole_race(team):
    key, (first, second) = racing(team)
    assert team.read(f"tickets/{key}")["racing"] == [f"{key}@1", f"{key}@2"]
    team.runner.report(second, session("idle", usage={"cost_usd": 0.5}))
    team.runner.report(first, session("needs_you", requests=[REQUEST], usage={"cost_usd": 1}))
    work = card(team)["work"]
    assert (work["status"], work["race"], work["cost_usd"]) == (
        "needs_you",
        ["needs_you", "review"],
        1.5,
    )
    (asked,) = team.inbox()
    assert asked["ticket_title"] == "Attempt 1 · A ticket"
    assert team.read(f"tickets/{key}@2")["inbox"] == []

    team.do(f"inbox/{asked['id']}/answer", choice="allow")
    team.plane.tick()
    assert team.runner.complete(session("idle"))["attempt"] == first
    assert [item["kind"] for item in team.inbox()] == ["race"]
    team.do(f"tickets/{key.lower()}@2/send", text="Once more")
    assert (team.inbox(), team.runner.commands()[0]["attempt"]) == ([], second)


def test_an_action_must_say_which_attempt_it_is_for(team):
    key, (first, _) = racing(team)
    team.runner.report(first, session("idle"))
    assert f"Name one: {key}@1, {key}@2" in team.post(f"tickets/{key}/stop").json()["message"]
    assert f"towline keep {key}@1" in team.post(f"tickets/{key}@1/merge").json()["message"]
    assert team.post(f"tickets/{key}@3/stop").status_code == 404
    assert team.post(f"tickets/{key}/start").status_code == 409
    assert team.delete(f"tickets/{key}").status_code == 409
    assert team.invite().post(f"tickets/{key}@1/keep").status_code == 403
    assert team.runner.commands() == []


def test_one_is_kept_and_the_others_stay_restorable(team):
    key, attempts = racing(team, 5)
    for attempt in attempts:
        team.runner.report(attempt, session("idle"))
    for _ in team.do(f"tickets/{key}@2/keep")["jobs"]:
        assert team.runner.complete(REMOVED, ended("abandoned"))["attempt"] != attempts[1]
    ticket = team.read(f"tickets/{key}")
    assert (ticket["stage"], ticket["racing"], ticket["attempt"]["number"]) == (
        "in_progress",
        [],
        2,
    )
    assert "merge" in ticket["actions"]
    assert [item["kind"] for item in team.inbox()] == ["review"]
    assert team.read(f"tickets/{key}@4")["actions"] == []

    team.do(f"tickets/{key}/abandon")
    team.runner.complete(REMOVED, ended("abandoned"))
    team.do(f"tickets/{key}@4/restore")
    assert team.runner.complete(WORKTREE)["attempt"] == team.read(f"tickets/{key}")["attempt"]["id"]
    assert team.read(f"tickets/{key}")["attempt"]["number"] == 4


def test_a_loser_that_cannot_be_saved_asks_for_a_person(team):
    key, _ = racing(team)
    team.do(f"tickets/{key}@1/keep")
    team.runner.complete(session("stopped"), failure={"code": "disk_full", "message": "No room."})
    assert [item["detail"] for item in team.inbox()] == ["No room."]
    assert team.read(f"tickets/{key}@2")["actions"] == ["abandon"]


def test_a_race_lasts_until_its_last_attempt_has_gone(team):
    key = team.add_ticket(stage="ready")
    team.do(f"tickets/{key}/race", entrants=[{}, {}])
    failure = {"code": "no_commits", "message": "Commit first."}
    for stage in ("in_progress", "ready"):
        team.runner.complete(ended("not_started") | {"failure": failure}, failure=failure)
        assert team.read(f"tickets/{key}")["stage"] == stage
        assert [item["detail"] for item in team.inbox()] == ["Commit first."]
    assert team.read(f"tickets/{key}")["actions"] == ["start", "move"]


@pytest.mark.parametrize("entrants", [[{}], [{}] * 6, [{}, {"persona": "nobody"}]])
def test_a_race_that_is_refused_starts_nothing(team, entrants):
    key = team.add_ticket()
    assert team.post(f"tickets/{key}/race", json={"entrants": entrants}).is_client_error
    assert (team.read(f"tickets/{key}")["attempt"], team.runner.commands()) == (None, [])


def test_only_time_at_work_counts(team):
    key, attempt = team.started(status="idle")
    for at, status in ((10, "working"), (14, "needs_you"), (100, "working"), (103, "idle")):
        batch = team.runner.batch(attempt, session(status))
        batch["reports"][0]["at"] = at
        team.runner.do("runner/reports", **batch)
    assert team.read(f"tickets/{key}")["attempt"]["worked_seconds"] == 7


def restoring_in_a_race(team):
    key, (first, second) = racing(team)
    team.do(f"tickets/{key}@2/abandon")
    team.runner.complete(REMOVED, ended("abandoned"))
    (listed,) = team.read("projects/APP/tickets")["items"]
    assert (listed["attempt"]["ticket"], listed["attempt"]["status"]) == (f"{key}@1", "working")
    team.do(f"tickets/{key}@2/restore")
    return key, first, second


def test_keeping_one_also_abandons_one_that_is_being_restored(team):
    key, _, second = restoring_in_a_race(team)
    team.do(f"tickets/{key}@1/keep")
    orders = [(one["attempt"], one["order"]["type"]) for one in team.runner.commands()]
    assert orders == [(second, "restore"), (second, "abandon")]


def test_one_that_is_being_restored_outlasts_the_race(team):
    key, first, second = restoring_in_a_race(team)
    team.runner.report(first, REMOVED, ended("abandoned"))
    team.runner.complete(WORKTREE, session("idle"))
    ticket = team.read(f"tickets/{key}")
    assert (ticket["stage"], ticket["attempt"]["id"]) == ("in_progress", second)
    assert "merge" in ticket["actions"]


def test_an_answer_about_an_entrant_names_that_entrant(team):
    key, (_, second) = racing(team)
    edited = team.patch(f"tickets/{key}@2", json={"title": "Renamed"}).json()
    assert (edited["key"], edited["title"]) == (f"{key}@2", "Renamed")
    assert edited["attempt"]["id"] == second
    assert team.read(f"attempts/{second}")["ticket"] == f"{key}@2"


def test_a_session_is_not_deleted_since_it_would_come_back_as_a_ticket(team):
    key = team.do("projects/APP/sessions", prompt="Why?")["key"]
    team.runner.complete(WORKTREE, REMOVED, ended("abandoned"))
    assert f"towline abandon {key}" in team.delete(f"tickets/{key}").json()["message"]


def test_a_race_with_an_agent_that_cannot_run_is_refused_whole(team):
    problems = {"claude": None, "codex": "It is not installed."}
    team.runner.beat(
        agents=[{"name": n, "label": n, "modes": [], "problem": p} for n, p in problems.items()]
    )
    key = team.add_ticket()
    for name, cause in (
        ("cluade", 'no agent "cluade" on desk. It has: claude.'),
        ("codex", "installed"),
    ):
        entrants = [{"agent": "claude"}, {"agent": name}]
        assert (
            cause in team.post(f"tickets/{key}/race", json={"entrants": entrants}).json()["message"]
        )
    assert (team.runner.commands(), team.read(f"tickets/{key}")["attempt"]) == ([], None)

    team.do(f"tickets/{key}/race", entrants=[{"agent": "claude"}, {}])
    branches = {branch_for(key, one["order"]["title"]) for one in team.runner.commands()}
    assert branches == {"towline/app-1-1-a-ticket", "towline/app-1-2-a-ticket"}
