"""Secrets by name: in the system's keyring or, where there is none, a file only this user reads."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypedDict

from towline.protocol.presence import MAX_SECRETS
from towline_runner.errors import Refusal
from towline_runner.home import Home, write_private
from towline_runner.machine.files import locked
from towline_runner.secrets.forms import SHORTEST, squeeze

OWN = "towline:"
"""Begins the name of a value that Towline keeps for itself, which no agent or list is shown."""

MAX_VALUE_BYTES = 32 * 1024

_NAME = re.compile(r"[A-Z_][A-Z0-9_]{0,63}")


class Entry(TypedDict):
    value: str | None
    """None if the keyring has it."""
    set_at: float


def secret_name(typed: str) -> str:
    if not _NAME.fullmatch(name := typed.strip().upper()):
        raise Refusal(
            "bad_secret_name",
            "A secret's name is like a variable's, such as STRIPE_KEY: up to 64 letters, digits "
            "and underscores, with no digit first.",
        )
    return name


class SecretStore:
    """The keyring may make a caller wait, as for a person to unlock it."""

    def __init__(self, home: Home, on_read: Callable[[str, str], None] | None = None) -> None:
        """`on_read` hears of each value before its caller does."""
        self._on_read = on_read
        self._folder = home.runner
        self._index = home.runner / "secrets.json"
        self._service = f"Towline ({home.base})"

    def version(self) -> object:
        """Differs after every change, and costs one look at the disk."""
        try:
            found = self._index.stat()
        except OSError:
            return None
        return found.st_ino, found.st_mtime_ns, found.st_size

    def names(self) -> list[str]:
        return sorted(name for name in self.entries() if not name.startswith(OWN))

    def is_in_keyring(self, name: str) -> bool:
        return self.entries()[name]["value"] is None

    def get(self, name: str) -> str | None:
        if (entry := self.entries().get(name)) is None:
            return None
        if (value := entry["value"] or self._from_keyring(name)) is None:
            raise Refusal(
                "keyring_unavailable",
                f"The keyring does not give out {name}. Unlock it, or set the secret again.",
            )
        if self._on_read:
            self._on_read(name, value)
        return value

    def require(self, typed: str) -> str:
        """One of the user's secrets, never one of Towline's own."""
        if (value := self.get(name := secret_name(typed))) is None:
            raise Refusal(
                "unknown_secret",
                f"This machine has no secret {name}. Its owner can add it with "
                f"`towline secret set {name}`.",
            )
        return value

    def set(self, name: str, value: str) -> None:
        if not name.startswith(OWN):
            name = secret_name(name)
            _check(value)
        with self._editing() as entries:
            if name not in entries and len(entries) >= MAX_SECRETS:
                raise Refusal("too_many_secrets", f"A machine holds up to {MAX_SECRETS} secrets.")
            kept_here = None if self._to_keyring(name, value) else value
            entries[name] = Entry(value=kept_here, set_at=time.time())

    def remove(self, name: str) -> bool:
        with self._editing() as entries:
            entry = entries.pop(name, None)
            if entry and entry["value"] is None:
                import keyring

                with suppress(Exception):
                    keyring.delete_password(self._service, name)
        return entry is not None

    def entries(self) -> dict[str, Entry]:
        try:
            return dict(json.loads(self._index.read_bytes()))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError) as error:
            raise Refusal(
                "bad_secrets_file",
                f"{self._index} cannot be read ({type(error).__name__}). Mend or delete it.",
            ) from None

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Entry]]:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(self._folder / "secrets.lock"):
            yield (entries := self.entries())
            write_private(self._index, json.dumps(entries))

    # Each keyring back end fails in ways of its own, and one accepts values without keeping them.

    def _to_keyring(self, name: str, value: str) -> bool:
        import keyring

        with suppress(Exception):
            keyring.set_password(self._service, name, value)
        return self._from_keyring(name) == value

    def _from_keyring(self, name: str) -> str | None:
        import keyring

        with suppress(Exception):
            return keyring.get_password(self._service, name)
        return None


def _check(value: str) -> None:
    data = value.encode(errors="replace")
    if len(data) > MAX_VALUE_BYTES:
        raise Refusal("bad_secret", f"A secret holds up to {MAX_VALUE_BYTES // 1024} KB.")
    if "\0" in value or data.decode() != value:
        raise Refusal("bad_secret", "A secret is UTF-8 text. Encode other data, as with base64.")
    if len(squeeze(data)) < SHORTEST:
        raise Refusal(
            "bad_secret",
            f"A secret needs at least {SHORTEST} letters or digits. A shorter one cannot be told "
            "from ordinary text, so it could not be kept out of logs.",
        )
