"""A command that does almost nothing, from start to exit."""

import json
import sys

from harness import Harness
from report import Cost, expect

TABLES = [f"t{number}" for number in range(10)]


def run(harness: Harness) -> None:
    bergy, report = harness.bergy, harness.report
    report.heading(f"ls: {len(TABLES)} tables in a SQLite catalog")
    bergy.sql("CREATE NAMESPACE listed")
    bergy.sql(";".join(f"CREATE TABLE listed.{name} (id BIGINT)" for name in TABLES))
    wanted = [f"listed.{name}" for name in TABLES]

    def by_bergy() -> Cost:
        rows, cost = bergy.run("ls", "listed")
        expect("Bergy's tables", [row["name"] for row in rows], wanted)
        return cost

    def by_pyiceberg() -> Cost:
        uri = json.dumps(f"sqlite:///{harness.warehouse}/catalog.db")
        (harness.warehouse / ".pyiceberg.yaml").write_text(f"catalog:\n default:\n  uri: {uri}")
        command = [f"{sys.base_prefix}/bin/pyiceberg", "--output", "json", "list", "listed"]
        [names], cost = bergy.program(*command)
        (harness.warehouse / ".pyiceberg.yaml").unlink()
        expect("PyIceberg's tables", names, wanted)
        return cost

    ours = harness.measure("bergy ls", by_bergy, runs=21)
    if harness.peers:
        report.faster(ours, harness.measure("pyiceberg list", by_pyiceberg, runs=5), 10)
