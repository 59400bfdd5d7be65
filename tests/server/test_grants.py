"""What a principal may do."""

import time

import pytest

from support.server import SCHEMA, Server, add_principal, table_path

FORBIDDEN = (403, "ForbiddenException")
SET = {"requirements": [], "updates": [{"action": "set-properties", "updates": {"a": "b"}}]}


def name(text, namespace="db"):
    return {"namespace": [namespace], "name": text}


# What each route needs on the catalog, where its method does not say; and bodies that name objects.
LEVELS = ["read", "write", "manage"]
NEEDS = {"GET": "read", "HEAD": "read", "POST": "write", "DELETE": "manage"}
EXCEPTIONS = dict.fromkeys(["metrics", "plan", "{plan-id}", "tasks", "sign"], "read")
EXCEPTIONS |= dict.fromkeys(["properties", "unregister", "rename"], "manage")
BODY = SET | {
    "namespace": ["new"],
    "name": "new",
    "source": name("t"),
    "destination": name("new"),
    "table-changes": [SET | {"identifier": name("t")}],
}


@pytest.fixture
def admin(server, bergy):
    """With the tables db.t and db.other."""
    server.create_table("t")
    server.create_table("other")
    return server.signed_in(add_principal(bergy, "admin", "manage catalog"))


def names_in(server, path, member="identifiers"):
    return [
        item["name"] if member == "identifiers" else item
        for item in server.call("GET", path)[member]
    ]


def test_every_route_wants_a_token_that_is_valid_and_the_right_grant(server, admin, bergy):
    credentials = {level: add_principal(bergy, level, f"{level} catalog") for level in LEVELS}
    elsewhere = add_principal(bergy, "elsewhere", "manage namespace elsewhere")
    expired = server.bearing(Server(bergy, "--token-lifetime", "1s").token(credentials["manage"]))
    callers = {level: server.signed_in(credential) for level, credential in credentials.items()}
    nobody = server.signed_in(add_principal(bergy, "nobody"))
    neighbour = server.signed_in(elsewhere)
    time.sleep(1.1)

    endpoints = admin.call("GET", "/v1/config")["endpoints"]
    assert len(endpoints) == 31
    for endpoint in endpoints:
        method, pattern = endpoint.split()
        # Names that do not exist, so that what is allowed changes little.
        path = pattern.replace("/{prefix}", "").replace("{namespace}", "absent")
        path = path.replace("{table}", "t").replace("{view}", "v").replace("{plan-id}", "p")

        def status(caller, method=method, path=path):
            return caller.send(method, path, BODY if method == "POST" else None).status_code

        assert (status(server), status(expired), status(nobody)) == (401, 401, 403), endpoint
        if endpoint != "GET /v1/{prefix}/namespaces":
            assert status(neighbour) == 403, endpoint
        needed = LEVELS.index(EXCEPTIONS.get(pattern.rpartition("/")[2], NEEDS[method]))
        for rank, level in enumerate(LEVELS):
            assert (status(callers[level]) in (401, 403)) == (rank < needed), (endpoint, level)
    for path in ["/v1/config", "/v1/bergy/pins"]:
        assert [caller.send("GET", path).status_code for caller in (server, expired)] == [401, 401]
    assert nobody.call("GET", "/v1/bergy/pins") == {"tables": []}


def test_a_grant_on_one_table_shows_the_way_to_it_and_nothing_else(server, admin, bergy):
    admin.create_namespace("db2")
    admin.create_namespace("db", "inner")
    credential = add_principal(bergy, "ann", "read table db.t")
    ann = server.signed_in(credential)
    assert names_in(ann, "/v1/namespaces", "namespaces") == [["db"]]
    assert names_in(ann, "/v1/namespaces?parent=db", "namespaces") == []
    assert names_in(ann, "/v1/namespaces/db/tables") == ["t"]
    assert names_in(admin, "/v1/namespaces/db/tables") == ["other", "t"]
    for table in ("other", "absent"):
        assert ann.refusal("GET", table_path(table)) == FORBIDDEN

    client = ["--catalog", server.url, "-P", f"credential={credential}"]
    query = "SELECT (SELECT count(*) FROM db.t) + (SELECT count(*) FROM db.t.snapshots) AS n"
    assert bergy.rows("sql", query, *client) == [{"n": 0}]
    assert "'ann' may not write" in bergy.error("sql", "INSERT INTO db.t VALUES (1, 'a')", *client)


def test_a_grant_on_a_namespace_reaches_down_and_ends_at_once(server, admin, bergy):
    etl = server.signed_in(add_principal(bergy, "etl", "write namespace db"))
    etl.create_namespace("db", "inner")
    etl.call("POST", "/v1/namespaces/db%1Finner/tables", {"name": "t", "schema": SCHEMA})
    assert etl.refusal("POST", "/v1/namespaces", {"namespace": ["db2"]}) == FORBIDDEN

    bergy.run("admin", "unassign", "etl", "etl")
    assert etl.refusal("GET", table_path("t")) == FORBIDDEN
    bergy.run("admin", "assign", "etl", "etl")
    etl.metadata("t")
    bergy.run("admin", "revoke", "etl", "namespace", "db")
    assert etl.refusal("GET", table_path("t")) == FORBIDDEN


def test_a_transaction_needs_each_of_its_tables(server, admin, bergy):
    etl = server.signed_in(add_principal(bergy, "etl", "write table db.t", "read table db.other"))
    changes = [SET | {"identifier": name(table)} for table in ("t", "other")]
    assert etl.refusal("POST", "/v1/transactions/commit", {"table-changes": changes}) == FORBIDDEN
    assert "a" not in admin.metadata("t")["properties"]
    changes[1]["updates"] = []
    etl.call("POST", "/v1/transactions/commit", {"table-changes": changes}, status=204)


def test_grants_follow_a_rename_and_end_with_a_drop(server, admin, bergy):
    ann = server.signed_in(add_principal(bergy, "ann", "read table db.t"))
    rename = {"source": name("t"), "destination": name("moved")}
    admin.call("POST", "/v1/tables/rename", rename, status=204)
    admin.create_table("t")
    assert names_in(ann, "/v1/namespaces/db/tables") == ["moved"]

    admin.call("DELETE", table_path("moved"), status=204)
    admin.create_table("moved")
    assert ann.refusal("GET", table_path("moved")) == FORBIDDEN
    assert bergy.rows("admin", "history")[-1]["change"] == "dropped the grants on table db.moved"
