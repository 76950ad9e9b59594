"""Odd repositories and merges, through the whole product. tests/runner/git has the fine points."""

import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.repos import clone, commit, git, make_repository, write_files, write_script
from tests.support.waiting import program, until

# All of this happens on the runner, and a second run would not fit the suite's 15 minutes.
pytestmark = pytest.mark.laptop_only


def paths(towline, key):
    return [file["path"] for file in towline.json("diff", key)["files"]]


def test_abandoned_commits_survive_garbage_collection_and_are_restored(towline, repo):
    key = towline.work_on("""
        echo a > a; git add a; git commit -qm 'On the branch'
        git checkout -q --detach; echo b > b; git add b; git commit -qm Detached; echo c > c""")
    worktree = towline.worktree(key)
    head = git(worktree, "rev-parse", "HEAD")
    assert towline.json("abandon", key)["stage"] == "todo"
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "--quiet", "--prune=now")
    assert git(repo, "for-each-ref", "--contains", head, "refs/towline/")
    assert "as of" in towline.run("diff", key).stderr

    assert towline.json("restore", key)["stage"] == "in_progress"
    assert git(worktree, "rev-parse", "HEAD") == head
    assert paths(towline, key) == ["a", "b", "c"]


def test_a_merge_leaves_the_users_own_edits_and_stash_alone(towline, repo):
    write_files(repo, {"app.txt": "stashed\n"})
    git(repo, "stash")
    write_files(repo, {"staged.txt": "staged\n"})
    git(repo, "add", "staged.txt")
    write_files(repo, {"app.txt": "mine\n", "untracked.txt": "untracked\n"})

    def users_work():
        files = [(repo / name).read_bytes() for name in ("app.txt", "staged.txt", "untracked.txt")]
        return files, git(repo, "status", "--porcelain"), git(repo, "stash", "list", "--format=%H")

    before = users_work()
    apart, overlapping = towline.work_on("echo x > x"), towline.work_on("echo theirs > app.txt")
    towline.cli("merge", apart)
    towline.cli("update", overlapping)
    assert "app.txt" in towline.fails("merge", overlapping)
    assert users_work() == before
    assert towline.attempt(overlapping)["status"] == "review"
    assert paths(towline, overlapping) == ["app.txt"]


def test_a_conflict_names_its_files_and_the_agent_resolves_it(towline, repo):
    key = towline.work_on("""
        if grep -q 'conflicts in' "$TOWLINE_PROMPT_FILE"
        then grep -q '<<<<<<<' app.txt && echo both > app.txt; else echo agent > app.txt; fi""")
    commit(repo, {"app.txt": "user\n"})
    assert "app.txt" in towline.fails("merge", key)
    (item,) = towline.json("inbox")
    assert (item["kind"], item["detail"]) == ("conflict", "app.txt")
    towline.cli("answer", item["id"], "agent")
    towline.cli("wait", key)
    towline.cli("merge", key, "-m", "# Both, $(together)")
    assert (repo / "app.txt").read_text() == "both\n"
    assert git(repo, "log", "-1", "--format=%B").strip() == "# Both, $(together)"


def test_a_refusing_hook_or_a_hanging_signer_keeps_the_ticket_in_review(towline, repo):
    key = towline.work_on("echo x > x; git add x; git commit -qm Committed")
    hook = write_script(repo / ".git/hooks/pre-commit", "echo 'lint says no'; exit 1")
    assert "lint says no" in towline.fails("merge", key)

    hook.unlink()
    towline.configure(merge_timeout_seconds=1)
    git(repo, "config", "commit.gpgSign", "true")
    git(repo, "config", "gpg.program", write_script(towline.root / "signer", "exec sleep 600"))
    towline.fails("merge", key)
    ticket = towline.json("ticket", "show", key)
    assert (ticket["stage"], ticket["attempt"]["status"]) == ("in_progress", "review")
    assert ticket["attempt"]["problem"]["code"] == "timeout"
    assert git(repo, "rev-list", "--count", "main") == "1"
    assert not towline.processes_named("sleep")


def test_a_repository_with_no_commits_is_refused_at_start_with_the_way_out(towline):
    towline.add_agent("idle", "true")
    towline.cli("project", "add", make_repository(towline.root / "new", {}), "--key", "NEW")
    assert "commit --allow-empty" in towline.fails("start", towline.add_ticket(project="NEW"))
    assert "not" in towline.fails("project", "add", towline.root / "tmp")


def test_an_attempt_says_which_lfs_files_are_only_pointers(towline, repo):
    (towline.root / "bin/git-lfs").symlink_to(program("git-lfs"))
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'1' * 64}\nsize 7\n"
    commit(repo, {".gitattributes": "*.bin filter=lfs -text\n", "model.bin": pointer})

    (caution,) = towline.attempt(towline.work_on("true"))["cautions"]

    assert "Git LFS pointers, without their content: model.bin" in caution


def test_start_diff_and_merge_agree_on_a_base_that_is_not_main(instance):
    upstream = make_repository(instance.root / "upstream", branch="trunk")
    repo = clone(upstream, instance.root / "clone", "--origin", "upstream")
    git(repo, "remote", "set-head", "upstream", "--delete")
    git(repo, "switch", "--create", "feature")
    commit(repo, {"feature.txt": "x"})
    towline = instance.up()
    assert towline.json("project", "add", repo, "--key", "APP")["base"] == "trunk"
    key = towline.work_on("test ! -e feature.txt && echo x > x")
    assert paths(towline, key) == ["x"]
    towline.cli("merge", key)
    assert git(repo, "ls-tree", "--name-only", "trunk").split() == ["README.md", "x"]


def test_a_chosen_branch_is_started_from_and_merged_into(towline, repo):
    git(repo, "branch", "release")
    commit(repo, {"later.txt": "x"})
    key = towline.add_ticket()
    towline.add_agent("fix", "test ! -e later.txt && echo x > fix")
    assert "nonesuch" in towline.fails("start", key, "--base", "nonesuch")
    towline.cli("start", key, "--base", "release")
    towline.cli("wait", key)
    towline.cli("merge", key)
    assert "fix" in git(repo, "ls-tree", "--name-only", "release")
    assert not (repo / "fix").exists()


def test_a_bare_layout_is_one_project_however_it_is_named(instance, repo):
    parent = instance.root / "layout"
    bare = clone(repo, parent / ".bare", "--bare")
    (parent / ".git").write_text("gitdir: ./.bare\n")
    git(parent, "worktree", "add", "main")
    towline = instance.up()
    for path in (bare, parent, parent / "main"):
        assert towline.json("project", "add", path, "--key", "APP")["key"] == "APP"
    key = towline.work_on("echo x > x")
    assert paths(towline, key) == ["x"]
    towline.cli("merge", key)
    assert (parent / "main/x").exists()


def test_awkward_and_long_paths_work_from_start_to_cleanup(new_instance, tmp_path):
    root = tmp_path / "the user's café" / ("deep" * 30)
    towline = new_instance(root)
    # Python too is reached by that path.
    (root / "venv").symlink_to(sys.prefix)
    launch = "from towline_cli.main import main; main()"
    python = shlex.quote(str(root / "venv/bin/python"))
    towline.command = write_script(root / "towline", f'exec {python} -c "{launch}" "$@"')
    repo = make_repository(root / "my app")
    towline.up().cli("project", "add", repo, "--key", "APP")
    key = towline.work_on('cp "$TOWLINE_PROMPT_FILE" "naïve file" && towline ticket add Found')
    assert towline.get("tickets/APP-2")["title"] == "Found"
    worktree = towline.worktree(key)
    towline.cli("merge", key)
    assert (repo / "naïve file").exists()
    assert not worktree.exists()


def test_ten_starts_at_once_with_awkward_titles_and_a_config_lock(towline, repo):
    titles = [
        "修复登录",
        "修复登录",
        "🚢🚢",
        "x" * 500,
        "../../a/b..c",
        "-",
        "a.lock",
        *["Same"] * 3,
    ]
    lock = repo / ".git/config.lock"
    lock.touch()
    towline.add_agent("gated", "await go")
    with ThreadPoolExecutor(10) as pool:
        keys = [towline.add_ticket(title) for title in titles]
        attempts = list(pool.map(lambda key: towline.json("start", key)["attempt"], keys))
    branches = {attempt["branch"] for attempt in attempts}
    assert branches | {"main"} == set(git(repo, "branch", "--format=%(refname:short)").split())
    assert len(branches) == 10
    assert max(map(len, branches)) <= 60
    folders = {Path(attempt["worktree"]) for attempt in attempts}
    assert folders == set((towline.base / "worktrees").iterdir())
    assert lock.exists()


def test_the_diff_is_only_the_attempts_own_work_as_the_base_moves(instance, repo):
    local = clone(repo, instance.root / "local")
    towline = instance.up()
    towline.add_project(local)
    a = towline.work_on("echo a > a")
    b = towline.work_on(
        "echo 1 >one; git add one; git commit -qm One; echo 2 >>app.txt; echo 3 >new"
    )
    own = ["app.txt", "new", "one"]
    towline.cli("merge", a)
    assert paths(towline, b) == own

    git(repo, "pull", "--quiet", local, "main")
    commit(repo, {"colleague.txt": "x"})
    git(local, "fetch", "--quiet")
    assert paths(towline, b) == own
    towline.cli("update", b, "--rebase")
    assert (towline.worktree(b) / "colleague.txt").exists()
    assert paths(towline, b) == own
    towline.cli("merge", b)
    assert git(local, "show", "--format=", "--name-only", "main").split() == own


def test_the_base_is_kept_fetched_so_that_a_start_has_the_latest(instance, repo):
    local = clone(repo, instance.root / "local")
    towline = instance.up()
    towline.configure(fetch_seconds=0.1)
    towline.add_project(local)
    latest = commit(repo, {"colleague.txt": "x"})
    until(lambda: git(local, "rev-parse", "origin/main") == latest)
    assert paths(towline, towline.work_on("cp colleague.txt copy")) == ["copy"]


def test_a_hanging_fetch_holds_up_only_the_ticket_that_needs_it(instance, repo):
    slow = clone(repo, instance.root / "slow")
    git(repo, "branch", "unfetched")
    gate = f"until [ -e {instance.root}/go ]; do sleep 0.02; done; git upload-pack"
    git(slow, "config", "remote.origin.uploadpack", gate)
    towline = instance.up("--no-runner")
    towline.configure(heartbeat_seconds=0.5)
    towline.start_runner()
    towline.add_project(repo)
    towline.add_project(slow, "SLOW")
    towline.add_agent("idle", "true")
    waiting, from_base = towline.add_ticket(project="SLOW"), towline.add_ticket(project="SLOW")
    towline.post(f"tickets/{waiting}/start", agent="idle", base="unfetched")
    until(lambda: "Fetching" in towline.attempt(waiting)["detail"])
    began = towline.get("runners")[0]["seen_at"]

    towline.cli("start", from_base, "--agent", "idle")
    towline.work_on("true")
    # Twice as long as it takes to be counted offline.
    until(lambda: towline.get("runners")[0]["seen_at"] > began + 3 or not towline.runner_online())
    assert towline.runner_online()
    assert "Fetching" in towline.cli("ticket", "show", waiting)
    towline.release("go")
    towline.cli("wait", waiting)
