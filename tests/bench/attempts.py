"""Start in a large repository, diff and merge."""

import statistics

from tests.bench.figures import figure, median_ms
from tests.bench.peers.field import Field, repository_of
from tests.bench.peers.measures import start
from tests.bench.peers.towline import Ours
from tests.support.waiting import until


def diff_and_merge(towline, files, times):
    project = f"F{files}"
    towline.add_project(repository_of(files, towline.root / project), project)
    agent = towline.add_agent("dater", 'date > "$TOWLINE_TICKET.txt"')
    diffs, merges = [], []
    for _ in range(times):
        towline.post(f"tickets/{(key := towline.add_ticket(project=project))}/start", agent=agent)
        until(lambda k=key: towline.attempt(k)["stat"]["files"])
        diffs.append(median_ms(lambda k=key: towline.cli("diff", k), 1))
        merges.append(median_ms(lambda k=key: towline.cli("merge", k), 1))
    figure(f"`towline diff`, {files:,} files", statistics.median(diffs), "ms")
    figure(f"`towline merge`, {files:,} files", statistics.median(merges), "ms")


def large_start(folder, files=20_000):
    field = Field([ours := Ours(folder)], large=0)
    try:
        name = f"Start to agent running, {files:,} files"
        figure(name, start(field, files, rounds=3)[ours], "ms")
        figure(f"{name}, warm worktree", start(field, files, rounds=5, warm=True)[ours], "ms", 22)
    finally:
        field.stop()
