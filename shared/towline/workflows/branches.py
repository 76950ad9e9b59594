"""How a run's branches part and join, and which is looked at next."""

from towline.protocol.base import Failure
from towline.store.transaction import Transaction
from towline.workflows.failures import report_failure
from towline.workflows.records import read_document
from towline.workflows.registry import find_kind
from towline.workflows.runs import Branch, Run, call_off

MAX_STEPS = 10_000
MAX_BRANCHES = 50

_HELD = "Waiting for the other branches"


def go_on(tx: Transaction, run: Run, targets: list[str]) -> None:
    nodes = read_document(tx, run.graph).nodes
    for target in targets:
        is_there = any(one.node == target and one.state == "live" for one in run.branches)
        if not (is_there and find_kind(nodes[target].kind).gathers):
            run.branches.append(Branch(node=target, due_at=tx.now))
    if targets and (run.steps >= MAX_STEPS or len(run.branches) > MAX_BRANCHES):
        limits = f"{MAX_STEPS:,} steps, and {MAX_BRANCHES} branches at once"
        failure = Failure(code="too_large", message=f"A run may have at most {limits}.")
        call_off(run, "failed", failure.message, tx.now)
        report_failure(tx, run, run.title, failure)


def mind_joins(tx: Transaction, run: Run) -> None:
    """A join waits for every branch that could still reach it."""
    document = read_document(tx, run.graph)
    going = [one for one in run.branches if one.state != "called_off"]
    joins = [one for one in going if find_kind(document.nodes[one.node].kind).gathers == "all"]
    others = [one for one in going if one not in joins]

    def is_held(join: Branch, by: list[Branch]) -> bool:
        upstream = document.leading_to(join.node)
        return any(one.node in upstream for one in by)

    free = [one for one in joins if one.state == "live" and not is_held(one, others)]
    # Joins that lead to each other, round a loop, would wait for ever.
    first = next((one for one in free if not is_held(one, joins)), next(iter(free), None))
    for join in joins:
        if join.state == "live":
            join.due_at, join.detail = (tx.now, "") if join is first else (None, _HELD)


def next_branch(tx: Transaction, run: Run) -> Branch | None:
    return next((b for b in run.branches if b.due_at is not None and b.due_at <= tx.now), None)
