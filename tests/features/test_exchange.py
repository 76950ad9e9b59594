"""Import and export of tickets."""

import csv
import gzip
import io
import json
import textwrap
from base64 import b64encode

import pytest

from towline.tickets import search
from towline.tickets.exchange import export, sheets

JIRA = '''\
Summary,Issue key,Issue id,Issue Type,Status,Priority,Resolution,Assignee,Labels,Labels,\
Description,Inward issue link (Blocks),Outward issue link (Blocks),Parent,Status Category,Comment,\
Sprint
Checkout,WEB-1,10001,Epic,Baking,Highest,,A member,web,pay,"Two
lines, ""quoted""",,,,In Progress,05/Mar/26 9:15 AM;5b10ac;Seen; twice,Sprint 1
Cart,WEB-2,10002,Story,To Do,Low,,A stranger,,,,,WEB-3,10001,To Do,,
Pay,WEB-3,10003,Story,Done,Medium,Won't Do,,,,,WEB-2,OPS-9,10001,Done,,
'''
LINEAR = """\
ID,Team,Title,Description,Status,Priority,Labels,Parent issue,Related to,Blocked by
ENG-2,Core,Build,'- one,Backlog,No priority,"api, db",ENG-1,,"ENG-3, ENG-4"
ENG-1,Core,Launch,,In Review,Urgent,,,,
ENG-3,Core,Design,,Canceled,High,,,ENG-4,
ENG-4,Core,Budget,,Todo,Low,,,ENG-3,
"""
GITHUB = [
    {
        "number": 7,
        "title": "Crash",
        "body": None,
        "state": "CLOSED",
        "stateReason": "NOT_PLANNED",
        "labels": [{"id": "LA_1", "name": "bug", "color": "f00", "url": "https://x.test/bug"}],
        "comments": [{"author": {"login": "octo"}, "body": "Me too", "url": "https://x.test"}],
        "url": "https://github.com/acme/app/issues/7",
    }
]


def file_of(content, name="tickets.csv"):
    data = content.encode() if isinstance(content, str) else content
    return {"name": name, "data": b64encode(data).decode()}


def preview(team, content, name="tickets.csv"):
    return team.post("projects/APP/imports/preview", json=file_of(content, name)).json()


def load(team, content, name="tickets.csv", project="APP"):
    run = team.do(f"projects/{project}/imports", **file_of(content, name))
    team.plane.tick()
    run = team.read(f"imports/{run['id']}")
    assert run["steps_done"] == run["steps"]
    return run


def tickets(team, *fields, project="APP"):
    listed = team.read(f"projects/{project}/tickets")["items"]
    return [tuple(ticket[field] for field in fields) for ticket in listed]


def exported(team, file_format, **query):
    text, query = "", query | {"format": file_format}
    while True:
        piece = team.get("projects/APP/export", params=query).raise_for_status().json()
        text, query = text + piece["text"], query | {"after": piece["next"]}
        if piece["next"] is None:
            return text


def test_jiras_columns_are_recognised_and_the_preview_says_what_is_not(team):
    member = team.invite()
    plan = preview(team, JIRA)
    assert (plan["source"], plan["new"], plan["columns"]["Sprint"]) == ("jira", 3, None)
    assert plan["notes"] == [
        'Line 4: unassigned, for no member is called "A stranger".',
        'Line 5: not related to "OPS-9", which is not in the file.',
    ]
    assert tickets(team) == []

    load(team, JIRA)
    assert tickets(team, "stage", "priority", "labels", "assignee", "parent", "blocked_by") == [
        ("in_progress", "urgent", ["web", "pay", "Epic"], member.id, None, []),
        ("todo", "low", ["Story"], None, "APP-1", []),
        ("wont_do", "medium", ["Story"], None, "APP-1", ["APP-2"]),
    ]
    assert team.read("tickets/APP-1")["body"] == 'Two\nlines, "quoted"'
    assert team.read("tickets/APP-1/comments")["items"][0]["text"].endswith("\nSeen; twice")


def test_linears_columns_are_recognised_and_a_later_file_adds_only_what_is_new(team):
    load(team, LINEAR)
    assert tickets(team, "body", "stage", "labels", "parent", "blocked_by", "related") == [
        ("- one", "ready", ["api", "db"], "APP-2", ["APP-3", "APP-4"], []),
        ("", "in_progress", [], None, [], []),
        ("", "wont_do", [], None, [], ["APP-4"]),
        ("", "todo", [], None, [], ["APP-3"]),
    ]
    header = LINEAR.splitlines()[0]
    later = f"{header}\nENG-2,Core,Renamed,,Done,,,,,\nENG-5,Core,Ship,,Todo,,,,,ENG-4"
    assert [row["known_as"] for row in preview(team, later)["rows"]] == [None, "APP-1"]
    load(team, later)
    assert tickets(team, "title", "blocked_by")[4:] == [("Ship", ["APP-4"])]


def test_githubs_json_is_recognised_and_links_back(team):
    load(team, json.dumps(GITHUB), "issues.json")
    link = {"url": GITHUB[0]["url"], "title": "acme/app#7", "closes": False, "issue": None}
    assert tickets(team, "stage", "labels", "links") == [("wont_do", ["bug"], [link])]
    assert team.read("tickets/APP-1/comments")["items"][0]["text"] == "octo wrote:\n\nMe too"
    view = f"Title\tURL\tAssignees\tStatus\nCrash, renamed\t{GITHUB[0]['url']}\t\tTodo\n"
    assert preview(team, view, "view.tsv")["known"] == 1


def test_jiras_json_is_recognised(team):
    text = {"type": "doc", "content": [{"type": "paragraph", "content": [{"text": "Hello"}]}]}
    fields = {"summary": "One", "description": text, "status": {"name": "Done"}}
    load(team, json.dumps({"issues": [{"key": "W-1", "self": "x", "fields": fields}]}), "a.json")
    assert tickets(team, "title", "body", "stage") == [("One", "Hello", "done")]


@pytest.mark.parametrize(
    "content",
    [
        'title,description,status\nCafé,"a, b; c",Done\nTwo,,\n',
        '\ufeffTITLE;Description;Status\r\nCafé;"a, b; c";DONE\r\nTwo;;\r\n',
        "Title\tBody\tStage\rCafé\ta, b; c\tdone\rTwo",
        'sep=;\nTasks;;\n;;\n Title ; Notes ; State;;\n\nCafé ; "a, b; c"; closed;;\n;;\nTwo;;\n',
        'Plan\n\n,title,body,stage\n,Café,"a, b; c",done\n,title,body,stage\n,Two,,to do\n',
        '[{"Title": "Café", "body": "a, b; c", "stage": "done"}, {"Title": "Two"}]',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(team, content):
    load(team, content)
    assert tickets(team, "title", "body", "stage") == [
        ("Café", "a, b; c", "done"),
        ("Two", "", "todo"),
    ]
    assert load(team, 'Title,Body\nTwo,\nCafé,"a, b; c"')["created"] == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b\n1,2", "no column of titles"),
        ("title,body\nOne,two\nA, b, c", "Line 3 has 3 cells"),
        ('title,body\nOne,"never closed\nTwo,x', "Line 2: a quoted cell"),
        ("title\n" + "x" * 1001, "Line 2: a title may have at most"),
        ("title\nCafé".encode("cp1252"), "CSV UTF-8"),
        ('[{"title": "a"},', "not valid JSON"),
        ('[{"a": 1}]', "holds no tickets"),
        ('[{"title":' + "[" * 100_000, "nested too deeply"),
        ("title\n" + "x\n" * (sheets.MAX_ROWS + 1), "at most 20,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_whole_with_its_cause(team, content, cause):
    assert cause in team.post("projects/APP/imports", json=file_of(content)).json()["message"]
    assert tickets(team) == []


def test_no_column_is_passed_over_in_silence(team):
    content = "Name,Title,Description,Notes,Status,Done\nAn,One,a,b,Baked,TRUE\nBo,Two,,,Baking,no"
    plan = preview(team, content)
    assert [name for name, field in plan["columns"].items() if field is None] == ["Name"]
    assert plan["notes"] == ['Line 3: "Baking" is no known stage, so it is To do.']
    load(team, content)
    assert tickets(team, "title", "body", "stage") == [
        ("One", "a\n\nb", "done"),
        ("Two", "", "todo"),
    ]


def test_a_file_that_unpacks_to_too_much_is_refused(team):
    body = file_of(gzip.compress(bytes(41_000_000), 1)) | {"gzipped": True}
    assert "larger than 40 MB" in team.post("projects/APP/imports", json=body).json()["message"]


def test_row_numbers_tell_no_two_files_apart_and_a_cycle_is_only_noted(team):
    run = load(team, "id,title,depends on\n1,One,2\n2,Two,#1\n3,,\n")
    assert "would make a cycle" in run["notes"][0]
    load(team, "id,title,depends on\n1,Other,app-2\n2,Two,\n")
    assert tickets(team, "title", "blocked_by") == [
        ("One", ["APP-2"]),
        ("Two", []),
        ("Other", ["APP-2"]),
    ]
    team.delete("tickets/APP-3")
    assert load(team, "id,title\n1,Other")["created"] == 1


def test_two_long_imports_at_once_make_each_ticket_and_comment_once_and_in_order(team):
    content = "title,comment\n" + "".join(f"Row {n},Said {n}\n" for n in range(110))
    first = team.do("projects/APP/imports", **file_of(content))
    assert first["steps_done"] < first["steps"]
    load(team, content)
    cards = team.read("projects/APP/board/todo")["items"]
    assert [card["title"] for card in cards] == [f"Row {n}" for n in range(110)]
    assert {len(row["comments"]) for row in json.loads(exported(team, "json"))} == {1}
    assert team.read("search?q=row")["total"] == 110


def test_a_list_becomes_tickets_with_parts(team):
    load(team, "# Plan\n1. Login\n   With a code.\n   - [x] Form\n   - Tests\n2. Logout", "a.md")
    load(team, "Search, fast\n\tTests\n\nLogout\n", "b.txt")
    assert tickets(team, "title", "body", "stage", "parent") == [
        ("Login", "With a code.", "todo", None),
        ("Form", "", "done", "APP-1"),
        ("Tests", "", "todo", "APP-1"),
        ("Logout", "", "todo", None),
        ("Search, fast", "", "todo", None),
        ("Tests", "", "todo", "APP-5"),
    ]
    team.do("tickets/APP-4/move", stage="done")
    assert load(team, "- Logout", "c.md")["first"] == "APP-7"


def test_markdowns_code_is_no_list_and_its_table_is_a_table(team):
    code = "```yaml\nsteps:\n  - run: make\n```"
    load(team, f"- Fix config\n{textwrap.indent(code, '  ')}\n- Second", "a.md")
    load(team, "# Plan\n\n| Title | Status |\n|---|:---:|\n| Third | Done |\n", "b.md")
    table = "| a | b |\n|---|---|\n| 1 | 2 |"
    load(team, f'Title,Description\nFourth,"{table}"\n', "c.csv")
    assert tickets(team, "title", "body", "stage") == [
        ("Fix config", code, "todo"),
        ("Second", "", "todo"),
        ("Third", "", "done"),
        ("Fourth", table, "todo"),
    ]


@pytest.mark.parametrize("file_format", ["csv", "json"])
def test_an_export_comes_back_the_same_and_doubles_nothing_at_home(team, monkeypatch, file_format):
    monkeypatch.setattr(search, "_PAGE_TICKETS", 2)
    monkeypatch.setattr(export, "_TICKETS_WITH_COMMENTS", 1)
    for _ in range(2):
        team.delete(f"tickets/{team.add_ticket()}")
    first = team.add_ticket("=1+1", body='- a "b"\n\n\tc\n', labels=["-x", "é"], assignee="me")
    link = {"url": "https://a.test/?q=1,2"}
    second = team.add_ticket("'@home", blocked_by=[first], links=[link], priority="low")
    team.add_ticket("Part", parent=first, stage="draft")
    for key in (first, second):
        team.do(f"tickets/{key}/comments", text="Hello")
    content, name = exported(team, file_format), f"app.{file_format}"
    team.patch(f"tickets/{first}", json={"priority": "none", "title": "Renamed"})
    assert load(team, content, name)["created"] == 0
    team.patch(f"tickets/{first}", json={"title": "=1+1"})

    monkeypatch.undo()
    team.do("projects", name="Copy", key="COPY")
    load(team, content, name, "COPY")
    fields = ("title", "body", "stage", "priority", "labels", "assignee", "links")
    assert tickets(team, *fields, project="COPY") == tickets(team, *fields)
    assert tickets(team, "blocks", "parts", project="COPY")[0] == (["COPY-2"], ["COPY-3"])


def test_no_cell_of_an_export_is_a_formula(team):
    for start in ("=", "+", "-", "@"):
        team.add_ticket(f"{start}SUM(A1)", body=f"\t{start}1", labels=[f"{start}x"])
    team.add_ticket("a;=1", body=" \n=1", priority="low")
    content = exported(team, "csv")
    cells = [cell for row in csv.reader(io.StringIO(content)) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert '"a;=1"' in content
    assert len(json.loads(exported(team, "json", priority="low"))) == 1
    assert json.loads(exported(team, "json", priority="high")) == []


@pytest.mark.parametrize(
    ("name", "content", "titles"),
    [
        ("a.txt", "- Log in\n- Check id, name, email\n", ["Log in", "Check id, name, email"]),
        ("a.txt", "Check id, name, email\nLog in\n", ["Check id, name, email", "Log in"]),
        ("a.txt", "Intro\nSummary\nIndex\n", ["Intro", "Summary", "Index"]),
        ("a.txt", "Sprint,Title\n1,Log in\n", ["Log in"]),
        ("a.csv", "Title,Kind,Phase\nLog in,Task,Done\nPay,Bug,New\n", ["Log in", "Pay"]),
    ],
)
def test_a_ticket_is_not_taken_for_the_header(team, name, content, titles):
    assert [row["title"] for row in preview(team, content, name)["rows"]] == titles
