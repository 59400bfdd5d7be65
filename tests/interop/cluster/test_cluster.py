"""`bergy.spark` while nothing fails."""

import os

import pytest

import bergy
from support.frames import Sql, data_files, ids
from support.rows import bag, plain_rows
from support.samples import ALL, sample
from support.spark import import_pyspark

pyspark = import_pyspark()

import bergy.spark  # noqa: E402


def events(spark, start, end):
    """In four tasks, each with rows of all three days."""
    return spark.range(start, end, numPartitions=4).selectExpr(
        "id", "timestamp_seconds(id % 3 * 86400 + id % 24 * 3600) AS at"
    )


@pytest.fixture
def table(catalog):
    return catalog.create_table("t", {"id": "long", "at": "timestamptz"}, partition_by="day(at)")


def test_a_write_is_one_commit_with_a_file_for_each_partition(spark, table, pyiceberg_ids):
    result = bergy.spark.write(events(spark, 0, 30_000), table, summary={"job": "nightly"})
    assert (result.added_rows, result.added_files, len(table.snapshots)) == (30_000, 3, 1)
    assert table.current_snapshot.summary["job"] == "nightly"
    assert pyiceberg_ids("t") == list(range(30_000))


def test_overwrites_replace_what_they_say(spark, table, pyiceberg_ids):
    bergy.spark.write(events(spark, 0, 9), table)
    bergy.spark.write(events(spark, 9, 10), table, "overwrite_partitions")
    assert pyiceberg_ids("t") == [1, 2, 4, 5, 7, 8, 9]
    bergy.spark.write(events(spark, 20, 22), table, "overwrite", "id > 4")
    assert pyiceberg_ids("t") == [1, 2, 4, 20, 21]


def test_a_scan_reads_one_snapshot_less_its_deletes_on_both_executors(spark, catalog):
    rows = {"id": range(800), "part": [id % 8 for id in range(800)]}
    table = catalog.create_table("t", rows=rows, partition_by="part", identifier_fields="id")
    table.update_properties({"write.delete.mode": "merge-on-read"})
    table.delete("id < 10")
    with table.upsert_writer(on=["id", "part"]) as writer:
        writer.delete({"id": [10], "part": [2]})
    frame = bergy.spark.read(spark, table.scan("part < 7", "id"), split_bytes=1)
    table.truncate()

    def with_executor(batches):
        for batch in batches:
            yield batch.append_column("executor", [os.getppid()] * len(batch))

    found = frame.mapInArrow(with_executor, "id long, executor long").toArrow().to_pydict()
    assert sorted(found["id"]) == [id for id in range(11, 800) if id % 8 < 7]
    assert (frame.rdd.getNumPartitions(), len(set(found["executor"]))) == (7, 2)


def test_a_limit_holds_for_the_whole_scan_and_no_rows_commit_nothing(spark, catalog):
    table = catalog.create_table("t", rows={"id": range(4)}, partition_by="id")
    assert bergy.spark.read(spark, table.scan(limit=2), split_bytes=1).count() == 2
    nothing = bergy.spark.read(spark, table.scan("id < 0"))
    assert bergy.spark.write(nothing, table).snapshot is None
    assert bergy.spark.compact(spark, table).added.files == 0


def test_every_type_that_spark_has_survives_a_round_trip(spark, catalog):
    columns, rows = sample([name for name in ALL if name != "alarm"])
    columns["keys"] = [{"by": ("uuid", "fixed[3]")}]
    for row in rows:
        row["keys"] = row["key"] and [None, {"by": None}, {"by": {row["key"]: row["code"]}}]
    source = Sql(catalog).table("source", columns, rows)
    copy = catalog.create_table("copy", source.schema)
    frame = bergy.spark.read(spark, source)

    assert bag(plain_rows(frame.toArrow().select(["id", "key", "wall"]))) == bag(
        {name: row[name] for name in ("id", "key", "wall")} for row in rows
    )
    bergy.spark.write(frame, copy)
    assert bag(plain_rows(copy.scan().to_arrow())) == bag(rows)


def test_a_dot_in_a_name_is_part_of_the_name(spark, catalog):
    rows = [{"id": 1, "a.b": "x", "c`d": 2}]
    source = catalog.create_table("source", rows=rows)
    copy = catalog.create_table("copy", source.schema, partition_by='"a.b"')
    bergy.spark.write(bergy.spark.read(spark, source), copy)
    assert copy.scan().to_pylist() == rows


def test_a_type_that_spark_lacks_is_refused_by_name(spark, catalog):
    table = catalog.create_table("t", {"id": "long", "alarms": "list<time>"})
    with pytest.raises(bergy.UnsupportedError, match="'alarms'"):
        bergy.spark.read(spark, table)


def test_a_wrong_column_is_refused_before_any_task_runs(spark, table):
    with pytest.raises(bergy.InvalidArgumentError, match="extra"):
        bergy.spark.write(spark.range(1).selectExpr("id", "1 AS extra"), table)


def test_a_task_that_always_fails_commits_nothing(spark, table):
    table.update_properties({"write.distribution-mode": "none"})
    with pytest.raises(pyspark.errors.PythonException, match="does not match"):
        bergy.spark.write(events(spark, 0, 8), table, "overwrite", "id < 7")
    table.refresh()
    assert table.snapshots == []


def test_a_compaction_is_one_commit_that_changes_no_row(spark, table, pyiceberg_ids, tmp_path):
    table.update_properties(
        {"write.distribution-mode": "none", "write.delete.mode": "merge-on-read"}
    )
    bergy.spark.write(events(spark, 0, 120), table)
    assert len(data_files(tmp_path)) == 12
    table.delete("id = 7")

    result = bergy.spark.compact(spark, table, min_input_files=2, order_by="id DESC")
    assert (result.removed.files, result.added.files) == (12, 3)
    assert [each.operation for each in table.snapshots] == ["append", "delete", "replace"]
    assert ids(table) == pyiceberg_ids("t") == [id for id in range(120) if id != 7]
