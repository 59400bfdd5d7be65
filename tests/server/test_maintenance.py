"""`--maintain`."""

import sqlite3
import time
from contextlib import closing

from support.command import PATIENCE_SECONDS
from support.server import Server

OPTIONS = ("--maintain", "--maintain-every", "1s")


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def fragmented(table, properties="'a' = 'b'"):
    inserts = "".join(f"INSERT INTO {table} VALUES ({number});" for number in range(6))
    return f"CREATE TABLE {table} (id INT) TBLPROPERTIES ({properties}); {inserts}"


def rounds(server):
    return server.metric("bergy_tables_maintained_total")


def test_tables_are_maintained_as_their_properties_allow_though_one_is_broken(bergy):
    bergy.sql(
        "CREATE NAMESPACE db; CREATE NAMESPACE db.inner; CREATE TABLE db.broken (id INT);"
        + fragmented("db.kept", "'maintenance.enabled' = 'false'")
        + fragmented("db.inner.t")
    )
    bergy.metadata_file("db.broken").write_text("{")
    server = Server(bergy, *OPTIONS)

    wait_until(lambda: len(bergy.rows("plan", "db.inner.t")) == 1)

    assert sorted(row["id"] for row in bergy.scan("db.inner.t")) == list(range(6))
    assert len(bergy.rows("plan", "db.kept")) == 6
    failed = {event["table"] for event in server.stop() if event["event"] == "maintenance failed"}
    assert failed == {"db.broken"}


def test_one_server_maintains_until_it_stops_or_its_lease_expires(bergy):
    bergy.sql("CREATE NAMESPACE db; CREATE TABLE db.t (id INT)")
    first = Server(bergy, *OPTIONS)
    wait_until(lambda: rounds(first) >= 1)
    second = Server(bergy, *OPTIONS)
    before = rounds(first)
    wait_until(lambda: rounds(first) >= before + 2)
    assert rounds(second) == 0

    first.stop()
    wait_until(lambda: rounds(second) >= 1)

    second.process.kill()
    second.process.wait()
    with closing(sqlite3.connect(bergy.warehouse / "server.db")) as state, state:
        state.execute("UPDATE bergy_leases SET until_ms = until_ms - 60000")
    third = Server(bergy, *OPTIONS)
    wait_until(lambda: rounds(third) >= 1)
