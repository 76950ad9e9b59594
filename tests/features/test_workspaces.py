"""Who may look around on a machine, and what stays readable."""

from tests.support.plane import REMOVED, ended, said, session


def test_a_file_is_read_only_by_those_who_may_use_its_runner(team):
    key, _ = team.started()
    member = team.invite()
    team.do(f"tickets/{key}/file", path="a b.txt")
    asked = team.runner.commands()[0]["order"]
    file = {"size": 2, "kind": "text", "content": "hi"}
    team.runner.complete({"type": "file_read", "id": asked["id"], "file": file})
    assert team.read(f"tickets/{key}/file?path=a b.txt")["content"] == "hi"
    assert team.get(f"tickets/{key}/file?path=other").json()["code"] == "not_read_yet"

    for refused in (
        member.get(f"tickets/{key}/file?path=a b.txt"),
        member.post(f"tickets/{key}/files"),
    ):
        assert refused.json()["code"] == "runner_private"
    team.runner.beat(shared_with=["team"])
    assert member.read(f"tickets/{key}/file?path=a b.txt")["content"] == "hi"


def test_a_machines_conversations_are_its_owners_alone_even_when_it_is_shared(team):
    team.runner.beat(shared_with=["team"])
    member = team.invite("owner")
    team.do("projects/app/conversations")
    one = {"id": "c1", "agent": "claude", "title": "Why?", "branch": None, "updated_at": 1.0}
    team.runner.complete({"type": "conversations_listed", "id": "APP", "conversations": [one]})
    assert team.read("projects/APP/conversations")["conversations"] == [one]
    for ask in (member.get, member.post):
        assert (
            ask(f"projects/APP/conversations?runner={team.runner.id}").json()["code"] == "no_runner"
        )


def layout_of(*columns):
    def pane(tabs):
        return {"id": tabs[0], "share": 1, "tabs": tabs, "shown": tabs[0]}

    return {"columns": [{"share": 1, "panes": [pane(t)]} for t in columns], "current": "agent"}


def test_each_person_has_a_layout_of_their_own_for_each_attempt(team):
    (_, first), (_, second) = team.started(), team.started()
    viewer, path = team.invite("viewer"), f"attempts/{first}/layout"
    mine, theirs = layout_of(["agent"], ["changes"]), layout_of(["changes", "agent"])
    for person, layout in ((team, theirs), (team, mine), (viewer, theirs)):
        person.put(path, json=layout).raise_for_status()
    assert (team.read(path)["layout"], viewer.read(path)["layout"]) == (mine, theirs)
    assert team.read(f"attempts/{second}/layout")["layout"] is None

    for bad, cause in (
        (layout_of(["agent"], ["files", "agent"]), "may appear once"),
        (layout_of(["changes"]), "that is there"),
        (layout_of(["agent"], [f"file{n}" for n in range(60)]), "up to 60 tabs"),
    ):
        assert cause in team.put(path, json=bad).json()["message"]
    assert team.put("attempts/none/layout", json=mine).status_code == 404
    assert team.read(path)["layout"] == mine


def test_live_attempts_are_listed_and_can_all_be_watched_at_once(team):
    (key, first), (_, second) = team.started(), team.started(status="idle")
    team.open_socket("grid", watching="*")
    team.runner.report(first, said("From one"))
    team.runner.report(second, said("From two"))
    heard = str(team.plane.frames["grid"])
    assert "From one" in heard
    assert "From two" in heard
    live = team.read("attempts")["items"]
    assert [one["attempt"]["id"] for one in live] == [first, second]
    assert [[item["kind"] for item in one["inbox"]] for one in live] == [[], ["review"]]
    assert [one["actions"] for one in team.invite().read("attempts")["items"]] == [[], []]

    team.do(f"tickets/{key}/abandon")
    team.runner.complete(session("stopped"), REMOVED, ended("abandoned"))
    assert [one["attempt"]["id"] for one in team.read("attempts")["items"]] == [second]


def test_a_worktree_that_was_left_behind_stays_listed_until_it_is_deleted(team):
    key, first = team.started()
    assert "is working" in team.post(f"worktrees/{first}/clean").json()["message"]
    team.delete(f"worktrees/{first}").raise_for_status()
    locked = {"code": "worktree_locked", "message": "It is locked."}
    team.runner.complete(session("stopped"), ended("abandoned") | {"failure": locked})
    _, second = team.started(key, "idle")
    team.do(f"worktrees/{first}/measure")
    team.runner.complete({"type": "worktree_measured", "use": {"bytes": 9, "build_bytes": 2}})
    left, current = team.read("worktrees")["items"]
    assert (left["size"]["bytes"], left["actions"]) == (9, ["measure", "delete"])
    assert (current["size"], current["actions"]) == (None, ["measure", "clean", "delete"])

    member = team.invite()
    assert [one["actions"] for one in member.read("worktrees")["items"]] == [[], []]
    assert member.delete(f"worktrees/{first}").json()["code"] == "runner_private"
    team.delete(f"worktrees/{first}").raise_for_status()
    assert team.runner.complete(REMOVED, ended("abandoned"))["attempt"] == first
    assert [one["attempt"]["id"] for one in team.read("worktrees")["items"]] == [second]
    assert team.status(key) == "review"


def test_a_warm_worktree_is_not_kept_in_the_name_of_someone_who_has_left(team):
    def asked_by():
        (wish,) = team.runner.do("runner/heartbeat", **team.runner.state)["warm"]
        return wish["by"]

    leaver = team.invite()
    leaver.patch("projects/APP", json={"warm_worktree": True}).raise_for_status()
    assert asked_by() == leaver.id
    team.delete(f"users/{leaver.id}").raise_for_status()
    assert asked_by() is None
    team.patch("projects/APP", json={"forge": "local"}).raise_for_status()
    assert asked_by() == team.id
