"""A folder that stands for a user's machine, and the processes that run in it."""

import os
import shlex
from contextlib import suppress

import psutil


class Scratch:
    def __init__(self, root):
        self.root = root
        for folder in ("home", "tmp", "bin"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        self.env = {
            # The system's own folders only, so that no agent of this machine's user is found.
            "PATH": f"{root / 'bin'}:{os.defpath}",
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        (root / "home/.profile").write_text(f"PATH={shlex.quote(self.env['PATH'])}\n")

    def processes(self):
        """Whatever lives on with this HOME, such as a server, its runner, keeper and agents."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == self.env["HOME"]:
                    found.append(process)
        return found

    def kill_everything(self):
        """As a power cut would."""
        while processes := self.processes():
            for action in (psutil.Process.suspend, psutil.Process.kill):
                for process in processes:
                    with suppress(psutil.Error):
                        action(process)
