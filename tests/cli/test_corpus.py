"""Tables that other engines wrote: `BERGY_CORPUS`, else `../shared/corpus`."""

import json
import os

import pytest

from support.command import ROOT

CORPUS = ROOT / os.environ.get("BERGY_CORPUS", "../shared/corpus")
if not CORPUS.is_dir():
    pytest.skip("no corpus: set BERGY_CORPUS to its folder", allow_module_level=True)
EXPECTED = json.loads((CORPUS / "expected.json").read_text())
# Their files lack the partition column, whose value is `false` or 0 in one of them. The figures are
# PyIceberg 0.11.1's, which takes such a value for a missing one.
FALSE_NULLS = {"partition_bool": False, "partition_decimal_bigint": "0.00000000000"}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_table_gives_its_expected_figures(bergy, name):
    expected = EXPECTED[name]
    metadata = CORPUS / "tables" / name / "metadata" / expected["metadata"]
    rows = bergy.rows("scan", metadata, "--moved")

    assert len(rows) == expected["rows"]
    assert all(list(row) == expected["columns"] for row in rows)
    heading = bergy.text("scan", metadata, "--moved", "--limit", "0", "--format", "csv")
    assert heading == ",".join(expected["columns"]) + "\n"
    for column in expected["columns"]:
        values = [row[column] for row in rows]
        nulls = expected["nulls"].get(column, 0)
        if column == "partition_col" and name in FALSE_NULLS:
            assert values.count(FALSE_NULLS[name]) == 1
            nulls = 0
        assert values.count(None) == nulls, column
        if column in expected["sums"]:
            assert sum(filter(None, values)) == expected["sums"][column], column
