"""Scan planning, by plain requests."""

import pytest

from support.command import Bergy
from support.server import Server, table_path

PLAN = table_path("t") + "/plan"
ID = {"type": "reference", "name": "id"}
BUCKET = {"type": "transform", "transform": "bucket[4]", "term": "id"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The table has three snapshots, of one file each: ids 1, 2 and 3."""
    with Bergy(tmp_path_factory.mktemp("planning")) as bergy:
        bergy.sql("""
            CREATE NAMESPACE db;
            CREATE TABLE db.t (id INT, day DATE) PARTITIONED BY (id);
            INSERT INTO db.t VALUES (1, '2026-01-01');
            INSERT INTO db.t VALUES (2, '2026-01-02');
            INSERT INTO db.t VALUES (3, NULL);
            ALTER TABLE db.t RENAME COLUMN day TO sold""")
        yield Server(bergy)


def planned(server, **request):
    body = {member.replace("_", "-"): value for member, value in request.items()}
    tasks = server.call("POST", PLAN, body)["file-scan-tasks"]
    assert all(task["residual-filter"] == request.get("filter", True) for task in tasks)
    return sorted(task["data-file"]["partition"][0] for task in tasks)


@pytest.mark.parametrize(
    ("predicate", "ids"),
    [
        (False, []),
        ({"type": "gt", "term": "id", "value": 1}, [2, 3]),
        ({"type": "lt", "term": "id", "value": 2**40}, [1, 2, 3]),
        ({"type": "gt", "left": 2, "right": ID}, [1]),
        ({"type": "not-in", "child": {"type": "reference", "id": 1}, "values": [1, 3]}, [2]),
        ({"type": "eq", "term": "sold", "value": "2026-01-02"}, [2]),
        ({"type": "not", "child": {"type": "not-null", "term": "sold"}}, [3]),
        ({"type": "not", "child": {"type": "eq", "term": BUCKET, "value": 0}}, [1, 2, 3]),
        ({"type": "or", "left": False, "right": {"type": "eq", "term": "id", "value": 3}}, [3]),
    ],
)
def test_a_filter_skips_only_files_that_cannot_match(server, predicate, ids):
    assert planned(server, filter=predicate) == ids


def test_a_scan_can_be_of_the_past_or_of_what_was_appended(server):
    first, second, third = (one["snapshot-id"] for one in server.metadata("t")["snapshots"])
    by_old_name = {"type": "gt", "term": "day", "value": "2026-01-01"}
    assert planned(server, snapshot_id=second) == [1, 2]
    assert planned(server, snapshot_id=second, use_snapshot_schema=True, filter=by_old_name) == [2]
    assert planned(server, start_snapshot_id=first, end_snapshot_id=third) == [2, 3]
    for wrong in [
        {"start-snapshot-id": third, "end-snapshot-id": first},
        {"start-snapshot-id": first},
        {"snapshot-id": 7},
        {"filter": by_old_name},
        {"select": ["ID"]},
    ]:
        assert server.refusal("POST", PLAN, wrong)[0] == 400


def test_a_plan_has_the_statistics_asked_for_until_it_is_cancelled(server):
    plan = server.call("POST", PLAN, {"stats-fields": ["ID"], "case-sensitive": False})
    bounds = plan["file-scan-tasks"][0]["data-file"]["lower-bounds"]
    assert bounds == {"keys": [1], "values": ["01000000"]}

    path = f"{PLAN}/{plan['plan-id']}"
    assert server.call("GET", path)["file-scan-tasks"] == plan["file-scan-tasks"]
    server.call("DELETE", path, status=204)
    assert server.refusal("GET", path) == (404, "NoSuchPlanIdException")


def test_another_server_can_give_the_later_pages_of_the_same_snapshot(bergy):
    bergy.sql("""
        CREATE NAMESPACE db;
        CREATE TABLE db.t (id INT, note STRING) PARTITIONED BY (id);
        INSERT INTO db.t SELECT range, 'a' FROM range(12)""")
    first, second = Server(bergy), Server(bergy)
    # Every task repeats the filter, so a long one makes pages short.
    page = first.call(
        "POST", PLAN, {"filter": {"type": "lt", "term": "note", "value": "z" * 2**20}}
    )
    bergy.sql("INSERT INTO db.t VALUES (-1, 'a'), (99, 'a')")
    rest = second.call("POST", table_path("t") + "/tasks", {"plan-task": page["plan-tasks"][0]})

    tasks = page["file-scan-tasks"] + rest["file-scan-tasks"]
    assert sorted(task["data-file"]["partition"][0] for task in tasks) == list(range(12))
    assert "plan-tasks" not in rest
