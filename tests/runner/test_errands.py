import asyncio
from types import SimpleNamespace

import pytest

from towline.protocol.tools import CallServerTool, Errand
from towline_runner.attempts.errands import Errands
from towline_runner.errors import Refusal
from towline_runner.ledger.ledger import Ledger
from towline_runner.secrets.redactor import Redactor

ERRAND = Errand(title="Deploy", chore=CallServerTool(server="a", tool="b", arguments={}))


@pytest.fixture
def heard():
    return []


@pytest.fixture
def new_runner(tmp_path, heard):
    def start():
        shop = SimpleNamespace(ledger=Ledger(tmp_path / "ledger.db"), redactor=Redactor())
        return Errands(shop, SimpleNamespace(record=SimpleNamespace(attempt="1"), say=heard.append))

    return start


async def under_way(errands):
    begun = asyncio.Event()

    async def forever():
        begun.set()
        await asyncio.Future()

    running = asyncio.create_task(errands.run("c", ERRAND, forever))
    await begun.wait()
    return running


async def never_again():
    pytest.fail("It was run a second time")


def test_an_errand_cut_short_by_a_restart_is_told_of_and_not_repeated(new_runner, heard):
    asyncio.run(under_way(new_runner()))
    asyncio.run(new_runner().run("c", ERRAND, never_again))()
    (message,) = heard
    assert "may or may not have been done" in message


def test_an_errand_that_is_called_off_wakes_nobody_even_after_a_restart(new_runner, heard):
    async def stopped():
        running = await under_way(errands := new_runner())
        errands.call_off()
        await running

    asyncio.run(stopped())
    asyncio.run(new_runner().run("c", ERRAND, never_again))()
    assert heard == []


def test_an_errands_failure_is_its_result(new_runner, heard):
    async def refuse():
        raise Refusal("no", "There is no such secret.")

    asyncio.run(new_runner().run("c", ERRAND, refuse))()
    assert heard == ["From Towline, about: Deploy\n\nIt failed: There is no such secret."]
