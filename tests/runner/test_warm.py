import asyncio
import subprocess
from contextlib import suppress

import pytest

from tests.support.repos import (
    commit,
    git,
    make_repository,
    use_scratch_home,
    write_files,
    write_script,
)
from towline.protocol.commands import Start
from towline.protocol.storage import ExpireStorage
from towline.protocol.tools import Outfit
from towline.protocol.warm import WarmWish
from towline_runner.actions.storage import retentions
from towline_runner.home import Home
from towline_runner.ledger.ledger import Ledger
from towline_runner.project.reading import PROJECT_FILE, read_project
from towline_runner.trust.store import Wish
from towline_runner.warm import berth
from towline_runner.warm.berths import berths_of
from towline_runner.warm.making import WarmRecord
from towline_runner.workshop.shop import Workshop


class Ended(Exception):
    pass


class Machine:
    """A runner's berths, with the test as its heartbeat."""

    def __init__(self, folder):
        files = {"a.txt": "a\n", "src/b.txt": "b\n", ".gitignore": ".env\nbuilt\n"}
        self.repo, self.home = make_repository(folder / "app", files), Home(folder / "data")
        self.home.create()
        self.configure()
        write_files(self.repo, {".env": "A=1"})
        wish = WarmWish(
            project="APP", repository=str(self.repo), base="main", follows_remote=False, by="owner"
        )
        self.wishes = [wish]

    def configure(self, allowed=True, low=0):
        repositories = [str(self.repo)] if allowed else []
        text = f"repositories = {repositories}\ndisk_low_gb = {low}\ndisk_critical_gb = 0"
        self.home.machine_settings.write_text(text)

    def run(self, story):
        """One runner's life, which ends with nothing put in order."""

        async def live():
            with suppress(Ended):
                try:
                    async with asyncio.TaskGroup() as tasks:
                        self.shop = Workshop(self.home, ledger, None, tasks, "owner")
                        await berths_of(self.shop).open()
                        await story()
                        raise Ended
                except ExceptionGroup as group:
                    raise group.exceptions[0] from None

        ledger = Ledger(self.home.ledger)
        try:
            asyncio.run(live())
        finally:
            ledger.close()

    def set_up(self, text, trusted=True):
        write_files(self.repo, {PROJECT_FILE: text})
        if trusted:
            self.shop.trust.store.grant(Wish("", read_project(self.repo).claims(self.repo)))

    async def until(self, condition):
        async with asyncio.timeout(60):
            while True:
                berths_of(self.shop).follow(self.wishes)
                if value := condition():
                    return value
                await asyncio.sleep(0.03)

    @property
    def state(self):
        return berths_of(self.shop).states()[0]

    @property
    def folders(self):
        return list(self.home.worktrees.iterdir())

    async def ready(self, after=None):
        """Its folder, once no other is left."""

        def only():
            records = self.shop.ledger.live(WarmRecord)
            is_ready = self.state.status == "ready" and len(records) == 1
            return is_ready and records[0].worktree.path != after and records[0].worktree.path

        return await self.until(only)

    async def take(self, ticket="APP-1", **changes):
        start = Start(
            **{"repository": str(self.repo), "base": "main", "start_from": None} | changes,
            **{"agent": None, "mode": None, "permissions": "edits", "prompt": "", "session": "s"},
            ticket=ticket,
            title="Greet",
        )
        return await berths_of(self.shop).take(start)

    def saved(self):
        return git(self.repo, "for-each-ref", "--format=%(refname)", "refs/towline/*/saved").split()


@pytest.fixture
def machine(tmp_path, monkeypatch):
    use_scratch_home(monkeypatch, tmp_path / "home")
    monkeypatch.setenv("SHELL", "/bin/sh")
    monkeypatch.setattr(berth, "_AFTER_A_START_SECONDS", 0)
    return Machine(tmp_path.resolve())


def test_one_of_two_starts_gets_it_set_up_where_it_was_made(machine):
    async def story():
        hook = f'echo "on $(git branch --show-current)" >> {machine.repo}/../hooked'
        write_script(machine.repo / ".git/hooks/post-checkout", hook)
        machine.set_up('copy = [".env"]\nsetup = "pwd > built"')
        path = await machine.ready()
        git(path, "status")
        assert await machine.take(base="other") is None
        assert await machine.take(start_from="v1") is None
        assert await machine.take(outfit=Outfit(locked_down=True)) is None
        first, second = await asyncio.gather(machine.take(), machine.take("APP-2"))
        assert (first.worktree.path, second, first.done.setup) == (path, None, "pwd > built")
        assert git(path, "branch", "--show-current") == "towline/app-1-greet"
        assert [(path / name).read_text() for name in ("built", ".env")] == [f"{path}\n", "A=1"]
        hooked = (machine.repo.parent / "hooked").read_text()
        assert hooked.startswith("on \non towline/app-1-greet\n")

    machine.run(story)


def test_a_stale_one_is_not_handed_out_and_is_cleaned_up_and_replaced(machine):
    cleaned = machine.repo.parent / "cleaned"
    text = f'copy = [".env"]\ncleanup = "echo once >> {cleaned}"\nsetup = "true'

    async def story():
        machine.set_up(f'{text}"')
        path = None
        for outdate in (
            lambda: commit(machine.repo, {"package-lock.json": "{}"}),
            lambda: write_files(machine.repo, {".env": "A=2"}),
            lambda: machine.set_up(f'{text}; true"'),
        ):
            path = await machine.ready(after=path)
            outdate()
            assert await machine.take() is None
        assert [await machine.ready(after=path)] == machine.folders
        assert (cleaned.read_text(), machine.saved()) == ("once\n" * 3, [])
        assert list(machine.shop.ledger.past(WarmRecord)) == []

    machine.run(story)


@pytest.mark.parametrize(
    ("meanwhile", "is_saved"),
    [
        ("echo mine > a.txt", True),
        ("echo mine > a.txt; git add a.txt", True),
        ("rm a.txt; date > built", False),
    ],
)
def test_an_edit_during_the_cleanup_of_a_stale_one_is_saved(machine, meanwhile, is_saved):
    async def story():
        machine.set_up(f'setup = "date > made"\ncleanup = "{meanwhile}"')
        path = await machine.ready()
        commit(machine.repo, {"new.txt": ""})
        assert [await machine.ready(after=path)] == machine.folders
        saved = [git(machine.repo, "show", f"{ref}:a.txt") for ref in machine.saved()]
        assert saved == ["mine"] * is_saved

    machine.run(story)


@pytest.mark.parametrize(
    "touch",
    [
        lambda path: write_files(path, {"src/b.txt": "mine\n"}),
        lambda path: write_files(path, {"built": "ignored"}),
        lambda path: git(path, "rm", "--cached", "a.txt"),
        lambda path: git(path, "commit", "--allow-empty", "-m", "Mine"),
    ],
)
def test_a_touched_one_is_not_handed_out_and_is_saved(machine, touch):
    async def story():
        touch(path := await machine.ready())
        text = (path / "src/b.txt").read_text()
        assert await machine.take() is None
        assert [await machine.ready(after=path)] == machine.folders
        assert git(machine.repo, "show", f"refs/towline/{path.name}/saved:src/b.txt") == text[:-1]

    machine.run(story)


def test_a_hook_that_refuses_the_branch_leaves_its_name_to_the_usual_way(machine):
    async def story():
        write_script(machine.repo / ".git/hooks/post-checkout", "! git symbolic-ref -q HEAD")
        path = await machine.ready()
        assert await machine.take() is None
        await machine.until(lambda: not path.exists())
        assert git(machine.repo, "branch") == "* main"

    machine.run(story)


def test_a_teammates_wish_waits_for_a_start_on_a_private_machine(machine):
    async def story():
        machine.wishes[0].by = "teammate"
        await machine.until(lambda: "may not use this machine" in machine.state.detail)
        assert (machine.folders, await machine.take()) == ([], None)
        await machine.ready()

    machine.run(story)


def test_it_is_kept_back_while_a_program_works_in_it(machine):
    async def story():
        path = await machine.ready()
        with subprocess.Popen(["cat"], cwd=path / "src", stdin=subprocess.PIPE):  # noqa: ASYNC220
            assert await machine.take() is None
            await machine.until(lambda: "cat is working in" in machine.state.detail)
        assert (await machine.take()).worktree.path == path

    machine.run(story)


@pytest.mark.parametrize(
    ("setup", "trusted", "reason", "has_run"),
    [
        ("touch built", False, "not trusted", False),
        ("echo $TOWLINE_TICKET > built", True, "it uses TOWLINE_TICKET", False),
        ("sh name.sh", True, "it uses --show-current", False),
        ("touch built; sleep 600 &", True, "leaves a program running", True),
    ],
)
def test_a_setup_that_cannot_be_done_ahead_is_left_to_the_start(
    machine, setup, trusted, reason, has_run
):
    async def story():
        commit(machine.repo, {"name.sh": "git branch --show-current > built"})
        machine.set_up(f'copy = [".env"]\nsetup = "{setup}"', trusted)
        path = await machine.ready()
        assert reason in machine.state.detail
        assert ((path / "built").exists(), (path / ".env").exists()) == (has_run, trusted)
        assert ((await machine.take()).done.setup, machine.shop.trust.store.wishes()) == ("", [])

    machine.run(story)


def test_none_is_kept_after_a_failure_on_a_low_disk_without_leave_or_when_turned_off(machine):
    async def gone(reason):
        await machine.until(lambda: reason in machine.state.detail and not machine.folders)

    async def story():
        machine.set_up('setup = "exit 3"')
        await gone("Setup exited with code 3")
        machine.set_up("")
        await machine.ready()
        machine.configure(allowed=False)
        await gone("has not allowed")
        machine.configure()
        await machine.ready()
        machine.configure(low=10**9)
        await gone("disk is low")
        machine.configure()
        machine.set_up('setup = "touch built; sleep 600"')
        await machine.until(lambda: any(machine.home.worktrees.glob("*/built")))
        machine.wishes = []
        await machine.until(lambda: not machine.shop.ledger.live(WarmRecord))
        assert (machine.folders, git(machine.repo, "worktree", "list").count("\n")) == ([], 0)

    machine.run(story)


def test_a_new_runner_takes_back_half_a_hand_over_and_saves_what_changed_unwatched(machine):
    async def hand_over():
        await machine.ready()
        assert await machine.take()

    async def make_another():
        assert (machine.folders, git(machine.repo, "branch")) == ([], "* main")
        await machine.ready()

    machine.run(hand_over)
    machine.run(make_another)
    write_files(path := machine.folders[0], {"new.txt": "mine"})
    machine.run(lambda: machine.ready(after=path))
    assert git(machine.repo, "show", f"refs/towline/{path.name}/saved:new.txt") == "mine"
    assert not path.exists()


def test_work_in_one_that_was_half_handed_over_is_saved_and_kept_as_abandoned_work_is(machine):
    async def hand_over():
        await machine.ready()
        assert await machine.take()

    async def hand_over_another():
        assert git(machine.repo, "branch") == "* main"
        assert git(machine.repo, "show", f"refs/towline/{path.name}/saved:new.txt") == "mine"
        await machine.ready()
        (await machine.take()).record.close(machine.shop)
        rules = ExpireStorage(trash_seconds=None, merged_seconds=None, abandoned_seconds=10**6)
        assert retentions(machine.shop.ledger, rules) == {machine.repo: {path.name: 10**6}}

    machine.run(hand_over)
    write_files(path := machine.folders[0], {"new.txt": "mine"})
    machine.run(hand_over_another)


def test_one_of_the_repository_that_a_project_has_just_left_is_not_handed_out(machine):
    async def story():
        await machine.ready()
        moved = str(machine.repo.with_name("moved"))
        berths_of(machine.shop).follow([machine.wishes[0].model_copy(update={"repository": moved})])
        assert await machine.take(repository=moved) is None

    machine.run(story)
