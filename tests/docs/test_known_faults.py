"""The tests that docs/known-faults.md names exist."""

import re

import pytest

from support.command import ROOT
from support.manual import PAGES

LINES = PAGES["known-faults"].read_text().splitlines()
# Less the table's head and its rule.
ROWS = [line.strip("| ").split(" | ") for line in LINES if line.startswith("|")][2:]
CITATION = re.compile(r"`(tests/[^`]+)`(?: `(\w+)`)?")
DEFINITIONS = {
    ".cc": re.compile(r"^TEST(?:_[FP])?\(\w+,\s+(\w+)\)", re.MULTILINE),
    ".py": re.compile(r"^ *def (test_\w+)\(", re.MULTILINE),
}


def test_each_fault_names_tests_and_nothing_else():
    assert ROWS
    for fault, tests in ROWS:
        assert all(map(CITATION.fullmatch, tests.split("<br>"))), fault


@pytest.mark.parametrize(
    ("file", "name"), sorted({found for row in ROWS for found in CITATION.findall(row[-1])})
)
def test_a_named_test_is_in_its_file(file, name):
    path = ROOT / file
    assert path.is_file()
    if path.suffix == ".sql":
        assert not name, "a script is one test"
    else:
        assert name in DEFINITIONS[path.suffix].findall(path.read_text())
