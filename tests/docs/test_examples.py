"""Each page's examples run in order, in a folder that holds orders.csv and what given/ makes."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from support.command import ROOT
from support.installed import build_program, install, run, toolchain
from support.manual import PAGES, as_one_program, blocks_of

HERE = Path(__file__).parent
BLOCKS = [block for page in PAGES for block in blocks_of(page)]
NOT_RUN_HERE = {
    "checkout": "builds or tests the project itself",
    "cluster": "needs Spark; see ./dev interop cluster",
    "remote": "needs an outside service, or serves until it is stopped",
    "syntax": "a grammar, not a statement",
}
# How the manual spells "some snapshot", and a time before any date that it travels to.
SOME_SNAPSHOT = "4216734410923157"
LONG_AGO_MS = 1_780_000_000_000


def unmarked(page, *languages):
    return [b for b in BLOCKS if b.page == page and not b.marker and b.language in languages]


def pages_with(*languages):
    return [page for page in PAGES if unmarked(page, *languages)]


def backdate_first_snapshot(bergy, table):
    metadata = bergy.metadata(table)
    metadata["snapshots"][0]["timestamp-ms"] = LONG_AGO_MS
    metadata["snapshot-log"][0]["timestamp-ms"] = LONG_AGO_MS
    bergy.metadata_file(table).write_text(json.dumps(metadata))
    return metadata["snapshots"][0]["snapshot-id"]


def stage(bergy, page):
    """Returns what the page's placeholders stand for."""
    shutil.copy(ROOT / "examples/orders.csv", bergy.folder)
    stand_ins = {"/data/": f"{bergy.folder}/", "/backup/": f"{bergy.folder}/backup/"}
    if (script := HERE / f"given/{page}.sql").exists():
        bergy.text("sql", "-f", script)
        if re.search(r"CREATE TABLE orders\b", script.read_text()):
            stand_ins[SOME_SNAPSHOT] = str(backdate_first_snapshot(bergy, "orders"))
    return stand_ins


@pytest.mark.parametrize("page", pages_with("sh", "sql"))
def test_the_commands_and_statements_of_a_page_run(bergy, page):
    stand_ins = stage(bergy, page)
    for block in unmarked(page, "sh", "sql"):
        text = block.text
        for placeholder, value in stand_ins.items():
            text = text.replace(placeholder, value)
        print(block)
        if block.language == "sql":
            bergy.text("sql", stdin=text.encode())
        else:
            shell = ("bash", "-euo", "pipefail", "-c", text)
            run(*shell, cwd=bergy.folder, env=bergy.environment, input="")


@pytest.mark.parametrize("page", pages_with("python"))
def test_the_python_of_a_page_runs(bergy, page):
    stage(bergy, page)
    program = bergy.folder / f"{page}-examples.py"
    program.write_text(as_one_program(unmarked(page, "python")))
    # The last two are set when the module is built with a sanitizer.
    kept = ("PYTHONPATH", "LD_PRELOAD", "LSAN_OPTIONS")
    environment = bergy.environment | {key: os.environ[key] for key in kept if key in os.environ}
    run(sys.executable, program, cwd=bergy.folder, env=environment)


@pytest.fixture(scope="module")
def cpp_examples(tmp_path_factory):
    """One program, built against the installed library, that runs the page that it is given."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(HERE / "cpp", folder / "source")
    (folder / "source/examples.inc").write_text(
        "".join(
            f'if (page == "{page}") {{\n#line {block.line + 1} "{PAGES[page]}"\n{block.text}}}\n'
            for page in PAGES
            for block in unmarked(page, "cpp")
        )
    )
    install(folder / "prefix")
    build_program(folder / "build", [folder / "prefix", toolchain()], folder / "source")
    return folder / "build/manual_examples"


@pytest.mark.parametrize("page", pages_with("cpp"))
def test_the_cpp_of_a_page_compiles_and_runs(bergy, page, cpp_examples):
    stage(bergy, page)
    bergy.text("sql", "-f", HERE / "cpp/tables.sql")
    run(cpp_examples, page, cwd=bergy.folder, env=bergy.environment)


@pytest.mark.parametrize("marker", sorted({block.marker for block in BLOCKS} - {""}))
def test_other_examples_say_why_they_are_not_run(marker):
    places = ", ".join(str(block) for block in BLOCKS if block.marker == marker)
    assert marker in NOT_RUN_HERE, places
    pytest.skip(f"{NOT_RUN_HERE[marker]}: {places}")
