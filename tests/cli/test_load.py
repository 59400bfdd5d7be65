"""`bergy load`: files, tables, modes and bad rows."""

import csv
import datetime
import decimal
import gzip
import json
import os
import pty
import signal
import threading

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

from support.command import PATIENCE_SECONDS
from support.proxy import Mock, Reply
from support.rows import plain_rows


def snapshots(bergy):
    return len(bergy.metadata("t").get("snapshots", []))


def test_files_of_any_format_make_one_commit(bergy, load):
    load.write("in/a.csv", "id,name\n1,a\n")
    load.write("in/deep/b.tsv.gz", gzip.compress(b"NAME\tID\nb\t2\n"))
    load.write("in/_SUCCESS", "done")
    load.write("in/.a.csv.crc", b"\0\1")
    load.write("c1.json", '[{"id": 3}]')
    load.write("c2.json", "")
    load.write("odd [1].csv", "id\n4\n")
    pyarrow.parquet.write_table(pa.table({"id": [5]}), bergy.folder / "e.parquet")
    files = ["in", "in/a.csv", "c?.json", "odd [1].csv", (bergy.folder / "e.parquet").as_uri(), "-"]
    output, said = bergy.run("load", "t", *files, stdin=b"id;name\n6;f\n")
    assert output == b""
    assert "Loaded 6 rows from 7 files into the new table t." in said
    assert load.rows() == [
        {"id": id, "name": name} for id, name in enumerate(["a", "b", None, None, None, "f"], 1)
    ]
    assert snapshots(bergy) == 1


def test_a_name_that_stands_for_no_file_fails_the_whole_load(bergy, load):
    load.write("a.csv", "id\n1\n")
    assert "no file 'b.csv'" in bergy.error("load", "t", "a.csv", "b.csv")
    assert "no file matches '**/*.tsv'" in bergy.error("load", "t", "a.csv", "**/*.tsv")
    assert bergy.rows("ls") == []


def test_a_table_is_not_loaded_as_loose_files(bergy, load):
    load("id\n1\n")
    assert "holds a table" in bergy.error("load", "u", "warehouse")


def test_a_named_pipe_is_read_once(bergy, load):
    pipe = bergy.folder / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_text, args=["id\n1\n"], daemon=True).start()
    bergy.run("load", "t", "pipe")
    assert load.column("id") == [1]


def test_a_url_is_downloaded_in_parts_and_shown_without_its_query(bergy, load):
    content = b"id\n1\n2\n3\n"

    def answer(request):
        if request.path == "/old":
            return Reply(302, headers={"location": "parts"})
        if request.path == "/whole":
            return Reply(body=content)
        if request.path not in ("/parts", "/changing"):
            return Reply(404)
        first = int(request.headers["range"].removeprefix("bytes=").split("-")[0])
        part = content[first : first + 4]
        span = f"bytes {first}-{first + len(part) - 1}/{len(content)}"
        version = first if request.path == "/changing" else 0
        return Reply(206, part, {"content-range": span, "etag": f'"{version}"'})

    with Mock(answer) as server:
        bergy.run("load", "t", f"{server.uri}/old", f"{server.uri}/whole?key=secret")
        assert "changed meanwhile" in bergy.error("load", "t", f"{server.uri}/changing")
        message = bergy.error("load", "t", f"{server.uri}/gone?key=secret")
    assert "/gone: the server answered 404" in message
    assert "secret" not in message
    assert load.column("id") == [1, 2, 3] * 2


def test_folders_give_the_columns_that_their_files_lack(bergy, load):
    rows = pa.table({"id": [1, 2, 3], "day": ["2026-01-02", "2026-01-03", None], "zip": ["01"] * 3})
    pyarrow.parquet.write_to_dataset(rows, bergy.folder / "export", partition_cols=["day", "zip"])
    bergy.run("load", "t", "export")
    assert load.rows() == rows.to_pylist()
    assert load.types() == {"id": "long", "day": "date", "zip": "string"}
    # As after a shell has expanded a glob.
    bergy.run("load", "u", *sorted((bergy.folder / "export").glob("*/*/*.parquet")))
    assert bergy.scan("u") == rows.to_pylist()
    assert "A folder's name gives the column 'env'" in load.error("id\n4\n", name="env=a/in.csv")


TYPED = pa.table(
    {
        "id": pa.array([1, None], pa.int32()),
        "price": pa.array([decimal.Decimal("12.50"), None], pa.decimal128(9, 2)),
        "at": [datetime.datetime(2026, 3, 14, 1, 2, 3, 4), datetime.datetime(9999, 12, 31)],
        "tags": [["a", None], []],
        "point": [{"x": 1.5, "name": "007"}, None],
        "counts": pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int64())),
    }
)


def write_arrow(new_writer):
    def write(rows, path):
        with new_writer(path, rows.schema) as writer:
            writer.write_table(rows, max_chunksize=1)

    return write


WRITERS = {
    "parquet": pyarrow.parquet.write_table,
    "int96": lambda rows, path: pyarrow.parquet.write_table(
        rows, path, use_deprecated_int96_timestamps=True, store_schema=False
    ),
    "orc": pyarrow.orc.write_table,
    "arrow file": write_arrow(pa.ipc.new_file),
    "arrow stream": write_arrow(pa.ipc.new_stream),
}


@pytest.mark.parametrize("form", WRITERS)
def test_a_file_with_types_keeps_them(bergy, load, form):
    WRITERS[form](TYPED, str(bergy.folder / "data"))
    bergy.run("load", "t", "data")
    bergy.run("load", "t", "-", stdin=gzip.compress((bergy.folder / "data").read_bytes()))
    assert load.rows() == plain_rows(TYPED) * 2
    assert list(load.types().values())[:3] == ["int", "decimal(9, 2)", "timestamp"]


def test_avro_from_outside_iceberg(load):
    def counted(data):
        size = 2 * len(data)
        return bytes([size] if size < 128 else [size % 128 + 128, size // 128]) + data

    fields = [
        {"name": "id", "type": "long"},
        {"name": "name", "type": ["null", "string"]},
        {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    ]
    schema = json.dumps({"type": "record", "name": "r", "fields": fields}).encode()
    header = b"Obj\x01\x02" + counted(b"avro.schema") + counted(schema) + b"\0"
    records = b"\x02\x02" + counted(b"a") + b"\x02" + b"\x04\x00\x00"
    load(header + b"S" * 16 + b"\x04" + counted(records) + b"S" * 16, name="in.avro")
    assert [(row["id"], row["name"], row["at"][:23]) for row in load.rows()] == [
        (1, "a", "1970-01-01T00:00:00.001"),
        (2, None, "1970-01-01T00:00:00"),
    ]


@pytest.mark.parametrize("form", ["parquet", "orc"])
def test_nanoseconds_are_not_dropped_unasked(bergy, form):
    WRITERS[form](pa.table({"at": pa.array([0, 1001], pa.timestamp("ns"))}), bergy.folder / "data")
    message = bergy.error("load", "t", "data")
    assert "data, row 2, column 'at'" in message
    assert "--truncate-nanos" in message
    bergy.run("load", "t", "data", "--truncate-nanos")
    bergy.run("load", "u", "data", "--table-property", "format-version=3")
    assert bergy.scan("t")[1] == {"at": "1970-01-01T00:00:00.000001"}
    assert bergy.scan("u")[1] == {"at": "1970-01-01T00:00:00.000001001"}


def test_a_typed_value_that_does_not_fit_is_a_bad_row(bergy, load):
    bergy.sql("CREATE TABLE t (n INT, name STRING)")
    rows = pa.table({" N ": [1, 2**40, 3, -(2**40)], "name": list("abcd")})
    pyarrow.parquet.write_table(rows, bergy.folder / "data")
    assert "data, row 2, column 'n'" in bergy.error("load", "t", "data")
    bergy.run("load", "t", "data", "--rejects", "bad.jsonl")
    assert load.column("name") == ["a", "c"]
    lines = (bergy.folder / "bad.jsonl").read_text().splitlines()
    assert [json.loads(line)["line"] for line in lines] == [2, 4]


def test_a_typed_column_that_cannot_fit_is_not_rejected_row_by_row(bergy, load):
    bergy.sql("CREATE TABLE t (n INT)")
    pyarrow.parquet.write_table(pa.table({"n": ["1", None]}), bergy.folder / "data")
    message = bergy.error("load", "t", "data", "--rejects", "bad.csv")
    assert "data: column 'n' is of type int and cannot take string" in message
    assert load.rows() == []


def test_typed_times_without_a_zone_are_said_to_be_read_as_utc(bergy, load):
    bergy.sql("CREATE TABLE t (at TIMESTAMPTZ)")
    rows = pa.table({"at": pa.array([0], pa.timestamp("us"))})
    pyarrow.parquet.write_table(rows, bergy.folder / "data")
    assert "'at': times without a zone were read as UTC" in bergy.run("load", "t", "data")[1]
    assert load.column("at") == ["1970-01-01T00:00:00+00:00"]


def test_struct_fields_of_a_typed_file_are_matched_as_columns_are(bergy, load):
    bergy.sql("CREATE TABLE t (l ARRAY<STRUCT<unit_price: INT>>, m MAP<STRING, STRUCT<a: INT>>)")
    entries = pa.map_(pa.string(), pa.struct({" A": pa.int32()}))
    rows = {"l": [[{"more": "x", "Unit Price": 1}]], "m": pa.array([[("k", {" A": 2})]], entries)}
    pyarrow.parquet.write_table(pa.table(rows), bergy.folder / "data")
    assert "'l.element.more', which the table lacks" in bergy.error("load", "t", "data")
    bergy.run("load", "t", "data", "--ignore-extra")
    bergy.run("load", "t", "data", "--evolve")
    assert load.rows() == [
        {"l": [{"unit_price": 1, "more": more}], "m": {"k": {"a": 2}}} for more in (None, "x")
    ]


def test_padded_text_survives_csv(bergy):
    bergy.sql("CREATE TABLE a AS SELECT ' x' AS s, 'y' || chr(9) AS t, 1 AS n")
    bergy.run("load", "b", "-", stdin=bergy.run("scan", "a", "--format", "csv")[0])
    assert bergy.scan("b") == [{"s": " x", "t": "y\t", "n": 1}]


def test_columns_are_matched_by_name(bergy, load):
    bergy.sql(
        'CREATE TABLE t (id INT, ordered_on DATE, "größe" STRING, zip STRING, paid BOOLEAN, '
        "state STRING DEFAULT 'new') TBLPROPERTIES ('format-version' = '3')"
    )
    said = load(" ZIP ,GRÖßE,Ordered On,Paid,Id\n1.50,M,20260314,Y,7.0\n")
    load('{"id": "8", "state": null}\n{"id": 9}\n', name="in.jsonl")
    assert [list(row.values()) for row in load.rows()] == [
        [7, "2026-03-14", "M", "1.50", True, "new"],
        [8, None, None, None, None, None],
        [9, None, None, None, None, "new"],
    ]
    assert "lacks the column 'state'" in said


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        ("INT", "2147483648", "out of range"),
        ("BIGINT", "1.5", "not a whole number"),
        ("BIGINT", "007", "leading zero"),
        ("BIGINT", "1.23457E+15", "lost its last digits"),
        ("FLOAT", "16777217", "rounded"),
        ("DOUBLE", "9007199254740993", "rounded"),
        ("DOUBLE", "1e999", "out of range"),
        ("DECIMAL(5, 2)", "1.005", "rounded"),
        ("DECIMAL(5, 2)", "1000", "out of range"),
        ("DATE", "2026-03-14 10:30", "time of day"),
        ("DATE", "46095", "serial number"),
        ("TIMESTAMP", "2026-03-14 10:30+02:00", "offset"),
        ("BOOLEAN", "2", "true or false"),
        ("UUID", "123", "not of that type"),
        ("STRING NOT NULL", "", "required"),
    ],
)
def test_a_value_is_not_changed_to_fit_its_column(bergy, load, kind, value, cause):
    bergy.sql(f"CREATE TABLE t (id INT, v {kind})")
    message = load.error(f"id,v\n1,{value}\n")
    assert "in.csv, line 2, column 'v'" in message
    assert cause in message
    assert snapshots(bergy) == 0


def test_a_declared_type_is_used_and_allows_its_rounding(load):
    options = ["--type", "Total=decimal(9,2)", "--type", "n=int", "--type", "x=float"]
    load("total,n,x\n1.5,007,16777217\n", *options)
    assert load.rows() == [{"total": "1.50", "n": 7, "x": 16777216.0}]
    assert "is int in the table" in load.error("n\n1\n", "--type", "n=string")


def test_a_time_that_a_zone_skips_or_repeats_is_a_bad_row(load):
    for time, cause in [("2026-03-29 02:30", "never came"), ("2026-10-25 02:30", "came twice")]:
        assert cause in load.error(f"id,at\n1,{time}\n", "--timezone", "Europe/Paris")


@pytest.mark.parametrize("form", ["csv", "jsonl", "json", "parquet", "arrow"])
def test_what_scan_writes_load_reads(bergy, form):
    bergy.sql(
        "CREATE TABLE a (s STRING, f FLOAT, d DECIMAL(20, 3), t TIME, z TIMESTAMPTZ, u UUID, "
        "b BINARY, l ARRAY<DATE>, m MAP<INT, STRING>, r STRUCT<x: DOUBLE, y: ARRAY<INT>>);"
        "CREATE TABLE b AS FROM a;"
        "INSERT INTO a VALUES ('', 0.1, 1.234, '01:02:03.5', '2026-01-02 03:04:05+02', uuid(), "
        "'\\xff'::BLOB, ['2026-01-02'], MAP {1: 'a,\"b'}, {x: 'NaN', y: [1, NULL]}),"
        "('NULL', '-inf', NULL, NULL, NULL, NULL, NULL, [], NULL, NULL)"
    )
    bergy.run("load", "b", "-", stdin=bergy.run("scan", "a", "--format", form)[0])
    assert bergy.scan("b") == bergy.scan("a")


def test_a_new_column_needs_a_decision(bergy, load):
    load('{"id": 1, "o": {"a": 1}}', name="in.json")
    wider = '{"id": 2, "o": {"a": 2, "b": "x"}, "extra": "2026-01-02"}'
    message = load.error(wider, name="in.json")
    assert all(word in message for word in ["'extra'", "--evolve", "--ignore-extra"])
    assert "'o.b'" in load.error('{"o": {"b": "x"}}', name="in.json")
    load(wider, "--ignore-extra", name="in.json")
    assert "adding extra" in load(wider, "--evolve", name="in.json")
    assert load.rows() == [
        {"id": 1, "o": {"a": 1, "b": None}, "extra": None},
        {"id": 2, "o": {"a": 2, "b": None}, "extra": None},
        json.loads(wider),
    ]


def test_a_failed_load_adds_no_column(bergy, load):
    load("id\n1\n")
    before = bergy.metadata_file("t")
    load.error("id,more\n2,a\nx,b\n", "--evolve")
    assert bergy.metadata_file("t") == before


def test_overwrite_replaces_every_row_but_not_with_a_failed_export(load):
    load("id,v\n1,a\n2,b\n")
    load("id,v\n3,c\n", "--mode", "overwrite")
    assert "is empty" in load.error("", "--mode", "overwrite")
    assert "every row is bad" in load.error("id,v\nx,c\n", "--mode=overwrite", "--rejects=bad.csv")
    assert load.column("id") == [3]


def test_upsert_creates_then_updates_the_columns_given(bergy, load):
    upsert = ["--mode", "upsert"]
    assert "more than one row" in load.error("id,a\n1,x\n1,y\n", *upsert, "--key", "id")
    load("id,a,b\n1,x,p\n2,y,q\n", *upsert, "--key", "ID")
    assert "updating 1 row" in load("a,id,c\nz,2,5\nw,3,6\n", *upsert, "--evolve")
    assert "line 2, column 'id'" in load.error("id,a\n,v\n", *upsert)
    assert [list(row.values()) for row in bergy.sql("FROM t ORDER BY id")] == [
        [1, "x", "p", None],
        [2, "z", "q", 5],
        [3, "w", None, 6],
    ]
    assert snapshots(bergy) == 2


def test_partitioning_is_set_once_and_checked_later(bergy, load):
    content = "id,Ordered At\n1,2026-01-01 10:00\n2,2026-01-02 10:00\n"
    by = ["--partition-by", "day(ordered_at), bucket(1, id)"]
    assert "line 4, column 'Ordered At'" in load.error(content + "3,soon\n", *by)
    load(content, *by)
    load(content, *by)
    assert len(bergy.rows("plan", "t")) == 4
    assert "not partitioned by id" in load.error(content, "--partition-by", "id")


def test_a_dry_run_shows_what_was_detected_and_writes_nothing(bergy, load):
    load.write("in.csv", "Report\n\nid;total\n1;2,5\n".encode("utf-16"))
    assert [list(row.values()) for row in bergy.rows("load", "t", "in.csv", "--dry-run")] == [
        ["file", "in.csv", "CSV, UTF-16LE, separated by ';', header on line 3"],
        ["column", "id", "long"],
        ["column", "total", "double"],
        ["rows", "good", "1"],
        ["rows", "bad", "0"],
    ]
    assert "day" in bergy.error("load", "t", "in.csv", "--dry-run", "--partition-by", "day(id)")
    assert not bergy.warehouse.exists()


def test_rejects_collects_each_bad_row_once_and_in_order(bergy, load):
    bergy.sql("CREATE TABLE t (id INT, note STRING)")
    good = '1,"two\nlines"\n' * 50_000
    content = f'id,note\n=1+1,a\n{good}2\n{good}3,"a"b\n4,end\n'
    said = load(content, "--rejects", "bad.csv", "--memory", "64MB")
    assert "Loaded 100001 rows into t. Rejected 3 rows" in said
    with (bergy.folder / "bad.csv").open() as file:
        assert [(row["line"], row["column"], row["row"]) for row in csv.DictReader(file)] == [
            ("2", "id", "'=1+1,a"),
            ("100003", "note", "2"),
            ("200004", "", '3,"a"b'),
        ]
    assert "one of the files" in load(content, "--rejects", "in.csv", code=2)
    assert "cannot write" in load.error(content, "--rejects", "missing/bad.csv")
    assert snapshots(bergy) == 1


@pytest.mark.parametrize(
    "options",
    [
        ["--mode", "merge"],
        ["--mode", "upsert"],
        ["--key", "id"],
        ["--encoding", "klingon"],
        ["--timezone", "Mars/Olympus"],
        ["--type", "id=huge"],
        ["--delimiter", "ab"],
        ["--evolve", "--ignore-extra"],
    ],
)
def test_wrong_options_are_wrong_usage(load, options):
    message = load("id\n1\n", *options, code=2)
    assert options[-1].removeprefix("id=") in message or options[0] in message


def test_progress_shows_on_a_terminal_only(bergy, load):
    assert load("id\n1\n") == "Loaded 1 row into the new table t.\n"
    ours, theirs = pty.openpty()
    assert bergy.start("load", "t", "in.csv", stderr=theirs).wait(PATIENCE_SECONDS) == 0
    assert "t: loading [#########################] 100%" in os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)


def test_ctrl_c_stops_a_load_that_waits_for_input(bergy):
    process = bergy.start("load", "t", "-")
    # More than a pipe holds, so the command is reading by the time that this returns.
    process.stdin.write("id\n" + "1\n" * 200_000)
    process.stdin.flush()
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE_SECONDS) == 1
    assert bergy.rows("ls") == []
