"""Rows to and from pyarrow, pandas, Polars and DuckDB."""

from datetime import UTC, datetime

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pytest

import bergy
from support.frames import Sql, data_files, ids, run_python
from support.rows import bag, plain_rows
from support.samples import ALL, sample

ROWS = pa.table({"id": [1, 2, 3], "name": ["a", None, "한국어"], "tags": [[1], [], None]})
SOURCES = {
    "pyarrow table": lambda: ROWS,
    "pyarrow batch": lambda: ROWS.to_batches()[0],
    "pyarrow reader": lambda: ROWS.to_reader(max_chunksize=1),
    "pyarrow dataset": lambda: ds.dataset(ROWS),
    "pandas": ROWS.to_pandas,
    "polars": lambda: pl.DataFrame(ROWS),
    "polars lazy": lambda: pl.DataFrame(ROWS).lazy().filter(pl.col("id") > 0),
    "duckdb": lambda: duckdb.from_arrow(ROWS),
    "dict of columns": ROWS.to_pydict,
    "list of dicts": ROWS.to_pylist,
    "generator": lambda: (pl.DataFrame(ROWS.slice(row, 1)) for row in range(3)),
}


@pytest.mark.parametrize("source", SOURCES)
def test_rows_of_any_library_make_a_table_and_are_appended(catalog, pyiceberg, source):
    table = catalog.create_table("t", rows=SOURCES[source]())
    result = table.append(SOURCES[source]())

    assert (result.added_rows, result.snapshot) == (3, table.current_snapshot)
    assert [column.type for column in table.schema] == ["long", "string", "list<long>"]
    assert table.scan().to_pylist() == ROWS.to_pylist() * 2
    theirs = pyiceberg.load_table("default.t").scan().to_arrow()
    assert theirs.to_pylist() == ROWS.to_pylist() * 2


@pytest.mark.parametrize(
    "schema",
    [
        ROWS.schema,
        pl.DataFrame(ROWS).schema,
        pl.DataFrame(ROWS).lazy(),
        ROWS.to_pandas(),
        {"id": "long", "name": pa.string(), "tags": "list<bigint>"},
    ],
)
def test_a_schema_of_any_library_makes_a_table(catalog, schema):
    table = catalog.create_table("t", schema)
    assert [column.type for column in table.schema] == ["long", "string", "list<long>"]
    assert table.scan().to_arrow().column_names == ["id", "name", "tags"]


def test_each_library_takes_tables_scans_and_results_as_they_are(catalog):
    table = catalog.create_table("t", rows=ROWS)
    for rows in table, table.scan(), catalog.sql("FROM t"):
        assert pa.table(rows).to_pylist() == ROWS.to_pylist()
        assert pl.DataFrame(rows).to_dicts() == ROWS.to_pylist()
        assert pd.DataFrame.from_arrow(rows)["id"].tolist() == [1, 2, 3]
        assert duckdb.sql("SELECT count(*) FROM rows a JOIN rows b USING (id)").fetchall() == [(3,)]


ROUND_TRIPS = {
    "pyarrow": lambda scan: scan.to_arrow(),
    "batches": lambda scan: scan.to_batches(),
    "pandas": lambda scan: scan.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda scan: scan.to_polars(),
    "polars lazy": lambda scan: scan.lazy(),
    "duckdb": lambda scan: scan.to_duckdb(),
    "scan": lambda scan: scan,
}


@pytest.mark.parametrize("library", ROUND_TRIPS)
def test_every_type_survives_a_round_trip(catalog, library):
    columns, rows = sample(ALL)
    source = Sql(catalog).table("source", columns, rows)
    copy = catalog.create_table("copy", source.schema)
    copy.append(ROUND_TRIPS[library](source.scan()))
    assert bag(plain_rows(copy.scan().to_arrow())) == bag(rows)


def test_rows_leave_without_a_copy(catalog):
    result = catalog.sql("SELECT range AS id FROM range(1000)")

    def address(table):
        return table["id"].chunk(0).buffers()[1].address

    assert address(result.to_arrow()) == address(pa.table(result))
    assert address(result.to_arrow()) == address(result.to_polars().to_arrow())


def test_pandas_keeps_large_integers_beside_nulls(catalog):
    table = catalog.create_table("t", rows={"id": [2**62 + 1, None]})
    frame = table.scan().to_pandas()
    assert frame["id"].tolist() == [2**62 + 1, pd.NA]
    table.append(frame)
    assert table.scan(bergy.col("id") == 2**62 + 1).count() == 2


def test_a_pandas_index_is_a_column_only_if_it_has_a_name(catalog):
    frame = pd.DataFrame({"id": [3, 1, 2], "kind": pd.Categorical(["a", "b", "a"])})
    assert catalog.create_table("a", rows=frame.sort_values("id")).schema.names == ["id", "kind"]
    indexed = catalog.create_table("b", rows=frame.set_index("id"))
    assert indexed.scan("id = 1").to_pylist() == [{"id": 1, "kind": "b"}]


def test_times_of_any_zone_and_unit_keep_their_instant(catalog):
    times = pd.to_datetime(["2026-09-24 09:00"]).tz_localize("Asia/Seoul").as_unit("ns")
    table = catalog.create_table("t", rows=pd.DataFrame({"at": times}))
    assert table.scan().to_pylist() == [{"at": datetime(2026, 9, 24, tzinfo=UTC)}]
    with pytest.raises(bergy.InvalidArgumentError, match="'at'"):
        table.append(pd.DataFrame({"at": times + pd.Timedelta(1, "ns")}))


@pytest.mark.parametrize(
    "rows",
    [
        lambda: pl.DataFrame({"x": pl.Series([object()], dtype=pl.Object)}),
        lambda: pd.DataFrame({"x": pd.period_range("2026-09", periods=1, freq="M")}),
        lambda: duckdb.sql("SELECT '01:00:00+09'::TIMETZ AS x"),
    ],
)
def test_a_type_that_loses_its_meaning_as_arrow_is_refused(catalog, rows):
    with pytest.raises(bergy.UnsupportedError, match="'x'"):
        catalog.create_table("t", rows=rows())


def test_no_rows_commit_nothing_and_keep_their_columns(catalog):
    table = catalog.create_table("t", ROWS.schema)
    for nothing in [], iter([]), ROWS.slice(0, 0), pl.DataFrame(ROWS).lazy().clear():
        assert table.append(nothing).snapshot is None
    scan = table.scan()
    assert scan.to_polars().columns == list(scan.to_pandas()) == ROWS.column_names
    assert scan.lazy().collect().columns == scan.to_duckdb().columns == ROWS.column_names


def test_what_a_generator_raises_comes_out_as_it_is_and_leaves_nothing(orders, tmp_path):
    before = data_files(tmp_path)

    def frames():
        yield {"id": [7]}
        raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        orders.append(frames())
    assert (ids(orders), data_files(tmp_path)) == ([1, 2, 3, 4, 5, 6], before)


def test_a_later_frame_may_not_lack_a_column(orders):
    with pytest.raises(bergy.InvalidArgumentError, match="same columns"):
        orders.upsert(iter([{"id": [1], "total": [1.0]}, {"id": [2]}]), on="id")


def test_a_scan_stays_at_its_snapshot(orders):
    scan = orders.scan()
    orders.truncate()
    assert ids(scan) == ids(scan) == [1, 2, 3, 4, 5, 6]
    assert scan.lazy().collect().height == 6


def test_polars_needs_no_pyarrow():
    output = run_python("""
        import sys
        sys.modules["pyarrow"] = sys.modules["pandas"] = None
        import bergy, polars as pl
        table = bergy.connect("warehouse").create_table("t", rows=pl.DataFrame({"id": [1, 2]}))
        print(table.scan().lazy().filter(pl.col("id") > 1).collect().item())
        try:
            table.scan().to_arrow()
        except ModuleNotFoundError as error:
            print(error)
    """)
    assert output == "2\nthis needs pyarrow: install it\n"
