import os
import shutil
import subprocess
from pathlib import Path

from support.command import ROOT


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_example_builds_against_the_installed_library_and_runs(tmp_path):
    built = Path(shutil.which("bergy")).parent.parent
    settings = dict(
        line.split("=", 1)
        for line in (built / "CMakeCache.txt").read_text().splitlines()
        if line.startswith(("CMAKE_CXX_COMPILER:", "CMAKE_CXX_FLAGS_RELEASE:"))
    )
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    run("cmake", "--install", built, "--prefix", prefix)
    run(
        *("cmake", "-G", "Ninja", "-S", ROOT / "examples", "-B", build),
        *(f"-D{name}={value}" for name, value in settings.items()),
        "-DCMAKE_BUILD_TYPE=Release",
        f"-DCMAKE_PREFIX_PATH={prefix};{os.environ['BERGY_ENV']}",
    )
    run("cmake", "--build", build)

    warehouse = tmp_path / "warehouse"
    assert run(build / "orders_example", warehouse).splitlines() == [
        "3 orders since the 24th, in 2 of 3 files",
        "2 orders after the first append",
    ]
    query = "SELECT count(*) AS n FROM orders"
    installed = prefix / "bin/bergy"
    assert run(installed, "sql", query, "--warehouse", warehouse, "--format", "csv") == "n\n4\n"
    assert "duckdb" not in run("ldd", build / "orders_example")
