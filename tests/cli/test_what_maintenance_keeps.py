from support.rows import bag, column

COMPACT = "CALL system.rewrite_data_files('t', options => map('rewrite-all', 'true'))"


def files_of(bergy, pattern="*.*"):
    return set((bergy.warehouse / "default").rglob(pattern))


def test_rows_inherit_the_sequence_number_of_their_data_and_not_of_their_file(bergy):
    bergy.sql(f"""
        CREATE TABLE t AS FROM range(3) r(id);
        {COMPACT};
        ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3');
        INSERT INTO t VALUES (3)""")
    numbers = "SELECT sequence_number AS data, file_sequence_number AS file FROM t.entries"
    assert {"data": 1, "file": 2} in bergy.sql(f"{numbers} WHERE status < 2")

    def lineage():
        return bergy.sql(
            "SELECT id, _row_id, _last_updated_sequence_number AS n FROM t ORDER BY id"
        )

    before = lineage()
    assert [row["n"] for row in before] == [1, 1, 1, 3]
    assert column(before, "_row_id") == [0, 1, 2, 3]

    bergy.sql(f"CALL system.rewrite_manifests('t'); {COMPACT}")
    assert lineage() == before

    bergy.sql("UPDATE t SET id = 1 WHERE id = 1")
    before[1]["n"] = bergy.metadata("t")["last-sequence-number"]
    assert lineage() == before


def test_an_old_version_can_be_read_but_not_maintained(bergy):
    bergy.sql("CREATE TABLE t AS SELECT 0 AS id" + "; INSERT INTO t VALUES (1)" * 5)
    old = bergy.metadata_file("t")
    bergy.sql("INSERT INTO t VALUES (2)")
    files, rows = files_of(bergy), bergy.scan("t")
    assert len(bergy.scan(old)) == len(rows) - 1

    errors = bergy.error("maintain", old, "--expire-older-than=0s")

    assert "read-only" in errors
    assert (files_of(bergy), bag(bergy.scan("t"))) == (files, bag(rows))


def test_a_table_that_shares_its_data_files_loses_none_to_any_cleanup(bergy):
    bergy.sql("""
        CREATE TABLE t TBLPROPERTIES ('gc.enabled' = 'false') AS SELECT 1 AS id;
        INSERT OVERWRITE t VALUES (2)""")
    data = files_of(bergy, "*.parquet")
    assert len(data) == 2

    expire = "CALL system.expire_snapshots('t', TIMESTAMP '2100-01-01')"
    assert "gc.enabled" in bergy.error("sql", expire)
    bergy.run("maintain", "t", "--expire-older-than=0s", "--orphans-older-than=0s", "--force")
    bergy.sql("DROP TABLE t PURGE")

    assert files_of(bergy, "*.parquet") == data
