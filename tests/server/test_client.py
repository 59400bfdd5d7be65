"""Bergy's REST client against Bergy's server, with a proxy between them for faults."""

import json

import pytest

from support import rest_client
from support.proxy import Reply, error_reply, json_reply
from support.rest_client import Connected, files_in, ids
from support.server import Server

MARK = "bergy.blind-append"


def test_the_catalog_contract_holds(start_server):
    rest_client.run_catalog_contract(start_server)


class TestClient(rest_client.ClientCases):
    pass


class TestWithoutExtensions(rest_client.ForeignCases):
    @pytest.fixture(autouse=True)
    def hide_extensions(self, proxy):
        proxy.edit_replies("overrides", lambda config: config.update(overrides={}))


@pytest.mark.usefixtures("table")
class TestWithoutIdempotencyKeys(Connected):
    EXPIRE = "CALL system.expire_snapshots('{}', TIMESTAMP '2100-01-01')"

    @pytest.fixture(autouse=True)
    def hide_extensions(self, proxy):
        def hide(config):
            config.update(overrides={})
            del config["idempotency-key-lifetime"]

        proxy.edit_replies("overrides", hide)

    @pytest.mark.parametrize("version", [1, 2])
    def test_a_commit_that_expired_between_its_two_copies_is_not_made_again(
        self, bergy, rival, proxy, version
    ):
        def twice(request, usual):
            usual(request)
            rival.sql("INSERT INTO u VALUES (3); " + self.EXPIRE.format("u"))
            return usual(request)

        rival.sql(f"CREATE TABLE u TBLPROPERTIES ('format-version' = '{version}') AS FROM t")
        proxy.at_next_commit(twice)
        bergy.error("sql", "INSERT INTO u VALUES (2)", code=4)
        assert ids(rival, "u") == [1, 2, 3]

    @pytest.mark.parametrize("version", [1, 2])
    def test_an_expiry_that_leaves_the_winner_of_a_race_is_no_cause_for_doubt(
        self, bergy, rival, proxy, version
    ):
        rival.sql(f"CREATE TABLE u TBLPROPERTIES ('format-version' = '{version}') AS FROM t")
        proxy.before_next_commit(
            lambda: rival.sql("INSERT INTO u VALUES (3); " + self.EXPIRE.format("u"))
        )
        bergy.sql("INSERT INTO u VALUES (2)")
        assert ids(rival, "u") == [1, 2, 3]

    def test_a_rivals_very_same_rollback_cannot_be_told_from_a_copy(self, bergy, rival, proxy):
        back = f"CALL system.rollback_to_snapshot('t', {rival.current_snapshot('t')})"
        rival.sql("INSERT INTO t VALUES (2)")
        proxy.before_next_commit(lambda: rival.sql(back))
        assert "may or may not" in bergy.error("sql", back, code=4)
        assert ids(rival, "t") == [1]

    @pytest.mark.parametrize(
        "change", ["CREATE TAG new", "DROP TAG old", "ADD COLUMN c INT", "ADD PARTITION FIELD id"]
    )
    def test_a_change_without_a_snapshot_is_not_called_refused_for_its_own_copy(
        self, bergy, rival, proxy, change
    ):
        rival.sql("ALTER TABLE t CREATE TAG old")
        proxy.at_next_commit(lambda request, usual: usual(request) and usual(request))
        assert "may or may not" in bergy.error("sql", f"ALTER TABLE t {change}", code=4)
        assert len(proxy.commits()) == 1


@pytest.mark.usefixtures("table")
class TestExtensions(Connected):
    def test_a_transaction_sees_every_table_as_it_was_at_its_start(self, bergy, rival, proxy):
        rival.sql("CREATE TABLE u AS SELECT 1 AS id")

        def change_first(request, usual):
            rival.sql("INSERT INTO t VALUES (2); DROP TABLE u; CREATE TABLE w (id INT)")
            return usual(request)

        proxy.when(lambda request: "bergy-pin" in request.query, change_first, times=1)
        rows = bergy.sql("BEGIN; SELECT id FROM t; SELECT id FROM u; SHOW TABLES; COMMIT")
        assert rows[:2] == [{"id": 1}, {"id": 1}]
        assert [row["tableName"] for row in rows[2:]] == ["t", "u"]

    def test_a_table_that_was_only_read_is_checked_with_the_swap(self, bergy, rival, proxy):
        rival.sql("CREATE TABLE u (id INT)")
        script = "BEGIN; INSERT INTO u SELECT id FROM t WHERE id < 10; COMMIT"
        proxy.before_next_commit(lambda: rival.sql("INSERT INTO t VALUES (2)"))
        bergy.error("sql", script, code=3)
        assert ids(rival, "u") == []
        proxy.before_next_commit(lambda: rival.sql("INSERT INTO t VALUES (20)"))
        bergy.sql(script)
        assert ids(rival, "u") == [1, 2]

    @pytest.mark.parametrize(
        ("script", "blind"),
        [
            ("INSERT INTO t VALUES (3)", True),
            ("INSERT INTO t SELECT * FROM range(3, 4)", True),
            ("INSERT INTO t SELECT id + 2 FROM t", False),
            ("INSERT INTO t VALUES ((SELECT max(id) + 2 FROM t))", False),
            ("CREATE VIEW v AS SELECT id FROM t; INSERT INTO t SELECT id + 2 FROM v", False),
            ("BEGIN; INSERT INTO t VALUES (3); COMMIT", False),
        ],
    )
    def test_only_an_append_that_read_no_table_is_rebased(self, bergy, rival, proxy, script, blind):
        proxy.before_next_commit(lambda: rival.sql("INSERT INTO t VALUES (2)"))
        bergy.sql(script)
        assert ids(rival) == [1, 2, 3]
        assert (MARK in rival.metadata("t")["snapshots"][-1]["summary"]) == blind
        assert len(proxy.commits()) == (1 if blind else 2)

    def test_a_change_is_sent_again_under_the_same_idempotency_key(self, bergy, proxy):
        proxy.at_next_commit(lambda *_: Reply(503))
        bergy.sql("INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)")
        first, again, other = [request.headers["idempotency-key"] for request in proxy.commits()]
        assert first == again != other
        assert ids(bergy) == [1, 2, 3]

    def test_an_unregistered_table_can_be_registered_again(self, bergy):
        [last] = bergy.sql("CALL system.unregister_table('t')")
        assert bergy.sql("SHOW TABLES") == []
        bergy.sql(f"CALL system.register_table('u', '{last['metadata_file']}')")
        assert ids(bergy, "u") == [1]


@pytest.mark.usefixtures("table")
class TestProtocol(Connected):
    def test_the_servers_defaults_yield_to_the_user_and_its_overrides_do_not(self, bergy, proxy):
        def configure(config):
            config["defaults"] = {"header.A": "default", "header.B": "default"}
            config["overrides"] |= {"header.C": "override", "prefix": "main/a%3Ab"}

        def without_prefix(request, usual):
            assert request.target.startswith("/v1/main/a%3Ab/")
            request.target = request.target.replace("/main/a%3Ab", "")
            return usual(request)

        proxy.edit_replies("overrides", configure)
        proxy.when(lambda request: request.path != "/v1/config", without_prefix)
        del bergy.environment["BERGY_CATALOG"]
        (bergy.folder / ".bergy.yaml").write_text(
            f"catalog: {{default: {{type: rest, uri: '{proxy.uri}/', header: {{B: me, C: me}}}}}}"
        )
        assert ids(bergy) == [1]
        assert proxy.requests[0].query == {}
        headers = proxy.requests[-1].headers
        assert [headers[name] for name in "abc"] == ["default", "me", "override"]

    def test_a_warehouse_is_passed_on_as_it_is_and_a_missing_one_is_named(self, bergy, proxy):
        proxy.answer = lambda _: error_reply(404, "NoSuchWarehouseException", "no such place")
        errors = bergy.error("ls", "--warehouse", "arn:aws:s3tables:x/y z")
        assert proxy.requests[0].query == {"warehouse": "arn:aws:s3tables:x/y z"}
        assert "no such place" in errors
        assert "Check 'warehouse'" in errors

    def test_levels_are_joined_by_the_separator_that_the_server_names(self, bergy, proxy):
        proxy.when(
            lambda request: "/namespaces/a" in request.path, lambda *_: json_reply({}, status=200)
        )
        bergy.sql('SHOW TABLES IN a."b.c"')
        assert proxy.requests[-1].path == "/v1/namespaces/a%1Fb.c/tables"
        proxy.edit_replies(
            "overrides", lambda config: config["overrides"].update({"namespace-separator": "%2E"})
        )
        bergy.sql("SHOW TABLES IN a.b")
        assert proxy.requests[-1].path == "/v1/namespaces/a%2Eb/tables"
        assert "separator" in bergy.error("sql", 'SHOW TABLES IN a."b.c"')

    def test_a_server_that_pages_unasked_is_followed_but_not_in_a_circle(self, bergy, proxy):
        following = {"": "1000", "1000": None}

        def page(request, _):
            token = request.query["pageToken"]
            names = [f"t{int(token or 0) + i}" for i in range(1000)]
            tables = [{"namespace": ["default"], "name": name} for name in names]
            return json_reply({"identifiers": tables, "next-page-token": following[token]})

        proxy.when(lambda request: request.path.endswith("/tables"), page)
        assert len(bergy.sql("SHOW TABLES")) == 2000
        following["1000"] = "1000"
        assert "circle" in bergy.error("sql", "SHOW TABLES")

    def test_a_server_that_lists_no_endpoints_has_tables_and_no_views(self, bergy, proxy):
        proxy.edit_replies("endpoints", lambda config: config.pop("endpoints"))
        bergy.sql("CREATE TABLE u AS SELECT * FROM t")
        assert "does not offer" in bergy.error("sql", "CREATE VIEW v AS SELECT 1 AS id")
        assert not any("/views" in r.path or r.method == "HEAD" for r in proxy.requests)

    def test_reads_are_repeated_and_changes_only_when_they_were_turned_away(self, bergy, proxy):
        proxy.edit_replies("overrides", lambda config: config.pop("idempotency-key-lifetime"))
        proxy.when(lambda request: request.path.endswith("/t"), lambda *_: Reply(503), times=2)
        proxy.at_next_commit(lambda *_: Reply(429))
        bergy.sql("INSERT INTO t VALUES (2)")
        proxy.requests.clear()
        proxy.at_next_commit(lambda *_: Reply(503))
        bergy.error("sql", "INSERT INTO t VALUES (3)", code=4)
        assert len(proxy.commits()) == 1
        assert ids(bergy) == [1, 2]

    def test_a_forbidden_commit_leaves_no_file(self, bergy, proxy):
        files = files_in(bergy.warehouse)
        proxy.at_next_commit(lambda *_: error_reply(403, "ForbiddenException", "read\x1bonly"))
        assert "read only" in bergy.error("sql", "INSERT INTO t VALUES (2)")
        assert files_in(bergy.warehouse) == files

    @pytest.mark.parametrize("body", [b"", b"<html>", b"[]", b'{"metadata": {}}', b'{"config": 1'])
    def test_a_reply_that_is_not_the_protocols_is_an_error(self, bergy, proxy, body):
        proxy.when(lambda request: request.path.endswith("/t"), lambda *_: Reply(body=body))
        assert "not what the REST protocol says" in bergy.error("scan", "t")

    def test_a_plan_that_fails_says_why_and_one_that_never_ends_is_cancelled(self, bergy, proxy):
        proxy.configure_tables({"scan-planning-mode": "server"})
        result = {"status": "submitted", "plan-id": "p 1"}
        proxy.when(lambda request: "/plan" in request.path, lambda *_: json_reply(result))
        errors = bergy.error("scan", "t", "-P", "rest-scan-planning.poll-timeout-ms=20")
        assert "has not planned" in errors
        assert (proxy.requests[-1].method, proxy.requests[-1].path[-11:]) == (
            "DELETE",
            "/plan/p%201",
        )
        result.update(status="failed", **json.loads(error_reply(500, "X", "too big").body))
        assert "too big" in bergy.error("scan", "t")


def test_partitions_that_json_has_no_number_for_are_planned_by_the_server(bergy):
    bergy.environment["BERGY_CATALOG"] = Server(bergy).url
    bergy.sql("""CREATE TABLE t (x DOUBLE) PARTITIONED BY (x);
                 INSERT INTO t VALUES ('nan'), ('inf'), ('-inf')""")
    rows = bergy.rows("scan", "t", "-P", "scan-planning-mode=server")
    assert sorted(row["x"] for row in rows) == ["-Infinity", "Infinity", "NaN"]


def test_the_vectors_of_one_puffin_file_stay_apart_in_the_servers_plan(bergy):
    bergy.environment["BERGY_CATALOG"] = Server(bergy).url
    bergy.sql("""CREATE TABLE t (id INT)
                     TBLPROPERTIES ('format-version' = '3', 'write.delete.mode' = 'merge-on-read');
                 INSERT INTO t VALUES (1), (2);
                 INSERT INTO t VALUES (3), (4);
                 DELETE FROM t WHERE id IN (1, 4)""")
    first, second = bergy.scan("t.delete_files")
    assert first["file_path"] == second["file_path"]
    rows = bergy.rows("scan", "t", "-P", "scan-planning-mode=server")
    assert sorted(row["id"] for row in rows) == [2, 3]


def test_a_hadoop_catalog_behind_the_server_stages_tables_and_refuses_views(bergy):
    server = Server(bergy, "--catalog", "hadoop:lake", "-P", "hadoop.only-bergy-writes=true")
    bergy.environment["BERGY_CATALOG"] = server.url
    bergy.sql("CREATE NAMESPACE db; CREATE TABLE db.t AS SELECT 1 AS id")
    assert bergy.scan("db.t") == [{"id": 1}]
    assert "cannot hold views" in bergy.error("sql", "CREATE VIEW db.v AS SELECT 1 AS id")
    assert len(bergy.sql("SHOW TABLES IN db")) == 1
