"""Checks that each layer includes only the layers above it, and that public headers stay light."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from includes import ROOT, Include, includes_of


def layer_of(header: str) -> str:
    """The layer of a path as an `#include` spells it."""
    folder, _, name = header.partition("/")
    if folder != "bergy":
        return folder
    return {"sql.h": "sql", "load.h": "ingest"}.get(name, "api")


def layer_fault(layers: list[str], source: str, include: Include) -> str | None:
    if not include.quoted and not include.name.startswith("bergy/"):
        return None
    own, other = layer_of(source), layer_of(include.name)
    if other not in layers:
        return "is in no layer; name it from src/ or include/"
    if layers.index(other) > layers.index(own):
        return f"is in '{other}', which lies below '{own}'"
    return None


def public_fault(value_headers: list[str], include: Include) -> str | None:
    is_standard = not include.quoted and re.fullmatch(r"[a-z_]+", include.name)
    if is_standard or include.name.startswith("bergy/") or include.name in value_headers:
        return None
    return "would reach users, who get only standard headers and cmake/value_headers.txt"


def find_faults(root: Path) -> Iterator[str]:
    layers = re.findall(r"^bergy_layer\((\w+)", (root / "CMakeLists.txt").read_text(), re.MULTILINE)
    value_headers = (root / "cmake/value_headers.txt").read_text().splitlines()
    for base in (root / "src", root / "include"):
        for path in sorted([*base.rglob("*.h"), *base.rglob("*.cc")]):
            source, shown = path.relative_to(base).as_posix(), path.relative_to(root)
            if layer_of(source) not in layers:
                yield f"{shown}: CMakeLists.txt has no layer '{layer_of(source)}'"
                continue
            for include in includes_of(path):
                fault = layer_fault(layers, source, include)
                if not fault and (source.startswith("bergy/") or source in value_headers):
                    fault = public_fault(value_headers, include)
                if fault:
                    yield f"{shown}:{include.line}: {include.name} {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(ROOT)) or None)
