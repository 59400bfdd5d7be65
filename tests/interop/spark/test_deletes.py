import pytest

from support.rows import bag, column
from support.spark import FILE_FORMATS, row_modes

MERGE_ON_READ = row_modes("merge-on-read", 2)


def ids(*numbers):
    return [{"id": number} for number in numbers]


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_rows_that_spark_deletes_stay_deleted(bergy, spark, both_give, t, version, file_format):
    properties = MERGE_ON_READ | {"format-version": version, "write.format.default": file_format}
    bergy.create(t, {"id": "int", "part": "int"}, ["part"], properties)
    bergy.sql(f"INSERT INTO {t} SELECT i, i % 2 FROM range(10) r(i)")
    spark.sql(f"DELETE FROM {t} WHERE id IN (0, 3); UPDATE {t} SET id = 40 WHERE id = 4")
    bergy.sql(f"INSERT INTO {t} VALUES (0, 0)")

    formats = set(column(bergy.scan(f"{t}.delete_files"), "file_format"))
    assert formats == {"PUFFIN" if version == 3 else file_format.upper()}
    both_give(f"SELECT id FROM {t} WHERE part = 0", [(0,), (2,), (6,), (8,), (40,)])
    both_give(f"SELECT count(*) AS n FROM {t}", [(9,)])


def test_a_vector_supersedes_the_position_deletes_from_before_an_upgrade(bergy, spark, t):
    bergy.create(t, {"id": "int"}, properties=MERGE_ON_READ)
    bergy.sql(f"INSERT INTO {t} FROM range(5)")
    spark.sql(f"DELETE FROM {t} WHERE id = 0")
    bergy.sql(f"ALTER TABLE {t} SET TBLPROPERTIES ('format-version' = '3')")
    spark.sql(f"DELETE FROM {t} WHERE id = 1")
    assert column(bergy.scan(t), "id") == [2, 3, 4]


@pytest.mark.parametrize("version", [2, 3])
def test_an_overwrite_leaves_no_deleted_row_and_no_stray_vector(
    bergy, spark, both_give, t, version
):
    bergy.create(t, {"id": "int"}, properties=MERGE_ON_READ | {"format-version": version})
    bergy.sql(f"INSERT INTO {t} FROM range(3)")
    spark.sql(f"DELETE FROM {t} WHERE id = 0")
    bergy.sql(f"INSERT OVERWRITE {t} SELECT id + 10 FROM {t}")
    both_give(f"SELECT id FROM {t}", [(11,), (12,)])
    both_give(f"SELECT file_path FROM {t}.delete_files WHERE file_format = 'PUFFIN'", [])


@pytest.mark.parametrize("version", [2, 3])
def test_positions_count_from_the_start_of_a_file_whose_row_groups_are_skipped(
    bergy, spark, t, version
):
    small_groups = {"write.parquet.row-group-size-bytes": 100, "format-version": version}
    spark.create(t, {"id": "long"}, properties=MERGE_ON_READ | small_groups)
    spark.sql(f"INSERT INTO {t} SELECT id FROM range(300); DELETE FROM {t} WHERE id = 250")
    [file] = bergy.scan(f"{t}.data_files")
    assert len(file["split_offsets"]) == 3
    rows = bergy.scan(t, where="id >= 200", select="id,_pos")
    assert rows == [{"id": id, "_pos": id} for id in range(200, 300) if id != 250]


@pytest.mark.parametrize("vectors", [False, True], ids=["positions", "vectors"])
def test_one_delete_file_serves_several_data_files(bergy, java, t, vectors):
    bergy.create(t, {"id": "int"}, properties={"format-version": 3 if vectors else 2})
    first, second = java.append(t, ids(0, 1, 2)), java.append(t, ids(3, 4, 5))
    with java.commit(t) as delta:
        delta.delete_positions({first: 0, second: 1}, vectors)
    [path] = set(column(bergy.scan(f"{t}.delete_files"), "file_path"))
    assert column(bergy.scan(t), "id") == [1, 2, 3, 5]

    lost = next(bergy.warehouse.rglob(path.rpartition("/")[2]))
    lost.unlink()
    assert lost.name in bergy.error("scan", t)


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_only_position_deletes_reach_the_rows_of_their_own_commit(bergy, java, t, file_format):
    bergy.create(t, {"id": "int", "age": "string"}, [], {"write.format.default": file_format})
    bergy.sql(f"INSERT INTO {t} VALUES (1, 'old')")
    with java.commit(t) as delta:
        path = delta.add([{"id": 1, "age": "new"}, {"id": 2, "age": "new"}])
        delta.delete_equal(["id"], ids(1))
        delta.delete_positions({path: 1})
    assert bergy.scan(t) == java.read(t) == [{"id": 1, "age": "new"}]


def test_two_upserts_of_a_key_in_one_commit_leave_both_rows(bergy, java, t):
    bergy.create(t, {"id": "int", "note": "string"})
    rows = [{"id": 1, "note": "a"}, {"id": 1, "note": "b"}]
    with java.commit(t) as delta:
        for row in rows:
            delta.delete_equal(["id"], [row])
            delta.add([row])
    assert bag(bergy.scan(t)) == bag(java.read(t)) == bag(rows)


def test_an_equality_delete_reaches_its_own_partition_unless_it_has_none(bergy, java, t):
    bergy.sql(f"""
        CREATE TABLE {t} (id INT, part STRING);
        INSERT INTO {t} VALUES (1, 'before'), (2, 'before');
        ALTER TABLE {t} ADD PARTITION FIELD part;
        INSERT INTO {t} VALUES (1, 'a'), (2, 'a'), (1, 'b'), (2, 'b');
    """)
    with java.commit(t) as delta:
        delta.delete_equal(["id"], [{"id": 1, "part": "a"}])
        delta.delete_equal(["id"], ids(2), spec_id=0)
    left = [{"id": 1, "part": "before"}, {"id": 1, "part": "b"}]
    assert bag(bergy.scan(t)) == bag(java.read(t)) == bag(left)


@pytest.mark.parametrize(("key", "left"), [(1, [2, None]), (None, [1, 2])])
def test_null_is_a_key_like_any_other(bergy, java, t, key, left):
    bergy.sql(f"CREATE TABLE {t} (id INT); INSERT INTO {t} VALUES (1), (2), (NULL)")
    with java.commit(t) as delta:
        delta.delete_equal(["id"], ids(key))
    assert column(bergy.scan(t), "id") == column(java.read(t), "id") == left


def test_counts_leave_out_deleted_rows_and_delete_files(bergy, java, both_give, t):
    bergy.sql(f"CREATE TABLE {t} (id INT); INSERT INTO {t} FROM range(5)")
    with java.commit(t) as delta:
        delta.delete_equal(["id"], ids(1, 3))
    both_give(f"SELECT count(*) AS n FROM {t}", [(3,)])
    both_give(
        f"SELECT record_count, file_count, equality_delete_record_count FROM {t}.partitions",
        [(5, 1, 2)],
    )


def test_keys_may_be_nested_reordered_widened_dropped_and_not_selected(bergy, java, t):
    bergy.sql(f"""
        CREATE TABLE {t} (v INT, k1 INT, k2 STRING, s STRUCT<n: INT>);
        INSERT INTO {t} SELECT i, i, 'k' || i, {{n: i}} FROM range(5) r(i);
    """)
    with java.commit(t) as delta:
        delta.delete_equal(["k2", "k1"], [{"k1": 1, "k2": "k1"}, {"k1": 2, "k2": "other"}])
        delta.delete_equal(["s.n"], [{"s": {"n": 3}}])
    bergy.sql(f"ALTER TABLE {t} DROP COLUMN k1; ALTER TABLE {t} ALTER COLUMN s.n TYPE BIGINT")
    assert column(bergy.sql(f"SELECT v FROM {t} WHERE v > 0"), "v") == [2, 4]
    assert column(bergy.scan(t, select="s,k2,v"), "v") == [0, 2, 4]


def test_a_hundred_thousand_keys_are_all_applied(bergy, java, t):
    bergy.sql(f"CREATE TABLE {t} (id BIGINT); INSERT INTO {t} FROM range(100000)")
    with java.commit(t) as delta:
        delta.delete_equal(["id"], ids(*range(99997)))
    assert column(bergy.scan(t), "id") == [99997, 99998, 99999]
