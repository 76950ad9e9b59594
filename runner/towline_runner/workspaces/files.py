"""Lists and reads a worktree's files, and nothing beyond it."""

import base64
import os
import re
import stat
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

from towline.protocol.files import (
    MAX_IMAGE_BYTES,
    MAX_PATHS_BYTES,
    MAX_TEXT_BYTES,
    FileContent,
    FileList,
)
from towline.protocol.images import image_type_of
from towline_runner.errors import Refusal
from towline_runner.git.cli import Git, printable, refusing_file_errors
from towline_runner.git.layout import git_dir
from towline_runner.git.withheld import withheld
from towline_runner.machine.files import opened_folder
from towline_runner.secrets.redactor import Redactor

_SECRET_NAME = re.compile(
    r"\.env(rc)?(\..*)?|.*\.(env|pem|key|p12|pfx|jks|keystore|tfvars|tfstate)|\.dev\.vars"
    r"|id_(rsa|dsa|ecdsa|ed25519)|\.(npmrc|netrc|pypirc|pgpass|git-credentials)"
    r"|(credentials|secrets?)(\.(json|ya?ml|toml))?",
    re.IGNORECASE,
)
# Git decides the same way.
_SNIFFED_BYTES = 8000
_JSON_BYTES_A_PATH = 3


def list_files(worktree: Path) -> FileList:
    git = Git(worktree)
    known = git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    gone = git.fields("ls-files", "-z", "--deleted")
    paths = sorted(printable(path) for path in set(known).difference(gone) if path[-1] != "/")
    sizes = accumulate(len(path.encode()) + _JSON_BYTES_A_PATH for path in paths)
    fitting = sum(size <= MAX_PATHS_BYTES for size in sizes)
    return FileList(paths=paths[:fitting], total=len(paths))


@refusing_file_errors()
def read_file(worktree: Path, path: str, redactor: Redactor) -> FileContent:
    root = worktree.resolve()
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root) or ".git" in map(str.lower, real.relative_to(root).parts):
        raise Refusal("bad_path", f"{path} is not inside the worktree and outside .git.")
    if not real.is_file():
        raise Refusal("no_such_file", f"The worktree has no file {path}.")
    with _opened(root, real) as file:
        found = os.fstat(file.fileno())
        if not stat.S_ISREG(found.st_mode):
            raise Refusal("no_such_file", f"The worktree has no file {path}.")
        if _is_secret(root, real, found):
            message = f"{path} may hold secrets, so it stays on its machine."
            raise Refusal("secret_file", message)
        data = file.read(MAX_IMAGE_BYTES)
    size = found.st_size
    if media_type := image_type_of(data):
        if size > MAX_IMAGE_BYTES or redactor.data(data) != data:
            return FileContent(size=size, kind="binary")
        content = base64.b64encode(data).decode()
        return FileContent(size=size, kind="image", content=content, media_type=media_type)
    if b"\0" in data[:_SNIFFED_BYTES]:
        return FileContent(size=size, kind="binary")
    # Redacted well past the cut, since half a secret is not recognised.
    shown = redactor.data(data[: 2 * MAX_TEXT_BYTES])
    return FileContent(
        size=size,
        kind="text",
        content=shown[:MAX_TEXT_BYTES].decode(errors="replace"),
        truncated=len(shown) > MAX_TEXT_BYTES or size > 2 * MAX_TEXT_BYTES,
    )


def _is_secret(root: Path, real: Path, found: os.stat_result) -> bool:
    """What Towline put there, under any name; and what is named like a secret and not committed."""
    admin = git_dir(root)
    for name in (*withheld(admin, "secret"), *withheld(admin, "copied")):
        with suppress(OSError):
            if os.path.samestat(found, (root / name).stat()):
                return True
    if not _SECRET_NAME.fullmatch(real.name) or real.suffix in (".example", ".sample", ".template"):
        return False
    return Git(root).run("cat-file", "-e", f"HEAD:{real.relative_to(root)}").code != 0


def _opened(root: Path, real: Path) -> BinaryIO:
    *parts, name = real.relative_to(root).parts
    with opened_folder(root, parts) as folder:
        descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    return os.fdopen(descriptor, "rb")
