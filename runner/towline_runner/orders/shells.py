"""Opens and closes a shell beside an attempt's agent."""

from towline.protocol.commands import OpenShell, StopSide
from towline_runner.orders.handlers import Conclusion, Given, Handlers
from towline_runner.sessions.shells import check_shells, shell_line, shell_mark

handlers = Handlers()


@handlers.of(OpenShell)
async def open_shell(given: Given, order: OpenShell) -> Conclusion:
    attempt = given.attempt
    check_shells(given.shop, given.command.by)
    # A merge or an abandon that is under way ends first, so that no shell outlives its worktree.
    async with attempt.commands:
        worktree = await attempt.usable_worktree()

    def launch() -> None:
        shell = attempt.sides.open(order.session, "shell", order.title, worktree)
        shell.launch(shell_line(worktree))
        shell_mark(given.shop, order.session).touch()

    return launch


@handlers.of(StopSide)
async def stop_side(given: Given, order: StopSide) -> None:
    sides = given.attempt.sides
    await (sides.close if order.close else sides.stop)(order.session)
