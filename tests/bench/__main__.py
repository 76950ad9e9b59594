import sys
import tempfile
from pathlib import Path

from tests.bench import (
    attempts,
    board,
    data,
    documents,
    flood,
    forges,
    review,
    screens,
    server,
    sheets,
    soak,
    terminals,
    tools,
    tracker,
    workflows,
    worktrees,
)
from tests.bench.figures import heading
from tests.bench.hosted import cold_start, cost
from tests.bench.peers import table
from tests.bench.scale import report as scale
from tests.support.repos import make_repository
from tests.support.towline import Towline


def laptop(folder):
    towline = Towline(folder)
    try:
        towline.up()
        for project in server.SIZES:
            towline.add_project(make_repository(towline.root / project), project)
        heading()
        server.api(towline)
        server.cli(towline)
        server.first_command(towline)
        server.idle_cpu(towline)
        tools.calls(towline)
        attempts.diff_and_merge(towline, files=20, times=15)
        attempts.diff_and_merge(towline, files=20_000, times=3)
    finally:
        towline.kill_everything()
    attempts.large_start(folder / "large")


PARTS = {
    "goals": table.report,
    "laptop": laptop,
    "board": board.report,
    "tracker": tracker.report,
    "data": data.report,
    "review": review.report,
    "screens": screens.report,
    "sheets": sheets.report,
    "terminals": terminals.report,
    "worktrees": worktrees.report,
    "workflows": workflows.report,
    "documents": documents.report,
    "forges": forges.report,
    "scale": scale.report,
    "cold-start": cold_start.report,
    "cost": cost.report,
}
ONLY_BY_NAME = {"flood": flood.report, "soak": soak.report}

for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        (PARTS | ONLY_BY_NAME)[name](Path(folder))
