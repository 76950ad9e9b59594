from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.plane import Plane, Team
from tests.support.properties import examples
from towline.projects.keys import suggest_key
from towline.tickets import ranks
from towline.tickets.edits import NewTicket, create_ticket


def columns(team):
    board = team.read("projects/APP/board")["columns"]
    assert all(column["count"] >= len(column["cards"]) for column in board)
    return {c["stage"]: [card["key"] for card in c["cards"]] for c in board if c["count"]}


def test_keys_are_numbered_within_each_project_and_read_in_any_case(team):
    team.add_project("/code/web-shop")
    assert [team.add_ticket(), team.add_ticket()] == ["APP-1", "APP-2"]
    assert team.do("projects/ws/tickets", title="Other")["key"] == "WS-1"
    assert team.read("tickets/app-2")["key"] == "APP-2"


def test_tickets_made_at_once_get_distinct_numbers_and_ranks(team):
    def create(_):
        return team.store.transact(lambda tx: create_ticket(tx, "APP", NewTicket(title="x")))

    with ThreadPoolExecutor(8) as pool:
        made = list(pool.map(create, range(60)))
    assert sorted(ticket.number for ticket in made) == list(range(1, 61))
    assert len({ticket.rank for ticket in made}) == 60


def test_the_board_has_true_counts_and_pages_of_cards(team):
    keys = [team.add_ticket() for _ in range(45)]
    todo = team.read("projects/APP/board")["columns"][2]
    rest = team.get("projects/APP/board/todo", params={"after": todo["next"]}).json()
    assert (todo["count"], len(todo["cards"]), rest["next"]) == (45, 30, None)
    assert [card["key"] for card in todo["cards"] + rest["items"]] == keys


@pytest.mark.parametrize("above", [0, 2])
def test_neighbours_make_room_in_a_gap_that_is_used_up(team, monkeypatch, above):
    monkeypatch.setattr(ranks, "_LONGEST_RANK", 4)
    keys = [team.add_ticket() for _ in range(above + 4)]
    for _ in range(30):
        keys.insert(above + 1, keys.pop(above + 2))
        team.do(f"tickets/{keys[above + 1]}/move", stage="todo", below=keys[above])
        assert columns(team) == {"todo": keys}


MOVES = st.tuples(st.integers(1, 5), st.sampled_from(["ready", "todo", "done"]), st.integers(0, 5))


@examples(15)
@given(st.lists(MOVES, max_size=25))
def test_any_moves_leave_the_order_that_a_list_would_have(tmp_path_factory, moves):
    team = Team(Plane(tmp_path_factory.mktemp("moves")), "red")
    expected = {"ready": [], "todo": [team.add_ticket() for _ in range(5)], "done": []}
    for number, stage, position in moves:
        key = f"APP-{number}"
        expected = {name: [k for k in keys if k != key] for name, keys in expected.items()}
        position = min(position, len(expected[stage]))
        below = expected[stage][position - 1] if position else None
        team.do(f"tickets/{key}/move", stage=stage, below=below)
        expected[stage].insert(position, key)
    assert columns(team) == {stage: keys for stage, keys in expected.items() if keys}


def test_edits_and_moves_are_on_the_card_and_the_timeline(team):
    key = team.add_ticket("  Old\n title ")
    team.patch(f"tickets/{key}", json={"title": "New"})
    team.do(f"tickets/{key}/move", stage="wont_do")
    assert team.read("projects/APP/board/wont_do")["items"][0]["title"] == "New"
    assert [moment["text"] for moment in team.read(f"tickets/{key}/timeline")["items"]] == [
        "Moved to Won't do",
        'Renamed from "Old title"',
        "Created",
    ]


def test_long_bodies_are_kept_whole_and_listed_in_pages_that_fit_an_answer(team):
    body = "🚢" * 400_000
    for _ in range(3):
        team.add_ticket(body=body)
    first = team.read("projects/APP/tickets")
    rest = team.read(f"projects/APP/tickets?after={first['next']}")
    assert [ticket["body"] for ticket in first["items"] + rest["items"]] == [body] * 3
    assert len(first["items"]) == 2


def test_a_list_names_the_cause_when_a_body_cannot_be_read(team):
    team.add_ticket(body="long " * 10_000)
    team.store.delete_blobs("texts/")
    assert "blob_missing" in team.get("projects/APP/tickets").text


def test_a_repeated_create_makes_one_ticket(team):
    def create(title):
        headers = {"Idempotency-Key": "k"}
        return team.post("projects/APP/tickets", json={"title": title}, headers=headers)

    assert create("Once").json() == create("Once").json()
    assert create("Other").json()["code"] == "idempotency_key_reused"
    assert columns(team) == {"todo": ["APP-1"]}


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        ("{}", 422, "title is needed"),
        ('{"title": " "}', 422, "title must not be empty"),
        ('{"title": "a\\u0000"}', 422, "NUL"),
        ('{"title": "\\ud800"}', 422, "title"),
        ('{"title": "a", "\\ud800": 1}', 422, "unicode"),
        ('{"title": "a", "titel": 1}', 422, "titel is not known"),
        ('{"title": "%s"}' % ("x" * 1001), 422, "at most 1,000 characters"),
        ('{"title": "a", "body": "%s"}' % ("x" * 500_001), 422, "at most 500,000 characters"),
        ("{", 422, "not valid JSON"),
        ("[]", 422, "JSON object"),
        ("[" * 100_000, 413, "100 deep"),
        (" " * 7_000_000, 413, "at most 6 MB"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_bad_input_is_refused_with_its_cause(team, content, status, cause):
    answer = team.post("projects/APP/tickets", content=content)
    assert (answer.status_code, set(answer.json())) == (status, {"code", "message"})
    assert cause in answer.json()["message"]
    assert columns(team) == {}


@pytest.mark.parametrize("path", ["tickets/APP-9", "tickets/nonsense", "projects/NO/board", "nope"])
def test_what_is_not_there_is_a_404_with_a_code(team, path):
    answer = team.get(path)
    assert (answer.status_code, answer.json()["code"]) == (404, "not_found")


def test_a_repository_is_added_once_and_a_key_is_not_shared(team):
    assert team.add_project("/code/app")["subject"] == "APP"
    assert team.add_project("/code/app", key="TWO")["failure"]["code"] == "already_added"
    assert team.add_project("/code/other", key="app")["failure"]["code"] == "key_taken"
    assert team.add_project("/elsewhere/app")["subject"] == "APP2"


def test_a_moved_repository_that_was_added_anew_goes_back_to_its_project_only_by_force(team):
    assert team.add_project("/work/moved")["subject"] == "MOV"
    wanted = {"key": "APP", "moved": True}
    assert team.add_project("/work/moved", **wanted)["failure"]["code"] == "place_taken"
    assert team.add_project("/work/moved", force=True, **wanted)["subject"] == "APP"
    paths = {one["key"]: list(one["checkouts"].values()) for one in team.read("projects")}
    assert paths == {"APP": ["/work/moved"], "MOV": []}


@pytest.mark.parametrize(
    ("name", "key"),
    [("towline", "TOW"), ("my-web_app", "MWA"), ("café", "CAFE"), ("项目", "PRJ"), ("2048", "PRJ")],
)
def test_a_key_is_suggested_for_any_name(name, key):
    assert suggest_key(name, taken=()) == key
