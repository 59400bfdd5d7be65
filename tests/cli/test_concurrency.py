import itertools

from support.command import PATIENCE_SECONDS
from support.rows import column


def test_eight_processes_make_160_appends_to_one_table(bergy):
    bergy.sql("CREATE TABLE t (id INT)")
    scripts = [
        "".join(f"INSERT INTO t VALUES ({id});" for id in range(writer, 160, 8))
        for writer in range(8)
    ]
    for process in [bergy.start("sql", script) for script in scripts]:
        _, errors = process.communicate(timeout=PATIENCE_SECONDS)
        assert process.returncode == 0, errors

    assert column(bergy.scan("t"), "id") == list(range(160))
    history = bergy.rows("history", "t")
    assert [row["total_records"] for row in history] == list(range(1, 161))
    assert all(b["parent_id"] == a["snapshot_id"] for a, b in itertools.pairwise(history))
    assert len(list(bergy.warehouse.rglob("*.parquet"))) == 160


def test_processes_that_start_a_warehouse_together_all_succeed(bergy):
    for process in [bergy.start("sql", f"CREATE TABLE t{n} (id INT)") for n in range(8)]:
        _, errors = process.communicate(timeout=PATIENCE_SECONDS)
        assert process.returncode == 0, errors
    assert len(bergy.rows("ls", "default")) == 8


def test_a_conflict_exits_with_3_and_keeps_the_rivals_rows(bergy):
    bergy.sql("CREATE TABLE t AS SELECT 1 AS id")
    process = bergy.start("sql", bufsize=1)
    print("BEGIN; INSERT OVERWRITE t SELECT id + 10 FROM t; SELECT 'ready';", file=process.stdin)
    process.stdout.readline()
    bergy.sql("INSERT INTO t VALUES (2)")
    _, errors = process.communicate("COMMIT", timeout=PATIENCE_SECONDS)
    assert process.returncode == 3, errors
    assert column(bergy.scan("t"), "id") == [1, 2]
