"""Finds a repository's project.toml, and lays this machine's overrides over it.

It is never read from a worktree's files, where an agent could have changed it.
"""

import os
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from towline.protocol.faults import fault_in
from towline.protocol.toml_text import parse_toml
from towline_runner.errors import Refusal
from towline_runner.git.cli import Git
from towline_runner.git.worktree import Worktree
from towline_runner.paths import is_file
from towline_runner.project.file import NAMED_TABLES, Area, Ci, Merging, ProjectFile, Push, Run

PROJECT_FILE = ".towline/project.toml"
LOCAL_FILE = ".towline/project.local.toml"
MAX_FILE_BYTES = 64 * 1024

Table = dict[str, Any]

_TABLES: dict[str, type[BaseModel]] = {"ci": Ci, "push": Push, "merge": Merging}


def read_project(repository: Path, commit: str | None = None) -> ProjectFile | None:
    """The user's checkout has the say. If it lacks the file, that of `commit` stands in."""
    layers = {path: _read(path) for path in (repository / PROJECT_FILE, repository / LOCAL_FILE)}
    if layers[repository / PROJECT_FILE] is None and commit:
        layers[repository / PROJECT_FILE] = _committed(repository, commit)
    found = {path: data for path, data in layers.items() if data is not None}
    return parse_project(found) if found else None


def project_of(worktree: Worktree) -> ProjectFile | None:
    # This look spares a call to git in each repository that has no such file.
    has_one = os.path.lexists(worktree.path / PROJECT_FILE)
    return read_project(worktree.repository, worktree.first_commit if has_one else None)


def rules_of(worktree: Worktree) -> ProjectFile:
    """For what a merge must obey, also if the agent has deleted its copy of the file."""
    return read_project(worktree.repository, worktree.first_commit) or ProjectFile()


def committed_project(repository: Path, commit: str) -> ProjectFile:
    data = _committed(repository, commit)
    return parse_project({Path(f"{commit[:10]}:{PROJECT_FILE}"): data}) if data else ProjectFile()


def parse_project(layers: dict[Path, bytes]) -> ProjectFile:
    merged: Table = {}
    for path, data in layers.items():
        try:
            if len(data) > MAX_FILE_BYTES:
                raise ValueError(f"it is over {MAX_FILE_BYTES // 1024} KB")
            merged = _merge(merged, parse_toml(data.decode("utf-8-sig")))
            project = ProjectFile.model_validate(merged)
        except ValidationError as error:
            causes = "; ".join(_cause(merged, one) for one in error.errors()[:10])
            raise Refusal("bad_project_file", f"{path} is not valid: {causes}.") from error
        except (ValueError, RecursionError) as error:
            raise Refusal("bad_project_file", f"{path} cannot be read: {error}.") from error
    return project


def _read(path: Path) -> bytes | None:
    try:
        if not is_file(path):
            return None
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Refusal("bad_project_file", f"{path} cannot be read: {error.strerror}.") from error


@lru_cache(maxsize=32)
def _committed(repository: Path, commit: str) -> bytes | None:
    with Git(repository).stream("cat-file", "blob", f"{commit}:{PROJECT_FILE}") as (code, data, _):
        return None if code else data.read(MAX_FILE_BYTES + 1)


def _merge(base: Table, over: Table) -> Table:
    """Runs, tests and areas merge by name and tables by key. Anything else is replaced."""
    merged = dict(base)
    for key, new in over.items():
        old = base.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            new = _merge(old, new)
        elif key in NAMED_TABLES and isinstance(old, list) and isinstance(new, list):
            new = _merge_by_name(old, new)
        merged[key] = new
    return merged


def _merge_by_name(base: list[Table], over: list[Any]) -> list[Any]:
    merged, places = list(base), {table["name"].lower(): at for at, table in enumerate(base)}
    for table in over:
        name = str(table.get("name")).lower() if isinstance(table, dict) else None
        if (at := places.pop(name, None)) is None:
            merged.append(table)
        else:
            merged[at] = _merge(base[at], table)
    return merged


def _cause(document: Table, error: ErrorDetails) -> str:
    place, where, known = list(error["loc"]), "", ["copy", *ProjectFile.model_fields]
    if len(place) > 2 and place[0] in NAMED_TABLES:
        table = document[str(place[0])][place[1]]
        name = f'"{table["name"]}"' if "name" in table else f"number {int(place[1]) + 1}"
        known = list((Area if place[0] == "area" else Run).model_fields)
        where, place = f"in [[{place[0]}]] {name}, ", place[2:]
    elif len(place) > 1 and place[0] in _TABLES:
        where, known = f"in [{place[0]}], ", list(_TABLES[str(place[0])].model_fields)
        place = place[1:]
    key = ".".join(part for part in place if isinstance(part, str) and part != "[key]")
    if error["type"] == "missing":
        return f"{where}{key} is missing"
    if error["type"] == "extra_forbidden":
        near = get_close_matches(key, set(known) - {key, "files"}, 1)
        hint = f" (did you mean {near[0]}?)" if near else ""
        # TOML gives a key to the last table above it, wherever its writer meant it to go.
        if where and key in ("copy", "cleanup", "submodules"):
            hint = " (move it above the first table)"
        return f"{where}{key} is not a setting{hint}"
    if error["type"] == "list_type" and key == "regenerate":
        return "write each rule as a table under [[merge.regenerate]]"
    if error["type"] == "model_type" and key in _TABLES:
        return f"write {key} as one table, under [{key}]"
    if error["type"] == "list_type" and key in NAMED_TABLES:
        return f"write each {key} as a table under [[{key}]]"
    return where + fault_in(error, key or "It")
