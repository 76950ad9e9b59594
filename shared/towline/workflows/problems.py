"""What is wrong with a workflow, and where."""

from collections.abc import Iterable
from difflib import get_close_matches

from pydantic_core import ErrorDetails

from towline.errors import Invalid
from towline.protocol.faults import fault_in
from towline.views import View
from towline.workflows.document import Document

Path = tuple[str, ...]

_NAMED = 10
_LISTED = 12
_PLAINER = {"extra_forbidden": "There is no such setting."}
_PATTERNS = {
    "^[a-z][a-z0-9_]": "A name has small letters, digits and _, and at most 40 of them.",
    "^[a-z][a-z0-9-]": "A workflow's name has small letters, digits and -, and at most 50 of them.",
}


class Problem(View):
    path: Path = ()
    """The keys that lead to it, such as nodes, review, with, persona."""
    line: int | None = None
    message: str

    @classmethod
    def of_error(cls, path: Path, error: ErrorDetails) -> Problem:
        pattern = str(error.get("ctx", {}).get("pattern"))
        message = next((says for start, says in _PATTERNS.items() if start in pattern), None)
        said = fault_in(error)
        keys = (key for key in error["loc"] if isinstance(key, str) and _is_key(key))
        return cls(path=(*path, *keys), message=message or _PLAINER.get(error["type"], f"{said}."))

    def __str__(self) -> str:
        where = [f"line {self.line}" if self.line else "", ".".join(self.path)[:200]]
        return ": ".join(filter(None, [*where, self.message]))


class Faulty(Invalid):
    code = "bad_workflow"

    def __init__(self, problems: list[Problem], document: Document | None = None) -> None:
        super().__init__("\n".join(map(str, problems[:_NAMED])))
        self.problems = problems
        self.document = document


def _is_key(step: str) -> bool:
    """Pydantic also names the member of a union that it tried."""
    return "[" not in step and step not in ("str", "float", "int", "constrained-str")


def no_such(what: str, given: str, known: Iterable[str]) -> str:
    known = list(known)
    if close := get_close_matches(given, known, n=1):
        return f'There is no {what} "{given[:60]}". Is it "{close[0]}"?'
    listed = f" There are: {', '.join(known)}." if 0 < len(known) <= _LISTED else ""
    return f'There is no {what} "{given[:60]}".{listed}'
