from collections.abc import Callable

from towline.protocol.storage import StorageDeed, StorageTended
from towline.views import View
from towline.workflows import actions
from towline.workflows.actions import RunnerName
from towline.workflows.catalog import find_workflow
from towline.workflows.kinds import Config
from towline.workflows.steps import Exit, Step, Wait


class OnRunner(Config):
    runner: RunnerName = ""


class Tended(View):
    count: int
    bytes: int


def tending[S: OnRunner](
    doing: str, deed_of: Callable[[S], StorageDeed]
) -> Callable[[Step, S], Exit | Wait]:
    def run(step: Step, settings: S) -> Exit | Wait:
        if step.memo:
            result = actions.result_of(step, StorageTended)
            return result if isinstance(result, Wait) else Exit(output=Tended.of(result))
        runner = actions.machine_of(step, settings.runner)
        setter = step.run.by or find_workflow(step.tx, step.run.workflow).owner
        # Nobody decides what is deleted on a machine that is not shared with them.
        heeded = settings if setter is None or runner.serves(setter) else type(settings)()
        return actions.hand_over(step, runner.id, deed_of(heeded), doing)

    return run
