"""What whoever resolves a stopped merge or rebase needs of it."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from towline_runner.git.cli import Git, printable, terminated
from towline_runner.git.layout import git_dir, read_note
from towline_runner.git.leftovers import unresolved_files
from towline_runner.git.unfinished import unfinished_kind
from towline_runner.git.work import index_copy
from towline_runner.secrets.redactor import redact

_CONTEXT_LINES = 2
_SIDE_LINES = 25
_LINE_CHARACTERS = 200
_LARGEST_BYTES = 2 * 1024 * 1024
_SUBJECTS = 20
_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


def incoming(git: Git) -> str:
    """The side of the conflicts that is not the attempt's."""
    return "HEAD" if unfinished_kind(git) == "rebase" else "MERGE_HEAD"


def merged_since(git: Git) -> list[str]:
    """The newest commits that are coming in."""
    if (kind := unfinished_kind(git)) is None:
        return []
    state = git_dir(git.folder) / "rebase-merge"
    rebased = read_note(state / "onto"), read_note(state / "orig-head")
    theirs, ours = rebased if kind == "rebase" else ("MERGE_HEAD", "HEAD")
    found = git.run("rev-list", "--oneline", "--no-merges", f"-{_SUBJECTS}", theirs, f"^{ours}")
    return [line[:_LINE_CHARACTERS] for line in redact(printable(found.output)).splitlines()]


def hunks_of(git: Git, files: list[str], limit: int) -> str:
    """As many whole conflicts as fit, with a long side cut short."""
    shown, room = list[str](), limit
    for name in files:
        for hunk in _hunks(git.folder / name):
            text = f"{name!r}, {hunk}"
            if (room := room - len(text)) < 0:
                return "\n\n".join([*shown, "… (there are more)"])
            shown.append(text)
    return "\n\n".join(shown)


def name_markers(git: Git, commit: str, name: str) -> None:
    """Git marks a side by what it was given. That is a commit, since a branch may move."""
    marker = re.compile(rb"^(>{7,} )" + commit.encode(), re.MULTILINE)
    for file in unresolved_files(git):
        if (path := git.folder / file).stat().st_size <= _LARGEST_BYTES:
            path.write_bytes(marker.sub(lambda m: m[1] + os.fsencode(name), path.read_bytes()))


def put_files(git: Git, source: str, paths: list[str]) -> None:
    """Makes them as they are in a tree, and leaves the index alone."""
    with index_copy(git, git_dir(git.folder)) as copy:
        copy("read-tree", "--reset", "-i", source)
        there = set(copy.fields("ls-files", "-z")).intersection(paths)
        copy("checkout-index", "--force", "-z", "--stdin", feed=terminated(sorted(there)))
    for path in set(paths) - there:
        (git.folder / path).unlink(missing_ok=True)


def _hunks(path: Path) -> Iterator[str]:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
        return
    lines = enumerate(redact(path.read_text(errors="replace")).split("\n"), 1)
    before = deque[str](maxlen=_CONTEXT_LINES)
    for number, line in lines:
        if line.startswith(_MARKERS[0]):
            hunk = [*before, line, *_rest_of_hunk(text for _, text in lines)]
            yield "\n".join([f"line {number}:", *(text[:_LINE_CHARACTERS] for text in hunk)])
            before.clear()
        else:
            before.append(line)


def _rest_of_hunk(lines: Iterable[str]) -> Iterator[str]:
    on_this_side = 0
    for line in lines:
        on_this_side = 0 if line.startswith(_MARKERS) else on_this_side + 1
        if on_this_side <= _SIDE_LINES + 1:
            yield line if on_this_side <= _SIDE_LINES else "…"
        if line.startswith(_MARKERS[-1]):
            return
