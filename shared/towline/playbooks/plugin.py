"""Reads a plugin.toml. As in agtx, only `name` is needed, and an unknown key is ignored."""

import tomllib
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from towline.definitions.lines import line_finder, toml_fault, toml_keys
from towline.errors import Invalid
from towline.protocol.faults import fault_in
from towline.protocol.playbooks import Dismissal, Part, Phase, Playbook
from towline.protocol.toml_text import parse_toml
from towline.views import Name, Prose

KEYS: dict[Phase, str] = {
    "research": "research",
    "plan": "planning",
    "run": "running",
    "review": "review",
}

_INFORMED = {"planning": "planning_with_research", "running": "running_with_research_or_planning"}
_MAX_LINES = 2000


def _inside(pattern: str) -> str:
    path = PurePosixPath(pattern)
    if (
        path.is_absolute()
        or pattern.startswith("~")
        or {"..", ".git"} & {*pattern.lower().split("/")}
    ):
        raise ValueError(f'"{pattern[:100]}" must lie inside the repository, and outside .git')
    if "**" in pattern:
        raise ValueError("** is not a pattern here: * matches within one name")
    return str(path) if path.parts else ""


Inside = Annotated[Prose, Field(max_length=500), AfterValidator(_inside)]
Paths = Annotated[list[Inside], Field(max_length=100)]


class _Table(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _Artifacts(_Table):
    preresearch: Paths = []
    research: Inside = ""
    planning: Inside = ""
    running: Inside = ""
    review: Inside = ""


class _AutoDismiss(_Table):
    detect: list[Name] = Field(min_length=1)
    response: Prose


class _Plugin(_Table):
    name: Name
    description: Prose = ""
    supported_agents: list[Name] = []
    init_script: Prose = ""
    copy_dirs: Paths = []
    copy_files: Paths = []
    cyclic: bool = False
    clear_context_on_advance: bool = False
    agents: dict[str, Name] = {}
    commands: dict[str, Prose] = {}
    prompts: dict[str, Prose] = {}
    artifacts: _Artifacts = Field(default_factory=_Artifacts)
    prompt_triggers: dict[str, Prose] = {}
    copy_back: dict[str, Paths] = {}
    auto_dismiss: list[_AutoDismiss] = Field([], max_length=20)

    def part(self, key: str) -> Part:
        """Preresearch has research's agent, prompt and trigger."""
        shared, artifacts = key.removeprefix("pre"), getattr(self.artifacts, key)
        return Part(
            agent=self.agents.get(shared),
            command=self.commands.get(key, "").strip(),
            prompt=self.prompts.get(shared, "").strip(),
            informed_prompt=self.prompts.get(_INFORMED.get(key, ""), "").strip(),
            trigger=self.prompt_triggers.get(shared, ""),
            artifacts=_given(artifacts if isinstance(artifacts, list) else [artifacts]),
            copy_back=_given(self.copy_back.get(key, [])),
        )


def read_plugin(name: str, text: str) -> Playbook:
    """It goes by its folder's name."""
    plugin = _parse(text)
    groundwork = plugin.part("preresearch")
    return Playbook(
        name=name,
        description=" ".join(plugin.description.split())[:300],
        parts={phase: plugin.part(key) for phase, key in KEYS.items()},
        groundwork=groundwork if groundwork.command and groundwork.artifacts else None,
        supported_agents=plugin.supported_agents,
        script=plugin.init_script.strip(),
        files=_given([*plugin.copy_dirs, *plugin.copy_files]),
        cyclic=plugin.cyclic,
        clears_context=plugin.clear_context_on_advance,
        dismissals=[
            Dismissal(detect=one.detect, keys=one.response.splitlines())
            for one in plugin.auto_dismiss
        ],
    )


def _parse(text: str) -> _Plugin:
    try:
        if text.count("\n") > _MAX_LINES:
            raise Invalid(f"It has more than {_MAX_LINES:,} lines.")
        return _Plugin.model_validate(parse_toml(text))
    except tomllib.TOMLDecodeError as error:
        raise Invalid("line {}: {}".format(*toml_fault(error, text))) from error
    except ValidationError as error:
        first = error.errors()[0]
        path = tuple(key for key in first["loc"] if isinstance(key, str))
        cause = fault_in(first)
        line = line_finder(toml_keys(text))(path)
        raise Invalid(f"line {line}: {'.'.join(path)[:100]}: {cause}.") from error
    except (RecursionError, ValueError) as error:
        raise Invalid("It is nested too deeply, or a number is huge.") from error


def _given(paths: list[str]) -> list[str]:
    return [path for path in paths if path]
