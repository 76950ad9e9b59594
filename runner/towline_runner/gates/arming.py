"""Gives a worktree a folder of hooks, which run the gates and then the user's own hooks."""

import asyncio
import os
import shlex
import sys
from collections.abc import Collection

from towline.protocol.recipes import Trigger
from towline_runner.agents.search_path import search_path
from towline_runner.definitions.claims import claims_of
from towline_runner.definitions.folders import recipe_folders
from towline_runner.git.cli import refusing_file_errors
from towline_runner.git.hooks import gated_hooks, users_hooks
from towline_runner.git.layout import lock_for, read_note
from towline_runner.git.own_settings import VARIABLE, set_for_worktree, settings_file
from towline_runner.git.worktree import Worktree, worktree_exists
from towline_runner.home import Home
from towline_runner.paths import exists, is_file
from towline_runner.workshop.shop import Workshop

_SETTING = "core.hooksPath"


async def arm_gates(
    shop: Workshop, ticket: str, worktree: Worktree, *, has_triggers: bool = False
) -> None:
    """Brings them into line with the files. Where there is no trigger, it calls no git."""
    if worktree.is_users or not (has_triggers or _may_have_any(shop.home, worktree)):
        return
    if not worktree_exists(worktree):
        return
    from towline_runner.gates.finding import gates_of

    repository, project = worktree.repository, ticket.rpartition("-")[0]
    gates = await asyncio.to_thread(gates_of, shop.home, repository, worktree.base)
    await asyncio.to_thread(install, shop.home, project, worktree, gates)
    triggers = (one.recipe for some in gates.values() for one in some)
    claims = [
        c for t in triggers if isinstance(t, Trigger) for c in claims_of(t, project, repository)
    ]
    shop.trust.keep_asking(f"Trust the git gates of {project}?", claims)


def _may_have_any(home: Home, worktree: Worktree) -> bool:
    """The worktree's own files are never read. They only show that the base may have some."""
    folders = recipe_folders(home, "trigger")
    roots = (worktree.repository, worktree.path)
    return exists(gated_hooks(worktree)) or any(any(f.entries(r)) for f in folders for r in roots)


@refusing_file_errors()
def install(home: Home, project: str, worktree: Worktree, gated: Collection[str]) -> None:
    folder = gated_hooks(worktree)
    with lock_for(worktree.repository, str(folder)):
        scripts = _scripts(home, project, worktree, gated) if gated else {}
        # Git passes over a hook that it cannot run, or a folder that has moved, in silence.
        usable = {p.name: read_note(p) for p in folder.glob("*") if os.access(p, os.X_OK)}
        is_set = str(folder) in read_note(settings_file(worktree))
        if (scripts == usable and is_set) if scripts else not exists(folder):
            return
        folder.mkdir(exist_ok=True)
        for name, script in scripts.items():
            (draft := folder.with_suffix(".new")).write_bytes(os.fsencode(f"{script}\n"))
            draft.chmod(0o755)
            draft.replace(folder / name)
        set_for_worktree(worktree, _SETTING, str(folder) if scripts else None)
        for path in folder.glob("*"):
            if path.name not in scripts:
                path.unlink()
        if not scripts:
            folder.rmdir()


def _scripts(
    home: Home, project: str, worktree: Worktree, gated: Collection[str]
) -> dict[str, str]:
    own = users_hooks(worktree)
    present = {path.name for path in own.glob("*") if "." not in path.name and is_file(path)}
    place = (home.root, home.server_name, project, worktree.repository, worktree.base)
    # -E and -P, so that neither the project's variables nor its files can stand in for ours.
    gate = shlex.join([sys.executable, "-EPm", "towline_runner.gates.hook", *map(str, place)])
    path = f'PATH="$PATH":{shlex.quote(os.pathsep.join(search_path()))}'

    def script(name: str) -> str:
        hook = shlex.quote(str(own / name))
        first = [f"{path} {gate} {name} </dev/null || exit"] if name in gated else []
        # A hook manager that looks for its folder then finds its own, and leaves ours alone.
        then = [f"[ -x {hook} ] || exit 0", f"unset {VARIABLE}", f'exec {hook} "$@"']
        return "\n".join(["#!/bin/sh", *first, *then])

    return {name: script(name) for name in {*present, *gated}}
