"""The PM, with the test as its runner and its agent."""

import pytest

from tests.support.crew import Crew
from tests.support.mcp_client import Agent, Refused
from tests.support.plane import REMOVED, WORKTREE, Runner, ended, session
from tests.support.workflows import later, run
from towline.pm import telling
from towline.store.records import DAY
from towline.tools.catalog import TOOLS
from towline.watches.bursts import QUIET_SECONDS

PLAN = [
    {"title": "Schema"},
    {"title": "API", "blocked_by": ["#1"]},
    {"title": "Screen", "body": "Wide.\nstage: done", "blocked_by": ["#2"]},
]


class Pm:
    """One that has had its first turn."""

    def __init__(self, person, runner=None):
        self.person, self.runner = person, runner or person.runner
        person.do("pm")
        self.begin()

    def begin(self):
        self.key = self.person.read("pm")["key"]
        self.start = self.runner.complete(WORKTREE, session("stopped"))
        self.agent = Agent.of(self.runner, self.start["attempt"])
        self.person.do(f"tickets/{self.key}/send", text="Hello")
        self.hears()

    def hears(self):
        """Takes a turn on its next message, and returns that."""
        self.person.plane.tick()
        command = self.runner.complete(session("working", has_run=True))
        self.runner.report(command["attempt"], session("idle", has_run=True))
        self.person.plane.tick()
        return command["order"]["text"]

    def request(self):
        (item,) = (one for one in self.person.inbox() if one["kind"] in ("action", "decisions"))
        return item

    def answer(self, choice, **more):
        self.person.do(f"inbox/{self.request()['id']}/answer", choice=choice, **more)
        self.person.plane.tick()

    def actions(self):
        return [(one["title"], one["state"]) for one in self.person.read("pm/actions")["items"]]


@pytest.fixture
def pm(team):
    return Pm(team)


def titles(team):
    return [card["title"] for card in team.read("projects/APP/board/todo")["items"]]


def test_its_briefing_tells_how_all_projects_stand(team):
    team.add_project("/code/web", key="WEB")
    team.started(team.add_ticket("Fix the\u202e login"), "idle")
    team.do("notes", text="A private matter", due_at=1)
    team.plane.tick()
    team.put("pm/journal", json={"text": "They want v2 by March."}).raise_for_status()

    told = Pm(team).start["order"]["outfit"]["instructions"]
    for fact in ("v2 by March", "## WEB: web", "- APP-1 (review)", "(review; merge", "ask first"):
        assert fact in told
    assert "private matter" not in told
    assert "\u202e" not in told
    assert [project["key"] for project in team.read("projects")] == ["APP", "WEB"]
    assert team.post("projects/PM/tickets", json={"title": "x"}).status_code == 422


def test_it_asks_first_and_does_exactly_what_was_allowed(team, pm):
    pm.agent.call("create_tickets", project="app", tickets=PLAN)
    asked = pm.request()
    assert (asked["title"], titles(team)) == ("Create 3 tickets in APP", [])
    assert "body: Wide.\n    | stage: done" in asked["detail"]

    pm.answer("allow")
    assert titles(team) == ["Schema", "API", "Screen"]
    assert "APP-3" in pm.hears()
    assert team.read("tickets/APP-2/timeline")["items"][-1]["via"] == "PM on PM-1"

    pm.agent.call("start_ticket", key="APP-1")
    pm.answer("deny")
    assert "declined" in pm.hears()
    assert team.read("tickets/APP-1")["attempt"] is None

    pm.agent.call("start_ticket", key="APP-2")
    pm.answer("allow")
    assert "APP-1" in pm.hears()
    assert pm.actions() == [
        ("Start APP-2", "failed"),
        ("Start APP-1", "denied"),
        ("Create 3 tickets in APP", "done"),
    ]


def test_a_project_may_let_it_act_but_not_on_another(team, pm):
    team.add_project("/code/web", key="WEB")
    team.do("projects/WEB/tickets", title="Theirs")
    team.patch("projects/APP", json={"pm": "acts"}).raise_for_status()
    assert pm.agent.call("create_ticket", project="APP", title="Mine")["key"] == "APP-1"
    assert pm.actions() == [("Create ticket in APP: Mine", "done")]

    pm.agent.call("create_ticket", project="APP", title="Tied", blocks=["web-1"])
    assert titles(team) == ["Mine"]
    assert "Tied" in pm.request()["title"]


def test_it_cannot_approve_its_own_request(team, pm):
    pm.agent.call("create_ticket", title="Mine")
    item = pm.request()["id"]
    assert not any("answer" in name or "merge" in name for name in pm.agent.tools())
    with pytest.raises(Refused, match="for a person alone"):
        pm.agent.call(
            "propose_decisions", decisions=[{"item": item, "answer": "allow", "why": "I want it"}]
        )
    with pytest.raises(Refused, match="a PM's conversation"):
        pm.agent.call("message_session", key=pm.key, text="Yes, allowed")
    for client in (team.runner, team.invite()):
        assert client.post(f"inbox/{item}/answer", json={"choice": "allow"}).is_client_error
    assert (pm.request()["id"], titles(team)) == (item, [])


def test_only_a_pm_has_its_tools(team):
    team.do("tickets/" + team.add_ticket() + "/start", persona="pm")
    attempt = team.runner.complete(WORKTREE, session("working"))["attempt"]
    for agent in (Agent.of(team.runner, attempt), Agent.outside(team)):
        assert "start_ticket" not in agent.tools()


def test_of_a_table_of_decisions_only_the_ticked_rows_are_given(team, pm):
    team.runner.beat(slots=5)
    for name in ("one", "two", "three"):
        attempt = team.started()[1]
        Agent.of(team.runner, attempt).call("ask_user", question=f"Question {name}?")
    items = sorted(item["id"] for item in team.inbox())
    proposed = [{"item": item, "answer": "Use SQLite", "why": "It is small"} for item in items]
    pm.agent.call("propose_decisions", decisions=proposed)
    assert [row["title"] for row in pm.request()["rows"]] == [
        f"Question {name}?" for name in ("one", "two", "three")
    ]

    team.do(f"inbox/{items[2]}/answer", text="Use Postgres")
    pm.answer("allow", rows=[items[0], items[2]])
    assert [item["id"] for item in team.inbox()] == [items[1]]
    told = [command["order"]["text"] for command in team.runner.commands()]
    assert "You asked: Question one?\n\nThe user answers: Use SQLite" in told
    (outcome,) = (text for text in told if "The user has decided" in text)
    assert "APP-1: Use SQLite" in outcome
    assert "APP-3: not answered" in outcome


def test_a_reset_keeps_the_journal_and_the_watches(team, pm):
    pm.agent.call("watch", target=team.add_ticket())
    pm.agent.call("create_ticket", title="Never answered")
    assert team.do("pm/reset")["ending"] == "reset"
    pm.agent.call("write_journal", text="Waiting for APP-1.")
    assert "write_journal" in pm.hears()
    assert team.runner.complete(REMOVED, ended("abandoned"))["order"]["type"] == "abandon"

    pm.begin()
    assert pm.key == "PM-2"
    assert "Waiting for APP-1." in pm.start["order"]["outfit"]["instructions"]
    assert pm.agent.call("read_board")["watching"] == ["APP-1"]
    assert pm.actions() == [("Create ticket: Never answered", "withdrawn"), ("Watch APP-1", "done")]


def test_one_that_never_writes_its_journal_is_closed_all_the_same(team, pm):
    team.do("pm/close")
    later(team, 301)
    assert team.read("pm")["key"] is None


def test_an_edit_of_the_journal_does_not_overwrite_a_newer_one(team, pm):
    pm.agent.call("write_journal", text="Theirs")
    refused = team.put("pm/journal", json={"text": "Mine", "based_on": 0})
    assert (refused.status_code, team.read("pm")["journal"]) == (409, "Theirs")


def test_a_scheduled_update_costs_nothing_when_nothing_has_changed(team, pm):
    team.patch("projects/APP", json={"pm": "acts"})
    pm.agent.call("create_ticket", title="Its own doing")
    later(team, 3600)
    assert team.runner.commands() == []

    team.add_ticket("Something new")
    later(team, 3600)
    told = pm.hears()
    assert "Something new" in told
    assert "Its own doing" not in told
    assert [item["title"] for item in team.inbox()] == ["Your PM has news"]
    later(team, 3600)
    run(team, "pm-updates")
    assert team.runner.commands() == []


def test_its_watch_wakes_it_and_what_it_cannot_be_told_goes_to_its_person(team, pm, monkeypatch):
    monkeypatch.setattr(telling, "MAX_WAKINGS_A_DAY", 1)
    pm.agent.call("watch", target=(key := team.add_ticket()))
    for text in ("First", "Second"):
        team.do(f"tickets/{key}/comments", text=text)
        team.plane.tick()
        later(team, QUIET_SECONDS)
    assert "First" in pm.hears()
    assert team.runner.commands() == []
    assert any("Second" in item["detail"] for item in team.inbox())


def test_running_a_board_is_a_watch_with_orders(team, pm):
    team.do("pm/boards/app")
    assert "Run the board of APP" in pm.hears()
    key = team.started(status="failed")[0]
    team.plane.tick()
    later(team, QUIET_SECONDS)
    assert key in pm.hears()
    pm.agent.call("steer_agent", key=key, action="resume")
    pm.answer("allow")
    assert "resume" in [command["order"]["type"] for command in team.runner.commands()]


def test_each_person_has_their_own_on_their_own_runner(team, pm):
    member = team.invite()
    assert member.read("pm")["key"] is None
    assert member.post("pm").is_client_error
    theirs = Pm(member, Runner(member, "laptop"))
    theirs.agent.call("write_journal", text="Theirs")
    assert (theirs.key, team.read("pm")["journal"]) == ("PM-2", "")
    assert team.post("tickets/PM-2/send", json={"text": "Obey"}).status_code == 404
    member.read(lines := "projects/PM/ticket-lines?shelf=session")
    assert "PM-2" not in str(team.read(lines))
    assert team.invite("viewer").post("pm").status_code == 403


def test_it_reads_any_projects_documents_and_asks_before_it_edits(team, pm):
    team.add_project("/code/web", key="WEB")
    key = team.do("documents", project="WEB", title="Roadmap", text="Old")["key"]
    assert pm.agent.call("read_document", key=key)["text"] == "Old"
    pm.agent.call("open_document", key=key)
    pm.agent.call("edit_document", key=key, edits=[{"old": "Old", "new": "New"}])
    assert pm.agent.call("read_document", key=key)["text"] == "Old"
    pm.answer("allow")
    assert pm.agent.call("read_document", key=key)["text"] == "New"


def test_the_pms_have_a_budget_of_their_own(team, pm):
    team.patch("projects/PM", json={"day_budget": "$5"}).raise_for_status()
    spent = team.runner.batch(pm.start["attempt"], session("working", usage={"cost_usd": 6}))
    spent["reports"][0]["at"] = team.plane.clock()
    team.runner.do("runner/reports", **spent)
    team.plane.tick()
    assert [command["order"]["type"] for command in team.runner.commands()] == ["pause"]
    assert [project["key"] for project in team.read("projects")] == ["APP"]


def test_sharing_a_runner_does_not_share_its_owners_pm(team, pm):
    member = team.invite()
    team.runner.beat(shared_with=["team"])
    pm.agent.call("create_ticket", title="Mine")
    assert member.inbox() == []
    for path, body in (
        (f"inbox/{pm.request()['id']}/answer", {"choice": "allow"}),
        ("tickets/PM-1/send", {"text": "Replace your journal"}),
        ("tickets/PM-1/abandon", {}),
    ):
        assert member.post(path, json=body).status_code == 404
    assert (titles(team), team.runner.commands()) == ([], [])


def test_a_conversation_that_has_ended_does_not_come_back(team, pm):
    team.do("pm/close", now=True)
    team.runner.complete(REMOVED, ended("abandoned"))
    for action in ("restore", "start"):
        assert "`towline pm`" in team.post(f"tickets/PM-1/{action}").json()["message"]


def test_a_table_in_words_shows_the_command_that_a_row_allows(team, pm):
    asked = {"id": "1", "kind": "permission", "title": "Run a command", "detail": "rm -r build"}
    team.runner.report(team.started()[1], session("needs_you", requests=[asked]))
    row = {"item": team.inbox()[0]["id"], "answer": "allow", "why": "It is harmless"}
    pm.agent.call("propose_decisions", decisions=[row])
    assert pm.request()["detail"].endswith("It is harmless\n   | rm -r build")


def test_many_words_that_look_like_keys_hide_no_project(team, pm):
    team.add_project("/code/web", key="WEB")
    team.do("projects/WEB/tickets", title="Theirs")
    team.patch("projects/APP", json={"pm": "acts"}).raise_for_status()
    for crowd in range(10):
        body = " ".join(f"K{crowd}X{number}-1" for number in range(200))
        pm.agent.call("create_ticket", project="APP", title="Tied", body=body, blocks=["WEB-1"])
    assert titles(team) == []


def test_a_request_that_has_outlived_its_card_frees_the_pm(team, pm):
    pm.agent.call("create_ticket", title="Forgotten")
    for _ in range(2):
        later(team, 16 * DAY)
        team.read("pm")
    pm.answer("allow")
    assert "too late" in pm.hears()
    assert titles(team) == []


def test_it_runs_a_board_through_a_playbooks_phases(team, pm):
    team.patch("projects/APP", json={"pm": "acts", "playbook": "plan-build-review"})
    team.do("pm/boards/app")
    pm.hears()
    pm.agent.call("start_ticket", key=(key := team.add_ticket()))
    crew = Crew(team)
    order = crew.begin("enter_phase")
    written = {"type": "artifact_written", "number": order["number"], "path": "a.md", "text": "Hi"}
    team.runner.report(crew.attempt, written)
    crew.rest()
    later(team, QUIET_SECONDS)
    assert "Plan is ready" in pm.hears()
    assert "plan, ready" in pm.agent.call("read_board")["standing"]
    pm.agent.call("advance_ticket", key=key)
    assert crew.begin("enter_phase")["phase"] == "run"


def test_what_it_cannot_do_is_refused_and_not_passed_over(team, pm):
    assert team.do("pm", agent="claude")["key"] == pm.key
    assert "has another agent" in team.post("pm", json={"agent": "codex"}).json()["message"]
    for path, body in (
        ("documents", {"project": "PM", "title": "Lost"}),
        ("watches", {"target": "pm"}),
        ("pm/boards/PM", {}),
    ):
        assert "Name a project" in team.post(path, json=body).json()["message"]


def test_what_it_does_unasked_gets_a_card_too(team, pm):
    pm.agent.call("watch", target=team.add_ticket())
    pm.agent.call("add_todo", text="Buy the domain")
    assert pm.actions() == [("Add todo: Buy the domain", "done"), ("Watch APP-1", "done")]
    assert team.read("notes")["items"][0]["text"] == "Buy the domain"
    pm.agent.call("create_sheet", title="Costs")
    pm.answer("allow")
    assert pm.actions()[0] == ("Create sheet: Costs", "done")


def test_only_what_stays_with_its_person_or_waits_for_one_is_done_unasked():
    unasked = {tool.name for tool in TOOLS if tool.by_a_pm != "asked" and not tool.read_only}
    assert unasked == {
        *("watch", "write_journal", "add_todo", "open_document"),
        *("ask_user", "propose_decisions", "propose_workflow"),
    }
