"""Reading only what is new, checkpoints, and what a diff gives on demand."""

import base64
import os
import tracemalloc

import pytest

from tests.runner.git.helpers import (
    changed,
    collect_garbage,
    contents,
    diverge,
    read_changes,
    refused,
    shelf_of,
    state,
    tip,
)
from tests.support.repos import commit, git, write_files, write_script
from towline.protocol.review import ReadPatches, ReadSide
from towline_runner.git import comparisons
from towline_runner.git.changes import read_diff
from towline_runner.git.checkpoints import keep_present, keep_start, rewind
from towline_runner.git.contents import answer_patches, answer_side
from towline_runner.git.merge import changed_by_hooks, merge_worktree
from towline_runner.git.rebase import abort_update, rebase_onto_base
from towline_runner.git.shelf import PASSING_VERSIONS
from towline_runner.git.update import update_from_base
from towline_runner.tools.secret_files import write_secret_file


@pytest.fixture
def shelf(worktree):
    return shelf_of(worktree)


def numbers(**replaced):
    return "".join(f"{replaced.get(f'n{n}', n)}\n" for n in range(1, 61))


def since(shelf, version):
    return {f.path: f.patch for f in read_diff(shelf, shelf.read().version.id, version).files}


def test_a_checkpoint_leaves_the_index_the_branch_and_the_stash_alone(repository, worktree, shelf):
    write_files(repository, {"a.txt": "stashed\n"})
    git(repository, "stash")
    write_files(worktree.path, {"a.txt": "staged\n", "new.txt": "new\n"})
    git(worktree.path, "add", "a.txt")
    index = repository / ".git/worktrees/APP-1/index"
    before = state(worktree.path), index.read_bytes(), git(repository, "stash", "list")
    version = keep_present(shelf)
    assert index.read_bytes() == before[1]
    assert (state(worktree.path), git(repository, "stash", "list")) == (before[0], before[2])
    collect_garbage(repository)
    assert shelf.find(version.id) == version
    assert git(repository, "show", f"{shelf.ref}:new.txt") == "new"


def test_no_checkpoint_holds_a_secret_even_one_that_was_committed(repository, worktree, shelf):
    write_secret_file(worktree.path, "key.txt", "hunter2", append=False)
    git(worktree.path, "add", "--force", "key.txt")
    keep_present(shelf)
    git(worktree.path, "commit", "-m", "Oops")
    keep_present(shelf)
    assert "key.txt" not in git(repository, "rev-list", "--objects", shelf.ref)


def test_a_reviewed_version_outlasts_the_readings_after_it(repository, worktree, shelf):
    versions = []
    for n in range(PASSING_VERSIONS + 2):
        write_files(worktree.path, {"deep/new.txt": f"{n}\n"})
        versions.append(read_changes(worktree).version)
        if n == 0:
            shelf.keep(shelf.find(versions[0]))
    collect_garbage(repository)
    assert since(shelf, versions[0]) == {"deep/new.txt": f"@@ -1 +1 @@\n-0\n+{n}\n"}
    with refused("version_gone"):
        shelf.find(versions[1])
    assert len(list(shelf.folder.iterdir())) == PASSING_VERSIONS


@pytest.mark.parametrize(
    "update", [rebase_onto_base, lambda w: update_from_base(w, keep_conflicts=False)]
)
def test_what_came_from_the_base_is_not_new_and_marks_survive_it(repository, start, update):
    commit(repository, {"n.txt": numbers()})
    worktree = start(repository)
    shelf = shelf_of(worktree)
    write_files(worktree.path, {"n.txt": numbers(n20="mine", n40="mine too")})
    reviewed, [before] = keep_present(shelf).id, read_changes(worktree).files
    commit(repository, {"n.txt": numbers(n1="one\nmore"), "foreign.txt": "x\n"})

    assert update(worktree) == []
    [after] = read_changes(worktree).files
    assert (after.marks, since(shelf, reviewed)) == (before.marks, {})
    assert after.patch != before.patch

    write_files(worktree.path, {"n.txt": numbers(n1="one\nmore", n20="mine", n40="changed")})
    [after] = read_changes(worktree).files
    assert [mark in before.marks for mark in after.marks] == [True, False]
    [patch] = since(shelf, reviewed).values()
    assert [line for line in patch.split("\n") if line[:1] in ("+", "-")] == [
        "-mine too",
        "+changed",
    ]


def test_a_second_hunk_like_a_viewed_one_is_not_taken_for_it(repository, start):
    block = "a\nb\nc\n{}\nd\ne\nf\ng\nh\n"
    commit(repository, {"n.txt": block.format("old") * 2})
    worktree = start(repository)
    write_files(worktree.path, {"n.txt": block.format("old") + block.format("new")})
    [viewed] = read_changes(worktree).files[0].marks
    write_files(worktree.path, {"n.txt": block.format("new") * 2})
    marks = read_changes(worktree).files[0].marks
    assert len({viewed, *marks}) == 3


def test_a_rewind_and_its_undoing_are_exact_and_spare_ignored_files(repository, worktree, shelf):
    start = keep_start(shelf)
    commit(worktree.path, {"first.txt": "1\n"})
    write_files(worktree.path, {"a.txt": "edited\n", ".env": "mine\n"})
    first, at_first = keep_present(shelf), (tip(worktree.path), contents(worktree.path))
    commit(repository, {"foreign.txt": "x\n"})
    update_from_base(worktree, keep_conflicts=False)
    write_files(worktree.path, {"new/second.txt": "2\n"})
    (worktree.path / "b.txt").unlink()
    second, at_second = keep_present(shelf), (tip(worktree.path), contents(worktree.path))

    rewind(shelf, second, first)
    assert (tip(worktree.path), contents(worktree.path)) == at_first
    assert changed(worktree) == ["a.txt", "first.txt"]
    rewind(shelf, keep_present(shelf), start)
    assert changed(worktree) == []
    collect_garbage(repository)
    rewind(shelf, keep_present(shelf), second)
    assert (tip(worktree.path), contents(worktree.path)) == at_second
    assert git(worktree.path, "branch", "--show-current") == worktree.branch


def test_a_rewind_overwrites_nothing_that_no_checkpoint_holds(worktree, shelf):
    write_files(worktree.path, {"a.txt": "first\n", "out.log": "first\n"})
    first = keep_present(shelf)
    write_files(worktree.path, {"a.txt": "second\n"})
    second = keep_present(shelf)
    write_files(worktree.path, {"a.txt": "typed meanwhile\n"})
    with refused("git_failed"):
        rewind(shelf, second, first)
    write_files(worktree.path, {".gitignore": "*.log\n", "out.log": "precious\n"})
    before = state(worktree.path)
    with refused("checkout_dirty"):
        rewind(shelf, keep_present(shelf), first)
    assert state(worktree.path) == before


def test_a_rewind_to_a_resolved_merge_does_not_claim_the_bases_work(repository, worktree, shelf):
    commit(repository, {"foreign.txt": "x\n"})
    diverge(repository, worktree)
    update_from_base(worktree, keep_conflicts=True)
    write_files(worktree.path, {"a.txt": "both\n"})
    resolved = keep_present(shelf)
    rewind(shelf, resolved, keep_start(shelf))
    rewind(shelf, keep_present(shelf), resolved)
    assert changed(worktree) == ["a.txt"]
    assert shelf.read().version == resolved


def test_a_merge_lands_only_the_version_that_was_approved(repository, worktree):
    def merge(version):
        options = {"message": "Land", "strategy": "squash", "timeout": 60}
        return merge_worktree(worktree, **options, secrets={}, only_versions=[version])

    write_files(worktree.path, {"a.txt": "approved\n"})
    approved, before = read_changes(worktree).version, tip(repository)
    write_files(worktree.path, {"slipped-in.txt": "x\n"})
    with refused("changed_since_review"):
        merge(approved)
    assert tip(repository) == before

    (worktree.path / "slipped-in.txt").unlink()
    commit(repository, {"foreign.txt": "x\n"})
    write_script(repository / ".git/hooks/pre-commit", "echo tidy > b.txt; git add b.txt")
    assert merge(approved) == merge(approved) == tip(repository)
    assert changed_by_hooks(worktree) == ["b.txt"]


def test_generated_files_are_told_by_name_and_by_attribute(worktree):
    attributes = "gen/** linguist-generated\nyarn.lock linguist-generated=false\n"
    files = dict.fromkeys(["gen/api.ts", "web/package-lock.json", "yarn.lock", "own.ts"], "x\n")
    write_files(worktree.path, {**files, ".gitattributes": attributes})
    generated = [file.path for file in read_changes(worktree).files if file.generated]
    assert generated == ["gen/api.ts", "web/package-lock.json"]


def test_a_huge_diff_is_counted_first_and_read_on_demand(worktree, shelf):
    """10,000 changed files, a 50 MB line and a binary."""
    picture = b"\x89PNG\r\n\x1a\n\0"
    small = {f"z/{n // 100}/{n}.txt": f"{n % 20}{'x' * 300}\n" for n in range(10_000)}
    write_files(worktree.path, {**small, "huge": b"x" * 50_000_000, "picture.png": picture})
    write_files(worktree.path, {"long": "line\n" * 100_000, "longer": "line\n" * 1_000_000})
    tracemalloc.start()
    changes = read_changes(worktree)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert changes.stat.model_dump() == {"files": 10_004, "added": 1_110_000, "removed": 0}
    assert peak < 45_000_000
    assert len(changes.model_dump_json()) < 5.5 * 1024 * 1024
    huge, long, longer, image, *rest = changes.files
    assert [f.omitted for f in (huge, long, image)] == ["too_large", "deferred", "binary"]
    assert all(file.patch or file.omitted == "deferred" for file in rest)
    late = [file for file in rest if file.omitted][-1]

    asked = ReadPatches(version=changes.version, files=[huge.id, long.id, longer.id, late.id])
    assert answer_patches(shelf, asked).patches == {
        huge.id: None,
        long.id: "@@ -0,0 +1,100000 @@\n" + "+line\n" * 100_000,
        longer.id: None,
        late.id: f"@@ -0,0 +1 @@\n+{small[late.path]}",
    }

    def side(file):
        return answer_side(
            shelf, ReadSide(version=changes.version, file=file.id, side="new"), bytes
        )

    assert side(huge).model_dump() == {"size": 50_000_000, "text": None, "image": None}
    assert side(image).image == f"data:image/png;base64,{base64.b64encode(picture).decode()}"


def test_a_version_is_compared_once_and_a_torn_note_is_made_again(worktree, shelf, monkeypatch):
    write_files(worktree.path, {"a.txt": "new\n", os.fsdecode(b"\xff.bin"): b"\0"})
    first = read_changes(worktree)
    (note,) = shelf.folder.glob("*/compared-*")
    note.write_bytes(note.read_bytes()[:40])
    assert read_changes(worktree) == first
    monkeypatch.delattr(comparisons, "compare_trees")
    assert read_changes(worktree) == first


def test_undoing_a_rewind_spares_the_files_that_it_ignores_again(worktree, shelf):
    start = keep_start(shelf)
    files = {"app/.gitignore": "data/\n*.db\n", "app/data/a": "1\n", "app/:[x].db": "2\n"}
    write_files(worktree.path, files)
    ignoring, before = keep_present(shelf), contents(worktree.path)
    rewind(shelf, ignoring, start)
    write_files(worktree.path, {"app/later.txt": "x\n"})
    rewind(shelf, keep_present(shelf), ignoring)
    assert contents(worktree.path) == before


def test_what_was_ignored_until_a_rewind_stays_out_of_the_changes(worktree, shelf):
    start = keep_start(shelf)
    files = {"app/.gitignore": "data/\n*.key\n", "app/data/a": "1\n", "app/my.key": "2\n"}
    write_files(worktree.path, files)
    for _ in range(2):
        rewind(shelf, keep_present(shelf), start)
        assert (changed(worktree), (worktree.path / "app/my.key").read_text()) == ([], "2\n")
    git(worktree.path, "add", "app/data")
    assert changed(worktree) == ["app/data/a"]


def test_markers_that_a_rewind_brings_back_are_not_merged(repository, worktree, shelf):
    diverge(repository, worktree)
    rebase_onto_base(worktree)
    stopped = keep_present(shelf)
    abort_update(worktree)
    rewind(shelf, keep_present(shelf), stopped)
    with refused("conflict"):
        merge_worktree(worktree, message="Land", strategy="squash", timeout=60, secrets={})
