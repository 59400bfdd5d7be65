"""The Hive Metastore's locks and parameters, and Hive's own tables."""

import re
import time

import pytest

from support.catalog_cases import ids
from support.command import local_path
from support.rows import bag


@pytest.fixture
def kind():
    return "hive"


@pytest.fixture
def metastore(session):
    """Hive's own client."""
    hive = session._jvm.org.apache.hadoop.hive
    settings = hive.conf.HiveConf(
        session._jsc.hadoopConfiguration(), hive.conf.HiveConf._java_lang_class
    )
    client = hive.metastore.HiveMetaStoreClient(settings)
    yield client
    client.close()


@pytest.fixture
def table(bergy):
    bergy.sql("CREATE TABLE db.t TBLPROPERTIES ('gone' = 'soon') AS SELECT 1 AS id")


def locks_of(metastore):
    return [lock.getLockid() for lock in metastore.showLocks().getLocks()]


def test_a_commit_keeps_others_parameters_and_names_the_previous_file(bergy, metastore, table):
    record = metastore.getTable("db", "t")
    record.putToParameters("another.tool", "was here")
    metastore.alter_table("db", "t", record)
    before = record.getParameters()["metadata_location"]
    bergy.sql("ALTER TABLE db.t UNSET TBLPROPERTIES ('gone')")
    parameters = dict(metastore.getTable("db", "t").getParameters())
    assert parameters["previous_metadata_location"] == before
    assert local_path(parameters["metadata_location"]) == bergy.metadata_file("db.t")
    assert (parameters["another.tool"], parameters["numRows"]) == ("was here", "1")
    assert "gone" not in parameters
    assert locks_of(metastore) == []


def test_a_writer_that_stalls_and_loses_its_lock_overwrites_nobody(
    bergy, relayed, metastore, table
):
    def take_over():
        [lock] = locks_of(metastore)
        metastore.unlock(lock)
        bergy.sql("INSERT INTO db.t VALUES (2)")

    relayed.relay.before(b"alter_table", take_over)
    relayed.sql("INSERT INTO db.t VALUES (3)")
    assert ids(bergy, "db.t") == [1, 2, 3]


def test_a_lock_gets_heartbeats_and_a_writer_that_tires_of_waiting_leaves_none(
    bergy, relayed, metastore, table
):
    seen = {}

    def stall():
        impatient = "-Piceberg.hive.lock-timeout-ms=300"
        seen["errors"] = bergy.error("sql", "INSERT INTO db.t VALUES (9)", impatient)
        seen["locks"] = locks_of(metastore)
        time.sleep(0.5)

    relayed.relay.before(b"alter_table", stall)
    relayed.run(
        "sql", "INSERT INTO db.t VALUES (2)", "-Piceberg.hive.lock-heartbeat-interval-ms=50"
    )
    assert "keeps the lock" in seen["errors"]
    assert len(seen["locks"]) == 1
    assert len(re.findall(b"heartbeat", relayed.relay.sent)) > 4
    assert ids(bergy, "db.t") == [1, 2]


def test_a_lock_whose_reply_is_lost_is_found_and_released(relayed, metastore, table):
    relayed.relay.lose_reply_to(b"\x04lock")
    relayed.run("sql", "INSERT INTO db.t VALUES (2)", "-Piceberg.hive.lock-timeout-ms=5000")
    assert (relayed.relay.trigger, locks_of(metastore)) == (None, [])


def test_without_locks_the_metastore_itself_refuses_a_stale_commit(bergy, relayed, spark, table):
    bergy.sql("ALTER TABLE db.t SET TBLPROPERTIES ('engine.hive.lock-enabled' = 'false')")
    relayed.relay.before(b"alter_table", lambda: spark.sql("INSERT INTO db.t VALUES (2)"))
    relayed.sql("INSERT INTO db.t VALUES (3)")
    assert ids(bergy, "db.t") == [1, 2, 3]
    assert b"unlock" not in relayed.relay.sent


@pytest.fixture(params=["PARQUET", "ORC"])
def plain_rows(request, bergy, spark, tmp_path):
    """Of the managed Hive table db.plain, one of whose partitions lies elsewhere."""
    table = "spark_catalog.db.plain"
    spark.sql(f"""
        CREATE TABLE {table}
            (id SMALLINT, price DECIMAL(9, 2), point STRUCT<x: INT, tags: ARRAY<STRING>>)
            PARTITIONED BY (region STRING) STORED AS {request.param};
        ALTER TABLE {table} ADD PARTITION (region = 'far') LOCATION '{tmp_path}/elsewhere';
        ALTER TABLE {table} ADD PARTITION (region = 'empty');
        INSERT INTO {table} PARTITION (region = 'far') VALUES (1, 1.5, NULL);
        INSERT INTO {table} VALUES (2, NULL, named_struct('x', 1, 'tags', array('a')), 'a/b=c'),
                                   (3, 0, NULL, NULL)""")
    yield bag(spark.sql(f"SELECT * FROM {table}"))
    for name in ("plain", "plain_backup_"):
        spark.sql(f"DROP TABLE IF EXISTS spark_catalog.db.{name}")


def test_a_hive_table_is_migrated_in_place(bergy, spark, plain_rows):
    assert bergy.sql("SHOW TABLES IN db") == []
    assert "not an Iceberg table" in bergy.error("sql", "CREATE TABLE db.plain (id INT)")
    assert bergy.sql("CALL system.migrate('db.plain')") == [{"migrated_files_count": 3}]
    assert bag(spark.sql("SELECT * FROM spark_catalog.db.plain_backup_")) == plain_rows
    spark.sql("DROP TABLE spark_catalog.db.plain_backup_")
    assert bag(bergy.scan("db.plain")) == bag(spark.sql("SELECT * FROM db.plain")) == plain_rows
    assert "Iceberg's already" in bergy.error("sql", "CALL system.migrate('db.plain')")
    bergy.sql("DROP TABLE db.plain")


def test_a_snapshot_never_touches_the_hive_tables_files(bergy, spark, plain_rows):
    assert bergy.sql("CALL system.snapshot('db.plain', 'db.copy')") == [{"imported_files_count": 3}]
    assert bag(bergy.scan("db.copy")) == bag(spark.sql("SELECT * FROM db.copy")) == plain_rows
    bergy.sql("DELETE FROM db.copy WHERE id = 1")
    bergy.run("maintain", "db.copy", "--expire-older-than", "0s")
    bergy.sql("DROP TABLE db.copy PURGE")
    assert bag(spark.sql("SELECT * FROM spark_catalog.db.plain")) == plain_rows


def test_a_migration_that_fails_leaves_the_hive_table(bergy, spark, metastore, plain_rows):
    folder = local_path(metastore.getTable("db", "plain").getSd().getLocation())
    (folder / "region=empty").mkdir(exist_ok=True)
    (junk := folder / "region=empty/junk").write_text("no data file")
    assert "junk" in bergy.error("sql", "CALL system.migrate('db.plain')")
    junk.unlink()
    assert metastore.getTable("db", "plain").getTableType() == "MANAGED_TABLE"
    assert bag(spark.sql("SELECT * FROM spark_catalog.db.plain")) == plain_rows
