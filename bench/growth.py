"""The same work at the usual size and at ten times that, on copies of the other tables."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from compact import STRATEGIES
from datasets import (
    FRAGMENTED,
    ORDER_COLUMNS,
    UPSERTED,
    WANTED_ID,
    WIDE,
    WIDE_COLUMNS,
    fingerprint,
)
from engines import CORES
from harness import Harness
from report import GB, MB, Cost, expect, progress
from scan import SCANNED

COPIES = 10
# A tenth is left for the noise of two measurements. Sorting is n log n work.
MOST_GROWTH = {"sort": 13}
USUAL_GROWTH = 11
# A scan has half of the default budget, and planning holds no rows.
MOST_MEMORY = {"plan": 200 * MB, "scan": 512 * MB}

type Costs = dict[str, Cost]


def run(harness: Harness) -> None:
    report = harness.report
    report.heading(f"growth: {COPIES} times the work, one run each")
    groups: list[Callable[[Harness, int], Costs]] = [plan_and_expire, scan, merge, compact]
    for group in groups:
        once, many = [with_own_tables(harness, group, copies) for copies in (1, COPIES)]
        for name in once:
            small = report.result(name, [once[name]])
            large = report.result(f"{name}, {COPIES} times", [many[name]])
            report.no_slower(large, small, MOST_GROWTH.get(name, USUAL_GROWTH))
            report.fits(large, MOST_MEMORY.get(name, GB))


def with_own_tables(harness: Harness, group: Callable[[Harness, int], Costs], copies: int) -> Costs:
    progress(f"{group.__name__}: making the tables, times {copies}")
    harness.bergy.sql("CREATE NAMESPACE grown")
    costs = group(harness, copies)
    for row in harness.bergy.run("ls", "grown")[0]:
        harness.bergy.sql(f"DROP TABLE {row['name']}")
    harness.bergy.sql("DROP NAMESPACE grown")
    shutil.rmtree(harness.warehouse / "grown")
    return costs


def copy_files(harness: Harness, source: str, copies: int, definition: str) -> int:
    """Makes grown.t of links to the source's data files, and gives their number."""
    harness.bergy.sql(f"""
        CREATE TABLE grown.t {definition} TBLPROPERTIES (
          'commit.manifest-merge.enabled' = 'false', 'write.delete.mode' = 'merge-on-read')""")
    copy = partial(harness.bergy.in_library, "copy", source, "grown.t")
    with ThreadPoolExecutor(CORES) as pool:
        made = pool.map(copy, [f".{number}.parquet" for number in range(copies)])
        return sum(found for [(found, _)] in made)


def plan_and_expire(harness: Harness, copies: int) -> Costs:
    bergy, facts = harness.bergy, harness.restore(WIDE)
    files = copy_files(
        harness, "wide.events", copies, f"({WIDE_COLUMNS}) PARTITIONED BY (days(ts))"
    )
    expect("files copied", files, facts["files"] * copies)
    rows, plan = bergy.run("plan", "grown.t", "--where", f"id = {WANTED_ID}")
    expect("files planned", len(rows), len(facts["planned"]) * copies)

    # Expiry must then look for the first day's files among all the others.
    bergy.sql("DELETE FROM grown.t WHERE ts < '2025-01-02'")
    call = "CALL system.expire_snapshots('grown.t', older_than => TIMESTAMP '2100-01-01')"
    [result], expire = bergy.timed_sql(call)
    expect("data files expired", result["deleted_data_files_count"], files // facts["manifests"])
    return {"plan": plan, "expire_snapshots": expire}


def scan(harness: Harness, copies: int) -> Costs:
    facts = harness.restore(SCANNED)
    copy_files(harness, "scanned.orders", copies, f"({ORDER_COLUMNS})")
    [found], cost = harness.bergy.program("bench_scan", harness.warehouse, "grown.t", "main")
    expect("Bergy's scan", found, {key: facts[key] * copies for key in found})
    return {"scan": cost}


def merge(harness: Harness, copies: int) -> Costs:
    """Each copy has other ids, which leave the fingerprint's weights as they were."""
    bergy, facts = harness.bergy, harness.restore(UPSERTED)
    step, merged = 101 * facts["rows"], facts["merged"]
    wanted = {key: total * copies for key, total in merged.items()}
    wanted["ids"] += merged["row_count"] * step * sum(range(copies))
    for name in ("orders", "changes"):
        bergy.sql(f"CREATE TABLE grown.{name} ({ORDER_COLUMNS})")
        for copy in range(copies):
            rows = f"SELECT * REPLACE (id + {copy * step} AS id) FROM upserted.{name}"
            bergy.sql(f"INSERT INTO grown.{name} {rows}")

    costs = {}
    for number, mode in enumerate(("copy-on-write", "merge-on-read")):
        target = f"grown.orders.branch_b{number}"
        bergy.sql(f"""
            ALTER TABLE grown.orders CREATE BRANCH b{number};
            ALTER TABLE grown.orders SET TBLPROPERTIES ('write.merge.mode' = '{mode}')""")
        _, costs[f"MERGE, {mode}"] = bergy.timed_sql(f"""
            MERGE INTO {target} t USING grown.changes s ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""")
        expect("the rows after MERGE", fingerprint(bergy, target), wanted)
    return costs


def compact(harness: Harness, copies: int) -> Costs:
    bergy = harness.bergy
    harness.restore(FRAGMENTED)
    definition = f"({ORDER_COLUMNS}) PARTITIONED BY (days(ordered_at))"
    files = copy_files(harness, "fragmented.orders", copies, definition)
    bergy.sql("DELETE FROM grown.t WHERE hash(id) % 100 < 5")
    wanted = fingerprint(bergy, "grown.t")
    [start] = bergy.sql("SELECT snapshot_id FROM grown.t.refs")

    costs = {}
    for name, strategy in STRATEGIES.items():
        bergy.sql(f"CALL system.set_current_snapshot('grown.t', {start['snapshot_id']})")
        call = f"CALL system.rewrite_data_files(table => 'grown.t', {strategy})"
        [result], costs[name] = bergy.timed_sql(call)
        expect("files rewritten", result["rewritten_data_files_count"], files)
        expect("the rows after compaction", fingerprint(bergy, "grown.t"), wanted)
    return costs
