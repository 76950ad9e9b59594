import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTS = {page: re.sub(r"(?ms)^```.*?^```", "", page.read_text()) for page in PAGES}
LINK = re.compile(r'(?:\]\(|src=")(?!https?:)([^)"#\s]*)(?:#([^)\s]+))?[)"]')


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", text)
    return {re.sub(r"[^\w\- ]", "", one.lower()).replace(" ", "-") for one in headings}


def test_each_link_leads_to_a_file_and_a_heading_and_the_readme_to_each_page():
    known = {page: anchors(text) for page, text in TEXTS.items()}
    links = [
        (page, (page.parent / path).resolve() if path else page, anchor)
        for page, text in TEXTS.items()
        for path, anchor in LINK.findall(text)
    ]
    assert [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in known[target])
    ] == []
    assert set(PAGES[2:]) - {target for page, target, _ in links if page == PAGES[0]} == set()
