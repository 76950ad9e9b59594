"""Where each kind of definition lies."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple, get_args

from towline.protocol.definitions import DefinitionKind, DefinitionScope, RecipeKind
from towline_runner.home import Home
from towline_runner.paths import is_dir

_PLAYBOOK_FILES = ("*/plugin.toml", "*/skills/*/skill.md")


class Folder(NamedTuple):
    kind: DefinitionKind
    scope: DefinitionScope
    path: Path
    """A project's is relative to its repository."""
    patterns: tuple[str, ...]
    """In lower case, and matched in any."""
    shown: str = ""
    """In place of its path, where the server names files that it has yet to see."""

    def holds(self, name: str) -> bool:
        """Editors keep their locks and copies under names that begin with a dot."""
        path = PurePosixPath("/", name.lower())
        return "/." not in str(path) and any(path.match(f"/{one}") for one in self.patterns)

    def entries(self, repository: Path) -> Iterator[tuple[str, os.stat_result]]:
        root = repository / self.path
        if not is_dir(root):
            return
        for depth in {pattern.count("/") for pattern in self.patterns}:
            for path in root.glob(f"{'*/' * depth}*"):
                if self.holds(name := path.relative_to(root).as_posix()):
                    with suppress(OSError):
                        yield name, path.stat() if self.scope == "user" else path.lstat()


def folders_of(home: Home) -> list[Folder]:
    """Of one kind, the earlier shadows the later."""
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return [
        Folder("workflow", "project", Path(".towline/workflows"), ("*.toml", "*.json")),
        Folder("playbook", "project", Path(".towline/playbooks"), _PLAYBOOK_FILES),
        Folder("playbook", "project", Path(".agtx/plugins"), _PLAYBOOK_FILES),
        Folder("playbook", "user", home.root / "playbooks", _PLAYBOOK_FILES),
        Folder("playbook", "user", settings / "agtx/plugins", _PLAYBOOK_FILES),
        *(folder for kind in get_args(RecipeKind) for folder in recipe_folders(home, kind)),
    ]


def recipe_folders(home: Home, kind: RecipeKind) -> list[Folder]:
    """The project's, and the user's."""
    patterns = ("*.md",) if kind == "template" else ("*.yaml", "*.yml")
    return [
        Folder(kind, "project", Path(f".towline/{kind}s"), patterns),
        Folder(kind, "user", home.root / f"{kind}s", patterns, f"$TOWLINE_HOME/{kind}s"),
    ]
