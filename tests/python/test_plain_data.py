"""Rows given as Python's own lists and dicts."""

from datetime import UTC, date, datetime, time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bergy
from support.frames import Sql
from support.rows import bag, plain_rows
from support.samples import ALL, sample


def test_every_type_is_written_as_it_was_read(catalog):
    columns, rows = sample(ALL)
    source = Sql(catalog).table("source", columns, rows)
    copy = catalog.create_table("copy", source.schema, rows=source.scan().to_pylist())
    assert bag(plain_rows(copy.scan().to_arrow())) == bag(rows)


def test_a_dict_fills_a_map_at_any_depth(catalog):
    schema = {"tags": "map<string, int>", "deep": "list<struct<by: map<int, list<date>>>>"}
    day = date(2026, 9, 24)
    table = catalog.create_table("t", schema, rows=[{"tags": {}, "deep": [None, {"by": None}]}])
    table.append({"TAGS": [{"a": 1, "b": None}, None], "deep": [[{"by": {7: [day]}}], []]})
    found = table.scan().to_arrow().to_pylist(maps_as_pydicts="strict")
    assert sorted(found, key=lambda row: len(row["deep"])) == [
        {"tags": None, "deep": []},
        {"tags": {"a": 1, "b": None}, "deep": [{"by": {7: [day]}}]},
        {"tags": {}, "deep": [None, {"by": None}]},
    ]
    with pytest.raises(bergy.InvalidArgumentError, match="'tags' is a map"):
        table.append({"tags": [["ab"]]})


@pytest.mark.parametrize(
    "values", [np.arange(2), pd.Series([0, 1]), pl.Series([0, 1]), pa.array([0, 1]), range(2)]
)
def test_a_column_may_be_of_any_library(catalog, values):
    table = catalog.create_table("t", rows={"id": values, "name": ("a", "b")})
    assert table.scan().to_pylist() == [{"id": 0, "name": "a"}, {"id": 1, "name": "b"}]


def test_nanoseconds_are_kept_or_refused(catalog):
    moment = pd.Timestamp("2026-09-24 09:00:00.000000001", tz="Asia/Seoul")
    rows = {"at": [moment, pd.NaT]}
    table = catalog.create_table("fine", rows=rows, properties={"format-version": 3})
    assert table.scan().to_pylist() == [{"at": moment}, {"at": None}]
    with pytest.raises(bergy.InvalidArgumentError, match="'at'"):
        catalog.create_table("coarse", rows=rows)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([date(2026, 9, 24), datetime(2026, 9, 24, 12)], "'x' mixes values of date and datetime"),
        ([[date(2026, 9, 24)], [5]], "'x.element' mixes values of date and int"),
        ([{"at": time(1, tzinfo=UTC)}, None], "'x.at' has a time with a zone"),
        ([1, "a"], "'x' has a value"),
        ([1, 2**64], "'x' has a value"),
        ([{1: 2}, None], "'x' has a dict"),
        ([1], "'x' has 1 values, but 'id' has 2"),
    ],
)
def test_a_value_that_would_change_is_refused_by_its_column(catalog, values, words):
    with pytest.raises(bergy.InvalidArgumentError, match=words) as caught:
        catalog.create_table("t", rows={"id": [1, 2], "x": values})
    assert caught.value.column.startswith("x")
    assert not catalog.table_exists("t")


def test_an_upsert_erases_no_value_that_a_row_left_out(orders):
    with pytest.raises(bergy.InvalidArgumentError, match="same keys"):
        orders.upsert([{"id": 1, "total": 0.0}, {"id": 2, "customer": "Di"}], on="id")
    assert orders.scan("id = 2", "total").to_pylist() == [{"total": 20.0}]


def test_the_objects_of_a_pandas_frame_are_taken_alike(catalog):
    table = catalog.create_table("t", {"tags": "map<string, int>", "at": "timestamp", "n": "int"})
    frame = pd.DataFrame({"tags": [{"a": 1}, np.nan], "at": [date(2026, 9, 24), pd.NaT]})
    table.append(frame)
    assert table.scan(select=["tags", "at"]).to_pylist() == [
        {"tags": [("a", 1)], "at": datetime(2026, 9, 24)},
        {"tags": None, "at": None},
    ]
    assert frame["tags"].dtype == object
    with pytest.raises(bergy.InvalidArgumentError, match="'at' mixes"):
        table.append(pd.DataFrame({"at": [date(2026, 9, 24), datetime(2026, 9, 24, 12)]}))
    with pytest.raises(bergy.InvalidArgumentError, match="column n"):
        table.append(pd.DataFrame({"n": [1, "a"]}))


@pytest.mark.parametrize(
    "missing", [pd.NaT, pd.NA, np.datetime64("NaT", "s"), pa.scalar(None)], ids=repr
)
def test_any_librarys_missing_value_is_null(catalog, orders, missing):
    orders.update({"customer": missing}, "id = 1")
    assert orders.scan("customer IS NULL").count() == 2
    assert catalog.sql("SELECT ? IS NULL AS gap", [missing]).to_pylist() == [{"gap": True}]
