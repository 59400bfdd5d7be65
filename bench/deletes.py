"""What each kind of delete adds to a scan."""

from functools import partial

from datasets import DELETED, fingerprint
from harness import Facts, Harness
from report import Cost, expect

TABLE = "deleted.orders"
# A name, its branch, and how many times as long as the clean scan it may take.
CASES = [
    ("clean scan", "main", None),
    ("1% by vectors", "vectors", 1.2),
    ("1% by position files", "positions", 1.2),
    ("10% by equality keys", "equality", 2),
]


def run(harness: Harness) -> None:
    facts = harness.restore(DELETED)
    report = harness.report
    report.heading(f"deletes: {facts['main']['row_count']:,} rows")
    for _, branch, _ in CASES:
        found = fingerprint(harness.bergy, f"{TABLE} VERSION AS OF '{branch}'")
        expect(f"Bergy's rows of {branch}", found, facts[branch])

    # The ratios are close to 1, so the cases take turns, and a slow moment hits them alike.
    rounds = [
        [scan_with_bergy(harness, facts, branch) for _, branch, _ in CASES]
        for _ in range(harness.runs or 11)
    ]
    results = [
        report.result(name, [costs[i] for costs in rounds]) for i, (name, _, _) in enumerate(CASES)
    ]
    for result, (_, _, limit) in zip(results, CASES, strict=True):
        if limit:
            report.no_slower(result, results[0], limit)
    if harness.peers:
        for name, branch, _ in CASES:
            harness.measure(f"Spark, {name}", partial(scan_with_spark, harness, branch), runs=3)


def scan_with_bergy(harness: Harness, facts: Facts, branch: str) -> Cost:
    [found], cost = harness.bergy.program("bench_scan", harness.warehouse, TABLE, branch)
    expect(f"Bergy's scan of {branch}", found, {key: facts[branch][key] for key in found})
    return cost


def scan_with_spark(harness: Harness, branch: str) -> Cost:
    rows = harness.spark.session.sql(f"SELECT * FROM {TABLE} VERSION AS OF '{branch}'")
    return harness.spark.timed(rows.write.format("noop").mode("overwrite").save)[1]
