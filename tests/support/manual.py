"""The examples in the README and in docs/. See docs/development.md."""

import re
import textwrap
from dataclasses import dataclass

from support.command import ROOT

FENCE = re.compile(r"^( *)```(\w*) ?(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
RUNNABLE = {"sh", "sql", "python", "cpp"}
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    marker: str
    text: str

    def __str__(self):
        return f"{self.page}.md:{self.line}"


def blocks_of(page):
    text = PAGES[page].read_text()
    return [
        Block(page, text.count("\n", 0, found.start()) + 1, language, marker, textwrap.dedent(body))
        for found in FENCE.finditer(text)
        for _, language, marker, body in [found.groups()]
        if language in RUNNABLE
    ]


def as_one_program(blocks):
    """Python's blocks, each at its own line, so that a traceback points into the page."""
    program = ""
    for block in blocks:
        program += "\n" * (block.line - program.count("\n")) + block.text
    return program
