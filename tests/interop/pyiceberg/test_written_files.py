"""What the files of a table must hold for a strict reader."""

import json

import pyarrow.parquet as pq
import pytest
from pyiceberg.avro.file import AvroFile
from pyiceberg.io.pyarrow import PyArrowFileIO

from support.command import local_path
from support.rows import column, plain_rows

# The ids of the fields that version 2 requires.
REQUIRED_IN_LIST = {500, 501, 502, 503, 504, 505, 506, 509, 512, 513, 514, 515, 516, 517}
REQUIRED_IN_MANIFEST = {0, 2, 100, 101, 102, 103, 104, 134}


@pytest.fixture
def table(bergy, catalog):
    bergy.sql("""
        CREATE TABLE db.t (id INT, region STRING) PARTITIONED BY (region)
          TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
        INSERT INTO db.t VALUES (1, 'eu'), (2, 'eu'), (3, 'us');
        DELETE FROM db.t WHERE id = 1;
        INSERT INTO db.t VALUES (4, 'eu')""")
    return catalog.load_table("db.t")


def header_of(location):
    with AvroFile(PyArrowFileIO().new_input(location)) as file:
        return file.header.meta


def fields_in(schema):
    """Of an Avro schema, at every depth."""
    match schema:
        case {"fields": fields}:
            return [one for field in fields for one in (field, *fields_in(field["type"]))]
        case {"items": items}:
            return fields_in(items)
        case list():
            return [field for branch in schema for field in fields_in(branch)]
    return []


def ids_outside_unions(location):
    """Fails if any field has no id."""
    fields = fields_in(json.loads(header_of(location)["avro.schema"]))
    types = {field["field-id"]: field["type"] for field in fields}
    return {id for id, kind in types.items() if not isinstance(kind, list)}


def test_pyiceberg_filters_a_table_with_position_deletes(table):
    rows = plain_rows(table.scan(row_filter="region = 'eu' AND id < 10").to_arrow())
    assert column(rows, "id") == [2, 4]

    [path] = table.inspect.delete_files()["file_path"].to_pylist()
    stored = pq.read_schema(local_path(path))
    assert [(f.name, int(f.metadata[b"PARQUET:field_id"]), f.nullable) for f in stored] == [
        ("file_path", 2147483546, False),
        ("pos", 2147483545, False),
    ]


def test_manifests_and_their_list_have_ids_required_fields_and_whole_headers(bergy, table):
    snapshot = table.current_snapshot()
    assert ids_outside_unions(snapshot.manifest_list) >= REQUIRED_IN_LIST

    metadata = bergy.metadata("db.t")
    contents = []
    for manifest in snapshot.manifests(table.io):
        assert ids_outside_unions(manifest.manifest_path) >= REQUIRED_IN_MANIFEST
        header = header_of(manifest.manifest_path)
        assert json.loads(header["schema"]) == metadata["schemas"][0]
        assert json.loads(header["partition-spec"]) == metadata["partition-specs"][0]["fields"]
        numbers = [header[key] for key in ("schema-id", "partition-spec-id", "format-version")]
        assert numbers == ["0", "0", "2"]
        contents.append(header["content"])
    assert sorted(contents) == ["data", "data", "deletes"]


def test_a_manifest_that_is_rewritten_under_a_later_spec_keeps_its_own(bergy, catalog):
    bergy.sql("""
        CREATE TABLE db.t (a INT, b INT) PARTITIONED BY (a);
        INSERT INTO db.t VALUES (1, 2), (2, 1);
        ALTER TABLE db.t REPLACE PARTITION FIELD a WITH b;
        DELETE FROM db.t WHERE a = 1""")

    table = catalog.load_table("db.t")
    [manifest] = table.current_snapshot().manifests(table.io)
    assert manifest.added_snapshot_id == table.current_snapshot().snapshot_id
    assert manifest.partition_spec_id == 0
    assert header_of(manifest.manifest_path)["partition-spec-id"] == "0"
    [entry] = manifest.fetch_manifest_entry(table.io)
    assert entry.data_file.partition[0] == 2
    assert bergy.scan("db.t", where="b = 1") == [{"a": 2, "b": 1}]
    assert bergy.rows("plan", "db.t", "--where", "a = 1") == []

    bergy.sql("ALTER TABLE db.t REPLACE PARTITION FIELD b WITH a")
    assert [(field.field_id, field.name) for field in table.refresh().spec().fields] == [
        (1000, "a")
    ]
