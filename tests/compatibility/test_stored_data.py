"""What every release wrote still opens. See docs/guarantees.md."""

import json
import tarfile
from pathlib import Path

import pytest

from support.server import Server, table_path

ARCHIVES = sorted(Path(__file__).parent.glob("stored/*.tar.gz"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name.removesuffix(".tar.gz"))
def stored(request, bergy):
    """Unpacks a release's warehouse, and gives what that release said of it."""
    with tarfile.open(request.param) as archive:
        archive.extractall(bergy.folder, filter="data")
    return json.loads((bergy.folder / "expected.json").read_text())


def test_there_is_a_stored_warehouse():
    assert ARCHIVES


def test_every_question_has_its_old_answer(bergy, stored):
    for question, answer in stored["answers"].items():
        assert bergy.sql(question) == answer, question


def test_its_tables_can_be_changed_and_maintained(bergy, stored):
    for table in stored["tables"]:
        assert bergy.rows("check", table, "--deep") == []
        kept = bergy.sql(f"SELECT id FROM {table} WHERE id != 1 ORDER BY id")
        bergy.sql(f"UPDATE {table} SET id = 100 WHERE id = 1")
        bergy.run("maintain", table, "--expire-older-than", "0s")
        assert bergy.sql(f"SELECT id FROM {table} ORDER BY id") == [*kept, {"id": 100}]
        assert bergy.rows("check", table, "--deep") == []


def test_the_server_remembers_its_principals_grants_and_runs(bergy, stored):
    for action, rows in stored["admin"].items():
        assert bergy.rows("admin", action) == rows
    server = Server(bergy)
    assert server.refusal("GET", table_path("v2"))[0] == 401
    reader = server.signed_in(stored["reader"])
    reader.call("GET", table_path("v2"))
    assert reader.refusal("GET", table_path("v3"))[0] == 403

    owner = server.signed_in(stored["credential"])
    runs = owner.call("GET", "/v1/bergy/console/namespaces/db/tables/served/maintenance/runs")
    assert [run["id"] for run in runs["items"]] == [stored["run"]]
    options = ["--catalog", server.url, f"-Pcredential={stored['credential']}"]
    count = "INSERT INTO db.served VALUES (3); SELECT count(*) AS n FROM db.served"
    assert bergy.rows("sql", count, *options) == [{"n": 3}]
