"""`bergy serve` beside Java's reference server, each on a SQLite catalog of its own."""

import contextlib
import http.client
import itertools
import json
import resource
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from datasets import WIDE_COLUMNS
from harness import Harness
from report import MB, BenchError, Cost, Result, expect
from support.reference_server import reference_servers

READERS, LOADS, SNAPSHOTS = 8, 2500, 50
WRITERS, COMMITS = 16, 25
IDLE_CONNECTIONS = 1000
TABLE_NUMBERS = itertools.count()


def run(harness: Harness) -> None:
    report = harness.report
    loads, commits = READERS * harness.scaled(LOADS), WRITERS * harness.scaled(COMMITS)
    report.heading(f"serve: {loads:,} loads by {READERS} clients, {commits} appends by {WRITERS}")
    with bergy_server(harness, harness.scratch / "served") as (uri, process, start_seconds):
        hold_idle_connections(uri)
        idle = Result("start, then idle", [Cost(start_seconds, None, peak_of(process))])
        report.fits(report.result(idle.name, idle.runs), 100 * MB)
        ours = measure(harness, "", uri, warmups=1)
    if not harness.peers:
        return
    with reference_servers() as start:
        theirs = measure(harness, "Java, ", start(harness.scratch / "reference"), warmups=3)
    for own, peer in zip(ours, theirs, strict=True):
        report.faster(own, peer, 10)


@contextlib.contextmanager
def bergy_server(harness: Harness, warehouse: Path) -> Iterator[tuple[str, int, float]]:
    """Gives its URI, its process id, and how long it took to listen."""
    log = harness.scratch / "serve.log"
    command = ["bergy", "serve", "--port", "0", "--catalog", str(warehouse)]
    start = time.perf_counter()
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            while not (line := log.read_text()).endswith("\n"):
                time.sleep(0.002)
            if '"listening"' not in line:
                raise BenchError(f"bergy serve failed: {line}")
            yield json.loads(line)["url"], process.pid, time.perf_counter() - start
        finally:
            process.terminate()


def peak_of(process: int) -> int:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024


def hold_idle_connections(uri: str) -> None:
    """Each is used, left idle while the others open, and used again."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    address = uri.removeprefix("http://")
    connections = [http.client.HTTPConnection(address) for _ in range(IDLE_CONNECTIONS)]
    for connection in connections * 2:
        connection.request("GET", "/metrics")
        figures = connection.getresponse().read().decode().splitlines()
    expect("connections held", f"bergy_connections {IDLE_CONNECTIONS}" in figures, True)
    for connection in connections:
        connection.close()


def measure(harness: Harness, prefix: str, uri: str, warmups: int) -> tuple[Result, Result]:
    harness.bergy.program("bergy", "sql", "CREATE NAMESPACE db", "--catalog", uri)
    table = create_table(harness, uri)
    run_clients(harness, "append", uri, f"db.{table}", 1, SNAPSHOTS)
    url = f"{uri}/v1/namespaces/db/tables/{table}"
    load = partial(run_clients, harness, "load", url, READERS, harness.scaled(LOADS))
    return (
        harness.measure(f"{prefix}loads", load, runs=3, warmups=warmups),
        harness.measure(f"{prefix}appends", partial(append, harness, uri), runs=3, warmups=warmups),
    )


def create_table(harness: Harness, uri: str) -> str:
    name = f"t{next(TABLE_NUMBERS)}"
    statement = f"CREATE TABLE db.{name} ({WIDE_COLUMNS})"
    harness.bergy.program("bergy", "sql", statement, "--catalog", uri)
    return name


def append(harness: Harness, uri: str) -> Cost:
    table, commits = f"db.{create_table(harness, uri)}", harness.scaled(COMMITS)
    cost = run_clients(harness, "append", uri, table, WRITERS, commits)
    plan = ["plan", table, "--summary", "--catalog", uri, "--format", "jsonl"]
    [totals], _ = harness.bergy.program("bergy", *plan)
    expect("files appended", totals["files"], WRITERS * commits)
    return cost


def run_clients(harness: Harness, *arguments: object) -> Cost:
    [outcome], _ = harness.bergy.program("bench_clients", *arguments)
    expect("requests that failed", outcome["failed"], 0)
    return Cost(outcome["seconds"])
