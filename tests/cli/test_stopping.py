import signal
import time

import pytest

from support.command import PATIENCE_SECONDS

ENDLESS = "SELECT i AS id FROM range(1e15::BIGINT) r(i)"


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_stops(process, number=signal.SIGINT):
    process.send_signal(number)
    assert process.wait(PATIENCE_SECONDS) == 1
    assert "cancelled" in process.stderr.read()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_stopped_insert_commits_nothing_and_leaves_no_file(bergy, number):
    bergy.create("t", {"id": "long"}, properties={"write.target-file-size-bytes": 100_000})
    before = bergy.metadata_file("t")
    process = bergy.start("sql", f"INSERT INTO t {ENDLESS}", "--memory", "128MB")
    wait_for(lambda: any(bergy.warehouse.rglob("*.parquet")))
    assert_stops(process, number)
    assert bergy.metadata_file("t") == before
    assert list(bergy.warehouse.rglob("*.parquet")) == []


def test_a_killed_insert_leaves_the_table_usable(bergy):
    bergy.create("t", {"id": "long"}, properties={"write.target-file-size-bytes": 100_000})
    process = bergy.start("sql", f"INSERT INTO t {ENDLESS}", "--memory", "128MB")
    wait_for(lambda: any(bergy.warehouse.rglob("*.parquet")))
    process.kill()
    assert bergy.sql("INSERT INTO t VALUES (7); FROM t") == [{"id": 7}]


def test_ctrl_c_stops_a_query_that_has_given_no_row(bergy):
    query = f"SELECT 1; SELECT max(hash(id)) FROM ({ENDLESS}); CREATE TABLE t (id INT)"
    process = bergy.start("sql", query)
    process.stdout.readline()
    assert_stops(process)
    assert not bergy.warehouse.exists()


def test_ctrl_c_while_waiting_for_input_drops_the_unfinished_statement(bergy):
    process = bergy.start("sql", bufsize=1)
    print("SELECT 1; CREATE TABLE t (id INT)", file=process.stdin)
    process.stdout.readline()
    assert_stops(process)
    assert not bergy.warehouse.exists()


def test_ctrl_c_stops_output_that_nobody_is_reading(bergy):
    process = bergy.start("sql", ENDLESS)
    process.stdout.readline()
    assert_stops(process)


def test_ctrl_c_leaves_no_partial_output_file(bergy):
    process = bergy.start("sql", ENDLESS, "-o", "out.csv")
    wait_for(lambda: any(path.stat().st_size for path in bergy.folder.iterdir()))
    assert_stops(process)
    assert list(bergy.folder.iterdir()) == []


@pytest.mark.parametrize("name", ["table", "csv", "json", "jsonl", "parquet", "arrow"])
def test_rows_stream_until_the_pipe_closes_and_then_end_quietly(bergy, name):
    process = bergy.start("sql", ENDLESS, "--format", name, encoding=None)
    assert len(process.stdout.read(100_000)) == 100_000
    process.stdout.close()
    assert process.wait(PATIENCE_SECONDS) == -signal.SIGPIPE
    assert process.stderr.read() == b""
