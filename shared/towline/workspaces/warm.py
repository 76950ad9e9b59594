"""Which worktrees a runner is to keep ready. It is told at each heartbeat, so it cannot drift."""

from towline.accounts.users import if_entitled
from towline.forges.connections import repository_of
from towline.projects.records import KEPT_WARM, PROJECTS
from towline.protocol.warm import MAX_WARM, WarmWish
from towline.store.reader import Reader


def warm_wishes(reader: Reader, runner: str) -> list[WarmWish]:
    projects = reader.get_many(PROJECTS[one.project] for one in reader.each(KEPT_WARM))
    wanting = sorted((one for one in projects if runner in one.checkouts), key=lambda one: one.key)
    return [
        WarmWish(
            project=project.key,
            repository=project.checkouts[runner],
            base=project.base,
            follows_remote=repository_of(reader, project) is not None,
            by=if_entitled(reader, project.warm_by),
        )
        for project in wanting[:MAX_WARM]
    ]
