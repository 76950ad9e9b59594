"""Planning from the command line."""

import pytest

from tests.support.waiting import until


@pytest.mark.always_hosted  # There, the stream carries an import on.
def test_a_file_becomes_tickets_that_are_edited_started_and_exported(towline):
    rows = "".join(f"Chore {n};;\n" for n in range(22))
    sheet = f"Title;Labels;Depends on\n{rows}Schema;db;\nForm;;Schema\n"
    (towline.root / "plan.csv").write_text(sheet)
    assert "It would make 24 tickets." in towline.cli("ticket", "import", "plan.csv", "--preview")
    assert towline.json("ticket", "import", "plan.csv")["last"] == "APP-24"
    assert towline.json("ticket", "import", "-", input=sheet)["known"] == 24

    (towline.root / "notes.txt").write_text("Mine")
    options = ("--blocked-by", "app-24", "--label", "ui,db", "--attach", "notes.txt")
    added = towline.json("ticket", "add", "Docs", *options)
    assert (added["waits_for"], added["labels"]) == (["APP-24"], ["ui", "db"])
    download = ("ticket", "download", "APP-25", "notes.txt")
    assert "notes.txt exists" in towline.fails(*download)
    assert "add --force" in towline.fails(*download, "--to", "plan.csv")
    assert (towline.root / "plan.csv").read_text() == sheet
    towline.cli(*download, "--to", "plan.csv", "--force")
    assert (towline.root / "plan.csv").read_text() == towline.cli(*download, "--to", "-") == "Mine"
    assert towline.cli("ticket", "move", "APP-3", "in_progress") == "APP-3 is in progress.\n"
    assert towline.cli("ticket", "move", "APP-3", "todo") == "APP-3 is in To do.\n"
    assert "cycle" in towline.fails("ticket", "edit", "APP-23", "--blocked-by", "APP-25")
    assert "1 of 3 failed" in towline.fails("ticket", "delete", "APP-1", "APP-99", "APP-2")
    assert len(towline.json("ticket", "search", "chore", "--limit", "50")) == 20

    assert "blocked by APP-23" in towline.fails("start", "APP-24")
    agent = towline.add_agent("sh", "await go")
    started = towline.json("ticket", "graph", "--start", "--agent", agent)
    assert [ticket["key"] for ticket in started] == ["APP-23"]
    until(lambda: towline.attempt("APP-23")["status"] == "working")
    assert "Name it .csv" in towline.fails("ticket", "export", "tickets.xlsx")
    (kept := towline.root / "kept.csv").write_text("Mine")
    assert "--force" in towline.fails("ticket", "export", kept)
    assert kept.read_text() == "Mine"
    towline.cli("ticket", "export", kept, "--force")
    assert "Schema" in kept.read_text()
    exported = towline.json("ticket", "export", "--label", "db")
    assert [(t["title"], t["stage"]) for t in exported] == [
        ("Schema", "in_progress"),
        ("Docs", "todo"),
    ]
