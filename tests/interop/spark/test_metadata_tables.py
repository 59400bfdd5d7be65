import pyarrow.parquet as pq
import pytest

from support.command import local_path
from support.rows import bag, plain_rows

METADATA_TABLES = [
    *("snapshots", "history", "refs", "metadata_log_entries", "partitions", "position_deletes"),
    *("manifests", "entries", "files", "data_files", "delete_files"),
    *("all_manifests", "all_entries", "all_files", "all_data_files", "all_delete_files"),
]
METRICS = [
    *("column_sizes", "value_counts", "null_value_counts", "nan_value_counts"),
    *("lower_bounds", "upper_bounds"),
]
SHAPES = {"v1": (1, True), "v2": (2, True), "v3": (3, True), "unpartitioned": (2, False)}


@pytest.fixture(scope="module", params=SHAPES)
def table(request, bergy, spark, java):
    """One with a long story, which both engines wrote."""
    version, partitioned = SHAPES[request.param]
    t = f"db.inspected_{request.param}"
    columns = {"id": "int", "seen": "timestamp", "price": "double", "p": {"name": "string"}}
    properties = {"format-version": version, "write.delete.mode": "merge-on-read"}
    if version == 1:
        del properties["write.delete.mode"]
    bergy.create(t, columns, ["days(seen)"] if partitioned else [], properties)
    rows = [
        {"id": n, "seen": f"2026-09-2{n % 2}T10:00:00", "price": n / 2, "p": {"name": f"n{n}"}}
        for n in range(12)
    ]
    bergy.insert(t, columns, rows[:6])
    bergy.sql(f"ALTER TABLE {t} CREATE TAG first")
    spark.sql(f"DELETE FROM {t} WHERE id = 2")
    if partitioned:
        bergy.sql(f"ALTER TABLE {t} ADD PARTITION FIELD bucket(2, id)")
    spark.insert(t, columns, rows[6:9])
    if version > 1:
        with java.commit(t) as delta:
            delta.delete_equal(["id"], [rows[7]])
    kept = bergy.current_snapshot(t)
    bergy.insert(t, columns, rows[9:10], verb="OVERWRITE")
    bergy.sql(f"CALL system.rollback_to_snapshot('{t}', {kept})")
    bergy.insert(t, columns, rows[10:])
    return t


def without_empty_metrics(row):
    """A manifest says "no figures" by null or by an empty map. Bergy shows both as null."""
    if "data_file" in row:
        return row | {"data_file": without_empty_metrics(row["data_file"])}
    return row | {name: row[name] or None for name in METRICS if name in row}


@pytest.mark.parametrize("name", METADATA_TABLES)
def test_a_metadata_table_equals_sparks(bergy, spark, table, name):
    query = f"SELECT * FROM {table}.{name}"
    heading = bergy.text("scan", f"{table}.{name}", "--limit", "0", "--format", "csv")
    assert heading.strip().split(",") == spark.session.sql(query).columns
    ours, theirs = bergy.sql(query), list(map(without_empty_metrics, spark.sql(query)))
    # Column by column first, for a short report.
    for column in heading.strip().split(","):
        assert bag({column: r[column]} for r in ours) == bag({column: r[column]} for r in theirs)
    assert bag(ours) == bag(theirs)


def test_metadata_columns_equal_sparks(bergy, spark, table):
    partition = "" if table.endswith("unpartitioned") else ", _partition"
    query = f"SELECT id, _file, _pos, _spec_id{partition} FROM {table}"
    assert bag(bergy.sql(query)) == bag(spark.sql(query))


def test_the_totals_in_bergys_summary_are_those_of_the_files(bergy, spark, table):
    summary = bergy.metadata(table)["snapshots"][-1]["summary"]
    files = spark.sql(f"SELECT content, record_count FROM {table}.files")
    for content, total in enumerate(["records", "position-deletes", "equality-deletes"]):
        counts = [file["record_count"] for file in files if file["content"] == content]
        assert int(summary[f"total-{total}"]) == sum(counts)


@pytest.mark.parametrize("version", [2, 3])
def test_partition_statistics_equal_sparks(bergy, spark, t, version):
    properties = {"format-version": version, "write.delete.mode": "merge-on-read"}
    bergy.create(t, {"id": "int", "part": "string"}, ["part"], properties)
    bergy.sql(f"INSERT INTO {t} VALUES (1, 'a'), (2, 'a'), (3, NULL)")
    spark.sql(f"DELETE FROM {t} WHERE id = 1")
    spark.sql(f"CALL system.register_table('{t}_twin', '{bergy.metadata_file(t)}')")

    def statistics(engine, table):
        [result] = engine.sql(f"CALL system.compute_partition_stats('{table}')")
        return plain_rows(pq.read_table(local_path(result["partition_statistics_file"])))

    assert statistics(bergy, t) == statistics(spark, f"{t}_twin")
    # Spark builds on the file that is there.
    bergy.sql(f"INSERT INTO {t} VALUES (4, 'a'), (5, NULL)")
    counts = [(row["data_record_count"], row["total_record_count"]) for row in statistics(spark, t)]
    assert counts == [(2, None), (3, None)]


def test_sparks_statistics_outlast_bergys_commits(bergy, spark, t):
    bergy.sql(f"CREATE TABLE {t} AS SELECT 1 AS id")
    spark.sql(f"CALL system.compute_table_stats('{t}')")
    [statistics] = bergy.metadata(t)["statistics"]
    bergy.sql(f"INSERT INTO {t} VALUES (2)")
    assert bergy.metadata(t)["statistics"] == [statistics]


def test_spark_expires_bergys_snapshots_and_deletes_only_dead_files(bergy, spark, both_give, t):
    bergy.sql(f"""
        CREATE TABLE {t} AS SELECT 1 AS id;
        INSERT OVERWRITE {t} VALUES (2);
        INSERT INTO {t} VALUES (3);
    """)
    spark.sql(f"CALL system.expire_snapshots('{t}', TIMESTAMP '2999-01-01 00:00:00', 1)")
    both_give(f"SELECT id FROM {t}", [(2,), (3,)])
    folder = local_path(bergy.describe(t, "table")["location"])
    assert len(list(folder.rglob("*.parquet"))) == 2
