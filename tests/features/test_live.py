import json

import pytest

from tests.support.plane import Runner, Team, said
from tests.support.workflows import install, later, node, run
from towline.errors import Invalid
from towline.live.connections import CONNECTIONS, MAX_FRAME_BYTES
from towline.live.messages import receive


def drain(plane, socket):
    frames = plane.frames.pop(socket, [])
    assert all(len(frame.encode()) <= MAX_FRAME_BYTES for frame in frames)
    return [json.loads(frame) for frame in frames]


def updates(plane, socket, kind):
    listed = (update for frame in drain(plane, socket) for update in frame.get("updates", []))
    return [update for update in listed if update["kind"] == kind]


def test_a_move_is_one_update_of_that_card_alone_with_a_higher_version(plane, team):
    key, _ = team.add_ticket(), team.add_ticket()
    team.open_socket("page")
    Team(plane, "blue").open_socket("stranger")
    team.do(f"tickets/{key}/move", stage="done")
    (update,) = updates(plane, "page", "card")
    assert (update["id"], update["version"], update["value"]["stage"]) == (key, 2, "done")
    assert drain(plane, "stranger") == []


def test_a_deletion_is_an_update_too(plane, team):
    team.started(status="idle")
    team.open_socket("page")
    (item,) = team.inbox()
    team.do(f"inbox/{item['id']}/answer", choice="dismiss")
    (update,) = updates(plane, "page", "inbox_item")
    assert (update["id"], update["deleted"], update["value"]) == (item["id"], True, None)


def test_entries_go_to_those_who_watch_in_frames_that_fit(plane, team):
    key, attempt = team.started()
    team.open_socket("board")
    team.open_socket("ticket", watching=key.lower())
    team.runner.report(attempt, said("a" * 15_000), said("b" * 99_000), said("\1" * 15_000))
    whole, cut, too_large = (update["value"] for update in updates(plane, "ticket", "entry"))
    assert (whole["truncated"], cut["truncated"], too_large) == (False, True, None)
    assert team.read(f"sessions/{cut['session']}/entries/2")["text"] == "b" * 99_000
    assert updates(plane, "board", "entry") == []


def test_entries_that_share_a_row_are_an_update_each(plane, team):
    key, attempt = team.started()
    team.open_socket("ticket", watching=key)
    team.runner.report(attempt, said("One"), said("Two"))
    heard = [update["value"] for update in updates(plane, "ticket", "entry")]
    assert [(one["number"], one["text"]) for one in heard] == [(1, "One"), (2, "Two")]


def test_only_the_sessions_own_runner_can_stream_text_to_its_watchers(plane, team):
    key, _ = team.started()
    session = team.read(f"tickets/{key}")["session"]["id"]
    delta = {"type": "delta", "session": session, "entry": 1, "offset": 0, "text": "Hi"}
    other = Runner(team, "other")
    team.open_socket("page", watching=key)
    drain(plane, "page")
    for name, runner in (("own", team.runner), ("other", other)):
        runner.open_socket(name)
        runner.say(name, **delta)
    with pytest.raises(Invalid):
        team.say("page", **delta)
    assert drain(plane, "page") == [delta]


def test_a_command_rings_its_runner_which_hears_nothing_else(plane, team):
    team.runner.open_socket("own")
    Runner(team, "other").open_socket("other")
    team.do(f"tickets/{team.add_ticket()}/start")
    assert (drain(plane, "own"), drain(plane, "other")) == ([{"type": "doorbell"}], [])


def test_a_socket_that_is_gone_is_forgotten_unless_it_may_still_be_opening(plane, team):
    team.open_socket("page")
    plane.gone.add("page")
    for remembered in (1, 0):
        team.add_ticket()
        assert len(list(team.store.each(CONNECTIONS))) == remembered
        plane.clock.advance(31)


def test_a_runner_is_told_whether_anyone_watches_its_session(plane, team):
    key, _ = team.started()
    session = team.read(f"tickets/{key}")["session"]["id"]
    team.runner.open_socket("runner")
    team.runner.say("runner", type="delta", session=session, entry=1, offset=0, text="Hi")
    team.open_socket("page", watching=key)
    assert [(frame["session"], frame["watched"]) for frame in drain(plane, "runner")] == [
        (session, False),
        (session, True),
    ]


def test_a_run_is_published_only_while_watched_and_only_to_its_watchers(plane, team):
    pause = node("flow.sleep", "again", time="1m")
    team.open_socket("board")
    install(team, pause=pause, again=node("flow.loop", {"again": "pause"}, times=50))
    assert {update["id"] for update in updates(plane, "board", "workflow")} == {"APP.test"}
    team.open_socket("page")
    running = run(team)
    later(team, 60)
    assert updates(plane, "page", "workflow_pulse") == []

    receive(
        plane.services, "page", json.dumps({"type": "watch", "ticket": None, "run": running.id})
    )
    later(team, 60)
    assert {update["id"] for update in updates(plane, "page", "workflow_pulse")} == {running.id}
    assert updates(plane, "board", "workflow_pulse") == []

    later(team, 3600)
    assert updates(plane, "page", "workflow_pulse") == []
