"""What an agent may have done with secrets, which it knows by name alone."""

import json
from collections.abc import Callable
from typing import Literal

from towline.protocol.base import Model
from towline.protocol.names import Inside


class RunWithSecrets(Model):
    type: Literal["run_with_secrets"] = "run_with_secrets"
    command: str
    secrets: list[str]
    folder: Inside
    seconds: int


class WriteSecretFile(Model):
    type: Literal["write_secret_file"] = "write_secret_file"
    path: Inside
    template: str
    append: bool


class SecretName(Model):
    secret: str


class Spliced(Model):
    """A text with secrets in it, which only a runner can put together."""

    parts: list[str | SecretName]

    @classmethod
    def of(cls, text: str | Spliced) -> Spliced:
        return cls(parts=[text]) if isinstance(text, str) else text

    @property
    def secrets(self) -> list[str]:
        return [part.secret.upper() for part in self.parts if isinstance(part, SecretName)]

    def fill(self, secret: Callable[[str], str]) -> str:
        return "".join(p if isinstance(p, str) else secret(p.secret) for p in self.parts)

    def fill_json(self, secret: Callable[[str], str]) -> str:
        """For JSON, in whose strings the secrets stand."""
        return self.fill(lambda name: json.dumps(secret(name))[1:-1])

    def __str__(self) -> str:
        return self.fill(lambda name: f"{{{{secret.{name}}}}}")
