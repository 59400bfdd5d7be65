"""A table's operations. PyIceberg reads what they leave."""

import dataclasses
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bergy
from bergy import col
from support.frames import ids


@pytest.fixture
def totals(pyiceberg, orders):
    """The totals by id, on which Bergy and PyIceberg agree."""

    def read():
        theirs = pyiceberg.load_table("sales.orders").scan().to_arrow().sort_by("id").to_pylist()
        assert orders.scan().to_arrow().sort_by("id").to_pylist() == theirs
        return {row["id"]: row["total"] for row in theirs}

    return read


def order(id, day, total=0.0):
    return [{"id": id, "ordered_at": datetime(2026, 9, day), "total": total}]


def test_a_table_tells_of_itself(orders, pyiceberg):
    theirs = pyiceberg.load_table("sales.orders")
    assert (orders.name, orders.partition_by) == ("sales.orders", ["day(ordered_at)"])
    assert (orders.format_version, orders.location) == (2, theirs.location())
    assert orders.metadata_location == theirs.metadata_location
    assert orders.uuid == orders.metadata["table-uuid"] == str(theirs.metadata.table_uuid)
    assert orders.current_snapshot.id == theirs.current_snapshot().snapshot_id
    assert orders.schema["total"] == bergy.Field(4, "total", "double", False, "", [])
    assert pa.schema(orders.schema).names == list(pl.Schema(orders.schema)) == orders.schema.names


def test_a_table_that_pyiceberg_wrote_is_read(pyiceberg, catalog):
    rows = pa.table({"id": [1, 2, 3]})
    pyiceberg.create_namespace("db")
    theirs = pyiceberg.create_table("db.t", rows.schema)
    theirs.append(rows)
    theirs.delete("id = 2")
    assert ids(catalog.table("db.t")) == ids(bergy.open_table(theirs.metadata_location)) == [1, 3]


def test_a_scan_filters_selects_counts_and_plans(orders):
    scan = orders.scan("ordered_at >= '2026-09-02 12:00'", ["total", "id"])
    assert scan.schema.names == ["total", "id"]
    assert (ids(scan), scan.count()) == ([4, 5, 6], 3)
    assert (scan.summary().files, scan.summary().files_skipped) == (2, 1)
    days = {task.file.partition["ordered_at_day"]: task.all_rows_match for task in scan.plan()}
    assert days == {"2026-09-02": False, "2026-09-03": True}
    assert orders.scan(limit=2).count() == 2


def test_python_values_stay_values_in_a_condition(catalog):
    values = {
        "text": "x' OR '1' = '1",
        'a "b".c': -1,
        "real": 1e-300,
        "cents": Decimal("1.10"),
        "day": date(2026, 9, 24),
        "at": datetime(2026, 9, 24, 1, 2, 3, 4, tzinfo=UTC),
        "key": UUID(int=7),
        "blob": b"\0'",
        "flag": True,
    }
    table = catalog.create_table("t", rows=[{"id": 1} | values, {"id": 2}])
    for name, value in values.items():
        assert (
            ids(table.scan(col(name) == value)) == ids(table.scan(col(name).is_in([value]))) == [1]
        )
    assert ids(table.scan(col("text").starts_with("x%") | col("day").is_null())) == [2]
    assert ids(table.scan(~col("id").between(2, 5) & (col("id") != 9))) == [1]
    with pytest.raises(TypeError, match="parentheses"):
        table.scan(col("id") > 1 and col("id") < 3)


def test_overwrites_replace_what_they_say(orders, totals):
    orders.overwrite(order(7, 1), "ordered_at < '2026-09-02'")
    assert list(totals()) == [3, 4, 5, 6, 7]
    orders.overwrite_partitions(order(8, 2))
    assert list(totals()) == [5, 6, 7, 8]
    with pytest.raises(bergy.InvalidArgumentError, match="does not match"):
        orders.overwrite(order(9, 3), "id < 9")
    orders.overwrite(order(9, 3), summary={"job": 12})
    assert (list(totals()), orders.current_snapshot.summary["job"]) == ([9], "12")


@pytest.mark.parametrize("mode", ["copy-on-write", "merge-on-read"])
def test_rows_are_upserted_updated_and_deleted(orders, totals, mode):
    orders.update_properties({f"write.{verb}.mode": mode for verb in ("delete", "update", "merge")})

    upserted = orders.upsert(order(1, 1, 11.0) + order(7, 4, 70.0), on="id")
    assert (upserted.updated_rows, upserted.inserted_rows) == (1, 1)
    assert (
        orders.update({"total": 0, "ordered_at": datetime(2026, 9, 9)}, "id = 2").updated_rows == 1
    )
    orders.update_with("total", lambda rows: rows.to_polars() * 2, "id > 5", using="total")
    assert orders.delete(col("id").is_in([3, 4])).deleted_rows == 2
    assert totals() == {1: 11, 2: 0, 5: 50, 6: 120, 7: 140}
    assert orders.scan("id = 1").to_pylist()[0]["customer"] == "Ada"

    assert orders.truncate().deleted_rows == 5
    assert totals() == {}


def test_an_engine_changes_the_rows_that_it_found(orders, totals):
    found = orders.scan("id <= 2", ["_file", "_pos", "id"]).to_polars()
    changes = found.select("_file", "_pos", clause=pl.col("id").cast(pl.Int32) - 1, total=0.5)
    orders.change_rows(changes, [("delete", []), ("update", "total")])
    assert totals() == {2: 0.5, 3: 30, 4: 40, 5: 50, 6: 60}


def test_an_upsert_writer_commits_unless_its_block_raises(catalog):
    table = catalog.create_table("t", rows={"id": [1, 2], "v": ["a", "b"]}, identifier_fields="id")
    with table.upsert_writer() as writer:
        writer.upsert({"id": [2, 3], "v": ["B", "C"]})
        writer.delete({"id": [1]})

    def abandon():
        with table.upsert_writer() as writer:
            writer.delete({"id": [2]})
            raise KeyError

    with pytest.raises(KeyError):
        abandon()
    assert table.scan().to_polars().sort("id").rows() == [(2, "B"), (3, "C")]


def test_columns_evolve_in_one_commit(orders, pyiceberg):
    with orders.update_schema() as update:
        update.add_column("place", "struct<city: string>", after="id", doc="Where to")
        update.add_column("floor", pa.int32(), parent="place").widen_column("place.floor", "long")
        update.rename_column("customer", "buyer").move_column("buyer", first=True)
        update.drop_column("total")
    orders.append({"id": [7], "note": ["new"]}, merge_schema=True)

    theirs = pyiceberg.load_table("sales.orders")
    assert theirs.schema().column_names[:2] == ["buyer", "id"]
    assert str(theirs.schema().find_type("place.floor")) == "long"
    assert orders.schema.names == ["buyer", "id", "place", "ordered_at", "note"]
    assert orders.schema["place"].doc == "Where to"
    assert ids(orders.scan("buyer = 'Ada' OR note = 'new'")) == [1, 4, 7]


def test_defaults_fill_old_rows_and_new(orders):
    orders.update_properties({"format-version": 3})
    orders.update_schema().add_column("due", "date", default=date(2026, 1, 1)).commit()
    orders.update_schema().set_default("due", date(2027, 1, 1)).commit()
    orders.append(order(7, 1))
    assert ids(orders.scan(col("due") > date(2026, 1, 1))) == [7]
    assert orders.scan("due = '2026-01-01'").count() == 6


def test_partitioning_and_order_evolve(orders, totals):
    orders.update_spec().drop_field("day(ordered_at)").add_field("bucket(4, id)").commit()
    orders.set_sort_order(["total DESC", "id NULLS LAST"])
    orders.append(order(7, 1))
    assert orders.partition_by == ["bucket(4, id)"]
    assert orders.order_by == ["total DESC", "id NULLS LAST"]
    assert len(totals()) == 7


def test_history_is_read_by_snapshot_ref_and_time(orders, pyiceberg):
    first = orders.current_snapshot
    orders.create_tag("first", max_ref_age=timedelta(days=1))
    orders.create_branch("audit", min_snapshots_to_keep=2, max_snapshot_age="1h")
    orders.delete("id > 1", branch="audit")

    assert orders.refs["first"] == bergy.Ref("tag", first.id, 86_400_000, None, None)
    assert pyiceberg.load_table("sales.orders").refs()["audit"].max_snapshot_age_ms == 3_600_000
    assert orders.fast_forward("main", "audit").previous == first.id
    assert ids(orders) == [1]
    for then in first, first.id, str(first.id), "first", first.committed_at:
        assert orders.scan(as_of=then).count() == 6
    assert orders.rollback_to_snapshot(first).current == first.id
    orders.drop_branch("audit")
    orders.drop_tag("first")
    assert list(orders.refs) == ["main"]


def test_a_staged_write_shows_once_it_is_published(orders, totals):
    orders.update_properties({"write.wap.enabled": True})
    orders.append(order(7, 1), wap_id="job")
    assert 7 not in totals()
    orders.publish_changes("job")
    assert 7 in totals()


def test_changes_are_those_of_the_version_that_was_asked(orders):
    first = orders.current_snapshot
    orders.update({"total": 0}, "id = 1")
    orders.append(order(7, 1))
    pairs = orders.changes(first, feed="update_pairs", on="id")
    orders.truncate()
    for _ in range(2):
        assert pairs.to_polars().select("id", "_change_type").rows() == [
            (1, "UPDATE_BEFORE"),
            (1, "UPDATE_AFTER"),
            (7, "INSERT"),
        ]
    assert ids(orders.changes(first, feed="appends")) == [7]


def test_every_metadata_table_is_inspected(orders):
    sizes = {name: orders.inspect(name).to_arrow().num_rows for name in bergy.METADATA_TABLES}
    assert (sizes["snapshots"], sizes["files"], sizes["partitions"]) == (1, 3, 3)


def test_files_are_adopted_removed_and_swapped(catalog, tmp_path):
    pq.write_table(pa.table({"id": [1, 2]}), tmp_path / "old.parquet")
    table = catalog.create_table("t", {"id": "long"})
    assert table.add_files(tmp_path / "old.parquet").added_rows == 2
    (adopted,) = table.scan().plan()
    copies = table.write_files(table.scan())
    table.rewrite_files([adopted.file], copies)
    assert ids(table) == [1, 2]
    table.change_files(table.write_files({"id": [3]}), copies)
    assert ids(table) == [3]


def test_a_stale_overwrite_conflicts_until_it_is_retried(orders, rival, totals):
    rival.table("sales.orders").append(order(7, 1))
    counts = []

    def count_orders():
        counts.append(orders.scan().count())
        return orders.overwrite(order(1, 1, counts[-1]))

    assert orders.retry_on_conflict(count_orders).added_rows == 1
    assert (counts, totals()) == ([6, 7], {1: 7})


def test_maintenance_compacts_expires_and_checks(orders, totals):
    for id in range(7, 12):
        orders.append(order(id, 1))
    before, stages = totals(), set()
    maintenance = orders.maintenance(lambda stage, done, total: stages.add(stage))
    assert maintenance.health().data.files == 8
    assert "rewrite_data_files" in [step.action for step in maintenance.run(dry_run=True).steps]

    compacted = maintenance.rewrite_data_files(where=col("id") > 0, order_by="id DESC")
    assert (compacted.removed.files, compacted.added.files, bool(stages)) == (6, 1, True)
    assert maintenance.rewrite_manifests().added.files <= 1
    assert maintenance.compute_table_stats("id").snapshot_id == orders.current_snapshot.id
    assert maintenance.compute_partition_stats().size_bytes > 0
    assert maintenance.expire_snapshots(timedelta(seconds=-60)).data_files.files == 6

    (orphan,) = orders.write_files(order(99, 1))
    removed = maintenance.remove_orphan_files(timedelta(seconds=-60), force=True)
    assert orphan.path in [file.location for file in removed]
    assert maintenance.check(deep=True).is_whole
    assert totals() == before


def test_maintenance_converts_deletes_and_copies_a_table(catalog, tmp_path):
    table = catalog.create_table("t", rows={"id": [1, 2, 3]}, identifier_fields="id")
    with table.upsert_writer() as writer:
        writer.delete({"id": [2]})
    maintenance = table.maintenance()
    assert maintenance.convert_equality_deletes().removed.files == 1
    assert maintenance.rewrite_position_delete_files(rewrite_all=True).added.files == 1
    assert maintenance.remove_dangling_deletes().removed.files == 0
    assert [each.content for each in table.scan().plan()[0].deletes] == ["position_deletes"]
    copy = maintenance.rewrite_table_path(
        table.location, (tmp_path / "c").as_uri(), copy_files=True
    )
    catalog.drop_table("t", purge=True)
    assert ids(bergy.open_table(copy.metadata_location)) == [1, 3]


def test_results_are_plain_data(orders):
    assert dataclasses.asdict(orders.append(order(7, 1)))["snapshot"]["operation"] == "append"
