"""Planning a scan of a million files, and appending one more."""

from datasets import WANTED_ID, WIDE
from engines import CORES
from harness import Facts, Harness, local_path
from report import MB, Cost, Result, expect


def run(harness: Harness) -> None:
    facts = harness.restore(WIDE)
    report = harness.report
    report.heading(f"plan: {facts['files']:,} files in {facts['manifests']} manifests")
    ours = harness.measure("bergy plan", lambda: plan_with_bergy(harness, facts), runs=7)
    report.fits(ours, 200 * MB)
    report.no_slower(ours, measure_inflating(harness, facts), 1.6, goal=True)
    if harness.peers:
        java = harness.measure("Java", lambda: plan_with_java(harness, facts), runs=5, warmups=3)
        report.faster(ours, java, 3)
        report.faster(ours, java, 6, goal=True)

    baseline = measure_append(harness, "append to an empty table", "wide.empty", 0)
    append = measure_append(harness, "append one file", "wide.events", facts["files"])
    report.no_slower(append, baseline, 1.5)


def plan_with_bergy(harness: Harness, facts: Facts) -> Cost:
    rows, cost = harness.bergy.run("plan", "wide.events", "--where", f"id = {WANTED_ID}")
    expect("Bergy's plan", [row["file_path"] for row in rows], facts["planned"])
    return cost


def plan_with_java(harness: Harness, facts: Facts) -> Cost:
    spark = harness.spark
    table = spark.table("wide.events")
    paths, cost = spark.timed(lambda: spark.classes.WideTable.plan(table, WANTED_ID))
    expect("Java's plan", list(paths), facts["planned"])
    return cost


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
