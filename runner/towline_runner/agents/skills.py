"""Where an agent keeps its skills and commands, in which form, and how a message calls one."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import ConfigDict, Field

from towline.protocol.base import Mode, Model
from towline_runner.home import expand

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$\n*", re.DOTALL | re.MULTILINE)
_DESCRIPTION = re.compile(r"^description:[ \t>|-]*(.*(?:\n[ \t]+.*)*)", re.MULTILINE)


class Skill(NamedTuple):
    name: str
    description: str
    body: str
    """In it, $ARGUMENTS stands for what follows the call."""

    @classmethod
    def read(cls, name: str, text: str) -> Skill:
        """From the text of a SKILL.md."""
        text = text.replace("\r\n", "\n")
        head = _FRONT_MATTER.match(text)
        said = head and _DESCRIPTION.search(head[1])
        description = " ".join(said[1].split()).strip("\"'") if said else name
        return cls(name, description, text[head.end() :] if head else text)

    def as_file(self, path: str) -> str:
        """JSON spells a text as both YAML and TOML do."""
        description = json.dumps(self.description, ensure_ascii=False)
        if path.endswith(".toml"):
            prompt = json.dumps(self.body.replace("$ARGUMENTS", "{{args}}"), ensure_ascii=False)
            return f"description = {description}\nprompt = {prompt}\n"
        name = f"name: {self.name}\n" if path.endswith("/SKILL.md") else ""
        return f"---\n{name}description: {description}\n---\n\n{self.body}"


class Places(Model):
    model_config = ConfigDict(extra="forbid")

    project: list[str] = Field(min_length=1)
    """Paths with {name}, from a checkout's root. It reads all, and Towline writes to the first."""
    user: list[str] = []
    """The same, from the home folder."""


class Skills(Places):
    taken_up: Places | None = None
    """For skills that the model takes up by itself, if only a person can call those above."""
    moved_by: dict[str, str] = {}
    """Folders in the home folder, each with the variable that puts it elsewhere."""
    call: str = "/{name}"
    has_namespaces: bool = False
    """Whether it has names such as gsd:plan, which any other agent spells gsd-plan."""
    modes: list[Mode] = ["conversation", "terminal"]
    """Those in which it takes a call."""

    def call_of(self, name: str) -> str:
        return self.call.replace("{name}", name if self.has_namespaces else name.replace(":", "-"))

    def at_home(self, place: str, env: Mapping[str, str]) -> Path:
        for folder, variable in self.moved_by.items():
            if env.get(variable) and Path(place).is_relative_to(folder):
                return expand(env[variable]) / Path(place).relative_to(folder)
        return Path.home() / place

    def find(self, name: str, checkout: Path, env: Mapping[str, str]) -> tuple[str, Path] | None:
        """Its name as it is installed, and its file. Tools spell a name in several ways."""
        spellings = (name.replace(":", "/"), re.sub("[:.]", "-", name), name.replace("-", ".", 1))
        at_home = (self.at_home(place, env) for place in self.user)
        for place in (*(checkout / place for place in self.project), *at_home):
            for spelt in (*spellings, name.replace("-", "/", 1)):
                if (file := Path(str(place).replace("{name}", spelt))).is_file():
                    return spelt.replace("/", ":"), file
        return None
