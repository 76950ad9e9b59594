"""A runner's own refusals and housekeeping, with the test as its server."""

import asyncio
import time

import pytest

from tests.support.repos import commit, git, make_repository, use_scratch_home, write_files
from towline.protocol.actions import Action, RunCommand
from towline.protocol.commands import Command, Start
from towline.protocol.storage import ExpireStorage
from towline_runner.actions.housekeeping import expire_files, expire_snapshots
from towline_runner.actions.storage import retentions
from towline_runner.attempts.records import AttemptRecord
from towline_runner.definitions.folders import folders_of
from towline_runner.definitions.reading import read_definitions
from towline_runner.dispatch import Dispatcher
from towline_runner.git.worktree import Worktree
from towline_runner.home import Home
from towline_runner.ledger.ledger import Ledger
from towline_runner.machine.settings import allow_repository, create_settings, set_sharing
from towline_runner.project.repositories import Repositories
from towline_runner.trust.store import TrustStore
from towline_runner.workshop.shop import Workshop

DAY = 86_400


@pytest.fixture
def repo(tmp_path, monkeypatch):
    use_scratch_home(monkeypatch, tmp_path / "home")
    return make_repository(tmp_path / "app", {"README.md": "# App\n"})


@pytest.fixture
def home(tmp_path):
    (home := Home(tmp_path / "data")).create()
    create_settings(home)
    return home


def test_the_runner_too_refuses_a_stranger_and_a_folder_that_was_not_added(home, repo):
    async def refusal(id, while_it_waits=lambda: None):
        ledger = Ledger(home.runner / "ledger.db")
        deed = RunCommand(
            command=f"touch {id}", args=[], env={}, seconds=9, repository=str(repo), ticket=None
        )
        order = Action(workflow="APP.test", node="go", deed=deed)
        async with asyncio.TaskGroup() as tasks:
            shop = Workshop(home, ledger, None, tasks, "owner")
            command = Command(id=id, attempt=None, number=0, order=order, by="other")
            Dispatcher(shop, Repositories(shop)).take([command])
            while ledger.unfinished():
                for wish in TrustStore(home).wishes():
                    while_it_waits()
                    TrustStore(home).grant(wish)
                await asyncio.sleep(0.01)
        failure = ledger.oldest_reports(100, 10**6)[-1].fact.failure
        return failure and failure.code

    assert asyncio.run(refusal("a")) == "runner_private"
    set_sharing(home, "other", shared=True)
    assert asyncio.run(refusal("b")) == "repository_not_allowed"
    allow_repository(home, repo)
    assert asyncio.run(refusal("c")) is None
    unshare = lambda: set_sharing(home, "other", shared=False)  # noqa: E731
    assert asyncio.run(refusal("d", unshare)) == "runner_private"
    assert [name for name in "abcd" if (repo / name).exists()] == ["c"]


def test_workflow_files_come_from_the_checkout_and_else_the_base(home, repo):
    folder = ".towline/workflows"
    git(repo, "branch", "mine")
    commit(repo, {f"{folder}/merged one.toml": "base", f"{folder}/both.JSON": "base"})
    git(repo, "switch", "mine")
    files = {
        "both.JSON": "\ufeffmine",
        "wide.toml": "a".encode("utf-16"),
        ".#lock.toml": "",
        "a.md": "",
    }
    write_files(repo / folder, files | {"huge.toml": "#" * 200_001})
    (repo / folder / "link.toml").symlink_to(repo / "README.md")
    assert {
        one.name: one.text or one.problem[:15]
        for one in read_definitions(folders_of(home), repo, "main")
    } == {
        "both.JSON": "mine",
        "huge.toml": "A file may have",
        "link.toml": "It is a link. P",
        "merged one.toml": "base",
        "wide.toml": "It is not UTF-8",
    }


def test_nothing_expires_within_its_retention_and_abandoned_work_never_by_default(home, repo):
    ledger = Ledger(home.ledger)
    start = {"repository": str(repo), "base": "main", "start_from": None, "session": "s"}
    start |= {"agent": None, "mode": None, "permissions": "edits", "prompt": ""}
    start = Start(**start, ticket="APP-1", title="Greet")
    for name, merged_as in {"merged": "abc", "abandoned": None}.items():
        for ref in ("saved", "checkpoints"):
            git(repo, "update-ref", f"refs/towline/{name}/{ref}", "HEAD")
        worktree = Worktree(repo, home.worktrees / name, name, name, "main", "abc")
        record = {"worktree": worktree, "merged_as": merged_as, "start": start}
        ledger.save(name, AttemptRecord(id=name, started_by=None, **record))
    git(repo, "update-ref", "refs/towline/anothers/saved", "HEAD")
    for folder in (home.trash / "old", home.sessions / "old", home.sessions / "live"):
        folder.mkdir(parents=True)
    rules = ExpireStorage(trash_seconds=60 * DAY, merged_seconds=60 * DAY, abandoned_seconds=None)
    seconds = retentions(ledger, rules)[repo]
    ledger.close()

    def expired(day):
        now = time.time() + day * DAY
        files = expire_files(home, {"live"}, now - rules.trash_seconds)
        return files, expire_snapshots(repo, seconds, now)

    assert [expired(day) for day in (59.9, 60.1, 9000)] == [(0, 0), (2, 1), (0, 0)]
    assert {
        ref.split("/")[2] for ref in git(repo, "for-each-ref", "refs/towline").splitlines()
    } == {
        "abandoned",
        "anothers",
    }
    assert [folder.name for folder in home.sessions.iterdir()] == ["live"]
