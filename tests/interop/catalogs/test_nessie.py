"""Branches and tags of a whole catalog."""

import pytest

from support.catalog_cases import ids


@pytest.fixture
def kind():
    return "nessie"


@pytest.fixture
def dev(bergy):
    """A branch, made when db.t had one row."""
    name = f"team/{bergy.properties['ref']}"
    bergy.sql(f"CREATE TABLE db.t AS SELECT 1 AS id; CALL system.create_catalog_branch('{name}')")
    return name


def test_a_branch_is_written_apart_and_then_merged(bergy, spark, dev):
    tag = f"{dev}-tag"
    [made] = bergy.sql(f"CALL system.create_catalog_tag('{tag}')")
    bergy.sql(f"INSERT INTO db.`t@{dev}` VALUES (2)")
    bergy.run("sql", "CREATE TABLE db.u AS SELECT 3 AS id", f"-Pref={dev}")
    assert ids(bergy, f"db.`t@{dev}`") == ids(spark, f"db.`t@{dev}`") == [1, 2]
    assert ids(bergy, "db.t") == [1]

    bergy.sql(
        f"CALL system.merge_catalog_branch('{dev}'); CALL system.drop_catalog_branch('{dev}')"
    )
    assert ids(bergy, "db.t") + ids(bergy, "db.u") == [1, 2, 3]
    assert ids(bergy, f"db.`t@{tag}`") == ids(bergy, f"db.`t#{made['hash']}`") == [1]
    assert "only a branch" in bergy.error("sql", f"INSERT INTO db.`t@{tag}` VALUES (4)")
    refs = {row["name"]: row["type"] for row in bergy.sql("CALL system.list_catalog_refs()")}
    assert (refs["main"], refs[tag], refs.get(dev)) == ("Branch", "Tag", None)
    assert dev in bergy.error("scan", f"db.`t@{dev}`")


def test_a_table_that_both_branches_changed_is_not_merged(bergy, dev):
    bergy.sql(f"INSERT INTO db.`t@{dev}` VALUES (2); INSERT INTO db.t VALUES (3)")
    bergy.error("sql", f"CALL system.merge_catalog_branch('{dev}')", code=3)
    assert ids(bergy, "db.t") == [1, 3]


def test_no_cleanup_takes_a_file_that_another_branch_needs(bergy, spark, dev):
    spark.sql("ALTER TABLE db.t SET TBLPROPERTIES ('gc.enabled' = 'true')")
    bergy.sql("INSERT OVERWRITE db.t VALUES (2)")
    expire = "CALL system.expire_snapshots('db.t', TIMESTAMP '2100-01-01')"
    assert "gc.enabled" in bergy.error("sql", expire)
    enable = "ALTER TABLE db.t SET TBLPROPERTIES ('gc.enabled' = 'true')"
    assert "must be false" in bergy.error("sql", enable)
    bergy.run("maintain", "db.t", "--expire-older-than=0s", "--orphans-older-than=0s", "--force")
    bergy.sql("DROP TABLE db.t PURGE")
    assert ids(bergy, f"db.`t@{dev}`") == [1]
