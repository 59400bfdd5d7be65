"""What holds on every catalog that is a service."""

import pytest

from support.catalog_cases import check_java_and_bergy_share_tables, ids, run_contract
from support.server import Server, table_path

DATABASES = ["postgres", "mysql", "mariadb"]
FLAT = ["NamespacesAreMatchedByWholeLevels", "NamespacesDifferByCase", "OddNames"]
LEFT_OUT = {
    "hive": FLAT,
    "glue": [*FLAT, "ViewsAndTables"],
    # Nothing is ever deleted there, and a '#' in a name starts a commit's hash.
    "nessie": ["OldFilesLeave", "OutrunByDeletion", "OddNames"],
}


@pytest.fixture(params=[*DATABASES, "hive", "glue", "nessie"])
def kind(request):
    return request.param


def test_the_contract_holds(service, kind):
    def properties_for(folder):
        return service.new_catalog()[0] | {"warehouse": folder}

    run_contract(properties_for, LEFT_OUT.get(kind, []))


def test_java_and_bergy_share_tables(bergy, spark):
    check_java_and_bergy_share_tables(bergy, spark)


def test_each_reads_the_others_views_and_follows_its_renames(bergy, spark, kind):
    bergy.sql("CREATE TABLE db.t AS SELECT 1 AS id; ALTER TABLE db.t RENAME TO db.u")
    spark.sql("INSERT INTO db.u VALUES (2); ALTER TABLE db.u RENAME TO db.t")
    assert ids(bergy, "db.t") == [1, 2]
    if kind == "glue":
        assert "cannot hold views" in bergy.error("sql", "CREATE VIEW db.v AS SELECT 1")
        return
    bergy.sql("CREATE VIEW db.ours AS SELECT id FROM db.t")
    spark.sql("CREATE VIEW db.theirs AS SELECT id FROM db.t")
    assert ids(spark, "db.ours") == ids(bergy, "db.theirs") == [1, 2]
    assert [row["tableName"] for row in spark.sql("SHOW TABLES IN db")] == ["t"]


def test_a_commit_whose_reply_is_lost_is_found_and_not_repeated(bergy, relayed, service):
    bergy.sql("CREATE TABLE db.t AS SELECT 1 AS id")
    relayed.relay.lose_reply_to(service.commit_mark)
    relayed.sql("INSERT INTO db.t VALUES (2)")
    assert relayed.relay.trigger is None
    assert ids(bergy, "db.t") == [1, 2]
    bergy.run("check", "db.t")


def test_the_server_can_stand_before_it(bergy, tmp_path):
    server = Server(bergy)
    client = ["--catalog", server.url]
    script = "CREATE TABLE db.t AS SELECT 1 AS id; INSERT INTO db.t VALUES (2)"
    bergy.run("sql", script, *client)
    assert ids(bergy, "db.t") == [1, 2]
    bergy.run("sql", "DROP TABLE db.t PURGE", *client)
    server.call("HEAD", table_path("t"), status=404)


def test_a_name_with_capitals_is_not_taken_for_another_table(bergy):
    bergy.sql("CREATE TABLE db.Orders AS SELECT 1 AS id; DROP TABLE db.Orders PURGE")
    assert bergy.rows("ls", "db") == []


def test_a_catalog_is_migrated_there_and_back(bergy, tmp_path):
    first, last = (tmp_path / name for name in ("first", "last"))
    bergy.run("sql", "CREATE NAMESPACE a; CREATE TABLE a.t AS SELECT 1 AS id", "--catalog", first)
    bergy.run("migrate", "--from", first, "--to", "default")
    bergy.sql("INSERT INTO a.t VALUES (2)")
    bergy.run("migrate", "--from", "default", "--to", last, "a")
    assert bergy.rows("sql", "SELECT sum(id) AS ids FROM a.t", "--catalog", last) == [{"ids": 3}]


def test_a_service_that_is_down_is_named_and_no_secret_is(bergy, service):
    old = f":{service.port}"
    bergy.configure({key: value.replace(old, ":1") for key, value in bergy.properties.items()})
    errors = bergy.error("ls")
    assert "127.0.0.1:1" in errors
    assert "w:rd" not in errors
