"""Spark through `bergy serve`, signed in."""

import itertools

import pytest
from pyiceberg.catalog.rest import RestCatalog

from support.rows import bag, plain_rows
from support.server import Server, add_principal
from support.spark import MODES, rest_catalog

CATALOG_NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def server(bergy):
    # Short, so that Java has to renew its tokens.
    server = Server(bergy, "--token-lifetime", "4s")
    yield server
    server.stop()


@pytest.fixture
def catalog_for(bergy, server, session):
    """From grants to the name of a Spark catalog that has them."""

    def add(*grants):
        name = f"rest{next(CATALOG_NUMBERS)}"
        properties = rest_catalog(server, add_principal(bergy, name, *grants))
        session.conf.set(f"spark.sql.catalog.{name}", "org.apache.iceberg.spark.SparkCatalog")
        for key, value in (properties | {"cache-enabled": "false"}).items():
            session.conf.set(f"spark.sql.catalog.{name}.{key}", value)
        return name

    return add


@pytest.mark.parametrize("mode", MODES)
def test_spark_writes_and_merges_and_all_see_the_same(bergy, spark, server, catalog_for, t, mode):
    rest = catalog_for("manage namespace db")
    spark.sql(f"""
        CREATE TABLE {rest}.{t} PARTITIONED BY (bucket(2, id))
            TBLPROPERTIES ('write.merge.mode' = '{mode}')
            AS SELECT id, 'old' AS note FROM range(6);
        MERGE INTO {rest}.{t} t USING (SELECT id, 'new' AS note FROM range(4, 8)) s ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
        CREATE VIEW {rest}.{t}_view AS SELECT count(*) AS n FROM {rest}.{t}""")
    credential = add_principal(bergy, f"{rest}_peer", f"write table {t}")
    compact = f"CALL system.rewrite_data_files('{t}', options => map('rewrite-all', 'true'))"
    bergy.run("sql", compact, "--catalog", server.url, "-P", f"credential={credential}")

    expected = bag({"id": id, "note": "old" if id < 4 else "new"} for id in range(8))
    assert bag(spark.sql(f"SELECT * FROM {rest}.{t}")) == bag(bergy.scan(t)) == expected
    assert spark.sql(f"SELECT * FROM {rest}.{t}_view") == [{"n": 8}]
    with RestCatalog("bergy", uri=server.url, token=server.token(credential)) as catalog:
        assert bag(plain_rows(catalog.load_table(t).scan().to_arrow())) == expected


def test_a_grant_to_read_one_table_is_enough_to_query_it(bergy, spark, catalog_for, t):
    bergy.sql(f"CREATE TABLE {t} AS SELECT 1 AS id")
    rest = catalog_for(f"read table {t}")
    assert spark.sql(f"SELECT * FROM {rest}.{t}") == [{"id": 1}]
    assert spark.sql(f"SELECT operation FROM {rest}.{t}.snapshots") == [{"operation": "append"}]
    with pytest.raises(Exception, match="may not write"):
        spark.sql(f"INSERT INTO {rest}.{t} VALUES (2)")
