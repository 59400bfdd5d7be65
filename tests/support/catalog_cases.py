"""Checks that several suites make of a catalog."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support.command import ROOT
from support.proxy import Mock, Reply


def ids(engine, table):
    return [row["id"] for row in engine.sql(f"SELECT id FROM {table} ORDER BY id")]


def run_contract(properties_for, left_out=(), suites="*Contract"):
    """Runs the C++ cases that every catalog must pass. `properties_for` a folder give a new one."""
    subprocess.run([ROOT / "dev", "build", "catalog_test"], check=True)
    program = ROOT / "build" / os.environ.get("BERGY_PRESET", "release") / "bin/catalog_test"
    chosen = f"Launched/{suites}.*-" + ":".join(f"*{case}*" for case in left_out)

    def launch(request):
        properties = properties_for(request.body.decode())
        return Reply(body=json.dumps(properties).encode())

    with Mock(launch) as launcher:
        environment = os.environ | {"BERGY_TEST_LAUNCHER": launcher.uri}
        subprocess.run([program, f"--gtest_filter={chosen}"], env=environment, check=True)
        assert launcher.requests


def check_java_and_bergy_share_tables(bergy, spark):
    """Each makes a table, and then both append to one at the same time."""
    bergy.sql("CREATE TABLE db.ours AS SELECT 1 AS id; ALTER TABLE db.ours ADD COLUMN a ARRAY<INT>")
    assert ids(spark, "db.ours") == [1]
    patient = "'commit.retry.num-retries' = '100', 'commit.retry.max-wait-ms' = '200'"
    spark.sql(f"CREATE TABLE db.t (id INT) TBLPROPERTIES ({patient})")
    theirs = list(range(1000, 1008))
    ours = []
    with ThreadPoolExecutor() as pool:
        java = pool.submit(spark.sql, ";".join(f"INSERT INTO db.t VALUES ({id})" for id in theirs))
        while not java.done() and len(ours) < 500:
            more = range(len(ours), len(ours) + 3)
            bergy.sql(";".join(f"INSERT INTO db.t VALUES ({id})" for id in more))
            ours += more
        java.result()
    assert ids(bergy, "db.t") == ids(spark, "db.t") == ours + theirs
    history = bergy.sql("SELECT summary['engine-name'] AS by FROM db.t.snapshots")
    assert "spark bergy" in " ".join(row["by"] for row in history), "the writers never met"
