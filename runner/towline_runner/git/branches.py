"""Names for attempts' branches."""

import itertools
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from towline.protocol.letters import fold
from towline_runner.git.cli import Git
from towline_runner.git.layout import checkouts_on

MAX_SLUG_LENGTH = 48
BRANCH_PATTERNS = ("refs/heads/towline", "refs/heads/towline-*", "refs/remotes/*/towline/*")


def branch_for(ticket: str, title: str) -> str:
    slug = "-".join(re.findall(r"[a-z0-9]+", fold(f"{ticket} {title[:200]}")))
    if len(slug) > MAX_SLUG_LENGTH:
        slug = slug[: MAX_SLUG_LENGTH + 1].rsplit("-", 1)[0]
    return f"towline/{slug or 'attempt'}"


def is_ours(branch: str) -> bool:
    return branch.startswith(("towline/", "towline-"))


def variants(branch: str, refs: Collection[str]) -> Iterator[str]:
    """The name, then the name with ever higher suffixes."""
    if "refs/heads/towline" in refs:  # Git cannot have both `towline` and `towline/x`.
        branch = branch.replace("/", "-")
    yield branch
    yield from (f"{branch}-{number}" for number in itertools.count(2))


def is_free(branch: str, refs: Collection[str]) -> bool:
    """Ignores case, as some file systems do."""
    return not any(f"/{branch}/" in f"{ref.lower()}/" for ref in refs)


def delete_branch(repository: Path, branch: str, tip: str) -> None:
    """Deletes a branch of ours, unless someone has it checked out or has moved it."""
    git = Git(repository)
    if git.resolve(f"refs/heads/{branch}") == [tip] and not checkouts_on(repository, branch):
        git("update-ref", "--no-deref", "-d", f"refs/heads/{branch}", tip)
