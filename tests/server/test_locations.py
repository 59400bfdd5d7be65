"""Where tables may lie, and which files the server touches for them."""

import json

import pytest

from support.command import local_path
from support.server import SCHEMA, Server, add_principal, table_path

FORBIDDEN = 403


def create_at(server, location, name="new", namespace="db", **more):
    body = {"name": name, "schema": SCHEMA, "location": str(location)} | more
    return server.send("POST", f"/v1/namespaces/{namespace}/tables", body)


def register(server, file, name="new", namespace="db"):
    body = {"name": name, "metadata-location": str(file)}
    return server.send("POST", f"/v1/namespaces/{namespace}/register", body)


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def victim(server, bergy):
    """The folder of a table with rows, which was made without the server."""
    bergy.sql("CREATE TABLE db.victim AS SELECT 1 AS id")
    return local_path(bergy.metadata("db.victim")["location"])


def test_a_table_lies_under_a_root_and_apart_from_all_others(server, bergy, victim):
    (bergy.warehouse / "link").symlink_to(victim)
    (bergy.warehouse / "exit").symlink_to(bergy.folder)
    served = local_path(server.create_table("served")["location"])
    server.create_namespace("empty")
    warehouse = bergy.warehouse
    for location in [
        *(bergy.folder / "outside", f"{warehouse}-twin/t", f"{warehouse}/../outside"),
        *(warehouse, warehouse / "exit/outside", warehouse / "empty", "s3://bucket/t"),
        *(
            victim,
            victim / "data",
            victim.parent,
            warehouse / "link/x",
            f"file://localhost{victim}",
        ),
        *(served, served / "inner", warehouse / "catalog.db-journal/t"),
    ]:
        assert create_at(server, location).status_code == FORBIDDEN, location
        assert create_at(server, location, **{"stage-create": True}).status_code == FORBIDDEN
        for key in ("write.data.path", "write.metadata.path"):
            update = {"action": "set-properties", "updates": {key: str(location)}}
            if not str(location).startswith(str(served)):
                assert server.commit("served", update).status_code == FORBIDDEN, location
    assert (
        server.commit("served", {"action": "set-location", "location": str(victim)}).status_code
        == FORBIDDEN
    )
    assert not (bergy.folder / "outside").exists()
    assert create_at(server, f"{victim}-2").ok


def test_other_roots_are_allowed_by_option(bergy):
    roots = [bergy.folder / "a", bergy.folder / "b"]
    server = Server(bergy, "--allow-location", roots[0], "--allow-location", roots[1])
    server.create_namespace("db", location=str(roots[0]))
    assert local_path(server.create_table("t")["location"]).parent == roots[0]
    assert create_at(server, roots[1] / "t").ok
    refusal = server.call(
        "POST", "/v1/namespaces/db/properties", {"updates": {"location": "/c"}}, status=FORBIDDEN
    )
    assert "--allow-location" in refusal["error"]["message"]


def test_a_staged_table_holds_its_folder_on_every_server(server, bergy):
    folder = bergy.warehouse / "staged"
    assert create_at(server, folder, "first", **{"stage-create": True}).ok
    assert create_at(Server(bergy), folder, "second").status_code == FORBIDDEN
    assert create_at(server, folder, "first").ok


def test_only_a_tables_own_metadata_file_is_registered(server, bergy, victim):
    secret = bergy.folder / "secret.metadata.json"
    secret.write_text("not for callers")
    assert register(server, secret).status_code == FORBIDDEN
    assert register(server, bergy.metadata_file("db.victim")).status_code == FORBIDDEN

    planted = bergy.warehouse / "mine/metadata/1.metadata.json"
    planted.parent.mkdir(parents=True)
    planted.write_text(json.dumps(bergy.metadata("db.victim")))
    assert register(server, planted).status_code == FORBIDDEN


def test_paths_planted_in_metadata_are_neither_read_nor_deleted(server, bergy, victim):
    before = files_in(victim)
    [snapshot] = bergy.metadata("db.victim")["snapshots"]
    server.create_table("thief")
    head = {"ref-name": "main", "type": "branch", "snapshot-id": snapshot["snapshot-id"]}
    updates = (
        {"action": "add-snapshot", "snapshot": snapshot},
        {"action": "set-snapshot-ref"} | head,
    )
    assert server.commit("thief", *updates).ok
    assert server.send("POST", table_path("thief") + "/plan", {}).status_code == FORBIDDEN
    server.call("DELETE", table_path("thief") + "?purgeRequested=true", status=FORBIDDEN)
    assert files_in(victim) == before


def test_a_purge_leaves_files_that_a_manifest_names_elsewhere(server, bergy, victim):
    before = files_in(victim)
    bergy.sql(f"""
        CREATE TABLE db.thief AS SELECT 2 AS id;
        CALL system.add_files('db.thief', '`parquet`.`{victim}/data`')""")
    own = local_path(bergy.metadata("db.thief")["location"])
    server.call("DELETE", table_path("thief") + "?purgeRequested=true", status=204)
    assert (files_in(own), files_in(victim)) == ([], before)


def test_a_rewritten_metadata_file_does_not_move_a_tables_reach(server, bergy, victim):
    before = files_in(victim)
    server.create_table("thief")
    bergy.metadata_file("db.thief").write_text(json.dumps(bergy.metadata("db.victim")))
    fresh = Server(bergy)
    assert (
        fresh.commit("thief", {"action": "set-properties", "updates": {"a": "b"}}).status_code
        == FORBIDDEN
    )
    assert fresh.send("POST", table_path("thief") + "/plan", {}).status_code == FORBIDDEN
    fresh.call("DELETE", table_path("thief") + "?purgeRequested=true", status=FORBIDDEN)
    assert files_in(victim) == before
    fresh.create_table("unhindered")


def test_a_table_keeps_the_folder_that_it_moved_out_of(server, bergy, victim):
    move = {"action": "set-location", "location": str(bergy.warehouse / "moved")}
    assert server.commit("victim", move).ok
    assert len(server.call("POST", table_path("victim") + "/plan", {})["file-scan-tasks"]) == 1
    assert create_at(server, victim).status_code == FORBIDDEN
    server.call("DELETE", table_path("victim") + "?purgeRequested=true", status=204)
    assert files_in(victim) == []


def test_folders_follow_tables_that_are_swapped_without_the_server(server, bergy):
    update = {"action": "set-properties", "updates": {"a": "b"}}
    for name in ("a", "b"):
        server.create_table(name)
    bergy.sql("""ALTER TABLE db.a RENAME TO db.c; ALTER TABLE db.b RENAME TO db.a;
                 ALTER TABLE db.c RENAME TO db.b""")
    assert [server.commit(name, update).status_code for name in ("a", "b")] == [200, 200]


def test_a_dropped_tables_files_stay_with_its_namespace(server, bergy):
    server.create_namespace("theirs")
    server.create_table("t")
    file = bergy.metadata_file("db.t")
    admin = server.signed_in(add_principal(bergy, "admin", "manage catalog"))
    other = server.signed_in(add_principal(bergy, "other", "write namespace theirs"))
    admin.call("DELETE", table_path("t"), status=204)
    assert register(other, file, namespace="theirs").status_code == FORBIDDEN
    assert create_at(other, file.parent.parent, namespace="theirs").status_code == FORBIDDEN
    assert register(admin, file).ok

    admin.call("DELETE", table_path("new") + "?purgeRequested=true", status=204)
    assert create_at(other, file.parent.parent, namespace="theirs").ok
