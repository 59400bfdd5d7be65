"""What the console shows of a catalog and its tables."""

import pytest

from support.console import API, get, route

MARKUP = '<img src=x onerror="alert(1)"> & a+b/c'


@pytest.fixture
def sales(server, bergy):
    """db.t: three appends of one file each, then a delete by position."""
    bergy.sql("""
        CREATE TABLE db.t (id INT, region STRING, ts TIMESTAMP_NTZ) PARTITIONED BY (days(ts))
            TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
        INSERT INTO db.t VALUES (1, 'eu', '2026-01-01 10:00:00'), (5, 'eu', '2026-01-01 11:00:00');
        INSERT INTO db.t VALUES (6, 'us', '2026-01-02 10:00:00'), (7, NULL, '2026-01-02 11:00:00');
        INSERT INTO db.t VALUES (8, 'us', '2026-01-03 10:00:00'), (9, 'us', '2026-01-03 11:00:00');
        DELETE FROM db.t WHERE id = 9""")
    return server


def dotted(page):
    return [(e["kind"], ".".join([*e["namespace"], e["name"]])) for e in page["items"]]


def snapshot_ids(server, **query):
    return [item["id"] for item in get(server, "/snapshots", **query)["items"]]


def test_browsing_lists_namespaces_then_tables_then_views_a_page_at_a_time(server, bergy):
    bergy.sql("""CREATE NAMESPACE db.z; CREATE TABLE db.t (id INT); CREATE TABLE db.z.u (id INT);
                 CREATE VIEW db.a AS SELECT 1 AS one""")

    def browse(**query):
        return server.call("GET", f"{API}/browse", params=query)

    assert ("namespace", "db") in dotted(browse())
    assert dotted(browse(namespace="db")) == [
        ("namespace", "db.z"),
        ("table", "db.t"),
        ("view", "db.a"),
    ]
    page = browse(namespace="db", offset=1, limit=1)
    assert (dotted(page), page["offset"], page["total"]) == ([("table", "db.t")], 1, 3)
    assert browse(namespace="db", offset=2**63 - 1)["items"] == []
    assert dotted(browse(namespace="db\x1fz")) == [("table", "db.z.u")]
    assert server.refusal("GET", f"{API}/browse?namespace=absent")[0] == 404


def test_a_search_needs_every_word_and_puts_the_nearest_name_first(server):
    for name in ("back_orders", "orders_2025", "Orders", "people"):
        server.create_table(name)

    def found(text):
        page = server.call("GET", f"{API}/search", params={"q": text})
        return [entry["name"] for entry in page["items"]]

    assert found("ORDERS") == ["Orders", "orders_2025", "back_orders"]
    assert found("db.o 25") == ["orders_2025"]
    assert found("%") == found(" ") == []


def test_the_overview_has_the_shape_of_the_table(sales, bergy):
    bergy.sql("""ALTER TABLE db.t ADD COLUMN address STRUCT<city: STRING, tags: ARRAY<INT>>;
                 ALTER TABLE db.t REPLACE PARTITION FIELD days(ts) WITH hours(ts);
                 ALTER TABLE db.t WRITE ORDERED BY id DESC""")
    table = get(sales)
    metadata = sales.metadata("t")
    assert table["seen"] == {
        "uuid": metadata["table-uuid"],
        "currentSnapshotId": str(metadata["current-snapshot-id"]),
    }
    assert (table["location"], table["snapshotCount"]) == (metadata["location"], 4)
    assert table["currentSnapshot"]["total"]["dataFiles"] == 3
    address = table["columns"][-1]
    assert [(c["name"], c["type"]) for c in [address, *address["children"]]] == [
        ("address", "struct"),
        ("city", "string"),
        ("tags", "list"),
    ]
    specs = [(s["isCurrent"], [f["transform"] for f in s["fields"]]) for s in table["specs"]]
    assert specs == [(True, ["hour"]), (False, ["day"])]
    assert table["sortOrders"][0]["fields"] == [
        {"transform": "identity", "column": "id", "descending": True, "nullsFirst": False}
    ]


def test_each_schema_says_how_it_differs_from_the_one_before(sales, bergy):
    bergy.sql("""ALTER TABLE db.t ALTER COLUMN id TYPE BIGINT;
                 ALTER TABLE db.t RENAME COLUMN region TO area""")
    renamed, widened, first = get(sales, "/schemas")["items"]
    assert renamed["changes"] == [
        {"kind": "renamed", "column": "area", "from": "region", "to": "area"}
    ]
    assert (renamed["isCurrent"], renamed["firstSnapshot"]) == (True, None)
    assert (first["changes"], first["firstSnapshot"]["id"]) == ([], snapshot_ids(sales)[-1])
    assert get(sales, "/schemas", offset=1, limit=1)["items"] == [widened]
    assert widened["changes"] == [{"kind": "type", "column": "id", "from": "int", "to": "long"}]

    newest, older, *_ = snapshot_ids(sales)
    assert len(get(sales, "/rows", snapshot=newest, filter="area = 'eu'")["rows"]) == 2
    assert len(get(sales, "/rows", snapshot=older, filter="region = 'eu'")["rows"]) == 2


def test_secrets_in_properties_are_masked(server):
    secrets = {
        "s3.secret-access-key": "hunter2",
        "adls.sas-token.account": "hunter2",
        "myApiKey": "hunter2",
        "source": "postgresql://ann:hunter2@db.example/shop",
        "feed": "jdbc:mysql://db.example/shop?user=ann&password=hunter2",
    }
    plain = {"primary-key": "id", "archive": "abfss://box@account.example/a:b"}
    server.create_table("t", secrets | plain)
    server.create_namespace("other", **secrets, **plain)
    expected = dict.fromkeys(secrets, "********") | plain
    for path in (route(), f"{API}/browse?namespace=other"):
        assert server.call("GET", path)["properties"].items() >= expected.items()


def test_sample_rows_are_text_and_honour_deletes_filters_and_snapshots(sales):
    sample = get(sales, "/rows")
    assert [column["name"] for column in sample["columns"]] == ["id", "region", "ts"]
    assert sorted(row[0] for row in sample["rows"]) == ["1", "5", "6", "7", "8"]
    assert (sample["hasMore"], sample["gaveUp"]) == (False, False)
    assert get(sales, "/rows", filter="id = 7")["rows"] == [["7", None, "2026-01-02T11:00:00"]]
    for limit in range(1, 7):
        sample = get(sales, "/rows", limit=limit)
        assert (len(sample["rows"]), sample["hasMore"]) == (min(limit, 5), limit < 5)
    assert len(get(sales, "/rows", snapshot=snapshot_ids(sales)[1])["rows"]) == 6


def test_names_and_values_arrive_unchanged_and_long_values_are_cut(server, bergy):
    bergy.sql(f"""
        CREATE TABLE db.`{MARKUP}` (a STRING, b BIGINT, c ARRAY<INT>, d VARIANT, e STRING)
            PARTITIONED BY (a) TBLPROPERTIES ('format-version' = '3');
        INSERT INTO db.`{MARKUP}`
            VALUES ('{MARKUP}', 9007199254740993, [1, 2], parse_json('{{"k":1}}'), repeat('€', 999))
        """)
    assert get(server, table=MARKUP)["name"] == MARKUP
    assert get(server, "/rows", MARKUP)["rows"] == [
        [MARKUP, "9007199254740993", "[1, 2]", '{"k":1}', "€" * 333 + "…"]
    ]
    assert get(server, "/tree/0", MARKUP)["files"]["items"][0]["partition"] == f"a={MARKUP}"


def test_a_view_shows_each_version(server, bergy):
    bergy.sql("""CREATE VIEW db.v AS SELECT 1 AS one;
                 CREATE OR REPLACE VIEW db.v AS SELECT 2 AS two""")
    view = server.call("GET", f"{API}/namespaces/db/views/v")
    assert [column["name"] for column in view["columns"]] == ["two"]
    assert [(v["isCurrent"], v["representations"][0]["sql"]) for v in view["versions"]] == [
        (True, "SELECT 2 AS two"),
        (False, "SELECT 1 AS one"),
    ]
    assert server.refusal("GET", route(table="v")) == (404, "NoSuchTableException")
    assert server.refusal("GET", f"{API}/namespaces/db/views/w") == (404, "NoSuchViewException")


def test_the_history_puts_each_snapshot_in_the_lane_of_its_branch(sales, bergy):
    main = snapshot_ids(sales)
    bergy.sql(f"""ALTER TABLE db.t CREATE BRANCH audit AS OF VERSION {main[2]};
                  ALTER TABLE db.t CREATE TAG first AS OF VERSION {main[3]};
                  INSERT INTO db.t.branch_audit VALUES (10, 'eu', '2026-01-04 10:00:00')""")
    history = get(sales, "/snapshots")
    side, *rest = history["items"]
    assert [item["id"] for item in rest] == main
    assert (side["branch"], side["parentId"]) == ("audit", main[2])
    assert {item["branch"] for item in rest} == {"main"}
    assert rest[-1]["refs"] == [{"name": "first", "kind": "tag"}]
    assert [ref["name"] for ref in history["refs"]] == ["main", "audit", "first"]
    assert snapshot_ids(sales, ref="audit") == [side["id"], *main[2:]]
    assert snapshot_ids(sales, around=main[2], limit=2) == main[1:3]
    assert get(sales, f"/snapshots/{side['id']}")["commitsUndone"] == 2


def test_a_commit_shows_the_files_that_it_added_and_removed(sales, bergy):
    before = {row["file_path"] for row in bergy.sql("FROM db.t.files")}
    bergy.sql("INSERT OVERWRITE db.t SELECT id, region, TIMESTAMP '2026-02-01' FROM db.t")
    after = {row["file_path"] for row in bergy.sql("FROM db.t.files")}
    path = f"/snapshots/{snapshot_ids(sales)[0]}"

    for only, expected in [("added", after - before), ("removed", before - after)]:
        changes = get(sales, f"{path}/changes", only=only)
        assert {item["path"] for item in changes["items"]} == expected != set()
        assert changes["total"] == changes[f"{only}Files"] == len(expected)
    whole = get(sales, f"{path}/changes")
    pages = [get(sales, f"{path}/changes", offset=i, limit=1) for i in range(whole["total"])]
    assert [item for page in pages for item in page["items"]] == whole["items"]
    detail = get(sales, path)
    assert (detail["added"]["dataFiles"], detail["removed"]["dataFiles"]) == (1, 3)


def test_the_tree_marks_what_a_commit_wrote_and_what_it_reused(sales):
    third = snapshot_ids(sales)[1]
    tree = get(sales, "/tree", snapshot=third)
    assert tree["metadataFile"]["location"] == get(sales)["metadataLocation"]
    assert tree["counts"] == {"written": 1, "reused": 2, "read": None, "skipped": None}
    written, *reused = tree["manifests"]["items"]
    assert (written["origin"], written["addedSnapshotId"]) == ("written", third)
    assert written["partitions"] == [
        {"name": "ts_day", "lower": "2026-01-03", "upper": "2026-01-03", "hasNull": False}
    ]
    assert get(sales, "/tree", snapshot=third, only="reused")["manifests"]["items"] == reused
    for manifest in (written, reused[0]):
        [file] = get(sales, f"/tree/{manifest['index']}", snapshot=third)["files"]["items"]
        assert (file["origin"], file["records"], file["verdict"]) == (manifest["origin"], 2, None)


def test_manifests_come_newest_first_unless_an_older_one_has_the_file_to_read(sales):
    def days(**query):
        manifests = get(sales, "/tree", **query)["manifests"]["items"]
        return [m["partitions"][0]["lower"][-1] for m in manifests if m["content"] == "data"]

    assert days() == days(filter="id = 1") == ["3", "2", "1"]
    assert days(filter="id = 1", only="read") == ["1", "3", "2"]
    # These use the bounds that the last request decoded.
    assert days(filter="id = 6", only="read") == ["2", "3", "1"]
    assert get(sales, "/plan", filter="id >= 6")["filesRead"] == 2


@pytest.mark.parametrize(
    "where",
    [
        "id = 6",
        "ts >= '2026-01-02 10:30:00' AND region = 'us'",
        "ts < '2026-01-02' OR id > 8",
        "region IS NULL",
        "ts > '2027-01-01'",
        "false",
    ],
)
def test_the_verdicts_are_those_of_a_real_scan(sales, bergy, where):
    planned = {row["file_path"] for row in bergy.rows("plan", "db.t", "--where", where)}
    tree = get(sales, "/tree", filter=where)
    read = set()
    for manifest in tree["manifests"]["items"]:
        files = get(sales, f"/tree/{manifest['index']}", filter=where, only="read")["files"]
        assert files["total"] == manifest["filesRead"]
        read |= {file["path"] for file in files["items"] if file["content"] == "data"}
    assert read == planned
    plan = get(sales, "/plan", filter=where)
    assert (plan["filesRead"], plan["filesSkipped"]) == (len(planned), 3 - len(planned))
    assert plan["manifestsRead"] == tree["counts"]["read"]


def test_a_verdict_gives_its_reason(sales):
    where = "ts < '2026-01-03' AND id = 6"
    manifests = get(sales, "/tree", filter=where)["manifests"]["items"]
    by_day = {m["partitions"][0]["lower"]: m for m in manifests if m["content"] == "data"}
    skipped = by_day["2026-01-03"]["verdict"]
    assert (skipped["isRead"], skipped["cause"]) == (False, "partition")
    assert skipped["reason"].startswith("ts_day is 2026-01-03, which rules out ts < ")
    [file] = get(sales, f"/tree/{by_day['2026-01-01']['index']}", filter=where)["files"]["items"]
    assert file["verdict"] == {
        "isRead": False,
        "cause": "metrics",
        "reason": "id runs from 1 to 5, which rules out id = 6",
    }


def test_a_table_without_snapshots_has_empty_pages(server):
    server.create_table("t")
    assert get(server)["currentSnapshot"] is None
    assert get(server, "/rows")["rows"] == get(server, "/snapshots")["items"] == []
    assert get(server, "/tree", filter="id = 1")["manifests"]["total"] == 0
    assert get(server, "/plan")["filesRead"] == get(server, "/health")["data"]["files"] == 0
    assert get(server, "/health/history")["oldestSnapshot"] is None
    assert get(server, "/maintenance/plan")["steps"] == []
    assert server.refusal("GET", route("/tree/0"))[0] == 404


def test_bad_queries_are_refused_with_their_cause(sales):
    for rest, query, status, words in [
        ("/rows", {"filter": "regoin = 'eu'"}, 400, "Did you mean 'region'"),
        ("/rows", {"filter": "id IN (FROM read_text('notes.txt'))"}, 400, "needs a constant"),
        ("/tree", {"filter": " OR ".join(["id = 1"] * 500)}, 400, "at most 4000 bytes"),
        ("/rows", {"limit": 1001}, 400, "from 1 to 1000"),
        ("/tree", {"offset": -1}, 400, "offset"),
        ("/tree", {"offset": "x"}, 400, "offset"),
        ("/tree", {"only": "skipped"}, 400, "needs a filter"),
        ("/tree", {"only": "some"}, 400, "written or reused"),
        ("/tree", {"snapshot": "1"}, 404, "no snapshot 1"),
        ("/tree/4", {}, 404, "has 4 manifests"),
        ("/snapshots/1e3", {}, 400, "not a snapshot's id"),
        ("/snapshots", {"ref": "absent"}, 404, "no branch or tag"),
        ("/snapshots", {"around": "1"}, 404, "no snapshot 1"),
    ]:
        error = sales.call("GET", route(rest), params=query, status=status)["error"]
        assert words in error["message"], (rest, query)
