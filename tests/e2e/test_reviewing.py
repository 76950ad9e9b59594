"""Reviewing from the command line, on a real runner and real git."""

import pytest

from tests.support.repos import clone, commit, git, make_repository, write_files
from tests.support.reviewed import Work
from tests.support.waiting import until


def paths(towline, *arguments):
    return [file["path"] for file in towline.json("diff", *arguments)["files"]]


def test_only_what_is_new_is_read_and_only_what_was_approved_lands(towline, repo):
    work = Work(towline, {"app.txt": "one\n2\n", "first.txt": "1\n"})
    key = work.key
    towline.cli("review", "comment", key, "app.txt:2", "Spell it out")
    work.will_write({"app.txt": "one\nTWO\n"})
    assert "1 comment" in towline.cli("review", "send", key)
    assert "Spell it out" in work.prompt()

    commit(repo, {"base.txt": "from the base\n"})
    towline.cli("update", key, "--rebase")
    assert paths(towline, key, "--new") == ["app.txt"]
    assert paths(towline, key, "--turn", "1") == ["app.txt", "first.txt"]
    towline.cli("review", "approve", key)

    towline.cli("rewind", key, 1)
    assert (work.worktree / "app.txt").read_text() == "one\n2\n"
    assert "--unapproved" in towline.fails("merge", key)
    towline.cli("rewind", key, "--undo")
    causes = [one["cause"] for one in towline.json("checkpoints", key)]
    assert causes == ["start", "turn", "turn", "edits", "rewind", "rewind"]
    towline.cli("merge", key)
    assert (repo / "app.txt").read_text() == "one\nTWO\n"
    assert git(repo, "rev-list", "--count", "main") == "3"
    towline.cli("revert", key)
    assert git(repo, "diff", "main~2", "main") == ""
    towline.cli("restore", key)
    assert "+TWO" in towline.cli("diff", key)


@pytest.mark.laptop_only
def test_changes_are_compared_again_only_if_they_would_read_differently(towline, repo):
    secret = "made-up-" + "x7Qp" * 8
    work = Work(towline, {"app.txt": f"{secret}\n"})
    first = towline.json("diff", work.key)
    [comparison] = towline.home.rglob(f"{first['version']}/compared-*")
    comparison.unlink()
    again = towline.json("diff", work.key)
    assert again["read_at"] > first["read_at"]
    assert (again["files"], comparison.exists()) == (first["files"], False)

    commit(repo, {"base.txt": "from the base\n"})
    assert towline.json("diff", work.key)["behind"] == 1
    make_repository(work.worktree / "nested")
    assert paths(towline, work.key) == ["app.txt", "nested"]
    towline.cli("secret", "set", "TOKEN", input=secret)
    last = towline.json("diff", work.key)
    assert (last["version"], secret in str(last)) == (first["version"], False)


@pytest.mark.laptop_only
def test_a_rebase_in_a_shallow_clone_outlasts_a_restart_and_a_colleagues_push(instance, tmp_path):
    remote = make_repository(tmp_path / "remote", {"app.txt": "one\n"})
    commit(remote, {"old.txt": "history\n"})
    shallow = clone(remote, tmp_path / "app", "--depth=1", "--single-branch")
    towline = instance.up("--no-runner")
    runner = towline.start_runner()
    towline.add_project(shallow)
    work = Work(towline, {"app.txt": "uno\n"})
    key = work.key
    commit(remote, {"between.txt": "x\n"})
    commit(remote, {"app.txt": "eins\n"})
    git(shallow, "fetch", "--depth=1")
    git(shallow, "reset", "--hard", "origin/main")
    assert paths(towline, key) == ["app.txt"]
    until(lambda: towline.attempt(key)["overlap"]["base_conflicts"] == ["app.txt"])
    assert "Conflicts with main in app.txt" in towline.cli("review", "show", key)
    assert "app.txt" in towline.fails("update", key, "--rebase")

    runner.kill()
    runner.wait()
    towline.start_runner()
    refusal = towline.fails("update", key, "--rebase")
    assert all(way in refusal for way in ("app.txt", "--continue", "--abort", "--resolve"))
    assert "app.txt" in towline.fails("update", key, "--continue")
    assert "rebase" in towline.fails("merge", key)

    colleagues = commit(remote, {"colleague.txt": "meanwhile\n"})
    write_files(work.worktree, {"app.txt": "uno, eins\n"})
    towline.cli("update", key, "--continue")
    git(shallow, "fetch")
    towline.cli("merge", key)
    assert git(shallow, "rev-parse", "main~") == colleagues
    assert (shallow / "app.txt").read_text() == "uno, eins\n"
