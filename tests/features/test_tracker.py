"""Properties, relations, the graph, bulk changes, search, files and proposals."""

from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.support.index import forget_the_index
from tests.support.mcp_client import Agent
from tests.support.plane import ended
from towline.errors import WrongState
from towline.store.records import DAY
from towline.tickets import runs
from towline.tickets.edits import TicketEdit, edit_ticket


def edit(team, key, **changes):
    return team.patch(f"tickets/{key}", json=changes).json()


def move(team, key, stage):
    team.do(f"tickets/{key}/move", stage=stage)
    team.plane.tick()


def column(team, stage):
    return [card["key"] for card in team.read(f"projects/APP/board/{stage}")["items"]]


def found(team, **query):
    return [hit["key"] for hit in team.get("search", params=query).json()["items"]]


def test_properties_are_on_the_card_and_the_timeline(team):
    member = team.invite()
    key = team.add_ticket(labels=["Bug", "bug", "ui"], priority="high", assignee="me")
    link = {"url": "https://github.com/acme/app/issues/12"}
    edited = edit(team, key, assignee="a MEMBER", add={"links": [link]}, remove={"labels": ["BUG"]})
    (card,) = team.read("projects/APP/board/todo")["items"]
    assert (card["labels"], card["priority"], card["assignee"]) == (["ui"], "high", member.id)
    assert edited["links"] == [link | {"title": "acme/app#12", "closes": False, "issue": None}]
    assert team.read(f"tickets/{key}/timeline")["items"][0]["text"] == (
        "Assigned to A member. Took off the label Bug. Linked to acme/app#12"
    )
    assert edit(team, key, assignee=None)["assignee"] is None
    assert team.read("projects/APP/labels") == [{"name": "ui", "count": 1}]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"assignee": "Nobody"}, "No member is called"),
        ({"add": {"links": [{"url": "javascript:alert(1)"}]}}, "web address"),
        ({"add": {"labels": ["a,b"]}}, "comma"),
        ({"add": {"labels": [str(n) for n in range(20)]}}, "at most 20 labels"),
        ({"add": {"blocked_by": ["APP-9"]}}, "no ticket APP-9"),
        ({"add": {"attachments": ["none"]}}, "no such file"),
        ({"parent": "app-1"}, "itself"),
    ],
)
def test_a_refused_edit_changes_nothing(team, change, cause):
    key = team.add_ticket("Before", labels=["one"])
    assert cause in edit(team, key, title="After", **change)["message"]
    assert team.read(f"tickets/{key}")["title"] == "Before"


def test_a_blocked_ticket_starts_only_once_its_blockers_are_done(team):
    blocker, other = team.add_ticket(), team.add_ticket()
    key = team.add_ticket(blocked_by=[blocker.lower(), other])
    assert team.read(f"tickets/{blocker}")["blocks"] == [key]
    move(team, other, "wont_do")
    refusal = team.post(f"tickets/{key}/start", json={}).json()
    assert refusal["code"] == "blocked"
    assert "APP-1 (To do), APP-2 (Won't do)" in refusal["message"]

    edit(team, other, remove={"blocks": [key]})
    team.started(blocker, "idle")
    team.do(f"tickets/{blocker}/merge")
    team.runner.complete(ended("merged"))
    team.plane.tick()
    assert team.read(f"tickets/{key}")["waits_for"] == []
    move(team, blocker, "todo")
    assert team.read(f"tickets/{key}")["waits_for"] == [blocker]
    assert team.do(f"tickets/{key}/start", force=True)["state"] == "pending"


def test_a_cycle_is_refused_and_named_also_through_parents(team):
    first = team.add_ticket()
    second = team.add_ticket(blocked_by=[first])
    third = team.add_ticket(blocked_by=[second])
    refusal = edit(team, first, add={"blocked_by": [third]})
    assert refusal["code"] == "cycle"
    assert all(key in refusal["message"] for key in (first, second, third))

    part = team.add_ticket(parent=second)
    for key, change in [
        (second, {"parent": part}),
        (part, {"add": {"blocked_by": [second]}}),
        (part, {"add": {"blocks": [second]}}),
        (first, {"add": {"blocked_by": [part]}}),
        (first, {"parent": third}),
    ]:
        assert edit(team, key, **change).get("code") == "cycle", (key, change)
    turned = edit(team, third, remove={"blocked_by": [second]}, add={"blocks": [second]})
    assert (turned["blocked_by"], turned["blocks"]) == ([], [second])


def test_of_edits_that_would_close_a_cycle_together_one_is_refused(team):
    keys = [team.add_ticket() for _ in range(6)]

    def block(place):
        change = TicketEdit(add={"blocked_by": [keys[place - 1]]})
        with suppress(WrongState):
            return team.store.transact(lambda tx: edit_ticket(tx, keys[place], change))

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(block, range(6))).count(None) == 1


def test_a_parent_follows_its_parts_and_hands_its_blockers_down(team):
    blocker = team.add_ticket()
    parent = team.add_ticket(blocked_by=[blocker])
    one, two = (team.add_ticket(parent=parent) for _ in range(2))

    def standing():
        ticket = team.read(f"tickets/{parent}")
        return ticket["stage"], *ticket["progress"].values()

    assert team.read(f"tickets/{one}")["waits_for"] == [blocker]
    move(team, blocker, "done")
    assert team.read(f"tickets/{two}")["waits_for"] == []
    assert team.post(f"tickets/{parent}/start", json={}).json()["code"] == "has_parts"
    move(team, one, "done")
    assert standing() == ("in_progress", 1, 2)
    move(team, two, "wont_do")
    assert standing() == ("done", 1, 1)
    move(team, two, "todo")
    assert standing() == ("in_progress", 1, 2)
    assert {card["key"] for card in team.read(f"tickets/{parent}/relatives")} == {blocker, one, two}


def test_a_parent_does_not_wait_for_a_part_that_is_deleted(team):
    for stages, expected in ((("done", "todo"), "done"), (("in_progress",), "todo")):
        parent = team.add_ticket()
        parts = [team.add_ticket(parent=parent) for _ in stages]
        for part, stage in zip(parts, stages, strict=True):
            move(team, part, stage)
        assert team.read(f"tickets/{parent}")["stage"] == "in_progress"
        team.delete(f"tickets/{parts[-1]}").raise_for_status()
        team.plane.tick()
        assert team.read(f"tickets/{parent}")["stage"] == expected


def test_the_graph_says_what_can_start_now(team):
    team.add_ticket("Alone")
    base, draft = team.add_ticket(), team.add_ticket(stage="draft")
    left, right = (team.add_ticket(blocked_by=[base]) for _ in range(2))
    last = team.add_ticket(blocked_by=[left, right, draft])

    def ready():
        return [n["card"]["key"] for n in team.read("projects/APP/graph")["nodes"] if n["is_ready"]]

    assert ready() == [base]
    move(team, base, "done")
    assert ready() == [left, right]
    team.started(left)
    assert ready() == [right]
    after = {n["card"]["key"]: n["after"] for n in team.read("projects/APP/graph")["nodes"]}
    assert after == {base: [], draft: [], left: [base], right: [base], last: [left, right, draft]}


def test_in_bulk_one_refusal_stops_no_other(team):
    first, (busy, _), last = team.add_ticket(), team.started(), team.add_ticket()
    changes = [
        {"key": key, "edit": {"priority": "low"}, "move": {"stage": "ready"}}
        for key in (first, busy, "APP-9", last)
    ]
    outcomes = team.do("bulk", changes=changes)
    assert [o["failure"] and o["failure"]["code"] for o in outcomes] == [
        *(None, "wrong_state", "not_found", None)
    ]
    assert column(team, "ready") == [last, first]
    assert team.read(f"tickets/{busy}")["priority"] == "none"


def test_a_deleted_ticket_is_in_no_list_and_comes_back_whole(team):
    other = team.add_ticket("Other")
    key = team.add_ticket("Doomed", body="Text", labels=["x"], related=[other])
    before = team.read(f"tickets/{key}")
    team.delete(f"tickets/{key}").raise_for_status()
    assert team.read("overview")["items"][0]["tally"]["counts"]["todo"] == 1
    assert [t["key"] for t in team.read("projects/APP/tickets")["items"]] == [other]
    assert (found(team, q="doomed"), found(team, shelf="deleted")) == ([], [key])
    assert team.post(f"tickets/{key}/start", json={}).json()["code"] == "ticket_deleted"

    undo = {"key": key, "deleted": False, "move": {"stage": "todo", "below": other}}
    team.do("bulk", changes=[undo])
    assert column(team, "todo") == [other, key]
    assert team.read(f"tickets/{key}") | {"card_version": 0} == before | {"card_version": 0}
    assert team.delete(f"tickets/{team.started()[0]}").json()["code"] == "wrong_state"


def test_done_is_in_the_order_of_closing_also_after_an_undelete(team):
    keys = [team.add_ticket() for _ in range(4)]
    for key, days in zip(keys, (30, 0, 1, 1), strict=True):
        move(team, key, "done")
        team.plane.clock.advance(days * DAY)
    team.delete(f"tickets/{keys[0]}")
    team.do(f"tickets/{keys[0]}/undelete")
    assert column(team, "done") == keys[::-1]


def test_search_finds_words_in_any_case_and_accent_and_ranks_them(team):
    in_body = team.add_ticket("Menu", body="Serve crème brûlée at the café", labels=["Food"])
    in_title = team.add_ticket("CAFÉ opening hours", priority="urgent", assignee="me")
    waiting = team.add_ticket("See APP-1", blocked_by=[in_body])
    assert found(team, q="cafe") == [in_title, in_body]
    assert found(team, q="brul CAFÉ") == found(team, label="food") == [in_body]
    assert found(team, q="app-1") == [in_body, waiting]
    assert found(team, assignee="me") == found(team, priority=["urgent", "low"]) == [in_title]
    assert found(team, blocked=True) == [waiting]
    assert found(team, q=".* %") == []
    abroad = team.add_ticket("Łódź, Tromsø, Đà Nẵng, Straße, Ærø")
    assert found(team, q="lodz tromso da strasse aero") == [abroad]


def test_search_is_never_stale_across_the_runs_of_its_index(team, monkeypatch):
    monkeypatch.setattr(runs, "RUN", 3)
    keys = [team.add_ticket("Apple") for _ in range(7)]
    team.plane.tick()
    assert found(team, q="apple", order="rank") == keys
    edit(team, keys[1], title="Pear")
    move(team, keys[4], "done")
    forget_the_index()
    assert found(team, q="pear") == [keys[1]]
    page = team.read("search?q=apple&stage=todo&order=newest&limit=3")
    assert (page["total"], page["next"]) == (5, "3")
    assert found(team, q="apple", stage="todo", order="newest", after="3") == [keys[2], keys[0]]


def test_a_file_is_kept_whole_under_a_safe_name_and_is_an_image_only_by_its_bytes(team):
    def upload(name, data):
        return team.post("files", json={"name": name, "data": b64encode(data).decode()}).json()

    drawing = upload("../../x.png", b"<svg onload=alert(1)>")
    picture = upload("shot.txt", b"GIF89a")
    assert (drawing["name"], drawing["image_type"]) == ("x.png", None)
    assert picture["image_type"] == "image/gif"
    assert b64decode(team.read(f"files/{drawing['id']}")["data"]) == b"<svg onload=alert(1)>"
    assert "larger than 4 MB" in upload("big", bytes(4_000_001))["message"]

    key = team.add_ticket(attachments=[drawing["id"]], labels=["ui"])
    team.do(f"tickets/{key}/comments", text="Mind the margins")
    team.do(f"tickets/{key}/start")
    prompt = team.runner.commands()[0]["order"]["prompt"]
    assert all(part in prompt for part in ("x.png", "ui", "    Mind the margins"))


def test_what_an_agent_proposes_waits_for_accept_duplicate_or_reject(team):
    origin, attempt = team.started()
    waiting, agent = team.add_ticket(), Agent.of(team.runner, attempt)
    made = agent.call("create_tickets", tickets=[{"title": title} for title in "ABC"])
    good, double, bad = (ticket["key"] for ticket in made["tickets"])
    assert column(team, "todo") == [waiting]
    assert team.post(f"tickets/{good}/start", json={}).json()["code"] == "ticket_proposed"

    def answer(key, **body):
        team.plane.tick()
        (item,) = team.read(f"tickets/{key}")["inbox"]
        job = team.do(f"inbox/{item['id']}/answer", **body)
        team.plane.tick()
        return team.read(f"jobs/{job['id']}")["failure"]

    assert answer(double, choice="duplicate")["code"] == "key_needed"
    assert answer(double, text="APP-99")["code"] == "not_found"
    assert answer(double, text=waiting.lower()) is None
    assert answer(good, choice="Accept") is answer(bad, choice="reject") is None
    assert (column(team, "todo"), column(team, "wont_do")) == ([waiting, good], [bad, double])
    assert team.read(f"tickets/{waiting}")["related"] == [double]
    assert team.inbox() == []
    assert "Rejected" in team.read(f"tickets/{origin}/timeline")["items"][0]["text"]

    team.patch("projects/APP", json={"agent_tickets": "add"})
    assert agent.call("create_ticket", title="D")["shelf"] is None


def test_a_project_needs_no_repository_until_a_ticket_is_started(team):
    assert team.do("projects", name="House move")["subject"] == "HM"
    key = team.do("projects/HM/tickets", title="Pack")["key"]
    refusal = team.post(f"tickets/{key}/start", json={}).json()
    assert "HM has no repository" in refusal["message"]
    assert team.post("projects", json={"name": "x", "key": "hm"}).json()["code"] == "key_taken"
    team.add_project("/code/house", key="HM")
    assert team.do(f"tickets/{key}/start")["state"] == "pending"


@pytest.mark.parametrize(
    "path", ["projects/APP/tickets?parent=app-9", "events?ticket=app-9", "events?project=ap"]
)
def test_a_filter_by_a_mistyped_key_says_so(team, path):
    refusal = team.get(path)
    assert refusal.status_code == 404
    assert path.rpartition("=")[2] in refusal.json()["message"].lower()


def test_too_many_relations_for_one_change_are_refused_by_name(team):
    keys = [team.add_ticket() for _ in range(50)]
    wanted = {"title": "Hub", "related": keys[:25], "blocked_by": keys[25:]}
    refusal = team.post("projects/APP/tickets", json=wanted)
    assert (refusal.status_code, "too many relations" in refusal.json()["message"]) == (413, True)
    made = team.do("projects/APP/tickets", **wanted | {"blocked_by": keys[30:]})
    assert (made["key"], len(made["waits_for"])) == ("APP-51", 20)
