"""Parquet files and metadata as other writers leave them."""

import datetime
import gzip
import json
import struct
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.command import local_path
from support.rows import column

MAPPING = "schema.name-mapping.default"


@pytest.fixture
def file(bergy):
    (bergy.folder / "in").mkdir()
    return bergy.folder / "in/f.parquet"


def adopt(bergy, file):
    bergy.sql(f"CALL system.add_files('t', '`parquet`.`{file.parent}`')")


def edit_metadata(bergy, edit):
    path, metadata = bergy.metadata_file("t"), bergy.metadata("t")
    edit(metadata)
    path.write_text(json.dumps(metadata))


def rename_in_footer(file, old, new):
    """Thrift stores a short name after one byte of length."""
    content = file.read_bytes()
    start = len(content) - 8 - struct.unpack("<I", content[-8:-4])[0]
    old, new = (bytes([len(name)]) + name.encode() for name in (old, new))
    footer = content[start:-8].replace(old, new)
    file.write_bytes(content[:start] + footer + struct.pack("<I", len(footer)) + b"PAR1")


def test_a_file_in_the_old_encodings_of_hive_is_adopted_and_read(bergy, file):
    time = datetime.datetime(3000, 1, 1, microsecond=1)
    rows = pa.table({"s": [b"text"], "l": [[1, None]], "ts": [time]})
    pq.write_table(rows, file, use_deprecated_int96_timestamps=True, store_schema=False)
    rename_in_footer(file, "list", "bag")
    rename_in_footer(file, "element", "array_element")
    stored = [(one.path, one.physical_type) for one in pq.ParquetFile(file).schema]
    assert stored == [("s", "BYTE_ARRAY"), ("l.bag.array_element", "INT64"), ("ts", "INT96")]
    bergy.create("t", {"s": "string", "l": ["long"], "ts": "timestamptz"})

    adopt(bergy, file)

    expected = [{"s": "text", "l": [1, None], "ts": f"{time.isoformat()}+00:00"}]
    where = "s = 'text' AND ts > '2999-01-01'"
    assert bergy.scan("t", where=where) == bergy.sql(f"FROM t WHERE {where}") == expected


def test_a_file_without_the_schema_in_its_footer_is_read_by_ids(bergy, file):
    bergy.sql("CREATE TABLE t AS SELECT 0 AS a, 'ours' AS b")
    [ours] = bergy.rows("plan", "t")
    footer = pq.read_metadata(local_path(ours["file_path"]))
    assert json.loads(footer.metadata[b"iceberg.schema"]) == bergy.metadata("t")["schemas"][0]
    assert footer.schema.column(1).logical_type.type == "STRING"

    fields = [
        pa.field(name, kind, metadata={"PARQUET:field_id": id})
        for name, kind, id in [("b", pa.string(), "2"), ("a", pa.int32(), "1")]
    ]
    pq.write_table(pa.table([["theirs"], [1]], schema=pa.schema(fields)), file, store_schema=False)
    assert not pq.read_metadata(file).metadata
    adopt(bergy, file)
    bergy.sql(f"""
        ALTER TABLE t UNSET TBLPROPERTIES IF EXISTS ('{MAPPING}');
        ALTER TABLE t RENAME COLUMN a TO c""")

    assert bergy.scan("t", where="c = 1") == [{"c": 1, "b": "theirs"}]


@pytest.mark.parametrize("writer", ["bergy", "another"])
def test_bounds_span_every_row_group(bergy, file, writer):
    columns = {"i": "int", "d": "decimal(38, 2)"}
    bergy.create("t", columns, properties={"write.parquet.row-group-size-bytes": 1})
    decimals = pa.array([Decimal("-3.00"), Decimal("2.56")], pa.decimal128(38, 2))
    pq.write_table(pa.table({"i": pa.array([1, 300], pa.int32()), "d": decimals}), file, 1)

    if writer == "bergy":
        bergy.sql(f"INSERT INTO t FROM '{file}'")
    else:
        adopt(bergy, file)

    [entry] = bergy.scan("t.files")
    assert pq.read_metadata(local_path(entry["file_path"])).num_row_groups == 2
    assert entry["lower_bounds"] == {"1": "01000000", "2": "fed4"}
    assert entry["upper_bounds"] == {"1": "2c010000", "2": "0100"}
    assert bergy.sql("FROM t WHERE d < 0") == [{"i": 1, "d": "-3.00"}]


@pytest.mark.parametrize("where", ["s != 'ab'", "s NOT IN ('ab', 'c')", "s NOT LIKE 'a%'"])
def test_a_null_beside_a_dictionary_matches_a_negated_predicate_but_not_sql(bergy, file, where):
    pq.write_table(pa.table({"s": ["ab", None, "x", "x"]}), file, row_group_size=2)
    assert pq.read_metadata(file).row_group(0).column(0).has_dictionary_page
    bergy.create("t", {"s": "string"})
    adopt(bergy, file)

    assert column(bergy.scan("t", where=where), "s") == ["x", "x", None]
    for condition in (where, f"NOT (NOT ({where}) OR s = 'y')"):
        assert column(bergy.sql(f"FROM t WHERE {condition}"), "s") == ["x", "x"]


@pytest.mark.parametrize(
    "removal", ["DROP COLUMN note", "RENAME COLUMN note TO was; ALTER TABLE t DROP COLUMN was"]
)
def test_a_name_that_is_added_again_shows_old_values_only_if_the_mapping_says(bergy, file, removal):
    pq.write_table(pa.table({"id": [1], "note": ["old"]}), file)
    bergy.create("t", {"id": "long", "note": "string"})
    adopt(bergy, file)

    bergy.sql(f"ALTER TABLE t {removal}; ALTER TABLE t ADD COLUMN note STRING")
    assert bergy.scan("t") == [{"id": 1, "note": None}]

    # Java moves the name to the new column.
    moved = json.dumps([{"field-id": 1, "names": ["id"]}, {"field-id": 3, "names": ["note"]}])
    edit_metadata(bergy, lambda metadata: metadata["properties"].update({MAPPING: moved}))
    bergy.sql("ALTER TABLE t ADD COLUMN more INT")
    assert bergy.scan("t", where="note = 'old'") == [{"id": 1, "note": "old", "more": None}]


@pytest.mark.parametrize("summary", [{"engine-name": "other"}, {"total-records": "1"}])
def test_a_summary_without_operation_or_a_right_total_changes_no_count(bergy, summary):
    bergy.sql("CREATE TABLE t AS FROM range(5)")
    edit_metadata(bergy, lambda metadata: metadata["snapshots"][0].update(summary=summary))

    assert bergy.sql("SELECT count(*) AS n FROM t") == [{"n": 5}]
    assert column(bergy.scan("t.snapshots"), "operation") == ["overwrite"]

    bergy.sql("INSERT INTO t VALUES (5)")
    assert bergy.sql("SELECT count(*) AS n FROM t") == [{"n": 6}]
    summaries = [snapshot["summary"] for snapshot in bergy.metadata("t")["snapshots"]]
    assert [one["operation"] for one in summaries] == ["overwrite", "append"]


@pytest.mark.parametrize(("version", "none"), [(1, -1), (2, -1), (3, None)])
def test_metadata_is_written_in_one_spelling_and_read_in_all(bergy, version, none):
    bergy.create("t", {"d": "decimal(9, 2)"}, properties={"format-version": version})
    metadata = bergy.metadata("t")
    assert metadata.pop("current-snapshot-id") == none

    spellings = [
        ({"current-snapshot-id": -1}, "decimal(9,2)", "v1.gz.metadata.json"),
        ({"current-snapshot-id": None}, "decimal(9, 2)", "v1.metadata.json.gz"),
        ({}, "decimal(9,2)", "v1.metadata.json"),
    ]
    for current, kind, name in spellings:
        text = json.dumps(metadata | current).replace("decimal(9, 2)", kind).encode()
        path = bergy.folder / name
        path.write_bytes(gzip.compress(text) if "gz" in name else text)
        bergy.sql(f"DROP TABLE t; CALL system.register_table('t', '{path}')")
        assert bergy.scan("t") == []

        bergy.sql("INSERT INTO t VALUES (1.5)")
        assert bergy.scan("t") == [{"d": "1.50"}]
        assert [snapshot["schema-id"] for snapshot in bergy.metadata("t")["snapshots"]] == [0]
