"""Runs the project's tests as proof. The result holds for one exact version of the worktree."""

import asyncio

from towline.protocol.changes import Changes
from towline.protocol.review import ProofResult, Prove, Proved
from towline_runner.attempts.attempt import Attempt
from towline_runner.errors import Refusal
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.project.file import Ci, Command, claim_of
from towline_runner.project.reading import PROJECT_FILE, project_of, read_project
from towline_runner.runs.passes import has_passed
from towline_runner.runs.runs import result_of
from towline_runner.secrets.cutting import clean

handlers = Handlers()

# A first run may leave files behind, which a second finds as they are.
_ROUNDS = 2
_SUMMARY_CHARACTERS = 12_000
_FILES_NAMED = 20


@handlers.of(Prove)
async def prove(given: Given, order: Prove) -> Conclusion:
    attempt = given.attempt
    worktree = await attempt.usable_worktree()
    if attempt.preparation.is_undone:
        attempt.preparation.retry(worktree)
    await attempt.preparation.ended()
    if attempt.preparation.is_bare:
        raise Refusal("locked_down", "No command runs in the worktree of a locked-down session.")
    if not attempt.preparation.is_ready:
        raise Refusal("not_set_up", "The worktree is not set up.")
    changes = await _read(attempt)
    for _ in range(_ROUNDS):
        result, summary = await _test(attempt, changes, order.seconds)
        if result != "passed":
            break
        tested, changes = changes, await _read(attempt)
        if tested.version == changes.version:
            break
    else:
        result, summary = "failed", _describe_changes(tested, changes)
    summary = clean(summary, _SUMMARY_CHARACTERS)
    proved = Proved(result=result, version=changes.version, head=changes.head, summary=summary)
    return given.answer(proved)


async def _read(attempt: Attempt) -> Changes:
    read = await attempt.read_changes()
    attempt.report(read)
    return read.changes


async def _test(attempt: Attempt, changes: Changes, seconds: float) -> tuple[ProofResult, str]:
    if not changes.stat.files:
        return "empty", "There are no changes."
    worktree = attempt.worktree
    project = await asyncio.to_thread(read_project, worktree.repository, worktree.first_commit)
    if not (commands := project.commands("test") if project else []):
        return "no_tests", f"The project has no [[test]] in {PROJECT_FILE}."
    if project_of(worktree) != project:
        return "failed", f"{PROJECT_FILE} has been deleted. Bring it back."
    if project and project.ci:  # It has begun by itself, and need not run twice.
        await _until_ci_has_ended(attempt, changes)
    for command in commands:
        claim = claim_of(worktree.repository, "test", command)
        if isinstance(command, Ci) and has_passed(attempt.shop.ledger, claim, changes.tree):
            continue
        if failure := await _failure_of(attempt, command, seconds):
            return "failed", failure
    return "passed", f"Passed: {', '.join(command.name for command in commands)}."


async def _until_ci_has_ended(attempt: Attempt, changes: Changes) -> None:
    stops = attempt.patience.stopped_at
    await attempt.runs.until_tested(changes.tree)
    if attempt.patience.stopped_at != stops:
        raise Refusal("tests_stopped", "The tests were stopped.")


async def _failure_of(attempt: Attempt, command: Command, seconds: float) -> str | None:
    run = await attempt.runs.begin_test(attempt.worktree, command)
    await run.leaves("waiting")
    try:
        await asyncio.wait_for(run.ended(), seconds)
    except TimeoutError:
        await run.stop()
        return f"It took longer than {seconds:g} seconds. {result_of(run)}"
    if run.state.status == "stopped":
        raise Refusal("tests_stopped", f'The test "{command.name}" was stopped.')
    if run.state.exit_code is None:  # It never ran, which no change to the code would mend.
        raise Refusal("tests_not_run", result_of(run))
    return None if run.state.status == "passed" else result_of(run)


def _describe_changes(before: Changes, after: Changes) -> str:
    differing = {(f.path, f.id) for f in before.files} ^ {(f.path, f.id) for f in after.files}
    paths = sorted({path for path, _ in differing})[:_FILES_NAMED]
    return (
        f"The tests pass, but each run of them changes the worktree: {', '.join(paths) or 'HEAD'}. "
        "Have them leave it as it is, or add what they write to .gitignore."
    )
