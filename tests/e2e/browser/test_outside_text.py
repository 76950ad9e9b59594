"""Text from a ticket, an agent or a repository stays text."""

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=window.hit=1>"
MARKDOWN = f"""{MARKUP}

<script>window.hit = 1</script>

[script link](javascript:window.hit=1) [inward link](/inbox) [web link](https://example.com/)

![a picture](https://example.com/pixel.png) ![a near picture](/pixel.png)

```html
<script>window.hit = 1</script>
```
"""


def assert_inert(page):
    main = page.get_by_role("main")
    expect(main).to_contain_text(MARKUP)
    expect(main.locator("img, script, iframe")).to_have_count(0)
    assert page.evaluate("window.hit") is None


def test_markup_from_anywhere_is_shown_and_never_run(claude, towline, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    claude.on(
        "onerror",
        {"text": MARKDOWN, "write": {"path": f"{MARKUP}.html", "content": MARKDOWN}},
        {"shell": f"echo '{MARKUP} printed' && git commit --allow-empty -m Nothing"},
        {"text": "Finished."},
    )
    key = towline.add_ticket(MARKUP, MARKDOWN)
    assert_inert(page)

    page.locator(f"[data-card={key}]").get_by_role("link").first.click()
    prose = page.locator(".prose")
    expect(prose).to_contain_text("script link")
    assert prose.locator("a").evaluate_all("links => links.map(link => link.href)") == [
        "https://example.com/",
        "https://example.com/pixel.png",
    ]
    assert_inert(page)

    page.get_by_role("button", name="Start", exact=True).click()
    page.get_by_role("link", name="Inbox 1").click()
    expect(page.get_by_role("article")).to_contain_text(f"{MARKUP} printed")
    assert_inert(page)
    page.get_by_role("button", name="Allow", exact=True).click()
    page.get_by_role("link", name="Review", exact=True).click()

    page.get_by_role("button", name="Run echo").click()
    expect(page.get_by_role("log")).to_contain_text(f"{MARKUP} printed\n[")
    changes = page.get_by_role("region", name="Changes")
    expect(changes).to_contain_text(f"{MARKUP}.html")
    expect(changes).to_contain_text("<script>window.hit = 1</script>")
    assert_inert(page)
    assert [url for url in requested if "pixel" in url or not url.startswith(towline.url)] == []
