"""Takes all measures at both sizes."""

import os
import shutil

from tests.bench.scale import commands, routes, team
from tests.bench.scale.costs import compare
from tests.support.towline import Towline


def report(folder):
    (folder / "empty").mkdir()
    routes.measure(folder / "empty", is_filled=False)  # So that no import is timed.
    usual, large = (_measure(folder / size, getattr(team, size)) for size in ("USUAL", "LARGE"))
    for pair in zip(usual, large, strict=True):
        compare(*pair)
    for reason, names in commands.LEFT_OUT.items():
        print(f"\nCommands that are not timed. {reason}: {names}.")


def _measure(root, size):
    towline = Towline(root)
    try:
        team.fill(towline, size)
        copy = shutil.copytree(towline.home / "server", root / "copy")
        os.sync()  # Or the first commit that is timed would wait for all that.
        of_routes = routes.measure(copy)
        return of_routes, commands.measure(towline, team.add_repository(towline.up(), size))
    finally:
        towline.kill_everything()
        shutil.rmtree(root)
