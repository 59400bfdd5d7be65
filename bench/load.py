"""Loading rows into day partitions: from a dataframe in Python, and streamed from files."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from datasets import ORDER_COLUMNS, fingerprint
from harness import Harness, quoted
from peers import Peer, Work, pyiceberg_catalog, time_peer
from report import MB, Cost, Result, expect, progress

DAYS = 30
MOST_MEMORY = 512 * MB
REPEATS = 10


def orders(rows: int) -> str:
    """In no order of time, so every batch has rows for every partition."""

    def random(salt: int, below: int) -> str:
        return f"(hash(id * 8 + {salt}) % {below})::BIGINT"

    return f"""
        SELECT id,
          TIMESTAMP '2026-01-01' + to_microseconds({random(0, DAYS * 86_400_000_000)}) ordered_at,
          {random(1, 1_000_000)} AS customer,
          (1 + {random(2, 20)})::INT AS quantity,
          {random(3, 100_000)} / 100 AS price,
          ['open', 'paid', 'shipped', 'returned'][1 + {random(4, 4)}] AS status,
          'ref-' || hex({random(5, 1 << 40)}) AS note
        FROM range({rows}) AS ids(id)"""


def run(harness: Harness) -> None:
    rows, report, bergy = harness.scaled(10_000_000), harness.report, harness.bergy
    report.heading(f"load: {rows:,} rows into {DAYS} day partitions")
    progress("writing the files")
    parquet, csv = harness.scratch / "orders.parquet", harness.scratch / "orders.csv"
    for file in (parquet, csv):
        bergy.program("bergy", "sql", orders(rows), "-o", file)
    wanted = fingerprint(bergy, f"read_parquet({quoted(parquet)})")
    bergy.sql("CREATE NAMESPACE loaded")

    ours = from_python(harness, by_bergy, parquet, wanted)
    if harness.peers:
        report.faster(ours, from_python(harness, by_pyiceberg, parquet, wanted), 1.5)
    for file in (parquet, csv):
        streamed = partial(from_file, harness, file, wanted)
        result = harness.measure(f"bergy load {file.name}", streamed, runs=3, warmups=0)
        report.fits(result, MOST_MEMORY)

    cost = from_file(harness, repeated(csv), {key: n * REPEATS for key, n in wanted.items()})
    report.fits(report.result(f"the same, {rows * REPEATS:,} rows", [cost]), MOST_MEMORY)
    for file in harness.scratch.glob("orders*"):
        file.unlink()


def repeated(csv: Path) -> Path:
    longer = csv.with_stem("orders-repeated")
    with longer.open("wb") as output:
        for copy in range(REPEATS):
            with csv.open("rb") as source:
                if copy > 0:
                    source.readline()
                shutil.copyfileobj(source, output, 1 << 20)
    return longer


def create(harness: Harness, table: str) -> None:
    harness.bergy.sql(f"CREATE TABLE {table} ({ORDER_COLUMNS}) PARTITIONED BY (days(ordered_at))")


def check_and_drop(harness: Harness, table: str, wanted: dict[str, int]) -> None:
    expect(f"the rows of {table}", fingerprint(harness.bergy, table), wanted)
    expect("partitions", len(harness.bergy.sql(f"SELECT 1 FROM {table}.partitions")), DAYS)
    harness.bergy.sql(f"DROP TABLE {table} PURGE")


def append_to_each(tables: list[Any], source: str) -> Work:
    """The rows are in memory already."""
    import pyarrow.parquet

    rows, left = pyarrow.parquet.read_table(source), iter(tables)
    return lambda: next(left).append(rows)


def by_bergy(warehouse: str, source: str, names: list[str]) -> Work:
    import bergy

    return append_to_each([bergy.connect(warehouse).table(name) for name in names], source)


def by_pyiceberg(warehouse: str, source: str, names: list[str]) -> Work:
    return append_to_each([pyiceberg_catalog(warehouse).load_table(name) for name in names], source)


def from_python(harness: Harness, peer: Peer, source: Path, wanted: dict[str, int]) -> Result:
    """The first table is a warm-up."""
    runs, library = harness.runs or 3, peer.__name__.removeprefix("by_")
    tables = [f"loaded.{library}_{number}" for number in range(1 + runs)]
    for table in tables:
        create(harness, table)
    timed = time_peer(harness, peer, harness.warehouse, source, tables, runs=runs)
    for table in tables:
        check_and_drop(harness, table, wanted)
    return harness.report.result(f"append, by {library}", [cost for _, cost in timed])


def from_file(harness: Harness, file: Path, wanted: dict[str, int]) -> Cost:
    create(harness, "loaded.streamed")
    _, cost = harness.bergy.run("load", "loaded.streamed", file)
    check_and_drop(harness, "loaded.streamed", wanted)
    return cost
