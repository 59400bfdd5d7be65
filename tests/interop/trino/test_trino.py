"""Trino, Spark, Bergy and PyIceberg on the same tables, through `bergy serve`."""

import pytest

from support.spark import MODES, row_modes


@pytest.mark.parametrize("mode", MODES)
def test_each_engine_changes_a_table_in_turn(lake, spark, trino, all_see, mode):
    table = "db." + mode.replace("-", "_")
    properties = ", ".join(f"'{key}' = '{value}'" for key, value in row_modes(mode, 2).items())
    rows = {id: "spark" if id < 15 else "merged" for id in range(25)}

    def check():
        all_see(table, [{"id": id, "note": note} for id, note in rows.items()])

    spark.sql(f"""
        CREATE TABLE {table} PARTITIONED BY (bucket(3, id)) TBLPROPERTIES ({properties})
            AS SELECT id, 'spark' AS note FROM range(20);
        MERGE INTO {table} t USING (SELECT id, 'merged' AS note FROM range(15, 25)) s ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""")
    check()

    trino.sql(f"DELETE FROM {table} WHERE id % 4 = 0")
    trino.sql(f"UPDATE {table} SET note = 'trino' WHERE id = 1")
    rows = {id: note for id, note in rows.items() if id % 4} | {1: "trino"}
    check()

    lake.bergy.sql(f"UPDATE {table} SET note = 'bergy' WHERE id IN (2, 4, 17)")
    rows |= {2: "bergy", 17: "bergy"}
    check()

    lake.bergy.run("maintain", table, "--expire-older-than", "0s")
    assert lake.bergy.sql(f"SELECT * FROM {table}.delete_files") == []
    lake.bergy.run("check", table, "--deep")
    check()


def test_trino_reads_bergys_types_and_history(lake, trino):
    lake.bergy.sql("""
        CREATE TABLE db.typed (at TIMESTAMP, price DECIMAL(20, 2), key UUID, tags ARRAY<STRING>)
            PARTITIONED BY (days(at), bucket(4, key));
        INSERT INTO db.typed VALUES
            ('1969-12-31 23:59:59.000001', -1.5, 'f79c3e09-677c-4bbd-a479-3f349cb785e7', ['é']);
        ALTER TABLE db.typed CREATE TAG first;
        DELETE FROM db.typed""")
    assert trino.sql("SELECT * FROM db.typed") == []
    query = """SELECT CAST(at AS VARCHAR) AS at, price, key, tags
               FROM db.typed FOR VERSION AS OF 'first' WHERE at < DATE '1970-01-01'"""
    assert trino.sql(query) == [
        {
            "at": "1969-12-31 23:59:59.000001",
            "price": "-1.50",
            "key": "f79c3e09-677c-4bbd-a479-3f349cb785e7",
            "tags": ["é"],
        }
    ]


def test_trino_creates_renames_and_drops(lake, trino):
    trino.sql("CREATE SCHEMA theirs")
    trino.sql("CREATE TABLE theirs.t WITH (format = 'ORC') AS SELECT 1 AS id")
    trino.sql("ALTER TABLE theirs.t ADD COLUMN note VARCHAR")
    trino.sql("ALTER TABLE theirs.t RENAME TO theirs.u")
    assert lake.bergy.scan("theirs.u") == [{"id": 1, "note": None}]
    trino.sql("DROP TABLE theirs.u")
    assert lake.bergy.rows("ls", "theirs") == []
