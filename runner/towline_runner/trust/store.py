"""`trusted.json`, and the list of what waits to get into it. Both are read again at each use."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from towline_runner.errors import Refusal
from towline_runner.home import Home, write_private
from towline_runner.machine.files import locked
from towline_runner.trust.claims import Claim, fingerprint


class Wish(NamedTuple):
    """Claims that are put to the owner together."""

    title: str
    claims: list[Claim]
    attempt: str | None = None
    file: tuple[str, str] | None = None
    """The path and text of a proposed file, which granting the wish writes."""

    @property
    def id(self) -> str:
        return fingerprint([self.claims, self.attempt, self.file])


class TrustStore:
    def __init__(self, home: Home) -> None:
        self._file = home.base / "trusted.json"
        self._wishes = home.runner / "untrusted.json"
        self._lock = home.runner / "trust.lock"

    def trusted(self) -> list[Claim]:
        """A file that cannot be read trusts nothing."""
        try:
            return [Claim(**entry) for entry in json.loads(self._file.read_bytes())]
        except FileNotFoundError:
            return []
        except (OSError, ValueError, TypeError) as error:
            message = f"{self._file} cannot be read: {error}. Mend or delete it."
            raise Refusal("bad_trust_file", message) from error

    def untrusted(self, claims: Iterable[Claim]) -> list[Claim]:
        wanted = list(dict.fromkeys(claims))
        trusted = self.trusted() if wanted else []
        return [claim for claim in wanted if claim not in trusted]

    def grant(self, wish: Wish) -> None:
        if wish.file:
            _create(Path(wish.file[0]), wish.file[1])
        with self._editing() as trusted:
            trusted += self.untrusted(wish.claims)

    def revoke(self, claims: list[Claim]) -> None:
        with self._editing() as trusted:
            trusted[:] = [claim for claim in trusted if claim not in claims]

    def move(self, old: Path, new: Path) -> None:
        with self._editing() as trusted:
            moved = (c._replace(scope=str(new)) if c.scope == str(old) else c for c in trusted)
            trusted[:] = dict.fromkeys(moved)

    def wishes(self) -> list[Wish]:
        try:
            return [
                Wish(title, [Claim(*claim) for claim in claims], attempt, file and tuple(file))
                for title, claims, attempt, file in json.loads(self._wishes.read_bytes())
            ]
        except OSError, ValueError, TypeError:  # Whatever still waits will ask again.
            return []

    def keep_wishes(self, wishes: Iterable[Wish]) -> None:
        write_private(self._wishes, json.dumps(list(wishes)))

    @contextmanager
    def _editing(self) -> Iterator[list[Claim]]:
        self._lock.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(self._lock):
            yield (trusted := self.trusted())
            write_private(self._file, json.dumps([claim._asdict() for claim in trusted], indent=2))


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.is_file() or path.read_bytes() != text.encode():
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise Refusal("file_error", f"{path} was not written: {error.strerror}.") from error
