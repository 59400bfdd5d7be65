"""Bergy as `cmake --install` leaves it, and programs built against it."""

import os
import shutil
import subprocess
from pathlib import Path

from support.command import ROOT

EXAMPLE_OUTPUT = ["3 orders since the 24th, in 2 of 3 files", "2 orders after the first append"]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, (result.stdout + result.stderr)[-20_000:]
    return result.stdout


def build_folder():
    return Path(shutil.which("bergy")).parent.parent


def install(prefix):
    run("cmake", "--install", build_folder(), "--prefix", prefix)


def build_program(build, prefixes, source=ROOT / "examples"):
    """With the compiler and flags that Bergy was built with, and packages from `prefixes` only."""
    settings = dict(
        line.split("=", 1)
        for line in (build_folder() / "CMakeCache.txt").read_text().splitlines()
        if line.startswith(
            (
                "CMAKE_CXX_COMPILER:",
                "CMAKE_CXX_FLAGS:",
                "CMAKE_CXX_FLAGS_RELEASE:",
                "CMAKE_EXE_LINKER_FLAGS:",
            )
        )
    )
    cmake = shutil.which("cmake")
    run(
        *(cmake, "-G", "Ninja", "-S", source, "-B", build),
        *(f"-D{name}={value}" for name, value in settings.items()),
        "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_PREFIX_PATH={';'.join(map(str, prefixes))}",
    )
    run(cmake, "--build", build)


def toolchain():
    return Path(os.environ["BERGY_ENV"])
