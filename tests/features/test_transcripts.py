"""Entries that arrive together share a row, and no reader can tell."""

from tests.support.plane import said
from towline.sessions.entries import rows_of
from towline.store.table import Append


def read_all(team, session):
    """Oldest first."""
    texts, after = [], ""
    while after is not None:
        page = team.read(f"sessions/{session}/entries?after={after}")
        texts += [entry["text"] for entry in page["items"]]
        after = page["next"]
    return texts[::-1]


def started(team):
    key, attempt = team.started()
    return attempt, team.read(f"tickets/{key}")["session"]["id"]


def test_a_batch_takes_few_rows_and_is_read_by_page_and_by_number(team):
    attempt, session = started(team)
    texts = [f"Entry {number}" + "." * 5000 * (number % 50 == 0) for number in range(1, 231)]
    team.runner.report(attempt, *map(said, texts))

    assert len(list(team.store.each(rows_of(session)))) < 25
    assert read_all(team, session) == texts
    path = f"sessions/{session}/entries"
    for number in (1, 31, 32, 33, 50, 230):
        assert team.read(f"{path}/{number}")["text"] == texts[number - 1]
    assert team.get(f"{path}/231").status_code == 404
    assert "earlier page" in team.get(f"{path}?after=x").json()["message"]


def test_rows_of_an_overtaken_delivery_may_land_late(plane, team, monkeypatch):
    attempt, session = started(team)
    texts = [str(number) for number in range(1, 41)]
    batch = team.runner.batch(attempt, *map(said, texts))
    table, commit = plane.services.table, plane.services.table.commit

    def overtaken(writes, **options):
        monkeypatch.setattr(table, "commit", commit)
        for count in (3, 7, 35, 37):
            team.runner.do("runner/reports", **batch | {"reports": batch["reports"][:count]})
        commit([write for write in writes if isinstance(write, Append)])
        commit(writes, **options)

    monkeypatch.setattr(table, "commit", overtaken)
    team.runner.do("runner/reports", **batch | {"reports": batch["reports"][:35]})
    team.runner.do("runner/reports", **batch)
    assert read_all(team, session) == texts
    assert [team.read(f"sessions/{session}/entries/{text}")["text"] for text in texts] == texts
