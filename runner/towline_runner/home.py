"""The one folder for data, settings and worktrees, and where each thing lies in it."""

import json
import os
import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from towline_runner.errors import Refusal
from towline_runner.paths import exists, is_file


class Login(NamedTuple):
    url: str
    token: str
    user: str | None = None
    runner: str | None = None


@dataclass(frozen=True)
class Home:
    root: Path
    server_name: str = ""
    """Empty for `towline up`. Each hosted server has a runner and settings of its own."""

    @classmethod
    def find(cls) -> Self:
        """For the server that was last started or logged in to."""
        if named := os.environ.get("TOWLINE_HOME"):
            if is_file(root := expand(named).resolve()):
                raise Refusal("invalid", f"TOWLINE_HOME must name a folder, and {root} is a file.")
        else:
            from platformdirs import user_data_path

            root = user_data_path("towline").resolve()
        current = root / "current"
        return cls(root, current.read_text().strip() if exists(current) else "")

    def for_server(self, url: str | None) -> Self:
        name = re.sub(r"[^a-z0-9.-]+", "-", url.partition("://")[2]) if url else ""
        return replace(self, server_name=name)

    def each(self) -> list[Self]:
        """One for each server that this machine has worked for."""
        hosted = (folder.name for folder in self.root.glob("servers/*/"))
        return [replace(self, server_name=name) for name in ("", *hosted)]

    def make_current(self) -> None:
        write_private(self.root / "current", self.server_name)

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The root may be older than Towline and open to others, so each part shuts them out too.
        for folder in (self.runner, self.worktrees, self.trash, self.logs, self.agents):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @property
    def base(self) -> Path:
        return self.root / "servers" / self.server_name if self.server_name else self.root

    @property
    def server(self) -> Path:
        return self.root / "server"

    @property
    def database(self) -> Path:
        return self.server / "towline.db"

    @property
    def runner(self) -> Path:
        return self.base / "runner"

    @property
    def ledger(self) -> Path:
        return self.runner / "ledger.db"

    @property
    def sessions(self) -> Path:
        return self.runner / "sessions"

    @property
    def shelves(self) -> Path:
        """For each attempt, the versions of its worktree that were last read."""
        return self.runner / "shelves"

    @property
    def worktrees(self) -> Path:
        return self.base / "worktrees"

    @property
    def desk(self) -> Path:
        return self.base / "pm"

    @property
    def trash(self) -> Path:
        return self.base / "trash"

    @property
    def logs(self) -> Path:
        return self.base / "logs"

    @property
    def agents(self) -> Path:
        return self.root / "agents"

    @property
    def machine_settings(self) -> Path:
        return self.base / "runner.toml"

    @property
    def user_login(self) -> Path:
        return self.base / "login.json"

    @property
    def runner_login(self) -> Path:
        return self.runner / "login.json"


def expand(path: str | Path) -> Path:
    """Unlike Path.expanduser, this leaves an unknown ~name as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_login(path: Path) -> Login | None:
    try:
        return Login(**json.loads(path.read_bytes()))
    except FileNotFoundError, ValueError, TypeError:  # `towline up` writes it anew.
        return None


def write_login(path: Path, login: Login) -> None:
    write_private(path, json.dumps(login._asdict()))


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, with one that only this user can read."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
