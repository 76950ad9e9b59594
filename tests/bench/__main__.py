import sys
import tempfile
from pathlib import Path

from tests.bench import (
    attempts,
    board,
    browser,
    data,
    documents,
    flood,
    forges,
    review,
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
        browser.board(towline)
        server.create(towline)
        server.launch(towline)
        server.first_command(towline)
        server.idle_memory(towline)
        tools.calls(towline)
        attempts.start_diff_merge(towline, files=20, times=15, start_goal=44)
        attempts.start_diff_merge(towline, files=20_000, times=3)
        attempts.warm_start(towline, files=20, times=9)
        attempts.warm_start(towline, files=20_000, times=5)
    finally:
        towline.kill_everything()


PARTS = {
    "laptop": laptop,
    "board": board.report,
    "tracker": tracker.report,
    "data": data.report,
    "review": review.report,
    "sheets": sheets.report,
    "terminals": terminals.report,
    "worktrees": worktrees.report,
    "workflows": workflows.report,
    "documents": documents.report,
    "forges": forges.report,
    "cold-start": cold_start.report,
    "cost": cost.report,
}
ONLY_BY_NAME = {"flood": flood.report, "soak": soak.report}

for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        (PARTS | ONLY_BY_NAME)[name](Path(folder))
