"""Runs clang-tidy on the C++ sources, except those that passed before with the same content."""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from includes import ROOT, files_reached_from


class Unit(NamedTuple):
    source: Path
    compiler: Path
    flags: list[str]


def portable_flags(arguments: list[str]) -> list[str]:
    """GCC's arguments less input, output and the precompiled header, which Clang cannot read."""
    flags = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument in ("-o", "-c", "-include"):
            next(remaining)
        elif argument not in ("-Winvalid-pch", "-Werror"):
            flags.append(argument)
    return flags


def read_units(build: Path) -> dict[Path, Unit]:
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if not source.is_relative_to(build.resolve()):
            compiler, *arguments = shlex.split(entry["command"])
            units[source] = Unit(source, Path(compiler), portable_flags(arguments))
    return units


def fingerprint(unit: Unit, root: Path) -> str:
    """Of all that the verdict depends on, without the clone's own path.

    environment.yml stands for clang-tidy itself and for the libraries' headers.
    """
    digest = hashlib.sha256(shlex.join(unit.flags).replace(str(root), "").encode())
    settings = {root / "environment.yml", root / ".clang-tidy"}
    for path in sorted(files_reached_from(unit.source, root) | settings):
        digest.update(f"\0{path.relative_to(root)}\0".encode() + path.read_bytes())
    return digest.hexdigest()


def tidy(unit: Unit, resources: Path, receipt: Path) -> bool:
    # Clang must find the standard library where GCC does.
    prefix, target = unit.compiler.parent.parent, unit.compiler.name.removesuffix("-g++")
    toolchain = [
        f"-resource-dir={resources}",
        f"--target={target}",
        f"--gcc-toolchain={prefix}",
        f"--sysroot={prefix / target / 'sysroot'}",
    ]
    command = ["clang-tidy", "--quiet", str(unit.source), "--", *toolchain, *unit.flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    receipt.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="holds compile_commands.json")
    parser.add_argument("--cache", type=Path, required=True, help="records what has passed")
    parser.add_argument("--resources", type=Path, required=True, help="Clang's resource folder")
    parser.add_argument("sources", type=Path, nargs="*", help="by default all")
    arguments = parser.parse_args()

    units = read_units(arguments.build)
    sources = [source.resolve() for source in arguments.sources] or sorted(units)
    if unknown := [str(source) for source in sources if source not in units]:
        parser.error(f"the build does not compile {', '.join(unknown)}")
    arguments.cache.mkdir(parents=True, exist_ok=True)
    receipts = {source: arguments.cache / fingerprint(units[source], ROOT) for source in sources}
    stale = [source for source in sources if not receipts[source].exists()]
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        verdicts = list(
            pool.map(lambda path: tidy(units[path], arguments.resources, receipts[path]), stale)
        )
    print(
        f"clang-tidy checked {len(stale)} files and found fault with {verdicts.count(False)}; "
        f"{len(sources) - len(stale)} had passed before"
    )
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
