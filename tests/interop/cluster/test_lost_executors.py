"""One executor is killed while a task of Bergy's runs on it."""

import os
import signal
from pathlib import Path

import pytest

import bergy
from support.command import local_path
from support.frames import data_files
from support.spark import import_pyspark

pyspark = import_pyspark()

import bergy.spark  # noqa: E402


@pytest.fixture
def kill_once(tmp_path):
    """For a task to call. The first try of the second task kills the executor that started it."""
    witness = tmp_path / "killed"

    def kill():
        task = pyspark.TaskContext.get()
        if task.partitionId() != 1 or witness.exists():
            return
        # A worker is forked from a daemon, which the executor started.
        daemon = Path(f"/proc/{os.getppid()}/stat").read_text()
        executor = int(daemon.rpartition(")")[2].split()[1])
        assert b"CoarseGrainedExecutorBackend" in Path(f"/proc/{executor}/cmdline").read_bytes()
        witness.write_text(str(executor))
        os.kill(executor, signal.SIGKILL)
        os._exit(1)

    yield kill
    assert not Path(f"/proc/{witness.read_text()}").exists()


@pytest.fixture
def lose_a_result(kill_once, monkeypatch):
    """At the worst moment: the task's files are whole, and the driver has not heard of them."""
    collect = bergy.spark._collect

    def collect_with_a_loss(frame, task):
        def finish_and_die(batches):
            results = list(task(batches))
            kill_once()
            yield from results

        return collect(frame, finish_and_die)

    monkeypatch.setattr(bergy.spark, "_collect", collect_with_a_loss)


def live_files(table):
    return {local_path(task.file.path) for task in table.scan().plan()}


@pytest.mark.usefixtures("lose_a_result")
def test_a_write_has_each_row_once(spark, catalog, pyiceberg_ids, tmp_path):
    table = catalog.create_table("t", {"id": "long"})
    bergy.spark.write(spark.range(100_000, numPartitions=4), table)

    assert (pyiceberg_ids("t"), len(table.snapshots)) == (list(range(100_000)), 1)
    (lost,) = data_files(tmp_path) - live_files(table)
    orphans = table.maintenance().remove_orphan_files("0s", force=True)
    assert [local_path(file.location) for file in orphans] == [lost]


@pytest.mark.usefixtures("lose_a_result")
def test_a_write_whose_shuffle_is_lost_too_has_each_row_once(spark, catalog, pyiceberg_ids):
    table = catalog.create_table("t", {"id": "long", "part": "long"}, partition_by="part")
    frame = spark.range(10_000, numPartitions=4).selectExpr("id", "id % 16 AS part")
    coalesce = "spark.sql.adaptive.coalescePartitions.enabled"
    spark.conf.set(coalesce, False)  # Or so few rows would make one task.
    try:
        result = bergy.spark.write(frame, table)
    finally:
        spark.conf.unset(coalesce)
    assert (pyiceberg_ids("t"), result.added_files) == (list(range(10_000)), 16)


@pytest.mark.usefixtures("lose_a_result")
def test_a_compaction_has_each_row_once(spark, catalog, pyiceberg_ids, tmp_path):
    table = catalog.create_table("t", {"id": "long"}, partition_by="bucket(3, id)")
    for start in range(0, 500, 100):
        table.append({"id": range(start, start + 100)})
    old = data_files(tmp_path)

    assert bergy.spark.compact(spark, table).added.files == 3
    assert (pyiceberg_ids("t"), len(table.snapshots)) == (list(range(500)), 6)
    assert len(data_files(tmp_path) - old - live_files(table)) == 1


def test_a_copy_that_is_cut_short_midway_has_each_row_once(
    spark, catalog, kill_once, pyiceberg_ids
):
    rows = {"id": range(90_000)}
    source = catalog.create_table("source", rows=rows, partition_by="truncate(30000, id)")
    copy = catalog.create_table("copy", source.schema)

    def die_after_a_batch(batches):
        for batch in batches:
            yield batch
            kill_once()

    frame = bergy.spark.read(spark, source, split_bytes=1)
    bergy.spark.write(frame.mapInArrow(die_after_a_batch, frame.schema), copy)
    assert pyiceberg_ids("copy") == list(range(90_000))
