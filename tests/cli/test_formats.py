import csv
import io
import json
import os
import pty

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.rows import bag, plain_rows
from support.samples import ALL, sample

FORMATS = ["table", "csv", "json", "jsonl", "parquet", "arrow"]
FAILS_LATE = "SELECT CASE WHEN i < 900000 THEN i ELSE error('late') END FROM range(1000000) r(i)"

# What queries give and tables cannot hold.
DUCKDB_VALUES = {
    "(-128)::TINYINT": -128,
    "32767::SMALLINT": 32767,
    "255::UTINYINT": 255,
    "18446744073709551615::UBIGINT": 18446744073709551615,
    "(SELECT sum(i) FROM range(5) r(i))": 10,
    "[{n: 5::HUGEINT}]": [{"n": 5}],
    "5::DECIMAL(38, 0)": "5",
    "0.1::FLOAT": 0.1,
    "1e100": 1e100,
    "1.50": "1.50",
    "INTERVAL '1 year 2 months 3 days 04:05:06.5'": "P1Y2M3DT4H5M6.500000S",
    "INTERVAL '-90 seconds'": "PT-1M-30S",
    "INTERVAL '0 seconds'": "PT0S",
    "'2026-09-24 10:00:01'::TIMESTAMP_S": "2026-09-24T10:00:01",
    "'2026-09-24 10:00:01.5'::TIMESTAMP_MS": "2026-09-24T10:00:01.500000",
    "'2026-09-24 10:00:01.000000001'::TIMESTAMP_NS": "2026-09-24T10:00:01.000000001",
    "'10:00:01.000000001'::TIME_NS": "10:00:01.000000001",
    "'infinity'::DATE": "infinity",
    "'-infinity'::TIMESTAMP": "-infinity",
    "'b'::ENUM('a', 'b')": "b",
    "[1, 2]::INT[2]": [1, 2],
    "(1, 'a')": {"1": 1, "2": "a"},
    "MAP {1: 'a'}": {"1": "a"},
    "union_value(n := 2)::UNION(s VARCHAR, n INT)": 2,
    "[INTERVAL 1 DAY]": ["P1D"],
    "NULL": None,
}
DUCKDB_QUERY = "SELECT " + ", ".join(f"{sql} AS c{n}" for n, sql in enumerate(DUCKDB_VALUES))


@pytest.fixture
def rows(bergy):
    """Those of the table `t`, which has every type."""
    columns, rows = sample(ALL)
    bergy.create("t", columns)
    bergy.insert("t", columns, rows)
    return rows


@pytest.mark.parametrize("command", [("scan", "t"), ("sql", "FROM t")], ids=["scan", "sql"])
def test_every_format_holds_every_iceberg_type(bergy, rows, command):
    def output(name):
        return bergy.run(*command, "--format", name)[0]

    assert bag(bergy.rows(*command)) == bag(rows)
    assert bag(json.loads(output("json"))) == bag(rows)
    assert bag(plain_rows(pa.ipc.open_stream(output("arrow")).read_all())) == bag(rows)
    assert bag(plain_rows(pq.read_table(pa.BufferReader(output("parquet"))))) == bag(rows)
    assert len(output("table").splitlines()) == len(rows) + 2

    cells = sorted(csv.DictReader(io.StringIO(output("csv").decode())), key=lambda row: row["id"])
    for texts, row in zip(cells, rows, strict=True):
        for name, value in row.items():
            is_text = value is None or isinstance(value, str)
            assert (texts[name] == (value or "")) if is_text else (json.loads(texts[name]) == value)


def test_json_lines_holds_what_only_queries_give(bergy):
    [row] = bergy.sql(DUCKDB_QUERY)
    assert dict(zip(DUCKDB_VALUES, row.values(), strict=True)) == DUCKDB_VALUES


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_takes_what_only_queries_give(bergy, name):
    output, _ = bergy.run("sql", DUCKDB_QUERY, "--format", name)
    if name == "parquet":
        table = pq.read_table(pa.BufferReader(output))
        assert table["c10"].to_pylist() == ["P1Y2M3DT4H5M6.500000S"]
    elif name == "arrow":
        assert pa.ipc.open_stream(output).read_all().shape == (1, len(DUCKDB_VALUES))
    else:
        assert b"P1Y2M3DT4H5M6.500000S" in output


def test_a_variant_is_json(bergy):
    bergy.create("t", {"v": "variant"}, properties={"format-version": 3})
    bergy.sql("""INSERT INTO t SELECT '{"a": [1, "x", null]}'::JSON::VARIANT""")
    assert bergy.scan("t") == bergy.sql("FROM t") == [{"v": {"a": [1, "x", None]}}]
    assert bergy.text("scan", "t", "--format", "csv") == 'v\n"{""a"":[1,""x"",null]}"\n'
    stored, _ = bergy.run("scan", "t", "--format", "parquet")
    assert pq.ParquetFile(pa.BufferReader(stored)).metadata.num_rows == 1


def test_csv_tells_null_from_empty_text_and_quotes_only_where_needed(bergy):
    query = """SELECT NULL AS "a,b", '' AS b, 'say "hi"' AS c, 'x' || chr(10) AS d, 'y' AS e"""
    expected = '"a,b",b,c,d,e\n,"","say ""hi""","x\n",y\n'
    assert bergy.text("sql", query, "--format", "csv") == expected


def test_json_escapes_text_and_keeps_repeated_columns(bergy):
    query = r"""SELECT '"\é' || chr(1) || chr(10) AS a, 2 AS a"""
    assert bergy.sql(query) == [{"a": '"\\é\x01\n', "a_1": 2}]


def test_a_table_aligns_by_what_a_terminal_shows(bergy):
    query = "FROM (VALUES ('日本', 1, 'é'), ('abcde', 1000, NULL)) v(name, n, note)"
    assert bergy.text("sql", query).splitlines() == [
        "name  |    n | note",
        "------+------+-----",
        "日本  |    1 | é",
        "abcde | 1000 | NULL",
    ]


def test_a_table_escapes_control_characters(bergy):
    query = "SELECT chr(27) || '[2J' || chr(10) || chr(155) || chr(8238) AS \"a\tb\""
    heading, _, row = bergy.text("sql", query).splitlines()
    assert (heading, row) == (r"a\tb", r"\x1b[2J\n\u009b\u202e")


@pytest.mark.parametrize(
    ("name", "text"), [("table", "a\n-\n"), ("csv", "a\n"), ("json", "[\n]\n"), ("jsonl", "")]
)
def test_a_result_without_rows_is_still_well_formed(bergy, name, text):
    assert bergy.text("sql", "SELECT 1 AS a WHERE false", "--format", name) == text


def test_many_rows_keep_their_order(bergy):
    text = bergy.text("sql", "FROM range(50000) r(i) ORDER BY i DESC", "--format", "json")
    assert [row["i"] for row in json.loads(text)] == list(range(49999, -1, -1))


def test_a_file_takes_its_format_from_its_extension(bergy):
    for name in ("out.csv", "out.parquet", "out.arrow"):
        assert bergy.text("sql", "SELECT 1 AS a", "-o", name) == ""
    assert (bergy.folder / "out.csv").read_text() == "a\n1\n"
    assert pq.read_table(bergy.folder / "out.parquet").to_pylist() == [{"a": 1}]
    assert pa.ipc.open_file(bergy.folder / "out.arrow").read_all().to_pylist() == [{"a": 1}]


@pytest.mark.parametrize("name", FORMATS)
def test_a_failure_leaves_no_partial_file(bergy, name):
    earlier = bergy.folder / "earlier"
    earlier.write_text("precious")
    assert "late" in bergy.error("sql", FAILS_LATE, "--format", name, "-o", "earlier")
    assert "late" in bergy.error("sql", FAILS_LATE, "--format", name, "-o", "new")
    assert list(bergy.folder.iterdir()) == [earlier]
    assert earlier.read_text() == "precious"


def test_a_failed_parquet_stream_does_not_pass_for_a_whole_file(bergy):
    output, _ = bergy.run("sql", FAILS_LATE, "--format", "parquet", code=1)
    with pytest.raises(pa.ArrowInvalid):
        pq.read_table(pa.BufferReader(output))


def test_a_replaced_file_keeps_its_permissions_and_the_links_to_it(bergy):
    private = bergy.folder / "private"
    private.touch(mode=0o600)
    (bergy.folder / "link").symlink_to(private)
    bergy.run("sql", "SELECT 1 AS a", "--format", "csv", "-o", "link")
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("a\n1\n", 0o600)


def test_an_output_that_cannot_be_opened_fails_before_any_statement(bergy):
    assert "'missing/out'" in bergy.error("sql", "CREATE TABLE t (id INT)", "-o", "missing/out")
    assert list(bergy.folder.iterdir()) == []


def test_a_full_disk_is_an_error(bergy):
    assert "No space left" in bergy.error("sql", "SELECT 1", "-o", "/dev/full")


def test_a_binary_format_takes_one_result(bergy):
    assert "one result" in bergy.error("sql", "SELECT 1; SELECT 2", "-o", "out.parquet", code=2)
    assert list(bergy.folder.iterdir()) == []


def test_a_binary_format_is_not_shown_on_a_terminal(bergy):
    ours, theirs = pty.openpty()
    process = bergy.start("sql", "SELECT 1", "--format", "parquet", stdout=theirs)
    assert "terminal" in process.stderr.read()
    assert process.wait() == 2
    os.close(ours)
    os.close(theirs)


FORMULAS = """
    SELECT * FROM (VALUES ('=1+1'), ('+82 2'), ('-x'), ('@a'), (' =A1'), (chr(9) || 'a'), ('＝1'),
      ('a;=1'), ('=a,"b"'), ('a=1'), (''), (NULL)) v("=name"),
      (SELECT -1 AS whole, -1.5 AS exact, -1e3 AS real)"""


def test_csv_can_keep_text_from_being_run_by_a_spreadsheet(bergy):
    heading, *rows = bergy.text(
        "sql", FORMULAS, "--format", "csv", "--escape-formulas"
    ).splitlines()
    assert heading == "'=name,whole,exact,real"
    assert [row.removesuffix(",-1,-1.5,-1000.0") for row in rows] == [
        *("'=1+1", "'+82 2", "'-x", "'@a", "' =A1", '"\'\ta"', "'＝1"),
        *('"a;=1"', '"\'=a,""b"""', "a=1", '""', ""),
    ]
    assert "'" not in bergy.text("sql", FORMULAS, "--format", "csv")


def test_formulas_are_escaped_only_in_csv(bergy):
    bergy.run("--escape-formulas", "sql", "SELECT '=1' AS a", "-o", "out.csv")
    assert (bergy.folder / "out.csv").read_text() == "a\n'=1\n"
    assert "--format csv" in bergy.error("sql", "SELECT 1", "--escape-formulas", code=2)
