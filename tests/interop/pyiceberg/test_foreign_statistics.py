"""Manifest entries as other writers record them. PyIceberg stores whatever it is given."""

import datetime
import struct
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.typedef import Record

from support.rows import column

MODES = ["copy-on-write", "merge-on-read"]
LOW, HIGH = (uuid.UUID(f"{start}000000-0000-0000-0000-000000000000") for start in ("10", "f0"))


def add_file(bergy, catalog, values, partition=(), location=None, **metrics):
    """To db.t, whose only column is `x`. Each metric is that column's."""
    path = bergy.folder / f"{uuid.uuid4()}.parquet"
    if location is None:
        location = path.as_uri()
    else:
        path = bergy.folder / location.removeprefix(bergy.folder.as_uri()).lstrip("/")
        path.parent.mkdir(parents=True)
    field = pa.field("x", values.type, metadata={"PARQUET:field_id": "1"})
    pq.write_table(pa.table([values], schema=pa.schema([field])), path)
    file = DataFile.from_args(
        content=DataFileContent.DATA,
        file_path=location,
        file_format=FileFormat.PARQUET,
        partition=Record(*partition),
        record_count=len(values),
        file_size_in_bytes=path.stat().st_size,
        **{name: {1: value} for name, value in metrics.items()},
    )
    transaction = catalog.load_table("db.t").transaction()
    with transaction, transaction.update_snapshot().fast_append() as append:
        append.append_data_file(file)


def selected(bergy, where):
    """By SQL and by a predicate, which must agree."""
    values = column(bergy.sql(f"FROM db.t WHERE {where}"), "x")
    assert column(bergy.scan("db.t", where=where), "x") == values, where
    return values


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("counts", [{}, {"null_value_counts": 1}], ids=["uncounted", "counted"])
@pytest.mark.parametrize(
    ("where", "left"), [("x = 7", [None]), ("x >= 0", [None]), ("x != 7", [7, None])]
)
def test_a_delete_keeps_the_null_that_bounds_leave_out(bergy, catalog, mode, counts, where, left):
    bergy.create("db.t", {"x": "int"}, properties={"write.delete.mode": mode})
    seven = struct.pack("<i", 7)
    bounds = {"value_counts": 2, "lower_bounds": seven, "upper_bounds": seven}
    add_file(bergy, catalog, pa.array([7, None], pa.int32()), **bounds, **counts)

    bergy.sql(f"DELETE FROM db.t WHERE {where}")

    assert column(bergy.scan("db.t"), "x") == left


@pytest.mark.parametrize("counts", [{}, {"nan_value_counts": 1}], ids=["uncounted", "counted"])
def test_a_nan_that_bounds_leave_out_is_found_and_not_deleted(bergy, catalog, counts):
    bergy.create("db.t", {"x": "double"})
    two = struct.pack("<d", 2)
    bounds = {"value_counts": 2, "null_value_counts": 0, "lower_bounds": two, "upper_bounds": two}
    add_file(bergy, catalog, pa.array([2, float("nan")]), **bounds, **counts)

    assert selected(bergy, "x != 2.0") == selected(bergy, "isnan(x)") == ["NaN"]
    # Only SQL puts NaN above the numbers.
    assert bergy.sql("FROM db.t WHERE x > 5") == [{"x": "NaN"}]
    assert bergy.scan("db.t", where="x > 5") == []

    bergy.sql("DELETE FROM db.t WHERE x = 2")
    assert bergy.scan("db.t") == [{"x": "NaN"}]


@pytest.mark.parametrize("order", [(LOW, HIGH), (HIGH, LOW)], ids=["unsigned", "signed"])
def test_uuids_are_found_whichever_order_their_bounds_follow(bergy, catalog, order):
    bergy.create("db.t", {"x": "uuid"})
    lower, upper = (bound.bytes for bound in order)
    values = pa.array([LOW.bytes, HIGH.bytes], pa.uuid())
    add_file(bergy, catalog, values, lower_bounds=lower, upper_bounds=upper)

    middle = "80000000-0000-0000-0000-000000000000"
    assert selected(bergy, f"x = '{LOW}'") == selected(bergy, f"x < '{middle}'") == [str(LOW)]
    assert selected(bergy, f"x = '{HIGH}'") == selected(bergy, f"x > '{middle}'") == [str(HIGH)]


@pytest.mark.parametrize(
    "bounds",
    [(struct.pack("<i", 300), struct.pack("<i", 1)), (b"\x05", b"\x05\x00\x00")],
    ids=["inverted", "wrong length"],
)
def test_impossible_bounds_hide_no_row(bergy, catalog, bounds):
    bergy.create("db.t", {"x": "int"})
    values = pa.array([1, 300], pa.int32())
    counts = {"value_counts": 2, "null_value_counts": 0}
    add_file(bergy, catalog, values, lower_bounds=bounds[0], upper_bounds=bounds[1], **counts)

    assert selected(bergy, "x < 2") == [1]
    assert selected(bergy, "x = 300") == [300]
    assert bergy.sql("SELECT min(x) AS low, max(x) AS high FROM db.t") == [{"low": 1, "high": 300}]


def test_the_least_int_is_found_in_the_partition_that_it_wrapped_to(bergy, catalog):
    bergy.create("db.t", {"x": "int"}, ["truncate(10, x)"])
    add_file(bergy, catalog, pa.array([-(2**31)], pa.int32()), partition=[2**31 - 2])

    assert selected(bergy, "x < 0") == selected(bergy, f"x = {-(2**31)}") == [-(2**31)]
    assert selected(bergy, "x > 0") == []


@pytest.mark.parametrize("period", ["years", "months", "days", "hours"])
def test_a_time_before_1970_is_found_one_partition_too_high(bergy, catalog, period):
    bergy.create("db.t", {"x": "timestamp"}, [f"{period}(x)"])
    time = "1969-12-31T23:59:59.999999"
    add_file(bergy, catalog, pa.array([datetime.datetime.fromisoformat(time)]), partition=[0])

    assert selected(bergy, f"x = '{time}'") == selected(bergy, "x < '1970-01-01'") == [time]


def test_a_stored_path_is_neither_tidied_nor_decoded(bergy, catalog):
    bergy.create("db.t", {"x": "long"}, properties={"write.delete.mode": "merge-on-read"})
    location = f"{bergy.folder.as_uri()}/t//k%231=a%2Fb/f.parquet"
    add_file(bergy, catalog, pa.array([1, 2]), location=location)

    bergy.sql("DELETE FROM db.t WHERE x = 1")

    assert bergy.scan("db.t", select="x,_file") == [{"x": 2, "_file": location}]
    assert column(bergy.scan("db.t.position_deletes"), "file_path") == [location]
