"""What Bergy's REST client must do with any real server.

A test module derives from `ClientCases`, and gives the fixture `start_server`: a function from a
warehouse folder to the URI of a new server for it.
"""

import json
from dataclasses import replace

import pytest

from support.catalog_cases import run_contract
from support.command import Bergy, local_path
from support.proxy import Proxy, Reply, error_reply


def ids(bergy, table="t", where="true"):
    return [row["id"] for row in bergy.sql(f"SELECT id FROM {table} WHERE {where} ORDER BY id")]


def files_in(folder, pattern="*"):
    return sorted(
        path for path in folder.rglob(pattern) if path.is_file() and ".db" not in path.name
    )


def run_catalog_contract(start_server, left_out=()):
    """Runs the C++ cases that every catalog must pass, each on a new server."""
    run_contract(lambda folder: {"uri": start_server(folder)}, left_out, "CatalogContract")


class Connected:
    """`bergy` reaches the server through `proxy`, and `rival` directly."""

    @pytest.fixture
    def rival(self, start_server, tmp_path):
        with Bergy(tmp_path) as command:
            command.environment["BERGY_CATALOG"] = start_server(command.warehouse)
            yield command

    @pytest.fixture(autouse=True)
    def proxy(self, bergy, rival):
        with Proxy(rival.environment["BERGY_CATALOG"]) as proxy:
            bergy.environment["BERGY_CATALOG"] = proxy.uri
            yield proxy

    @pytest.fixture
    def table(self, rival):
        rival.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")


class ClientCases(Connected):
    @pytest.mark.parametrize("version", [1, 2, 3])
    def test_a_table_lives_its_whole_life_through_the_server(self, bergy, version):
        bergy.sql(f"""
            CREATE TABLE t (id INT, at TIMESTAMP) PARTITIONED BY (days(at))
                TBLPROPERTIES ('format-version' = '{version}', 'gone' = 'soon');
            INSERT INTO t VALUES (1, '2026-01-01'), (2, '2026-01-02');
            ALTER TABLE t CREATE TAG first RETAIN 5 DAYS;
            ALTER TABLE t CREATE BRANCH side;
            ALTER TABLE t ADD COLUMN note STRING;
            ALTER TABLE t ADD PARTITION FIELD bucket(2, id);
            ALTER TABLE t WRITE ORDERED BY id DESC;
            ALTER TABLE t UNSET TBLPROPERTIES ('gone');
            INSERT OVERWRITE t VALUES (3, '2026-01-03', 'x');
            ALTER TABLE t WRITE UNORDERED;
            ALTER TABLE t DROP BRANCH side;
            ALTER TABLE t RENAME TO u""")
        assert ids(bergy, "u") == [3]
        assert ids(bergy, "u VERSION AS OF 'first'") == [1, 2]
        metadata = bergy.metadata("u")
        assert metadata["format-version"] == version
        assert set(metadata["refs"]) == {"main", "first"}
        assert "gone" not in metadata["properties"]
        assert "Did you mean 'u'" in bergy.error("scan", "uu")

    def test_a_table_with_first_rows_is_staged_and_can_be_replaced(self, bergy, rival, proxy):
        seen = []
        proxy.before_next_commit(lambda: seen.extend(rival.sql("SHOW TABLES")))
        bergy.sql("CREATE TABLE t PARTITIONED BY (id) AS SELECT 1 AS id, {'a': [2]} AS nested")
        assert seen == []
        assert rival.scan("t") == [{"id": 1, "nested": {"a": [2]}}]
        for _ in range(2):
            bergy.sql("CREATE OR REPLACE TABLE t AS SELECT 2 AS id")
        assert rival.scan("t") == [{"id": 2}]

    def test_a_view_is_replaced_by_a_new_query_and_by_an_earlier_one(self, bergy, table):
        bergy.sql("CREATE VIEW v AS SELECT id FROM t")
        for query, expected in [("id + 1 AS id", 2), ("7 AS id, 8 AS more", 7), ("id", 1)]:
            bergy.sql(f"CREATE OR REPLACE VIEW v AS SELECT {query} FROM t")
            assert ids(bergy, "v") == [expected]
        newest = files_in(bergy.warehouse, "v*/metadata/*.json")[-1]
        # Two views may not share a folder, and a server may delete the file of one that it drops.
        metadata = newest.read_bytes()
        bergy.sql("DROP VIEW v")
        newest.write_bytes(metadata)
        bergy.sql(f"CALL system.register_view('w', '{newest}')")
        assert ids(bergy, "w") == [1]

    def test_names_are_percent_encoded_in_paths(self, bergy, proxy):
        names = {"q 1": "q%201", "a+b": "a%2Bb", "x/y": "x%2Fy", "café": "caf%C3%A9"}
        for index, (name, encoded) in enumerate(names.items()):
            bergy.sql(f"""CREATE TABLE "{name}" (id INT); INSERT INTO "{name}" VALUES ({index})""")
            assert proxy.commits()[-1].path.endswith(f"/tables/{encoded}")
            assert ids(bergy, f'"{name}"') == [index]
        assert len(bergy.sql("SHOW TABLES")) == len(names)

    def test_listings_follow_every_page_of_nested_namespaces(self, bergy, proxy):
        bergy.sql("CREATE NAMESPACE a; CREATE NAMESPACE a.b; CREATE NAMESPACE a.c")
        bergy.sql("".join(f"CREATE TABLE a.b.t{i} (id INT);" for i in range(5)))
        proxy.requests.clear()
        assert len(bergy.rows("sql", "SHOW TABLES IN a.b", "-P", "rest-page-size=2")) == 5
        assert sum(request.path.endswith("/tables") for request in proxy.requests) == 3
        assert len(bergy.rows("sql", "SHOW NAMESPACES IN a", "-P", "rest-page-size=1")) == 2

    def test_files_go_with_a_dropped_table_only_when_it_is_purged(self, bergy, proxy, table):
        bergy.sql("""
            ALTER TABLE t ADD PARTITION FIELD id; INSERT INTO t VALUES (2);
            CALL system.compute_partition_stats('t')""")
        files, metadata_file = files_in(bergy.warehouse), bergy.metadata_file("t")
        bergy.sql("DROP TABLE t")
        assert files_in(bergy.warehouse) == files
        bergy.sql(f"CALL system.register_table('t', '{metadata_file}'); DROP TABLE t PURGE")
        assert files_in(bergy.warehouse) == []
        drops = [request.query for request in proxy.requests if request.method == "DELETE"]
        assert drops == [{"purgeRequested": "false"}, {"purgeRequested": "true"}]

    def test_an_unchanged_table_is_not_fetched_again_and_a_changed_one_is(
        self, bergy, rival, proxy, table
    ):
        statuses = []

        def note(request, usual):
            if len(statuses) == 2:
                rival.sql("INSERT INTO t VALUES (2)")
            reply = usual(request)
            statuses.append(reply.status)
            return reply

        proxy.when(lambda request: request.path.endswith("/tables/t"), note)
        counts = bergy.sql("SELECT count(*) AS n FROM t;" * 3)
        assert ([row["n"] for row in counts], statuses) == ([1, 1, 2], [200, 304, 200])

    def test_an_append_that_loses_the_race_is_kept_and_leaves_no_stray_list(
        self, bergy, rival, proxy, table
    ):
        proxy.before_next_commit(lambda: rival.sql("INSERT INTO t VALUES (2)"))
        bergy.sql("INSERT INTO t VALUES (3)")
        assert ids(rival) == [1, 2, 3]
        lists = [local_path(s["manifest-list"]) for s in rival.metadata("t")["snapshots"]]
        assert files_in(bergy.warehouse, "snap-*") == sorted(lists)

    @pytest.mark.parametrize(
        ("statement", "status"),
        [("INSERT INTO t VALUES (2)", status) for status in (None, 200, 500, 502, 503, 504)]
        + [("CREATE TABLE u AS SELECT 2 AS id", 503)],
    )
    def test_a_commit_whose_reply_is_lost_is_found_and_not_repeated(
        self, bergy, proxy, table, statement, status
    ):
        proxy.at_next_commit(lambda request, usual: usual(request) and status and Reply(status))
        bergy.sql(statement)
        assert ids(bergy, "t") + (ids(bergy, "u") if "CREATE" in statement else []) == [1, 2]

    @pytest.mark.parametrize(
        "statement", ["INSERT INTO t VALUES (2)", "CREATE TABLE u AS SELECT 2 AS id"]
    )
    def test_a_commit_that_a_proxy_sends_twice_happens_once(self, bergy, proxy, table, statement):
        def twice(request, usual):
            request.headers.pop("idempotency-key", None)
            usual(request)
            return usual(request)

        proxy.at_next_commit(twice)
        bergy.sql(statement)
        assert ids(bergy, "t") + (ids(bergy, "u") if "CREATE" in statement else []) == [1, 2]

    def test_a_commit_of_unknown_outcome_keeps_its_files_for_when_it_lands(
        self, bergy, proxy, table
    ):
        proxy.when(lambda request: request.is_commit, lambda *_: error_reply(504, "Timeout"))
        errors = bergy.error(
            "sql", "INSERT INTO t VALUES (2)", "-P", "rest.client.max-retries=1", code=4
        )
        assert "may or may not" in errors
        assert proxy.forward(proxy.commits()[0]).status == 200
        assert ids(bergy) == [1, 2]

    def test_scans_are_planned_by_a_server_that_insists(self, bergy, proxy):
        bergy.sql("""
            CREATE TABLE t (id INT, day DATE, price DECIMAL(5, 2), name STRING, x DOUBLE)
                PARTITIONED BY (day, truncate(1, name))
                TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = 'merge-on-read');
            INSERT INTO t SELECT i, DATE '2026-01-01' + (i % 5)::INT, i / 4, 'n' || i, -0.0::DOUBLE
                FROM range(20) r(i);
            DELETE FROM t WHERE id = 7;
            ALTER TABLE t RENAME COLUMN name TO label""")
        filters = ["true", "day = '2026-01-03' OR id IN (0, 5)", "price > 4.25", "label < 'n12'"]
        filters += ["x = 0 AND id IS NOT NULL", "id = 1000"]
        expected = [bergy.scan("t", where=where) for where in filters]
        proxy.configure_tables({"scan-planning-mode": "server"})
        # Only the server is to read these.
        hidden = {"manifest-list": "file:///nowhere.avro"}
        proxy.edit_replies(
            "metadata", lambda reply: [s.update(hidden) for s in reply["metadata"]["snapshots"]]
        )
        for where, rows in zip(filters, expected, strict=True):
            assert sorted(bergy.scan("t", where=where), key=str) == sorted(rows, key=str)
        assert len(bergy.rows("plan", "t", "--where", "day = '2026-01-03'")) == 1
        errors = bergy.error("scan", "t", "--select", "_last_updated_sequence_number")
        assert "no sequence numbers" in errors

    def test_scans_and_commits_are_reported_when_asked(self, bergy, proxy, table):
        reports = []

        def note(request, usual):
            reports.append((request.json["report-type"], usual(request).status))
            return Reply(500)

        proxy.when(lambda request: request.path.endswith("/metrics"), note)
        bergy.sql("INSERT INTO t SELECT id + 1 FROM t")
        assert reports == []
        asked = ["-P", "rest-metrics-reporting-enabled=true"]
        bergy.run("sql", "INSERT INTO t SELECT id + 2 FROM t", *asked)
        assert reports == [("scan-report", 204), ("commit-report", 204)]

    def test_a_transaction_changes_two_tables_in_one_request(self, bergy, rival, proxy, table):
        rival.sql("CREATE TABLE u (id INT)")
        proxy.before_next_commit(lambda: rival.sql("INSERT INTO u VALUES (5)"))
        bergy.sql("BEGIN; INSERT INTO t VALUES (2); INSERT INTO u VALUES (3); COMMIT")
        assert (ids(rival, "t"), ids(rival, "u")) == ([1, 2], [3, 5])
        assert {request.path.split("/")[-2] for request in proxy.commits()} == {"transactions"}

    def test_a_serializable_transaction_fails_when_the_table_that_it_read_and_wrote_changes(
        self, bergy, rival, proxy, table
    ):
        proxy.before_next_commit(lambda: rival.sql("INSERT INTO t VALUES (5)"))
        bergy.error("sql", "BEGIN; INSERT INTO t SELECT max(id) + 1 FROM t; COMMIT", code=3)
        assert ids(rival) == [1, 5]


class ForeignCases(Connected):
    """For a server without Bergy's extensions."""

    @pytest.fixture(autouse=True)
    def two_tables(self, rival, table):
        rival.sql("CREATE TABLE u (id INT)")

    def test_serializable_isolation_over_a_table_only_read_is_refused_and_snapshot_is_given(
        self, bergy, proxy
    ):
        script = "BEGIN ISOLATION LEVEL {}; INSERT INTO u SELECT * FROM t; COMMIT"
        files = files_in(bergy.warehouse)
        assert "cannot give serializable" in bergy.error("sql", script.format("SERIALIZABLE"))
        assert (proxy.commits(), files_in(bergy.warehouse)) == ([], files)
        bergy.sql(script.format("SNAPSHOT"))
        assert ids(bergy, "u") == [1]

    def test_tables_that_are_not_of_one_instant_are_never_read_together(self, bergy, rival, proxy):
        def change_both_first(request, usual):
            rival.sql("BEGIN; INSERT INTO t VALUES (2); INSERT INTO u VALUES (2); COMMIT")
            return usual(request)

        proxy.when(lambda request: request.path.endswith("/tables/u"), change_both_first, times=1)
        script = "BEGIN; SELECT id FROM t; SELECT id FROM u; COMMIT"
        assert "as of one instant" in bergy.error("sql", script, code=3)
        assert sorted(row["id"] for row in bergy.sql(script)) == [1, 2, 2]

    def test_without_the_transaction_endpoint_two_tables_are_refused_whole(self, bergy, proxy):
        proxy.edit_replies(
            "endpoints",
            lambda config: config["endpoints"].remove("POST /v1/{prefix}/transactions/commit"),
        )
        script = "BEGIN; INSERT INTO t VALUES (2); INSERT INTO u VALUES (2); COMMIT"
        assert "several tables atomically" in bergy.error("sql", script)
        assert proxy.commits() == []

    @pytest.mark.parametrize("status", [204, 400, 409, 500])
    def test_a_transaction_that_the_server_half_applies_is_no_success(self, bergy, proxy, status):
        def first_only(request, usual):
            first = request.json["table-changes"][:1]
            usual(replace(request, body=json.dumps({"table-changes": first}).encode()))
            return Reply(status)

        proxy.when(lambda request: request.is_commit, first_only)
        script = "BEGIN; INSERT INTO t VALUES (2); INSERT INTO u VALUES (2); COMMIT"
        errors = bergy.error("sql", script, "-P", "rest.client.max-retries=0", code=4)
        assert "not in 'default.u'" in errors
        assert ids(bergy, "t") == [1, 2]
