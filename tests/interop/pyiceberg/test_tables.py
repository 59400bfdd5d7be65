import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.expressions import EqualTo
from pyiceberg.transforms import BucketTransform, IdentityTransform
from pyiceberg.types import LongType, StringType

from support.rows import bag, column, plain_rows


def read(catalog, **scan):
    return plain_rows(catalog.load_table("db.t").scan(**scan).to_arrow())


def append(catalog, *rows):
    table = catalog.load_table("db.t")
    table.append(pa.Table.from_pylist(list(rows), schema=table.schema().as_arrow()))


def assert_both_read(bergy, catalog, rows):
    assert bag(bergy.scan("db.t")) == bag(rows)
    assert bag(read(catalog)) == bag(rows)


def test_each_sees_the_names_that_the_other_makes(bergy, catalog):
    bergy.sql("CREATE NAMESPACE db.inner WITH PROPERTIES ('owner' = 'ann')")
    bergy.sql("CREATE TABLE db.inner.t AS SELECT 1 AS id")
    assert catalog.list_namespaces("db") == [("db", "inner")]
    assert catalog.load_namespace_properties("db.inner")["owner"] == "ann"
    assert catalog.list_tables("db.inner") == [("db", "inner", "t")]

    catalog.create_namespace("other")
    catalog.rename_table("db.inner.t", "other.u")
    assert bergy.scan("other.u") == [{"id": 1}]
    bergy.sql("DROP TABLE other.u; DROP NAMESPACE other")
    assert ("other",) not in catalog.list_namespaces()


def test_bergy_writes_to_a_catalog_that_pyiceberg_made(bergy):
    bergy.warehouse.mkdir()
    uri = f"sqlite:///{bergy.warehouse}/catalog.db"
    with SqlCatalog("default", uri=uri, warehouse=bergy.warehouse.as_uri()) as catalog:
        catalog.create_namespace("db")
        catalog.create_table("db.t", pa.schema([("id", pa.int32())]))
        bergy.sql("INSERT INTO db.t VALUES (1); CREATE TABLE db.u (id INT)")
        append(catalog, {"id": 2})
        assert_both_read(bergy, catalog, [{"id": 1}, {"id": 2}])
        assert column(bergy.rows("ls", "db"), "name") == ["db.t", "db.u"]
        assert "jdbc.schema-version" in bergy.error("sql", "CREATE VIEW db.v AS FROM db.t")


@pytest.mark.parametrize("version", [1, 2])
def test_they_take_turns_to_append_and_overwrite(bergy, catalog, version):
    bergy.create("db.t", {"id": "int"}, properties={"format-version": version})
    bergy.sql("INSERT INTO db.t VALUES (1), (2)")
    append(catalog, {"id": 3})
    catalog.load_table("db.t").delete("id = 1")
    bergy.sql("INSERT INTO db.t VALUES (4)")
    assert_both_read(bergy, catalog, [{"id": 2}, {"id": 3}, {"id": 4}])
    assert catalog.load_table("db.t").current_snapshot().summary["total-records"] == "3"
    bergy.sql("INSERT OVERWRITE db.t VALUES (5)")
    append(catalog, {"id": 6})
    assert_both_read(bergy, catalog, [{"id": 5}, {"id": 6}])


def test_pyiceberg_filters_rows_that_bergy_wrote(bergy, catalog):
    bergy.sql("""
        CREATE TABLE db.t (id BIGINT, at_time TIMESTAMP, name STRING, score DOUBLE)
          PARTITIONED BY (days(at_time), bucket(2, id));
        INSERT INTO db.t SELECT i, TIMESTAMP '1969-12-30' + to_hours(i),
          nullif('n' || i % 20, 'n0'),
          CASE WHEN i = 7 THEN 'NaN'::DOUBLE ELSE i END FROM range(100) r(i);
    """)
    for where, ids in {
        "id IN (3, 98)": [3, 98],
        "at_time >= '1969-12-31T23:00:00' AND at_time < '1970-01-01T01:00:00'": [47, 48],
        "name IS NULL": [0, 20, 40, 60, 80],
        "name LIKE 'n19%' AND id > 50": [59, 79, 99],
        "score IS NAN": [7],
    }.items():
        assert column(read(catalog, row_filter=where), "id") == ids, where
        assert column(bergy.scan("db.t", where=where), "id") == ids, where


def test_pyiceberg_follows_the_schema_changes_that_bergy_makes(bergy, catalog):
    bergy.sql("""
        CREATE TABLE db.t (id INT, note STRING, p STRUCT<x: INT, y: INT>);
        INSERT INTO db.t VALUES (-5, 'old', {x: 1, y: 2});
        ALTER TABLE db.t ALTER COLUMN id TYPE BIGINT;
        ALTER TABLE db.t DROP COLUMN note;
        ALTER TABLE db.t ADD COLUMN note STRING FIRST;
        ALTER TABLE db.t RENAME COLUMN p.x TO z;
        ALTER TABLE db.t ADD COLUMN p.x INT;
    """)
    new = {"note": "new", "id": 2**40, "p": {"z": 3, "y": 4, "x": 5}}
    append(catalog, new)
    old = {"note": None, "id": -5, "p": {"z": 1, "y": 2, "x": None}}
    assert_both_read(bergy, catalog, [old, new])


def test_bergy_follows_the_schema_changes_that_pyiceberg_makes(bergy, catalog):
    table = catalog.create_table("db.t", pa.schema([("id", pa.int32()), ("a", pa.string())]))
    append(catalog, {"id": -5, "a": "first"})
    with table.refresh().update_schema() as update:
        update.update_column("id", LongType()).rename_column("a", "b")
    table.update_schema().add_column("a", StringType()).commit()
    bergy.sql("INSERT INTO db.t VALUES (1099511627776, 'b', 'a')")
    old = {"id": -5, "b": "first", "a": None}
    assert_both_read(bergy, catalog, [old, {"id": 2**40, "b": "b", "a": "a"}])
    assert bergy.scan("db.t", where="id < 0") == [old]


@pytest.mark.parametrize("version", [1, 2])
def test_both_read_across_the_partition_specs_that_either_makes(bergy, catalog, version):
    bergy.create("db.t", {"id": "int", "region": "string"}, ["region"], {"format-version": version})
    bergy.sql("INSERT INTO db.t VALUES (1, 'eu'), (2, 'us')")
    catalog.load_table("db.t").update_spec().add_field("id", BucketTransform(4)).commit()
    bergy.sql("INSERT INTO db.t VALUES (3, 'eu'); ALTER TABLE db.t DROP PARTITION FIELD region")
    append(catalog, {"id": 4, "region": "eu"})
    for where, ids in {"region = 'eu'": [1, 3, 4], "id = 2": [2], "id = 4": [4]}.items():
        assert column(read(catalog, row_filter=where), "id") == ids
        assert column(bergy.scan("db.t", where=where), "id") == ids


def test_each_travels_to_the_snapshots_and_refs_of_the_other(bergy, catalog):
    bergy.sql("CREATE TABLE db.t AS SELECT 1 AS id; ALTER TABLE db.t CREATE TAG ours")
    append(catalog, {"id": 2})
    table = catalog.load_table("db.t")
    first, second = table.snapshots()
    table.manage_snapshots().create_tag(second.snapshot_id, "theirs").commit()
    bergy.sql("ALTER TABLE db.t RENAME COLUMN id TO n; INSERT OVERWRITE db.t VALUES (3)")

    assert table.refresh().snapshot_by_name("ours") == first
    assert table.snapshot_as_of_timestamp(first.timestamp_ms) == first
    assert read(catalog, snapshot_id=first.snapshot_id) == [{"id": 1}]
    assert column(bergy.scan("db.t", as_of="theirs"), "id") == [1, 2]
    bergy.sql(f"CALL system.rollback_to_snapshot('db.t', {second.snapshot_id})")
    assert_both_read(bergy, catalog, [{"n": 1}, {"n": 2}])


@pytest.mark.parametrize("creator", ["bergy", "pyiceberg"])
def test_odd_column_names_survive_both_writers(bergy, catalog, creator):
    names = ["1st col", "a.b", "pos", "file_path", "k#1", "größe", "select"]
    columns = dict.fromkeys(names, "string")
    if creator == "bergy":
        bergy.create("db.t", columns, ["`1st col`", "`k#1`"])
    else:
        table = catalog.create_table("db.t", pa.schema(dict.fromkeys(names, pa.string())))
        with table.update_spec() as update:
            update.add_field("1st col", IdentityTransform()).add_field("k#1", IdentityTransform())
    ours, theirs = ({name: f"{who}/{name} %" for name in names} for who in ("ours", "theirs"))
    bergy.insert("db.t", columns, [ours])
    append(catalog, theirs)
    assert_both_read(bergy, catalog, [ours, theirs])
    assert read(catalog, row_filter=EqualTo("1st col", ours["1st col"])) == [ours]
    assert bergy.scan("db.t", where=f"\"a.b\" = '{theirs['a.b']}'") == [theirs]


def test_each_reads_the_files_that_the_other_adopts(bergy, catalog):
    for name, id in (("ours", 1), ("theirs", 2)):
        (bergy.folder / name).mkdir()
        pq.write_table(pa.table({"note": [name], "id": [id]}), bergy.folder / name / "f.parquet")
    bergy.sql(f"""
        CREATE TABLE db.t (id BIGINT, note STRING);
        CALL system.add_files('db.t', '`parquet`.`{bergy.folder}/ours`');
    """)
    catalog.load_table("db.t").add_files([(bergy.folder / "theirs/f.parquet").as_uri()])
    bergy.sql("ALTER TABLE db.t RENAME COLUMN note TO who")
    assert_both_read(bergy, catalog, [{"id": 1, "who": "ours"}, {"id": 2, "who": "theirs"}])
