"""A whole table into Arrow."""

from functools import partial
from typing import Any

from datasets import create_orders
from harness import Dataset, Facts, Harness, local_path
from peers import Work, measure_peer, pyiceberg_catalog

TABLE = "scanned.orders"


def generate(harness: Harness) -> Facts:
    create_orders(harness, TABLE, harness.scaled(20_000_000), files=20)
    [totals] = harness.spark.sql(f"""
        SELECT count(*) AS row_count, sum(id) AS ids, sum(customer) AS customers,
          sum(length(note)) AS notes
        FROM {TABLE}""")
    return totals


SCANNED = Dataset("scanned", 1, generate)


def totals(rows: Any) -> Facts:  # noqa: ANN401
    import pyarrow.compute as compute

    return {
        "row_count": rows.num_rows,
        "ids": compute.sum(rows["id"]).as_py(),
        "customers": compute.sum(rows["customer"]).as_py(),
        "notes": compute.sum(compute.binary_length(rows["note"])).as_py(),
    }


def by_bergy(warehouse: str) -> Work:
    import bergy

    catalog = bergy.connect(warehouse)
    return lambda: partial(totals, catalog.table(TABLE).scan().to_arrow())


def by_pyiceberg(warehouse: str) -> Work:
    catalog = pyiceberg_catalog(warehouse)
    return lambda: partial(totals, catalog.load_table(TABLE).scan().to_arrow())


def by_arrow(files: list[str]) -> Work:
    import pyarrow.dataset

    return lambda: partial(totals, pyarrow.dataset.dataset(files, format="parquet").to_table())


def data_files(harness: Harness, table: str) -> list[str]:
    return [local_path(row["file_path"]) for row in harness.bergy.run("plan", table)[0]]


def run(harness: Harness) -> None:
    facts, report = harness.restore(SCANNED), harness.report
    report.heading(f"scan: {facts['row_count']:,} rows into one Arrow table")
    files = data_files(harness, TABLE)
    measure = partial(measure_peer, harness, answer=facts, runs=9)
    ours = measure("Bergy", by_bergy, harness.warehouse)
    report.no_slower(ours, measure("Arrow on the bare files", by_arrow, files), 1.05)
    if harness.peers:
        report.faster(ours, measure("PyIceberg", by_pyiceberg, harness.warehouse), 1)
