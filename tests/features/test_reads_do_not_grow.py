"""A read costs the same rows, however much there is that it does not return."""

from tests.support.counting import CountingTable
from tests.support.plane import Plane, Team
from towline.documents import search


def test_a_read_does_not_grow_with_what_it_does_not_return(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_PAGE_DOCUMENTS", 2)
    team = Team(Plane(tmp_path, table := CountingTable(tmp_path / "towline.db")), "red")
    team.patch("projects/APP", json={"warm_worktree": True}).raise_for_status()
    key = team.add_ticket()
    reads = {
        "heartbeat": lambda: team.runner.do("runner/heartbeat", **team.runner.state)["warm"],
        "events": lambda: team.read(f"events?ticket={key}")["items"],
        "documents": lambda: team.read("documents?project=APP")["items"],
        "labels": lambda: team.read("projects/APP/labels"),
        "search": lambda: team.read(f"search?project=APP&q={key}&limit=1")["items"],
    }

    def cost(read):
        read()  # The first after a change makes a digest.
        before, items = table.rows_read, read()
        return len(items), table.rows_read - before

    def grow_and_measure():
        for _ in range(3):
            team.do("projects", name="Other")
            team.add_ticket(labels=["bug"])
            team.do("documents", project="APP", title="Notes")
        team.plane.tick()
        return {name: cost(read) for name, read in reads.items()}

    small = grow_and_measure()
    assert [returned for returned, _ in small.values()] == [1, 1, 2, 1, 1]
    assert grow_and_measure() == small


def test_a_search_of_docs_reads_each_text_once_and_finds_what_an_edit_adds(tmp_path):
    team = Team(Plane(tmp_path, table := CountingTable(tmp_path / "towline.db")), "red")
    for number in range(10):
        team.do("documents", project="APP", title="Notes", text=f"Plan {number}")

    def search():
        before, found = table.rows_read, team.read("documents?project=APP&q=zebra")["items"]
        return [one["key"] for one in found], table.rows_read - before

    _, first_cost = search()
    assert search() == ([], first_cost - 10)
    team.do("documents/APP-D3/edits", edits=[{"new": "A zebra"}])
    assert search()[0] == ["APP-D3"]
