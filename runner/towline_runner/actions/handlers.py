import asyncio

from towline.protocol import actions, storage
from towline.protocol.http import HttpRequest
from towline_runner.actions.calls import call_tool, send_request
from towline_runner.actions.commands import run_command
from towline_runner.actions.job import Job
from towline_runner.actions.storage import clean_idle, expire_old, measure_all
from towline_runner.errors import Refusal
from towline_runner.keeper.processes import end_processes
from towline_runner.orders.handlers import Conclusion, Given, Handlers

handlers = Handlers()

_CUT_OFF = "The runner was restarted in the middle of it, so it may or may not have been done."


@handlers.of(actions.Action)
async def act(given: Given, action: actions.Action) -> Conclusion:
    shop, command = given.shop, given.command.id
    job = Job(shop, given.command, action, given.find_attempt)
    if shop.actions.is_spent(command):
        await asyncio.to_thread(end_processes, shop.home.sessions / job.session)
        raise Refusal("cut_off", _CUT_OFF)
    result = await shop.actions.run(command, action.attempt, _do(job))
    return given.answer(actions.ActionNoted(id=command, result=result))


@handlers.of(actions.CallOffAction)
async def call_off(given: Given, order: actions.CallOffAction) -> None:
    await given.shop.actions.call_off(order.id)


async def _do(job: Job) -> actions.Result:
    match deed := job.action.deed:
        case actions.RunCommand():
            return await run_command(job, deed)
        case HttpRequest():
            return await send_request(job, deed)
        case actions.CallTool():
            return await call_tool(job, deed)
        case storage.MeasureStorage():
            return await measure_all(job)
        case storage.CleanStorage():
            return await clean_idle(job, deed)
        case storage.ExpireStorage():
            return await expire_old(job, deed)
