"""What the command does for a person at a terminal, and for their shell."""

import json
import re
import subprocess
from pathlib import Path

import click
import pytest

from tests.support.repos import write_script
from tests.support.terminals import InTerminal
from tests.support.waiting import until

pytestmark = pytest.mark.laptop_only


def on_screen(towline, *arguments, size=(24, 80), code=0):
    terminal = InTerminal(towline, *arguments, size=size)
    assert terminal.end() == code, terminal.screen
    return terminal


def test_a_terminal_gets_tables_a_pager_an_editor_and_progress(towline):
    towline.add_ticket("日本語の長い題名" * 4)
    towline.post("projects/APP/tickets", title="Second \x1b[31m", blocked_by=["APP-1"])
    listed = on_screen(towline, "ticket", "list", size=(24, 40))
    assert click.unstyle(listed.screen).splitlines()[:3] == [
        "KEY    STAGE  STATUS   TITLE",
        "APP-1  to do           日本語の長い題名…",
        "APP-2  to do  blocked  Second \\x1b[31m",
    ]
    assert b"\x1b[33mblocked" in listed.printed
    assert towline.cli("ticket", "list").endswith("\nAPP-2  to do  blocked  Second \\x1b[31m\n")

    paged = towline.root / "paged"
    towline.env |= {"NO_COLOR": "1", "PAGER": f"tee {paged}"}
    assert b"\x1b" not in on_screen(towline, "ticket", "list").printed
    assert not paged.exists()
    on_screen(towline, "ticket", "list", size=(3, 80))
    assert paged.read_text().startswith("KEY ")

    def editor(script):
        towline.env["EDITOR"] = str(write_script(towline.root / "editor", script))

    editor(r'printf "# Third\r\n\r\n    code\r\n" > "$1"')
    on_screen(towline, "ticket", "add")
    editor('echo more >> "$1"')
    on_screen(towline, "ticket", "edit", "app-3")
    third = towline.get("tickets/APP-3")
    assert (third["title"], third["body"]) == ("Third", "    code\nmore")
    refused = on_screen(towline, "ticket", "comment", "APP-9", size=(24, 400), code=1)
    assert Path(re.search(r"kept in (.+)", refused.screen)[1].strip()).read_text() == "more\n"
    assert "TITLE" in towline.fails("ticket", "add")

    towline.post("tickets/APP-1/start", agent=towline.add_agent("slow", "await go"))
    waiting = InTerminal(towline, "wait", "APP-1")
    waiting.expect("APP-1 is working")
    towline.release("go")
    assert waiting.end() == 0
    assert waiting.screen.strip() == "APP-1 is ready for review."
    assert towline.cli("ticket", "list").startswith("APP-1  in progress  review")


def test_any_route_can_be_called_and_bash_completes_what_the_server_has(instance, repo):
    instance.add_agent("mine", "true")
    towline = instance.up()
    towline.add_project(repo)
    fields = ("-f", "title=a=b", "-F", 'labels=["ui"]', "--input", "-")
    made = json.loads(
        towline.cli("api", "/api/projects/APP/tickets", *fields, input='{"body":"x"}')
    )
    assert (made["title"], made["labels"], made["body"]) == ("a=b", ["ui"], "x")
    towline.cli("api", "tickets/APP-1", "-X", "patch", "-f", "title=Crème brûlée")
    found = towline.json("api", "search?q=crème br", "--paginate", "-f", "label=ui")
    assert [hit["key"] for hit in found] == ["APP-1"]
    deep = '{"":' * 35_000 + "1" + "}" * 35_000
    assert "500 deep" in towline.fails("api", "projects", "--input", "-", input=deep)
    assert "500 deep" in towline.fails("tool", "call", "create_tickets", "-", input=deep)
    assert "no such route" in towline.fails("api", "nothing")
    assert "no address" in towline.fails("api", f"{towline.url}/api/me")
    assert re.search(r"^GET +tickets/\{key\} ", towline.cli("api"), re.MULTILINE)

    sweep = json.dumps({"project": "APP", "tickets": [{"title": "Once"}]})
    for is_new in (True, False):
        (swept,) = towline.json("tool", "call", "create_tickets", "-", input=sweep)["tickets"]
        assert (swept["key"], swept["is_new"]) == ("APP-2", is_new)

    lines = {
        "towline tic": "ticket",
        "towline start app-1": "APP-1",
        "towline ticket list --project A": "APP",
        "towline ticket move APP-1 in": "in_progress",
        "towline start APP-1 --agent m": "mine",
    }
    script = 'eval "$(towline completion bash)"\n' + "".join(
        f"COMP_WORDS=({line}) COMP_CWORD={line.count(' ')} COMPREPLY=()\n"
        '_towline_completion towline; echo "${COMPREPLY[*]}"\n'
        for line in lines
    )
    until(lambda: "mine" in [agent["name"] for agent in towline.get("runners")[0]["agents"]])
    (towline.root / "bin/towline").symlink_to(towline.command)
    offered = subprocess.run(
        ["bash", "-c", script], env=towline.env, capture_output=True, text=True
    )
    assert offered.stdout.splitlines() == list(lines.values()), offered.stderr


@pytest.mark.parametrize(
    ("pasted", "kept"), [("one-line-value\n", ["KEY"]), ("-----BEGIN-----\nabcdefgh", [])]
)
def test_a_secret_is_typed_unseen_and_never_cut_to_its_first_line(towline, pasted, kept):
    command = InTerminal(towline, "secret", "set", "KEY")
    command.expect("Value of KEY")
    command.type(pasted)
    assert command.end() == (not kept)
    assert pasted[:10].encode() not in command.printed
    assert [one["name"] for one in towline.json("secret", "list")] == kept
