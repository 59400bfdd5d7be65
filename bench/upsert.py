"""MERGE of a few rows, half of them new, into many."""

from functools import partial

from datasets import SAME_COMPRESSION, UPSERTED, data_size, fingerprint
from engines import Engine
from harness import Harness
from report import GB, Cost, expect

TABLE = "upserted.orders"
MERGE = f"""
    MERGE INTO {TABLE} t USING upserted.changes s ON t.id = s.id
    WHEN MATCHED THEN UPDATE SET *
    WHEN NOT MATCHED THEN INSERT *"""


def run(harness: Harness) -> None:
    facts = harness.restore(UPSERTED)
    report = harness.report
    report.heading(f"upsert: {facts['changes']:,} rows into {facts['rows']:,}")
    for mode in ("copy-on-write", "merge-on-read"):
        ours = harness.measure(mode, partial(merge, harness, harness.bergy, mode), runs=5)
        report.fits(ours, GB)
        report.note(f"Bergy leaves {data_size(harness.bergy, TABLE)}")
        if harness.peers:
            found = fingerprint(harness.spark, TABLE)
            expect("Spark's reading of Bergy's MERGE", found, facts["merged"])
            by_spark = partial(merge, harness, harness.spark, mode)
            report.faster(ours, harness.measure(f"Spark, {mode}", by_spark, runs=3, warmups=2), 5)
            report.note(f"Spark leaves {data_size(harness.bergy, TABLE)}")


def merge(harness: Harness, engine: Engine, mode: str) -> Cost:
    facts = harness.restore(UPSERTED)
    properties = f"'write.merge.mode' = '{mode}', {SAME_COMPRESSION}"
    engine.sql(f"ALTER TABLE {TABLE} SET TBLPROPERTIES ({properties})")
    _, cost = engine.timed_sql(MERGE)
    expect("the rows after MERGE", fingerprint(harness.bergy, TABLE), facts["merged"])
    [plan], _ = harness.bergy.run("plan", TABLE, "--summary")
    expect("whether there are delete files", plan["delete_files"] > 0, mode == "merge-on-read")
    return cost
