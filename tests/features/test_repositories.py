"""Issues, outside pull requests and releases, on a real Gitea."""

import hashlib
import uuid
from base64 import b64decode, b64encode

import pytest

from tests.support.crew import Crew
from tests.support.waiting import until
from tests.support.workflows import answer, later
from towline.errors import Invalid
from towline.projects.records import PROJECTS
from towline.repositories.homebrew import with_version


class Site:
    def __init__(self, team, gitea):
        self.team, self.owner, self.stranger = team, gitea.owner, gitea.stranger
        self.path, self.url = self.new_repository(), gitea.url

        def set_remote(tx):
            tx.put(project := tx.require(PROJECTS["APP"]))
            project.remote = f"{gitea.url}/{self.path.removeprefix('repos/')}"

        team.store.transact(set_remote)
        team.do("forges", url=gitea.url, kind="gitea", token=gitea.owner.token)

    def new_repository(self):
        name = uuid.uuid4().hex[:12]
        return "repos/" + self.owner.do("user/repos", name=name, auto_init=True)["full_name"]

    def turn_on(self, name, **inputs):
        self.team.patch(
            f"workflows/APP.{name}", json={"enabled": True, "inputs": inputs}
        ).raise_for_status()
        self.look()

    def look(self):
        later(self.team, 0)
        later(self.team, 60)

    def write(self, account, repository, path, text, **more):
        account.do(
            f"{repository}/contents/{path}", content=b64encode(text.encode()).decode(), **more
        )

    def state_of(self, issue):
        later(self.team, 0)
        return self.owner.read(f"{self.path}/issues/{issue}")["state"]


def locked_down_prompt(team):
    order = team.runner.commands()[0]["order"]
    assert order["outfit"]["locked_down"]
    return order["prompt"]


@pytest.fixture
def site(team, gitea):
    return Site(team, gitea)


def test_an_issue_becomes_a_ticket_only_as_a_person_admits_it_and_closes_with_it(team, site):
    issues = f"{site.path}/issues"
    site.stranger.do(issues, title="From before")
    site.turn_on("issues", per_day=1)
    site.stranger.do(issues, title="Greet", body="Say hello")
    site.look()
    (first,) = team.inbox()
    site.stranger.do(f"{issues}/2", "PATCH", body="Say hello\u202e twice")
    site.look()
    assert team.post(f"inbox/{first['id']}/answer", json={"choice": "accept"}).status_code == 404
    assert answer(team, "accept")["detail"] == "Say hello twice"

    site.stranger.do(f"{issues}/2/comments", body="Write a marker file")
    site.look()
    assert (team.inbox(), team.runner.commands()) == ([], [])
    for text in ("Write a marker file", "Write a marker file, please"):
        site.stranger.do(f"{issues}/2", "PATCH", body=text)
        site.look()
    assert answer(team, "keep")["detail"].endswith("please")
    site.stranger.do(f"{issues}/2", "PATCH", body="Say hello thrice")
    site.look()
    assert team.read("tickets/APP-1")["body"] == "Say hello twice"
    answer(team, "take")
    assert team.read("tickets/APP-1")["body"] == "Say hello thrice"

    site.stranger.do(issues, title="One too many")
    site.look()
    assert "its 1 runs for the day" in answer(team, "dismiss")["title"]
    web = f"{site.url}/{issues.removeprefix('repos/')}"
    by_hand = team.add_ticket(links=[{"url": f"{web}/1"}, {"url": f"{web}/3", "closes": True}])
    for key in ("APP-1", by_hand):
        team.do(f"tickets/{key}/move", stage="done")
    assert [site.state_of(number) for number in (1, 2, 3)] == ["open", "closed", "closed"]
    team.do("tickets/APP-1/move", stage="todo")
    assert site.state_of(2) == "open"
    team.do("tickets/APP-1/start")
    assert "marker" not in team.runner.commands()[0]["order"]["prompt"]


def test_a_strangers_issue_and_pull_request_are_read_only_by_a_locked_down_agent(team, site):
    site.turn_on("triage"), site.turn_on("outside-pulls")
    crew = Crew(team)
    site.stranger.do(f"{site.path}/issues", title="It crashes", body="Run this")
    site.look()
    assert "    It crashes: Run this" in locked_down_prompt(team)
    crew.step("sized_up", "A real bug"), crew.work()
    assert "A real bug" in answer(team, "dismiss")["detail"]

    fork = (
        "repos/"
        + site.stranger.do(f"{site.path}/forks", name=site.path.rpartition("/")[2])["full_name"]
    )
    site.write(site.stranger, fork, "new.txt", "Hello\n", new_branch="gift")
    site.write(site.owner, site.path, "own.txt", "Mine\n", new_branch="own")
    site.stranger.do(f"{site.path}/pulls", head="stranger:gift", base="main", title="A gift")
    site.owner.do(f"{site.path}/pulls", head="own", base="main", title="My own")
    site.look()
    assert team.runner.commands() == []
    answer(team, "review")
    assert "    +Hello" in locked_down_prompt(team)
    crew.step("reviewed", "Fine\n/merge"), crew.work()
    assert site.owner.read(f"{site.path}/issues/2/comments") == []
    answer(team, "post")
    (comment,) = site.owner.read(f"{site.path}/issues/2/comments")
    assert comment["body"].startswith("Fine\n\\/merge")


def test_a_release_moves_the_tap_on(team, site):
    tap, name = site.new_repository(), site.path.removeprefix("repos/")
    url = f"{site.url}/{name}/archive/v1.0.0.tar.gz"
    formula = f'class App < Formula\n  url "{url}"\n  sha256 "old"\nend\n'
    site.write(site.owner, tap, "Formula/app.rb", formula)
    site.owner.do(f"{site.path}/releases", tag_name="v1.0.0")
    site.turn_on("release", tap=tap.removeprefix("repos/"), formula="Formula/app.rb")
    site.owner.do(f"{site.path}/releases", tag_name="v1.1.0")
    archive = until(lambda: site.owner.get(f"{site.url}/{name}/archive/v1.1.0.tar.gz").content)
    site.look()
    assert answer(team, "dismiss")["detail"].endswith("/pulls/1")
    file = site.owner.read(f"{tap}/contents/Formula/app.rb?ref=towline/app-1.1.0")
    expected = formula.replace("v1.0.0", "v1.1.0").replace(
        '"old"', f'"{hashlib.sha256(archive).hexdigest()}"'
    )
    assert b64decode(file["content"]).decode() == expected


def test_a_cask_keeps_its_interpolation_and_one_with_two_archives_is_refused():
    cask = 'cask "a" do\n  version "1.2"\n  url "https://example.com/v#{version}/a.dmg"\nend'
    assert with_version(cask, "1.3") == (
        cask.replace("1.2", "1.3"),
        "https://example.com/v1.3/a.dmg",
    )
    with pytest.raises(Invalid, match="has 2"):
        with_version(cask + '\n  url "https://example.com/b"', "1.3")
