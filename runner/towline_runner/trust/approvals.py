"""`approvals.json`: what agents may do unasked in each repository, by its owner's word."""

import json
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.home import Home, write_private


class Approvals:
    def __init__(self, home: Home) -> None:
        self._file = home.base / "approvals.json"

    def of(self, repository: Path) -> list[str]:
        """A file that cannot be read approves nothing."""
        try:
            return self.all().get(str(repository), [])
        except Refusal:
            return []

    def all(self) -> dict[str, list[str]]:
        try:
            kept = json.loads(self._file.read_bytes())
            return {repository: [*rules] for repository, rules in kept.items()}
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError, AttributeError) as error:
            message = f"{self._file} cannot be read: {error}. Mend or delete it."
            raise Refusal("bad_approvals_file", message) from error

    def add(self, repository: Path, rule: str) -> None:
        self.keep(repository, [*dict.fromkeys([*self.of(repository), rule])])

    def move(self, old: Path, new: Path) -> None:
        if rules := self.of(old):
            self.keep(new, [*dict.fromkeys([*self.of(new), *rules])])
            self.keep(old, [])

    def keep(self, repository: Path, rules: list[str]) -> None:
        kept = self.all() | {str(repository): rules}
        write_private(self._file, json.dumps({k: v for k, v in kept.items() if v}, indent=2))
