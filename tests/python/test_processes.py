"""Threads, signals and other processes."""

import contextlib
import dataclasses
import mmap
import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest

import bergy
from support.command import PATIENCE_SECONDS
from support.frames import data_files, ids, run_python


def test_python_runs_while_a_call_waits():
    """The query can end only if another thread of this process writes its rows."""
    os.mkfifo("rows.csv")
    output = run_python("""
        import threading, bergy
        def write():
            with open("rows.csv", "w") as pipe:
                pipe.writelines(f"{n}\\n" for n in range(100_000))
        threading.Thread(target=write).start()
        query = "SELECT count(*) AS n FROM read_csv('rows.csv', header = false)"
        print(bergy.connect().sql(query).to_pylist())
    """)
    assert output == "[{'n': 100000}]\n"


def test_python_runs_while_polars_waits_for_a_scan(catalog):
    """Polars asks with the GIL held, and the table's storage is a thread of the same process."""
    table = catalog.create_table("t", {"id": "long"})
    (file,) = table.write_files({"id": [1]})
    encoded = file.encoded.replace(file.path, "s3://bucket/gone.parquet")
    table.commit_files([dataclasses.replace(file, encoded=encoded)])
    output = run_python("""
        import http.server, os, threading, bergy, polars as pl
        from concurrent.futures import ThreadPoolExecutor

        class Empty(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_error(404)

            def log_message(self, *_):
                pass

        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        server = http.server.HTTPServer(("127.0.0.1", 0), Empty)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        storage = {
            "s3.endpoint": f"http://127.0.0.1:{server.server_port}",
            "s3.path-style-access": True,
            "s3.region": "us-east-1",
            "s3.access-key-id": "dummy",
            "s3.secret-access-key": "dummy",
        }
        table = bergy.connect("warehouse", properties=storage).table("t")
        with ThreadPoolExecutor(1) as pool:
            print(pool.submit(pl.DataFrame, table).exception())
    """)
    assert "gone.parquet" in output
    assert "404" in output or "not exist" in output


def test_threads_share_a_table_and_a_catalog(catalog):
    table = catalog.create_table("t", {"id": "long"})

    def work(id):
        table.append({"id": [id]})
        return len(catalog.sql("FROM t WHERE id = ?", [id]))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [1] * 12
    assert ids(catalog.table("t")) == list(range(12))


def test_a_generator_runs_on_its_callers_thread_and_may_call_bergy(catalog, orders):
    database, caller = sqlite3.connect(":memory:"), threading.current_thread()

    def frames():
        for id in range(1, 4):
            assert threading.current_thread() is caller
            yield orders.scan(f"id = {database.execute('SELECT ?', [id]).fetchone()[0]}")

    assert ids(catalog.create_table("t", rows=frames())) == [1, 2, 3]
    database.close()


ENDLESS = {
    "query": "catalog.sql('SELECT max(hash(range)) FROM range(1e15::BIGINT)')",
    "insert": "catalog.sql('INSERT INTO t FROM range(1e15::BIGINT) WHERE range % 1e6 < 1')",
    "append": "table.append({'id': [1]} for _ in itertools.count())",
    "duckdb stream": "table.append(duckdb.sql('SELECT 1 AS id FROM range(1e15::BIGINT)'))",
}


MEMORY_LIMIT_BYTES = 1 << 30


def kill_if_it_swells(process):
    """Endless rows that are gathered, and not streamed, must not take the machine's memory."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        while process.returncode is None:
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            if pages * mmap.PAGESIZE > MEMORY_LIMIT_BYTES:
                process.kill()
            time.sleep(0.02)


@pytest.mark.parametrize("work", ENDLESS)
def test_ctrl_c_stops_a_call_and_the_connection_goes_on(catalog, tmp_path, work):
    catalog.create_table("t", {"id": "long"})
    program = f"""
        import itertools, os, threading, time, bergy, duckdb, pyarrow
        catalog = bergy.connect("warehouse", threads=1)
        table = catalog.table("t")
        catalog.sql("SELECT 1")

        def announce():
            while time.process_time() < began + 0.2:
                time.sleep(0.01)
            print("working", flush=True)

        began = time.process_time()
        threading.Thread(target=announce).start()
        try:
            {ENDLESS[work]}
        except KeyboardInterrupt:
            print(catalog.sql("INSERT INTO t VALUES (7); FROM t").to_pylist())
    """
    arguments = [sys.executable, "-c", textwrap.dedent(program)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        threading.Thread(target=kill_if_it_swells, args=[process], daemon=True).start()
        try:
            assert process.stdout.readline() == "working\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=PATIENCE_SECONDS)[0] == "[{'id': 7}]\n"
        finally:
            process.kill()
    assert (process.returncode, len(data_files(tmp_path))) == (0, 1)


def test_a_program_ends_cleanly_with_work_still_open(orders):
    output = run_python("""
        import threading, bergy, pyarrow as pa
        catalog = bergy.connect("warehouse")
        reader = pa.RecordBatchReader.from_stream(catalog.table("sales.orders"))
        reader.read_next_batch()
        tx = catalog.transaction()
        tx.table("sales.orders").truncate()
        endless = "SELECT max(hash(range)) FROM range(1e15::BIGINT)"
        threading.Thread(target=catalog.sql, args=[endless], daemon=True).start()
        print(len(catalog.sql("FROM sales.orders")))
    """)
    assert output == "6\n"
    orders.refresh()
    assert orders.scan().count() == 6


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_handles_cross_to_other_processes(orders, method):
    output = run_python(f"""
        import functools, multiprocessing, warnings, bergy
        warnings.simplefilter("ignore", DeprecationWarning)
        table = bergy.connect("warehouse").table("sales.orders")
        scan = table.scan()
        scan.count()
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            parts = pool.map(table.write_files, [{{"id": [7]}}, {{"id": [8]}}])
            table.commit_files(file for part in parts for file in part)
            print(pool.apply(scan.count), table.scan().count())
    """)
    assert output == "6 8\n"


def test_a_forked_child_uses_its_parents_handles(orders):
    output = run_python("""
        import os, sys, warnings, bergy
        warnings.simplefilter("ignore", DeprecationWarning)
        catalog = bergy.connect("warehouse")
        table = catalog.table("sales.orders")
        catalog.sql("FROM sales.orders")
        if os.fork() == 0:
            table.delete("id = 1")
            catalog.sql("DELETE FROM sales.orders WHERE id = 2")
            sys.exit()
        print(os.wait()[1], len(catalog.sql("FROM sales.orders")))
    """)
    assert output == "0 4\n"


def test_splits_of_a_pickled_scan_hold_each_row_once(orders):
    orders.update_properties({"write.delete.mode": "merge-on-read"})
    orders.delete("id = 3")
    scan = orders.scan("id > 1", "id")
    splits, portable = scan.split(1), pickle.dumps(scan)
    orders.truncate()

    elsewhere = pickle.loads(portable)
    parts = [elsewhere.read_split(split).to_arrow() for split in splits]
    assert (len(parts), sorted(pa.concat_tables(parts)["id"].to_pylist())) == (3, [2, 4, 5, 6])
    with pytest.raises(bergy.InvalidArgumentError, match="another table or snapshot"):
        orders.scan().read_split(splits[0])


def test_a_frozen_table_is_not_mistaken_for_its_successor(catalog, orders):
    portable = pickle.dumps(orders.frozen())
    catalog.drop_table("sales.orders")
    catalog.create_table("sales.orders", {"id": "long"})
    with pytest.raises(bergy.NotFoundError, match="dropped"):
        pickle.loads(portable)


def test_an_overwrite_by_files_conflicts_with_a_rival(orders, rival):
    files = orders.write_files({"id": [0]}, "id < 3")
    rival.table("sales.orders").append({"id": [-1]})
    with pytest.raises(bergy.ConflictError):
        orders.commit_files(files, "overwrite", "id < 3")
    orders.refresh()
    orders.commit_files(files, "overwrite", "id < 3")
    assert ids(orders) == [0, 3, 4, 5, 6]


def test_a_transaction_stays_in_its_process(catalog, orders):
    with catalog.transaction() as tx, pytest.raises(bergy.UnsupportedError, match="transaction"):
        pickle.dumps(tx.table("sales.orders"))
