"""What `.towline/project.toml` may say, and which parts of that need trust."""

import re
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from towline.protocol.base import Model
from towline_runner.trust.claims import Claim

Kind = Literal["run", "test"]
KINDS: tuple[Kind, ...] = ("run", "test")

NAMED_TABLES = (*KINDS, "area")

MAX_COMMANDS = 20
MAX_AREAS = 50

CI = "ci"
"""The name of [ci] among the tests."""


def _inside(pattern: str) -> str:
    path = PurePosixPath(pattern)
    if path.is_absolute() or pattern.startswith("~") or ".." in path.parts or not path.parts:
        raise ValueError(f"{pattern!r} must name something inside the repository")
    if ".git" in (part.lower() for part in path.parts):
        raise ValueError(f"{pattern!r} must not reach into .git")
    return str(path)


def _script(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    return text.replace("\r\n", "\n").strip()


def _as_text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool | int | float) else value


Script = Annotated[str, AfterValidator(_script)]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Variables = dict[Variable, Annotated[str, Field(pattern=r"^[^\x00]*$"), BeforeValidator(_as_text)]]


class _Table(Model):
    model_config = ConfigDict(extra="forbid")


class Command(_Table):
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9 _.:-]{0,39}$")
    command: Annotated[Script, Field(min_length=1)]
    setup: Script = ""
    env: Variables = {}
    secrets: list[Variable] = []


class Run(Command):
    detach: bool = False


class Ci(Command):
    """A test that runs by itself, and that each merge must pass."""

    name: Literal["ci"] = "ci"
    minutes: float = Field(default=60, gt=0, le=24 * 60)


class Push(_Table):
    remote: str = Field(default="", pattern=r"^(\w[\w.-]*)?$")
    branches: list[Script] = ["*"]

    def covers(self, base: str) -> bool:
        return any(fnmatchcase(base, pattern) for pattern in self.branches)

    def claim(self, repository: Path) -> Claim:
        parts = [("remote", self.remote or "the one that the base follows")]
        return Claim.of(str(repository), "push", [*parts, *(("branch", b) for b in self.branches)])


class Regenerate(_Table):
    paths: list[Annotated[Script, AfterValidator(_inside)]] = Field(min_length=1, max_length=100)
    run: Annotated[Script, Field(min_length=1)]

    def covers(self, path: str) -> bool:
        return any(re.fullmatch(_as_regex(pattern), path, re.DOTALL) for pattern in self.paths)

    def claim(self, repository: Path) -> Claim:
        parts = [*(("path", path) for path in self.paths), ("command", self.run)]
        return Claim.of(str(repository), "regenerate", parts)


def _as_regex(pattern: str) -> str:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/?|[*?])", pattern)
    return "".join(wildcards.get(part) or re.escape(part) for part in parts) + "(?:/.*)?"


class Merging(_Table):
    regenerate: list[Regenerate] = Field(default=[], max_length=MAX_COMMANDS)


class Area(_Table):
    name: str = Field(pattern=r"^\w[\w .:/&+-]{0,39}$")
    paths: list[Annotated[Script, AfterValidator(_inside)]] = Field(min_length=1, max_length=100)
    exclusive: bool = False


class ProjectFile(_Table):
    files: list[Annotated[Script, AfterValidator(_inside)]] = Field(default=[], alias="copy")
    setup: Script = ""
    cleanup: Script = ""
    submodules: bool = True
    run: list[Run] = Field(default=[], max_length=MAX_COMMANDS)
    test: list[Command] = Field(default=[], max_length=MAX_COMMANDS)
    area: list[Area] = Field(default=[], max_length=MAX_AREAS)
    ci: Ci | None = None
    push: Push | None = None
    merge: Merging = Field(default_factory=Merging)

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for kind in NAMED_TABLES:
            names = [table.name.lower() for table in getattr(self, kind)]
            if twice := next((name for name in names if names.count(name) > 1), None):
                raise ValueError(f'two [[{kind}]] tables are named "{twice}"')
        if self.ci and CI in (test.name.lower() for test in self.test):
            raise ValueError(f'a [[test]] is named "{CI}", which is the name of [ci]')
        return self

    def commands(self, kind: Kind) -> list[Command]:
        return list(self.run if kind == "run" else [*self.test, *filter(None, [self.ci])])

    def claims(self, repository: Path) -> list[Claim]:
        commands = (claim_of(repository, k, one) for k in KINDS for one in self.commands(k))
        rules = (one.claim(repository) for one in (self.push, *self.merge.regenerate) if one)
        return [*self.worktree_claims(repository), *commands, *rules]

    def worktree_claims(self, repository: Path) -> list[Claim]:
        """A worktree is not set up before its cleanup is trusted too."""
        parts = {
            "files to copy": [("copy", pattern) for pattern in self.files],
            "setup": [("command", self.setup)] if self.setup else [],
        }
        claims = [Claim.of(str(repository), label, part) for label, part in parts.items() if part]
        return [*claims, *self.cleanup_claims(repository)]

    def cleanup_claims(self, repository: Path) -> list[Claim]:
        parts = [("command", self.cleanup)]
        return [Claim.of(str(repository), "cleanup", parts)] if self.cleanup else []


def claim_of(repository: Path, kind: Kind, command: Command) -> Claim:
    parts = [("env", f"{name}={value}") for name, value in command.env.items()]
    parts += [("secret", name) for name in command.secrets]
    parts += [("setup", command.setup)] if command.setup else []
    parts.append(("command", command.command))
    return Claim.of(str(repository), f'{kind} "{command.name}"', parts)
