"""`runner.toml`: the last word of this machine's owner. It is read again at each use."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, cast, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from towline.protocol.base import Model, Permissions
from towline.protocol.faults import fault_in
from towline.protocol.presence import is_shared
from towline_runner.errors import Refusal
from towline_runner.home import Home, expand, write_private
from towline_runner.machine.files import locked
from towline_runner.paths import exists

Port = Annotated[int, Field(ge=1024, le=65535)]

HOSTED_HEARTBEAT_SECONDS = 90

_TEMPLATE = """\
# What Towline may do on this machine. Changes apply at once.

# The runner works only in these. `towline project add` adds to the list.
repositories = []

# Projects may keep their documents in these. `towline doc folder` adds to the list.
document_folders = []

# Whether you may add to those lists, and trust commands, from the web app too.
grant_from_web = {grant_from_web}

# Who besides you may run agents here, as you. `towline runner share` adds to the list.
shared_with = []

# The widest permission mode that an agent may be given: "plan", "ask", "edits" or "all".
widest_permissions = "all"

# Who may open a shell in a worktree: "nobody", "owner" (you), or "shared" (they too).
shells = "{shells}"

# How many agents may work at once. Further starts queue.
slots = 10

# The first and last of the ports that runs and tests get, as $PORT.
ports = [8400, 8499]

# The machine is kept from idle sleep during work, and for this long after. 0 lets it sleep.
awake_seconds = 180

# After three missed heartbeats, the runner shows as offline.
heartbeat_seconds = {heartbeat_seconds}
"""


class Settings(Model):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=True)

    repositories: list[Path] = []
    document_folders: list[Path] = []
    grant_from_web: bool = False
    shared_with: list[str] = []
    widest_permissions: Permissions = "all"
    shells: Literal["nobody", "owner", "shared"] = "nobody"
    slots: int = Field(default=10, ge=1)
    ports: tuple[Port, Port] = (8400, 8499)
    heartbeat_seconds: float = Field(default=15, gt=0, le=600)
    awake_seconds: float = Field(default=180, ge=0, allow_inf_nan=False)
    fetch_seconds: float = Field(default=120, ge=0)
    silence_seconds: float = Field(default=600, gt=0)
    merge_timeout_seconds: float = Field(default=300, gt=0)
    cleanup_seconds: float = Field(default=60, gt=0)
    disk_low_gb: float = Field(default=3, ge=0)
    disk_critical_gb: float = Field(default=1, ge=0)

    def allows(self, repository: Path) -> bool:
        # Resolving a path takes calls to the system, so the likely one goes first.
        likely = [repository] if repository in self.repositories else []
        return any(expand(path).resolve() == repository for path in (*likely, *self.repositories))

    def check_repository(self, repository: Path) -> None:
        if not self.allows(repository):
            raise Refusal(
                "repository_not_allowed",
                f"The owner of this machine has not allowed {repository}. "
                "Run `towline project add` on it there.",
            )

    def allows_documents(self, folder: Path) -> bool:
        return any(expand(path).resolve() == folder for path in self.document_folders)

    def check_documents(self, folder: Path) -> None:
        if not self.allows_documents(folder):
            raise Refusal(
                "folder_not_allowed",
                f"The owner of this machine has not allowed documents in {folder}. "
                "Run `towline doc folder` on it there.",
            )

    def check_user(self, user: str) -> None:
        if not is_shared(self.shared_with, user):
            raise Refusal(
                "runner_private",
                "The owner of this machine has not shared it with you. "
                "They can, with `towline runner share` there.",
            )

    def narrowed(self, wanted: Permissions) -> Permissions:
        return min(wanted, self.widest_permissions, key=get_args(Permissions).index)

    def check_launch(self, repository: Path, wanted: Permissions) -> None:
        self.check_repository(repository)
        if self.narrowed(wanted) != wanted:
            raise Refusal(
                "permissions_not_allowed",
                f'This machine allows the permission mode "{self.widest_permissions}" at most, '
                f'not "{wanted}". See widest_permissions in its runner.toml.',
            )


# The file is read anew for each decision, which is seven times in one start.
@lru_cache(16)
def _parsed(text: str, model: type[BaseModel]) -> BaseModel:
    return model.model_validate(tomllib.loads(text))


def read_toml[M: BaseModel](path: Path, model: type[M], code: str) -> M:
    """Callers share its lists, so change none."""
    try:
        return cast(M, _parsed(path.read_text(encoding="utf-8-sig"), model)).model_copy()
    except ValidationError as error:
        causes = (fault_in(e, ".".join(map(str, e["loc"])) or "It") for e in error.errors())
        raise Refusal(code, f"{path} is not valid: {'; '.join(causes)}") from error
    except (ValueError, OSError) as error:
        raise Refusal(code, f"{path} cannot be read: {error}") from error


def read_settings(home: Home) -> Settings:
    return read_toml(home.machine_settings, Settings, "bad_machine_settings")


def create_settings(home: Home) -> None:
    """A hosted server is trusted less than this machine's own, and charges for each heartbeat."""
    if not exists(home.machine_settings):
        from_web, heartbeat = (
            ("false", HOSTED_HEARTBEAT_SECONDS) if home.server_name else ("true", 15)
        )
        shells = "nobody" if home.server_name else "owner"
        text = _TEMPLATE.format(shells=shells, grant_from_web=from_web, heartbeat_seconds=heartbeat)
        write_private(home.machine_settings, text)


def allow_repository(home: Home, repository: Path) -> None:
    with _editing(home, "repositories") as (settings, repositories):
        # Also if a link to it is listed, such as one left at its old place, since that may go.
        if repository not in map(expand, settings.repositories):
            repositories.append(str(repository))


def allow_document_folder(home: Home, folder: Path) -> None:
    with _editing(home, "document_folders") as (settings, folders):
        if not settings.allows_documents(folder):
            folders.append(str(folder))


def set_sharing(home: Home, user: str, *, shared: bool) -> list[str]:
    with _editing(home, "shared_with") as (settings, users):
        if shared and user not in settings.shared_with:
            users.append(user)
        while not shared and user in users:
            users.remove(user)
    return read_settings(home).shared_with


@contextmanager
def _editing(home: Home, name: str) -> Iterator[tuple[Settings, list[str]]]:
    """Changes one list of the file, and keeps the owner's comments and layout."""
    import tomlkit

    with locked(home.runner / "settings.lock"):
        settings = read_settings(home)
        document = tomlkit.parse(home.machine_settings.read_text(encoding="utf-8-sig"))
        yield settings, document.setdefault(name, [])
        document[name].multiline(True)
        write_private(home.machine_settings, document.as_string())
