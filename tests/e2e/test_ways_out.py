"""Whatever has happened to a repository or a runner, an attempt can be carried on or ended."""

import signal

from tests.support.repos import clone, commit, git, write_script
from tests.support.waiting import until


def test_after_a_fresh_clone_a_restored_attempt_undoes_nobodys_commits(instance, repo):
    local = clone(repo, instance.root / "local")
    towline = instance.up()
    towline.add_project(local)
    key = towline.work_on("echo mine > mine.txt")
    commit(repo, {"colleague.txt": "x", "app.txt": "newer\n"})
    local.rename(local.with_name("lost"))  # In one step: the runner may be reading it.
    clone(repo, local)
    assert "towline restore" in towline.fails("merge", key)
    towline.cli("restore", key)
    towline.cli("merge", key)
    assert git(local, "show", "--format=", "--name-only") == "mine.txt"


def test_a_moved_repository_is_named_and_its_project_attempts_and_trust_follow(towline, repo):
    towline.cli("trigger", "create", "gated", "--on", "pre_commit", "--gate", "test ! -e bad")
    ended = towline.work_on("echo ended > ended.txt")
    key = towline.work_on("echo more >> mine.txt && git add . && git commit -qm Mine")
    worktree, moved = towline.worktree(ended), repo.rename(repo.with_name("moved"))
    assert "--moved" in towline.fails("merge", key)
    assert "was not removed" in towline.fails("abandon", ended)
    assert (worktree / "ended.txt").exists()
    assert "--moved" in towline.fails("project", "add", moved, "--key", "APP")
    towline.cli("project", "add", other := clone(moved, moved.with_name("other")), "--key", "OTHER")
    mistyped = towline.fails("project", "add", other, "--key", "APP", "--moved")
    assert "already the project OTHER" in mistyped

    assert towline.run("project", "add", moved, "--key", "APP", "--moved").stderr == ""
    towline.cli("send", key, "Again")
    towline.reach(key, "review")
    towline.cli("restore", ended)
    for one in (key, ended):
        towline.cli("merge", one)
    assert (moved / "mine.txt").read_text() == "more\nmore\n"
    assert (moved / "ended.txt").exists()


def test_a_locked_worktree_stays_and_its_attempt_can_be_taken_up_again(towline, repo):
    key = towline.work_on("echo mine > mine.txt")
    worktree = towline.worktree(key)
    git(repo, "worktree", "lock", worktree)
    assert "locked" in towline.fails("abandon", key)
    towline.cli("restore", key)
    assert "locked" in towline.run("merge", key).stderr
    assert (repo / "mine.txt").exists()
    git(repo, "worktree", "unlock", worktree)
    towline.cli("answer", key, "remove")
    attempt = towline.reach(key, "merged")
    assert (worktree.exists(), attempt["stat"]["files"], attempt["problem"]) == (False, 1, None)


def test_looking_into_a_merged_attempt_again_leaves_its_ticket_done(towline):
    key = towline.work_on("echo mine > mine.txt")
    for command, stage in (("merge", "done"), ("restore", "in_progress"), ("abandon", "done")):
        assert towline.json(command, key)["stage"] == stage


def test_an_attempt_can_follow_a_renamed_base(towline, repo):
    key = towline.work_on("echo mine > mine.txt")
    git(repo, "branch", "--move", "main", "trunk")
    assert "--base" in towline.fails("merge", key)
    assert towline.json("update", key, "--base", "trunk")["attempt"]["base"] == "trunk"
    towline.cli("merge", key)
    assert (repo / "mine.txt").exists()


def test_an_attempt_that_the_runner_has_lost_ends_with_its_files_in_place(towline):
    key = towline.work_on("echo mine > mine.txt")
    worktree = towline.worktree(key)
    towline.down()
    for path in towline.base.glob("runner/ledger.db*"):
        path.unlink()
    (towline.home / "login.json").write_text("")
    towline.up()
    assert "no record" in towline.fails("stop", key)
    assert (worktree / "mine.txt").exists()
    towline.cli("start", key)


def test_markers_do_not_land_even_when_git_has_forgotten_the_conflict(towline, repo):
    key = towline.work_on("""
        if grep -q 'conflicts in' "$TOWLINE_PROMPT_FILE"
        then git commit -qam wip; git checkout -qb other; git reset -q --hard
        else echo agent > app.txt; fi""")
    commit(repo, {"app.txt": "user\n"})
    assert "gone to its agent" in towline.cli("update", key, "--resolve")
    towline.cli("wait", key)
    assert "markers" in towline.fails("merge", key)


def test_a_start_that_hangs_in_a_hook_can_be_stopped_and_survives_a_restart(towline, repo):
    write_script(repo / ".git/hooks/post-checkout", "exec sleep 600")
    towline.add_agent("idle", "true")
    key = towline.add_ticket()

    def hooks():
        return towline.processes_named("sleep")

    towline.cli("start", key, "--no-wait")
    first = until(hooks)
    towline.down(signal.SIGKILL)
    towline.up()
    until(lambda: hooks() - first)
    assert not hooks() & first

    assert towline.json("stop", key)["stage"] == "todo"
    assert (hooks(), list((towline.base / "worktrees").iterdir())) == (set(), [])
    assert git(repo, "branch", "--format=%(refname:short)") == "main"


def test_an_agent_that_deletes_its_worktree_never_shows_as_ready(towline):
    key = towline.add_ticket()
    towline.post(f"tickets/{key}/start", agent=towline.add_agent("rash", 'rm -rf "$PWD"'))
    while (status := towline.attempt(key)["status"]) != "failed":
        assert status != "review"
    assert [item["kind"] for item in towline.json("inbox")] == ["worktree_missing"]


def test_a_diff_that_swells_as_json_still_arrives(towline):
    key = towline.work_on(
        r"for n in $(seq 12); do yes $(printf '\1%.0s' $(seq 99)) | head -1500 > $n; done"
    )
    assert len(towline.json("diff", key)["files"]) == 12


def test_an_edit_made_during_a_merge_keeps_the_worktree_and_can_be_merged_too(towline, repo):
    key = towline.work_on("echo 1 > one.txt")
    late = towline.worktree(key) / "late.txt"
    write_script(repo / ".git/hooks/pre-commit", f"echo late > {late}")
    assert "late.txt" in towline.run("merge", key).stderr
    assert (towline.attempt(key)["status"], late.exists()) == ("merged", True)
    assert "late.txt" in towline.json("inbox")[0]["detail"]
    towline.cli("restore", key)
    towline.cli("merge", key)
    assert ((repo / "late.txt").exists(), late.exists()) == (True, False)


def test_a_diff_of_some_files_is_no_reading_of_all(towline):
    key = towline.work_on("mkdir src; echo 1 > src/one.txt")
    towline.cli("diff", key)
    (towline.worktree(key) / "unseen.txt").write_text("2\n")
    assert "No changed file is in typo" in towline.cli("diff", key, "typo")
    assert "+1" in towline.cli("diff", key, "one.txt", cwd=towline.worktree(key) / "src")
    assert "has changed since" in towline.run("review", "approve", key).stderr
    assert "no update to continue" in towline.cli("update", key, "--continue")
