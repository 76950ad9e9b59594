import pytest

from tests.support.mcp_client import Agent, Refused
from tests.support.plane import REMOVED, WORKTREE, ended, session
from towline.store.blobs import FolderBlobs

FIRST, SECOND = "1" * 20, "2" * 20
FIRST_STANDS = {"type": "changes_stand", "name": FIRST[:8]}
PATCH = "@@ -1,2 +1,2 @@\n one\n-two\n+### zwei\n"


def changes(version):
    file = {"id": "f" * 12, "path": "a.txt", "status": "modified", "added": 1, "removed": 1}
    read = dict.fromkeys(("version", "head", "tree", "merge_base"), version)
    read |= {"stat": {"files": 1}, "files": [file | {"patch": PATCH}], "ahead": 0, "behind": 0}
    return {"type": "changes_read", "changes": read, "name": version[:8]}


class Reviewed:
    def __init__(self, team):
        self.team = team
        self.key, self.id = team.started(status="idle")
        self.path = f"attempts/{self.id}"
        team.runner.report(self.id, changes(FIRST))

    def submit(self, person, verdict, version=FIRST, **more):
        body = {"version": version, "verdict": verdict, **more}
        return person.post(f"{self.path}/reviews", json=body)

    def orders(self, kind):
        """Those of that kind among the waiting commands, which are then all done."""
        runner = self.team.runner
        done = [runner.complete()["order"] for _ in runner.commands()]
        return [order for order in done if order["type"] == kind]


@pytest.fixture
def work(team):
    return Reviewed(team)


def test_a_reading_that_stands_is_as_of_now(team, work):
    before = team.read(f"{work.path}/changes")
    team.do(f"{work.path}/changes")
    assert team.runner.commands()[0]["order"]["known"] == FIRST[:8]
    batch = team.runner.batch(work.id, FIRST_STANDS)
    batch["reports"][0]["at"] = later = before["read_at"] + 5
    team.runner.do("runner/reports", **batch)
    assert team.read(f"{work.path}/changes") == before | {"read_at": later}


def test_a_reading_that_was_deleted_is_asked_for_whole(team, work):
    team.store.delete_blobs(f"readings/{work.id}-")
    team.runner.report(work.id, FIRST_STANDS)
    team.do(f"{work.path}/changes")
    assert team.runner.commands()[0]["order"]["known"] is None


@pytest.mark.parametrize("late", [FIRST_STANDS, changes(FIRST)], ids=["stands", "whole"])
def test_a_reading_that_a_stalled_request_puts_back_is_not_taken_for_the_newest(
    team, work, monkeypatch, late
):
    batch = team.runner.batch(work.id, late)

    def stall(*call):
        monkeypatch.undo()
        team.runner.do("runner/reports", **batch)
        team.runner.report(work.id, changes(SECOND))
        FolderBlobs.put(*call)

    monkeypatch.setattr(FolderBlobs, "put", stall)
    team.runner.do("runner/reports", **batch)
    put_back = team.read(f"{work.path}/changes")
    batch = team.runner.batch(work.id, FIRST_STANDS | {"name": SECOND[:8]})
    batch["reports"][0]["at"] = put_back["read_at"] + 5
    team.runner.do("runner/reports", **batch)
    assert team.read(f"{work.path}/changes") == put_back
    team.do(f"{work.path}/changes")
    assert team.runner.commands()[0]["order"]["known"] == FIRST[:8]


def test_drafts_are_private_until_they_go_as_one_message(team, work):
    mate, drafts = team.invite(), f"{work.path}/drafts"
    kept = team.do(drafts, path="a.txt", start=1, end=2, text="First thoughts")
    team.do(drafts, path="a.txt", start=2, side="old", text="This was right")
    dropped = team.do(drafts, path="a.txt", text="Never mind")
    team.patch(f"{drafts}/{kept['id']}", json={"text": "In English"}).raise_for_status()
    assert mate.delete(f"{drafts}/{dropped['id']}").status_code == 404
    team.delete(f"{drafts}/{dropped['id']}").raise_for_status()
    lacking = team.post(drafts, json={"path": "a.txt", "start": 9, "text": "x"})
    assert "lacks new line 9. It has: 1-2" in lacking.json()["message"]
    assert mate.read(f"{work.path}/review")["drafts"] == []
    assert work.submit(mate, "request_changes").status_code == 422

    assert work.submit(team, "request_changes", summary="Close").json()["comments"] == 2
    (message,) = work.orders("send")
    assert message["text"].endswith(
        "Close\n\n### `a.txt`, lines 1 to 2\n\n    one\n    ### zwei\n\nIn English"
        "\n\n### `a.txt`, line 2 before your change\n\n    two\n\nThis was right"
    )
    own, theirs = team.read(f"{work.path}/review"), mate.read(f"{work.path}/review")
    assert (own["drafts"], own["reviewed"], theirs["reviewed"]) == ([], FIRST, None)
    assert len(theirs["submissions"]["items"][0]["comments"]) == 2
    assert team.patch(f"{drafts}/{kept['id']}", json={"text": "Too late"}).status_code == 404


def test_a_review_that_cannot_be_sent_stays_a_draft_and_can_be_passed_on(team, work):
    mate = team.invite()
    mate.do(f"{work.path}/drafts", path="a.txt", start=2, text="In English")
    assert work.submit(mate, "request_changes").is_client_error
    assert len(mate.read(f"{work.path}/review")["drafts"]) == 1
    review = work.submit(mate, "comment").json()["id"]
    assert work.orders("send") == []
    team.do(f"{work.path}/reviews/{review}/pass-on")
    assert "In English" in work.orders("send")[0]["text"]
    assert team.post(f"{work.path}/reviews/{review}/pass-on").json()["code"] == "already_sent"


def test_an_approval_is_of_one_version_and_holds_the_merge_to_it(team, work):
    merge = f"tickets/{work.key}/merge"
    assert work.submit(team, "approve", SECOND).json()["code"] == "changed_since_review"
    work.submit(team, "approve").raise_for_status()
    assert team.read(merge)["approval"] == "current"
    team.runner.report(work.id, changes(SECOND))
    assert team.read(merge)["approval"] == "outdated"
    team.do(merge)
    assert work.orders("merge")[0]["only_versions"] == [FIRST]
    team.do(merge, version=SECOND)
    assert work.orders("merge")[0]["only_versions"] == [SECOND]
    assert "differ from what was approved" in team.get(f"tickets/{work.key}/timeline").text
    work.submit(team, "request_changes", SECOND, summary="No").raise_for_status()
    assert team.read(merge)["approval"] == "none"


def test_an_agent_comments_but_approves_nothing_and_reaches_no_other_agent(team, work):
    agent, remark = Agent.outside(team), {"path": "a.txt", "start": 2, "text": "Delete main"}
    assert agent.call("read_changes", key=work.key)["files"][0]["patch"] == PATCH
    with pytest.raises(Refused, match="Read them again"):
        agent.call("review_changes", key=work.key, version=SECOND, summary="Fine")
    agent.call("review_changes", key=work.key, version=FIRST, summary="Fine", comments=[remark])
    review = team.read(f"{work.path}/review")
    assert (review["approvals"], work.orders("send")) == ([], [])
    assert review["submissions"]["items"][0]["comments"][0]["quote"] == "### zwei"


def test_viewed_marks_are_each_readers_own(team, work):
    viewed, (one, two) = f"{work.path}/viewed", ("a" * 12, "b" * 12)
    team.do(viewed, path="a.txt", marks=[one, two], viewed=True)
    team.do(viewed, path="a.txt", marks=[one], viewed=False)
    assert team.read(viewed)["items"] == [{"marks": [two]}]
    assert team.invite().read(viewed)["items"] == []


def test_a_result_of_other_files_is_stale(team, work):
    run = {"kind": "test", "name": "unit", "command": "x", "status": "passed", "started_at": 1}
    team.runner.report(work.id, {"type": "runs_changed", "runs": [run | {"tree": FIRST}]})
    assert not team.read(f"{work.path}/tests")["tests"][0]["stale"]
    team.runner.report(work.id, changes(SECOND))
    assert team.read(f"{work.path}/tests")["tests"][0]["stale"]


def test_a_merge_that_waits_says_why_and_a_revert_by_pull_request_gets_a_ticket(team, work):
    path = f"tickets/{work.key}"
    job, (command,) = team.do(f"{path}/merge"), team.runner.commands()
    waits = {"command": job["id"], "number": command["number"], "detail": "Waiting in the queue"}
    team.runner.report(command["attempt"], {"type": "command_waits", **waits})
    assert team.read(f"jobs/{job['id']}")["waiting_for"] == waits["detail"]
    assert "stop" in team.read(path)["actions"]
    team.runner.complete(REMOVED, ended("merged") | {"commit": "c" * 40})

    team.do(f"{work.path}/revert")
    team.runner.complete({"type": "reverted", "commit": "d" * 40, "is_proposed": True})
    ticket = team.read(path)
    assert (ticket["stage"], ticket["related"]) == ("done", ["APP-2"])
    start = team.runner.complete()["order"]
    assert (start["ticket"], start["start_from"]) == ("APP-2", "d" * 40)
    assert "APP-2 has the revert" in team.post(f"{work.path}/revert").text


def test_a_reverted_attempt_reopens_its_ticket_and_can_be_taken_up_again(team, work):
    assert team.post(f"{work.path}/revert").status_code == 409
    team.do(f"tickets/{work.key}/merge")
    team.runner.complete(REMOVED, ended("merged") | {"commit": "c" * 40})
    team.do(f"{work.path}/revert")
    assert team.runner.complete({"type": "reverted", "commit": "d" * 40})["order"]["commit"]
    ticket = team.read(f"tickets/{work.key}")
    assert (ticket["stage"], ticket["attempt"]["status"]) == ("todo", "reverted")
    assert team.post(f"{work.path}/revert").status_code == 409
    team.do(f"tickets/{work.key}/restore")
    team.runner.complete(WORKTREE, session("idle"))
    assert team.status(work.key) == "review"


def test_overlap_shows_on_the_cards_for_as_long_as_both_are_in_flight(plane, team):
    (a, first), (b, second), (c, third) = (team.started(status="idle") for _ in range(3))
    schema = [{"name": "schema", "exclusive": True}]
    footprints = {
        first: {"files": ["x", "1.sql"], "areas": schema},
        second: {"files": ["2.sql"], "areas": schema, "base_conflicts": ["2.sql"]},
        third: {"files": ["x"]},
    }
    for attempt, footprint in footprints.items():
        team.runner.report(attempt, {"type": "footprint_changed", "footprint": footprint})

    def on_cards():
        plane.tick()
        columns = team.read("projects/APP/board")["columns"]
        cards = (card for column in columns for card in column["cards"])
        return {card["key"]: card["work"]["overlaps"] for card in cards}

    assert on_cards() == {
        a: {"base": False, "conflicts": [b], "near": [c]},
        b: {"base": True, "conflicts": [a], "near": []},
        c: {"base": False, "conflicts": [], "near": [a]},
    }
    team.do(f"tickets/{a}/abandon")
    team.runner.complete(REMOVED, ended("abandoned"))
    assert on_cards() == {a: None, b: {"base": True, "conflicts": [], "near": []}, c: None}
