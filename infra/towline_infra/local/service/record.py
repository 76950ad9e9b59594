"""What a data folder's service runs. The manager's own file names only the folder."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from towline_runner.home import Home, write_private

REFUSED = 78
"""The exit status for a cause that a restart would not mend: EX_CONFIG."""


class Service(NamedTuple):
    manager: Literal["systemd", "launchd"]
    name: str
    file: str
    server_name: str
    """Of the hosted server whose runner it runs. Empty: it runs a server, with its runner."""
    port: int | None
    environment: dict[str, str]

    def home(self, any_of_the_folder: Home) -> Home:
        return replace(any_of_the_folder, server_name=self.server_name)

    def log(self, home: Home) -> Path:
        return self.home(home).logs / "service.log"


def installed(home: Home) -> Service | None:
    try:
        return Service(**json.loads(_path(home).read_bytes()))
    except FileNotFoundError, NotADirectoryError:
        return None


def remember(home: Home, service: Service | None) -> None:
    if service:
        write_private(_path(home), json.dumps(service._asdict(), indent=2))
    else:
        _path(home).unlink(missing_ok=True)


def _path(home: Home) -> Path:
    return home.root / "service.json"
