"""The `#include` lines of the repository's C++."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Include(NamedTuple):
    name: str
    quoted: bool
    line: int


def includes_of(path: Path) -> list[Include]:
    return [
        Include(name=match[2], quoted=match[1] == '"', line=number)
        for number, line in enumerate(path.read_text().splitlines(), start=1)
        if (match := re.match(r'\s*#\s*include\s*(["<])([^">]+)', line))
    ]


def files_reached_from(source: Path, root: Path) -> set[Path]:
    """`source`, and every header under `root` that it includes, however indirectly."""
    reached, waiting = {source}, [source]
    while waiting:
        path = waiting.pop()
        for include in includes_of(path):
            for folder in (path.parent, root / "src", root / "include", root / "tests"):
                header = folder / include.name
                if header not in reached and header.is_file():
                    reached.add(header)
                    waiting.append(header)
    return reached
