"""A real MinIO on loopback, for a suite whose environment has `minio-server`."""

import base64
import contextlib
import datetime
import hashlib
import hmac
import http.client
import os
import ssl
import subprocess
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from support.command import PATIENCE_SECONDS
from support.service import accepts_connections, free_port, running

ACCESS_KEY = "bergy-test"
SECRET_KEY = "bergy-test-secret"
REGION = "us-east-1"
BUCKET = "lake"
# MinIO takes any role's name, and gives the caller's own rights.
ROLE_ARN = "arn:aws:iam::000000000000:role/any"
KMS_KEY = "test-key"


class Minio:
    def __init__(self, port, certificate=None, region=REGION):
        self.port = port
        self.certificate = certificate
        self.region = region
        self.endpoint = f"{'https' if certificate else 'http'}://127.0.0.1:{port}"
        # Bergy, Java and PyIceberg all read these.
        self.properties = {
            "s3.endpoint": self.endpoint,
            "s3.access-key-id": ACCESS_KEY,
            "s3.secret-access-key": SECRET_KEY,
            "s3.path-style-access": "true",
            "client.region": region,
        }

    def request(self, method, path, query=(), body=b"", service="s3", headers=None):
        """Signed with the root keys. The response has its bytes in `body`."""
        query = urlencode(sorted(dict(query).items()), quote_via=quote)
        path = quote(path)
        now = datetime.datetime.now(datetime.UTC).strftime("%Y%m%dT%H%M%SZ")
        digest = hashlib.sha256(body).hexdigest()
        signed = {
            "host": f"127.0.0.1:{self.port}",
            "x-amz-content-sha256": digest,
            "x-amz-date": now,
        }
        lines = "".join(f"{name}:{value}\n" for name, value in signed.items())
        canonical = "\n".join([method, path, query, lines, ";".join(signed), digest])
        scope = [now[:8], self.region, service, "aws4_request"]
        text = [
            "AWS4-HMAC-SHA256",
            now,
            "/".join(scope),
            hashlib.sha256(canonical.encode()).hexdigest(),
        ]
        key = f"AWS4{SECRET_KEY}".encode()
        for step in [*scope, "\n".join(text)]:
            key = hmac.digest(key, step.encode(), "sha256")
        authorization = (
            f"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/{'/'.join(scope)}, "
            f"SignedHeaders={';'.join(signed)}, Signature={key.hex()}"
        )
        with contextlib.closing(self.connect()) as connection:
            headers = signed | {"authorization": authorization} | (headers or {})
            connection.request(method, f"{path}?{query}", body, headers)
            response = connection.getresponse()
            response.body = response.read()
            return response

    def connect(self):
        address = {"host": "127.0.0.1", "port": self.port, "timeout": PATIENCE_SECONDS}
        if not self.certificate:
            return http.client.HTTPConnection(**address)
        context = ssl.create_default_context(cafile=self.certificate)
        return http.client.HTTPSConnection(**address, context=context)

    def make_bucket(self, name):
        return self.request("PUT", f"/{name}").status in (200, 409)

    def keys(self, prefix="", bucket=BUCKET):
        """Of the first 1,000 objects."""
        listing = self.request("GET", f"/{bucket}", {"list-type": 2, "prefix": prefix})
        return [key.text for key in ElementTree.fromstring(listing.body).findall(".//{*}Key")]

    def unfinished_uploads(self, bucket=BUCKET):
        listing = self.request("GET", f"/{bucket}", {"uploads": ""})
        return [key.text for key in ElementTree.fromstring(listing.body).findall(".//{*}Key")]

    def session(self):
        """Temporary credentials, by the names that AWS gives their parts."""
        form = urlencode({"Action": "AssumeRole", "Version": "2011-06-15"}).encode()
        kind = {"content-type": "application/x-www-form-urlencoded"}
        reply = self.request("POST", "/", body=form, service="sts", headers=kind)
        given = ElementTree.fromstring(reply.body).find(".//{*}Credentials")
        return {part.tag.partition("}")[2]: part.text for part in given}


def make_certificate(folder):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
        "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout private.key -out public.crt"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "public.crt"


@contextlib.contextmanager
def start_minio(folder, tls=False, region=REGION):
    """Gives a `Minio` that has the bucket `BUCKET`."""
    minio = Minio(free_port(), make_certificate(folder) if tls else None, region)
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "MINIO_ROOT_USER": ACCESS_KEY,
        "MINIO_ROOT_PASSWORD": SECRET_KEY,
        "MINIO_SITE_REGION": region,
        "MINIO_DOMAIN": "s3.localhost",
        "MINIO_KMS_SECRET_KEY": f"{KMS_KEY}:{base64.b64encode(bytes(32)).decode()}",
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
    }
    command = [
        "minio",
        "server",
        "--address",
        f"127.0.0.1:{minio.port}",
        "--certs-dir",
        folder,
        "data",
    ]

    def is_ready():
        return accepts_connections(minio.port) and minio.make_bucket(BUCKET)

    with running(command, folder, is_ready, environment):
        yield minio
