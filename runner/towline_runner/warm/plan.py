"""All that a warm worktree is made from. It is stale once its plan is not the present one."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from towline_runner.errors import Refusal
from towline_runner.git.cli import Git
from towline_runner.preparation.copying import stamp_of_copies
from towline_runner.project.file import ProjectFile
from towline_runner.project.reading import read_project
from towline_runner.trust.store import TrustStore

# No ticket or branch exists yet, and the user's checkout can change unseen.
_VARIABLES = "TOWLINE_(TICKET|BRANCH|REPOSITORY)"
_OF_THE_START = re.compile(f"{_VARIABLES}|--show-current|--abbrev-ref|symbolic-ref")
_LARGEST_SCRIPT_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Plan:
    repository: Path
    commit: str
    project: ProjectFile
    """Its parts that concern a new worktree, as far as they are trusted."""
    copies: str = ""
    remark: str = field(default="", compare=False)


def plan_for(repository: Path, commit: str, trust: TrustStore) -> Plan:
    """What cannot be done without asking is left to the start, which asks."""
    try:
        whole = read_project(repository, commit) or ProjectFile()
        if trust.untrusted(whole.worktree_claims(repository)):
            raise Refusal("untrusted", "Setup is not trusted yet. Run `towline trust`.")
    except Refusal as refusal:
        return Plan(repository, commit, ProjectFile(submodules=False), remark=refusal.message)
    project = ProjectFile(
        copy=whole.files, setup=whole.setup, cleanup=whole.cleanup, submodules=whole.submodules
    )
    return Plan(repository, commit, project, stamp_of_copies(repository, project.files))


def why_setup_must_wait(project: ProjectFile, folder: Path) -> str:
    """Looks in the scripts, in the files that they name, and for variables in all tracked code."""
    scripts = f"{project.setup}\n{project.cleanup}"
    texts = [scripts]
    for word in re.findall(r"[\w./-]+", scripts):
        with suppress(OSError):
            if (file := folder / word).is_file() and file.stat().st_size < _LARGEST_SCRIPT_BYTES:
                texts.append(file.read_text(errors="replace"))
    if found := _OF_THE_START.search("\n".join(texts)):
        return f"it uses {found[0]}"
    code = (":!.towline/project*.toml", ":!*.md")
    files = Git(folder).run("grep", "-zIlE", _VARIABLES, "--", *code).output
    first = files.partition("\0")[0]
    return first and f"{first} uses a variable of the start"
