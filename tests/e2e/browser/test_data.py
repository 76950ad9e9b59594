"""Settings → Data."""

import pytest
from playwright.sync_api import expect

from tests.e2e.browser.looks import check_looks
from tests.e2e.browser.steps import button, row
from towline_cli.export_file import check

pytestmark = pytest.mark.laptop_only


def test_an_owner_sees_the_backups_and_downloads_a_whole_export(towline, page):
    towline.add_ticket()
    towline.post("providers", kind="github", client_id="id", client_secret="secret")
    backup = towline.json("backup", "create")["name"]
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("tab", name="Data").click()
    expect(row(page, backup)).to_contain_text("By hand")
    with page.expect_download() as download:
        button(page, "Download").click()
    assert check(download.value.path()).end["counts"]["tickets"] == 1
    expect(page.get_by_role("region", name="Export")).to_contain_text("Signing in with GitHub")
    check_looks(page)
