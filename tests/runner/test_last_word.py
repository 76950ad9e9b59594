"""Every order of the protocol against what the machine's owner has not allowed.

The test is the server. A new order, or a new text in one, fails here until it is accounted for.
"""

import asyncio
import itertools
import subprocess
from contextlib import asynccontextmanager
from typing import Annotated, get_args, get_origin

import pytest
from pydantic import BaseModel, ValidationError

from tests.support.repos import clone, commit, git, make_repository, use_scratch_home
from towline.protocol import names
from towline.protocol.commands import Command, Order
from towline.protocol.pulls import Unpublish
from towline_runner.agents.actions import editing
from towline_runner.dispatch import Dispatcher
from towline_runner.documents.files import write_file
from towline_runner.errors import Refusal
from towline_runner.home import Home
from towline_runner.keeper.client import KeeperClient
from towline_runner.ledger import ledger
from towline_runner.ledger.ledger import Ledger
from towline_runner.machine.settings import allow_repository, create_settings, set_sharing
from towline_runner.project.repositories import Repositories
from towline_runner.sessions.approvals import verdict
from towline_runner.tools.wanted import note_call, use_up
from towline_runner.trust.store import TrustStore
from towline_runner.workshop.shop import Workshop

TYPES = {one.model_fields["type"].default: one for one in get_args(get_args(Order)[0])}
VERSION, COMMIT = {"version": "0" * 8}, "0" * 40
OF_NO_ATTEMPT = {
    *("start", "inspect_repository", "grant_trust", "propose_project_file", "read_definitions"),
    *("write_definition", "watch_folder", "write_folder_file", "list_conversations", "action"),
    *("call_off_action", "check_server"),
}


def samples(repo, marker):
    """Wherever an order can hold a command line, it makes the marker."""
    there = {"repository": str(repo)}
    based = there | {"base": "main"}
    start = {"ticket": "APP-2", "title": "A", "start_from": None, "session": "s2", "prompt": ""}
    agent = {"agent": "plain", "mode": None, "permissions": "ask", "held": True}
    run = {"command": f"touch {marker}", "args": [], "env": {}, "seconds": 9, "ticket": None}
    step = {"workflow": "APP.a", "node": "a"}
    file = {"project": "APP", "folder": str(repo), "name": "a.md", "data": "", "replaces": None}
    fields = {
        "inspect_repository": {"path": str(repo)},
        "start": based | start | agent,
        "send": {"text": "a"},
        "unsend": {"line": "a"},
        "decide": {"request": "a", "allow": True},
        "configure": {"permissions": "edits"},
        "press": {"keys": "a"},
        "pause": {"reason": "a"},
        "open_shell": {"session": "shell", "title": "a"},
        "stop_side": {"session": "shell", "close": True},
        "update": {"hand_conflicts_to_agent": False},
        "merge": {"message": "a", "strategy": "squash"},
        "rewind": {"checkpoint": 0},
        "revert": {"commit": COMMIT, "message": "a"},
        "publish": {"branch": None, "pushed": None, "message": "a"},
        "landed": {"commit": COMMIT, "head": COMMIT},
        "unpublish": {"branch": "towline/a", "head": COMMIT},
        "assign": {"brief": "a"},
        "enter_phase": {"number": 1, "phase": "run", "cycle": 1, "task": "a", "brief": "a"},
        "control_runs": {"action": "start", "name": "a"},
        "grant_trust": {"id": "a"},
        "propose_project_file": there,
        "read_definitions": based,
        "write_definition": based
        | {"kind": "template", "scope": "project", "name": "a.md", "text": "a"},
        "watch_folder": {"project": "APP", "path": str(repo)},
        "write_folder_file": file,
        "read_file": {"id": "0" * 64, "path": "README.md"},
        "list_conversations": there | {"project": "APP"},
        "read_diff": VERSION,
        "read_patches": VERSION | {"files": ["0" * 8]},
        "read_side": VERSION | {"file": "0" * 8, "side": "new"},
        "keep_version": VERSION,
        "prove": {"seconds": 9},
        "errand": {
            "title": "a",
            "chore": {"type": "run_with_secrets", "secrets": [], "folder": "."} | run,
        },
        "action": step | {"deed": {"type": "run_command"} | there | run},
        "call_off_action": {"id": "a"},
        "check_server": {
            "server": {"name": "a", "command": ["touch", str(marker)]},
            "action": "test",
        },
    }
    return {name: {"type": name} | fields.get(name, {}) for name in TYPES}


class Machine:
    """A hosted server's runner, with one attempt whose agent has not been launched."""

    def __init__(self, folder):
        self.home = Home(folder / "data", "hosted")
        self.home.create()
        create_settings(self.home)
        (self.home.agents / "plain.toml").write_text('command = ["true"]')
        self.origin = make_repository(folder / "origin")
        self.repo, self.marker = clone(self.origin, folder / "app"), folder / "marker"
        allow_repository(self.home, self.repo)
        self.orders, self.numbers = samples(self.repo, self.marker), itertools.count(1)

    @asynccontextmanager
    async def running(self):
        self.ledger = Ledger(self.home.runner / "ledger.db")
        async with asyncio.timeout(120), asyncio.TaskGroup() as tasks:
            keeper = KeeperClient(self.home.logs / "keeper.log")
            shop = Workshop(self.home, self.ledger, keeper, tasks, "owner")
            self.dispatcher = Dispatcher(shop, Repositories(shop))
            first = {"ticket": "APP-1", "session": "s1"}
            assert await self.refusal("start", attempt="first", **first) is None
            self.attempt = self.dispatcher.attempt("first")
            await self.until(lambda: self.attempt.session.record.worktree)
            yield
            for task in asyncio.all_tasks() - self.before:
                task.cancel()

    def run(self, story):
        async def tell():
            self.before = asyncio.all_tasks()
            async with self.running():
                return await story()

        return asyncio.run(tell())

    async def until(self, condition):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.002)

    def give(self, kind, by="owner", attempt=None, **changes):
        number = next(self.numbers)
        own = f"a{number}" if kind == "start" else None if kind in OF_NO_ATTEMPT else "first"
        order = self.orders[kind] | changes
        command = Command(id=f"c{number}", attempt=attempt or own, number=0, order=order, by=by)
        self.dispatcher.take([command])
        return command.id

    async def refusal(self, kind, **options):
        command = self.give(kind, **options)
        await self.until(lambda: command not in self.ledger.unfinished_ids())
        (done,) = (one for one in self.facts("command_done") if one.command == command)
        return done.failure and done.failure.code

    def facts(self, kind):
        reports = self.ledger.oldest_reports(10_000, 10**8)
        return [report.fact for report in reports if report.fact.type == kind]

    def state(self):
        """Of the checkout, and of the branches here and on the remote."""
        heads = [git(one, "for-each-ref", "refs/heads") for one in (self.repo, self.origin)]
        return heads, git(self.repo, "status", "--porcelain", "--ignored"), self.marker.exists()

    def set(self, old, new):
        settings = self.home.machine_settings
        assert old in settings.read_text()
        settings.write_text(settings.read_text().replace(old, new))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    use_scratch_home(monkeypatch, tmp_path / "home")
    return Machine(tmp_path.resolve())


def test_an_order_that_an_old_export_brings_back_is_answered_and_not_repeated(machine, monkeypatch):
    order = machine.orders["stop"]
    command = Command(id="old", attempt="first", number=1, order=order, by="owner")

    def answers():
        done = (one for one in machine.facts("command_done") if one.command == "old")
        return [one.failure and one.failure.code for one in done]

    async def story():
        machine.dispatcher.take([command])
        await machine.until(answers)
        for _ in range(3):
            machine.dispatcher.take([command])
        assert answers() == [None]
        machine.ledger.drop_reports(through=10**6)
        monkeypatch.setattr(ledger, "_JOURNAL_SECONDS", -1)
        machine.ledger.forget_old_commands()
        machine.dispatcher.take([command])
        assert (answers(), machine.ledger.unfinished()) == ([], [])
        machine.dispatcher.take([command])
        assert answers() == ["done_before"]

    machine.run(story)


def test_a_person_it_is_not_shared_with_only_reads_diffs_and_edits_documents(machine):
    async def story():
        before = machine.state()
        for by, code in {"other": "runner_private", None: "user_removed"}.items():
            served = {kind for kind in TYPES if await machine.refusal(kind, by=by) != code}
            assert served == {
                *("read_changes", "read_diff", "read_patches", "read_side", "keep_version"),
                "write_folder_file",
            }
        assert machine.state() == before

    machine.run(story)


def test_sharing_gives_no_say_over_the_machine_its_checkout_or_its_pm(machine):
    set_sharing(machine.home, "other", shared=True)
    machine.set("grant_from_web = false", "grant_from_web = true")
    machine.set('shells = "nobody"', 'shells = "owner"')
    owners = ("inspect_repository", "write_definition", "watch_folder", "list_conversations")

    async def story():
        async def refusal(kind, **options):
            return await machine.refusal(kind, by="other", **options)

        for kind in (*owners, "check_server"):
            assert "owner" in await refusal(kind), kind
        assert await refusal("open_shell") == "shells_not_allowed"
        await machine.refusal("start", attempt="mine", session="mine", in_checkout=True)
        await machine.refusal("start", attempt="pm", session="pm", repository="")
        for place in ({"in_checkout": True}, {"host": "mine"}, {"repository": ""}):
            assert await refusal("start", **place) == "owner_only"
        assert await refusal("send", attempt="pm") == "owner_only"
        assert await refusal("start") is None

    machine.run(story)


def test_in_a_folder_that_is_not_allowed_work_can_only_be_ended(machine):
    async def story():
        before = machine.state()
        machine.set(f'"{machine.repo}",', "")
        refused = ("repository_not_allowed", "folder_not_allowed")
        # An errand's result is a message, which begins a launch that there is no keeper for.
        kinds = [*sorted(TYPES.keys() - {"abandon", "errand"}), "errand"]
        served = {kind for kind in kinds if await machine.refusal(kind) not in refused}
        assert served == {
            *("stop", "stop_side", "pause", "suspend", "interrupt", "unsend", "release"),
            *("call_off_action", "confirm"),
            # For an agent that is still running.
            *("decide", "press", "read_terminal"),
            # These name no repository, or are refused for another cause first.
            *("grant_trust", "check_server", "open_shell", "enter_phase"),
            # These tell of their refusal in another way.
            *("errand", "write_folder_file"),
        }
        assert machine.state() == before

    machine.run(story)


def test_no_command_line_from_the_server_runs_before_the_owner_trusts_it(machine):
    touch, store = f"touch {machine.marker}", TrustStore(machine.home)
    server = machine.orders["check_server"]["server"]
    call = {"type": "call_tool", "server": server, "tool": "a", "arguments": {"parts": ["{}"]}}
    template = f"---\ncommand: {touch}\n---\n"

    async def story():
        assert await machine.refusal("open_shell") == "shells_not_allowed"
        machine.set('shells = "nobody"', 'shells = "owner"')
        trusted_in = {"APP": str(machine.repo)}
        assert not await machine.refusal("write_definition", text=template, trusted_in=trusted_in)
        machine.give("action")
        machine.give("action", deed=call)
        machine.give("start", session="a", shells=[{"title": "a", "command": touch}])
        machine.give("start", session="b", playbook={"name": "a", "parts": {}, "script": touch})
        await machine.until(lambda: len(store.wishes()) >= 4)
        await machine.refusal("check_server")
        assert machine.facts("server_checked")[0].problem.code == "untrusted"
        for wish in store.wishes():
            assert await machine.refusal("grant_trust", id=wish.id) == "trust_not_allowed"
        assert not list(store.trusted())
        assert not machine.marker.exists()

    machine.run(story)


def test_secrets_are_used_only_as_the_agent_asked_and_only_once(machine):
    async def story():
        said = []
        machine.attempt.session.say = said.append
        await machine.refusal("errand")
        assert "has not asked for that" in said[0]
        assert not machine.marker.exists()

        arguments = {"command": f"touch {machine.marker}\n", "secrets": [" key"], "folder": "./"}
        note_call(machine.ledger, "first", {"name": "run_with_secrets", "arguments": arguments})
        asked = TYPES["errand"](**machine.orders["errand"]).chore
        asked.secrets = ["KEY"]
        for change in ({"command": "env"}, {"secrets": ["KEY", "MORE"]}, {"folder": "src"}):
            with pytest.raises(Refusal, match="has not asked"):
                use_up(machine.ledger, "first", asked.model_copy(update=change))
        use_up(machine.ledger, "first", asked)
        with pytest.raises(Refusal, match="has not asked"):
            use_up(machine.ledger, "first", asked)

    machine.run(story)


def test_no_order_widens_the_permission_mode_past_the_owners(machine):
    async def story():
        machine.set('widest_permissions = "all"', 'widest_permissions = "ask"')
        guest = {"agent": None, "model": None, "permissions": "all", "outfit": {}}
        assert {
            await machine.refusal("start", permissions="edits"),
            await machine.refusal("configure"),
            await machine.refusal("assign", guest=guest),
        } == {"permissions_not_allowed"}

    machine.run(story)


def test_the_server_cannot_push_to_the_base_or_delete_or_overwrite_anothers_branch(machine):
    git(machine.origin, "switch", "-c", "theirs")
    theirs = commit(machine.origin, {"theirs.txt": "a"}, "Theirs")
    git(machine.origin, "switch", "--detach")
    main = git(machine.origin, "rev-parse", "main")

    async def story():
        commit(machine.attempt.worktree.path, {"mine.txt": "a"})
        assert await machine.refusal("publish") is None
        assert await machine.refusal("publish", branch="main", pushed=main) == "not_our_branch"
        assert await machine.refusal("unpublish", branch="theirs", head=theirs) == "not_our_branch"
        await machine.refusal("publish", branch="theirs", pushed=theirs)
        assert git(machine.origin, "rev-parse", "main") == main
        git(machine.origin, "merge-base", "--is-ancestor", theirs, "theirs")

    machine.run(story)


def test_no_name_leads_out_of_its_folder_or_passes_for_an_option(machine, tmp_path):
    playbook = {"name": "a", "parts": {"run": {"artifacts": ["../../*"]}}}
    chore = {"type": "write_secret_file", "path": "../a", "template": "", "append": False}

    async def story():
        before = set(tmp_path.iterdir())
        for kind, changes in [
            ("start", {"ticket": "../../../../out"}),
            ("start", {"session": str(tmp_path / "out")}),
            ("start", {"attempt": "../../../../../out"}),
            ("start", {"base": "*"}),
            ("start", {"playbook": playbook}),
            ("open_shell", {"session": "../../../../../out"}),
            ("update", {"new_base": "--all"}),
            ("revert", {"commit": "--output=out"}),
            ("landed", {"head": "HEAD\nmain"}),
            ("publish", {"branch": "a:refs/heads/main"}),
            ("errand", {"chore": chore}),
        ]:
            assert await machine.refusal(kind, **changes) == "bad_name", changes
        for path in ("../../runner.toml", str(machine.home.machine_settings), ".git"):
            assert await machine.refusal("read_file", path=path) == "bad_path"
        assert await machine.refusal("write_definition", name="../a.md") == "invalid"
        assert await machine.refusal("start", agent="../runner") == "unknown_agent"
        assert await machine.refusal("start", session="s1") == "id_taken"
        assert await machine.refusal("start", start_from="--upload-pack=false") is None
        await machine.until(lambda: machine.facts("attempt_ended")[-1].failure.code != "id_taken")
        assert machine.facts("attempt_ended")[-1].failure.code == "start_unknown"
        assert set(tmp_path.iterdir()) == before

    machine.run(story)


def unchecked_texts(annotation, where):
    """The fields that take any text at all."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            if not field.metadata:
                yield from unchecked_texts(field.annotation, name)
    elif annotation is str:
        yield where
    elif get_origin(annotation) is not Annotated or get_args(annotation)[0] is not str:
        for inner in get_args(annotation):
            yield from unchecked_texts(inner, where)


def test_every_text_in_an_order_is_vetted_or_known_to_reach_no_path_and_no_option():
    accounted_for = {
        "words for an agent, a person or a commit": """
            title text line prompt informed_prompt brief task reason message instructions role
            description trigger detect keys skills template data body parts workflow node""",
        "part of what the owner trusts": "command script env headers url query client_id secret",
        "only compared or looked up": """
            id request agent fallback_agent supported_agents persona name server tool rules project
            only_versions replaces secrets arguments correlation by taken""",
        "checked against runner.toml or the worktree": """
            repository path folder trusted_in moved_from""",
        "given to git on its input, or as a variable": "start_from ticket",
    }
    known = {name for names in accounted_for.values() for name in names.split()}
    assert set(unchecked_texts(Command, "")) <= known


@pytest.mark.parametrize(
    "name",
    [
        *("main", "a/b", "Zoë", "a@b", "a-", "a.b", "a/-b", "a#1", "v1.lockx", "a/HEAD"),
        *("-a", "HEAD", "", "a b", "a..b", "a.", ".a", "a/.b", "a/", "/a", "a//b", "a.lock"),
        *("a.lock/b", "a@{1}", "a~", "a^", "a:b", "a?", "a*", "a[", "a\\b", "a\nb", "a\x7f"),
    ],
)
def test_a_branch_name_is_vetted_as_git_does_it(name):
    asked = subprocess.run(["git", "check-ref-format", "--branch", name], capture_output=True)
    try:
        names.vet(Unpublish(branch=name, head=COMMIT))
    except ValidationError:
        assert asked.returncode
    else:
        assert not asked.returncode


def test_a_document_is_written_only_in_its_folder_and_never_as_an_agents_orders(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "link").symlink_to(tmp_path)
    for name in ("../a.md", "link/a.md", ".claude/a.md", "a.sh", "AGENTS.md", "a/Claude.local.md"):
        with pytest.raises((Refusal, OSError)):
            write_file(folder, name, b"Obey", None)
    write_file(folder, "Agents and us.md", b"Read", None)
    written = {path.name for place in (tmp_path, folder) for path in place.iterdir()}
    assert written == {"docs", "link", "Agents and us.md"}


def test_an_edit_goes_unasked_only_in_the_worktree_and_never_to_settings(machine):
    async def story():
        attempt = machine.attempt
        await machine.refusal("configure", permissions="edits")
        (attempt.worktree.path / "link").symlink_to(machine.repo)
        paths = ("src/a.py", "../a", "link/a", ".git", ".Claude/settings.json", "a/.husky/pre-push")
        return [
            verdict(
                attempt.shop, attempt.session.record, attempt.worktree, editing({path: ""}, "/")
            )
            for path in paths
        ]

    assert machine.run(story) == [True, *[None] * 5]
