"""All of a team's projects, to look among. A process keeps them until one changes."""

from towline.projects.records import PROJECTS, Project, stamp_of_projects
from towline.store.cache import Cache
from towline.store.reader import Reader

_CACHED_BYTES, _BYTES_A_PROJECT = 16 * 1024 * 1024, 4096

_kept = Cache[tuple[Project, ...]](_CACHED_BYTES)


def every_project(reader: Reader) -> tuple[Project, ...]:
    """As committed. Other callers get the same objects, so change none of them."""
    reader = reader.committed()
    stamp = stamp_of_projects(reader)
    if stamp and (known := _kept.get(reader.team, stamp)) is not None:
        return known
    is_whole = not reader.is_being_imported()
    projects = tuple(reader.each(PROJECTS))
    # An import that has just been undone may bring the same stamp again.
    if stamp and is_whole and stamp == stamp_of_projects(reader):
        _kept.put(reader.team, stamp, projects, _BYTES_A_PROJECT * len(projects))
    return projects
