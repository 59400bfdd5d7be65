"""The protocol's details, by plain requests."""

import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.command import local_path
from support.server import SCHEMA, Server, table_path

T = table_path("t")
TABLES = "/v1/namespaces/db/tables"
VIEWS = "/v1/namespaces/db/views"


def name(table, namespace="db"):
    return {"namespace": [namespace], "name": table}


def set_properties(**properties):
    return {"action": "set-properties", "updates": properties}


def add_snapshot(number, sequence, branch="main", **more):
    snapshot = {
        "snapshot-id": number,
        "sequence-number": sequence,
        "timestamp-ms": 1,
        "manifest-list": f"/lists/{number}.avro",
        "summary": {"operation": "append"},
    }
    return [
        {"action": "add-snapshot", "snapshot": snapshot | more},
        {"action": "set-snapshot-ref", "ref-name": branch, "type": "branch", "snapshot-id": number},
    ]


def view_version(sql, dialect="spark"):
    return {
        "version-id": 1,
        "timestamp-ms": 1,
        "schema-id": 0,
        "summary": {},
        "default-namespace": ["db"],
        "representations": [{"type": "sql", "sql": sql, "dialect": dialect}],
    }


def test_config_advertises_the_endpoints_and_extensions(server):
    config = server.call("GET", "/v1/config?warehouse=any")
    assert "POST /v1/{prefix}/transactions/commit" in config["endpoints"]
    assert len(config["endpoints"]) >= 29
    assert not [endpoint for endpoint in config["endpoints"] if "function" in endpoint]
    assert config["overrides"] == dict.fromkeys(
        ("bergy.pins", "bergy.checked-reads", "bergy.exact-base"), "true"
    )
    assert config["idempotency-key-lifetime"] == "PT30M"


def test_errors_have_the_protocols_statuses_and_types(server):
    server.create_table("t")
    server.create_table("u")
    rename = "/v1/tables/rename"
    cases = [
        ("GET", "/v1/namespaces/no", None, 404, "NoSuchNamespace"),
        ("GET", "/v1/namespaces?parent=no", None, 404, "NoSuchNamespace"),
        ("GET", table_path("no"), None, 404, "NoSuchTable"),
        ("GET", f"{VIEWS}/t", None, 404, "NoSuchView"),
        ("GET", f"{T}/plan/no", None, 404, "NoSuchPlanId"),
        ("POST", f"{T}/tasks", {"plan-task": "no"}, 404, "NoSuchPlanTask"),
        ("POST", table_path("no"), {"requirements": [], "updates": []}, 404, "NoSuchTable"),
        ("POST", TABLES, {"name": "t", "schema": SCHEMA}, 409, "AlreadyExists"),
        ("POST", TABLES, {"name": "v", "schema": SCHEMA, "location": "here"}, 400, "BadRequest"),
        ("POST", TABLES, {"name": "v"}, 400, "BadRequest"),
        ("POST", rename, {"source": name("t"), "destination": name("u")}, 409, "AlreadyExists"),
        ("POST", rename, {"source": name("t"), "destination": name("u", "no")}, 404, "NoSuchName"),
        ("DELETE", "/v1/namespaces/db", None, 409, "NamespaceNotEmpty"),
        ("POST", T, {"requirements": [], "updates": [{"action": "new"}]}, 400, "BadRequest"),
        ("POST", T, {"requirements": [{"type": "new"}], "updates": []}, 400, "BadRequest"),
        ("POST", T, {"identifier": name("u"), "requirements": [], "updates": []}, 400, "Bad"),
        ("GET", f"{T}?snapshots=some", None, 400, "BadRequest"),
        ("GET", f"{TABLES}/%FF", None, 400, "BadRequest"),
        ("PUT", T, None, 405, "Unsupported"),
        ("GET", "/v2", None, 404, "NotFound"),
    ]
    for method, path, body, status, kind in cases:
        code, actual = server.refusal(method, path, body)
        assert (code, actual[: len(kind)]) == (status, kind), (method, path, body)
    both = {"updates": {"a": "1"}, "removals": ["a"]}
    assert server.refusal("POST", "/v1/namespaces/db/properties", both)[0] == 422


@pytest.mark.parametrize(
    "body",
    ['{"namespace": ["x"]} {}', '{"namespace": ["x"], "a": ' + "[" * 600 + "]" * 600 + "}", "[]"],
    ids=["trailing", "too deep", "no object"],
)
def test_a_malformed_body_changes_nothing(server, body):
    assert server.refusal("POST", "/v1/namespaces", data=body)[0] == 400
    assert server.call("GET", "/v1/namespaces")["namespaces"] == [["db"]]


def test_nested_namespaces_are_split_at_the_unit_separator(server):
    server.create_namespace("db", "b c", "d")
    server.call("POST", "/v1/namespaces/db%1Fb%20c/tables", {"name": "t.1", "schema": SCHEMA})
    listed = server.call("GET", "/v1/namespaces/db%1fb%20c/tables")["identifiers"]
    assert listed == [{"namespace": ["db", "b c"], "name": "t.1"}]
    children = server.call("GET", "/v1/namespaces?parent=db%1Fb+c")["namespaces"]
    assert children == [["db", "b c", "d"]]
    # A SQL catalog cannot store this, and must not take it for three levels.
    assert server.refusal("POST", "/v1/namespaces", {"namespace": ["db", "b.c"]})[0] == 400


def test_names_are_decoded_after_the_path_is_split(server):
    uuids = {one: server.create_table(one)["table-uuid"] for one in ["a b", "a+b", "x/y", "café"]}
    assert {one: server.metadata(one)["table-uuid"] for one in uuids} == uuids

    def found(**headers):
        return server.call("GET", f"{TABLES}/a+b", headers=headers)["metadata"]["table-uuid"]

    assert found() == uuids["a+b"]
    assert found(**{"X-Client-Version": "Apache Iceberg 1.10.0"}) == uuids["a b"]


def test_a_listing_is_whole_unless_pages_are_asked_for(server, bergy):
    names = [f"t{number:04}" for number in range(2000)]
    with closing(sqlite3.connect(bergy.warehouse / "catalog.db")) as database, database:
        insert = "INSERT INTO iceberg_tables VALUES ('default', 'db', ?, '/x', NULL, 'TABLE')"
        database.executemany(insert, zip(names))

    whole = server.call("GET", f"{TABLES}?pageSize=5")
    assert [one["name"] for one in whole["identifiers"]] == names
    assert whole["next-page-token"] is None

    pages, token = [], ""
    while token is not None:
        page = server.call("GET", TABLES, params={"pageToken": token, "pageSize": 500})
        pages.append([one["name"] for one in page["identifiers"]])
        token = page["next-page-token"]
        server.call("DELETE", table_path(pages[-1][0]), status=204)
    assert pages == [names[start : start + 500] for start in range(0, 2000, 500)]


def test_loads_honour_etag_refs_and_gzip(server):
    server.create_table("t", {"padding": "x" * 2000})
    server.commit("t", *add_snapshot(1, 1))
    tag = server.commit("t", *add_snapshot(2, 2)).headers["ETag"]

    assert server.call("GET", T, headers={"If-None-Match": tag}, status=304) is None
    refs = server.call("GET", f"{T}?snapshots=refs", headers={"If-None-Match": tag})["metadata"]
    assert [snapshot["snapshot-id"] for snapshot in refs["snapshots"]] == [2]
    assert len(server.metadata("t")["snapshots"]) == 2

    packed, plain = (server.send("GET", T, headers={"Accept-Encoding": e}) for e in ("gzip", "br"))
    assert packed.headers["Content-Encoding"] == "gzip"
    assert "Content-Encoding" not in plain.headers
    assert packed.content == plain.content

    server.commit("t", set_properties(a="1"))
    server.call("GET", T, headers={"If-None-Match": tag}, status=200)


def test_every_update_is_applied(server):
    table_uuid = server.create_table("t", {"old": "1"})["table-uuid"]
    wider = SCHEMA | {"fields": [*SCHEMA["fields"], SCHEMA["fields"][0] | {"id": 3, "name": "n"}]}
    by_id = {"source-id": 1, "transform": "identity"}
    order = {"order-id": 1, "fields": [by_id | {"direction": "asc", "null-order": "nulls-last"}]}
    file = {"snapshot-id": 1, "statistics-path": "/s", "file-size-in-bytes": 1}
    puffin = file | {"file-footer-size-in-bytes": 1, "blob-metadata": []}
    key = {"key-id": "k", "encrypted-key-metadata": "AA=="}
    location = server.metadata("t")["location"] + "-moved"
    added = server.commit(
        "t",
        {"action": "assign-uuid", "uuid": table_uuid},
        {"action": "upgrade-format-version", "format-version": 3},
        {"action": "add-schema", "schema": wider},
        {"action": "set-current-schema", "schema-id": -1},
        {"action": "add-spec", "spec": {"fields": [by_id | {"name": "id"}]}},
        {"action": "set-default-spec", "spec-id": -1},
        {"action": "add-sort-order", "sort-order": order},
        {"action": "set-default-sort-order", "sort-order-id": -1},
        *add_snapshot(1, 1, "b", **{"first-row-id": 0, "added-rows": 5}),
        {"action": "set-location", "location": location},
        set_properties(new="1"),
        {"action": "set-statistics", "statistics": puffin},
        {"action": "set-partition-statistics", "partition-statistics": file},
        {"action": "add-encryption-key", "encryption-key": key},
    ).json()["metadata"]
    expected = {
        "format-version": 3,
        "current-schema-id": 1,
        "default-spec-id": 1,
        "default-sort-order-id": 1,
        "refs": {"b": {"snapshot-id": 1, "type": "branch"}},
        "next-row-id": 5,
        "location": location,
        "statistics": [puffin],
        "partition-statistics": [file],
        "encryption-keys": [key],
    }
    assert {member: added[member] for member in expected} == expected

    left = server.commit(
        "t",
        {"action": "remove-statistics", "snapshot-id": 1},
        {"action": "remove-partition-statistics", "snapshot-id": 1},
        {"action": "remove-snapshot-ref", "ref-name": "b"},
        {"action": "remove-properties", "removals": ["old", "write.parquet.compression-codec"]},
        {"action": "remove-partition-specs", "spec-ids": [0]},
        {"action": "remove-schemas", "schema-ids": [0]},
        {"action": "remove-encryption-key", "key-id": "k"},
    ).json()["metadata"]
    for member in ["statistics", "partition-statistics", "refs", "encryption-keys"]:
        assert not left.get(member), member
    assert left["properties"] == {"new": "1"}
    assert [len(left[member]) for member in ["schemas", "partition-specs", "snapshots"]] == [1] * 3
    server.commit("t", {"action": "remove-snapshots", "snapshot-ids": [1]})
    assert server.metadata("t")["snapshots"] == []


def test_every_requirement_is_checked(server):
    table_uuid = server.create_table("t")["table-uuid"]
    assert server.commit("t", requirements=[{"type": "assert-create"}]).status_code == 409
    cases = [
        ({"type": "assert-table-uuid"}, "uuid", table_uuid, str(uuid.uuid4())),
        ({"type": "assert-ref-snapshot-id", "ref": "main"}, "snapshot-id", None, 1),
    ] + [
        ({"type": f"assert-{member}"}, member, value, value + 1)
        for member, value in {
            "last-assigned-field-id": 2,
            "current-schema-id": 0,
            "last-assigned-partition-id": 999,
            "default-spec-id": 0,
            "default-sort-order-id": 0,
        }.items()
    ]
    for requirement, member, right, wrong in cases:
        for value, status in [(wrong, 409), (right, 200)]:
            given = [requirement | {member: value}]
            assert server.commit("t", set_properties(), requirements=given).status_code == status


def test_branches_cannot_share_a_sequence_number_or_row_ids(server):
    server.create_table("t", {"format-version": "3"})

    def append(number, branch, sequence, first_row_id):
        rows = {"first-row-id": first_row_id, "added-rows": 10}
        absent = {"type": "assert-ref-snapshot-id", "ref": branch, "snapshot-id": None}
        updates = add_snapshot(number, sequence, branch, **rows)
        return server.commit("t", *updates, requirements=[absent]).status_code

    assert append(1, "x", 1, 0) == 200
    assert append(2, "y", 1, 10) == 409
    assert append(2, "y", 2, 0) == 409
    assert append(2, "y", 2, 10) == 200


def test_a_replacement_may_reuse_a_sequence_number_and_never_lowers_the_last(server):
    server.create_table("t")
    server.commit("t", *add_snapshot(1, 1), *add_snapshot(2, 2))
    emptied = {"action": "remove-snapshot-ref", "ref-name": "main"}

    with_parent = add_snapshot(3, 1, **{"parent-snapshot-id": 1})
    assert server.commit("t", emptied, *with_parent).status_code == 409
    replaced = server.commit("t", emptied, *add_snapshot(3, 1)).json()["metadata"]
    assert (replaced["current-snapshot-id"], replaced["last-sequence-number"]) == (3, 2)


def test_a_transaction_is_all_or_nothing_and_checks_what_it_only_read(server, bergy):
    forgetful = {
        "write.metadata.delete-after-commit.enabled": "true",
        "write.metadata.previous-versions-max": "1",
    }
    for table in "abc":
        server.create_table(table, forgetful)
        server.commit(table, set_properties())

    def transact(schema_of_c, status):
        read = [{"type": "assert-current-schema-id", "current-schema-id": schema_of_c}]
        changes = [
            {"identifier": name(table), "requirements": [], "updates": [set_properties(x="1")]}
            for table in "ab"
        ] + [{"identifier": name("c"), "requirements": read, "updates": []}]
        server.call("POST", "/v1/transactions/commit", {"table-changes": changes}, status=status)

    files, before = set(bergy.warehouse.rglob("*.json")), [server.metadata(one) for one in "abc"]
    transact(1, 409)
    assert set(bergy.warehouse.rglob("*.json")) == files
    assert [server.metadata(table) for table in "abc"] == before
    transact(0, 204)
    assert [server.metadata(table)["properties"]["x"] for table in "ab"] == ["1", "1"]
    assert server.metadata("c") == before[2]


def test_a_view_gets_versions_and_can_be_renamed_and_registered(server, bergy):
    definition = {"name": "v", "schema": SCHEMA, "view-version": view_version("SELECT 1, 'a'")}
    view_uuid = server.call("POST", VIEWS, definition)["metadata"]["view-uuid"]

    def replacement(required_uuid=view_uuid, dialect="spark"):
        version = view_version("SELECT 2, 'b'", dialect)
        return {
            "requirements": [{"type": "assert-view-uuid", "uuid": required_uuid}],
            "updates": [
                {"action": "add-view-version", "view-version": version},
                {"action": "set-current-view-version", "view-version-id": -1},
            ],
        }

    server.call("POST", f"{VIEWS}/v", replacement(str(uuid.uuid4())), status=409)
    server.call("POST", f"{VIEWS}/v", replacement(dialect="trino"), status=400)
    view = server.call("POST", f"{VIEWS}/v", replacement())
    assert [entry["version-id"] for entry in view["metadata"]["version-log"]] == [1, 2]

    server.call("POST", "/v1/views/rename", {"source": name("v"), "destination": name("w")}, 204)
    assert server.call("GET", f"{VIEWS}/w") == view
    server.call("DELETE", f"{VIEWS}/w", status=204)
    server.call("HEAD", f"{VIEWS}/w", status=404)
    again = {"name": "x", "metadata-location": view["metadata-location"]}
    assert server.call("POST", "/v1/namespaces/db/register-view", again) == view
    assert server.call("GET", VIEWS)["identifiers"] == [name("x")]


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_load_is_never_stale_whoever_commits(server, bergy, journal):
    other = Server(bergy)
    server.create_table("t")
    server.metadata("t")
    with closing(sqlite3.connect(bergy.warehouse / "catalog.db")) as database:
        database.execute(f"PRAGMA journal_mode = {journal}")
    for number in range(10):
        assert server.metadata("t")["properties"].get("n") == (str(number - 1) if number else None)
        other.commit("t", set_properties(n=str(number)))
    bergy.sql("DROP TABLE db.t; CREATE TABLE db.t (x INT)")
    assert server.metadata("t")["last-column-id"] == 1
    local_path(server.call("GET", T)["metadata-location"]).unlink()
    assert server.refusal("GET", T) == (404, "NotFoundException")
    server.call("DELETE", T, status=204)


def test_two_servers_lose_none_of_each_others_commits(server, bergy):
    servers = [server, Server(bergy)]
    server.create_table("t", {"commit.retry.num-retries": "0"})

    def commit(number):
        return servers[number % 2].commit("t", set_properties(**{f"k{number}": ""})).status_code

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(commit, range(40))) == {200}
    assert set(server.metadata("t")["properties"]) >= {f"k{number}" for number in range(40)}


def test_the_cache_keeps_to_its_size(bergy):
    server = Server(bergy, "--cache", "20KB")
    server.create_namespace("db")
    for table in "abcdef":
        server.create_table(table, {"padding": table * 5000})
    assert server.metadata("a")["properties"]["padding"] == "a" * 5000
    assert 0 < server.metric("bergy_cache_bytes") <= 20 * 1024


def test_a_commit_that_is_sent_again_with_its_key_succeeds_once_on_any_server(server, bergy):
    servers = [server, Server(bergy)]
    server.create_table("t")
    key = {"Idempotency-Key": str(uuid.uuid4())}

    def commit(number):
        return servers[number % 2].commit("t", *add_snapshot(1, 1), headers=key)

    with ThreadPoolExecutor(6) as pool:
        responses = list(pool.map(commit, range(6)))
    assert [one.json()["metadata"]["current-snapshot-id"] for one in responses] == [1] * 6
    assert len(server.metadata("t")["metadata-log"]) == 1
    assert server.commit("t", *add_snapshot(2, 2), headers=key).status_code == 400


def test_a_refusal_is_replayed_for_its_key(server):
    key = {"Idempotency-Key": str(uuid.uuid4())}
    assert server.refusal("DELETE", T, headers=key) == (404, "NoSuchTableException")
    server.create_table("t")
    assert server.refusal("DELETE", T, headers=key) == (404, "NoSuchTableException")
    assert server.refusal("DELETE", T, headers={"Idempotency-Key": "1"})[0] == 400
    server.call("HEAD", T, status=204)


def test_a_commit_whose_server_died_is_not_refused_when_it_is_sent_again(server, bergy):
    server.create_table("t")
    options = {
        "headers": {"Idempotency-Key": str(uuid.uuid4())},
        "requirements": [{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": None}],
    }
    server.commit("t", *add_snapshot(1, 1), **options)
    with closing(sqlite3.connect(bergy.warehouse / "server.db")) as state, state:
        state.execute("UPDATE bergy_requests SET status = 0, started_ms = started_ms - 600000")

    error = server.commit("t", *add_snapshot(1, 1), **options).json()["error"]
    assert (error["code"], error["type"]) == (500, "CommitStateUnknownException")


def test_a_pin_gives_the_version_of_its_instant_on_any_server(server, bergy):
    before = server.create_table("t")
    server.create_table("u")
    pins = {one["name"]: one["pin"] for one in server.call("GET", "/v1/bergy/pins")["tables"]}
    server.commit("t", set_properties(a="1"))
    server.call("DELETE", T, status=204)

    assert Server(bergy).call("GET", T, params={"bergy-pin": pins["t"]})["metadata"] == before
    assert server.refusal("GET", T, params={"bergy-pin": pins["u"]})[0] == 400


def test_reports_are_counted(server):
    server.create_table("t")
    report = {"report-type": "scan-report", "snapshot-id": 1, "metrics": {}}
    server.call("POST", f"{T}/metrics", report, status=204)
    server.call("POST", f"{T}/metrics", report | {"report-type": "other"}, status=400)
    assert server.metric("bergy_scan_reports_total") == 1
