"""Agents whose records follow their published commands, and that no test here has run."""

from towline_runner.agents.record import Agent, Tui
from towline_runner.agents.skills import Skills

_SKILLS = {
    "cursor": Skills(project=[".cursor/skills/{name}/SKILL.md"]),
    "grok": Skills(project=[".grok/skills/{name}/SKILL.md"]),
    "antigravity": Skills(project=[".agents/skills/{name}/SKILL.md"]),
    "pi": Skills(project=[".pi/skills/{name}/SKILL.md"], call="/skill:{name}"),
}
_SETTINGS_PATHS = {"cursor": [".cursor/"]}


def _untried(name: str, label: str, program: str, acp: list[str] | None, terminal: Tui) -> Agent:
    return Agent(
        name=name,
        label=label,
        command=[program],
        install=f"Install {label}, and sign in to it.",
        tried=False,
        protocol=None if acp is None else "acp",
        conversation_arguments=acp or [],
        skills=_SKILLS.get(name),
        settings_paths=_SETTINGS_PATHS.get(name, []),
        terminal=terminal,
    )


_PROMPT, _CONTINUE = ["{prompt}"], ["--continue"]
_YOLO = Tui(
    arguments=["--trust"], prompt=_PROMPT, resume=_CONTINUE, permissions={"all": ["--yolo"]}
)

AGENTS = [
    # Its other name, `agent`, is too common to be taken for it.
    _untried("cursor", "Cursor", "cursor-agent", ["acp"], _YOLO),
    _untried("grok", "Grok", "grok", ["agent", "stdio"], _YOLO),
    _untried(
        "antigravity",
        "Antigravity",
        "agy",
        None,
        Tui(
            prompt=["-i", "{prompt}"],
            resume=_CONTINUE,
            permissions={
                "edits": ["--mode", "accept-edits"],
                "all": ["--dangerously-skip-permissions", "--mode", "accept-edits"],
            },
        ),
    ),
    _untried("devin", "Devin", "devin", ["acp"], Tui()),
    _untried("ohmypi", "OhMyPi", "omp", ["acp"], Tui(prompt=_PROMPT, resume=_CONTINUE)),
    _untried(
        "pi", "pi", "pi", None, Tui(arguments=["--approve"], prompt=_PROMPT, resume=_CONTINUE)
    ),
]
