"""What every kind of trigger needs: its settings, and whether its condition holds."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from towline.errors import Busy, TowlineError
from towline.inbox.items import DISMISS, Request
from towline.store.reader import Reader
from towline.store.transaction import Transaction
from towline.workflows.catalog import inputs_of
from towline.workflows.document import Document
from towline.workflows.expressions import Lazy, holds
from towline.workflows.failures import tell_once
from towline.workflows.records import Workflow
from towline.workflows.registry import find_kind
from towline.workflows.scope import surroundings


def settings_of(workflow: Workflow, document: Document, node: str) -> Any:
    kind, scope = find_kind(document.nodes[node].kind), {"inputs": inputs_of(workflow, document)}
    return kind.configure(kind.filled_in(document.nodes[node].settings, scope))


def is_wanted(
    reader: Reader, workflow: Workflow, document: Document, where: str, facts: Mapping[str, Any]
) -> bool:
    known = {"trigger": facts, "inputs": inputs_of(workflow, document)}
    about = facts.get("project") or workflow.project, facts.get("ticket")
    return holds(where, Lazy(lambda name: known.get(name) or surroundings(reader, *about, name)))


@contextmanager
def telling_of_faults(tx: Transaction, workflow: Workflow, node: str) -> Iterator[None]:
    """One workflow's faulty trigger holds up no other."""
    try:
        yield
    except Busy:
        raise
    except TowlineError as error:
        title = f"The trigger {node} of {workflow.id} failed"
        request = Request(
            topic="workflow", title=title, detail=str(error), choices=[DISMISS], subject=""
        )
        tell_once(tx, f"{workflow.id} trigger", request)
