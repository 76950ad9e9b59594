"""Imports a library without building the validators of its models, of which a request meets few.

Pydantic can put that off until first use, but has no switch for another's models.
"""

import importlib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pydantic

_LOCK = threading.Lock()


class _DeferringAdapter(pydantic.TypeAdapter[Any]):  # type: ignore[misc]  # It is final.
    def __init__(self, adapted: Any, **options: Any) -> None:
        if not isinstance(adapted, type):
            options.setdefault("config", {"defer_build": True})
        super().__init__(adapted, **options)

    def __class_getitem__(cls, _: object) -> type:
        return cls


def import_deferring(module: str, *, adapters_too: bool = False) -> None:
    with _LOCK:
        adapter, config = pydantic.TypeAdapter, pydantic.BaseModel.model_config
        pydantic.BaseModel.model_config = {**config, "defer_build": True}
        vars(pydantic)["TypeAdapter"] = _DeferringAdapter if adapters_too else adapter
        try:
            importlib.import_module(module)
        finally:
            vars(pydantic)["TypeAdapter"], pydantic.BaseModel.model_config = adapter, config


@contextmanager
def hiding(module: str) -> Iterator[None]:
    """From a library that loads it merely because it is installed."""
    is_hidden = sys.modules.setdefault(module, None) is None  # type: ignore[arg-type]
    try:
        yield
    finally:
        if is_hidden:
            del sys.modules[module]
