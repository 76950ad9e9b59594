import random

import pytest

from towline.store import followed
from towline.store.followed import Followed, members_of
from towline.store.holds import HOLD, Hold
from towline.store.records import Partition
from towline.store.table import Conflict


class Dial(Followed):
    kind = "dial"

    name: str
    count: int = 0

    @property
    def ref(self):
        return DIALS[self.name]


DIALS = Partition(Dial, "all")


@pytest.fixture
def table(sqlite, monkeypatch):
    monkeypatch.setattr(followed, "_RECENT", 2)
    monkeypatch.setattr(followed, "_TURNS_KEPT", 4)
    return sqlite


def turn(tx, name):
    dial = tx.get(DIALS[name]) or Dial(name=name)
    dial.count += 1
    tx.put(dial)


def kept(reader):
    return members_of(reader, Dial, lambda whole: whole.each(DIALS))


def test_a_family_is_as_committed_however_changes_overlap(store, table):
    chance, under_way = random.Random(1), []
    for _ in range(20_000):
        step = chance.choice(["begin", "turn", "turn", "delete", "commit", "read"])
        if step == "begin" or not under_way:
            under_way = [*under_way[-2:], store.draft()]
        tx, name = chance.choice(under_way), chance.choice("abcde")
        try:
            if step == "turn":
                turn(tx, name)
            elif step == "delete" and (dial := tx.get(DIALS[name])):
                tx.delete(dial)
            elif step == "commit":
                table.commit(tx.writes(), redone_if_lost=True)
                under_way.remove(tx)
        except Conflict:
            under_way.remove(tx)
        if step == "read":
            assert kept(chance.choice([tx, store])) == list(store.each(DIALS))


def test_a_change_that_counts_on_a_place_that_is_lost_is_made_again(store, table):
    store.transact(lambda tx: turn(tx, "a"))
    turn(slow := store.draft(), "a")
    assert slow.write_count == 1
    store.transact(lambda tx: [turn(tx, name) for name in "bc"])
    with pytest.raises(Conflict):
        table.commit(slow.writes())


def test_nothing_is_kept_of_an_import_that_is_under_way(store):
    store.transact(lambda tx: (turn(tx, "a"), tx.put(Hold(reason="import", since=0))))
    assert [dial.name for dial in kept(store)] == ["a"]
    store.transact(lambda tx: tx.bring([Dial(name="b")], yielding=()))
    store.transact(lambda tx: tx.delete(tx.require(HOLD)))
    assert [dial.name for dial in kept(store)] == ["a", "b"]
