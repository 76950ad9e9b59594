"""Hatch build hook: puts the web app's build, and what `towline deploy` needs, in the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# towline_infra.aws.sam lays these out again beside the installed packages.
STACK = ("template.yaml", "samconfig.toml", "pyproject.toml", "uv.lock", "layers")


class BuildWeb(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # In a checkout, make keeps the build current.
            return
        build_data["force_include"] |= {name: f"towline_infra/aws/stack/{name}" for name in STACK}
        npm, web = shutil.which("npm"), Path(self.root, "web")
        if npm is None:
            raise SystemExit(
                "Installing Towline from source needs Node.js 26 or later, with npm, to build its "
                "web app. Install Node.js, or install Towline from a built wheel."
            )
        if not (web / "node_modules").exists():
            subprocess.run([npm, "ci", "--include=dev"], cwd=web, check=True)
        subprocess.run([npm, "run", "build"], cwd=web, check=True)
