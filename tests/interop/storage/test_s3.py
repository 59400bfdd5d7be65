import base64
import signal
import threading

import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog

from support.command import PATIENCE_SECONDS
from support.minio import BUCKET, KMS_KEY, start_minio
from support.proxy import Reply

# About 20 MB in any format, so it goes up in parts.
LARGE = "SELECT i AS id, hash(i) // 2 AS a, hash(-i) // 2 AS b FROM range(1200000) r(i)"
CREATE_LARGE = "CREATE TABLE t (id BIGINT, a BIGINT, b BIGINT)"
ONE_ROW = "CREATE TABLE t AS SELECT 1 AS a; FROM t"


@pytest.fixture
def store(s3):
    return s3


def s3_error(status, code):
    return Reply(status, f"<Error><Code>{code}</Code><Message>made up</Message></Error>".encode())


def completes_upload(request):
    return request.method == "POST" and "uploadId" in request.query


def data_reads(relay):
    return [r for r in relay.requests if r.method == "GET" and "/data/" in r.path]


def bytes_asked(request):
    first, last = request.headers["range"].removeprefix("bytes=").split("-")
    return int(last) - int(first) + 1


@pytest.mark.parametrize("scheme", ["s3", "s3a", "s3n"])
def test_pyiceberg_and_bergy_write_and_read_one_table(lake, minio, scheme):
    lake.warehouse = lake.warehouse.replace("s3", scheme, 1)
    lake.sql("""
        CREATE TABLE t (id BIGINT, kind STRING) PARTITIONED BY (kind);
        INSERT INTO t VALUES (1, 'a b+c'), (2, 'x/%');
    """)
    with SqlCatalog(
        "default", uri=lake.catalog_uri, warehouse=lake.warehouse, **minio.properties
    ) as catalog:
        table = catalog.load_table("default.t")
        table.append(pa.table({"id": [3], "kind": ["é ?#"]}))
        table.delete("id = 2")
        lake.sql("INSERT INTO t VALUES (4, 'x/%')")
        assert sorted(table.refresh().scan().to_arrow()["id"].to_pylist()) == [1, 3, 4]
    assert lake.sql("SELECT list(id ORDER BY id) AS ids FROM t") == [{"ids": [1, 3, 4]}]


def test_a_stored_path_is_asked_for_as_it_is(lake, relay):
    """MinIO cannot hold such a name, so only the request shows it."""
    lake.error("scan", f"{lake.warehouse}//k%231=a b/../v1.metadata.json")
    assert relay.requests[0].path == f"/{BUCKET}/{lake.name}//k%25231%3Da%20b/../v1.metadata.json"


def test_rows_change_and_maintenance_keeps_what_is_live_under_any_scheme(lake, minio):
    lake.warehouse = lake.warehouse.replace("s3", "s3a", 1)
    for version in (2, 3):
        lake.sql(f"""
            CREATE TABLE t{version} (id INT, n INT) PARTITIONED BY (n) TBLPROPERTIES
              ('format-version' = '{version}', 'write.delete.mode' = 'merge-on-read');
            INSERT INTO t{version} SELECT i, i % 3 FROM range(30) r(i);
            DELETE FROM t{version} WHERE id % 2 = 0;
            UPDATE t{version} SET id = -id WHERE id = 1;
        """)
        folder = lake.describe(f"t{version}", "table")["location"].removeprefix(f"s3a://{BUCKET}/")
        minio.request("PUT", f"/{BUCKET}/{folder}/data/orphan", body=b"x")
        ages = ["--expire-older-than", "0s", "--orphans-older-than", "0s", "--force"]
        lake.run("maintain", f"t{version}", *ages)
        assert f"{folder}/data/orphan" not in minio.keys(folder)
        lake.run("check", f"t{version}")
        assert lake.sql(f"SELECT sum(id)::INT AS total FROM t{version}") == [{"total": 223}]


def test_an_append_and_a_scan_take_one_request_a_file_and_no_head(lake, relay):
    lake.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")
    relay.requests.clear()
    lake.sql("INSERT INTO t VALUES (2)")
    # The metadata and the manifest list; then a data file, a manifest, a list and new metadata.
    assert sorted(request.method for request in relay.requests) == ["GET"] * 2 + ["PUT"] * 4
    relay.requests.clear()
    assert len(lake.scan("t")) == 2
    assert [request.method for request in relay.requests] == ["GET"] * 6


def test_requests_overlap_even_on_one_thread(lake, relay):
    def gather(applies):
        """Answers none of the first 12 such requests until all have come."""
        barrier = threading.Barrier(12, timeout=PATIENCE_SECONDS / 4)
        relay.when(applies, lambda request, usual: (barrier.wait(), usual(request))[1], times=12)
        return barrier

    lake.sql("CREATE TABLE t (id INT) PARTITIONED BY (id);" + "INSERT INTO t VALUES (0);" * 12)
    writes = gather(lambda request: request.method == "PUT" and "/data/" in request.path)
    lake.run("sql", "INSERT INTO t SELECT * FROM range(20)", "--threads", 1)
    manifests = gather(
        lambda request: request.path.endswith(".avro") and "snap-" not in request.path
    )
    reads = gather(lambda request: "/data/" in request.path)
    assert len(lake.rows("scan", "t", "--threads", 1)) == 32
    assert [barrier.broken for barrier in (writes, manifests, reads)] == [False] * 3


@pytest.mark.parametrize("name", ["parquet", "orc"])
def test_a_scan_of_a_large_file_fetches_only_its_columns(lake, relay, name):
    lake.sql(
        f"{CREATE_LARGE} TBLPROPERTIES ('write.format.default' = '{name}'); INSERT INTO t {LARGE}"
    )
    (file,) = lake.sql("SELECT file_size_in_bytes AS size FROM t.files")
    expected = lake.sql(f"SELECT sum(a) AS total FROM ({LARGE})")
    for memory in ("1GB", "16MB"):
        relay.requests.clear()
        assert lake.rows("sql", "SELECT sum(a) AS total FROM t", "--memory", memory) == expected
        assert len(data_reads(relay)) <= 10
        assert sum(map(bytes_asked, data_reads(relay))) < 0.55 * file["size"]


def test_a_limit_does_not_fetch_the_whole_table(lake, relay):
    lake.sql(
        "CREATE TABLE t (id INT, n INT) PARTITIONED BY (id);"
        "INSERT INTO t SELECT i, i FROM range(40) r(i)"
    )
    assert len(lake.scan("t", limit=1)) == 1
    assert len(data_reads(relay)) == 1


def test_an_error_inside_a_successful_reply_is_not_taken_for_success(lake, relay, minio):
    lake.sql(CREATE_LARGE)
    relay.when(completes_upload, lambda *_: s3_error(200, "InvalidPart"), times=1)
    relay.when(completes_upload, lambda *_: s3_error(200, "InternalError"), times=1)
    assert "InvalidPart" in lake.error("sql", f"INSERT INTO t {LARGE}")
    assert lake.sql("FROM t") == []
    assert [key for key in minio.unfinished_uploads() if lake.name in key] == []


def test_an_interrupt_ends_a_request_that_hangs_and_leaves_nothing(lake, relay, minio):
    lake.sql(CREATE_LARGE)
    arrived, released = threading.Event(), threading.Event()

    def hang(*_):
        arrived.set()
        released.wait(PATIENCE_SECONDS)

    relay.when(lambda request: "partNumber" in request.query, hang)
    process = lake.start("sql", f"INSERT INTO t {LARGE}")
    assert arrived.wait(PATIENCE_SECONDS)
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE_SECONDS / 4) != 0
    released.set()
    assert [key for key in minio.unfinished_uploads() if lake.name in key] == []
    assert len(minio.keys(lake.name)) == 1


def test_a_purge_deletes_in_bulk(lake, relay, minio):
    lake.sql("CREATE TABLE t (id INT) PARTITIONED BY (id); INSERT INTO t SELECT * FROM range(30)")
    relay.requests.clear()
    lake.sql("DROP TABLE t PURGE")
    assert [request.method for request in relay.requests if request.method != "GET"] == ["POST"]
    assert minio.keys(lake.name) == []


def test_virtual_host_addressing_puts_the_bucket_in_the_host(lake, relay):
    lake.properties |= {
        "s3.path-style-access": "false",
        "s3.endpoint": f"http://s3.localhost:{relay.server_port}",
    }
    assert lake.sql(ONE_ROW) == [{"a": 1}]
    assert {request.headers["host"] for request in relay.requests} == {
        f"{BUCKET}.s3.localhost:{relay.server_port}"
    }


@pytest.mark.parametrize(
    ("properties", "header", "value"),
    [
        ({"s3.sse.type": "s3"}, "x-amz-server-side-encryption", "AES256"),
        ({"s3.sse.type": "kms", "s3.sse.key": KMS_KEY}, "x-amz-server-side-encryption", "aws:kms"),
        (
            {"s3.write.storage-class": "REDUCED_REDUNDANCY"},
            "x-amz-storage-class",
            "REDUCED_REDUNDANCY",
        ),
        ({"s3.write.tags.team": "a b", "s3.checksum-enabled": "true"}, "x-amz-tagging-count", "1"),
    ],
)
def test_settings_for_new_objects_reach_every_file(lake, minio, properties, header, value):
    lake.properties |= properties
    assert lake.sql(ONE_ROW) == [{"a": 1}]
    assert {
        minio.request("GET", f"/{BUCKET}/{key}").getheader(header) for key in minio.keys(lake.name)
    } == {value}


def test_tls_a_customer_key_and_another_region(lake, tmp_path_factory):
    with start_minio(tmp_path_factory.mktemp("tls"), tls=True, region="eu-west-3") as minio:
        lake.properties["s3.endpoint"] = minio.endpoint
        assert "s3.ca-file" in lake.error("sql", ONE_ROW)
        key = base64.b64encode(b"k" * 32).decode()
        lake.properties |= {
            "s3.ca-file": minio.certificate,
            "s3.sse.type": "custom",
            "s3.sse.key": key,
        }
        rows = lake.sql(f"{CREATE_LARGE}; INSERT INTO t {LARGE}; SELECT max(id) AS id FROM t")
        assert rows == [{"id": 1199999}]
        lake.forget("s3.sse.type")
        assert "s3.sse.key" in lake.error("scan", "t")


@pytest.mark.parametrize(
    ("properties", "code", "advice"),
    [
        ({"s3.secret-access-key": "wrong-secret"}, 1, "s3.secret-access-key"),
        ({"s3.access-key-id": "nobody"}, 1, "s3.access-key-id"),
        ({"s3.anonymous": "true"}, 1, "AccessDenied"),
        ({"s3.secret-access-key": ""}, 2, "set both"),
        ({"s3.endpoint": "ftp://me:secret@"}, 2, "s3.endpoint"),
        ({"s3.sse.type": "custom", "s3.sse.key": "secret"}, 2, "32 bytes"),
        ({"s3.session-token": "secret\nx: y"}, 1, "line break"),
    ],
)
def test_a_wrong_setting_is_named_and_no_secret_is_shown(lake, properties, code, advice):
    lake.properties |= properties
    error = lake.error("sql", ONE_ROW, code=code)
    assert advice in error
    assert "secret" not in error.replace("secret-access-key", "")


def test_a_missing_bucket_and_a_malformed_one_are_told_apart(lake):
    assert "Create the bucket" in lake.error("scan", "s3://none/t")
    error = lake.error("scan", "s3://me:secret@lake/t/v1.metadata.json")
    assert "forbidden character" in error
    assert "secret" not in error
