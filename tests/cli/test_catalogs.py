"""A Hadoop catalog on local disk, and `bergy migrate`."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.catalog_cases import ids, run_contract


@pytest.fixture
def lake(bergy):
    bergy.environment["BERGY_CATALOG"] = "hadoop:lake"
    bergy.sql("CREATE NAMESPACE db; CREATE TABLE db.t AS SELECT 1 AS id")
    return bergy.folder / "lake"


def test_a_hadoop_catalog_keeps_the_contract_where_it_can():
    # It has no properties of namespaces, views or names apart from folders.
    cannot = ["OutlivesItsProperties", "Renamed", "CreatedAgain", "Views", "OddNames"]
    run_contract(lambda folder: {"uri": f"hadoop:{folder}"}, cannot, "CatalogContract")


@pytest.mark.parametrize("hint", ["1", "", "99", "junk", None])
def test_the_latest_version_is_found_whatever_the_hint_says(bergy, lake, hint):
    bergy.sql("INSERT INTO db.t VALUES (2); INSERT INTO db.t VALUES (3)")
    file = lake / "db/t/metadata/version-hint.text"
    file.unlink() if hint is None else file.write_text(hint)
    bergy.sql("INSERT INTO db.t VALUES (4)")
    assert (ids(bergy, "db.t"), file.read_text()) == ([1, 2, 3, 4], "4")


def test_racing_writers_lose_nothing_though_old_versions_are_deleted(bergy, lake):
    bergy.sql("""ALTER TABLE db.t SET TBLPROPERTIES ('write.metadata.previous-versions-max' = '3',
                     'write.metadata.delete-after-commit.enabled' = 'true')""")
    scripts = [
        "".join(f"INSERT INTO db.t VALUES ({id});" for id in range(n, 42, 4)) for n in (2, 3, 4, 5)
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(bergy.sql, scripts))
    assert ids(bergy, "db.t") == list(range(1, 42))


def test_a_commit_does_not_build_on_a_late_writers_fork(bergy, lake):
    bergy.sql("""ALTER TABLE db.t SET TBLPROPERTIES ('write.metadata.previous-versions-max' = '1',
                     'write.metadata.delete-after-commit.enabled' = 'true')""")
    late = lake / "db/t/metadata/v2.metadata.json"
    content = late.read_bytes()
    bergy.sql("".join(f"INSERT INTO db.t VALUES ({id});" for id in range(2, 6)))
    late.write_bytes(content)
    late.with_name("version-hint.text").write_text("2")
    bergy.sql("INSERT INTO db.t VALUES (6)")
    assert ids(bergy, "db.t") == list(range(1, 7))


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("DROP TABLE db.t", "PURGE"),
        ("ALTER TABLE db.t RENAME TO db.u", "cannot rename"),
        ("ALTER TABLE db.t SET LOCATION 'elsewhere'", "anywhere but"),
        ("CREATE TABLE db.`..` (id INT)", "folder's name"),
        ("CREATE VIEW db.v AS SELECT 1", "cannot hold views"),
        ("CREATE NAMESPACE db.t.inner", "in a table"),
        ("CALL system.list_catalog_refs()", "only a Nessie catalog"),
        ("CALL system.migrate('db.t')", "only a Hive catalog"),
    ],
)
def test_what_a_hadoop_catalog_cannot_do_is_refused(bergy, lake, statement, message):
    before = sorted(lake.rglob("*"))
    assert message in bergy.error("sql", statement)
    assert sorted(lake.rglob("*")) == before


def test_only_a_hadoop_catalog_outside_hdfs_warns_of_java(bergy, lake):
    assert "Java" in bergy.run("sql", "INSERT INTO db.t VALUES (2)")[1]
    assert "Java" not in bergy.run("sql", "SELECT 1", "--catalog", "other")[1]


def test_migrate_registers_what_is_missing_and_replaces_nothing(bergy):
    bergy.sql("""
        CREATE NAMESPACE a WITH PROPERTIES ('owner' = 'ann'); CREATE NAMESPACE a.b;
        CREATE TABLE a.b.t AS SELECT 1 AS id; CREATE VIEW a.v AS SELECT * FROM a.b.t""")
    migrate = ["migrate", "--from", "warehouse", "--to", "next"]

    def outcomes(*options, code=0):
        output, errors = bergy.run(*migrate, *options, "--format", "csv", code=code)
        assert "splits in two" in errors
        return [line.split(",")[2] for line in output.decode().splitlines()[1:]]

    assert outcomes("--dry-run") == ["would register"] * 2
    assert not (bergy.folder / "next").exists()
    assert outcomes() == ["registered"] * 2
    assert outcomes() == ["already there"] * 2
    bergy.sql("INSERT INTO a.b.t VALUES (2)")
    assert outcomes(code=1) == ["already there", "failed"]
    bergy.environment["BERGY_CATALOG"] = "next"
    assert ids(bergy, "a.v") == [1]
    assert "ann" in bergy.text("sql", "DESCRIBE NAMESPACE a")


def test_migrate_refuses_an_empty_source_and_a_hadoop_target(bergy):
    bergy.sql("CREATE TABLE t (id INT)")
    assert "no table or view" in bergy.error("migrate", "--from", "typo", "--to", "next")
    errors = bergy.error("migrate", "--from", "warehouse", "--to", "hadoop:lake", "--dry-run")
    assert "cannot register" in errors
