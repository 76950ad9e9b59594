"""Sheets through the API, the tools and workflows."""

import csv
import io
import json
import zlib
from base64 import b64decode, b64encode
from datetime import datetime
from pathlib import Path

import ironcalc
import openpyxl
import pytest
import xlsxwriter

from tests.support.mcp_client import Agent, Refused
from tests.support.workflows import install, node, run
from towline.documents.kinds import kind_called
from towline.errors import WrongState

PATH = "sheets/APP-D1"
COSTS = "Item,Cost\nDisk,10\nRack,20\n"


def bring_in(team, file):
    data = b64encode(file.encode() if isinstance(file, str) else file).decode()
    new = {"project": "APP", "title": "Costs", "type": "sheet", "data": data}
    return team.post("documents", json=new)


def rows(team, query=""):
    return team.read(f"{PATH}/cells?{query}")["rows"]


def edit(team, action, cells="", **more):
    return team.do(f"{PATH}/edits", edits=[{"action": action, "cells": cells, **more}])


def xlsx(fill):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        fill(book, book.add_worksheet("Q1 costs"))
    return file.getvalue()


class Page:
    """Does with IronCalc what the web app does."""

    def __init__(self, team, name="page"):
        self.team, self.name, self.changes, self.saved = team, name, [], 0
        opened = team.read(f"{PATH}/workbook")
        self.base = opened["revision"]
        self.model = ironcalc.UserModel.from_bytes(zlib.decompress(b64decode(opened["snapshot"])))

    def type(self, row, column, text):
        self.model.set_user_input(0, row, column, text)
        return self._note(
            touched={"tab": 1, "top": row, "left": column, "bottom": row, "right": column}
        )

    def insert_row(self, at):
        self.model.insert_rows(0, at, 1)
        return self._note(shift={"tab": 1, "axis": "rows", "at": at, "count": 1})

    def _note(self, **effect):
        self.changes.append({"diffs": b64encode(self.model.flush_send_queue()).decode(), **effect})
        return self

    def save(self):
        body = {"base": self.base, "editor": self.name, "changes": self.changes}
        done = self.team.do(f"{PATH}/workbook", saved=self.saved, **body)
        self.saved = len(self.changes)
        return done


def test_the_server_and_the_web_app_have_one_ironcalc():
    lock = json.loads((Path(__file__).parents[2] / "web/package-lock.json").read_text())
    in_the_page = lock["packages"]["node_modules/@ironcalc/wasm"]["version"]
    assert in_the_page.split(".")[:2] == ironcalc.__version__.split(".")[:2] == ["0", "8"]


TABLE = [
    ["Zip", "Note", "Cost", "Day"],
    ["01234", 'Two\nlines, "quoted"; é', 1234.5, 45322.0],
    ["98765", "=1+1", -0.25, 45323.0],
]


@pytest.mark.parametrize(
    ("separator", "above", "costs", "days", "ending"),
    [
        (",", "", ("1234.5", "-0.25"), ("2024-01-31", "2024-02-01"), "\n"),
        (
            ",",
            "\ufeffCosts, in all\r\n\r\n",
            ("$1,234.50", "-$0.25"),
            ("1/31/2024", "2/1/2024"),
            "\r\n",
        ),
        (";", "Costs\n;;;\n", ("1.234,5", "\u22120,25"), ("31.01.2024", "01.02.2024"), "\r\n"),
        (";", "sep=;\n", ("1 234,50 €", "-0,25 €"), ("31/01/2024", "01/02/2024"), "\r"),
        ("\t", "\n\n", ("1234.5", "-25%"), ("31-Jan-2024", "February 1, 2024"), "\n"),
        ("|", "", (" 1234.5 ", "(0.25)"), ("2024/01/31", "2024-02-01 00:00"), "\n"),
    ],
)
def test_csv_as_people_save_it_comes_in_alike(team, separator, above, costs, days, ending):
    text = io.StringIO()
    body = ([*row[:2], cost, day] for row, cost, day in zip(TABLE[1:], costs, days, strict=True))
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([TABLE[0], *body, []])
    bring_in(team, above + text.getvalue().replace("\n", ending)).raise_for_status()
    assert rows(team, "values=true")[-3:] == TABLE
    assert [row[3][:10] for row in rows(team)[-2:]] == ["2024-01-31", "2024-02-01"]
    assert team.read(f"{PATH}/cells")["formulas"] == {}


def test_one_column_with_decimal_commas_stays_one(team):
    bring_in(team, "Amount\n1,5\n2,25\n3\n")
    assert rows(team, "values=true") == [["Amount"], [1.5], [2.25], [3]]


def test_what_is_a_formula_only_in_part_is_refused(team):
    bring_in(team, COSTS)
    for formula in ("=B2*1,19", "=(B2+5))*2", "=B2 x 2"):
        change = {"action": "set", "cells": "C2", "rows": [[formula]]}
        refusal = team.post(f"{PATH}/edits", json={"edits": [change]}).json()
        assert refusal["message"].startswith(f"{formula} is a formula only as far as")
    edit(team, "set", "C2", rows=[["=sum(b2, 1", "=Nowhere!A1", '=IF(B2>1, "a", "b")']])
    assert rows(team, "cells=C2:E2") == [["11", "#REF!", "a"]]


def test_what_cannot_be_told_stays_as_it_was_written(team):
    texts = [
        "01/02/2024",
        "1.234",
        "12345678901234567890",
        "+44 20 7946",
        "- item",
        "1-2",
        "(1)",
        "3E5",
    ]
    bring_in(team, ";".join(texts) + "\n" + ";".join(["", "", "123456789012", "10%", "$5", "5 €"]))
    assert rows(team, "values=true")[0] == texts
    assert rows(team)[1][2:6] == ["123456789012", "10%", "$5", "5 €"]


def test_no_exported_text_is_a_formula_and_it_comes_back_as_it_was(team):
    texts = ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", "a;=1"]
    bring_in(team, "")
    edit(
        team,
        "set",
        "A1",
        rows=[[f"'{text}" for text in texts], [-5, '="="&2', "=1/3", "2024-01-31"]],
    )
    file = b64decode(team.read(f"{PATH}/csv")["data"])
    written = list(csv.reader(io.StringIO(file.decode("utf-8-sig"))))
    assert written[0] == [*(f"'{text}" for text in texts[:-1]), "a;=1"]
    assert written[1][:4] == ["-5", "'=2", "0.333333333333333", "2024-01-31"]
    bring_in(team, file)
    assert team.read("sheets/APP-D2/cells")["rows"][0] == texts


def test_xlsx_goes_in_and_out_and_texts_stay_texts_when_they_move(team):
    def fill(book, tab):
        tab.merge_range("A1:C1", "Costs", book.add_format({"bold": True}))
        tab.write_row("A3", ["007", 2, "=B3*Rates!A1"])
        tab.write_string("A4", "=1+1")
        tab.write("B4", datetime(2024, 1, 31), book.add_format({"num_format": "dd.mm.yyyy"}))
        book.add_worksheet("Rates").write("A1", 1.5)

    bring_in(team, xlsx(fill)).raise_for_status()
    table = [["007", "2", "3"], ["=1+1", "31.01.2024", ""]]
    assert rows(team, "cells=3:4") == table
    edit(team, "insert", "2:3")
    assert Page(team).insert_row(2).save()["merged"]
    edit(team, "delete", "2:2")
    assert rows(team, "cells='q1 costs'!5:6") == table
    out = openpyxl.load_workbook(io.BytesIO(b64decode(team.read("documents/APP-D1/file")["data"])))
    tab = out["Q1 costs"]
    assert (tab["C5"].value, tab["B6"].value) == ("=B5*Rates!A1", datetime(2024, 1, 31))
    assert (tab["A6"].data_type, tab["A1"].font.b) == ("s", True)


def test_bad_input_names_its_cause_and_changes_nothing(team):
    good = xlsx(lambda _, tab: tab.write("A1", 1))
    for file, cause in [
        (b'a,b\n1,"2\n3,4\n', "Line 2"),
        (b"caf\xe9", "UTF-8"),
        (good[:-200], "damaged"),
        (b"\xd0\xcf\x11\xe0", "old xls"),
        (b"1,1\n" * 250_001, "500,000 cells"),
        (xlsx(lambda _, tab: tab.write("B2", "=SUMPRODUCT(C:Z*2)")), "B2: C:Z has too many"),
    ]:
        assert cause in bring_in(team, file).json()["message"]
    bring_in(team, COSTS)
    for bad, cause in [
        ({"action": "set", "cells": "B0", "rows": [[1]]}, "names no cells"),
        ({"action": "set", "cells": "A1", "tab": "Nil", "rows": [[1]]}, "but Sheet1"),
        ({"action": "set", "cells": "A1", "rows": [["=" + "(" * 4000]]}, "64 deep"),
        ({"action": "set", "cells": "A1", "rows": [["=EXPAND(1,999999,9999)"]]}, "a huge array"),
        ({"action": "insert", "cells": "B2"}, "whole rows"),
        ({"action": "delete_tab"}, "only sheet"),
    ]:
        edits = [{"action": "clear", "cells": "A:B"}, bad]
        assert cause in team.post(f"{PATH}/edits", json={"edits": edits}).json()["message"]
    garbage = {"base": 1, "editor": "page", "changes": [{"diffs": "//8="}]}
    assert 400 <= team.post(f"{PATH}/workbook", json=garbage).status_code < 500
    assert team.read("documents/APP-D1")["revision"] == 1

    # Each cell waits for the next, which on an ordinary stack ends the process.
    edit(team, "set", "D1", rows=[[f"=D{row + 1}+1"] for row in range(1, 20_001)])
    assert rows(team, "cells=D1") == [["20000"]]


def test_a_pie_names_the_rows_that_it_cannot_show(team):
    bring_in(team, COSTS)
    edit(team, "set", "A4", rows=[["Refund", -5]])
    bars, pie = (team.do(f"{PATH}/charts", cells="A:B", type=one) for one in ("bar", "pie"))
    assert bars["note"] == ""
    assert "below zero, so it leaves out: Refund." in pie["note"]


def test_edits_made_at_the_same_time_are_combined_or_kept_as_a_version(team):
    bring_in(team, COSTS)
    team.do("documents/APP-D1/comments", text="Dear", anchor={"cells": "B3"})
    team.do(f"{PATH}/charts", cells="A1:B3", title="Costs")
    page = Page(team).type(3, 3, "=B3*2")
    edit(team, "insert", "2:2")
    edit(team, "set", "A2", rows=[["Fan", 5]])
    assert page.save() | {"revision": 0} == {"revision": 0, "merged": True, "displaced": None}
    page.type(2, 3, "007 x").save()
    assert rows(team, "cells=2:4") == [
        ["Fan", "5", ""],
        ["Disk", "10", "007 x"],
        ["Rack", "20", "40"],
    ]
    assert team.read("documents/APP-D1/comments")["threads"][0]["place"]["cells"] == "B4"
    (chart,) = team.read(f"{PATH}/charts")
    assert (chart["labels"], chart["series"]) == (
        ["Fan", "Disk", "Rack"],
        [{"name": "Cost", "values": [5, 10, 20]}],
    )

    def kept(page):
        displaced = page.save()["displaced"]
        return displaced["whose"], rows(team, f"cells=B2&revision={displaced['version']}")[0][0]

    one, other, third = (Page(team, name) for name in "abc")
    one.type(2, 2, "6").save()
    assert (kept(other.type(2, 2, "7")), rows(team, "cells=B2")) == (("theirs", "6"), [["7"]])
    late = Page(team).type(2, 2, "8")
    edit(team, "delete", "2:2")
    assert (kept(late), kept(third.type(2, 2, "9").insert_row(4))) == (("mine", "8"), ("mine", "9"))
    assert rows(team, "cells=A:A") == [["Item"], ["Disk"], ["Rack"]]

    page = Page(team).type(9, 1, "Late")
    team.do("documents/APP-D1/versions/1/restore")
    assert page.save()["displaced"] is None
    assert (rows(team)[1], rows(team)[-1]) == (["Disk", "10"], ["Late", ""])


def test_an_agent_overwrites_nothing_that_it_has_not_read(team):
    team.do(f"tickets/{team.add_ticket()}/start")
    agent = Agent.of(team.runner, team.runner.complete()["attempt"])
    made = agent.call("create_sheet", title="Costs", rows=[["Item", "Cost"], ["Disk", 10]])

    def put(cells, value, base=made["revision"]):
        edits = [{"action": "set", "cells": cells, "rows": [[value]]}]
        agent.call("edit_sheet", key="APP-D1", edits=edits, base=base)

    Page(team).type(2, 2, "12").save()
    put("B3", 0)
    put("B3", "=SUM(B2:B2)")
    with pytest.raises(Refused, match="changed B2"):
        put("B2", 11)
    Page(team).insert_row(1).save()
    with pytest.raises(Refused, match="moved rows"):
        put("C2", 1)
    agent.call("chart_sheet", key="APP-D1", add={"cells": "A:B", "type": "pie"})
    read = agent.call("read_sheet", key="APP-D1")
    assert (read["rows"][3], read["formulas"]) == (["", "12"], {"B4": "=SUM(B3:B3)"})
    assert read["charts"][0]["cells"] == "Sheet1!A1:B4"
    assert agent.call("list_documents", words="disk")["documents"][0]["key"] == "APP-D1"


def test_text_from_a_reference_never_becomes_a_formula(team):
    title = '=1+1"&SUM(1)&"'
    cells = ["{{ticket.title}}", "{{ticket.body}}{{ticket.title}}", "=LEN({{ticket.title}})"]
    cells += ['="<{{ticket.title}}>"', "=2*{{length(ticket.title)}}", "{{ticket.labels[0]}}"]
    install(
        team,
        "log",
        start=node("on.manual", "make"),
        make=node("sheet.create", "add", title="Log", rows=cells),
        add=node("sheet.append", "read", document="APP-D1", rows="{{[[ticket.title, `5`]]}}"),
        read=node("sheet.read", "set", document="APP-D1", cells="B2"),
        set=node("sheet.set", "draw", document="APP-D1", cell="C2", rows=["{{steps.read.value}}"]),
        draw=node("sheet.chart", document="APP-D1", cells="B:C", title="Log"),
    )
    key = team.do("projects/APP/tickets", title=title, labels=["+1+1"])["key"]
    assert run(team, "APP.log", ticket=key)["state"] == "done"
    first, second = rows(team)
    assert first == [title, title, str(len(title)), f"<{title}>", str(2 * len(title)), "+1+1"]
    assert second[:3] == [title, "5", "5"]
    assert team.read(f"{PATH}/cells")["formulas"].keys() == {"C1", "D1", "E1"}


def test_a_file_in_a_folder_is_merged_by_rows_and_never_stripped():
    kind = kind_called("sheet")
    base, ours, theirs, clashing = (
        kind.from_file(COSTS.replace(old, new).encode())
        for old, new in [("", ""), ("10", "11"), ("20", "21"), ("Disk", "Tape")]
    )
    assert kind.text(kind.merge(base, ours, theirs)) == "Item\tCost\nDisk\t11\nRack\t21"
    assert kind.merge(base, ours, clashing) is None
    with pytest.raises(WrongState, match="hyperlinks"):
        kind.to_file(ours, xlsx(lambda _, tab: tab.write_url("A1", "https://example.com")))
    assert kind.to_file(ours, kind.to_file(base, None)).startswith(b"PK")
