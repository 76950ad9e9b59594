"""Keeps a version's comparison with its base, which is most of the time that a reading takes."""

import json
from pathlib import Path

from towline_runner.git.cli import Git
from towline_runner.git.patches import Entry, compare_trees
from towline_runner.git.shelf import Shelf
from towline_runner.git.versions import Version, digest


def compare_with_base(git: Git, shelf: Shelf, version: Version) -> list[Entry]:
    """Of a version that has just been read. It is kept for as long as the shelf keeps that."""
    if (entries := kept_comparison(shelf, version)) is None:
        entries = compare_trees(git, version.base, version.tree)
        _note(shelf, version).write_text(json.dumps(entries))
    return entries


def kept_comparison(shelf: Shelf, version: Version) -> list[Entry] | None:
    try:
        return [Entry(*fields) for fields in json.loads(_note(shelf, version).read_bytes())]
    except FileNotFoundError, ValueError:  # One that was cut short is no JSON.
        return None


def _note(shelf: Shelf, version: Version) -> Path:
    """Named by its format, so that an upgraded runner misreads none."""
    return shelf.folder / version.id / f"compared-{digest(*Entry._fields)}.json"
