"""The keeper owns the agents' pipes and terminals, so that the runner can restart without them.

It outlives upgrades, so it uses the standard library alone and imports all of it at start.
It speaks JSON lines on a Unix socket, and names each launch by its folder. It opens with
`{"version", "held"}`. It answers `spawn`, `write` and `resize` by their `ask` number at once,
`watch` when a terminal has printed past an offset, and `type` and `go_on` never. A `watch` with
`"borrows"` may instead be answered at once with `"handles"`, and a loan's two come with it.
Unasked, it sends `{"took"}` for a new process, and `{"changed"}` for a pipe's output or a hook,
with `"released"` at the end. With `"waits"`, it reads no more of that pipe until `go_on`, or for
some seconds.
"""

VERSION = 3

# Relative to the runner's folder, as a whole path can be too long for a socket's address.
SOCKET = "keeper.sock"
LOCK = "keeper.lock"
