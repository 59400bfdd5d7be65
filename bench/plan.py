"""Planning a scan of a million files, and appending one more."""

import http.client
import json
import time
from dataclasses import replace

from datasets import WANTED_ID, WIDE
from engines import CORES
from harness import Facts, Harness, local_path
from peers import Work, pyiceberg_catalog, time_peer
from report import MB, Cost, Result, expect
from serve import bergy_server, peak_of

TABLE = "wide.events"
ROWS_PER_FILE = 1000


def run(harness: Harness) -> None:
    facts = harness.restore(WIDE)
    report = harness.report
    report.heading(f"plan: {facts['files']:,} files in {facts['manifests']} manifests")
    ours = harness.measure("bergy plan", lambda: plan_with_bergy(harness, facts), runs=7)
    report.fits(ours, 200 * MB)
    report.no_slower(ours, measure_inflating(harness, facts), 1.6)
    again = [replan_open_table(harness, facts), replan_on_server(harness, facts)]
    for result in again:
        report.fits(result, 200 * MB)
    if harness.peers:
        java = harness.measure("Java", lambda: plan_with_java(harness, facts), runs=5, warmups=3)
        report.faster(ours, java, 6)
        for result in again:
            report.faster(result, java, 100)
        [(found, cost)] = time_peer(harness, by_pyiceberg, harness.warehouse, runs=1, warmups=0)
        expect("PyIceberg's plan", found, facts["planned"])
        report.result("PyIceberg", [cost])

    baseline = measure_append(harness, "append to an empty table", "wide.empty", 0)
    append = measure_append(harness, "append one file", TABLE, facts["files"])
    report.no_slower(append, baseline, 1.5)


def plan_with_bergy(harness: Harness, facts: Facts) -> Cost:
    rows, cost = harness.bergy.run("plan", TABLE, "--where", f"id = {WANTED_ID}")
    expect("Bergy's plan", [row["file_path"] for row in rows], facts["planned"])
    return cost


def plan_with_java(harness: Harness, facts: Facts) -> Cost:
    spark = harness.spark
    table = spark.table(TABLE)
    paths, cost = spark.timed(lambda: spark.classes.WideTable.plan(table, WANTED_ID))
    expect("Java's plan", list(paths), facts["planned"])
    return cost


def by_pyiceberg(warehouse: str) -> Work:
    scan = pyiceberg_catalog(warehouse).load_table(TABLE).scan(f"id = {WANTED_ID}")
    return lambda: [task.file.file_path for task in scan.plan_files()]


def other_ids(facts: Facts) -> list[int]:
    """Each lies in one file, and they are spread over the table."""
    return [facts["files"] * ROWS_PER_FILE * eleventh // 11 + 7 for eleventh in range(11)]


def replan_open_table(harness: Harness, facts: Facts) -> Result:
    plans = harness.bergy.in_library("replan", TABLE, WANTED_ID, *other_ids(facts))
    expect("files planned", {found for found, _ in plans}, {1})
    return harness.report.result("again, on an open table", [cost for _, cost in plans[1:]])


def replan_on_server(harness: Harness, facts: Facts) -> Result:
    def ask(wanted: int) -> Cost:
        body = json.dumps({"filter": {"type": "eq", "term": "id", "value": wanted}})
        start = time.perf_counter()
        connection.request(
            "POST",
            "/v1/namespaces/wide/tables/events/plan",
            body,
            {"Content-Type": "application/json"},
        )
        [task] = json.load(connection.getresponse())["file-scan-tasks"]
        cost = Cost(time.perf_counter() - start)
        number = task["data-file"]["file-path"].rpartition("/")[2].split("-")[1]
        expect("the file planned", int(number), wanted // ROWS_PER_FILE)
        return cost

    with bergy_server(harness, harness.warehouse) as (uri, process, _):
        connection = http.client.HTTPConnection(uri.removeprefix("http://"))
        costs = [ask(wanted) for wanted in [WANTED_ID, *other_ids(facts)]]
        connection.close()
        costs[-1] = replace(costs[-1], peak_bytes=peak_of(process))
    return harness.report.result("again, of a running server", costs[1:])


def measure_inflating(harness: Harness, facts: Facts) -> Result:
    manifests, _ = harness.bergy.run("scan", "wide.events.manifests", "--select", "path")
    paths = [local_path(row["path"]) for row in manifests]

    def inflate() -> Cost:
        [totals], cost = harness.bergy.program("bench_inflate", CORES, *paths)
        expect("entries inflated", totals["records"], facts["files"])
        return cost

    return harness.measure("libdeflate alone", inflate, runs=7)


def measure_append(harness: Harness, name: str, table: str, files: int) -> Result:
    def append() -> Cost:
        harness.restore(WIDE)
        statement = f"INSERT INTO {table} (id, ts) VALUES (-1, '2026-09-24')"
        _, cost = harness.bergy.timed_sql(statement)
        [plan], _ = harness.bergy.run("plan", table, "--where", "id = -1", "--summary")
        expect("files found and skipped", (plan["files"], plan["files_skipped"]), (1, files))
        return cost

    return harness.measure(name, append, runs=5)
