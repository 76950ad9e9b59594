"""A session's launches in a terminal, and what they printed as plain text."""

from pathlib import Path

from towline_runner.keeper.files import LaunchFiles
from towline_runner.secrets.redactor import Redactor

_TEXT_CHARACTERS = 512 * 1024


def terminal_launches(session_folder: Path) -> list[LaunchFiles]:
    """Those that have started, oldest first."""
    numbers = sorted(int(path.name) for path in session_folder.glob("*/") if path.name.isdecimal())
    launches = (LaunchFiles(session_folder / str(number)) for number in numbers)
    return [launch for launch in launches if launch.hook_script.exists() and launch.started()]


def terminal_text(session_folder: Path, redactor: Redactor) -> str:
    """The end of what a person would have seen, over all the launches."""
    from towline_runner.screens.mirror import NOT_KEPT, Mirror

    text = ""
    for launch in reversed(terminal_launches(session_folder)):
        text = Mirror(launch, redactor).text() + text
        if len(text) > _TEXT_CHARACTERS:
            return f"{NOT_KEPT}\n{text[-_TEXT_CHARACTERS:]}"
    return text
