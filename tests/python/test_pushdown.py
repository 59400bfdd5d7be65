"""What Polars and DuckDB do not ask for is damaged, so that reading it would fail."""

import math
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bergy
from support.command import local_path

c = pl.col


def row(id):
    return {
        "id": [id],
        "small": pa.array([id], pa.int32()),
        "real": [id + 0.5],
        "single": pa.array([id * 1e-7], pa.float32()),
        "word": [f"w{id}'%"],
        "blob": [bytes([id])],
        "cents": pa.array([Decimal(id) / 4], pa.decimal128(9, 2)),
        "wide": pa.array([Decimal(id) / 4], pa.decimal128(30, 2)),
        "day": [date(2026, 9, id)],
        "wall": [datetime(2026, 9, id, 12)],
        "instant": [datetime(2026, 9, id, 12, tzinfo=UTC)],
        "fine": pa.array([datetime(2026, 9, id)], pa.timestamp("ns", "UTC")),
        "flag": [id == 2],
        "gap": pa.array([None if id == 2 else id], pa.int64()),
        "point": [{"x": id}],
        'odd "name".x': [id],
    }


@pytest.fixture(scope="module")
def only_2_is_readable(tmp_path_factory):
    """A file for each of the rows 1, 2 and 3."""
    catalog = bergy.connect(tmp_path_factory.mktemp("pushdown"))
    table = catalog.create_table("t", rows=row(1), properties={"format-version": 3})
    table.append(row(2))
    table.append(row(3))
    for task in table.scan("id != 2").plan():
        local_path(task.file.path).unlink()
    with pytest.raises(bergy.Error):
        table.scan().to_arrow()
    return table.scan()


@pytest.mark.parametrize(
    "condition",
    [
        c("id") == 2,
        (pl.lit(1) < c("id")) & (c("small") < 3),
        ~((c("id") <= 1) | (c("id") >= 3)),
        (c("id") == 2) | (c("id") == 9),
        (c("id") == 2) & (c("word").str.len_bytes() > 1),
        c("small").is_in([2, 9]),
        ~c("id").is_in([1, 3]),
        c("real").is_between(2, 3),
        c("single") == 2e-7,
        c("word").str.starts_with("w2'%"),
        c("blob") == b"\x02",
        c("cents") == Decimal("0.5"),
        c("day") == date(2026, 9, 2),
        c("wall").is_between(datetime(2026, 9, 1, 12), datetime(2026, 9, 3, 12), closed="none"),
        c("instant") == datetime(2026, 9, 2, 12, tzinfo=UTC),
        c("flag"),
        c("gap").is_null(),
        c("point").struct.field("x") == 2,
        c('odd "name".x') == 2,
    ],
    ids=str,
)
def test_a_polars_filter_skips_files(only_2_is_readable, condition):
    assert only_2_is_readable.lazy().filter(condition).select("id").collect().rows() == [(2,)]


@pytest.mark.parametrize(
    "condition",
    [
        "id = 2",
        "1 < id AND small < 3",
        "id = 2 OR id = 9",
        "id = 2 AND length(word) > 1",
        "small IN (2, 9)",
        "real BETWEEN 2 AND 3",
        "single = 2e-7::FLOAT",
        "word LIKE 'w2%'",
        r"blob = '\x02'",
        "wide = 0.5",  # DuckDB pushes down no filter on a decimal of 18 digits or fewer.
        "day = '2026-09-02'",
        "wall > '2026-09-02' AND wall < '2026-09-03'",
        "instant = '2026-09-02 21:00:00+09'",
        "fine = '2026-09-02 09:00:00+09'",
        "day IN ('2026-09-02', '2026-09-09')",
        "point.x = 2",
        '"odd ""name"".x" = 2',
    ],
)
def test_a_duckdb_filter_skips_files(only_2_is_readable, condition):
    connection = duckdb.cursor()
    connection.sql("SET TimeZone = 'Asia/Seoul'")
    only_2_is_readable.to_duckdb(connection, "t")
    assert connection.sql(f"SELECT id FROM t WHERE {condition}").fetchall() == [(2,)]


def test_only_the_columns_asked_for_are_read(orders):
    for task in orders.scan().plan():
        path = local_path(task.file.path)
        chunk = pq.read_metadata(path).row_group(0).column(2)
        with path.open("r+b") as file:
            file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
            file.write(b"\xff" * chunk.total_compressed_size)
    lazy, relation = orders.scan().lazy(), orders.scan().to_duckdb()

    assert lazy.filter(c("id") > 4).select(c("total").sum()).collect().item() == 110
    assert duckdb.sql("SELECT sum(total) FROM relation WHERE id > 4").fetchall() == [(110,)]
    with pytest.raises((bergy.Error, pl.exceptions.ComputeError), match=r"\.parquet"):
        lazy.select("customer").collect()
    with pytest.raises(duckdb.Error, match=r"\.parquet"):
        relation.select("customer").fetchall()


ODD_FLOATS = [None, math.nan, -math.inf, -0.0, 0.0, 0.1, 1.0, math.inf]


@pytest.fixture
def floats(catalog):
    """A file for each value."""
    rows = {"id": range(len(ODD_FLOATS)), "x": ODD_FLOATS}
    return catalog.create_table("t", rows=rows, partition_by="id").scan()


def test_polars_keeps_its_own_rules_for_null_and_nan(floats):
    x, lazy, frame = c("x"), floats.lazy(), floats.to_polars()
    tests = [x.is_nan(), x.is_not_null(), x.is_between(0, 1), (x > 0) | (c("id") == 0)]
    for value in 0.0, 0.1, math.nan, math.inf:
        tests += [x < value, x <= value, x > value, x >= value, x == value, x != value]
        tests += [x.is_in([value, 1.0]), x.is_in([value, None], nulls_equal=True)]
    tests.append(x.is_in([1.0], nulls_equal=True))
    for test in tests + [~each for each in tests]:
        assert sorted(lazy.filter(test).collect()["id"]) == sorted(frame.filter(test)["id"]), test


def test_duckdb_keeps_its_own_rules_for_null_and_nan(floats):
    connection = duckdb.cursor()
    floats.to_duckdb(connection, "pushed")
    connection.sql("CREATE TABLE own AS FROM pushed")
    tests = ["x IS NULL", "x > 0 OR x < -1", "x BETWEEN 0 AND 1"]
    for value in "0", "0.1", "'nan'::DOUBLE", "'inf'::DOUBLE":
        tests += [f"x {test} {value}" for test in ("<", "<=", ">", ">=", "=", "!=")]
        tests.append(f"x IN ({value}, 1)")
    tests += [f"NOT ({test})" for test in tests]
    # For these DuckDB pushes down plain TRUE, and so lets null pass from any Arrow source.
    tests.remove("x <= 'nan'::DOUBLE")
    tests.remove("NOT (x > 'nan'::DOUBLE)")
    queries = [f"SELECT id FROM {{}} WHERE {test}" for test in tests]
    queries += [
        "SELECT id FROM {} WHERE id > 0 ORDER BY x DESC LIMIT 2",
        "SELECT a.id FROM {} a JOIN (FROM own WHERE id IN (1, 4)) USING (x)",
    ]
    for query in queries:
        pushed, own = (connection.sql(query.format(name)).fetchall() for name in ("pushed", "own"))
        assert sorted(pushed) == sorted(own), query


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A connection with a scan `pushed`, a file for each row, and DuckDB's copy of it, `own`."""
    nanos = [-1, 1001, 2000, None]
    rows = {
        "id": range(4),
        "word": ["a", None, "c", "d"],
        "key": [UUID(int=1), UUID(int=1 << 127), UUID(int=3), None],
        "day": pa.array([0, 1, 2**31 - 1, None], pa.date32()),
        "wall": pa.array(nanos, pa.timestamp("ns")),
        "instant": pa.array(nanos, pa.timestamp("ns", "UTC")),
    }
    table = bergy.connect(tmp_path_factory.mktemp("awkward")).create_table(
        "t", rows=rows, partition_by="id", properties={"format-version": 3}
    )
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        table.scan().to_duckdb(connection, "pushed")
        connection.sql("CREATE TABLE own AS FROM pushed")
        yield connection


@pytest.mark.parametrize(
    "rest",
    [
        "ORDER BY word NULLS FIRST LIMIT 2",
        "WHERE id > 0 ORDER BY word DESC NULLS FIRST LIMIT 2",
        "WHERE word IS NULL",
        "WHERE word IS NULL OR word = 'c'",
        "WHERE word IS NOT DISTINCT FROM NULL",
        "WHERE key = '80000000-0000-0000-0000-000000000000'",
        "JOIN (FROM own WHERE id < 2) USING (key)",
        "JOIN (FROM own WHERE id < 2) USING (wall)",
        "JOIN (FROM own WHERE id = 1) USING (instant)",
        "WHERE wall IN ('1970-01-01 00:00:00.000001001', '2000-01-01')",
        "WHERE day IN ('infinity', '1970-01-01')",
        *(
            f"WHERE instant {test} '1970-01-01 00:00:00.00000{micros}Z'"
            for test, micros in [("=", 0), ("<=", 1), (">=", 0), (">", 1), ("<", 2), ("!=", 1)]
        ),
        pytest.param(f"WHERE {' OR '.join(f'id = {2 * n}' for n in range(600))}", id="600 ORs"),
    ],
)
def test_duckdb_finds_in_a_scan_what_it_finds_in_its_own_table(awkward, rest):
    pushed, own = (
        awkward.sql(f"SELECT t.id FROM {name} t {rest}").fetchall() for name in ("pushed", "own")
    )
    assert sorted(pushed) == sorted(own) != []


def test_duckdb_sees_a_uuid_as_one(awkward):
    assert awkward.sql("SELECT key FROM pushed WHERE id = 1").fetchall() == [(UUID(int=1 << 127),)]


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_limits_and_filters_keep_their_order(catalog, engine):
    table = catalog.create_table("t", rows={"id": range(10)})
    lazy, late = table.scan().lazy(), c("id") > 2
    assert lazy.head(4).filter(late).collect(engine=engine).rows() == [(3,)]
    assert lazy.filter(late).head(2).collect(engine=engine).rows() == [(3,), (4,)]
    assert table.scan(limit=4).lazy().filter(late).collect(engine=engine).rows() == [(3,)]
    assert table.scan(limit=4).to_duckdb().filter("id > 2").fetchall() == [(3,)]


def test_an_engine_narrows_the_question_that_was_asked(orders):
    first = orders.current_snapshot
    orders.delete("id = 2")
    scan = orders.scan("id = 2 OR id = 5", ["total", "_pos"], as_of=first)
    assert scan.lazy().filter(c("_pos") == 1).select("total").collect().rows() == [(20.0,)]
    assert scan.to_duckdb().filter("total > 30").select("_pos").fetchall() == [(0,)]
