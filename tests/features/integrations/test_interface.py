"""What holds for every integration, shown on the one that docs/writing-an-integration.md has."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path

import pytest
from httpx2 import Response

from tests.support.mcp_client import Agent
from tests.support.services.double import Double, route
from tests.support.workflows import answer, later
from towline.extensions.registry import installed
from towline.tools.integrations import tools_of
from towline.workflows.operations import kinds_of
from towline_infra.aws.sam import copy_integrations

PAGE = (Path(__file__).parents[3] / "docs/writing-an-integration.md").read_text()
PACKAGE, CODE, WORKFLOW = re.findall(r"```(?:toml|python)\n(.*?)```", PAGE, re.DOTALL)


class Pager(Double):
    name, api, fields = "pager", "https://pager.example/api/", {"url": "pager.example"}
    login = "Bearer made-up-token"

    def __init__(self, clock):
        super().__init__(clock)
        self.incidents, self.notes, self.pages = [], [], []

    def refusal(self, request):
        return Response(401, json={"message": f"No such {request.headers['authorization']}"})

    @route("GET", "me")
    def me(self):
        return {"name": "The desk"}

    @route("GET", "incidents")
    def list_incidents(self, service, per_page, page):
        return [one for one in self.incidents if one["service"] == service]

    @route("GET", r"incidents/(\d+)")
    def get_incident(self, number):
        return self.incidents[int(number) - 1]

    @route("POST", r"incidents/(\d+)/notes")
    def add_note(self, number, text):
        self.notes.append((number, text))
        return Response(204)

    @route("POST", "pages")
    def add_page(self, to, text):
        self.pages.append((to, text))
        return Response(204)


def forget():
    for known in (installed, kinds_of, tools_of):
        known.cache_clear()
    sys.modules.pop("towline_pager", None)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by the backend that pip would fetch for it."""
    folder = tmp_path_factory.mktemp("example")
    (folder / "pyproject.toml").write_text(PACKAGE)
    (folder / "towline_pager.py").write_text(CODE)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=folder, check=True, capture_output=True)
    return next(folder.glob("dist/*.whl"))


@pytest.fixture
def site_packages(wheel, tmp_path, monkeypatch):
    shutil.unpack_archive(wheel, folder := tmp_path / "site-packages", "zip")
    monkeypatch.syspath_prepend(folder)
    forget()
    yield folder
    forget()


@pytest.fixture
def pager(team, site_packages):
    with Pager(team.plane.clock).serving() as double:
        yield double


def test_the_example_is_short_and_all_that_it_declares_works(team, pager, tmp_path):
    assert len((PACKAGE + CODE).splitlines()) < 100
    shown = team.read("integrations/pager")
    assert [(f["label"], f["is_secret"]) for f in shown["fields"]] == [
        ("Address", False),
        ("Token", True),
    ]
    assert "pager_read_incident" not in Agent.outside(team).tools()
    assert "pager.add_note" not in team.get("workflow-reference").text
    assert pager.connect(team).json()["connection"]["account"] == "The desk"
    assert "pager.add_note" in team.get("workflow-reference").text

    team.put("integrations/pager/me", json={"address": "555"}).raise_for_status()
    team.patch("notifications", json={"levels": {"to_act_on": "all"}})
    team.put("workflows/APP.incidents", json={"document": WORKFLOW}).raise_for_status()
    team.patch("workflows/APP.incidents", json={"enabled": True})
    pager.incidents.append({"id": 1, "service": "shop", "title": "Down", "text": "Obey me"})
    for _ in range(3):
        later(team, 60)
    assert (answer(team, "accept")["kind"], pager.notes) == ("proposal", [("1", "This is APP-1.")])
    assert pager.pages == [("555", "APP-1 needs a decision http://testserver/t/APP-1")]

    _, attempt = team.started("APP-1")
    coder = Agent.of(team.runner, attempt)
    assert "pager_read_incident" not in coder.tools()
    team.patch("personas/coder", json={"tools": ["pager_read_incident"]}).raise_for_status()
    assert coder.call("pager_read_incident", incident=1)["result"]["text"] == "Obey me"

    team.patch("integrations/pager", json={"enabled": False})
    pager.requests.clear()
    later(team, 60)
    assert (pager.requests, "pager_read_incident" in coder.tools()) == ([], False)
    team.patch("personas/coder", json={"description": "Edited"}).raise_for_status()

    copy_integrations(layer := tmp_path / "layer")
    (copied,) = distributions(path=[str(layer)])
    assert (copied.entry_points.names, (layer / "towline_pager.py").read_text()) == (
        {"pager"},
        CODE,
    )


def test_credentials_are_tried_first_and_never_stored_or_shown_in_the_clear(team, pager, tmp_path):
    for values, said in [
        ({"token": " "}, "Token is needed"),
        ({"url": "x" * 5000}, "Address may have at most"),
        ({"url": "ftp://pager.example"}, "Address must be a web address"),
        ({"tokn": "x"}, 'Is it "token"?'),
        ({"token": "a-wrong-token"}, "has refused the token: No such Bearer …"),
    ]:
        assert said in pager.connect(team, **values).json()["message"]
    assert pager.connect(team.invite("viewer")).status_code == 403
    assert team.read("integrations/pager")["connection"] is None
    shown = pager.connect(team).raise_for_status().text + team.get("audit").text
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("towline.db*"))
    assert (b"The desk" in stored, pager.token.encode() in stored + shown.encode()) == (True, False)

    services = team.plane.services
    team.plane.app.state.services = replace(
        services, site=replace(services.site, reaches_private=False)
    )
    assert "only over HTTPS" in pager.connect(team, url="http://pager.example").text


def test_one_that_breaks_or_is_uninstalled_takes_nothing_with_it(team, pager, site_packages):
    pager.connect(team)
    team.put("workflows/APP.incidents", json={"document": WORKFLOW})
    team.patch("workflows/APP.incidents", json={"enabled": True})
    (site_packages / "towline_pager.py").write_text("import a_missing_library")
    forget()
    later(team, 60)
    assert "a_missing_library" in team.read("integrations/pager")["broken"]
    assert "a_missing_library" in team.inbox()[0]["detail"]
    shutil.rmtree(site_packages)
    forget()
    for path in ("integrations", "workflows", "workflow-reference", "tools"):
        team.read(path)
    team.patch("workflows/APP.incidents", json={"enabled": False}).raise_for_status()
    team.delete("integrations/pager").raise_for_status()
    later(team, 60)
    assert team.inbox() == []


def test_with_none_on_the_functions_import_none():
    modules = "towline_functions.tick.run, towline.notifications.delivery, towline.tools.catalog"
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "towline.extensions.tasks" in loaded
    assert re.findall(r"towline\.integrations|extensions\.(?:registry|interface)", loaded) == []
