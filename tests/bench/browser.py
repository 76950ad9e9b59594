"""Headless Chromium at 1440 by 900, and the moment at which a page draws something."""

from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

CHROMIUM = Path(__file__).parents[1] / "support/chromium"
# Every outside request fails at once. Playwright's routes would do that too, but slow the others.
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

# Resolves in the frame that first draws something that matches, with the time of day.
WHEN_DRAWN = """
window.whenDrawn = (selector, text = "") => new Promise((resolve, reject) => {
    const look = () => {
        if (!document.querySelector(selector)?.textContent.includes(text)) return;
        observer.disconnect();
        clearTimeout(patience);
        requestAnimationFrame(() => resolve(performance.timeOrigin + performance.now()));
    };
    const patience = setTimeout(() => reject(Error(`No ${text} in ${selector}`)), 180_000);
    const observer = new MutationObserver(look);
    observer.observe(document, {childList: true, subtree: true, characterData: true});
});
"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[ONLY_LOOPBACK])
        yield browser
        browser.close()


@contextmanager
def signed_in_browser(towline):
    with chromium() as browser:
        yield browser, local_storage(towline.url, {"towline.token": towline.token})


def local_storage(origin, items):
    entries = [{"name": name, "value": value} for name, value in items.items()]
    return {"origins": [{"origin": origin, "localStorage": entries}]}


def fresh_page(browser, storage):
    """In a context of its own, with nothing cached, which closes with it."""
    page = browser.new_page(viewport={"width": 1440, "height": 900}, storage_state=storage)
    page.add_init_script(WHEN_DRAWN)
    return page


def drawn_ms(page, url, when_drawn):
    """From navigation. `when_drawn` is a call of `whenDrawn`."""
    page.add_init_script(f"{WHEN_DRAWN} window.drawn = {when_drawn}")
    page.goto(url, wait_until="commit")
    return page.evaluate("drawn.then((at) => at - performance.timeOrigin)")


def clicked_ms(link, when_drawn):
    """From a click on that element."""
    return link.evaluate(f"""async (link) => {{
        const drawn = {when_drawn}, began = performance.timeOrigin + performance.now();
        link.click();
        return (await drawn) - began;
    }}""")
