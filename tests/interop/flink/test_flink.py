"""Flink streams upserts through `bergy serve`, beside every other engine."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.spark import rest_catalog

TABLE = "db.counters"
KEYS = 40
EVENTS = 600


@pytest.fixture
def flink(lake, tmp_path):
    """Runs statements, with the server as the catalog `lake`. Gives rows as lists of text."""
    properties = rest_catalog(lake.server, lake.credential)
    properties |= {"catalog-type": "rest", "type": "iceberg"}
    options = ", ".join(f"'{key}' = '{value}'" for key, value in properties.items())
    command = [
        Path(os.environ["JAVA_HOME"], "bin/java"),
        "-XX:TieredStopAtLevel=1",
        *(f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "nio", "util")),
        *(f"-Djava.io.tmpdir={tmp_path}", "-cp", Path(os.environ["BERGY_FLINK_JARS"], "*")),
        Path(__file__).with_name("FlinkSql.java"),
    ]

    def run(statements):
        script = f"CREATE CATALOG lake WITH ({options}); {statements}"
        done = subprocess.run(command, input=script, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr[-6000:]
        return [line.split("\t")[1:] for line in done.stdout.splitlines() if line[:4] == "row\t"]

    return run


def test_flink_streams_upserts_while_bergy_compacts(lake, spark, trino, flink, all_see):
    bergy = lake.bergy
    spark.sql(f"""
        CREATE TABLE {TABLE} (id BIGINT NOT NULL, seen BIGINT) PARTITIONED BY (bucket(2, id))
            TBLPROPERTIES ('write.upsert.enabled' = 'true', 'write.merge.mode' = 'merge-on-read');
        ALTER TABLE {TABLE} SET IDENTIFIER FIELDS id;
        INSERT INTO {TABLE} SELECT id, -1 FROM range({KEYS + 10});
        MERGE INTO {TABLE} t USING (SELECT id + {KEYS + 5} AS id FROM range(10)) s ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET seen = -2
            WHEN NOT MATCHED THEN INSERT (id, seen) VALUES (s.id, -3)""")
    rows = {id: -1 - (id >= KEYS + 5) - (id >= KEYS + 10) for id in range(KEYS + 15)}
    rows |= {event % KEYS: event for event in range(EVENTS)}

    with ThreadPoolExecutor() as pool:
        stream = pool.submit(
            flink,
            f"""CREATE TABLE events (n BIGINT) WITH (
                    'connector' = 'datagen', 'rows-per-second' = '50', 'fields.n.kind' = 'sequence',
                    'fields.n.start' = '0', 'fields.n.end' = '{EVENTS - 1}');
                INSERT INTO lake.{TABLE} SELECT MOD(n, {KEYS}), n FROM events""",
        )
        while not stream.done():
            bergy.sql(f"CALL system.rewrite_data_files('{TABLE}')")
            time.sleep(0.3)
        stream.result()
    history = bergy.sql(f"SELECT operation FROM {TABLE}.snapshots ORDER BY committed_at")
    steps = " ".join(row["operation"] for row in history)
    assert steps.count("replace overwrite") >= 2, f"no compaction fell into the stream: {steps}"

    def check(pyiceberg):
        all_see(TABLE, [{"id": id, "seen": seen} for id, seen in rows.items()], pyiceberg)
        found = flink(f"SELECT * FROM lake.{TABLE}")
        assert sorted((int(id), int(seen)) for id, seen in found) == sorted(rows.items())

    # This Trino reads equality deletes, but fails in a DELETE of its own where there are some.
    bergy.sql(f"CALL system.convert_equality_deletes('{TABLE}')")
    trino.sql(f"DELETE FROM {TABLE} WHERE id % 3 = 0")
    flink(f"INSERT INTO lake.{TABLE} VALUES (0, 1000), (1, 1001)")
    rows = {id: seen for id, seen in rows.items() if id % 3} | {0: 1000, 1: 1001}
    # PyIceberg refuses equality deletes.
    check(pyiceberg=False)
    bergy.run("maintain", TABLE, "--expire-older-than", "0s")
    check(pyiceberg=True)
