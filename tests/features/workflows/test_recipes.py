import time
from datetime import UTC, datetime

import pytest

from tests.support.plane import WORKTREE, Plane, session
from tests.support.workflows import answer, later, runs
from towline.protocol.definitions import DefinitionFile
from towline.protocol.recipe_files import read_recipe
from towline.workflows.views import list_runs

GATED = """name: finish
on: agent_idle
sequence:
  - inject: |
      Tidy up,
      {{HOW}}.
  - gate:
      run: make test
      expect_exit: 2
    inject: Commit {{}} {{{x}}}
"""
NIGHTLY = """name: nightly
recurrence: daily
start_at: 2040-03-23T02:30:00
timezone: Europe/Paris
trigger: {type: agent_def, name: auditor}
project_root: /somewhere/else
created_at: "2026-03-01T10:00:00.123456789Z"
next_run: null
target: ''
"""
AUDITOR = "agent_type: codex\ntemplate: audit\navailable_in_command_dialog: true"


def file(path, text):
    scope, kind, name = ("project", *path.split("/"))[-3:]
    folder = f"{'.towline' if scope == 'project' else '$TOWLINE_HOME'}/{kind}s"
    return {"kind": kind, "scope": scope, "folder": folder, "name": name, "text": text}


def report(team, files):
    listed = [file(path, text) for path, text in files.items()]
    read = {"type": "definitions_read", "repository": "/code/app", "files": listed}
    team.runner.report(None, read)
    team.plane.tick()
    return {one["name"]: one["state"] for one in team.read("definitions?project=APP")}


def save(team, files, path, text, **more):
    """As a runner that writes the file would."""
    kind, name = path.rpartition(".")[0].split("/")
    team.do("definitions/save", project="APP", kind=kind, name=name, text=text, **more)
    assert team.runner.complete()["order"]["name"] == path.partition("/")[2]
    files[path] = text
    return report(team, files)


def parsed(path, text):
    return read_recipe(DefinitionFile(**file(path, text)))


def go_to(team, *moment):
    later(team, datetime(*moment, tzinfo=UTC).timestamp() - team.plane.clock())


@pytest.mark.parametrize(
    ("path", "text"),
    [("trigger/a.yaml", GATED), ("template/a.md", "---\nagent: codex\n---\nOne\n\n---\nTwo\n")],
)
def test_a_file_reads_the_same_however_it_is_saved(path, text):
    clean = parsed(path, text).recipe
    assert clean
    for saved in ("\ufeff" + text.replace("\n", "\r\n"), text.replace("\non:", '\n"on":')):
        assert parsed(path, saved).recipe == clean


@pytest.mark.parametrize(
    ("path", "text", "fault"),
    [
        ("trigger/a.yaml", GATED.replace("agent_idle", "idle"), "line 2: on: It must be 'agent_"),
        ("trigger/a.yaml", GATED.replace("exit: 2", "exit: two"), "line 9: sequence.gate.expect_"),
        ("trigger/a.yaml", GATED.replace("  - gate", "\t- gate"), "line 7: Not YAML: found a tab"),
        ("trigger/a.yaml", GATED + "on: pre_push", "line 11: on: It is there twice."),
        ("schedule/a.yaml", NIGHTLY.replace("recurr", "recur"), "line 2: recurence: There is no"),
        ("schedule/a.yaml", NIGHTLY.replace("Paris", "Pairs"), "line 4: timezone: It must be a "),
        (
            "schedule/a.yaml",
            NIGHTLY.replace("03-23", "23-03 "),
            "line 3: start_at: It must be a time,",
        ),
        ("agent/a.yaml", "tags: []\ninline_prompt: {{A}}", "line 2: A text that begins with {"),
        ("agent/a.yaml", "name: ../../a", "line 1: name: It must be a name"),
        ("template/a.md", "---\nname: a\nagent: [b]\n---\nHi", "line 3: agent: It must be text."),
        ("swarm/a.yaml", "- one", "line 1: It must be one list of settings"),
    ],
)
def test_a_wrong_file_names_its_line_and_cause(path, text, fault):
    assert parsed(path, text).problem.startswith(fault)


def test_a_time_zone_is_known_in_any_letter_case():
    assert parsed("schedule/a.yaml", NIGHTLY.lower()).recipe.timezone == "Europe/Paris"


def test_a_wrong_value_is_refused_in_plain_words(team):
    def setting(**inputs):
        return team.patch("workflows/storage", json={"inputs": inputs}).json()["message"]

    assert setting(merged_days="soon") == "merged_days: It must be a number."
    assert setting(merged_days=-1) == "merged_days: It must be at least 0."
    refused = team.patch("projects/APP", json={"auto_start": "maybe"})
    assert refused.json()["message"] == "auto_start must be true or false"
    refused = team.post("projects/APP/tickets", json={"title": "A", "links": [{"url": "{a}"}]})
    assert refused.json()["message"].startswith('The link "{a}" must be a web address')


def test_a_bomb_is_refused_before_it_grows():
    laughs = "a0: &a0 [x, x]\n" + "".join(
        f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 40)
    )
    began = time.process_time()
    assert parsed("agent/a.yaml", laughs).problem.startswith("line 5: It holds too much")
    assert "nest" in parsed("agent/a.yaml", "a: " + "[" * 190_000).problem
    assert "holds too much" in parsed("agent/a.yaml", "a: [" + "b," * 90_000).problem
    assert time.process_time() - began < 5
    assert parsed("agent/a.yaml", "name: &n a\ninline_prompt: *n").recipe.inline_prompt == "a"


def test_only_an_owner_saves_and_no_name_leaves_its_folder(team):
    new = {"project": "APP", "kind": "template", "text": "Hello"}
    for name in ("../up", "a/b", "a\\b", ".hidden", "", "a\0", "a" * 81):
        assert team.post("definitions/save", json=new | {"name": name}).status_code == 422
    assert team.invite().post("definitions/save", json=new | {"name": "a"}).status_code == 403
    swarm = new | {"kind": "swarm", "name": "a", "text": "name: a\nroster:\n- agent_def: nobody"}
    assert team.post("definitions/save", json=swarm).json()["message"] == (
        '.towline/swarms/a.yaml: line 3: roster.agent_def: There is no agent definition "nobody".'
    )
    assert team.runner.commands() == []


def test_a_save_overwrites_neither_a_later_edit_nor_a_secret(team):
    def refusal(**given):
        new = {"project": "APP", "kind": "template", "name": "a", "replace": True} | given
        return team.post("definitions/save", json=new).json().get("code")

    report(team, {"template/a.md": "First"})
    (opened,) = team.read("definitions?project=APP")
    report(team, {"template/a.md": "Use [secret:TOKEN]"})
    assert refusal(text="Mine", version=opened["version"]) == "changed"
    assert refusal(text="Do use [secret:TOKEN]") == "holds_secret"
    assert team.runner.commands() == []
    (opened,) = team.read("definitions?project=APP")
    assert refusal(text="Use $TOKEN", version=opened["version"]) is None
    assert team.runner.complete()["order"]["replaces"] == opened["version"]


def test_the_projects_shadow_the_users_and_fill_a_prompt(team):
    files = {
        "template/a.md": "Fix {{A}} {{B}}",
        "user/template/A.md": "No",
        "user/template/b.md": "B",
    }
    assert report(team, files) == {"a": "ready", "b": "ready"}
    assert [one["name"] for one in team.invite().read("definitions?project=APP")] == ["a"]
    begun = team.do("projects/APP/sessions", template="A", vars={"A": "it"}, prompt="Soon")
    order = team.runner.commands()[0]["order"]
    assert (order["prompt"], order["title"], begun["unfilled"]) == (
        "Fix it {{B}}\n\nSoon",
        "a",
        ["B"],
    )
    inline = team.do("projects/APP/sessions", prompt="{{A}} {{B}}", vars={"A": "{{C}}"})
    assert inline["unfilled"] == ["B"]


def test_a_schedule_fires_once_across_a_restart_and_each_change_of_the_clocks(team, tmp_path):
    def fired():
        orders = [team.runner.complete()["order"] for _ in team.runner.commands()]
        team.plane.tick()
        return [(order["agent"], order["prompt"], order["in_checkout"]) for order in orders]

    files = {"schedule/nightly.yaml": NIGHTLY, "agent/auditor.yaml": AUDITOR}
    assert report(team, files)["nightly"] == "faulty"
    assert "line 5: trigger.name" in team.inbox()[0]["detail"]
    assert report(team, files := files | {"template/audit.md": "Audit"})["nightly"] == "proposed"
    assert 'with.prompt = "Audit"' in answer(team, "accept")["detail"]
    once = [("codex", "Audit", True)]
    go_to(team, 2040, 3, 23, 1, 29)
    assert fired() == []

    for _ in range(2):  # Down at the time, and again just after it has fired.
        plane = Plane(tmp_path)
        plane.clock.advance(datetime(2040, 3, 24, 0, 0, tzinfo=UTC).timestamp() - plane.clock())
        plane.tick()
    team.plane.clock.advance(plane.clock() - team.plane.clock())
    assert fired() == once
    go_to(team, 2040, 3, 24, 1, 31)
    assert fired() == once

    go_to(team, 2040, 3, 25, 0, 59)  # In Paris, 02:30 does not come today.
    assert fired() == []
    go_to(team, 2040, 3, 25, 1, 1)
    assert fired() == once
    go_to(team, 2040, 3, 25, 23, 0)
    assert fired() == []

    for day in (25, 26, 27):  # The runner is away, and comes back to one.
        go_to(team, 2040, 10, day, 12, 0)
    assert fired() == once
    go_to(team, 2040, 10, 28, 0, 31)  # In Paris, 02:30 comes twice today.
    assert fired() == once
    go_to(team, 2040, 10, 28, 1, 31)
    assert fired() == []


def test_what_is_saved_through_towline_needs_no_second_step_and_no_more_than_that(team):
    files = {"agent/auditor.yaml": AUDITOR, "template/audit.md": "Audit"}
    report(team, files)
    once = NIGHTLY.replace("daily", "none").replace("30:00", "29:10")
    assert save(team, files, "schedule/nightly.yaml", once)["nightly"] == "on"
    assert save(team, files, "template/audit.md", "Mine", replace=True)["nightly"] == "on"
    assert (report(team, {}), report(team, files)["nightly"], team.inbox()) == ({}, "on", [])
    files["template/audit.md"] = "From a stranger's commit"
    assert report(team, files)["nightly"] == "proposed"
    assert save(team, files, "agent/auditor.yaml", AUDITOR + "\nmodel: a", replace=True) == {
        "audit": "ready",
        "auditor": "ready",
        "nightly": "proposed",
    }
    go_to(team, 2040, 3, 23, 1, 30)
    assert team.runner.complete()["order"]["prompt"] == "Mine"
    assert team.read("definitions/one?project=APP&kind=schedule&name=nightly")["next_run"] is None


def test_an_idle_trigger_takes_a_session_through_its_sequence_once_it_is_accepted(team):
    def spawn(**options):
        key = team.do("projects/APP/sessions", prompt="Go", **options)["key"]
        team.runner.complete(WORKTREE, session("working"), session("idle", has_run=True))
        team.plane.tick()
        return key

    assert report(team, {"trigger/finish.yaml": GATED}) == {"finish": "proposed"}
    (proposal,) = team.inbox()
    named = team.post("projects/APP/sessions", json={"prompt": "Go", "triggers": ["finish"]})
    assert named.status_code == 409
    spawn()
    team.do(f"inbox/{proposal['id']}/answer", choice="accept")
    team.plane.tick()
    spawn(triggers=[])
    team.started(status="idle")
    assert (runs(team, "APP.trigger-finish"), team.runner.commands()) == ([], [])

    key = spawn()
    sent = team.runner.complete(session("working"), session("failed", has_run=True))
    assert sent["order"]["text"] == "Tidy up,\n{{HOW}}.\n"
    team.plane.tick()
    assert team.runner.commands() == []
    assert [item["title"] for item in team.read(f"tickets/{key}")["inbox"]] == ["The agent failed"]
    team.runner.report(sent["attempt"], session("working"), session("idle", has_run=True))
    team.plane.tick()
    (gate,) = team.runner.commands()
    assert gate["order"]["deed"]["command"] == "make test"
    ran = {"type": "command_ran", "exit_code": 3, "stdout": "", "stderr": ""}
    team.runner.complete({"type": "action_noted", "id": gate["id"], "result": ran})
    team.plane.tick()
    (failed,) = team.read(f"tickets/{key}")["inbox"]
    assert failed["detail"] == "It exited with code 3, and not 2."
    team.do(f"inbox/{failed['id']}/answer", choice="retry_run")
    team.plane.tick()
    (gate,) = team.runner.commands()
    team.runner.complete(
        {"type": "action_noted", "id": gate["id"], "result": ran | {"exit_code": 2}}
    )
    team.plane.tick()
    assert team.runner.complete()["order"]["text"] == "Commit {{}} {{{x}}}"
    assert runs(team, "APP.trigger-finish")[0]["state"] == "done"


def test_each_person_arranges_their_own_grid(team):
    def change(**body):
        return [tile["key"] for tile in team.do("grid", **body)["tiles"] or ()]

    one, two, three = (team.started()[0] for _ in range(3))
    assert change(close=[two]) == [one, three]
    assert change(add=[two.lower()], at=1, columns=2) == [two, one, three]
    assert change(only=[three], focus=one) == [three, one]
    assert team.invite().read("grid")["tiles"] is None
    assert change(reset=True) == []


def test_a_schedule_of_ones_own_ends_when_its_person_leaves(team):
    own = NIGHTLY.replace("/somewhere/else", "/code/app")
    report(team, {"user/schedule/nightly.yaml": own, "agent/auditor.yaml": "inline_prompt: Go"})
    answer(team, "accept")
    team.invite("owner").delete(f"users/{team.id}").raise_for_status()
    go_to(team, 2040, 3, 25, 1, 30)
    assert list_runs(team.store, "APP.schedule-nightly", None).items == []
