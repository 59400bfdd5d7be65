"""A Hadoop catalog in HDFS and in S3. tests/cli has it on local disk."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.catalog_cases import check_java_and_bergy_share_tables, ids
from support.command import Bergy
from support.minio import start_minio
from support.stores import s3_store, start_hdfs


@pytest.fixture(scope="module")
def hdfs(tmp_path_factory):
    with start_hdfs(tmp_path_factory.mktemp("hdfs")) as store:
        yield store


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with start_minio(tmp_path_factory.mktemp("minio")) as minio:
        yield s3_store(minio)


@pytest.fixture
def bergy(request, tmp_path):
    store = request.getfixturevalue(request.param)
    with Bergy(tmp_path) as client:
        client.lake = f"{store.root}/{tmp_path.name}"
        properties = store.properties | {"uri": f"hadoop:{client.lake}"}
        (tmp_path / ".bergy.yaml").write_text(json.dumps({"catalog": {"default": properties}}))
        client.sql("CREATE NAMESPACE db")
        yield client


@pytest.mark.parametrize("bergy", ["hdfs"], indirect=True)
def test_java_and_bergy_share_tables_in_hdfs(bergy, spark_on):
    spark = spark_on({"type": "hadoop", "warehouse": bergy.lake})
    check_java_and_bergy_share_tables(bergy, spark)
    spark.sql("CREATE NAMESPACE empty")
    assert [row["name"] for row in bergy.rows("ls")] == ["db", "db.ours", "db.t", "empty"]


@pytest.mark.parametrize("bergy", ["hdfs", "s3"], indirect=True)
def test_racing_writers_lose_nothing_and_a_purge_leaves_nothing(bergy):
    bergy.sql("CREATE TABLE db.t (id INT)")
    scripts = [
        "".join(f"INSERT INTO db.t VALUES ({id});" for id in range(n, 12, 4)) for n in range(4)
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(bergy.sql, scripts))
    assert ids(bergy, "db.t") == list(range(12))
    assert "not empty" in bergy.error("sql", "DROP NAMESPACE db")
    bergy.sql("DROP TABLE db.t PURGE; DROP NAMESPACE db")
    assert bergy.rows("ls") == []


@pytest.mark.parametrize("bergy", ["s3"], indirect=True)
def test_a_store_without_conditional_writes_takes_no_commit(bergy):
    bergy.sql("CREATE TABLE db.t AS SELECT 1 AS id")
    errors = bergy.error("sql", "INSERT INTO db.t VALUES (2)", "-Ps3.conditional-put=false")
    assert "only if it is absent" in errors
    assert ids(bergy, "db.t") == [1]
