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
    # The header that the build precompiles for it, if any.
    prelude: Path | None = None


def parse_command(source: Path, command: str) -> Unit:
    """From GCC's command line, less its input and output."""
    compiler, *arguments = shlex.split(command)
    flags, prelude = [], None
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "-include":
            prelude = Path(next(remaining))
        elif argument in ("-o", "-c"):
            next(remaining)
        elif argument not in ("-Winvalid-pch", "-Werror"):
            flags.append(argument)
    return Unit(source, Path(compiler), flags, prelude)


def read_units(build: Path) -> dict[Path, Unit]:
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        # Not what the build generates, nor the sources of nanobind that it compiles.
        if source.is_relative_to(ROOT) and not source.is_relative_to(build.resolve()):
            units[source] = parse_command(source, entry["command"])
    return units


def fingerprint(unit: Unit, root: Path) -> str:
    """Of all that the verdict depends on, without the clone's own path.

    environment.yml stands for clang-tidy itself and for the libraries' headers.
    """
    digest = hashlib.sha256(shlex.join(unit.flags).replace(str(root), "").encode())
    if unit.prelude:
        digest.update(unit.prelude.read_bytes())
    settings = {root / "environment.yml", root / ".clang-tidy"}
    for path in sorted(files_reached_from(unit.source, root) | settings):
        digest.update(f"\0{path.relative_to(root)}\0".encode() + path.read_bytes())
    return digest.hexdigest()


def clang_flags(unit: Unit, clang: Path) -> list[str]:
    # Clang must find the standard library where GCC does.
    prefix, target = unit.compiler.parent.parent, unit.compiler.name.removesuffix("-g++")
    return [
        f"-resource-dir={next(clang.glob('lib/clang/*'))}",
        f"--target={target}",
        f"--gcc-toolchain={prefix}",
        f"--sysroot={prefix / target / 'sysroot'}",
        *unit.flags,
    ]


def precompiled(prelude: Path) -> Path:
    return prelude.with_suffix(".clang.pch")


def precompile(unit: Unit, clang: Path) -> None:
    """Clang cannot read GCC's precompiled header, and most of a check's time would go on it."""
    assert unit.prelude
    # Other macros differ among the units that share it.
    flags = [f for f in clang_flags(unit, clang) if f == "-DNDEBUG" or not f.startswith("-D")]
    compiler = [
        str(next(clang.glob("bin/clang++-*"))),
        "--no-default-config",
        "-w",
        "-x",
        "c++-header",
    ]
    files = [str(unit.prelude), "-o", str(precompiled(unit.prelude))]
    subprocess.run([*compiler, "-fpch-instantiate-templates", *flags, *files], check=True)


def tidy(unit: Unit, clang: Path, receipt: Path) -> bool:
    command = ["clang-tidy", "--quiet", str(unit.source), "--", *clang_flags(unit, clang)]
    if unit.prelude:
        # The two packages are separate builds of one release, which Clang would refuse to mix.
        command += ["-include-pch", str(precompiled(unit.prelude)), "-Xclang", "-fno-validate-pch"]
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
    parser.add_argument("--clang", type=Path, required=True, help="Clang's environment")
    parser.add_argument("sources", type=Path, nargs="*", help="by default all")
    arguments = parser.parse_args()

    units = read_units(arguments.build)
    sources = [source.resolve() for source in arguments.sources] or sorted(units)
    if unknown := [str(source) for source in sources if source not in units]:
        parser.error(f"the build does not compile {', '.join(unknown)}")
    arguments.cache.mkdir(parents=True, exist_ok=True)
    receipts = {source: arguments.cache / fingerprint(units[source], ROOT) for source in sources}
    stale = [source for source in sources if not receipts[source].exists()]
    one_for_each_prelude = {units[path].prelude: units[path] for path in stale}
    one_for_each_prelude.pop(None, None)
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        list(
            pool.map(lambda unit: precompile(unit, arguments.clang), one_for_each_prelude.values())
        )
        verdicts = list(
            pool.map(lambda path: tidy(units[path], arguments.clang, receipts[path]), stale)
        )
    print(
        f"clang-tidy checked {len(stale)} files and found fault with {verdicts.count(False)}; "
        f"{len(sources) - len(stale)} had passed before"
    )
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
