"""What the runner needs to know about a repository before it works in it."""

import re
from pathlib import Path

from towline.protocol.reports import RepositoryFacts
from towline_runner.errors import Refusal
from towline_runner.git.base import (
    Ref,
    base_missing,
    find_base,
    list_refs,
    preferred_remote,
)
from towline_runner.git.branches import is_ours
from towline_runner.git.cli import Git, printable, refusal_naming
from towline_runner.git.layout import lock_for, open_repository
from towline_runner.git.remote import address_of, fetch_branch, remote_of
from towline_runner.git.root import repository_root

OLDEST_GIT = (2, 38)  # For `merge-tree --write-tree`.
USUAL_BASES = ({"main", "master", "trunk"}, {"develop", "development", "dev"})


def git_problem() -> str | None:
    try:
        version = Git(Path("/"))("version")
    except Refusal as refusal:
        return refusal.message
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        return f"Towline needs git {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or newer, and found {version}."
    return None


def inspect_repository(path: Path, base: str | None = None) -> RepositoryFacts:
    root = repository_root(path)
    if printable(root) != str(root):
        raise Refusal("not_a_repository", f"The path {printable(root)} is not UTF-8. Rename it.")
    git = Git(root)
    refs = list_refs(git, "refs/heads", "refs/remotes")
    current = git.run("symbolic-ref", "HEAD").output.removeprefix("refs/heads/")
    if base is None:
        base = _default_base(git, refs, current) if refs else current
    elif not (find_base(git, base, refs) if refs else base == current):
        raise base_missing(base)
    name = root.name.removesuffix(".git").removesuffix(".bare") or root.parent.name
    return RepositoryFacts(path=str(root), name=name, base=base, remote=address_of(git, base))


def _default_base(git: Git, refs: dict[str, Ref], current: str) -> str:
    remote_heads = {
        name.split("/")[2]: ref.points_to.split("/", 3)[-1]
        for name, ref in refs.items()
        if name.startswith("refs/remotes/") and name.endswith("/HEAD") and ref.points_to
    }
    if remote := preferred_remote(remote_heads):
        return remote_heads[remote]
    branches = {re.sub(r"^refs/(heads|remotes/[^/]+)/", "", name) for name in refs}
    # Nobody works in a bare repository, so its HEAD still names the default branch.
    if current in branches and git("rev-parse", "--is-bare-repository") == "true":
        return current
    for usual in USUAL_BASES:
        if current in branches & usual:
            return current
        if branches & usual:
            branches &= usual
            break
    candidates = [name for name in branches if not is_ours(name)]
    if len(candidates) != 1:
        problem = "Any of these could be the base branch"
        raise refusal_naming("base_unknown", problem, candidates, "Name the base to use.")
    return candidates[0]


def fetch_base(repository: Path, base: str) -> None:
    """Brings the base's remote-tracking ref up to date, if a remote has that branch."""
    git = open_repository(repository)
    with lock_for(repository, f"fetch {base}"):
        if remote := remote_of(git, base):
            fetch_branch(git, remote, base)
