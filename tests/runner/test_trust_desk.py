import asyncio
from unittest.mock import Mock

import pytest

from tests.runner.git.helpers import refused
from towline_runner.home import Home
from towline_runner.ledger.ledger import Ledger
from towline_runner.trust.claims import Claim
from towline_runner.trust.desk import TrustDesk
from towline_runner.trust.store import TrustStore

CLAIM = Claim.of("MCP servers", "docs", [("command", "npx docs-server")])


@pytest.fixture
def store(tmp_path):
    (home := Home(tmp_path)).create()
    return TrustStore(home)


def desk_of(store, tmp_path, from_web):
    tasks = Mock(create_task=lambda watcher: watcher.close())
    return TrustDesk(store, Ledger(tmp_path / "ledger.db"), tasks, lambda: from_web)


@pytest.mark.parametrize(("from_web", "by_owner"), [(False, True), (True, False)])
def test_the_server_alone_cannot_give_trust(store, tmp_path, from_web, by_owner):
    desk = desk_of(store, tmp_path, from_web)
    with refused("untrusted"):
        desk.require("Trust?", [CLAIM])
    with refused("trust_not_allowed"):
        desk.grant_from_web(store.wishes()[0].id, by_owner=by_owner)
    assert store.trusted() == []


def test_an_answer_does_not_apply_to_a_text_that_has_changed_since(store, tmp_path):
    desk, claims = desk_of(store, tmp_path, True), [CLAIM]

    async def story():
        asked = asyncio.Queue()
        waiting = asyncio.create_task(
            desk.wait(
                "Trust?",
                None,
                lambda: (claims[0], claims),
                lambda: asked.put_nowait(store.wishes()[0].id),
            )
        )
        first = await asked.get()
        claims[0] = CLAIM._replace(text="command: something else")
        second = await asked.get()
        with refused("trust_outdated"):
            desk.grant_from_web(first, by_owner=True)
        desk.grant_from_web(second, by_owner=True)
        return await waiting

    assert [asyncio.run(story())] == store.trusted() == claims
    assert store.wishes() == []
