import json

from tests.support.repos import git, make_repository


def test_inside_a_repository_or_its_worktree_the_project_is_known(towline, repo):
    shop = make_repository(towline.root / "shop", {"src/main.py": ""})
    towline.cli("project", "add", cwd=shop / "src")
    assert "APP, SHOP" in towline.fails("ticket", "add", "Which?")
    assert towline.json("ticket", "add", "Here", cwd=shop / "src")["key"] == "SHOP-1"
    worktree = towline.worktree(towline.work_on("true"))
    assert towline.json("ticket", "add", "There", cwd=worktree)["key"] == "APP-2"
    assert [t["key"] for t in towline.json("ticket", "list", cwd=shop)] == ["SHOP-1"]
    assert len(towline.json("ticket", "list")) == 3


def test_project_settings_choose_the_agent_and_the_kind_of_merge(towline, repo):
    towline.add_agent("one", "false")
    towline.add_agent("two", "echo x > x")
    key = towline.add_ticket()
    assert "one, two" in towline.fails("start", key)
    assert "'ask', 'edits' or 'all'" in towline.fails("project", "set", "APP", "permissions=most")
    assert "one of: name" in towline.fails("project", "set", "APP", "colour=red")
    said = towline.cli("project", "set", "app", "agent=two", "merge=merge")
    assert said.split() == ["agent", "two", "merge", "merge"]
    shown = dict(line.split(maxsplit=1) for line in towline.cli("project", "show").splitlines())
    assert (shown["agent"], shown["pipeline"], shown["path"]) == ("two", "false", str(repo))
    towline.cli("start", key)
    towline.cli("wait", key)
    towline.cli("merge", key)
    assert len(git(repo, "log", "-1", "--format=%P").split()) == 2
    towline.cli("wait", key, "--for", "done")


def test_text_from_outside_sends_the_terminal_no_codes(towline):
    title = 'Red \x1b[31m \x9b0m é😀 ],"next":'
    key = towline.work_on(r"printf '\033[2Jfile\n' > $(printf 'a\033b')", title=title)
    for command in (("ticket", "list"), ("ticket", "show", key), ("diff", key), ("logs", key)):
        assert "\x1b" not in towline.cli(*command)
    assert towline.json("ticket", "show", key)["title"] == title
    listed = towline.cli("ticket", "list", "--json")
    assert (listed.isascii(), json.loads(listed)[0]["title"]) == (True, title)


def test_a_body_file_reads_the_same_as_windows_saves_it_or_from_stdin(towline):
    (towline.root / "body.md").write_bytes("\ufeffcafé\r\nline\r\n".encode())
    assert towline.json("ticket", "add", "T", "--body-file", "body.md")["body"] == "café\nline\n"
    assert towline.json("ticket", "edit", "APP-1", "--body-file", "-", input="in")["body"] == "in"
    (towline.root / "body.md").write_bytes("café".encode("utf-16"))
    assert "not UTF-8" in towline.fails("ticket", "add", "T", "--body-file", "body.md")
    (towline.root / "body.md").write_text("x" * (6 * 1024**2 + 1))
    assert "larger than 6 MB" in towline.fails("spawn", "--file", "body.md")
    assert '"=x" is not NAME=VALUE' in towline.fails("project", "set", "APP", "=x")


def test_each_failure_says_what_to_do_next(towline):
    key = towline.add_ticket()
    assert "towline ticket list" in towline.fails("start", "APP-99")
    assert "APP-12" in towline.fails("diff", "a/b")
    assert "towline start APP-1" in towline.fails("merge", key)
    assert "Timed out" in towline.fails("wait", key, "--timeout", 0)
    towline.cli("start", key, "--agent", towline.add_agent("slow", "await go"))
    assert "already has an attempt" in towline.fails("start", key)
    assert "towline wait APP-1" in towline.fails("merge", key)
    towline.release("go")
    towline.cli("wait", key)
    assert "no changes" in towline.fails("merge", key).lower()
    assert towline.run("merge", key, "--json").stdout == ""


def test_the_version_is_printed_and_nothing_heavy_is_imported(towline):
    assert towline.cli("--version").startswith("towline 0.")
    heavy = {"asyncio", "fastapi", "httpx2", "pydantic", "psutil", "rich"}
    towline.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = set(towline.run("ticket", "list").stderr.split())
    assert imported & {"click", *heavy} == {"click"}
