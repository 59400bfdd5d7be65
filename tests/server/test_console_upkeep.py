"""Rollback, tags, health and maintenance from the console."""

import os
import sqlite3
from contextlib import closing

import pytest

from support.command import local_path
from support.console import API, finished_runs, get, route
from support.server import Server, add_principal, table_path

CONFLICT = (409, "CommitFailedException")


@pytest.fixture
def fragmented(server, bergy):
    """db.t with the ids 0 to 5 in a file each."""
    inserts = "".join(f"INSERT INTO db.t VALUES ({number});" for number in range(6))
    bergy.sql(f"CREATE TABLE db.t (id INT); {inserts}")
    return server


def ids(bergy):
    return sorted(row["id"] for row in bergy.scan("db.t"))


def aimed_at(server, place):
    """The body that a page of the history would send for one of its snapshots."""
    history = get(server, "/snapshots")
    return {"snapshotId": history["items"][place]["id"], "seen": history["seen"]}


def start_run(server):
    body = {"uuid": get(server)["seen"]["uuid"]}
    return server.call("POST", route("/maintenance/runs"), body, status=202)


def leave_orphan(server):
    orphan = local_path(server.metadata("t")["location"]) / "data/orphan.parquet"
    orphan.write_text("left")
    os.utime(orphan, (0, 0))


def change_state(bergy, script):
    with closing(sqlite3.connect(bergy.warehouse / "server.db")) as state:
        state.executescript(script)


def test_a_rollback_moves_main_and_can_be_undone(fragmented, bergy):
    body = aimed_at(fragmented, 4)
    answer = fragmented.call("POST", route("/rollback"), body)
    assert answer["seen"]["currentSnapshotId"] == body["snapshotId"]
    assert ids(bergy) == [0, 1]
    lanes = [item["branch"] for item in get(fragmented, "/snapshots")["items"]]
    assert lanes == [None] * 4 + ["main"] * 2

    fragmented.call("POST", route("/rollback"), aimed_at(fragmented, 0))
    assert ids(bergy) == list(range(6))


def test_a_tag_is_made_once(fragmented, bergy):
    body = aimed_at(fragmented, 5) | {"name": "<b>first</b>"}
    fragmented.call("POST", route("/tags"), body)
    assert bergy.scan("db.t", as_of=body["name"]) == [{"id": 0}]
    assert fragmented.refusal("POST", route("/tags"), body) == (409, "AlreadyExistsException")
    for wrong, status in [({"name": ""}, 400), ({"name": "main"}, 400), ({"seen": None}, 400)]:
        assert fragmented.refusal("POST", route("/tags"), body | wrong)[0] == status
    absent = body | {"name": "other", "snapshotId": "1"}
    assert fragmented.refusal("POST", route("/tags"), absent)[0] == 404


def test_a_later_commit_stops_a_rollback_but_not_a_tag(fragmented, bergy):
    body = aimed_at(fragmented, 3) | {"name": "tag"}
    bergy.sql("INSERT INTO db.t VALUES (6)")
    assert fragmented.refusal("POST", route("/rollback"), body) == CONFLICT
    fragmented.call("POST", route("/tags"), body)
    assert (ids(bergy), len(bergy.scan("db.t", as_of="tag"))) == (list(range(7)), 3)


@pytest.mark.parametrize("change", ["/rollback", "/tags"])
def test_a_page_of_another_table_of_that_name_changes_nothing(fragmented, change):
    body = aimed_at(fragmented, 3) | {"name": "tag"}
    body["seen"]["uuid"] = "another table's"
    before = fragmented.metadata("t")
    assert fragmented.refusal("POST", route(change), body) == CONFLICT
    assert fragmented.metadata("t") == before


def test_health_agrees_with_the_metadata_tables(server, bergy):
    bergy.sql("""
        CREATE TABLE db.t (id BIGINT, part STRING) PARTITIONED BY (part)
            TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
        INSERT INTO db.t SELECT hash(range) // 2, 'big' FROM range(5000);
        INSERT INTO db.t VALUES (1, 'a'), (2, 'a'), (3, 'b'), (4, 'gone')""")
    assert get(server, "/health")["partitions"]["count"] == 4
    assert get(server, "/health/history")["held"] == {"files": 0, "bytes": 0}
    bergy.sql("DELETE FROM db.t WHERE part = 'gone'; DELETE FROM db.t WHERE id = 1")

    sizes = sorted(row["file_size_in_bytes"] for row in bergy.sql("FROM db.t.data_files"))
    health = get(server, "/health")
    assert health["data"] == {"files": 3, "bytes": sum(sizes)}
    assert (health["smallFiles"], health["deleteRatio"]) == (3, 1 / 5003)
    filled = [(b["belowBytes"], b["files"]) for b in health["fileSizes"] if b["files"]]
    assert filled == [(16 << 10, 2), (64 << 10, 1)]
    partitions = health["partitions"]
    assert (partitions["count"], partitions["skew"]) == (3, sizes[2] / sizes[1])
    assert partitions["largest"][0]["partition"] == "part=big"
    # The file that was dropped, and the manifest that had it.
    assert get(server, "/health/history")["held"]["files"] == 2


def test_a_dry_run_changes_nothing_and_a_run_does_what_it_said(fragmented, bergy):
    before = fragmented.metadata("t")
    [planned] = get(fragmented, "/maintenance/plan")["steps"]
    assert (planned["action"], planned["outcome"]) == ("rewrite_data_files", "planned")
    assert fragmented.metadata("t") == before

    started = start_run(fragmented)
    [run] = finished_runs(fragmented)
    assert (run["id"], run["trigger"], run["status"]) == (started["id"], "console", "done")
    assert run["steps"][0]["removed"] == planned["removed"]
    assert run["finished"] >= run["started"]
    assert (len(bergy.rows("plan", "db.t")), ids(bergy)) == (1, list(range(6)))
    assert fragmented.refusal("POST", route("/maintenance/runs"), {"uuid": "other"}) == CONFLICT


def test_a_run_that_fails_says_why(fragmented, bergy):
    lost = next(bergy.warehouse.rglob("*.parquet"))
    lost.unlink()
    start_run(fragmented)
    [run] = finished_runs(fragmented)
    assert run["status"] == "failed"
    assert lost.name in run["error"]


def test_a_table_that_stops_anothers_maintenance_is_named_only_in_the_log(server, bergy):
    bergy.sql("CREATE TABLE db.t AS SELECT 1 AS id; CREATE TABLE db.salaries (id INT)")
    leave_orphan(server)
    bergy.metadata_file("db.salaries").write_text("damaged")
    plan = get(server, "/maintenance/plan")
    start_run(server)
    [run] = finished_runs(server)
    for answer in (plan, run):
        assert "another table" in answer["error"]
        assert "salaries" not in str(answer)
    assert "db.salaries" in str(server.stop())


def test_the_plan_is_made_anew_after_a_run_that_commits_nothing(server, bergy):
    bergy.sql("CREATE TABLE db.t AS SELECT 1 AS id")
    leave_orphan(server)
    assert get(server, "/maintenance/plan")["freed"]["files"] == 1
    start_run(server)
    finished_runs(server)
    assert get(server, "/maintenance/plan")["steps"] == []


def test_runs_outlast_a_restart_and_a_rename_but_not_their_table(fragmented, bergy):
    start_run(fragmented)
    runs = finished_runs(fragmented)
    fragmented.stop()
    bergy.sql("ALTER TABLE db.t RENAME TO db.moved")
    server = Server(bergy)
    assert finished_runs(server, "moved") == runs

    server.call("DELETE", table_path("moved"), status=204)
    server.create_table("moved")
    assert get(server, "/maintenance/runs", "moved")["items"] == []


def test_a_run_bars_another_until_its_server_has_fallen_silent(fragmented, bergy):
    start_run(fragmented)
    finished_runs(fragmented)
    change_state(bergy, "UPDATE bergy_maintenance_runs SET status = 'running'")
    body = {"uuid": get(fragmented)["seen"]["uuid"]}
    assert fragmented.refusal("POST", route("/maintenance/runs"), body) == CONFLICT

    change_state(bergy, "UPDATE bergy_maintenance_runs SET saved_ms = saved_ms - 61000")
    start_run(fragmented)
    assert [run["status"] for run in finished_runs(fragmented)] == ["done", "interrupted"]


def test_only_the_latest_runs_are_kept(server):
    server.create_table("t")
    started = []
    for _ in range(52):
        started.append(start_run(server)["id"])
        runs = finished_runs(server)
    assert {run["id"] for run in runs} == set(started[2:])


def test_a_scheduled_run_is_kept_if_it_did_something(fragmented, bergy):
    fragmented.create_table("idle")
    server = Server(bergy, "--maintain", "--maintain-every", "1s")
    assert server.call("GET", f"{API}/session")["maintainEveryMs"] == 1000
    [run] = finished_runs(server)
    assert (run["trigger"], run["steps"][0]["removed"]["files"]) == ("schedule", 6)
    assert get(server, "/maintenance/runs", "idle")["items"] == []


def test_state_from_before_runs_were_kept_is_upgraded_and_keeps_its_tokens(fragmented, bergy):
    token = fragmented.token(add_principal(bergy, "ann", "write table db.t"))
    fragmented.stop()
    change_state(
        bergy,
        """DROP TABLE bergy_maintenance_runs;
           DELETE FROM bergy_versions WHERE part = 'maintenance-runs'""",
    )
    ann = Server(bergy).bearing(token)
    start_run(ann)
    assert [(run["principal"], run["status"]) for run in finished_runs(ann)] == [("ann", "done")]
