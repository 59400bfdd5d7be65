"""What Bergy's REST client commits when the server or a rival does not go along."""

import json

import pyarrow.parquet as pq
import pytest

from support.command import local_path
from support.rest_client import Connected
from support.rows import bag

UPDATE = "UPDATE t SET n = n + 1 WHERE id < 3"
MERGE = """MERGE INTO t USING (VALUES (1), (2)) s(id) ON t.id = s.id
           WHEN MATCHED THEN UPDATE SET n = n + 1"""


class TestCommits(Connected):
    def test_first_rows_have_the_field_ids_that_the_server_assigned(self, bergy, rival, proxy):
        def renumber(reply):
            metadata = reply["metadata"]
            for field in metadata["schemas"][0]["fields"]:
                field["id"] *= 10
            for field in metadata["partition-specs"][0]["fields"]:
                field["source-id"] *= 10
            metadata["last-column-id"] *= 10

        def stage(request, usual):
            reply = usual(request)
            staged = reply.json
            renumber(staged)
            reply.body = json.dumps(staged).encode()
            return reply

        proxy.when(lambda request: b'"stage-create":true' in request.body, stage)
        bergy.sql("CREATE TABLE t PARTITIONED BY (b) AS SELECT 1 AS a, 2 AS b")

        metadata = rival.metadata("t")
        assert [field["id"] for field in metadata["schemas"][0]["fields"]] == [10, 20]
        assert [field["source-id"] for field in metadata["partition-specs"][0]["fields"]] == [20]
        [file] = rival.rows("plan", "t")
        stored = pq.read_schema(local_path(file["file_path"]))
        assert [int(field.metadata[b"PARQUET:field_id"]) for field in stored] == [10, 20]
        assert rival.scan("t", where="b = 2") == [{"a": 1, "b": 2}]

    @pytest.mark.parametrize("version", [2, 3])
    @pytest.mark.parametrize("statement", [UPDATE, MERGE], ids=["update", "merge"])
    @pytest.mark.parametrize("compacts", [False, True])
    def test_a_change_of_rows_does_not_bring_back_one_that_a_rival_deleted(
        self, bergy, rival, proxy, version, statement, compacts
    ):
        modes = {f"write.{kind}.mode": "merge-on-read" for kind in ("delete", "update", "merge")}
        rival.create("t", {"id": "int", "n": "int"}, [], modes | {"format-version": version})
        rival.sql("INSERT INTO t VALUES (1, 0), (2, 0), (3, 0)")
        rivalry = "DELETE FROM t WHERE id = 1;"
        if compacts:
            rivalry += "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))"

        proxy.before_next_commit(lambda: rival.sql(rivalry))
        bergy.sql(statement)

        assert bag(rival.scan("t")) == bag([{"id": 2, "n": 1}, {"id": 3, "n": 0}])

    def test_a_requirement_names_its_branch_as_the_protocol_does(self, bergy, rival, proxy, table):
        parent = rival.current_snapshot("t")
        bergy.sql("INSERT INTO t VALUES (2)")

        [commit] = proxy.commits()
        expected = {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": parent}
        assert expected in commit.json["requirements"]
