"""Glue, as moto plays it behind a proxy that enforces versions."""

import pytest

from support.catalog_cases import ids


@pytest.fixture
def kind():
    return "glue"


@pytest.fixture(autouse=True)
def table(bergy):
    bergy.sql("CREATE TABLE db.t AS SELECT 1 AS id")


def test_of_two_writers_from_one_version_one_tries_again(bergy, relayed, service):
    relayed.relay.before(service.commit_mark, lambda: bergy.sql("INSERT INTO db.t VALUES (2)"))
    relayed.sql("INSERT INTO db.t VALUES (3)")
    assert ids(bergy, "db.t") == [1, 2, 3]
    assert relayed.relay.sent.count(b'"SkipArchive":true') == 2


def test_a_rename_loses_no_commit(bergy, relayed, service):
    relayed.relay.before(service.commit_mark, lambda: bergy.sql("INSERT INTO db.t VALUES (2)"))
    relayed.error("sql", "ALTER TABLE db.t RENAME TO db.u", code=3)
    assert [row["name"] for row in bergy.rows("ls", "db")] == ["db.t"]
    assert ids(bergy, "db.t") == [1, 2]


def test_what_another_writer_recorded_is_kept(bergy, relayed, spark):
    spark.sql("""ALTER TABLE db.t SET TBLPROPERTIES ('comment' = 'of the table');
                 ALTER TABLE db.t ALTER COLUMN id COMMENT 'of the column'""")
    bergy.sql("ALTER TABLE db.t UNSET TBLPROPERTIES ('comment')")
    relayed.sql("INSERT INTO db.t VALUES (2)")
    for text in (b"of the table", b"of the column", b"previous_metadata_location"):
        assert text in relayed.relay.sent
