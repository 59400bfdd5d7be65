"""Queries that manifests answer. Bergy runs them with the data files taken away."""

from functools import partial
from pathlib import Path

from harness import Harness
from lookup import as_text
from peers import Work, measure_peer
from report import Cost, expect
from scan import SCANNED, TABLE, data_files

LIMIT = 10


def by_bergy(warehouse: str, query: str) -> Work:
    import bergy

    sql = bergy.connect(warehouse).sql
    return lambda: as_text(sql(query).to_arrow().to_pylist())


def by_spark(harness: Harness, query: str, wanted: object) -> Cost:
    rows, cost = harness.spark.timed_sql(query)
    expect(f"Spark's answer to {query}", as_text(rows), wanted)
    return cost


def run(harness: Harness) -> None:
    rows, report = harness.restore(SCANNED)["row_count"], harness.report
    report.heading(f"aggregates: {rows:,} rows, from metadata")
    # A name, a query, its answer, and how many of the data files it may read.
    cases = [
        ("LIMIT", f"SELECT count(note) AS n FROM (SELECT * FROM {TABLE} LIMIT {LIMIT})", LIMIT, 1),
        ("count(*)", f"SELECT count(*) AS n FROM {TABLE}", rows, 0),
        ("min and max", f"SELECT max(id) - min(id) AS n FROM {TABLE}", rows - 1, 0),
    ]
    for name, query, number, files_read in cases:
        harness.restore(SCANNED)
        wanted = as_text([{"n": number}])
        if harness.peers:
            in_spark = partial(by_spark, harness, query, wanted)
            with harness.spark.keeping_tables_open():
                harness.measure(f"Spark, {name}", in_spark, runs=5, warmups=5)
        for path in data_files(harness, TABLE)[files_read:]:
            Path(path).unlink()
        measure_peer(harness, name, by_bergy, harness.warehouse, query, answer=wanted, runs=11)
