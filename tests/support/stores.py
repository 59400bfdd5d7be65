"""Every kind of remote store on loopback, with the peers of the suite `storage`."""

import base64
import contextlib
import email.utils
import hmac
import http.client
import json
import os
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

from support.command import PATIENCE_SECONDS, ROOT
from support.minio import BUCKET
from support.proxy import Proxy, Reply, Request, json_reply
from support.service import accepts_connections, free_port, running

AZURE_ACCOUNT = "bergytest"
AZURE_KEY = base64.b64encode(b"bergy-test-secret").decode()


@dataclass
class Store:
    root: str
    endpoint: str
    # Gives the properties that reach the store at an endpoint: its own, or a relay's.
    properties_at: Callable[[str], dict]
    # Of its properties: "s3".
    prefix: str

    @property
    def properties(self):
        return self.properties_at(self.endpoint)


class Relay(Proxy):
    """A proxy that keeps what a store's signatures cover."""

    request_queue_size = 128

    def forward(self, request):
        connection = http.client.HTTPConnection(self.upstream, timeout=PATIENCE_SECONDS)
        with contextlib.closing(connection):
            connection.request(
                request.method, request.target, request.body or None, request.headers
            )
            response = connection.getresponse()
            headers = {name.lower(): value for name, value in response.getheaders()}
            body = response.read()
        if request.method == "HEAD":
            body = bytes(int(headers.get("content-length", 0)))  # Only its length is sent.
        for name in ("connection", "content-length", "transfer-encoding"):
            headers.pop(name, None)
        return Reply(response.status, body, headers)

    def handle_error(self, request, client_address):
        # A client may hang up on a request that it no longer needs.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


def s3_store(minio):
    def properties_at(url):
        return minio.properties | {"s3.endpoint": url}

    return Store(f"s3://{BUCKET}", minio.endpoint, properties_at, "s3")


def azure_signature(*lines):
    key = base64.b64decode(AZURE_KEY)
    return base64.b64encode(hmac.digest(key, "\n".join(lines).encode(), "sha256")).decode()


def make_azure_container(port):
    path = f"/{AZURE_ACCOUNT}/{BUCKET}"
    headers = {"x-ms-date": email.utils.formatdate(usegmt=True), "x-ms-version": "2021-12-02"}
    lines = [f"{name}:{value}" for name, value in headers.items()]
    signature = azure_signature(
        "PUT", *[""] * 11, *lines, f"/{AZURE_ACCOUNT}{path}", "restype:container"
    )
    headers["authorization"] = f"SharedKey {AZURE_ACCOUNT}:{signature}"
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("PUT", f"{path}?restype=container", headers=headers)
        assert connection.getresponse().status == 201


@contextlib.contextmanager
def start_azurite(folder):
    port = free_port()
    command = (
        f"azurite-blob --blobHost 127.0.0.1 --blobPort {port} --silent --disableTelemetry "
        "--inMemoryPersistence --skipApiVersionCheck"
    ).split()
    environment = os.environ | {"AZURITE_ACCOUNTS": f"{AZURE_ACCOUNT}:{AZURE_KEY}"}

    def properties_at(url):
        return {
            "adls.account-name": AZURE_ACCOUNT,
            "adls.account-key": AZURE_KEY,
            "adls.blob-storage-scheme": "http",
            "adls.blob-storage-authority": urlsplit(url).netloc,
        }

    with running(command, folder, lambda: accepts_connections(port), environment):
        make_azure_container(port)
        root = f"abfss://{BUCKET}@{AZURE_ACCOUNT}.dfs.core.windows.net"
        yield Store(root, f"http://127.0.0.1:{port}", properties_at, "adls")


class GcsRules(Relay):
    """Adds what the emulator lacks: `ifGenerationMatch=0`, and listings in pages."""

    PAGE = 3

    def __init__(self, upstream):
        super().__init__(upstream)
        self.lock = threading.Lock()
        self.guarded_uploads = {}
        self.answer = self.enforce

    def enforce(self, request):
        self.requests.clear()
        query = request.query
        with self.lock:
            name = self.guarded_uploads.get(query.get("upload_id"))
            if name and request.headers.get("content-range", "*").endswith("*"):
                name = None  # The condition is checked with the last part.
            if query.get("ifGenerationMatch") == "0":
                name = query["name"]
            if name and self.exists(name):
                return json_reply({"error": {"code": 412, "message": "Precondition Failed"}}, 412)
            reply = self.forward(request)
            if name and "location" in reply.headers:
                session = parse_qs(urlsplit(reply.headers["location"]).query)["upload_id"][0]
                self.guarded_uploads[session] = name
        if reply.headers.get("range") == "bytes=0-0":
            del reply.headers["range"]  # The emulator's way to say that it has nothing yet.
        if request.method == "GET" and request.path.endswith("/o") and reply.status == 200:
            return self.page(reply.json["items"], int(query.get("pageToken", 0)))
        return reply

    def exists(self, name):
        target = f"/storage/v1/b/{BUCKET}/o/{quote(name, safe='')}"
        return self.forward(Request("GET", target, {}, b"")).status == 200

    def page(self, items, start):
        end = start + self.PAGE
        more = {"nextPageToken": str(end)} if end < len(items) else {}
        return Reply(body=json.dumps({"items": items[start:end]} | more).encode())


@contextlib.contextmanager
def start_gcs(folder):
    port = free_port()
    command = (
        f"gcp-storage-emulator start --host 127.0.0.1 --port {port} --quiet --no-store-on-disk "
        f"--default-bucket {BUCKET}"
    ).split()

    def properties_at(url):
        return {"gcs.service.host": url, "gcs.oauth2.token": "bergy-test-secret"}

    with (
        running(command, folder, lambda: accepts_connections(port)),
        GcsRules(f"http://127.0.0.1:{port}") as rules,
    ):
        yield Store(f"gs://{BUCKET}", rules.uri, properties_at, "gcs")


@contextlib.contextmanager
def start_hdfs(folder):
    """Its root has the name node's RPC port, so Java's client reaches the same files."""
    command = [
        Path(os.environ["JAVA_HOME"], "bin", "java"),
        "-XX:TieredStopAtLevel=1",
        "-Duser.name=bergy",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        *("-cp", f"{os.environ['BERGY_STORAGE_JARS']}/*"),
        ROOT / "tests/interop/storage/MiniCluster.java",
    ]
    ports = folder / "ports"

    def properties_at(url):
        return {"hdfs.webhdfs.endpoint": url, "hdfs.user": "bergy"}

    with running(command, folder, ports.exists, os.environ | {"HADOOP_USER_NAME": "bergy"}):
        web, rpc = ports.read_text().split()
        yield Store(
            f"hdfs://127.0.0.1:{rpc}/lake", f"http://127.0.0.1:{web}", properties_at, "hdfs"
        )
