"""A read costs the same rows, however much there is that it does not return."""

import pytest

from tests.support.counting import CountingTable
from tests.support.index import forget_the_index
from tests.support.plane import Plane, Team
from tests.support.workflows import install, node
from towline.documents import search
from towline.forges.connections import Connection
from towline.projects.every import every_project
from towline.projects.records import Project
from towline.store import stamps
from towline.store.holds import HOLD, Hold
from towline.tickets import index, runs
from towline.tickets.edits import NewTicket, TicketEdit, create_ticket, edit_ticket
from towline.workflows import events


@pytest.fixture
def table(tmp_path):
    return CountingTable(tmp_path / "towline.db")


@pytest.fixture
def team(tmp_path, table, monkeypatch):
    """A few tickets and docs fill runs, and files of stamps, as thousands would."""
    monkeypatch.setattr(runs, "RUN", 2)
    monkeypatch.setattr(stamps, "_NEWEST", 2)
    return Team(Plane(tmp_path, table), "red")


def cost(table, read):
    before, items = table.rows_read, read()
    return len(items), table.rows_read - before


def keys(team, path):
    return [one["key"] for one in team.read(path)["items"]]


def test_a_read_does_not_grow_with_what_it_does_not_return(team, table, monkeypatch):
    monkeypatch.setattr(search, "_PAGE_DOCUMENTS", 2)
    team.patch("projects/APP", json={"warm_worktree": True}).raise_for_status()
    key = team.add_ticket(labels=["first"])
    team.do(f"tickets/{key}/comments", text="Rare")
    team.do("projects", name="Quiet", key="QUIET")
    team.do("projects/QUIET/tickets", title="Alone")
    team.do("documents", project="APP", title="Animals", text="A zebra")
    signed_in = {"login": "me", "sealed_token": "", "added_by": None}
    forge = Connection(host="git.example", forge="gitea", url="https://git.example", **signed_in)
    team.store.transact(lambda tx: tx.put(forge))
    install(team, "jira", say=node("ticket.comment", text="Hello"))

    def items(path):
        return lambda: team.read(path)["items"]

    reads = {
        "heartbeat": lambda: team.runner.do("runner/heartbeat", **team.runner.state)["warm"],
        "a ticket's events": items(f"events?ticket={key}&event=ticket.created"),
        "events by name": items("events?event=ticket.comm"),
        "events by project": items("events?project=quiet"),
        "events by both": items("events?project=QUIET&event=ticket."),
        "search": items(f"search?project=APP&q={key}&limit=1"),
        "forges": lambda: team.read("forges"),
        "filter": items("projects/APP/tickets?label=first"),
        "lines": items("projects/APP/ticket-lines?label=first"),
        "search of docs": items("documents?project=APP&q=zebra"),
        "integrations": lambda: [p for one in team.read("integrations") for p in one["projects"]],
        "labels": lambda: team.read("projects/APP/labels"),
        "documents": items("documents?project=APP"),
        "graph": lambda: team.read("projects/APP/graph")["nodes"],
        "deleted docs": items("documents?project=APP&deleted=true"),
    }

    def grow_and_measure():
        for _ in range(3):
            team.do("projects", name="Other")
            team.add_ticket(labels=["bug"])
            team.do("documents", project="APP", title="Notes")
        team.plane.tick()
        for read in reads.values():
            read()  # The first after a change reads what has changed.
        return {name: cost(table, read) for name, read in reads.items()}

    small = grow_and_measure()
    assert [returned for returned, _ in small.values()] == [*[1] * 11, 2, 2, 0, 0]
    assert grow_and_measure() == small


def test_a_search_after_a_change_reads_only_what_has_changed(team, table, monkeypatch):
    monkeypatch.setattr(stamps, "_NEWEST", 1)  # So that the change files stamps at both sizes.

    def grow_and_measure(word):
        for _ in range(6):
            team.add_ticket()
            team.do("documents", project="APP", title="Notes", text="A plan")
        paths = f"search?q={word}", f"documents?project=APP&q={word}"
        assert [keys(team, path) for path in paths] == [[], []]
        team.patch("tickets/APP-1", json={"title": word}).raise_for_status()
        team.do("documents/APP-D1/edits", edits=[{"new": word}])
        return [cost(table, lambda path=path: keys(team, path)) for path in paths]

    small = grow_and_measure("zebra")
    assert [returned for returned, _ in small] == [1, 1]
    assert grow_and_measure("okapi") == small


def test_after_a_launch_a_search_reads_no_more_docs_of_a_larger_project(team, table):
    for title in ("Zebra", "Old"):
        team.do("documents", project="APP", title=title)
    team.patch("documents/APP-D2", json={"deleted": True}).raise_for_status()

    def after_a_launch(query):
        keys(team, path := f"documents?project=APP&{query}")
        forget_the_index()
        return cost(table, lambda: keys(team, path))

    def grow_and_measure():
        for _ in range(6):
            team.do("documents", project="APP", title="Notes", text="A plan")
        return [after_a_launch("q=zebra"), after_a_launch("deleted=true")]

    small = grow_and_measure()
    assert [returned for returned, _ in small] == [1, 1]
    assert grow_and_measure() == small


def test_a_search_sees_changes_whose_stamps_were_filed_before_it_came(team, monkeypatch):
    monkeypatch.setattr(stamps, "_PARTS_A_FILE", 2)
    tickets = [team.add_ticket() for _ in range(10)]
    docs = [team.do("documents", project="APP", title="Notes")["key"] for _ in range(5)]
    for word in ("zebra", "okapi"):
        paths = f"search?q={word}&order=rank", f"documents?project=APP&q={word}"
        assert [keys(team, path) for path in paths] == [[], []]
        for path in (*(f"tickets/{key}" for key in tickets), *(f"documents/{key}" for key in docs)):
            team.patch(path, json={"title": word}).raise_for_status()
        assert [keys(team, path) for path in paths] == [tickets, docs[::-1]]

    team.patch("documents/APP-D2", json={"deleted": True}).raise_for_status()
    assert keys(team, "documents?project=APP&deleted=true") == ["APP-D2"]
    team.delete("documents/APP-D2").raise_for_status()
    assert keys(team, "documents?project=APP&deleted=true") == []


def test_what_a_dropped_transaction_has_searched_is_not_found_later(team):
    def titles(reader):
        return [
            title for digest in index.index_of(reader, "APP").digests() for title in digest.titles
        ]

    key = team.add_ticket("First")
    edit_ticket(dropped := team.store.draft(), key, TicketEdit(title="Never"))
    assert titles(dropped) == ["Never"]
    create_ticket(dropped := team.store.draft(), "APP", NewTicket(title="Never"))
    titles(dropped)
    team.add_ticket("Second")
    assert titles(team.store) == ["First", "Second"]


def test_the_projects_that_are_kept_are_those_that_are_committed(team):
    def names(reader=team.store):
        return [project.name for project in every_project(reader)]

    def project(key):
        return Project(key=key, name=key, base="main", checkouts={})

    team.patch("projects/APP", json={"name": "First"}).raise_for_status()
    assert names() == ["First"]
    team.patch("projects/APP", json={"name": "Second"}).raise_for_status()
    (dropped := team.store.draft()).require(project("APP").ref).name = "Never"
    assert (names(dropped), names()) == (["Second"], ["Second"])

    # An import brings the stamp before the last of the projects.
    team.store.transact(lambda tx: (tx.put(project("B")), tx.put(Hold(reason="import", since=0))))
    assert names() == ["Second", "B"]
    team.store.transact(lambda tx: tx.bring([project("C")], yielding=()))
    team.store.transact(lambda tx: tx.delete(tx.require(HOLD)))
    assert names() == ["Second", "B", "C"]


@pytest.mark.parametrize("order", ["best", "rank", "priority", "newest", "updated"])
def test_a_short_page_of_a_search_is_the_beginning_of_a_long_one(team, order):
    for number in range(9):
        title = "Pear" if number % 4 else "Apple"
        team.add_ticket(title, body="apple", priority="high" if number % 3 == 1 else "low")
        team.plane.clock.now += 1
    team.do("tickets/APP-5/move", stage="done")
    team.do("tickets/APP-8/move", stage="todo")
    for words in ("apple", "app-3"):
        whole = keys(team, path := f"search?q={words}&order={order}")
        assert [keys(team, f"{path}&limit={n}") for n in (1, 3)] == [whole[:1], whole[:3]]


def test_pages_of_events_of_several_names_are_full_and_in_order(team, monkeypatch):
    for _ in range(3):
        team.do(f"tickets/{team.add_ticket()}/comments", text="Hello")
        team.do("documents", project="APP", title="Notes")
    team.plane.tick()
    wanted = [one["id"] for one in team.read("events")["items"] if one["ticket"]]
    monkeypatch.setattr(events, "_PAGE_EVENTS", 4)
    first = team.read("events?event=ticket.")
    last = team.read(f"events?event=ticket.&after={first['next']}")
    assert [[one["id"] for one in page["items"]] for page in (first, last)] == [
        wanted[:4],
        wanted[4:],
    ]
    assert (len(wanted), last["next"]) == (6, None)
