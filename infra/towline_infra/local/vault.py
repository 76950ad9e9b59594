"""Encrypts stored credentials with a key file, in the place of KMS."""

import base64
import os
from pathlib import Path
from typing import TYPE_CHECKING

from towline_runner.home import write_private
from towline_runner.paths import exists

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


class KeyFileVault:
    def __init__(self, path: Path) -> None:
        if not exists(path):
            write_private(path, os.urandom(32).hex())
        self._path = path

    def seal(self, team: str, secret: str) -> str:
        nonce = os.urandom(_NONCE_BYTES)
        sealed = self._cipher().encrypt(nonce, secret.encode(), team.encode())
        return base64.b64encode(nonce + sealed).decode()

    def unseal(self, team: str, sealed: str) -> str:
        data = base64.b64decode(sealed)
        return (
            self._cipher().decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], team.encode()).decode()
        )

    def _cipher(self) -> AESGCM:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        return AESGCM(bytes.fromhex(self._path.read_text()))
