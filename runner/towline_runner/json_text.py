"""Reads JSON that someone else wrote."""

import json
from typing import Any

MAX_DEPTH = 500
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"


def parse_json(text: str) -> Any:
    """`json` alone reads values that are too deep for it to write, or for Python to show."""
    try:
        data = json.loads(text)
    except RecursionError as error:
        raise ValueError(_TOO_DEEP) from error
    level = [data]
    for _ in range(MAX_DEPTH):
        mappings = [one.values() for one in level if type(one) is dict]
        groups = mappings + [one for one in level if type(one) is list]
        if not (level := [one for group in groups for one in group]):
            return data
    raise ValueError(_TOO_DEEP)
