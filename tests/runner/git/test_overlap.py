from tests.runner.git.helpers import contents, shelf_of
from tests.support.repos import commit, write_files
from towline_runner.errors import Refusal
from towline_runner.git.update import update_from_base
from towline_runner.review import footprints
from towline_runner.review.footprints import InFlight, Survey

AREAS = """
[[area]]
name = "schema"
paths = ["db/**/*.sql"]
exclusive = true
[[area]]
name = "source"
paths = ["docs/", "sr*"]
"""


def in_flight(worktree, files, ticket=None):
    write_files(worktree.path, files)
    (shelf := shelf_of(worktree)).read()
    return InFlight(worktree.name, ticket or worktree.name, shelf)


def lines(first="1", last="9"):
    return f"{first}\n2\n3\n4\n5\n6\n7\n8\n{last}\n"


def test_only_real_conflicts_count_and_rivals_are_not_compared(repository, start):
    commit(repository, {"n.txt": lines(), ".towline/project.toml": AREAS})
    attempts = [
        in_flight(start(repository), {"n.txt": lines("one"), "db/a/1.sql": "x\n"}),
        in_flight(start(repository), {"n.txt": lines("uno"), "src/d.txt": "x\n"}),
        in_flight(start(repository), {"n.txt": lines(last="nine"), "db": "a file\n"}),
        in_flight(start(repository), {"n.txt": lines("eins")}, ticket="APP-1"),
    ]
    before = contents(repository / ".git")
    found = Survey().round(attempts)

    assert found["APP-1"].conflicts == {"APP-2": ["n.txt"], "APP-3": ["db"]}
    assert found["APP-2"].conflicts == {"APP-1": ["n.txt"], "APP-4": ["n.txt"]}
    areas = [[(area.name, area.exclusive) for area in one.areas] for one in found.values()]
    assert areas == [[("schema", True)], [("source", False)], [], []]
    assert contents(repository / ".git") == before


def test_a_conflict_with_the_base_is_not_blamed_on_an_attempt_that_has_the_base(repository, start):
    behind, current, survey = start(repository), start(repository), Survey()
    attempts = [in_flight(behind, {"a.txt": "ours\n", "same.txt": "x\n"})]
    assert survey.round(attempts)["APP-1"].base_conflicts == []
    commit(repository, {"a.txt": "theirs\n"})
    update_from_base(current, keep_conflicts=False)
    found = survey.round([*attempts, in_flight(current, {"same.txt": "x\n"})])["APP-1"]
    assert (found.base_conflicts, found.conflicts) == (["a.txt"], {})


def test_a_trial_that_has_failed_is_made_again(repository, start, monkeypatch):
    def unrelated(*_):
        raise Refusal("git_failed", "The shallow clone has yet to be deepened.")

    attempts, survey = [in_flight(start(repository), {"a.txt": "ours\n"})], Survey()
    commit(repository, {"a.txt": "theirs\n"})
    with monkeypatch.context() as at_first:
        at_first.setattr(footprints, "conflicts_with_base", unrelated)
        assert survey.round(attempts)["APP-1"].base_conflicts == []
    assert survey.round(attempts)["APP-1"].base_conflicts == ["a.txt"]


def test_a_round_is_bounded_and_only_what_has_changed_is_tried_again(
    repository, start, monkeypatch
):
    tried, between = [], footprints.conflicts_between
    monkeypatch.setattr(footprints, "TRIALS_PER_ROUND", 6)
    monkeypatch.setattr(
        footprints, "conflicts_between", lambda *two: tried.append(two) or between(*two)
    )
    worktrees, survey = [start(repository) for _ in range(5)], Survey()
    attempts = [in_flight(worktree, {"a.txt": worktree.name}) for worktree in worktrees]
    for _ in range(4):
        before = len(tried)
        found = survey.round(attempts)
        assert len(tried) - before <= 6
    assert not survey.is_behind
    assert (len(tried), {len(one.conflicts) for one in found.values()}) == (10, {4})

    in_flight(worktrees[0], {"a.txt": "again"})
    assert survey.round(attempts) == found
    assert len(tried) == 14
