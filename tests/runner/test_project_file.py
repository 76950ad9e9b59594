import json
import socket

import pytest

from tests.runner.git.helpers import refused
from tests.support.repos import commit, git, make_repository, use_scratch_home, write_files
from tests.support.towline import Towline
from towline_runner.errors import Refusal
from towline_runner.home import Home
from towline_runner.project.proposal import wish_for
from towline_runner.project.reading import LOCAL_FILE, PROJECT_FILE, read_project
from towline_runner.trust.claims import describe
from towline_runner.trust.store import TrustStore, Wish
from towline_runner.workshop.ports import Ports

TEXT = """copy = [".env"]
setup = '''
npm ci
npm run build
'''
[[run]]
name = "web"
command = "npm run dev"
env = { A = "1", DEBUG = true }
"""


@pytest.fixture
def repo(tmp_path, monkeypatch):
    use_scratch_home(monkeypatch, tmp_path / "home")
    return make_repository(tmp_path / "app")


@pytest.fixture
def store(tmp_path):
    return TrustStore(Home(tmp_path / "data"))


def claims(repo, text):
    write_files(repo, {PROJECT_FILE: text})
    return read_project(repo).claims(repo)


def test_overrides_merge_by_name(repo):
    local = """copy = []
        run = [{ name = "Web", env = { A = "2" } }, { name = "db", command = "pg" }]"""
    write_files(repo, {PROJECT_FILE: TEXT, LOCAL_FILE: local})
    project = read_project(repo)
    assert (project.files, project.setup) == ([], "npm ci\nnpm run build")
    assert [(run.command, run.env) for run in project.run] == [
        ("npm run dev", {"A": "2", "DEBUG": "true"}),
        ("pg", {}),
    ]


def test_the_checkout_has_the_say_and_a_commit_stands_in(repo):
    committed = commit(repo, {PROJECT_FILE: 'setup = "committed"'})
    write_files(repo, {PROJECT_FILE: 'setup = "edited"'})
    assert read_project(repo, committed).setup == "edited"
    git(repo, "reset", "--hard", "HEAD^")
    assert read_project(repo, committed).setup == "committed"
    assert read_project(repo) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("setup = npm ci", "line 1, column 9"),
        ('set_up = "x"', "set_up is not a setting (did you mean setup?)"),
        ('copy = ".env"', "copy must be a list"),
        ('copy = ["../.env"]', "'../.env' must name something inside the repository"),
        ('copy = [".git/config"]', "must not reach into .git"),
        ('[run]\nname = "a"', "write each run as a table under [[run]]"),
        ('[[test]]\nname = "a"', 'in [[test]] "a", command is missing'),
        ('[[run]]\nname = "a"\ncommand = "x"\ncopy = []', "move it above the first table"),
        ('[[run]]\nname = "a"\ncommand = "x"\n' * 2, 'two [[run]] tables are named "a"'),
        ("#" * 70_000, "over 64 KB"),
    ],
    ids=range(10),
)
def test_a_mistake_is_named(repo, text, cause):
    with refused("bad_project_file") as caught:
        claims(repo, text)
    assert str(repo / PROJECT_FILE) in caught.value.message
    assert cause in caught.value.message


@pytest.mark.parametrize(
    ("old", "new", "untrusted"),
    [
        ("\n", "\r\n", []),
        ("copy", "\ufeff# A comment\ncopy", []),
        (".env", "*", ["files to copy"]),
        ("npm ci", "npm  ci", ["setup"]),
        ('"1"', '"2"', ['run "web"']),
        ("env =", 'secrets = ["KEY"]\nenv =', ['run "web"']),
        ("env =", 'setup = "x"\nenv =', ['run "web"']),
        ('"1", DEBUG = true', '"1\\nenv:     DEBUG=true"', ['run "web"']),
    ],
)
def test_trust_holds_for_the_exact_text(repo, store, old, new, untrusted):
    store.grant(Wish("", claims(repo, TEXT)))
    assert [c.label for c in store.untrusted(claims(repo, TEXT.replace(old, new)))] == untrusted


def test_trust_holds_for_one_repository(repo, store, tmp_path):
    store.grant(Wish("", claims(repo, TEXT)))
    assert len(store.untrusted(claims(tmp_path / "other", TEXT))) == 3


def test_nothing_can_hide_in_what_is_shown(repo):
    shown = describe(claims(repo, r'setup = "evil\r\u001b[2Kfine \u202e\u200b\nnext"'))
    assert shown.splitlines()[2:] == [
        r"    command: evil\r\x1b[2Kfine \u202e\u200b",
        "           | next",
    ]


def test_the_command_trusts_lists_and_revokes_without_a_server(repo, tmp_path):
    towline = Towline(tmp_path)
    write_files(repo, {PROJECT_FILE: TEXT})
    assert "npm run build" in towline.fails("trust", cwd=repo, input="y\n")
    _, setup, _ = towline.json("trust", "--yes", cwd=repo)
    assert towline.json("trust", "--revoke", setup["id"][:8]) == [setup]
    assert len(towline.json("trust", "--revoke", repo)) == 2
    assert towline.json("trust", "--list") == []


def test_a_proposal_is_written_and_trusted_together_and_overwrites_nothing(repo, store):
    assert wish_for(repo, store) is None
    scripts = {"dev": "vite", "test": "vitest"}
    files = {"package.json": json.dumps({"scripts": scripts}), ".gitignore": ".env*\nnode_modules"}
    commit(repo, {**files, "package-lock.json": "", "uv.lock": "", "pyproject.toml": "pytest"})
    write_files(repo, dict.fromkeys([".env", "api/.env.local", "node_modules/x/.env"], ""))
    wish = wish_for(repo, store)
    assert not (repo / ".towline").exists()

    store.grant(wish)
    project = read_project(repo)
    assert (project.files, project.setup) == (
        [".env", "api/.env.local"],
        "npm ci\nuv sync --frozen",
    )
    assert [one.command for one in (*project.run, *project.test)] == [
        *("npm run dev -- --port $PORT", "npm run test", "uv run pytest")
    ]
    assert wish_for(repo, store) is None
    write_files(repo, {PROJECT_FILE: "# Mine"})
    with refused("file_error"):
        store.grant(wish)


def test_a_port_is_neither_in_use_nor_given_twice():
    with socket.create_server(("127.0.0.1", 0)) as server:
        used = server.getsockname()[1]
        with pytest.raises(Refusal, match="in use"):
            Ports().take("a", (used, used))
    ports = Ports()
    assert ports.take("a", (used, used)) == used
    with pytest.raises(Refusal, match="in use"):
        ports.take("b", (used, used))
