"""DELETE, UPDATE and MERGE: Spark reads what Bergy changed, and each changes the other's work."""

import pytest

from support.rows import bag, column
from support.samples import ALL, sample
from support.spark import FILE_FORMATS, MODES, row_modes

SOURCE = "(SELECT * FROM (VALUES (1, 'x'), (5, 'y'), (20, 'z')) AS v(id, part))"


def changes(table):
    """Each touches a file that an earlier one has changed."""
    return [
        f"DELETE FROM {table} WHERE id IN (0, 3)",
        f"UPDATE {table} SET id = id * 10, part = 'b' WHERE id IN (4, 7)",
        f"""MERGE INTO {table} t USING {SOURCE} s ON t.id = s.id
            WHEN MATCHED AND s.part = 'x' THEN DELETE
            WHEN MATCHED THEN UPDATE SET *
            WHEN NOT MATCHED THEN INSERT *
            WHEN NOT MATCHED BY SOURCE AND t.id = 8 THEN UPDATE SET part = NULL""",
    ]


CHANGED = [(2, "a"), (5, "y"), (6, "a"), (8, None), (9, "b"), (20, "z"), (40, "b"), (70, "b")]


def fill(bergy, table, properties):
    bergy.create(table, {"id": "int", "part": "string"}, ["part"], properties)
    bergy.sql(f"INSERT INTO {table} SELECT i, ['a', 'b'][i % 2 + 1] FROM range(10) r(i)")


@pytest.mark.parametrize(
    ("version", "mode", "file_format"),
    [
        *((version, "copy-on-write", FILE_FORMATS[version - 1]) for version in (1, 2, 3)),
        *((2, "merge-on-read", file_format) for file_format in FILE_FORMATS),
        (3, "merge-on-read", "parquet"),
    ],
)
def test_spark_reads_bergys_changes(bergy, spark, both_give, t, version, mode, file_format):
    fill(bergy, t, row_modes(mode, version) | {"write.format.default": file_format})
    bergy.sql(";".join(changes(t)))
    both_give(f"SELECT * FROM {t}", CHANGED)
    both_give(f"SELECT id FROM {t} WHERE part = 'a'", [(2,), (6,)])
    formats = column(spark.sql(f"SELECT DISTINCT file_format FROM {t}.delete_files"), "file_format")
    delete_format = "PUFFIN" if version == 3 else file_format.upper()
    assert formats == ([delete_format] if mode == "merge-on-read" else [])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("version", [2, 3])
def test_each_changes_the_rows_that_the_other_left(bergy, spark, both_give, t, version, mode):
    """Twin tables take the same statements, each from the other engine."""
    stories = []
    for table, writers in ((f"{t}_a", (bergy, spark, bergy)), (f"{t}_b", (spark, bergy, spark))):
        fill(bergy, table, row_modes(mode, version))
        for writer, statement in zip(writers, changes(table), strict=True):
            writer.sql(statement)
        both_give(f"SELECT * FROM {table}", CHANGED)
        totals = ["operation", "total-records", "total-position-deletes", "total-equality-deletes"]
        summaries = [snapshot["summary"] for snapshot in bergy.metadata(table)["snapshots"]]
        stories.append([{name: summary[name] for name in totals} for summary in summaries])
    assert stories[0] == stories[1]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_a_changed_row_keeps_its_id_and_only_it_gets_a_new_sequence_number(
    bergy, spark, t, mode, file_format
):
    fill(bergy, t, row_modes(mode, 3) | {"write.format.default": file_format})
    row_ids = {row["id"]: row["_row_id"] for row in bergy.scan(t, select="id,_row_id")}
    bergy.sql(";".join(changes(t)))

    query = f"SELECT id, _row_id, _last_updated_sequence_number FROM {t}"
    rows = spark.sql(query)
    assert bag(bergy.sql(query)) == bag(rows)
    lineage = {id: (row_id, sequence) for id, row_id, sequence in map(dict.values, rows)}
    new_id, sequence = lineage.pop(20)
    assert new_id not in row_ids.values()
    assert sequence == 4
    assert lineage == {
        **{id: (row_ids[id], 1) for id in (2, 6, 9)},
        **{id * 10: (row_ids[id], 3) for id in (4, 7)},
        **{id: (row_ids[id], 4) for id in (5, 8)},
    }


def test_a_file_has_one_vector_whoever_deleted_from_it_before(bergy, spark, both_give, t):
    bergy.create(t, {"id": "int"}, properties=row_modes("merge-on-read", 2))
    bergy.sql(f"INSERT INTO {t} FROM range(6); DELETE FROM {t} WHERE id = 0")
    spark.sql(f"DELETE FROM {t} WHERE id = 1")
    bergy.sql(f"ALTER TABLE {t} SET TBLPROPERTIES ('format-version' = '3')")
    for id, writer in enumerate((bergy, spark, bergy), start=2):
        writer.sql(f"DELETE FROM {t} WHERE id = {id}")
        both_give(f"SELECT file_format, record_count FROM {t}.delete_files", [("PUFFIN", id + 1)])
    both_give(f"SELECT id FROM {t}", [(5,)])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("version", [2, 3])
def test_changes_reach_files_of_an_old_spec_and_revive_no_deleted_key(
    bergy, java, both_give, t, version, mode
):
    fill(bergy, t, row_modes(mode, version))
    with java.commit(t) as delta:
        delta.delete_equal(["id"], [{"id": 2, "part": "a"}, {"id": 4, "part": "a"}])
    bergy.sql(f"""
        ALTER TABLE {t} REPLACE PARTITION FIELD part WITH bucket(2, id);
        DELETE FROM {t} WHERE id IN (0, 1, 3);
        UPDATE {t} SET id = id + 100 WHERE id BETWEEN 4 AND 7;
    """)
    both_give(f"SELECT id FROM {t}", [(8,), (9,), (105,), (106,), (107,)])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_an_update_keeps_the_exact_values_that_java_wrote(bergy, java, t, mode, file_format):
    columns, rows = sample(ALL)
    bergy.create(t, columns, [], row_modes(mode, 2) | {"write.format.default": file_format})
    java.append(t, rows)
    bergy.sql(f"UPDATE {t} SET id = -id WHERE id > 0")
    assert bag(java.read(t)) == bag(row | {"id": -row["id"]} for row in rows)


def test_whole_partitions_are_replaced_and_dropped(bergy, spark, both_give, t):
    fill(bergy, t, row_modes("merge-on-read", 3))
    spark.sql(f"DELETE FROM {t} WHERE id IN (0, 1)")
    bergy.sql(f"""
        SET spark.sql.sources.partitionOverwriteMode = dynamic;
        INSERT OVERWRITE {t} VALUES (0, 'a'), (11, 'c');
        DELETE FROM {t} WHERE part = 'b';
    """)
    both_give(f"SELECT * FROM {t}", [(0, "a"), (11, "c")])
    both_give(f"SELECT file_path FROM {t}.delete_files", [])
    bergy.sql(f"TRUNCATE TABLE {t}")
    both_give(f"SELECT count(*) AS n FROM {t}", [(0,)])


def test_spark_reads_both_tables_of_a_transaction(bergy, spark, both_give, t):
    fill(bergy, t, row_modes("merge-on-read", 3))
    bergy.sql(f"""
        BEGIN;
        CREATE TABLE {t}_gone AS SELECT id FROM {t} WHERE id IN (0, 3);
        {";".join(changes(t))};
        COMMIT;
    """)
    both_give(f"SELECT * FROM {t}", CHANGED)
    both_give(f"SELECT * FROM {t}_gone", [(0,), (3,)])
    assert len(set(column(spark.sql(f"SELECT _row_id FROM {t}"), "_row_id"))) == len(CHANGED)


@pytest.mark.parametrize(
    "arguments", ["", ", net_changes => true", ", identifier_columns => array('id')"]
)
def test_the_changelog_of_either_mode_is_the_one_that_spark_gives(bergy, spark, t, arguments):
    """Spark has one for copy-on-write alone."""

    def changelog(engine, table):
        view = "changelog_view => 'changelog'"
        return engine.sql(f"""
            CALL system.create_changelog_view(table => '{table}', {view}{arguments});
            SELECT id, part, _change_type, _change_ordinal FROM changelog
        """)

    for table, mode in zip((t, f"{t}_mor"), MODES, strict=True):
        fill(bergy, table, row_modes(mode, 2))
        bergy.sql(";".join(changes(table)))
    theirs = changelog(spark, t)
    spark.sql("DROP VIEW changelog")
    assert len(theirs) >= len(CHANGED)
    if "net_changes" in arguments:
        # Spark dates a row by the last rewrite that copied it, and Bergy by its insertion.
        inserted = {2: 0, 6: 0, 9: 0, 40: 2, 70: 2, 5: 3, 8: 3, 20: 3}
        theirs = [row | {"_change_ordinal": inserted[row["id"]]} for row in theirs]
    for table in (t, f"{t}_mor"):
        _, *ours = changelog(bergy, table)
        assert bag(ours) == bag(theirs), table
