import json

import pytest

from tests.support.plane import Runner, ended, session

CLAUDE = {"name": "claude", "label": "Claude Code", "modes": ["conversation"], "problem": None}
OTHER = CLAUDE | {"name": "other"}


def with_checkout(person, name, **state):
    person.runner = Runner(person, name, **state)
    assert person.add_project(f"/{name}/app", key="APP")["subject"] == "APP"
    return person.runner


def started_on(person, **options):
    key = person.add_ticket()
    person.do(f"tickets/{key}/start", **options)
    names = {runner["id"]: runner["name"] for runner in person.read("runners")}
    return names[person.read(f"tickets/{key}")["attempt"]["runner"]]


def test_a_project_has_a_path_of_its_own_on_each_machine(team):
    team.runner = Runner(team, "laptop")
    assert team.add_project("/laptop/app")["failure"]["code"] == "key_needed"
    team.add_project("/laptop/app", key="APP")
    assert started_on(team, runner="Laptop") == "laptop"
    assert team.runner.commands()[0]["order"]["repository"] == "/laptop/app"
    assert team.post(f"tickets/{team.add_ticket()}/start", json={"runner": "x"}).status_code == 404


def test_a_start_goes_by_agent_then_presence_then_owner_then_room(team):
    member = team.invite()
    team.runner.beat(agents=[CLAUDE, OTHER], slots=9, shared_with=["team"])
    small = with_checkout(member, "small", agents=[CLAUDE], slots=2)
    large = with_checkout(member, "large", agents=[CLAUDE], slots=4)
    assert sorted(started_on(member) for _ in range(4)) == ["large"] * 3 + ["small"]
    assert started_on(member, agent="other") == "desk"
    for runner in (small, large):
        runner.post("runner/goodbye").raise_for_status()
    assert started_on(member) == "desk"

    team.runner.beat(shared_with=[])
    job = member.do(f"tickets/{member.add_ticket()}/start")
    assert "offline" in job["waiting_for"]


@pytest.mark.parametrize("role", ["member", "owner"])
def test_a_runner_is_private_whatever_the_role_until_its_machine_shares_it(plane, team, role):
    other = team.invite(role)
    other.open_socket("page")
    key, attempt = team.started()
    team.runner.report(
        attempt, session("needs_you", requests=[{"id": "r", "title": "t", "detail": ""}])
    )
    answer = f"inbox/{team.inbox()[0]['id']}/answer"
    requests = {
        f"tickets/{other.add_ticket()}/start": {},
        f"tickets/{key}/send": {"text": "x"},
        f"tickets/{key}/terminal": None,
        answer: {"choice": "allow"},
        f"tickets/{key}/stop": None,
    }
    for path, body in requests.items():
        assert other.post(path, json=body).json()["code"] == "runner_private"
    assert other.post("projects", json={"path": "/x", "runner": team.runner.id}).status_code == 409
    assert team.runner.commands() == []
    assert other.read(f"tickets/{key}")["actions"] == []
    pushed = [u for frame in plane.frames["page"] for u in json.loads(frame)["updates"]]
    assert [u["value"]["actions"] for u in pushed if u["id"] == key][-1] == []

    team.runner.beat(shared_with=[other.id])
    assert "stop" in other.read(f"tickets/{key}")["actions"]
    for path, body in requests.items():
        other.post(path, json=body).raise_for_status()
    assert {command["by"] for command in team.runner.commands()} == {other.id}


def test_a_removed_runner_is_cut_off_and_its_tickets_can_be_freed(plane, team):
    key, _ = team.started()
    waiting = team.do(f"tickets/{key}/send", text="Never arrives")
    team.runner.open_socket("runner")
    team.delete(f"runners/{team.runner.id}").raise_for_status()
    assert (plane.gone, team.runner.get("runner/commands").status_code) == ({"runner"}, 401)
    assert "removed" in team.read(f"tickets/{key}")["waiting_for"]

    member = team.invite()
    for person in (team, member):
        assert person.read(f"tickets/{key}")["actions"] == ["abandon"]
    refusal = team.post(f"tickets/{key}/stop").json()
    assert (refusal["code"], "in /trees/a" in refusal["message"]) == ("runner_removed", True)
    assert member.get(f"tickets/{key}/terminal").status_code == 403
    assert member.do(f"tickets/{key}/abandon")["state"] == "done"
    assert team.read(f"jobs/{waiting['id']}")["failure"]["code"] == "runner_removed"
    assert team.post(f"tickets/{key}/start").json()["code"] == "no_runner"
    assert "restore" not in team.read(f"tickets/{key}")["actions"]
    assert team.post(f"tickets/{key}/restore", json={}).json()["code"] == "runner_removed"
    back = Runner(team, again=team.runner.id)
    assert [(c["order"]["type"], c["by"]) for c in back.commands()] == [("stop", team.id)]


def test_an_attempt_that_its_runner_does_not_know_says_where_its_files_are(team):
    key, attempt = team.started(status="idle")
    failure = {"code": "unknown_attempt", "message": "No record."}
    team.runner.report(attempt, ended("abandoned") | {"failure": failure})
    assert team.read(f"tickets/{key}")["actions"] == ["start", "move"]
    assert "are in /trees/a" in team.post(f"tickets/{key}/merge", json={}).json()["message"]


def test_a_machine_that_pairs_again_keeps_its_runner_and_nobody_else_can_take_it(plane, team):
    team.runner.open_socket("old")
    assert Runner(team.invite(), "thief", again=team.runner.id).id != team.runner.id
    assert Runner(team, "desk", again=team.runner.id).id == team.runner.id
    assert (team.runner.get("runner/commands").status_code, plane.gone) == (401, {"old"})


def test_a_viewer_keeps_neither_runner_nor_waiting_commands(plane, team):
    member = team.invite()
    team.runner.beat(shared_with=["team"])
    assert team.read("audit")["items"][0]["text"] == "Shared the runner on desk with the whole team"
    theirs = Runner(member, "laptop")
    member.do(f"tickets/{member.add_ticket()}/start")
    team.patch(f"users/{member.id}", json={"role": "viewer"})
    plane.tick()
    assert [command["by"] for command in team.runner.commands()] == [None]
    assert theirs.get("runner/commands").status_code == 401


def test_a_request_comes_back_when_the_runner_refuses_its_answer(plane, team):
    _, attempt = team.started()
    asking = session("needs_you", requests=[{"id": "r", "title": "t", "detail": "whole"}])
    team.runner.report(attempt, asking)
    team.do(f"inbox/{team.inbox()[0]['id']}/answer", choice="allow")
    plane.tick()
    team.runner.complete(failure={"code": "runner_private", "message": "No."})
    team.runner.report(attempt, asking)
    assert [item["detail"] for item in team.inbox()] == ["whole"]


@pytest.mark.parametrize(
    ("spoken", "advice"), [("0", "Upgrade Towline"), ("999", "towline deploy")]
)
def test_a_runner_of_another_protocol_is_told_what_to_upgrade(team, spoken, advice):
    answer = team.runner.get("runner/commands", headers={"Towline-Protocol": spoken}).json()
    assert answer["code"] == "protocol_mismatch"
    assert advice in answer["message"]


def test_steady_heartbeats_keep_a_runner_online_past_many_leases(plane, team):
    for _ in range(10):
        plane.clock.advance(10)
        plane.tick()
        assert team.read("runners")[0]["online"]
        team.runner.beat()
    plane.clock.advance(30)
    plane.tick()
    assert not team.read("runners")[0]["online"]


@pytest.mark.parametrize("setting", ["projects/APP", "personas/coder"])
def test_a_teammates_default_runs_nothing_unasked_on_a_private_machine(team, setting):
    def mode(**options):
        team.do(f"tickets/{team.add_ticket()}/start", **options)
        return team.runner.complete()["order"]["permissions"]

    other = team.invite("owner")
    other.patch(setting, json={"permissions": "all"}).raise_for_status()
    assert (mode(), mode(permissions="all")) == ("edits", "all")
    team.runner.beat(shared_with=[other.id])
    assert mode() == "all"


def test_after_a_lost_ledger_each_attempt_is_asked_for_and_none_before_its_start(team, monkeypatch):
    monkeypatch.setattr("towline.attempts.roll_call._ATTEMPTS_AT_ONCE", 1)
    _, known_before = team.started()
    team.do(f"tickets/{team.add_ticket()}/start")
    team.runner.report(None, {"type": "ledger_lost"})
    team.plane.tick()
    orders = [
        (one["attempt"] == known_before, one["order"]["type"]) for one in team.runner.commands()
    ]
    assert [kind for is_old, kind in orders if is_old] == ["confirm"]
    assert [kind for is_old, kind in orders if not is_old] == ["start", "confirm"]
