"""Each way of installing, outside the checkout, and then the main job: load, change, query."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from pyiceberg.catalog.sql import SqlCatalog

from support.command import ROOT
from support.installed import EXAMPLE_OUTPUT, build_program, install, run, toolchain

ORDERS = "id;ordered_at;total\n1;2026-09-23 10:00;9,50\n2;2026-09-24 11:00;20,25\n"
PYTHON_JOB = """
import sys, bergy
assert bergy.__file__.startswith(sys.argv[1]), bergy.__file__
catalog = bergy.connect("warehouse")
catalog.sql("CREATE TABLE items AS SELECT * FROM range(5) AS numbers(id)")
catalog.table("items").delete("id < 2")
catalog.table("items").append(catalog.table("items").scan(where="id = 4"))
"""


@pytest.fixture
def elsewhere(tmp_path):
    """How to run a program with nothing of the checkout or of the toolchain at hand."""
    folder = tmp_path / "work"
    folder.mkdir()
    environment = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(folder),
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    return {"cwd": folder, "env": environment}


@pytest.fixture
def clone(tmp_path):
    """What is committed."""
    run("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    return tmp_path / "clone"


def ids_read_by_pyiceberg(elsewhere, table):
    catalog = SqlCatalog("default", uri=f"sqlite:///{elsewhere['cwd']}/warehouse/catalog.db")
    return sorted(catalog.load_table(f"default.{table}").scan().to_arrow()["id"].to_pylist())


def check_command(command, elsewhere):
    (elsewhere["cwd"] / "orders.csv").write_text(ORDERS)
    run(command, "load", "orders", "orders.csv", "--partition-by", "day(ordered_at)", **elsewhere)
    run(command, "sql", "DELETE FROM orders WHERE total < 10", **elsewhere)
    run(command, "check", "orders", "--deep", **elsewhere)
    assert ids_read_by_pyiceberg(elsewhere, "orders") == [2]


def check_library(build, prefixes, elsewhere):
    build_program(build, prefixes)
    assert run(build / "orders_example", "example", **elsewhere).splitlines() == EXAMPLE_OUTPUT


def check_python(python, home, elsewhere):
    run(python, "-c", PYTHON_JOB, home, **elsewhere)
    assert ids_read_by_pyiceberg(elsewhere, "items") == [2, 3, 4, 4]


def test_cmake_installs_the_command_and_the_library(tmp_path, elsewhere):
    prefix = tmp_path / "prefix"
    install(prefix)
    check_command(prefix / "bin/bergy", elsewhere)
    check_library(tmp_path / "build", [prefix, toolchain()], elsewhere)


def test_pip_installs_the_python_package_from_a_git_url(tmp_path, clone, elsewhere):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    run(venv / "bin/pip", "install", f"git+{clone.as_uri()}", env=environment, cwd=tmp_path)
    shutil.rmtree(clone)
    check_python(venv / "bin/python", venv, elsewhere)


def test_the_conda_package_holds_the_library_the_command_and_python(tmp_path, clone, elsewhere):
    # Always the same folder, so that the compiler's cache serves the next run.
    channel = Path(os.environ["BERGY_CACHE"]) / "conda-package"
    shutil.rmtree(channel, ignore_errors=True)
    tools, prefix = Path(os.environ["BERGY_INSTALL_ENV"]) / "bin", tmp_path / "prefix"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PATH"] = os.environ["BERGY_USER_PATH"]
    del environment["CMAKE_ARGS"]
    run(
        *(tools / "rattler-build", "build", "--recipe", clone / "recipe", "--output-dir", channel),
        *("--channel", "conda-forge", "--no-build-id", "--package-format", "conda:1"),
        env=environment,
    )
    shutil.rmtree(clone)
    # The user's own knows the user's mirrors and certificates.
    micromamba = shutil.which("micromamba", path=environment["PATH"]) or tools / "micromamba"
    run(
        *(micromamba, "create", "--yes", "--prefix", prefix, "--override-channels"),
        *("--channel", channel.as_uri(), "--channel", "conda-forge", "bergy"),
        env=environment,
    )
    check_command(prefix / "bin/bergy", elsewhere)
    check_python(prefix / "bin/python", prefix, elsewhere)
    check_library(tmp_path / "build", [prefix], elsewhere)
