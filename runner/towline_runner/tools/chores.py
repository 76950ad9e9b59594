"""What each kind of errand does. The result is in words for the agent; see `quoted`."""

from functools import partial

from towline.protocol import tools
from towline.protocol.runs import RunTests
from towline.protocol.secrets import RunWithSecrets, WriteSecretFile
from towline_runner.attempts.attempt import Attempt
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.sessions.records import AgentRecord
from towline_runner.tools.secret_chores import run_with_secrets, write_file
from towline_runner.tools.wanted import use_up
from towline_runner.workshop.lines import load_library
from towline_runner.workshop.shop import Workshop

handlers = Handlers()


@handlers.of(tools.Errand)
async def run_errand(given: Given, order: tools.Errand) -> Conclusion:
    work = partial(_do_chore, given.shop, given.attempt, order.chore)
    return await given.attempt.errands.run(given.command.id, order, work)


async def _do_chore(shop: Workshop, attempt: Attempt, chore: tools.Chore) -> str:
    worktree = await attempt.usable_worktree()
    if isinstance(chore, RunWithSecrets | WriteSecretFile):
        use_up(shop.ledger, attempt.record.id, chore)
    match chore:
        case RunTests():
            return await attempt.runs.test(worktree, chore.name)
        case RunWithSecrets():
            return await run_with_secrets(attempt.place, worktree, chore)
        case WriteSecretFile():
            return await write_file(attempt.place, worktree, chore)
        case tools.CallServerTool():
            return await _call_server_tool(shop, attempt.session.record, chore)


async def _call_server_tool(
    shop: Workshop, session: AgentRecord, call: tools.CallServerTool
) -> str:
    await load_library()
    from towline_runner.tools.proxy import Proxy

    try:
        return await Proxy(shop, session, call.server).call_allowed(call)
    finally:
        if session.launch is None:
            shop.lines.hang_up(session.id)


@handlers.of(tools.CheckServer)
async def check_server(given: Given, order: tools.CheckServer) -> Conclusion:
    await load_library()
    from towline_runner.tools import checks

    seen = await checks.check_server(given.shop, order, given.command.by)
    # To be signed out is what was asked for, and no failure of the command.
    seen.command = None if order.action == "sign_out" else given.command.id
    return given.answer(seen)
