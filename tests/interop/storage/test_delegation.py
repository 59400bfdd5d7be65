"""`bergy serve` lets callers without keys of their own into MinIO, for one table at a time."""

import base64
import hashlib
import os
import subprocess
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.fs
import pytest
import requests
from pyiceberg.catalog.rest import RestCatalog

from support.minio import BUCKET, ROLE_ARN, SECRET_KEY
from support.server import SCHEMA, Server, add_principal, table_path
from support.spark import rest_catalog

VEND = ["--storage-role", ROLE_ARN]
SIGN = [*VEND, "--sign-only"]
ASKS = {"X-Iceberg-Access-Delegation": "vended-credentials"}


class Lake:
    """Has db.t and db.t2 side by side, with a row each."""

    def __init__(self, bergy, minio, *options):
        self.bergy, self.minio = bergy, minio
        self.root = uuid.uuid4().hex
        self.credentials = {
            "admin": add_principal(bergy, "admin", "manage catalog"),
            "reader": add_principal(bergy, "reader", "read table db.t"),
            "writer": add_principal(bergy, "writer", "write table db.t"),
        }
        self.server = Server(
            bergy,
            *("--catalog", "sqlite:warehouse/catalog.db"),
            *("--warehouse", f"s3://{BUCKET}/{self.root}"),
            *(f"-P{key}={value}" for key, value in minio.properties.items()),
            *options,
        )
        self.sql("admin", "CREATE NAMESPACE db")
        for name in ("t", "t2"):
            location = f"s3://{BUCKET}/{self.root}/{name}"
            self.sql("admin", f"CREATE TABLE db.{name} LOCATION '{location}' AS SELECT 1 AS id")

    def client(self, who):
        # Should the server give nothing, the client has only MinIO to try.
        endpoint = f"-Ps3.endpoint={self.minio.endpoint}"
        return "--catalog", self.server.url, f"-Pcredential={self.credentials[who]}", endpoint

    def sql(self, who, statements):
        return self.bergy.rows("sql", statements, *self.client(who))

    def caller(self, who):
        return self.server.signed_in(self.credentials[who])

    def key(self, table):
        return self.minio.keys(f"{self.root}/{table}/data/")[0]

    def store(self, config):
        return pyarrow.fs.S3FileSystem(
            access_key=config["s3.access-key-id"],
            secret_key=config["s3.secret-access-key"],
            session_token=config["s3.session-token"],
            endpoint_override=self.minio.endpoint,
            region=self.minio.region,
        )

    def sign(self, who, method, target, headers=None, body=None):
        request = {"region": self.minio.region, "method": method, "body": body}
        request["uri"] = target if "://" in target else f"{self.minio.endpoint}/{target}"
        request["headers"] = {name: [value] for name, value in (headers or {}).items()}
        return self.caller(who).send("POST", table_path("t") + "/sign", request)


def send(method, signed, body=None, **headers):
    signed = signed.json()
    headers |= {name: value for name, [value] in signed["headers"].items()}
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, signed["uri"], headers=headers, data=body, timeout=60)


@pytest.mark.parametrize("options", [VEND, SIGN], ids=["vended", "signed"])
def test_bergy_works_without_keys_of_its_own(bergy, minio, options):
    lake = Lake(bergy, minio, *options)
    lake.sql("writer", "INSERT INTO db.t VALUES (2), (3); DELETE FROM db.t WHERE id = 1")
    lake.sql("writer", "CALL system.expire_snapshots('db.t', TIMESTAMP '2100-01-01')")
    assert lake.sql("reader", "SELECT sum(id) AS ids FROM db.t") == [{"ids": 5}]
    assert len(minio.keys(f"{lake.root}/t/data/")) == 1
    bergy.error("sql", "INSERT INTO db.t VALUES (4)", *lake.client("reader"))
    assert len(minio.keys(f"{lake.root}/t/data/")) == 1


def test_pyiceberg_works_without_keys_of_its_own(bergy, minio):
    lake = Lake(bergy, minio, *VEND)
    token = lake.server.token(lake.credentials["writer"])
    with RestCatalog("lake", uri=lake.server.url, token=token) as catalog:
        table = catalog.load_table("db.t")
        assert table.io.properties["s3.endpoint"] == minio.endpoint
        table.append(pa.table({"id": pa.array([2], pa.int32())}))
        assert sorted(table.scan().to_arrow()["id"].to_pylist()) == [1, 2]


def test_a_conditional_load_of_an_unchanged_table_still_brings_credentials(bergy, minio):
    reader = Lake(bergy, minio, *VEND).caller("reader")
    known = {"If-None-Match": reader.send("GET", table_path("t"), headers=ASKS).headers["ETag"]}
    again = reader.call("GET", table_path("t"), headers=ASKS | known)
    assert again["config"]["s3.session-token"]


def test_vended_credentials_reach_one_table_as_far_as_the_grant_goes(bergy, minio):
    lake = Lake(bergy, minio, *VEND)
    root = f"{BUCKET}/{lake.root}"
    loaded = lake.caller("reader").send("GET", table_path("t"), headers=ASKS)
    assert SECRET_KEY not in loaded.text
    assert "config" not in lake.caller("reader").call("GET", table_path("t"))
    reader = lake.store(loaded.json()["config"])
    renewed = lake.caller("writer").call("GET", table_path("t") + "/credentials")
    writer = lake.store(renewed["storage-credentials"][0]["config"])

    writer.open_output_stream(f"{root}/t/new").close()
    for store in (reader, writer):
        assert store.open_input_file(f"{BUCKET}/{lake.key('t')}").read(4) == b"PAR1"
        assert store.get_file_info(pyarrow.fs.FileSelector(f"{root}/t"))
        with pytest.raises(OSError, match="ACCESS_DENIED"):
            store.open_input_file(f"{BUCKET}/{lake.key('t2')}")
        with pytest.raises(OSError, match="ACCESS_DENIED"):
            store.get_file_info(pyarrow.fs.FileSelector(root))
    for store, path in [(reader, "t/other"), (writer, "t2/new"), (writer, "t-new")]:
        with pytest.raises(OSError, match="ACCESS_DENIED"):
            store.open_output_stream(f"{root}/{path}").close()
    with pytest.raises(OSError, match="ACCESS_DENIED"):
        reader.delete_file(f"{root}/t/new")


def test_a_location_cannot_widen_a_policy(bergy, minio):
    lake = Lake(bergy, minio, *VEND)
    for tail in ["*", "t?", "${aws:username}", "x/../t2", "/t2", "t2/x"]:
        body = {"name": "x", "schema": SCHEMA, "location": f"s3a://{BUCKET}/{lake.root}/{tail}"}
        lake.caller("admin").call("POST", "/v1/namespaces/db/tables", body, status=403)


def test_only_requests_within_the_table_and_the_grant_are_signed(bergy, minio):
    lake = Lake(bergy, minio, *SIGN)
    own, foreign = (f"{BUCKET}/{lake.key(table)}" for table in ("t", "t2"))
    vended = lake.caller("reader").call("GET", table_path("t") + "/credentials")
    assert vended == {"storage-credentials": []}
    listing = f"{BUCKET}?list-type=2&prefix={lake.root}"
    assert send("GET", lake.sign("reader", "GET", own), Range="bytes=0-3").content == b"PAR1"
    assert send("GET", lake.sign("reader", "GET", f"{listing}/t/")).ok
    for who, method, target, *headers in [
        ("reader", "PUT", own),
        ("reader", "DELETE", own),
        ("writer", "GET", foreign),
        ("writer", "GET", f"{BUCKET}/{lake.root}/t/../t2/x"),
        ("writer", "GET", f"{BUCKET}/{lake.root}/t/%2e%2e/t2/x"),
        ("writer", "GET", f"other/{lake.key('t')}"),
        ("writer", "GET", f"http://127.0.0.1:1/{own}"),
        ("writer", "GET", f"{listing}/t"),
        ("writer", "GET", f"{listing}/t/&prefix="),
        ("writer", "GET", BUCKET),
        ("writer", "DELETE", BUCKET),
        ("writer", "PUT", f"{own}?acl"),
        ("writer", "PUT", own, {"X-Amz-Copy-Source": foreign}),
        ("writer", "PUT", own, {"x-amz-acl": "public-read"}),
        ("writer", "POST", f"{BUCKET}?delete"),
    ]:
        assert lake.sign(who, method, target, *headers).status_code == 403, (method, target)


def test_a_signed_bulk_delete_deletes_nothing_outside_the_table(bergy, minio):
    lake = Lake(bergy, minio, *SIGN)
    own, foreign = lake.key("t"), lake.key("t2")

    def list_of(*keys):
        return f"<Delete>{''.join(f'<Object><Key>{key}</Key></Object>' for key in keys)}</Delete>"

    def digest(body):
        return {"Content-MD5": base64.b64encode(hashlib.md5(body.encode()).digest()).decode()}

    target = f"{BUCKET}?delete"
    for body in [
        list_of(own, foreign),
        list_of(f"{own}</Key><Key>{foreign}"),
        list_of(f"<!---->{own}"),
    ]:
        assert lake.sign("writer", "POST", target, body=body).status_code == 403
    signed = lake.sign("writer", "POST", target, body=list_of(own))
    # MinIO takes this other list, and refuses its keys one by one.
    assert "AccessDenied" in send("POST", signed, list_of(foreign), **digest(list_of(foreign))).text
    assert send("POST", signed, list_of(own), **digest(list_of(own))).ok
    assert (minio.keys(own), minio.keys(foreign)) == ([], [foreign])


def test_a_header_added_after_signing_copies_nothing(bergy, minio):
    lake = Lake(bergy, minio, *SIGN)
    copy = f"{lake.root}/t/copy"
    signed = lake.sign("writer", "PUT", f"{BUCKET}/{copy}")
    assert not send("PUT", signed, **{"X-Amz-Copy-Source": f"/{BUCKET}/{lake.key('t2')}"}).ok
    assert minio.keys(copy) == []


@pytest.mark.parametrize(
    ("mechanism", "options"), [("vended-credentials", VEND), ("remote-signing", SIGN)]
)
def test_java_works_without_keys_of_its_own(bergy, minio, mechanism, options):
    lake = Lake(bergy, minio, *options)
    properties = rest_catalog(lake.server, lake.credentials["writer"]) | {
        "header.X-Iceberg-Access-Delegation": mechanism,
        "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
        "s3.endpoint": minio.endpoint,
        "s3.multipart.part-size-bytes": 5 << 20,
    }
    command = [
        *(Path(os.environ["JAVA_HOME"], "bin/java"), "-XX:TieredStopAtLevel=1"),
        *("-cp", Path(os.environ["BERGY_STORAGE_JARS"], "*")),
        *(Path(__file__).with_name("Delegated.java"), f"s3://{BUCKET}/{lake.key('t2')}"),
        *(f"{key}={value}" for key, value in properties.items()),
    ]
    done = subprocess.run(
        command, env=bergy.environment, capture_output=True, text=True, timeout=300
    )
    assert done.stdout.split() == ["1", str(13 << 20), "false", "refused"], done.stderr
