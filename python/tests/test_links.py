"""Every relative link of the manual and the reports leads to a file, and to a heading in it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [page for name in ("*.md", "docs/**/*.md", "reports/**/*.md") for page in ROOT.glob(name)]
BLOCK = re.compile(r"^( *)```.*?^\1```", re.MULTILINE | re.DOTALL)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)")


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in RELATIVE_LINK.finditer(prose(page)):
        target, anchor = page.parent / (link[1] or page.name), link[2]
        if not target.exists() or (anchor is not None and anchor not in anchors(target)):
            yield link[0][2:-1]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_is_found():
    Path("other.md").write_text("## What `auto` does, and why\n```toml\n# comment\n```\n")
    sound = ["other.md", "other.md#what-auto-does-and-why", "#top", "https://example.org/a#b"]
    broken = ["absent.md", "other.md#comment", "other.md#top", "#absent"]
    Path("page.md").write_text("# Top\n" + " ".join(f"[text]({to})" for to in sound + broken))
    assert list(broken_links(Path("page.md"))) == broken
