"""The 22 queries of TPC-H. The data, the queries and the answers are those of DuckDB's extension.

This is not an audited TPC-H result, and cannot be compared with one.
"""

import math
import subprocess
import sys
from collections.abc import Iterable
from functools import partial
from typing import Any

from engines import CORES, HERE
from harness import Dataset, Facts, Harness, quoted
from peers import Peer, Work, time_peer
from report import BenchError, Cost, Result
from scan import data_files

TABLES = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"]

type Answer = list[list[str]]


def open_duckdb() -> Any:  # noqa: ANN401
    import duckdb

    return duckdb.connect(config={"autoinstall_known_extensions": False, "threads": CORES})


def as_text(rows: Iterable[Iterable[object]]) -> Answer:
    return [["" if value is None else str(value) for value in row] for row in rows]


def generate(harness: Harness) -> Facts:
    folder = harness.scratch / "tpch"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--root-user-action=ignore"]
    wanted = ["--no-deps", "--requirement", f"{HERE}/requirements.txt", "--target", str(folder)]
    subprocess.run(pip + wanted, check=True)
    duckdb = open_duckdb()
    duckdb.load_extension(str(next(folder.rglob("tpch.duckdb_extension"))))
    duckdb.execute(f"CALL dbgen(sf = {harness.scale})")
    for table in TABLES:
        file = folder / f"{table}.parquet"
        duckdb.execute(f"COPY {table} TO {quoted(file)}")
        harness.spark.session.read.parquet(str(file)).writeTo(f"tpch.{table}").create()

    texts = duckdb.execute("SELECT query FROM tpch_queries() ORDER BY query_nr").fetchall()
    queries = [text.strip().removesuffix(";") for (text,) in texts]
    published = duckdb.execute(
        "SELECT answer FROM tpch_answers() WHERE scale_factor = ? ORDER BY query_nr",
        [harness.scale],
    ).fetchall()
    answers = [[line.split("|") for line in text.splitlines()[1:]] for (text,) in published]
    # Only some scales have published answers.
    answers = answers or [as_text(duckdb.execute(query).fetchall()) for query in queries]
    return {"queries": queries, "answers": answers}


TPCH = Dataset("tpch", 1, generate)


def by_bergy(warehouse: str, queries: list[str]) -> Work:
    """Each run has a new connection, and so checks the files' pages again."""
    import bergy

    def work() -> object:
        session = bergy.connect(warehouse).sql_session()
        session.sql("USE tpch")
        return partial(rows_of, [session.sql(query).to_arrow() for query in queries])

    return work


def by_duckdb(files: dict[str, list[str]], queries: list[str]) -> Work:
    def work() -> object:
        duckdb = open_duckdb()
        for table, paths in files.items():
            listed = ", ".join(map(quoted, paths))
            duckdb.execute(f"CREATE VIEW {table} AS FROM read_parquet([{listed}])")
        return partial(rows_of, [duckdb.execute(query).to_arrow_table() for query in queries])

    return work


def rows_of(tables: list[Any]) -> list[Answer]:
    return [as_text(row.values() for row in table.to_pylist()) for table in tables]


def by_spark(harness: Harness, facts: Facts) -> Cost:
    session = harness.spark.session
    session.sql("USE tpch")
    found, cost = harness.spark.timed(lambda: [session.sql(q).collect() for q in facts["queries"]])
    check("Spark", [as_text(rows) for rows in found], facts["answers"])
    return cost


def same_value(found: str, wanted: str) -> bool:
    """Engines keep different numbers of digits of a quotient; Spark as few as six decimals."""
    if found == wanted or "." not in found + wanted:
        return found == wanted
    try:
        return math.isclose(float(found), float(wanted), rel_tol=1e-13, abs_tol=1e-6)
    except ValueError:
        return False


def check(engine: str, found: list[Answer], wanted: list[Answer]) -> None:
    for number, (rows, answer) in enumerate(zip(found, wanted, strict=True), 1):
        if len(rows) != len(answer):
            raise BenchError(f"{engine}, query {number}: {len(rows)} rows, expected {len(answer)}")
        for row, right in zip(rows, answer, strict=True):
            if len(row) != len(right) or not all(map(same_value, row, right)):
                raise BenchError(f"{engine}, query {number}: found {row}, expected {right}")


def run(harness: Harness) -> None:
    facts, report = harness.restore(TPCH), harness.report
    report.heading(f"tpch: scale {harness.scale:g}, {len(facts['queries'])} queries in a row")

    def measure(name: str, peer: Peer, tables: object) -> Result:
        timed = time_peer(harness, peer, tables, facts["queries"], runs=harness.runs or 3)
        for found, _ in timed:
            check(name, found, facts["answers"])
        return report.result(name, [cost for _, cost in timed])

    ours = measure("Bergy", by_bergy, harness.warehouse)
    files = {table: data_files(harness, f"tpch.{table}") for table in TABLES}
    report.no_slower(ours, measure("DuckDB on the bare files", by_duckdb, files), 1.3)
    if harness.peers:
        with harness.spark.keeping_tables_open():
            theirs = harness.measure("Spark", partial(by_spark, harness, facts), runs=3)
        report.faster(ours, theirs, 5)
