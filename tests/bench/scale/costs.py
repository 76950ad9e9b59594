"""What each call has cost, and the tables that compare two sizes."""

from typing import NamedTuple

SHOWN = 25
_NOISE_MS = 5


class Cost(NamedTuple):
    ms: float
    rows: int | None = None
    """Read from the table."""
    size: int | None = None
    """Of the answer."""


class Costs(dict):
    """By name. Of several calls, the highest figures count."""

    def __init__(self):
        self.expected = {}

    def note(self, name, cost):
        known = self.get(name, cost)
        self[name] = Cost(*(new and max(old, new) for old, new in zip(known, cost, strict=True)))


def compare(usual, large):
    for kind, names in large.expected.items():
        missing = sorted(names - large.keys())
        print(f"\nTimed {len(names) - len(missing)} of {len(names)} {kind}.", end=" ")
        print(f"No call for: {', '.join(missing)}." if missing else "")
    names = [name for name in large if name in usual]
    times = sorted(large[name].ms for name in names)
    print(f"\nAt the large size, half take under {times[len(times) // 2]:,.1f} ms,", end=" ")
    print(f"and nine in ten under {times[len(times) * 9 // 10]:,.1f} ms.")
    orders = {
        "The slowest": lambda name: large[name].ms,
        "Those whose time grows most": lambda name: large[name].ms / (usual[name].ms + _NOISE_MS),
        "Those that read more rows": lambda name: (large[name].rows or 0) - (usual[name].rows or 0),
    }
    tables = {
        title: sorted(filter(order, names), key=order, reverse=True)[:SHOWN]
        for title, order in orders.items()
    }
    tables["Searches"] = [name for name in names if "search" in name or "documents?" in name]
    for title, shown in tables.items():
        if shown:
            print(f"\n| {title} | Usual | Large |\n|---|---|---|")
            for name in shown:
                print(f"| `{name}` | {_cell(usual[name])} | {_cell(large[name])} |", flush=True)


def _cell(cost):
    rows, size = cost.rows and f"{cost.rows:,} rows", cost.size and f"{cost.size / 1000:,.1f} KB"
    return ", ".join(filter(None, (f"{cost.ms:,.1f} ms", rows, size)))
