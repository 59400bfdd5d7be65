"""Trino on loopback, for a suite that needs `trino`."""

import contextlib
import os
from pathlib import Path

import requests

from support.command import PATIENCE_SECONDS
from support.service import free_port, running


class Trino:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers.update({"X-Trino-User": "test", "X-Trino-Catalog": "lake"})

    def sql(self, statement):
        reply = self.session.post(f"{self.url}/v1/statement", statement, timeout=PATIENCE_SECONDS)
        rows = []
        while True:
            page = reply.json()
            assert "error" not in page, page["error"]["message"]
            names = [column["name"] for column in page.get("columns", [])]
            rows += [dict(zip(names, row, strict=True)) for row in page.get("data", [])]
            if "nextUri" not in page:
                return rows
            reply = self.session.get(page["nextUri"], timeout=PATIENCE_SECONDS)

    def is_ready(self):
        try:
            info = self.session.get(f"{self.url}/v1/info", timeout=PATIENCE_SECONDS)
            nodes = "SELECT * FROM system.runtime.nodes"
            return info.ok and not info.json()["starting"] and bool(self.sql(nodes))
        except (requests.ConnectionError, AssertionError):
            return False


def write_properties(file, properties):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))


@contextlib.contextmanager
def start_trino(folder, server, credential):
    """Its catalog `lake` is `server`."""
    environment = Path(os.environ["BERGY_TRINO_ENV"])
    home = next(environment.glob("*/trino-server"))
    port = free_port()
    trino = Trino(port)
    (folder / "plugin").mkdir()
    (folder / "plugin/iceberg").symlink_to(home / "plugin/iceberg")
    addresses = ["node.bind-ip", "node.internal-address", "node.external-address"]
    write_properties(
        folder / "etc/config.properties",
        dict.fromkeys(addresses, "127.0.0.1")
        | {
            "node.environment": "test",
            "http-server.http.port": port,
            "discovery.uri": trino.url,
            "plugin.dir": folder / "plugin",
        },
    )
    write_properties(
        folder / "etc/catalog/lake.properties",
        {
            "connector.name": "iceberg",
            "iceberg.catalog.type": "rest",
            "iceberg.rest-catalog.uri": server.url,
            "iceberg.rest-catalog.security": "OAUTH2",
            "iceberg.rest-catalog.oauth2.credential": credential,
        },
    )
    command = [
        environment / "lib/jvm/bin/java",
        *("-Xmx2g", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"),
        *("-Dconfig=etc/config.properties", "-cp", home / "lib/*", "io.trino.server.TrinoServer"),
    ]
    with running(command, folder, trino.is_ready):
        yield trino
