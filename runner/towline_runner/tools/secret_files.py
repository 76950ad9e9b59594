"""Writes a file with secrets into a worktree, where git will leave it alone."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from towline_runner.errors import Refusal
from towline_runner.git.cli import Git, refusing_file_errors
from towline_runner.git.layout import git_dir
from towline_runner.git.withheld import withheld, withhold
from towline_runner.machine.files import has_no_link, opened_folder
from towline_runner.paths import exists


def place_in(worktree: Path, relative: str) -> Path:
    """Refuses a path that leaves the worktree, enters a repository's own files or has a link."""
    root, parts = worktree.resolve(), PurePosixPath(relative).parts
    path = root.joinpath(*parts)
    if not path.is_relative_to(root) or {"..", ".git"} & {part.lower() for part in parts}:
        raise Refusal("bad_path", f"{relative} is not inside the worktree and outside .git.")
    if not has_no_link(root, path):
        raise Refusal("bad_path", f"{relative} is, or lies behind, a symbolic link.")
    return path


@refusing_file_errors()
def write_secret_file(worktree: Path, relative: str, text: str, *, append: bool) -> bool:
    """True if it had to be added to a .gitignore."""
    root, path = worktree.resolve(), place_in(worktree, relative)
    git, admin, name = Git(root), git_dir(root), str(path.relative_to(root))
    if path == root or path.name.lower().startswith(".git"):
        raise Refusal("bad_path", f"{name} is not a file that may hold a secret.")
    if any(os.path.lexists(root / folder / ".git") for folder in Path(name).parents[:-1]):
        raise Refusal("bad_path", f"{name} is inside another repository.")
    if git("ls-files", "--with-tree=HEAD", "--", f":(literal,icase){name}"):
        raise Refusal("bad_path", f"Git tracks {name}, so it may not hold a secret.")
    if exists(path) and not append and name not in withheld(admin, "secret"):
        raise Refusal("file_exists", f"{name} exists. Delete it first, or append to it.")
    needs_ignoring = git.run("check-ignore", "--quiet", "--", f"./{name}").code != 0
    if needs_ignoring:
        with _appending(root, path.with_name(".gitignore"), 0o666) as file:
            file.write("/{}\n".format(re.sub(r"([\\*?\[ ])", r"\\\1", path.name)).encode())
    withhold(admin, "secret", [name])
    with _appending(root, path, 0o600, empty=not append) as file:
        os.fchmod(file.fileno(), 0o600)
        file.write(text.encode())
    return needs_ignoring


@contextmanager
def _appending(root: Path, path: Path, mode: int, *, empty: bool = False) -> Iterator[IO[bytes]]:
    """At the start of a line."""
    with opened_folder(root, path.relative_to(root).parts[:-1], make=True) as folder:
        flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK
        descriptor = os.open(path.name, flags, mode, dir_fd=folder)
    with os.fdopen(descriptor, "ab") as file:
        found = os.fstat(descriptor)
        if not stat.S_ISREG(found.st_mode) or found.st_nlink > 1:
            raise Refusal("bad_path", f"{path.name} is not a plain file with one name.")
        if empty:
            file.truncate(0)
        elif found.st_size and os.pread(descriptor, 1, found.st_size - 1) != b"\n":
            file.write(b"\n")
        yield file
