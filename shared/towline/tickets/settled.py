"""The gists of a project's settled runs, in one blob.

Each search looks at the few runs that are not settled. So the gists hold from one filing of stamps
to the next, whatever is edited.
"""

from towline.store.cache import Cache
from towline.tickets import gists
from towline.tickets.runs import Runs

_CACHED_BYTES = 16 * 1024 * 1024

_cache = Cache[bytes](_CACHED_BYTES)


def settled_gists(runs: Runs) -> bytes:
    """Joined, from the first run on. Those of runs that are not settled now say nothing true."""
    if not (filing := runs.newest.filing):
        return b""
    name = f"{runs.reader.team}/{runs.project}"
    if (joined := _cache.get(name, filing)) is None:
        if not runs.may_keep:
            return b""
        joined = _load(runs)
        _cache.put(name, filing, joined, len(joined))
    return joined


def _load(runs: Runs) -> bytes:
    """The blob has a line with the edition of each gist, and then the gists."""
    name = f"digests/{runs.project}/gists-{gists.FORMAT}"
    line, _, joined = (runs.reader.read_blob(name) or b"").partition(b"\n")
    stored = dict(enumerate(zip(line.decode().split(","), gists.split(joined), strict=False)))
    entries, outdated = [("", gists.ANYTHING)] * runs.count, []
    for run in range(runs.count):
        if runs.is_settled(run):
            if run in stored and stored[run][0] == runs.edition(run):
                entries[run] = stored[run]
            else:
                outdated.append(run)
    for run, digest in zip(outdated, runs.digests(outdated), strict=True):
        if runs.is_whole(run, digest):
            entries[run] = runs.edition(run), gists.gist_of(digest)
    joined = b"".join(gist for _, gist in entries)
    if outdated:
        line = ",".join(edition for edition, _ in entries).encode()
        runs.reader.write_blob(name, line + b"\n" + joined)
    return joined
