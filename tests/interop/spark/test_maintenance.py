"""Spark reads, and goes on changing, the tables that Bergy maintains."""

import shutil

import pytest

from support.command import local_path
from support.rows import bag, column
from support.samples import PRIMITIVES, sample
from support.spark import NOT_IN_SPARK, row_modes

EVERY_FILE = "options => map('rewrite-all', 'true')"
# In an order where each has work to do. Spark spells them alike.
CALLS = [
    f"rewrite_position_delete_files(table => '{{t}}', {EVERY_FILE})",
    "rewrite_manifests('{t}')",
    f"rewrite_data_files(table => '{{t}}', where => 'id < 4', {EVERY_FILE})",
    f"rewrite_data_files('{{t}}', 'sort', 'id DESC NULLS LAST', {EVERY_FILE})",
    f"rewrite_data_files('{{t}}', 'sort', 'zorder(id, part)', {EVERY_FILE})",
    "expire_snapshots('{t}', TIMESTAMP '2999-01-01 00:00:00', 1)",
]


@pytest.fixture(params=[2, 3], ids=["v2", "v3"])
def untidy(request, bergy, spark, java, t):
    """Makes `t` of small files in two specs, with everybody's deletes, and gives its query."""
    bergy.create(t, {"id": "int", "part": "string"}, [], row_modes("merge-on-read", request.param))
    bergy.sql(f"INSERT INTO {t} SELECT i, ['a', 'b'][i % 2 + 1] FROM range(6) r(i)")
    with java.commit(t) as delta:
        delta.delete_equal(["id"], [{"id": 0}])
    bergy.sql(f"""
        ALTER TABLE {t} ADD PARTITION FIELD part;
        INSERT INTO {t} VALUES (6, 'a'), (7, 'a'), (8, NULL), (9, NULL);
        INSERT INTO {t} VALUES (10, 'a'), (11, 'a'), (12, 'a');
        DELETE FROM {t} WHERE id IN (1, 6);
    """)
    spark.sql(f"UPDATE {t} SET id = id * 10 WHERE id IN (2, 8, 10)")
    with java.commit(t) as delta:
        delta.delete_equal(["id"], [{"id": 11, "part": "a"}])
    lineage = ", _row_id, _last_updated_sequence_number" if request.param == 3 else ""
    query = f"SELECT *{lineage} FROM {t}"
    assert column(bergy.sql(query), "id") == [3, 4, 5, 7, 9, 12, 20, 80, 100]
    return query


def test_no_action_changes_a_row_or_its_lineage(bergy, spark, t, untidy):
    before = bag(spark.sql(untidy))
    for call in CALLS:
        [result] = bergy.sql(f"CALL system.{call.format(t=t)}")
        assert any(result.values()), f"{call} did nothing"
        assert bag(spark.sql(untidy)) == bag(bergy.sql(untidy)) == before, call
        bergy.run("check", t, "--deep")


def test_bergy_reads_and_finds_sound_what_spark_maintains(bergy, spark, t, untidy):
    before = bag(bergy.sql(untidy))
    # Spark fails if it takes deletes of the null partition together with unpartitioned ones.
    deletes = f"""rewrite_position_delete_files('{{t}}', {EVERY_FILE}, where => "part = 'a'")"""
    for call in [deletes, *CALLS[1:3]]:
        spark.sql(f"CALL system.{call.format(t=t)}")
        assert bag(bergy.sql(untidy)) == before, call
        bergy.run("check", t, "--deep")


def test_maintain_leaves_the_rows_and_no_file_that_spark_finds_orphaned(bergy, spark, t, untidy):
    before = spark.sql(untidy)
    folder = local_path(bergy.describe(t, "table")["location"])
    (folder / "data/stray.parquet").touch()
    bergy.run("maintain", t, "--expire-older-than", "0s", "--orphans-older-than", "0s", "--force")
    assert bag(spark.sql(untidy)) == bag(before)
    live = column(spark.sql(f"SELECT DISTINCT file_path FROM {t}.all_files"), "file_path")
    on_disk = [path for path in (folder / "data").rglob("[!.]*") if path.is_file()]
    assert sorted(on_disk) == sorted(map(local_path, live))

    spark.sql(f"DELETE FROM {t} WHERE id = 3")
    assert bag(bergy.sql(untidy)) == bag(row for row in before if row["id"] != 3)


def test_spark_reads_a_copy_whose_paths_bergy_rewrote(bergy, spark, t, untidy, tmp_path):
    before = spark.sql(untidy)
    source, target = bergy.describe(t, "table")["location"], (tmp_path / "copy").as_uri()
    [result] = bergy.sql(f"CALL system.rewrite_table_path('{t}', '{source}', '{target}')")
    for line in local_path(result["file_list_location"]).read_text().splitlines():
        old, new = map(local_path, line.split(","))
        new.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(old, new)
    bergy.sql(f"DROP TABLE {t}")
    shutil.rmtree(local_path(source))
    spark.sql(f"CALL system.register_table('{t}', '{target}/metadata/{result['latest_version']}')")
    assert bag(spark.sql(untidy)) == bag(before)
    bergy.run("check", t, "--deep")


def test_procedures_give_the_columns_that_sparks_give(bergy, spark, t):
    bergy.sql(f"CREATE TABLE {t} AS SELECT 1 AS id")
    for name in (
        *("rewrite_data_files", "rewrite_position_delete_files", "rewrite_manifests"),
        *("expire_snapshots", "remove_orphan_files", "compute_table_stats"),
    ):
        call = f"CALL system.{name}('{t}')"
        heading = bergy.text("sql", call, "--format", "csv").splitlines()[0]
        assert heading.split(",") == spark.session.sql(call).columns, name


def estimates(bergy, java, engine, table):
    """What `engine` records for each column, and what Java's library makes of its sketch."""
    engine.sql(f"CALL system.compute_table_stats('{table}')")
    [statistics] = bergy.metadata(table)["statistics"]
    recorded = {
        blob["fields"][0]: int(blob["properties"]["ndv"]) for blob in statistics["blob-metadata"]
    }
    return recorded, java.sketches(table)


def test_sketches_of_every_type_hold_the_hashes_that_sparks_hold(bergy, spark, java, t):
    columns, rows = sample([name for name in PRIMITIVES if name not in NOT_IN_SPARK])
    bergy.create(t, columns)
    bergy.insert(t, columns, rows)
    assert estimates(bergy, java, bergy, t) == estimates(bergy, java, spark, t)


def test_spark_plans_with_bergys_estimate_of_many_values(bergy, spark, java, t):
    bergy.sql(f"CREATE TABLE {t} AS SELECT i AS id, 'n' || i % 3000 AS name FROM range(50000) r(i)")
    theirs, _ = estimates(bergy, java, spark, t)
    ours, sketches = estimates(bergy, java, bergy, t)
    assert ours == {id: int(sketch["estimate"]) for id, sketch in sketches.items()}
    assert ours[2] == theirs[2] == 3000
    # Beyond 4,096 values the estimate depends on when the sketch was last trimmed.
    assert ours[1] == pytest.approx(theirs[1], rel=0.02)
    assert ours[1] == pytest.approx(50000, rel=0.05)
    assert spark.planned_distinct_counts(t) == {"id": ours[1], "name": ours[2]}
