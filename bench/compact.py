"""Compaction of small files, and cleaning up a table of a million."""

import os
import time
from functools import partial
from pathlib import Path

import pyarrow.compute
import pyarrow.parquet

from datasets import DAYS, FRAGMENTED, SAME_COMPRESSION, WIDE, data_size, fingerprint
from engines import Engine
from harness import Harness, local_path
from report import GB, Cost, expect, progress
from scan import data_files

TABLE = "fragmented.orders"
SORT_COLUMN = "customer"
STRATEGIES = {
    "bin-pack": "strategy => 'binpack'",
    "sort": f"strategy => 'sort', sort_order => '{SORT_COLUMN}'",
}
ORPHANS = 1000


def run(harness: Harness) -> None:
    run_compaction(harness)
    run_cleanup(harness)


def run_compaction(harness: Harness) -> None:
    facts = harness.restore(FRAGMENTED)
    report = harness.report
    report.heading(f"compact: {facts['files']:,} files, {facts['rows']:,} rows, 5% deleted")
    for name in STRATEGIES:
        ours = harness.measure(name, partial(compact, harness, harness.bergy, name), runs=3)
        report.fits(ours, GB)
        report.note(f"Bergy leaves {data_size(harness.bergy, TABLE)}")
        if harness.peers:
            found = fingerprint(harness.spark, TABLE)
            expect("Spark's reading of Bergy's compaction", found, facts["live"])
            by_spark = partial(compact, harness, harness.spark, name)
            report.faster(ours, harness.measure(f"Spark, {name}", by_spark, runs=3), 5)
            report.note(f"Spark leaves {data_size(harness.bergy, TABLE)}")


def compact(harness: Harness, engine: Engine, strategy: str) -> Cost:
    facts = harness.restore(FRAGMENTED)
    engine.sql(f"ALTER TABLE {TABLE} SET TBLPROPERTIES ({SAME_COMPRESSION})")
    call = f"CALL system.rewrite_data_files(table => '{TABLE}', {STRATEGIES[strategy]})"
    [result], cost = engine.timed_sql(call)
    expect("files rewritten", result["rewritten_data_files_count"], facts["files"])
    expect("files added", result["added_data_files_count"], DAYS)
    expect("the rows after compaction", fingerprint(harness.bergy, TABLE), facts["live"])
    if strategy == "sort":
        expect("unsorted files", [f for f in data_files(harness, TABLE) if not is_sorted(f)], [])
    return cost


def is_sorted(path: str) -> bool:
    keys = pyarrow.parquet.ParquetFile(path).read([SORT_COLUMN])[0]
    return bool(pyarrow.compute.all(pyarrow.compute.less_equal(keys[:-1], keys[1:])).as_py())


def run_cleanup(harness: Harness) -> None:
    """One run of each step, since they have targets for memory only."""
    facts = harness.restore(WIDE)
    bergy, report, table = harness.bergy, harness.report, "wide.events"
    report.heading(f"cleanup: {facts['files']:,} files in {facts['manifests']} manifests")
    progress("making an empty file for each")
    files = data_files(harness, table)
    orphans = [f"{path}.orphan.parquet" for path in files[:: len(files) // ORPHANS]]
    make_old_files(files + orphans)

    rows, cost = bergy.timed_sql(f"CALL system.remove_orphan_files('{table}')")
    found = {local_path(row["orphan_file_location"]) for row in rows}
    expect("files wrongly taken or missed as orphans", found ^ set(orphans), set())
    report.fits(report.result("remove_orphan_files", [cost]), GB)

    # Once every manifest is replaced, expiry must ask of every file whether it is still live.
    bergy.sql(f"DELETE FROM {table} WHERE ts < '2025-01-02'")
    _, cost = bergy.timed_sql(f"CALL system.rewrite_manifests('{table}')")
    report.fits(report.result("rewrite_manifests", [cost]), GB)
    call = f"CALL system.expire_snapshots('{table}', older_than => TIMESTAMP '2100-01-01')"
    [result], cost = bergy.timed_sql(call)
    dropped = {path for path in files if "=2025-01-01/" in path}
    expect("data files expired", result["deleted_data_files_count"], len(dropped))
    gone = {path for path in files if not os.access(path, os.F_OK)}
    expect("files wrongly deleted or kept", gone ^ dropped, set())
    report.fits(report.result("expire_snapshots", [cost]), GB)


def make_old_files(paths: list[str]) -> None:
    """Empty, and old enough to be orphans. Those of a folder are links to one, which is quicker."""
    last_month = time.time() - 30 * 86_400
    first_by_folder: dict[str, str] = {}
    for path in paths:
        folder = path.rpartition("/")[0]
        if folder in first_by_folder:
            os.link(first_by_folder[folder], path)
        else:
            first_by_folder[folder] = path
            Path(folder).mkdir(parents=True, exist_ok=True)
            Path(path).touch()
            os.utime(path, (last_month, last_month))
