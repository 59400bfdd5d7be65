import re

import pytest

from support.manual import FENCE, PAGES

LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")


def prose_of(path):
    return FENCE.sub("", path.read_text())


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_somewhere(page):
    for file, anchor in LINK.findall(prose_of(PAGES[page])):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in LINK.findall(prose_of(PAGES["README"]))}
    assert {f"docs/{page}.md" for page in PAGES if page != "README"} - linked == set()
