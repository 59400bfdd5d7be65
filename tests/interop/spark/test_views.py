def test_each_queries_renames_and_drops_the_views_of_the_other(bergy, spark, both_give, t):
    bergy.sql(f"CREATE TABLE {t} AS SELECT i::INT AS id FROM range(4) r(i)")
    for maker, other, view in ((bergy, spark, f"{t}_ours"), (spark, bergy, f"{t}_theirs")):
        maker.sql(f"CREATE VIEW {view} (n) AS SELECT id + 1 FROM {t} WHERE id > 1")
        both_give(f"SELECT n FROM {view}", [(3,), (4,)])
        other.sql(f"ALTER VIEW {view} RENAME TO {view}2")
        both_give(f"SELECT count(*) AS n FROM {view}2", [(2,)])
        other.sql(f"DROP VIEW {view}2")
        assert not [row for row in bergy.rows("ls", "db") if row["name"].startswith(view)]


def test_replacing_a_view_keeps_the_sql_of_spark(bergy, spark, t):
    spark.sql(f"CREATE VIEW {t} AS SELECT size(array(1, 2)) AS n")
    bergy.sql(f"CREATE OR REPLACE VIEW {t} AS SELECT len([1, 2])::INT AS n")
    assert bergy.sql(f"FROM {t}") == spark.sql(f"SELECT * FROM {t}") == [{"n": 2}]


def test_views_and_tables_are_told_apart(bergy, spark):
    bergy.sql("CREATE NAMESPACE apart; CREATE VIEW apart.v AS SELECT 1 AS n")
    spark.sql("CREATE TABLE apart.t (id INT) USING iceberg")
    assert [row["tableName"] for row in spark.sql("SHOW TABLES IN apart")] == ["t"]
    assert [row["viewName"] for row in spark.sql("SHOW VIEWS IN apart")] == ["v"]
    assert [row["kind"] for row in bergy.rows("ls", "apart")] == ["table", "view"]
