"""Rivals that make an open transaction wrong without moving the branch that it writes to."""

import pytest

import bergy
from support.proxy import Proxy
from support.server import Server

CLEAN = "CALL system.expire_snapshots('t', clean_expired_metadata => true)"
EXPIRE = "CALL system.expire_snapshots('t', older_than => TIMESTAMP '2100-01-01')"
WAP = "TBLPROPERTIES ('write.wap.enabled' = 'true')"
MERGE_ON_READ = "TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')"

on_any_server = pytest.mark.parametrize("target", ["embedded", "served", "standard"], indirect=True)


@pytest.fixture(params=["embedded", "served"])
def target(request, command):
    """A standard server is Bergy's, with its exact bases hidden."""
    if request.param == "embedded":
        yield "warehouse"
        return
    with Proxy(Server(command).url) as proxy:
        if request.param == "standard":
            proxy.edit_replies(
                "overrides", lambda reply: reply["overrides"].pop("bergy.exact-base")
            )
        yield proxy.uri


@pytest.fixture
def catalog(target):
    return bergy.connect(target)


@pytest.fixture
def rival(target):
    return bergy.connect(target)


@pytest.fixture
def session(catalog):
    return catalog.sql_session()


def ids(catalog, source="t"):
    rows = catalog.sql(f"SELECT id FROM {source} ORDER BY id").to_arrow()
    assert catalog.table("t").maintenance().check().is_whole
    return rows["id"].to_pylist()


def snapshots(catalog):
    rows = catalog.sql("SELECT snapshot_id FROM t.snapshots ORDER BY committed_at").to_arrow()
    return rows["snapshot_id"].to_pylist()


def stage(catalog, values):
    catalog.sql_session().sql(f"SET spark.wap.id = 'w'; INSERT INTO t VALUES {values}")


def test_a_staged_snapshot_that_expired_is_not_published(session, rival):
    rival.sql(f"CREATE TABLE t (id INT) {WAP}; INSERT INTO t VALUES (1)")
    stage(rival, "(2)")
    rival.sql("INSERT INTO t VALUES (3)")
    session.sql("BEGIN; CALL system.publish_changes('t', 'w')")
    rival.sql(EXPIRE)
    with pytest.raises(bergy.NotFoundError, match="snapshot"):
        session.sql("COMMIT")
    assert ids(rival) == [1, 3]


def test_rows_of_a_replaced_table_are_not_published(rival):
    rival.sql(f"CREATE TABLE t (id STRING) {WAP}; INSERT INTO t VALUES ('a')")
    stage(rival, "('b')")
    rival.sql("CREATE OR REPLACE TABLE t AS SELECT 1 AS id")
    with pytest.raises(bergy.ConflictError, match="'id' was redefined"):
        rival.sql("CALL system.publish_changes('t', 'w')")
    assert ids(rival) == [1]


def test_rows_are_published_after_columns_went_and_came(rival):
    rival.sql(f"CREATE TABLE t (id INT, old INT) {WAP}; INSERT INTO t VALUES (1, 1)")
    stage(rival, "(2, 2)")
    rival.sql("ALTER TABLE t DROP COLUMN old; ALTER TABLE t ADD COLUMN new INT")
    rival.sql("CALL system.publish_changes('t', 'w')")
    assert ids(rival) == [1, 2]


def test_a_branch_that_the_transaction_made_is_published_after_a_rival(session, rival):
    rival.sql("CREATE TABLE t AS SELECT 1 AS id")
    session.sql("""
        BEGIN; ALTER TABLE t CREATE BRANCH audit; INSERT INTO t.branch_audit VALUES (2);
        CALL system.fast_forward('t', 'main', 'audit')""")
    rival.sql("INSERT INTO t VALUES (3)")
    session.sql("COMMIT")
    assert ids(rival) == [1, 2, 3]


def test_moving_a_tag_need_not_win_a_race(command):
    with Proxy(Server(command).url) as proxy:
        catalog, rival = bergy.connect(proxy.uri), bergy.connect("warehouse")
        catalog.sql("""
            CREATE TABLE t (id INT) TBLPROPERTIES ('commit.retry.num-retries' = '0');
            INSERT INTO t VALUES (1); ALTER TABLE t CREATE TAG x; INSERT INTO t VALUES (2)""")
        proxy.before_next_commit(lambda: rival.sql("INSERT INTO t VALUES (3)"))
        catalog.sql("ALTER TABLE t REPLACE TAG x")
        assert ids(rival, "t.tag_x") == [1, 2]
        assert ids(rival) == [1, 2, 3]


@on_any_server
def test_the_first_write_to_a_branch_follows_main(session, rival):
    rival.sql(f"CREATE TABLE t (id INT) {WAP}; INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)")
    session.sql("SET spark.wap.branch = 'b'; BEGIN; INSERT INTO t VALUES (9)")
    rival.sql(f"CALL system.rollback_to_snapshot('t', {snapshots(rival)[0]}); {EXPIRE}")
    session.sql("COMMIT")
    assert ids(rival, "t.branch_b") == [1, 9]


def test_a_fast_forward_does_not_come_to_rest_on_a_later_head(session, rival):
    rival.sql(f"""
        CREATE TABLE t (id INT) {MERGE_ON_READ}; ALTER TABLE t CREATE BRANCH audit;
        INSERT INTO t.branch_audit VALUES (1), (2), (3)""")
    session.sql("""
        BEGIN; CALL system.fast_forward('t', 'main', 'audit'); UPDATE t SET id = 7 WHERE id = 1""")
    rival.sql("DELETE FROM t.branch_audit WHERE id = 2")
    with pytest.raises(bergy.ConflictError, match="committed to 'audit' meanwhile"):
        session.sql("COMMIT")
    assert ids(rival) == []


@pytest.mark.parametrize(
    "restart", ["CREATE OR REPLACE BRANCH b", "DROP BRANCH b; ALTER TABLE t CREATE BRANCH b"]
)
def test_nor_does_a_branch_that_starts_again(session, rival, restart):
    rival.sql(f"""
        CREATE TABLE t (id INT) {MERGE_ON_READ}; INSERT INTO t VALUES (1), (2), (3);
        ALTER TABLE t CREATE BRANCH b""")
    session.sql(f"BEGIN; ALTER TABLE t {restart}; UPDATE t.branch_b SET id = 7 WHERE id = 1")
    rival.sql("DELETE FROM t WHERE id = 2")
    with pytest.raises(bergy.ConflictError, match="committed to 'main' meanwhile"):
        session.sql("COMMIT")
    assert ids(rival, "t.branch_b") == [1, 2, 3]


def test_a_write_keeps_the_retention_that_a_rival_set(session, rival):
    rival.sql("CREATE TABLE t (id INT); ALTER TABLE t CREATE BRANCH b RETAIN 1 DAYS")
    session.sql("BEGIN; INSERT INTO t.branch_b VALUES (2)")
    rival.sql(f"ALTER TABLE t REPLACE BRANCH b AS OF VERSION {snapshots(rival)[0]} RETAIN 9 DAYS")
    session.sql("COMMIT")
    ages = rival.sql("SELECT max_reference_age_in_ms AS age FROM t.refs").to_arrow()
    assert ages["age"].to_pylist() == [9 * 86_400_000]


@on_any_server
def test_files_of_a_spec_that_was_cleaned_away_are_refused(session, rival):
    rival.sql("CREATE TABLE t (id INT, a INT) PARTITIONED BY (a)")
    session.sql("BEGIN; INSERT INTO t VALUES (1, 1)")
    rival.sql(f"ALTER TABLE t ADD PARTITION FIELD id; {CLEAN}")
    with pytest.raises(bergy.ConflictError, match="partitioning"):
        session.sql("COMMIT")
    assert ids(rival) == []


def test_so_are_those_of_an_earlier_spec_that_the_transaction_went_back_to(session, rival):
    rival.sql("""
        CREATE TABLE t (id INT, a INT) PARTITIONED BY (a); ALTER TABLE t ADD PARTITION FIELD id;
        INSERT INTO t VALUES (1, 1)""")
    session.sql("BEGIN; ALTER TABLE t DROP PARTITION FIELD id; INSERT INTO t VALUES (2, 2)")
    rival.sql(CLEAN)
    with pytest.raises(bergy.ConflictError, match="partitioning"):
        session.sql("COMMIT")
    assert ids(rival) == [1]


def test_a_snapshot_names_the_id_that_its_schema_gets(session, rival):
    rival.sql(
        "CREATE TABLE t (id INT); ALTER TABLE t ADD COLUMN x INT; INSERT INTO t VALUES (1, 1)"
    )
    session.sql("BEGIN; ALTER TABLE t DROP COLUMN x; INSERT INTO t VALUES (2)")
    rival.sql(CLEAN)
    session.sql("COMMIT")
    assert ids(rival, f"t VERSION AS OF {snapshots(rival)[-1]}") == [1, 2]


@on_any_server
def test_the_id_of_a_spec_is_not_given_out_twice(session, rival):
    rival.sql("CREATE TABLE t (id INT, a INT, b INT); ALTER TABLE t ADD PARTITION FIELD a")
    session.sql("BEGIN; INSERT INTO t VALUES (1, 10, 20)")
    rival.sql(f"ALTER TABLE t DROP PARTITION FIELD a; {CLEAN}; ALTER TABLE t ADD PARTITION FIELD b")
    session.sql("COMMIT")
    assert ids(rival, "t WHERE b = 20") == [1]


def test_cleaning_spares_the_spec_of_a_branch_that_appears_meanwhile(command):
    with Proxy(Server(command).url) as proxy:
        rival, session = bergy.connect(proxy.uri), bergy.connect(proxy.uri).sql_session()
        rival.sql(f"CREATE TABLE t (id INT, a INT) PARTITIONED BY (a) {WAP}")
        session.sql("SET spark.wap.branch = 'b'; BEGIN; INSERT INTO t VALUES (1, 1)")
        rival.sql("ALTER TABLE t ADD PARTITION FIELD id")
        proxy.before_next_commit(lambda: session.sql("COMMIT"))
        rival.sql(CLEAN)
        assert ids(rival, "t.branch_b") == [1]


def open_upsert(catalog):
    transaction = catalog.transaction()
    writer = transaction.table("t").upsert_writer(on=["id"])
    writer.upsert({"id": [1], "a": [2]})
    writer.commit()
    return transaction


@on_any_server
def test_the_spec_of_global_deletes_stays(catalog, rival):
    rival.sql("""
        CREATE TABLE t (id BIGINT, a BIGINT); ALTER TABLE t ADD PARTITION FIELD a;
        INSERT INTO t VALUES (1, 1)""")
    transaction = open_upsert(catalog)
    rival.sql(CLEAN)
    transaction.commit()
    assert ids(rival, "t WHERE a = 2") == ids(rival) == [1]


def test_deletes_by_a_column_that_no_schema_has_are_refused(catalog, rival):
    rival.sql("CREATE TABLE t (id BIGINT, a BIGINT)")
    transaction = open_upsert(catalog)
    rival.sql(f"ALTER TABLE t DROP COLUMN id; INSERT INTO t VALUES (5); {CLEAN}")
    with pytest.raises(bergy.ConflictError, match="column with id 1"):
        transaction.commit()
    assert rival.table("t").scan().count() == 1


def test_an_expired_snapshot_gets_no_partition_statistics(session, rival):
    rival.sql("""
        CREATE TABLE t (id INT) PARTITIONED BY (id);
        INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)""")
    session.sql(f"""
        BEGIN; CALL system.compute_partition_stats('t', {snapshots(rival)[0]});
        INSERT INTO t VALUES (3)""")
    rival.sql(EXPIRE)
    with pytest.raises(bergy.ConflictError, match="expired while its partitions were counted"):
        session.sql("COMMIT")


def test_a_rewrite_into_another_spec_does_not_escape_a_rivals_deletes(catalog, rival):
    rival.sql(
        "CREATE TABLE t (id BIGINT, a BIGINT) PARTITIONED BY (id); INSERT INTO t VALUES (1, 1)"
    )
    transaction = catalog.transaction("snapshot")
    table = transaction.table("t")
    table.update_spec().add_field("a").commit()
    [task] = table.scan().plan()
    table.rewrite_files([task.file], table.write_files({"id": [1], "a": [1]}))
    open_upsert(rival).commit()
    with pytest.raises(bergy.ConflictError, match="deleted rows of"):
        transaction.commit()
    assert ids(rival) == [1]


def test_a_table_that_the_transaction_made_can_be_rewritten(catalog):
    with catalog.transaction() as transaction:
        table = transaction.create_table("t", rows={"id": [1, 2]})
        [task] = table.scan().plan()
        table.rewrite_files([task.file], table.write_files({"id": [1, 2]}))
    assert ids(catalog) == [1, 2]


def test_a_table_with_a_second_name_is_not_purged(catalog, command, target):
    catalog.sql("CREATE TABLE t AS SELECT 1 AS id")
    # Behind the server, which refuses to register it.
    bergy.connect("warehouse").register_table("u", catalog.table("t").metadata_location)
    with pytest.raises(bergy.Error, match=r"shared with the table 'default\.t'"):
        catalog.sql("DROP TABLE u PURGE")
    # A server gives the folder to the name that it knew first; to neither if it met both at once.
    server, path = Server(command), "/v1/namespaces/default/tables/{}?purgeRequested=true"
    statuses = [server.refusal("DELETE", path.format(name))[0] for name in "tu"]
    assert statuses == [403 if target == "warehouse" else 400, 403]
    assert ids(catalog) == [1]
