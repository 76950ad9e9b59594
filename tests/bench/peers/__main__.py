import argparse
import sys
import tempfile
from pathlib import Path

import psutil

from tests.bench.peers import table
from tests.bench.peers.cline import Cline
from tests.bench.peers.vibe_kanban import VibeKanban

PEERS = {"vibe-kanban": VibeKanban, "cline": Cline}
KEYS = [row.key for row in table.ROWS]

parser = argparse.ArgumentParser(prog="make bench-peers ARGS=")
parser.add_argument("--installed", type=Path, required=True, help="where the peers are")
parser.add_argument("--rows", nargs="+", choices=KEYS, default=(), help="only these")
parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="only these, or none")
parser.add_argument("--tickets", type=int, default=10_000, help="on the large board")
options = parser.parse_args()

if any(state.isup for name, state in psutil.net_if_stats().items() if name != "lo"):
    sys.exit("The peers try to send telemetry, so they run only on a network with just loopback.")
with tempfile.TemporaryDirectory() as folder:
    peers = [PEERS[name](Path(folder, name), options.installed) for name in options.peers]
    table.report(Path(folder), peers, options.rows, options.tickets)
