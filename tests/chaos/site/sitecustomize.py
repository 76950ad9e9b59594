"""Gives a machine's processes its clock, its time of boot, and any flaw that is asked for."""

import mmap
import os
import struct
import sys
import time
from pathlib import Path

with Path(os.environ["CHAOS_CLOCK"]).open("rb") as file:
    _offset = mmap.mmap(file.fileno(), 16, access=mmap.ACCESS_READ)
_real = time.time
time.time = lambda: _real() + struct.unpack_from("d", _offset)[0]
time.time_ns = lambda: int(time.time() * 1e9)

if sys.orig_argv[-1] == "runner":
    import psutil

    psutil.boot_time = lambda: struct.unpack_from("d", _offset, 8)[0]

if os.environ.get("CHAOS_FLAW") == "receipts":
    from towline.store import receipts

    receipts.once = lambda tx, key, request, answer_type, work: work(tx)
elif os.environ.get("CHAOS_FLAW") == "journal":
    from towline_runner.ledger.ledger import Ledger

    _take = Ledger.take
    Ledger.take = lambda ledger, command: _take(ledger, command) or command.order.type == "assign"
