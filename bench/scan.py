"""A whole table into Arrow."""

from functools import partial
from typing import Any

from datasets import create_orders
from harness import Dataset, Facts, Harness, local_path
from peers import Peer, Work, pyiceberg_catalog, time_peer
from report import Cost, expect

TABLE = "scanned.orders"
ROUNDS = 3


def generate(harness: Harness) -> Facts:
    create_orders(harness, TABLE, harness.scaled(20_000_000), files=20)
    [totals] = harness.spark.sql(f"""
        SELECT count(*) AS row_count, sum(id) AS ids, sum(customer) AS customers,
          sum(length(note)) AS notes, count_if(note LIKE '%A7%') AS marked,
          sum(id) FILTER (WHERE status = 'paid') AS paid
        FROM {TABLE}""")
    return totals


SCANNED = Dataset("scanned", 2, generate)


def totals(rows: Any) -> Facts:  # noqa: ANN401
    import pyarrow.compute as compute

    return {
        "row_count": rows.num_rows,
        "ids": compute.sum(rows["id"]).as_py(),
        "customers": compute.sum(rows["customer"]).as_py(),
        "notes": compute.sum(compute.binary_length(rows["note"])).as_py(),
        "marked": compute.sum(compute.match_substring(rows["note"], "A7")).as_py(),
        "paid": compute.sum(rows["id"].filter(compute.equal(rows["status"], "paid"))).as_py(),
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
    sides: dict[str, tuple[Peer, object]] = {
        "Bergy": (by_bergy, harness.warehouse),
        "Arrow on the bare files": (by_arrow, files),
    }
    if harness.peers:
        sides["PyIceberg"] = (by_pyiceberg, harness.warehouse)

    # The ratios are close to 1, so the sides take turns, and a slow moment hits them alike.
    costs: dict[str, list[Cost]] = {name: [] for name in sides}
    for name in list(sides) * ROUNDS:
        for found, cost in time_peer(harness, *sides[name], runs=harness.runs or 3):
            expect(f"the answer of {name}", found, facts)
            costs[name].append(cost)
    ours, bare, *peers = [report.result(name, runs) for name, runs in costs.items()]
    report.no_slower(ours, bare, 1.05)
    for peer in peers:
        report.faster(ours, peer, 1)
