"""Start, diff and merge, with a stand-in agent."""

import json
import statistics
import time
from pathlib import Path

from tests.bench.figures import Http, figure, median_ms
from tests.support.repos import make_repository
from tests.support.waiting import until


def start_diff_merge(towline, files, times, start_goal=None):
    project = f"F{files}"
    tree = {f"src/{n % 100}/{n}.txt": f"line of file {n}\n" * 40 for n in range(files)}
    towline.add_project(make_repository(towline.root / project, tree), project)
    # The agent's first act is to stamp the time.
    command = ["sh", "-c", 'date +%s.%N > "$TOWLINE_TICKET.txt"']
    (towline.home / "agents/stamp.toml").write_text(f"command = {json.dumps(command)}")
    http, starts, diffs, merges = Http(towline), [], [], []
    for _ in range(times):
        key = json.loads(http.create(project))["key"]
        began = time.time()
        http("POST", f"tickets/{key}/start", {"agent": "stamp"})
        # Asking the server meanwhile would take a core from it.
        stamp = until(lambda k=key: _stamp(towline, k))
        starts.append((stamp - began) * 1000)
        until(lambda k=key: towline.attempt(k)["stat"]["files"])
        diffs.append(median_ms(lambda k=key: towline.cli("diff", k), 1))
        merges.append(median_ms(lambda k=key: towline.cli("merge", k), 1))
    figure(f"Start to agent running, {files:,} files", statistics.median(starts), "ms", start_goal)
    figure(f"`towline diff`, {files:,} files", statistics.median(diffs), "ms")
    figure(f"`towline merge`, {files:,} files", statistics.median(merges), "ms")


def warm_start(towline, files, times):
    """In the project that `start_diff_merge` has made."""
    project, http, starts, used = f"F{files}", Http(towline), [], set()
    towline.cli("project", "set", project, "warm_worktree=true")

    def ready():
        states = towline.get("runners")[0]["warm"]
        paths = {warm["path"] for warm in states if warm["project"] == project}
        return next(iter(paths - used - {None}), None)

    for _ in range(times):
        used.add(path := until(ready, timeout=120))
        key = json.loads(http.create(project))["key"]
        stamp, began = Path(path, f"{key}.txt"), time.time()
        http("POST", f"tickets/{key}/start", {"agent": "stamp"})
        starts.append((float(until(lambda s=stamp: s.exists() and s.read_text())) - began) * 1000)
    towline.cli("project", "set", project, "warm_worktree=false")
    until(lambda: not towline.get("runners")[0]["warm"], timeout=120)
    name = f"Start to agent running, {files:,} files, warm worktree"
    figure(name, statistics.median(starts), "ms", 22)


def _stamp(towline, key):
    stamps = (path.read_text() for path in towline.home.glob(f"worktrees/{key}-*/{key}.txt"))
    return next((float(text) for text in stamps if text), None)
