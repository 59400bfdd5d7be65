"""The JDBC layout on a database server."""

from urllib.parse import quote

import pytest

from support.catalog_cases import ids
from support.catalog_services import PASSWORD
from support.server import Server, add_principal, table_path


@pytest.fixture(params=["postgres", "mysql", "mariadb"])
def kind(request):
    return request.param


def test_a_database_that_java_made_in_schema_v0_is_altered_only_on_request(
    bergy, spark_on, service, tmp_path
):
    ours, theirs = (one | {"warehouse": tmp_path.as_uri()} for one in service.new_catalog())
    spark = spark_on(theirs | {"jdbc.schema-version": "V0"})
    spark.sql("CREATE NAMESPACE db; CREATE TABLE db.t AS SELECT 1 AS id")
    bergy.configure(ours)
    bergy.sql("INSERT INTO db.t VALUES (2)")
    view = "CREATE VIEW db.v AS SELECT id FROM db.t"
    assert "jdbc.schema-version=V1" in bergy.error("sql", view)
    bergy.run("sql", view + "; INSERT INTO db.t VALUES (3)", "-P", "jdbc.schema-version=V1")
    assert ids(bergy, "db.v") == ids(spark_on(theirs), "db.t") == [1, 2, 3]


def test_the_password_may_stand_in_the_uri_and_a_wrong_one_is_not_shown(bergy):
    scheme, place = bergy.properties["uri"].removeprefix("jdbc:").split("://")
    uri = f"{scheme}+driver://test:{quote(PASSWORD, safe='')}@{place}"
    assert bergy.rows("ls", "--catalog", uri) == [{"name": "db", "kind": "namespace"}]
    errors = bergy.error("ls", "--catalog", f"{scheme}://test:hunter2@{place}")
    assert "jdbc.password" in errors
    assert "hunter2" not in errors


def test_a_name_that_is_too_long_is_refused_and_not_cut(bergy):
    assert "too long" in bergy.error("sql", f"CREATE TABLE db.{'n' * 256} (id INT)")
    assert bergy.sql("SHOW TABLES IN db") == []


def test_a_lost_connection_is_made_again(bergy, relayed):
    bergy.sql("CREATE TABLE db.t (id INT)")
    server = Server(relayed)
    server.metadata("t")
    for start in (b"BEGIN", b"START TRANSACTION"):
        if start in relayed.relay.sent:
            relayed.relay.lose_reply_to(start)
    server.metadata("t")
    assert relayed.relay.trigger is None


def test_two_servers_share_their_state_and_one_goes_on_when_the_other_is_killed(bergy):
    credential = add_principal(bergy, "etl", "manage catalog")
    servers = [Server(bergy), Server(bergy)]
    token = servers[0].token(credential)

    def writer(server, values):
        script = "".join(f"INSERT INTO db.t VALUES ({id}); SELECT {id};" for id in values)
        options = ["--catalog", server.url, f"-Ptoken={token}", "-Prest.client.max-retries=1"]
        return bergy.start("sql", script, *options, "--format", "jsonl")

    servers[1].bearing(token).create_table("t")
    bergy.sql("ALTER TABLE db.t DROP COLUMN region")
    doomed, survivor = writer(servers[0], range(100, 400)), writer(servers[1], range(40))
    acknowledged = [doomed.stdout.readline() for _ in range(5)]
    servers[0].process.kill()
    acknowledged += doomed.stdout.readlines()
    assert survivor.wait(120) == 0

    found = ids(bergy, "db.t")
    sure = [*range(40), *range(100, 100 + len(acknowledged))]
    assert found in (sure, [*sure, sure[-1] + 1])
    servers[1].bearing(token).call("GET", table_path("t"))
