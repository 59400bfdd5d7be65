"""Tables with long histories: making one commit by commit, and opening one."""

import itertools
import json
import random
import shutil
import uuid
from functools import partial
from pathlib import Path

from datasets import ORDER_COLUMNS, create_orders
from harness import Dataset, Facts, Harness, local_path
from peers import Work, pyiceberg_catalog, time_peer
from report import BenchError, Cost, Result, expect

TABLE_NUMBERS = itertools.count()
# PyIceberg slows as the history grows, so stopping early is in its favour.
PYICEBERG_SHARE = 5


def run_appends(harness: Harness) -> None:
    commits, report = harness.scaled(1000), harness.report
    report.heading(f"appends: {commits:,} commits of one file each, with the history kept")
    harness.bergy.sql("CREATE NAMESPACE appended")
    library = harness.measure("the library", partial(append, harness, commits), 3, warmups=0)
    sql = harness.measure("one-row INSERTs", partial(insert, harness, commits), 3, warmups=0)
    if harness.peers:
        kinds = [measure_java(harness, commits, fast) for fast in (False, True)]
        java = min(kinds, key=lambda result: result.seconds)
        report.faster(library, java, 10)
        report.faster(sql, java, 5)
        few = max(1, commits // PYICEBERG_SHARE)
        arguments = (harness.warehouse, create(harness), few)
        [(found, cost)] = time_peer(harness, by_pyiceberg, *arguments, runs=1, warmups=0)
        expect("PyIceberg's snapshots", found, few)
        report.result(f"PyIceberg, the first {few} only", [cost])
    shutil.rmtree(harness.warehouse / "appended")


def create(harness: Harness) -> str:
    name = f"appended.t{next(TABLE_NUMBERS)}"
    harness.bergy.sql(f"CREATE TABLE {name} ({ORDER_COLUMNS})")
    return name


def check(harness: Harness, table: str, commits: int) -> None:
    expect("snapshots", len(harness.bergy.sql(f"SELECT 1 FROM {table}.snapshots")), commits)
    [plan], _ = harness.bergy.run("plan", table, "--summary")
    expect("files", plan["files"], commits)


def append(harness: Harness, commits: int) -> Cost:
    table = create(harness)
    [(_, cost)] = harness.bergy.in_library("append", table, commits)
    check(harness, table, commits)
    return cost


def insert(harness: Harness, commits: int) -> Cost:
    table, script = create(harness), harness.scratch / "inserts.sql"
    rest = "'2026-09-24 10:00:00', 7, 2, 9.5, 'open', 'ref-1'"
    script.write_text("".join(f"INSERT INTO {table} VALUES ({i}, {rest});" for i in range(commits)))
    _, cost = harness.bergy.run("sql", "-f", script)
    check(harness, table, commits)
    return cost


def by_pyiceberg(warehouse: str, name: str, commits: int) -> Work:
    """Metadata only, like the others."""
    from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
    from pyiceberg.typedef import Record

    table = pyiceberg_catalog(warehouse).load_table(name)

    def append_all() -> int:
        for _ in range(commits):
            file = DataFile.from_args(
                content=DataFileContent.DATA,
                file_path=f"{table.location()}/data/{uuid.uuid4()}.parquet",
                file_format=FileFormat.PARQUET,
                partition=Record(),
                record_count=1,
                file_size_in_bytes=1000,
            )
            file.spec_id = 0
            with table.transaction() as change, change.update_snapshot().fast_append() as append:
                append.append_data_file(file)
        return len(table.snapshots())

    return append_all


def measure_java(harness: Harness, commits: int, fast: bool) -> Result:
    spark = harness.spark
    model = spark.table(create(harness))

    def append_all() -> Cost:
        folder = str(harness.warehouse / f"appended/java-{next(TABLE_NUMBERS)}")
        found, cost = spark.timed(
            lambda: spark.classes.History.append(model, folder, commits, fast)
        )
        expect("Java's snapshots", found, commits)
        shutil.rmtree(folder)
        return cost

    return harness.measure(f"Java, {'fast' if fast else 'merging'} appends", append_all, runs=3)


def generate_aged(harness: Harness) -> Facts:
    """Spark's one snapshot, repeated under new ids and names. Committing each would take hours."""
    count, chance = harness.scaled(50_000), random.Random(1)
    create_orders(harness, "aged.orders", rows=100, files=1)
    current = harness.spark.table("aged.orders").operations().current()
    path = Path(local_path(current.metadataFileLocation()))
    table = json.loads(path.read_text())
    [last] = table["snapshots"]
    folder = last["manifest-list"].rpartition("/")[0]
    ids = [chance.getrandbits(63) for _ in range(count - 1)] + [last["snapshot-id"]]
    snapshots = [
        last
        | {
            "sequence-number": number + 1,
            "snapshot-id": snapshot,
            "timestamp-ms": last["timestamp-ms"] - 1000 * (count - 1 - number),
            "manifest-list": f"{folder}/snap-{snapshot}-1-{uuid.uuid4()}.avro",
        }
        | ({"parent-snapshot-id": ids[number - 1]} if number else {})
        for number, snapshot in enumerate(ids)
    ]
    snapshots[-1]["manifest-list"] = last["manifest-list"]
    log = [{key: each[key] for key in ("timestamp-ms", "snapshot-id")} for each in snapshots]
    table |= {"snapshots": snapshots, "snapshot-log": log, "last-sequence-number": count}
    path.write_text(json.dumps(table, separators=(",", ":")))
    return {"snapshots": count, "metadata": str(path)}


AGED = Dataset("aged", 1, generate_aged)


def run_open(harness: Harness) -> None:
    facts, report = harness.restore(AGED), harness.report
    report.heading(f"open: a table with {facts['snapshots']:,} snapshots")

    def by_bergy() -> Cost:
        [(found, cost)] = harness.bergy.in_library("open", "aged.orders")
        expect("Bergy's snapshots", found, facts["snapshots"])
        return cost

    def by_java() -> Cost:
        found, cost = spark.timed(lambda: spark.classes.History.open(facts["metadata"]))
        expect("Java's snapshots", found, facts["snapshots"])
        return cost

    def by_new_jvm() -> Cost:
        """With the smallest heap that will do, so that garbage does not count."""
        for megabytes in range(32, 1 << 16, 32):
            command = spark.java("bench.History", "-XX:+UseSerialGC", f"-Xmx{megabytes}m")
            try:
                [row], cost = harness.bergy.program(*command, facts["metadata"])
                break
            except BenchError as error:
                if "OutOfMemoryError" not in str(error):
                    raise
        expect("Java's snapshots", row["found"], facts["snapshots"])
        return cost

    ours = harness.measure("the library", by_bergy, runs=11)
    if harness.peers:
        spark = harness.spark
        report.faster(ours, harness.measure("Java", by_java, runs=7, warmups=5), 10)
        report.smaller(ours, harness.measure("Java in a new JVM", by_new_jvm, 1, warmups=0), 3)
