"""The runner's own checks, against a server that passes on whatever it likes."""

import asyncio
import json

import pytest

from towline.protocol.terminals import FromViewer, OpenTerminal
from towline_runner.home import Home
from towline_runner.keeper.client import KeeperClient
from towline_runner.ledger.ledger import Ledger
from towline_runner.machine.settings import create_settings, read_settings, set_sharing
from towline_runner.terminals.visits import Visits
from towline_runner.workshop.shop import Workshop


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path)
    home.create()
    create_settings(home)
    return home


def answers(home, user, then=None):
    """The kinds of frame that a viewer gets: the first, and the one after `then` is done."""

    async def visit():
        async with asyncio.TaskGroup() as tasks:
            ledger, keeper = Ledger(home.runner / "ledger.db"), KeeperClient(home.logs / "keeper")
            visits = Visits(Workshop(home, ledger, keeper, tasks, "owner"), lambda: 0)
            sent = asyncio.Queue()
            visits.relay = sent.put
            request = OpenTerminal(session="one", direct=user != "owner")
            visits.hear(FromViewer(viewer="page", user=user, frame=request))
            frames = [await sent.get()]
            if then:
                then()
                frames.append(await sent.get())
            visits.hear(FromViewer(viewer="page", user=None, frame=None))
        return [json.loads(text)["frame"] for text in frames]

    return [frame.get("failure", {}).get("code", frame["type"]) for frame in asyncio.run(visit())]


def test_a_teammate_watches_only_while_the_machine_is_shared_and_never_by_the_door(home):
    assert answers(home, "teammate") == ["runner_private"]
    set_sharing(home, "teammate", shared=True)
    assert answers(home, "teammate", lambda: set_sharing(home, "teammate", shared=False)) == [
        "output",
        "runner_private",
    ]


def test_sharing_a_machine_does_not_share_its_shells(home):
    (home.sessions / "one/1").mkdir(parents=True)
    (home.sessions / "one/1/is-a-shell").touch()
    set_sharing(home, "teammate", shared=True)
    assert answers(home, "teammate") == ["shells_not_allowed"]
    assert answers(home, "owner") == ["output"]


def test_a_hosted_server_gets_no_shells_unasked(home):
    hosted = home.for_server("https://towline.example")
    hosted.create()
    create_settings(hosted)
    assert read_settings(hosted).shells == "nobody"
