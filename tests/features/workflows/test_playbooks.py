import pytest

from tests.support.crew import Crew
from tests.support.plane import WORKTREE, session
from tests.support.workflows import answer, runs

GATED = """name = "gated"
[commands]
research = "/x:study {task}"
planning = "/x:plan"
[artifacts]
research = "notes.md"
"""


@pytest.fixture
def crew(team):
    return Crew(team)


def files(team, *listed):
    read = [
        {"kind": "playbook", "scope": scope, "folder": scope, "name": name, "text": text}
        for scope, name, text in listed
    ]
    fact = {"type": "definitions_read", "repository": "/code/app", "files": read}
    team.runner.report(None, fact)
    return {one["name"]: one for one in team.read("playbooks?project=APP")}


def started(team, crew, playbook="plan-build-review", **options):
    team.do(f"tickets/{team.add_ticket()}/start", playbook=playbook, **options)
    return crew.begin("enter_phase")


def write(crew, order):
    fact = {"type": "artifact_written", "number": order["number"], "path": "a.md", "text": "Hi"}
    crew.runner.report(crew.attempt, fact)
    crew.rest()


def play(team):
    return team.read("tickets/APP-1")["attempt"]["flow"]["play"]


def refusal(team, **body):
    return team.post("tickets/APP-1/advance", json=body).json()["message"]


def test_every_bundled_playbook_reads_and_a_project_shadows_the_user_and_both_those(team):
    bundled = team.read("playbooks")
    assert len(bundled) == 10
    assert all(one["description"] and one["starts_at"] for one in bundled)
    listed = files(
        team,
        ("project", "Terse/plugin.toml", 'name = "a"\ndescription = "Ours"'),
        ("user", "terse/plugin.toml", 'name = "a"\ndescription = "Mine"'),
        ("user", "own/plugin.toml", GATED),
    )
    assert (listed["terse"]["description"], listed["own"]["starts_at"]) == (
        "Ours",
        ["research", "run"],
    )
    assert team.read("playbooks/VOID")["name"] == "empty"
    stranger = team.invite()
    assert "own" not in [one["name"] for one in stranger.read("playbooks?project=APP")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a", 'name = "a"\r\n\r\ncyclic = maybe\r\n', "a/plugin.toml: line 3: Not TOML"),
        ("a", 'description = "a"', "line 1: name: It is needed"),
        ("a", 'name = "a"\n[commands]\n\nplanning = 3', "line 4: commands.planning: It must be"),
        ("a", 'name = "a"\ncopy_dirs = ["../up"]', 'line 2: copy_dirs: "../up" must lie inside'),
        ("a", 'name = "a"\n[copy_back]\nreview = [".GIT/hooks"]', "line 3: copy_back.review"),
        ("a", 'name = "a"\nartifacts.review = "/etc/passwd"', "line 2: artifacts.review"),
        ("a b", 'name = "a"', 'Rename the folder "a b"'),
        ("a", 'name = "a"\n#' + "x" * 100_000, "may have 100 KB"),
        ("a", "name=" + ("{" + "a." * 40 + "a=") * 50 + "1" + "}" * 50, "line 1: name: It must be"),
    ],
    ids=range(9),
)
def test_a_wrong_playbook_names_its_file_line_and_cause(team, name, text, cause):
    assert cause in files(team, ("project", f"{name}/plugin.toml", text))[name]["problem"]
    refused = team.post(f"tickets/{team.add_ticket()}/start", json={"playbook": name})
    assert cause in refused.json()["message"]
    assert team.read("tickets/APP-1")["attempt"] is None


def test_a_phase_is_ready_on_its_own_artifact_and_a_finished_turn(team, crew):
    team.patch("projects/APP", json={"pipeline": True})
    plan = started(team, crew)
    assert "at work" in refusal(team)
    crew.runner.report(
        crew.attempt, {"type": "artifact_written", "number": 1, "path": "a.md", "text": ""}
    )
    assert play(team)["artifact"] is None
    crew.rest()
    assert (play(team)["artifact"], play(team)["moves"]) == ("a.md", ["run"])
    assert "goes to run" in refusal(team, to="review")
    team.do("tickets/APP-1/advance")
    assert "Cannot advance" in refusal(team)
    assert crew.begin("enter_phase")["phase"] == "run"
    write(crew, plan)
    assert play(team)["artifact"] is None
    assert answer(team, "plan")["title"] == "The agent has ended its turn in Run"
    assert (crew.begin("enter_phase")["phase"], play(team)["cycle"]) == ("plan", 1)
    assert runs(team, "APP.pipeline") == []


def test_it_goes_on_by_itself_up_to_review_where_a_refused_merge_asks_as_usual(team, crew):
    team.patch("workflows/APP.playbooks", json={"inputs": {"go_on": True}})
    write(crew, started(team, crew))
    write(crew, crew.begin("enter_phase"))
    write(crew, crew.begin("enter_phase"))
    assert "last phase" in refusal(team)
    assert [choice["id"] for choice in answer(team, "merge")["choices"]] == ["merge", "run"]
    crew.merge("conflict")
    assert [item["kind"] for item in team.inbox()] == ["conflict"]
    team.do("tickets/APP-1/merge")
    crew.merge()
    assert (team.read("tickets/APP-1")["stage"], team.inbox()) == ("done", [])


def test_a_failed_agent_asks_as_usual_and_can_be_moved_on(team, crew):
    started(team, crew, phase="run")
    crew.show("failed", detail="It broke")
    assert [item["title"] for item in team.inbox()] == ["The agent failed"]
    team.do("tickets/APP-1/advance", to="plan")
    assert crew.begin("enter_phase")["phase"] == "plan"
    assert team.inbox() == []


@pytest.mark.parametrize(("ending", "stage"), [("abandon", "draft"), ("cancel", "in_progress")])
def test_research_leaves_a_ticket_in_its_column(team, crew, ending, stage):
    files(team, ("project", "gated/plugin.toml", GATED))
    team.do("projects/APP/tickets", title="Later", stage="draft", playbook="gated")
    assert "begins at research or run" in refusal(team, to="plan")
    team.do("tickets/APP-1/advance")
    assert crew.begin("enter_phase")["phase"] == "research"
    crew.rest()
    assert (team.read("tickets/APP-1")["stage"], play(team)["moves"]) == ("draft", ["run"])
    if ending == "abandon":
        team.do("tickets/APP-1/abandon")
    else:
        runs(team, "APP.playbooks")[0].do("cancel")
    crew.work()
    assert team.read("tickets/APP-1")["stage"] == stage


def test_a_ticket_can_go_without_its_projects_playbook(team, crew):
    assert team.patch("projects/APP", json={"playbook": "nope"}).status_code == 404
    team.patch("projects/APP", json={"playbook": "agtx"}).raise_for_status()
    assert team.read("projects/APP/board")["flow_stages"] == ["Plan", "Run", "Review"]
    team.do(f"tickets/{team.add_ticket()}/start", playbook="none")
    assert team.runner.commands()[0]["order"]["playbook"] is None
    assert "no phase" in refusal(team)


@pytest.mark.parametrize("fails_first", [True, False], ids=["before the phase", "meanwhile"])
def test_an_agent_that_never_ran_is_not_working_while_its_phase_is_on_its_way(
    team, crew, fails_first
):
    failure = {"code": "setup_failed", "message": "Setup exited with 1"}
    setback = [{"type": "preparation_failed", "failure": failure}, session("failed")]
    team.do(f"tickets/{team.add_ticket()}/start", playbook="plan-build-review")
    crew.done(WORKTREE, session("starting"), *(setback if fails_first else []))
    assert crew.work()["type"] == "enter_phase"
    if not fails_first:
        crew.runner.report(crew.attempt, *setback)
    assert team.status("APP-1") == "starting"
    crew.done()
    crew.runner.report(crew.attempt, *setback)
    assert team.status("APP-1") == "failed"
    assert [item["kind"] for item in team.inbox()] == ["setup"]
