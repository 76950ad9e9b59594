"""JSON as agents write it."""

import json
import re
from typing import Any

from towline_runner.json_text import parse_json

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_frame(text: str) -> Any:
    """JavaScript cuts an emoji in half when it shortens a text, and no half can be stored."""
    frame = parse_json(text)
    if _SURROGATE.search(text):
        return json.loads(json.dumps(frame, ensure_ascii=False).encode(errors="replace"))
    return frame
