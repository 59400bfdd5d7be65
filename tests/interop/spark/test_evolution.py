"""Most of these run once with Bergy making the changes and once with Spark. Both always read."""

import pytest

from support.rows import bag, column
from support.spark import FILE_FORMATS


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_old_values_and_bounds_are_widened(bergy, engine, both_give, t, file_format):
    columns = {"x": "int", "f": "float", "d": "decimal(5, 2)"}
    engine.create(t, columns, ["truncate(10, x)"], {"write.format.default": file_format})
    engine.insert(t, columns, [{"x": -5, "f": 1.5, "d": "-1.28"}])
    for name, wider in {"x": "BIGINT", "f": "DOUBLE", "d": "DECIMAL(20, 2)"}.items():
        engine.sql(f"ALTER TABLE {t} ALTER COLUMN {name} TYPE {wider}")
    both_give(f"SELECT * FROM {t} WHERE x < 0 AND f = 1.5 AND d < 0", [(-5, 1.5, "-1.28")])
    if file_format != "avro":
        bounds = "readable_metrics.x.lower_bound AS x, readable_metrics.f.upper_bound AS f"
        both_give(f"SELECT {bounds} FROM {t}.files", [(-5, 1.5)])


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_odd_column_names_survive(bergy, engine, both_give, t, file_format):
    columns = dict.fromkeys(["a.b", "1st col", "pos", "file_path", "größe"], "string")
    row = {name: f"{name}/ %#" for name in columns}
    engine.create(t, columns, ["`1st col`", "`größe`"], {"write.format.default": file_format})
    engine.insert(t, columns, [row])
    both_give(f"SELECT * FROM {t} WHERE `1st col` = '{row['1st col']}'", [row.values()])


def test_snapshots_and_tags_keep_their_schema_and_branches_follow_the_table(
    bergy, engine, both_give, t
):
    engine.sql(f"""
        CREATE TABLE {t} (a INT, b INT) USING iceberg;
        INSERT INTO {t} VALUES (1, 2);
        ALTER TABLE {t} CREATE TAG release RETAIN 7 DAYS;
        ALTER TABLE {t} CREATE BRANCH audit;
        ALTER TABLE {t} RENAME COLUMN b TO c;
        INSERT INTO {t} VALUES (3, 4);
        INSERT INTO {t}.branch_audit VALUES (5, 6);
    """)
    first = bergy.rows("history", t)[0]
    for when in (
        f"VERSION AS OF {first['snapshot_id']}",
        "VERSION AS OF 'release'",
        f"TIMESTAMP AS OF '{first['made_current_at']}'",
    ):
        both_give(f"SELECT a, b FROM {t} {when} WHERE b = 2", [(1, 2)])
    both_give(f"SELECT a, c FROM {t} VERSION AS OF 'audit'", [(1, 2), (5, 6)])
    both_give(f"SELECT max_reference_age_in_ms FROM {t}.refs WHERE type = 'TAG'", [(604800000,)])


def test_a_replaced_table_keeps_its_history_and_its_columns_ids(bergy, engine, both_give, t):
    engine.sql(f"CREATE TABLE {t} USING iceberg PARTITIONED BY (b) AS SELECT 1 AS a, 2 AS b")
    first = bergy.current_snapshot(t)
    engine.sql(
        f"CREATE OR REPLACE TABLE {t} USING iceberg PARTITIONED BY (b) AS SELECT 3 AS b, 4 AS z"
    )
    metadata = bergy.metadata(t)
    assert {field["name"]: field["id"] for field in metadata["schemas"][-1]["fields"]} == {
        "b": 2,
        "z": 3,
    }
    both_give(f"SELECT * FROM {t} WHERE b = 3", [(3, 4)])
    both_give(f"SELECT * FROM {t} VERSION AS OF {first}", [(1, 2)])


def current_spec(bergy, table):
    metadata = bergy.metadata(table)
    [spec] = [s for s in metadata["partition-specs"] if s["spec-id"] == metadata["default-spec-id"]]
    return [(field["field-id"], field["name"], field["transform"]) for field in spec["fields"]]


def test_version_1_keeps_a_dropped_partition_field_as_void(bergy, engine, both_give, t):
    engine.create(t, {"id": "int", "c": "string"}, ["c"], {"format-version": 1})
    engine.sql(f"""
        INSERT INTO {t} VALUES (1, 'a');
        ALTER TABLE {t} DROP PARTITION FIELD c;
        INSERT OVERWRITE {t} VALUES (2, 'b');
        ALTER TABLE {t} ADD PARTITION FIELD c;
        INSERT INTO {t} VALUES (3, 'b');
    """)
    assert current_spec(bergy, t) == [(1000, "c_1000", "void"), (1001, "c", "identity")]
    both_give(f"SELECT id FROM {t} WHERE c = 'b' OR c = 'a'", [(2,), (3,)])


def test_the_source_of_an_old_partition_field_may_be_dropped(bergy, engine, both_give, t):
    engine.create(t, {"id": "int", "k": "int"}, ["bucket(4, k)"])
    engine.sql(f"""
        INSERT INTO {t} VALUES (1, 10);
        ALTER TABLE {t} DROP PARTITION FIELD bucket(4, k);
        ALTER TABLE {t} DROP COLUMN k;
    """)
    bergy.sql(f"INSERT INTO {t} VALUES (2)")
    both_give(f"SELECT * FROM {t}", [(1,), (2,)])
    assert sum(column(bergy.scan(f"{t}.partitions"), "record_count")) == 2
    assert len(bergy.rows("plan", t)) == 2


def test_manifests_keep_their_own_spec_when_they_are_merged(bergy, spark, engine, both_give, t):
    engine.create(t, {"a": "int", "b": "int"}, ["a"], {"commit.manifest.min-count-to-merge": 2})
    engine.sql(f"""
        INSERT INTO {t} VALUES (1, 10), (2, 20);
        INSERT INTO {t} VALUES (3, 30);
        ALTER TABLE {t} REPLACE PARTITION FIELD a WITH b;
        INSERT INTO {t} VALUES (4, 40);
    """)
    spark.sql(f"DELETE FROM {t} WHERE a = 1")
    engine.sql(f"ALTER TABLE {t} REPLACE PARTITION FIELD b WITH a; INSERT INTO {t} VALUES (5, 40)")
    assert current_spec(bergy, t) == [(1000, "a", "identity")]
    both_give(f"SELECT a, _spec_id FROM {t} WHERE b = 40 OR a < 3", [(2, 0), (4, 1), (5, 0)])


def test_both_write_in_the_order_that_either_sets(bergy, spark, engine, t):
    engine.sql(f"""
        CREATE TABLE {t} (id INT) USING iceberg;
        ALTER TABLE {t} WRITE ORDERED BY id DESC NULLS FIRST;
    """)
    for writer in (bergy, spark):
        writer.sql(f"INSERT OVERWRITE {t} VALUES (2), (NULL), (3), (1)")
        assert [row["id"] for row in bergy.scan(t)] == [None, 3, 2, 1]


def test_each_publishes_what_the_other_staged(bergy, spark, both_give, t):
    bergy.create(t, {"id": "int"}, properties={"write.wap.enabled": "true"})
    for writer, publisher, id in ((bergy, spark, 1), (spark, bergy, 2)):
        writer.sql(f"SET spark.wap.id = job{id}; INSERT INTO {t} VALUES ({id}); RESET spark.wap.id")
        assert {"id": id} not in bergy.scan(t)
        publisher.sql(f"CALL system.publish_changes('{t}', 'job{id}')")
    both_give(f"SELECT id FROM {t}", [(1,), (2,)])


def test_row_ids_agree_and_outlast_rewrites(bergy, spark, both_give, t):
    bergy.create(t, {"id": "int"}, properties={"commit.manifest.min-count-to-merge": 2})
    bergy.sql(f"INSERT INTO {t} VALUES (10), (11)")
    query = f"SELECT id, _row_id, _last_updated_sequence_number FROM {t}"
    bergy.sql(f"ALTER TABLE {t} SET TBLPROPERTIES ('format-version' = '3')")
    both_give(query, [(10, None, None), (11, None, None)])

    bergy.sql(f"INSERT INTO {t} VALUES (12)")
    spark.sql(f"INSERT INTO {t} VALUES (13)")
    bergy.sql(f"INSERT INTO {t} VALUES (14)")
    before = bergy.sql(query)
    assert bag(spark.sql(query)) == bag(before)
    assert len(set(column(before, "_row_id")) - {None}) == 5

    spark.sql(f"""
        CALL system.rewrite_data_files(table => '{t}', options => map('rewrite-all', 'true'));
        UPDATE {t} SET id = 21 WHERE id = 11;
    """)
    update = bergy.metadata(t)["last-sequence-number"]
    after = [(21, row["_row_id"], update) if row["id"] == 11 else row.values() for row in before]
    both_give(query, after)
