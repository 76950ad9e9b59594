"""Brings the base into an attempt. Rules resolve what they can, and the agent is told the rest."""

import asyncio
from collections.abc import Callable
from functools import partial

from towline.protocol import commands
from towline.protocol.review import ConflictsLeft
from towline.protocol.tools import quoted
from towline_runner.attempts.attempt import Attempt
from towline_runner.attempts.patience import Waiter
from towline_runner.attempts.regenerating import regeneration_rules
from towline_runner.errors import Refusal
from towline_runner.git.cli import Git, refusal_naming
from towline_runner.git.colleagues import Pushes
from towline_runner.git.conflicts import hunks_of, merged_since
from towline_runner.git.leftovers import conflicts_with
from towline_runner.git.rebase import abort_update, continue_update, rebase_onto_base
from towline_runner.git.unfinished import unfinished_kind
from towline_runner.git.update import update_from_base, with_base
from towline_runner.git.worktree import Worktree
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.project.file import Regenerate
from towline_runner.secrets.cutting import clean

handlers = Handlers()

_HUNKS_CHARACTERS = 8000
_BRIEF_CHARACTERS = 30_000
_FILES_NAMED = 50


@handlers.of(commands.Update)
async def update(given: Given, order: commands.Update) -> Conclusion | None:
    attempt, keep = given.attempt, order.keep_conflicts or order.hand_conflicts_to_agent
    async with attempt.in_worktree:
        worktree = await attempt.quiet_worktree()
        if order.new_base:
            worktree = await asyncio.to_thread(with_base, worktree, order.new_base)
            with given.shop.ledger.transaction():
                attempt.adopt(worktree)
        if order.step == "abort":
            await attempt.checkpoints.secure()
        elif order.step == "rebase":
            await attempt.checkpoints.note_edits()
    try:
        conflicts = await bring_in(attempt, given.waiter(), order.step, keep_conflicts=keep)
    finally:
        async with attempt.in_worktree:
            await attempt.keep_changes_current(with_ci=True)
    if not conflicts:
        return None
    rules, failure = await _rules(attempt), attempt.regeneration.failure
    brief = clean(
        await asyncio.to_thread(_brief, worktree, conflicts, rules, failure), _BRIEF_CHARACTERS
    )
    if order.hand_conflicts_to_agent:
        await attempt.wake()
        return partial(attempt.session.say, brief)
    attempt.report(ConflictsLeft(command=given.command.id, brief=brief))
    kind = unfinished_kind(Git(worktree.path)) or "merge"
    advice = "Resolve them and continue, hand them to the agent, or abort."
    raise _with_cause(
        refusal_naming("conflict", f"The {kind} has stopped at conflicts in", conflicts, advice),
        failure,
    )


async def bring_in(
    attempt: Attempt, waiter: Waiter, step: commands.UpdateStep, *, keep_conflicts: bool
) -> list[str]:
    """Returns the files whose conflicts are left in the worktree."""
    worktree, regeneration = attempt.worktree, attempt.regeneration

    async def in_git(work: Callable[[Worktree], list[str] | None]) -> list[str]:
        async with attempt.in_worktree:
            return await asyncio.to_thread(work, worktree) or []

    if step == "abort":
        return await in_git(abort_update)
    rules, stopped = await _rules(attempt), unfinished_kind(Git(worktree.path))
    generated = partial(_is_generated, rules)
    if not stopped:
        regeneration.forget()
    elif await finish_generating(attempt, waiter) and stopped == "rebase":
        step = "continue"
    is_rebase = step == "rebase" or stopped == "rebase"
    merge = partial(update_from_base, keep_conflicts=keep_conflicts, generated=generated)
    left = await in_git(
        continue_update if step == "continue" else rebase_onto_base if is_rebase else merge
    )
    may_stay = keep_conflicts or is_rebase or step == "continue"
    try:
        while any(map(generated, left)) and await regeneration.catch_up(
            worktree, waiter, others_are_open=not all(map(generated, left))
        ):
            left = await in_git(continue_update if is_rebase else merge)
    finally:
        if left and not may_stay:
            async with attempt.in_worktree:
                await attempt.checkpoints.secure()
            await in_git(abort_update)
    if left and not may_stay:
        raise _with_cause(conflicts_with(worktree.base, left), regeneration.failure)
    return left


async def finish_generating(attempt: Attempt, waiter: Waiter) -> bool:
    """Before the files of an unfinished merge are taken as they are."""
    if attempt.preparation.is_bare or not unfinished_kind(Git(attempt.worktree.path)):
        return False
    return await attempt.regeneration.catch_up(await attempt.quiet_worktree(), waiter)


async def _rules(attempt: Attempt) -> list[Regenerate]:
    """No command runs in the worktree of a locked-down session."""
    if attempt.preparation.is_bare:
        return []
    return await asyncio.to_thread(regeneration_rules, attempt.worktree)


def _is_generated(rules: list[Regenerate], path: str) -> bool:
    return any(rule.covers(path) for rule in rules)


def _with_cause(refusal: Refusal, failure: str) -> Refusal:
    refusal.message += f"\nA generated file could not be made again:\n{failure}" if failure else ""
    return refusal


def _brief(worktree: Worktree, files: list[str], rules: list[Regenerate], failure: str) -> str:
    git, pushes = Git(worktree.path), Pushes.read(worktree)
    is_rebase = unfinished_kind(git) == "rebase"
    generated = [path for path in files if _is_generated(rules, path) and not failure]
    by_hand = [path for path in files if path not in generated] or files
    is_push = git.resolve("MERGE_HEAD") == [pushes.conflicting]
    source = f"what someone else pushed to {pushes.branch}" if is_push else worktree.base
    keep_both = "Edit each file to keep the intent of both sides, and remove the conflict markers."
    if is_rebase:
        what = f"Rebasing this branch onto {source} has stopped at conflicts in:"
        how = (
            "Then `git add` them and run `GIT_EDITOR=true git rebase --continue`, and do the same "
            "for any later conflict, until the rebase is done. Do not abort it, and skip no commit."
        )
    else:
        what = f"Merging {source} into this branch left conflicts in:"
        how = "Do not abort the merge, and do not commit it: Towline does."
    parts = [what, _listed(by_hand), f"{keep_both} {how}"]
    if generated and is_rebase:
        scripts = "\n".join(rule.run for rule in rules if any(map(rule.covers, generated)))
        parts += ["These are generated. Take the base's side of them:", _listed(generated)]
        parts.append(quoted("Make them again with the project's command for that.", scripts))
    elif generated:
        parts += ["Leave these as they are. Towline generates them again:", _listed(generated)]
    evidence = {
        "A generated file could not be made again. This is the output.": failure,
        "This is the list of the newest commits that are coming in.": "\n".join(merged_since(git)),
        "This is the text of the conflicts.": hunks_of(git, by_hand, _HUNKS_CHARACTERS),
    }
    return "\n\n".join([*parts, *(quoted(about, text) for about, text in evidence.items() if text)])


def _listed(files: list[str]) -> str:
    more = f"\n- and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
    return "\n".join(f"- {path!r}" for path in files[:_FILES_NAMED]) + more
