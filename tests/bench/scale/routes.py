"""Routes, tools and tasks, in this process: the fuzz tests' tour, taken on a team with a past."""

import gc
import json
import statistics
import time
from contextlib import closing, contextmanager
from unittest.mock import patch

from tests.bench.scale.costs import Cost, Costs
from tests.bench.scale.team import WORDS
from tests.fuzz.tour import Tourist, take_tour
from tests.fuzz.world import World
from tests.support.counting import CountingTable
from tests.support.crew import Crew
from tests.support.index import forget_the_index
from tests.support.plane import Client, Team
from tests.support.workflows import install, later, node, run
from towline.accounts.teams import HOME_TEAM
from towline.tickets.search import Search, search_tickets
from towline.tools.catalog import TOOLS
from towline_functions.tick import run as tick

_REPEATS = 3
_FILTERS = "", f"q={WORDS[0]}", f"q={WORDS[3000]}", "q=APP-4321", "label=bug&stage=todo"
WIDE_READS = (
    *(f"search?{place}{wanted}" for place in ("", "project=APP&") for wanted in _FILTERS),
    *(
        f"projects/APP/{form}?{wanted}"
        for form in ("tickets", "ticket-lines", "graph")
        for wanted in (*_FILTERS, "parent=APP-46")
    ),
    "projects/APP/usage?days=365",
    "documents?project=APP",
    "documents?project=APP&deleted=true",
    f"documents?project=APP&q={WORDS[3000]}",
    "events",
    "events?ticket=APP-1",
    "events?project=P1",
    "events?event=ticket.commented",
    "events?project=P1&event=attempt",
    "workflows",
    "workflows/ask/runs",
    "workflows/thank/runs",
)
"""The tour asks for what it has made. These ask about the past."""


class Metered(World):
    def __init__(self, folder):
        super().__init__(folder)
        self.clock.now = time.time()
        self.table = self.services.table._table = CountingTable(folder / "towline.db")
        self.app, self.costs, self.is_by_address = self._metering, Costs(), False

    @contextmanager
    def measuring(self, samples):
        rows, began = self.table.rows_read, time.perf_counter()
        yield
        samples.append(Cost((time.perf_counter() - began) * 1000, self.table.rows_read - rows))

    async def _metering(self, scope, receive, send):
        """A read is made several times, and its median counts."""
        request, samples, answer = await receive(), [], []

        async def keep(message):
            answer.append(message)

        for _ in range(_REPEATS if scope["method"] == "GET" else 1):
            answer.clear()
            with self.measuring(samples):
                await self._api(routed := dict(scope), _once(request, receive), keep)
        if answer[0]["status"] < 300:
            size = sum(len(message.get("body", b"")) for message in answer)
            cost = statistics.median_low(samples)._replace(size=size)
            self.costs.note(self._name(routed, request), cost)
        for message in answer:
            await send(message)

    def _name(self, scope, request):
        if scope["path"] == "/api/mcp":
            return f"tool {json.loads(request['body'])['params']['name']}"
        if self.is_by_address:
            return f"GET {scope['path']}?{scope['query_string'].decode()}".rstrip("?")
        path = scope["route"].path_format if "route" in scope else scope["path"]
        return f"{scope['method']} {path}"

    def tick(self):
        def on_timer(services, key, carry_out=tick.on_timer):
            if row := self._table.get(key):
                with self.measuring(samples := []):
                    carry_out(services, key)
                self.costs.note(f"task {json.loads(row.body)['event']}", *samples)

        with patch.object(tick, "on_timer", on_timer):
            super().tick()


def _once(request, then):
    waiting = [request]

    async def receive():
        return waiting.pop() if waiting else await then()

    return receive


def measure(folder, is_filled=True):
    """The folder is that of a server that is not running. The tour leaves its traces there."""
    gc.freeze()  # As the server does, or one call in hundreds would be timed with a collection.
    with Metered(folder).watched() as world, closing(world.table):
        world.tick()
        world.costs.clear()
        if is_filled:
            _read_widely(world)
        take_tour(world, HOME_TEAM, HOME_TEAM)
        _automate(Team(world, HOME_TEAM))
        world.tick()
        with world.measuring(samples := []):
            tick.sweep(world.services)
        world.costs.note("task sweep, with nothing due", *samples)
        assert not (verdict := world.verdict()), verdict
        paths = Client(world, "").read("openapi.json")["paths"]
    world.costs.expected = {
        "routes": {f"{method.upper()} {path}" for path in paths for method in paths[path]},
        "tools": {f"tool {tool.name}" for tool in TOOLS},
    }
    return world.costs


def _read_widely(world):
    team = Team(world, HOME_TEAM)
    for name, words in {"a key": "APP-4321", "a common word": WORDS[9]}.items():
        forget_the_index()
        with world.measuring(samples := []):
            search_tickets(team.store, Search(q=words, project="APP"))
        world.costs.note(f"the first search after a launch, for {name}", *samples)
    forget_the_index()
    with world.measuring(samples := []):
        search_tickets(team.store, Search(q=WORDS[9]))
    world.costs.note("the first search after a launch, in all projects", *samples)
    world.is_by_address = True
    Tourist(team).read(*WIDE_READS)
    world.is_by_address = False
    team.delete(f"runners/{team.runner.id}").raise_for_status()


def _automate(team):
    """What the tour leaves out: an agent's step in a workflow, and auto-start."""
    install(team, "judge", judge=node("agent.step", prompt="Judge it", outcomes={"fine": "It is"}))
    crew, key = Crew(team), team.started(status="idle")[0]
    run(team, "APP.judge", ticket=key)
    crew.step("fine")
    team.patch("projects/APP", json={"auto_start": True}).raise_for_status()
    later(team, 20)
    team.add_ticket()
    later(team, 5)
