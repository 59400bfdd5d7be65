"""Planning, scanning and committing in S3 that is 20 ms away."""

import json
import time
from collections.abc import Callable
from typing import Any

from datasets import WANTED_ID, orders
from harness import Harness
from report import Cost, Result, expect
from support.minio import BUCKET, start_minio
from support.spark import jdbc_catalog
from support.stores import Relay

LATENCY_SECONDS = 0.02
TABLE = "far.orders"
APPENDS, FILES_PER_APPEND = 20, 10
INSERT = f"INSERT INTO s3.{TABLE} (id) VALUES (-1)"


def run(harness: Harness) -> None:
    folder = harness.scratch / "minio"
    folder.mkdir()
    with start_minio(folder) as minio, Relay(minio.endpoint) as relay:
        rows = create_table(harness, minio.properties | {"s3.endpoint": relay.uri})
        relay.when(lambda _: True, delayed)
        files = APPENDS * FILES_PER_APPEND
        harness.report.heading(f"s3: {rows:,} rows in {files} files and {APPENDS} manifests")

        done: list[str] = []

        def measure(name: str, work: Callable[[], Cost], warmups: int) -> tuple[Result, int]:
            def counted() -> Cost:
                done.append(name)
                relay.requests.clear()
                return work()

            return harness.measure(name, counted, runs=5, warmups=warmups), len(relay.requests)

        for name, (by_bergy, by_java) in cases(harness, rows).items():
            ours, our_requests = measure(name, by_bergy, 1)
            if harness.peers:
                theirs, their_requests = measure(f"Java, {name}", by_java, 3)
                harness.report.faster(ours, theirs, 2)
                harness.report.no_more(
                    f"{name}: {our_requests} requests", our_requests, their_requests
                )
        [row] = harness.spark.sql(f"SELECT count(*) AS found FROM s3.{TABLE} WHERE id = -1")
        expect("rows inserted", row["found"], sum(name.endswith("commit") for name in done))


def delayed[Request, Reply](request: Request, usual: Callable[[Request], Reply]) -> Reply:
    time.sleep(LATENCY_SECONDS)
    return usual(request)


def create_table(harness: Harness, storage: dict[str, str]) -> int:
    """In the catalog `s3` of both engines. Gives the number of rows."""
    shared = storage | {"warehouse": f"s3://{BUCKET}/bench"}
    ours = shared | {"uri": f"sqlite:{harness.warehouse}/catalog.db"}
    (harness.warehouse / ".bergy.yaml").write_text(json.dumps({"catalog": {"s3": ours}}))
    harness.bergy.program("bergy", "--catalog", "s3", "sql", "CREATE NAMESPACE far")
    spark = harness.spark
    theirs = jdbc_catalog(harness.warehouse) | shared
    theirs |= {"io-impl": "org.apache.iceberg.aws.s3.S3FileIO", "cache-enabled": "false"}
    spark.add_catalog("s3", theirs)

    step = harness.scaled(100_000)
    for first in range(0, APPENDS * step, step):
        query = orders(f"range({first}, {first + step}, 1, {FILES_PER_APPEND})", APPENDS * step)
        start = f"INSERT INTO s3.{TABLE}" if first else f"CREATE TABLE s3.{TABLE} USING iceberg AS"
        spark.sql(f"{start} {query}")
    return APPENDS * step


def cases(harness: Harness, rows: int) -> dict[str, tuple[Callable[[], Cost], Callable[[], Cost]]]:
    """Each loads the table first."""
    spark = harness.spark

    def bergy(*arguments: str) -> tuple[list[dict[str, Any]], Cost]:
        return harness.bergy.program("bergy", "--catalog", "s3", "--format", "jsonl", *arguments)

    def plan_by_java() -> list[str]:
        return list(spark.classes.WideTable.plan(spark.table(f"s3.{TABLE}"), WANTED_ID))

    planned = plan_by_java()

    def plan() -> Cost:
        found, cost = bergy("plan", TABLE, "--where", f"id = {WANTED_ID}")
        expect("Bergy's plan", [row["file_path"] for row in found], planned)
        return cost

    def scan() -> Cost:
        [found], cost = harness.bergy.program("bench_scan", "s3", TABLE, "main")
        expect("Bergy's scan", found, {"row_count": rows, "ids": rows * (rows - 1) // 2})
        return cost

    def scan_by_spark() -> None:
        spark.session.table(f"s3.{TABLE}").write.format("noop").mode("overwrite").save()

    return {
        "plan": (plan, lambda: spark.timed(plan_by_java)[1]),
        "scan": (scan, lambda: spark.timed(scan_by_spark)[1]),
        "commit": (lambda: bergy("sql", INSERT)[1], lambda: spark.timed_sql(INSERT)[1]),
    }
