"""Keeps a process that runs for weeks from holding memory that it has freed."""

import ctypes
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGE_BYTES = 1024 * 1024
"""Above the buffers of a socket's reads, which would cost two system calls more each."""


def keep_heap_small() -> None:
    """glibc gives each thread a heap that never shrinks, and puts ever larger blocks in them."""
    with suppress(AttributeError):  # Other C libraries have no such call.
        set_option = ctypes.CDLL(None).mallopt
        set_option(_M_ARENA_MAX, 1)
        set_option(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        set_option(_M_TRIM_THRESHOLD, 2 * _LARGE_BYTES)
