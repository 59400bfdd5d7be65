import contextlib
import os
import subprocess
from urllib.parse import urlsplit

import pytest

from support.command import ROOT
from support.proxy import Reply
from support.stores import Relay


@pytest.fixture(scope="session")
def contract():
    """Runs tests/io/contract_test.cc on a store."""
    subprocess.run([ROOT / "dev", "build", "io_test"], check=True)

    def run(store, properties, cases):
        lines = "\n".join(f"{key}={value}" for key, value in properties.items())
        result = subprocess.run(
            ["io_test", f"--gtest_filter={cases}"],
            env=os.environ | {"BERGY_TEST_STORE": store.root, "BERGY_TEST_PROPERTIES": lines},
            capture_output=True,
            text=True,
            errors="replace",
        )
        assert result.returncode == 0, result.stdout + result.stderr
        assert "[       OK ]" in result.stdout
        assert "SKIPPED" not in result.stdout

    return run


def test_the_store_keeps_the_contract(contract, store):
    contract(store, store.properties, "*Contract.*" if store.prefix == "s3" else "Contract.*")


def unreliable(upstream, stack):
    """A relay that throttles each request once, and then loses the reply to its second try."""
    relay = stack.enter_context(Relay(upstream))
    tries = {}
    data_nodes = {}

    def answer(request, usual):
        relay.requests.clear()
        writer = [value for name, value in request.headers.items() if "-meta-" in name]
        key = (request.method, request.target, hash(request.body), *writer)
        tries[key] = tries.get(key, 0) + 1
        if tries[key] == 1:
            return Reply(503)
        reply = usual(request)
        if reply.status == 307:
            origin = "http://" + urlsplit(reply.headers["location"]).netloc
            if origin not in data_nodes:
                data_nodes[origin] = unreliable(origin, stack).uri
            reply.headers["location"] = reply.headers["location"].replace(
                origin, data_nodes[origin]
            )
        return None if tries[key] == 2 else reply

    relay.when(lambda _: True, answer)
    return relay


def test_the_contract_holds_through_throttling_and_lost_replies(contract, store):
    with contextlib.ExitStack() as stack:
        properties = store.properties_at(unreliable(store.endpoint, stack).uri)
        contract(store, properties | {f"{store.prefix}.retry.min-wait-ms": "1"}, "Contract.*")


def test_a_whole_warehouse_lives_in_the_store(lake):
    for name in ("parquet", "orc", "avro"):
        rows = lake.sql(f"""
            CREATE TABLE {name} (id BIGINT, kind STRING) PARTITIONED BY (kind)
              TBLPROPERTIES ('write.format.default' = '{name}');
            INSERT INTO {name} SELECT i, ['a b', 'c+d/%', 'é'][i % 3 + 1] FROM range(300) r(i);
            INSERT INTO {name} VALUES (1000, NULL);
            SELECT count(DISTINCT kind) AS kinds, sum(id)::BIGINT AS total FROM {name};
        """)
        assert rows == [{"kinds": 3, "total": 45850}]
    location = lake.describe("orc", "table")["location"]
    assert location.startswith(lake.warehouse)
    assert lake.scan(location, where="id = 1") == [{"id": 1, "kind": "c+d/%"}]
    lake.sql("DROP TABLE orc PURGE")
    assert "there is no table" in lake.error("scan", location)
    assert [path.name for path in lake.folder.iterdir() if "catalog.db" not in path.name] == []


def test_an_error_names_the_endpoint_the_file_and_the_setting(lake, store, relay):
    relay.when(lambda _: True, lambda *_: Reply(503))
    lake.properties[f"{store.prefix}.retry.num-retries"] = "2"
    error = lake.error("scan", f"{lake.warehouse}/v1.metadata.json")
    assert len(relay.requests) == 3
    for part in (
        relay.uri,
        f"{lake.warehouse}/v1.metadata.json",
        f"{store.prefix}.retry.num-retries",
    ):
        assert part in error
    assert "secret" not in error


def test_a_failed_write_commits_nothing(lake, relay):
    lake.sql("CREATE TABLE t (id INT) PARTITIONED BY (id)")
    relay.when(lambda request: "id%3D7" in request.target, lambda *_: Reply(400))
    assert "id=7" in lake.error("sql", "INSERT INTO t SELECT * FROM range(10)")
    assert lake.sql("SELECT * FROM t.snapshots") == []


def test_local_work_asks_no_store_and_looks_for_no_credentials(bergy, s3):
    with Relay(s3.endpoint) as relay:
        bergy.environment |= {"AWS_CONTAINER_CREDENTIALS_FULL_URI": relay.uri}
        flags = ["-P", f"s3.endpoint={relay.uri}"]
        assert bergy.rows("sql", "CREATE TABLE t AS SELECT 1 AS a; FROM t", *flags) == [{"a": 1}]
        assert relay.requests == []
