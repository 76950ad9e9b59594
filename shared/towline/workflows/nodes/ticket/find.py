"""Finds a project's tickets, in rank order."""

from pydantic import Field

from towline.projects.records import find_project
from towline.tickets.index import index_of
from towline.tickets.ranking import Match, first_keys
from towline.tickets.search import Filter, matching
from towline.views import View
from towline.workflows.durations import Duration
from towline.workflows.kinds import Config, Kind, ProjectKey
from towline.workflows.steps import Exit, Step


class Settings(Config, Filter):
    unchanged_for: Duration = 0
    limit: int = Field(100, ge=1, le=1000)
    project: ProjectKey = ""


class Found(View):
    keys: list[str]
    count: int


def run(step: Step, settings: Settings) -> Exit:
    tx, project = step.tx, find_project(step.tx, step.project(settings.project))
    latest = tx.now - settings.unchanged_for
    found = [
        Match(digest, {row for row in rows if digest.updated_at[row] <= latest})
        for digest, rows in matching(tx, [index_of(tx, project.key)], settings)
    ]
    keys, count = first_keys(found, settings.limit, "rank"), sum(len(one.rows) for one in found)
    return Exit("found" if count else "none", Found(keys=keys, count=count))


KIND = Kind("Find tickets", Settings, run, Found, ports=("found", "none"))
