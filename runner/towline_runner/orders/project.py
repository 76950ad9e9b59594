"""The commands about a repository and its project.toml: setup, runs, tests and trust."""

import asyncio
from functools import partial
from pathlib import Path

from towline.protocol.commands import InspectRepository
from towline.protocol.definitions import ReadDefinitions, WriteDefinition
from towline.protocol.reports import RepositoryInspected
from towline.protocol.runs import ControlRuns, Prepare
from towline.protocol.trust import GrantTrust, ProposeProjectFile
from towline_runner.attempts.moving import move_attempts
from towline_runner.errors import Refusal
from towline_runner.orders.definitions import read_files
from towline_runner.orders.handlers import Conclusion, Given, Handlers

handlers = Handlers()


@handlers.of(InspectRepository)
async def inspect(given: Given, order: InspectRepository) -> Conclusion:
    if not given.by_owner:
        raise Refusal("owner_only", "Only a machine's owner may add a repository on it.")
    facts = await given.repositories.inspect(order)
    if order.moved_from and facts.path not in (order.moved_from, *order.taken):
        await move_attempts(
            given.shop, given.find_attempt, Path(order.moved_from), Path(facts.path)
        )
    report_files = await read_files(given.shop, facts.path, facts.base)

    def conclude() -> None:
        given.answer(RepositoryInspected(command=given.command.id, facts=facts))()
        report_files()

    return conclude


@handlers.of(ReadDefinitions)
async def read_definitions(given: Given, order: ReadDefinitions) -> Conclusion:
    return await read_files(given.shop, order.repository, order.base)


@handlers.of(WriteDefinition)
async def write(given: Given, order: WriteDefinition) -> Conclusion:
    from towline_runner.definitions.writing import trust_written, write_definition

    if not given.by_owner:
        raise Refusal("owner_only", "Only a machine's owner may change the files there.")
    (grants := given.shop.grants()).check_repository(Path(order.repository))
    write_definition(given.shop.home, order)
    if order.text and grants.grant_from_web:
        trust_written(given.shop.home, order.kind, order.name, order.text, order.trusted_in)
    return await read_files(given.shop, order.repository, order.base)


@handlers.of(ProposeProjectFile)
async def propose_file(given: Given, order: ProposeProjectFile) -> Conclusion | None:
    from towline_runner.project.proposal import wish_for

    trust, repository = given.shop.trust, Path(order.repository)
    given.shop.grants().check_repository(repository)
    wish = await asyncio.to_thread(wish_for, repository, trust.store)
    return partial(trust.ask, wish, given.command.id) if wish else None


@handlers.of(GrantTrust)
async def grant_trust(given: Given, order: GrantTrust) -> None:
    given.shop.trust.grant_from_web(order.id, by_owner=given.by_owner)


@handlers.of(Prepare)
async def prepare(given: Given, order: Prepare) -> Conclusion:
    worktree = await given.attempt.usable_worktree()
    return partial(given.attempt.preparation.retry, worktree, skip=order.skip)


@handlers.of(ControlRuns)
async def control_runs(given: Given, order: ControlRuns) -> Conclusion:
    attempt = given.attempt
    if order.action in ("start", "restart"):
        if attempt.preparation.is_undone:
            attempt.preparation.retry(await attempt.usable_worktree())
            message = "The worktree was cleaned, and is being set up again. Try again after that."
            raise Refusal("not_set_up", message)
        if attempt.preparation.is_under_way:
            raise Refusal("not_set_up", "The worktree is still being set up.")
    async with attempt.in_worktree:
        return await attempt.runs.control(await attempt.usable_worktree(), order)
