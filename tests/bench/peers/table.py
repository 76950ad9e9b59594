"""The rows of the comparison, and printing them as Markdown."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from tests.bench.figures import amount
from tests.bench.peers import floors, measures, pages, terminals
from tests.bench.peers.field import Field
from tests.bench.peers.towline import Ours


@dataclass
class Row:
    key: str
    name: str
    measure: Callable
    unit: str
    goal: float
    beside: str = ""
    """The row whose peers it is held against, when none has the feature."""

    def lead(self, ours, theirs):
        return ours / theirs if self.unit == "MB/s" else theirs / ours


# In the order of measuring: what leaves agents running comes last.
ROWS = [
    Row("cards", "Browser to cards, 100 tickets", pages.few_cards, "ms", 400),
    Row("cards-large", "Browser to cards, {large:,} tickets", pages.many_cards, "ms", 400),
    Row("board", "Board by API, {large:,} tickets", measures.board_by_api, "ms", 10),
    Row("board-size", "Size of that answer", measures.board_size, "KB", 100),
    Row("change", "A change to its card in an open board of 100", pages.change_to_card, "ms", 50),
    Row("javascript", "First-load JavaScript, gzipped", pages.first_load, "KB", 200),
    Row("create", "Create a ticket, {large:,} present", measures.create, "ms", 1.6),
    Row("launch", "Launch to first answer", measures.launch, "ms", 600),
    Row("memory", "Idle memory, all processes (PSS)", measures.idle_memory, "MiB", 97),
    Row("start", "Start to agent running, 20 files", measures.start, "ms", 44),
    Row("warm", "The same with a warm worktree", measures.warm_start, "ms", 22, beside="start"),
    Row("echo", "Terminal echo over the socket", terminals.echo, "ms", 0.6),
    Row("throughput", "Terminal throughput", terminals.throughput, "MB/s", 15),
    Row("hook", "An agent's hook", measures.hook, "ms", 30),
]
OF_THE_BARE_API = {
    "cards": "browser to a page with one title, and no script",
    "create": "a POST that makes one synced SQLite commit",
    "launch": "launch to first answer",
    "memory": "idle memory (PSS)",
    "start": "a synced commit, `git worktree add`, and the agent",
    "warm": "a synced commit, a new branch in a worktree that is there, and the agent",
    "echo": "echo of a terminal that it holds itself",
    "throughput": "that terminal's throughput",
}


def report(folder, peers=(), keys=(), large=10_000):
    """Without peers, it is Towline against its goals and the floors."""
    ours, bare = Ours(folder / "towline"), floors.BareApi(folder / "bare")
    field, measured = Field([ours, *peers, bare], large, bare), {}
    chosen = [row for row in ROWS if row.key in keys or not keys]
    names = [product.name for product in (ours, *peers)]
    _heading("Measure", *names, "Goal", *["Ratio to the best peer"] * bool(peers))
    try:
        for row in chosen:
            figures = measured[row.key] = row.measure(field)
            rivals = measured.get(row.beside, figures)
            _line(row.name.format(large=large), *_cells(row, ours, peers, figures, rivals))
    finally:
        field.stop()
    _heading("Floor", "")
    _line("Starting a bare Python", amount(floors.python_start(), "ms"))
    for row in chosen:
        if floor := OF_THE_BARE_API.get(row.key):
            _line(f"Bare FastAPI and uvicorn: {floor}", amount(measured[row.key][bare], row.unit))
    if "echo" in measured:
        apart = amount(measured["echo"][terminals.APART], "ms")
        _line("Its echo when a second Python reads the output, and only passes it on", apart)
    if "memory" in measured:
        libraries = amount(floors.libraries_mib(bare), "MiB")
        _line("Its memory with a Python that only imports the runner's libraries", libraries)
    print("\nMedians of samples that were taken in turns. Those in bold miss their goal.")
    if peers:
        print("A ratio above 1 is in Towline's favour.")
    print(f"Load average: {os.getloadavg()[1]:.1f}.\n")
    for product in (ours, *peers) if peers else ():
        print(f"- **{product.name}.** {' '.join(product.notes)}")


def _cells(row, ours, peers, figures, rivals):
    own = amount(figures[ours], row.unit)
    yield own if row.lead(figures[ours], row.goal) >= 1 else f"**{own}**"
    yield from (amount(figures[peer], row.unit) if peer in figures else "none" for peer in peers)
    yield f"{row.goal} {row.unit}"
    if peers:
        leads = [row.lead(figures[ours], rivals[peer]) for peer in peers if peer in rivals]
        yield amount(min(leads), "").strip() if leads else ""


def _heading(*cells):
    print()
    _line(*cells)
    print("|---" * len(cells) + "|")


def _line(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)
