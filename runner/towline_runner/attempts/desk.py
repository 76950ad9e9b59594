"""The folder in which a PM's agent works. It is a repository only because some agents want one."""

from towline.protocol.commands import DESK, Start
from towline_runner.git.cli import Git, refusing_file_errors
from towline_runner.home import Home


@refusing_file_errors()
def placed(home: Home, start: Start) -> Start:
    if start.repository != DESK:
        return start
    if not (home.desk / ".git").exists():
        home.desk.mkdir(mode=0o700, exist_ok=True)
        Git(home.desk)("init", "--quiet", "--template=")
    return start.model_copy(update={"repository": str(home.desk), "in_checkout": True})
