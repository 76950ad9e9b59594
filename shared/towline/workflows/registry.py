"""Finds a kind of node by its name: a file under `nodes/`, or an integration's."""

import importlib
import inspect
import pkgutil
import sys
from functools import cache
from typing import Any

from towline.errors import Invalid
from towline.workflows import nodes
from towline.workflows.kinds import Kind
from towline.workflows.problems import no_such


def find_kind(name: str) -> Kind[Any]:
    """Each is imported when first needed."""
    if module := _modules().get(name):
        kind: Kind[Any] = importlib.import_module(module).KIND
        return kind
    from towline.workflows.operations import kinds_beside

    if name not in (others := kinds_beside(name)):
        raise Invalid(no_such("kind of node", name, others or _modules()))
    return others[name]


def kind_names() -> list[str]:
    return list(_modules())


def help_of(name: str) -> tuple[str, str]:
    """The heading of its group, and what it does."""
    find_kind(name)
    module = _modules()[name]
    group, own = (inspect.getdoc(sys.modules[m]) for m in (module.rpartition(".")[0], module))
    return group or "", own or ""


@cache
def _modules() -> dict[str, str]:
    """A module whose name begins with _ holds what the others of its group share."""
    return {
        f"{group.name}.{one.name.rstrip('_')}": f"{nodes.__name__}.{group.name}.{one.name}"
        for group in pkgutil.iter_modules(nodes.__path__)
        for one in pkgutil.iter_modules([f"{nodes.__path__[0]}/{group.name}"])
        if not one.name.startswith("_")
    }
