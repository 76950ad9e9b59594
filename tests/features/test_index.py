"""Searches leave out the docs and runs of tickets that cannot matter, and never one that does."""

import random
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.index import forget_the_index
from towline.documents import index as documents_index
from towline.store import gists, stamps
from towline.store.blobs import FolderBlobs
from towline.store.gists import Gists
from towline.store.holds import HOLD, Hold
from towline.tickets import runs
from towline.tickets.edits import TicketEdit, edit_ticket
from towline.tickets.index import index_of
from towline.tickets.records import find_ticket


@pytest.fixture(autouse=True)
def small_runs(monkeypatch):
    monkeypatch.setattr(runs, "RUN", 2)
    monkeypatch.setattr(stamps, "_NEWEST", 2)


def keys(team, path):
    answer = team.read(path)
    nodes = answer.get("nodes", ())
    return [one["key"] for one in answer.get("items", [node["card"] for node in nodes])]


@given(st.text(), st.text(), st.text())
def test_a_gist_has_the_bits_of_each_part_of_its_terms(before, part, after):
    bits = Gists(1024)._bits
    assert bits(part) <= bits(before + part + after)


@pytest.mark.parametrize("seed", range(3))
def test_a_search_finds_all_that_match_whatever_came_before(team, seed):
    chance, titles = random.Random(seed), {}
    words = ["zebra", "okapi", "gnu", "東京都", "ox"]
    for _ in range(60):
        word = chance.choice(words)
        if titles and chance.random() < 0.2:
            edit_ticket(dropped := team.store.draft(), "APP-1", TicketEdit(title="Never"))
            list(index_of(dropped, "APP").that_may_have([["gnu"]]).digests())
        if titles and chance.random() < 0.5:
            key = chance.choice(list(titles))
            team.patch(f"tickets/{key}", json={"remove": {"labels": words}}).raise_for_status()
            edit = {"title": word, "add": {"labels": [word]}}
            team.patch(f"tickets/{key}", json=edit).raise_for_status()
        else:
            key = team.add_ticket(word, labels=[word])
        titles[key] = word
        chance.choice([team.plane.tick, forget_the_index, list])()
        word = chance.choice(words)
        having = [key for key, title in titles.items() if title == word]
        assert keys(team, f"projects/APP/ticket-lines?label={word}") == having
        assert set(keys(team, f"search?limit=200&q={word[:4]}")) == set(having)


@pytest.mark.parametrize("seed", range(2))
def test_a_search_finds_all_docs_that_match_whatever_came_before(team, seed):
    chance, texts, deleted = random.Random(seed), {}, set()
    words = ["zebra", "okapi", "gnu", "東京都", "ox"]
    for _ in range(50):
        word, key = chance.choice(words), chance.choice([*texts, None, None])
        if key is None:
            texts[team.do("documents", project="APP", title="Notes", text=word)["key"]] = word
        elif key in deleted and chance.random() < 0.3:
            team.delete(f"documents/{key}").raise_for_status()
            deleted.remove(key)
            del texts[key]
        elif key in deleted or chance.random() < 0.4:
            team.patch(f"documents/{key}", json={"deleted": key not in deleted}).raise_for_status()
            deleted ^= {key}
        else:
            team.do(f"documents/{key}/edits", edits=[{"old": texts[key], "new": word}])
            texts[key] = word
        chance.choice([forget_the_index, list])()
        word = chance.choice(words)
        having = {key for key, text in texts.items() if text == word} - deleted
        assert set(keys(team, f"documents?project=APP&q={word[:4]}")) == having
        assert set(keys(team, "documents?project=APP&deleted=true")) == deleted


def test_nothing_is_kept_of_an_import_that_may_yet_be_undone(team):
    def become_another(tx):
        """As a second import may bring it, under the same stamps."""
        (ticket := find_ticket(tx, "APP-1")).title = "Zebra"
        tx.put(ticket)
        tx.delete(tx.require(HOLD))

    for _ in range(8):
        team.add_ticket()
    team.store.transact(lambda tx: tx.put(Hold(reason="import", since=0)))
    assert keys(team, "search?q=zebra") == []
    team.store.transact(become_another)
    assert keys(team, "search?q=zebra") == ["APP-1"]


def test_after_a_launch_a_read_loads_no_more_of_a_larger_project(team, monkeypatch):
    loaded, get = [], FolderBlobs.get
    monkeypatch.setattr(FolderBlobs, "get", lambda *call: loaded.append(call[1]) or get(*call))
    first = team.add_ticket("A zebra", labels=["striped"])
    second = team.add_ticket(parent=first)

    def grow_and_measure():
        last = [team.add_ticket() for _ in range(12)][-1]
        team.plane.tick()
        reads = {
            "search?q=zebra": [first],
            "search?q=z": [first],
            f"search?project=APP&parent={first}": [second],
            "projects/APP/tickets?label=striped": [first],
            "projects/APP/ticket-lines?q=ebr": [first],
            "projects/APP/graph": [first, second],
            f"projects/APP/ticket-lines?after={int(last[4:]) - 1:012}": [last],
        }
        counts = []
        for path, expected in reads.items():
            forget_the_index()
            loaded.clear()
            assert keys(team, path) == expected
            counts.append(len(loaded))
        return counts

    small = grow_and_measure()
    assert max(small) <= 4
    assert grow_and_measure() == small


def test_a_transactions_earlier_copy_of_a_ticket_hides_no_change_from_later_searches(team):
    first, *_ = (team.add_ticket() for _ in range(8))
    team.plane.tick()
    find_ticket(tx := team.store.draft(), first)
    team.patch(f"tickets/{first}", json={"title": "Zebra"}).raise_for_status()
    list(index_of(tx, "APP").digests())
    assert keys(team, "search?q=zebra") == [first]


def test_tickets_are_found_after_an_earlier_table_meets_the_present_blobs(team, tmp_path):
    def add(title, count):
        added = [team.add_ticket(title) for _ in range(count)]
        team.plane.tick()
        forget_the_index()
        return added

    add("First", 1)
    (database,) = tmp_path.rglob("towline.db")
    with closing(sqlite3.connect(database)) as table, closing(sqlite3.connect("")) as earlier:
        table.backup(earlier)
        add("Mistaken", 7)
        earlier.backup(table)
    forget_the_index()
    assert sorted(add("Zebra", 7)) == sorted(keys(team, "search?q=zebra"))


def test_stamps_that_were_read_before_an_import_brought_them_are_not_kept(team):
    newest = stamps.Newest(subject="tickets", project="NEW", filing="one")
    filed = stamps.Filed(subject="tickets", project="NEW", number=0, stamps={0: "brought"})
    team.store.transact(lambda tx: tx.put(Hold(reason="import", since=0)))
    assert stamps.stamps_up_to(team.store, newest, 0) == {}
    team.store.transact(lambda tx: (tx.put(filed), tx.delete(tx.require(HOLD))))
    assert stamps.stamps_up_to(team.store, newest, 0) == {0: "brought"}


def test_an_erased_document_leaves_no_gist(team):
    def stored():
        (name,) = (name for name in team.store.blob_names() if "documents-gists" in name)
        return team.store.read_blob(name)

    secret, *_ = (team.do("documents", project="APP", title=title)["key"] for title in "ABC")
    assert keys(team, f"documents?project=APP&q={secret}") == [secret]
    gist = stored().partition(b"\n")[2][1024:2048]
    assert set(gist) != {0xFF}
    team.patch(f"documents/{secret}", json={"deleted": True}).raise_for_status()
    team.delete(f"documents/{secret}").raise_for_status()
    team.plane.tick()
    assert gist not in stored()


@pytest.mark.parametrize("by_tasks", [True, False])
def test_gists_are_made_a_few_at_a_time_by_tasks_or_else_by_searches(team, monkeypatch, by_tasks):
    monkeypatch.setattr(gists, "_BYTES_MADE_AT_ONCE", 3 * 1024)
    for _ in range(9):
        team.do("documents", project="APP", title="Notes")
    made, terms = [], documents_index._Numbered.terms
    monkeypatch.setattr(
        documents_index._Numbered, "terms", lambda *call: made.append(call[1]) or terms(*call)
    )
    for _ in range(5):
        if by_tasks:
            team.plane.tick()
        else:
            assert len(keys(team, "documents?project=APP&q=notes")) == 9
    assert made[:3] == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
    assert made[3:] == ([[]] if by_tasks else [])  # The fourth filing's task has none left to make.
