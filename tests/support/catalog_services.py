"""The real services behind each kind of catalog, on loopback, for a suite that needs `catalogs`.

Each `start_` function gives a `Service`.
"""

import contextlib
import getpass
import itertools
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import requests

from support.command import PATIENCE_SECONDS, ROOT, Bergy
from support.proxy import json_reply
from support.service import accepts_connections, free_port, running
from support.stores import Relay

NUMBERS = itertools.count()
PASSWORD = "p@ss/w:rd"


@dataclass
class Service:
    port: int
    # Gives Bergy's properties for a catalog that is empty, and Java's for the same.
    new_catalog: Callable[[], tuple[dict, dict]]
    # Part of the request that makes a commit take effect.
    commit_mark: bytes = b""
    # Ends it without warning, and returns when it has started again.
    restart: Callable[[], None] | None = None


def call(method, url, body=None):
    with requests.Session() as session:
        session.trust_env = False
        response = session.request(method, url, json=body, timeout=PATIENCE_SECONDS)
    assert response.ok, response.text
    return response.json()


def has_logged(folder, text):
    return lambda: text in (folder / "service.log").read_text()


def java(*arguments):
    return [Path(os.environ["JAVA_HOME"], "bin/java"), "-XX:TieredStopAtLevel=1", *arguments]


def jdbc_catalog(uri, user):
    shared = {"uri": uri, "jdbc.user": user, "jdbc.password": PASSWORD}
    return shared, shared | {"type": "jdbc", "jdbc.schema-version": "V1"}


@contextlib.contextmanager
def start_postgres(folder):
    programs = Path(os.environ["BERGY_CATALOGS_ENV"], "bin")
    # PostgreSQL refuses to run as root. This maps root to another id for it, and nothing else.
    as_user = ["unshare", "--user", "--map-user=1"] if os.getuid() == 0 else []
    (folder / "password").write_text(PASSWORD)
    setup = ["-U", "test", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync"]
    subprocess.run(
        [*as_user, programs / "initdb", *setup, "data"], cwd=folder, check=True, capture_output=True
    )
    port = free_port()

    def new_catalog():
        name = f"lake{next(NUMBERS)}"
        command = [programs / "createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "test", name]
        subprocess.run(command, env={"PGPASSWORD": PASSWORD}, check=True)
        return jdbc_catalog(f"jdbc:postgresql://127.0.0.1:{port}/{name}", "test")

    command = [
        *as_user,
        programs / "postgres",
        "-D",
        "data",
        "-h",
        "127.0.0.1",
        "-k",
        "",
        "-p",
        port,
    ]

    def restart():
        stack.close()
        is_ready = has_logged(folder, "ready to accept")
        process = stack.enter_context(running(command, folder, is_ready))
        stack.callback(process.wait)
        # Only so does it end its children too. It saves nothing, and recovers when it starts.
        stack.callback(process.send_signal, signal.SIGQUIT)

    with contextlib.ExitStack() as stack:
        restart()
        yield Service(port, new_catalog, b"COMMIT\0", restart)


@contextlib.contextmanager
def start_mysql_like(folder, command, environment=None):
    """Databases are made at the start, since no client program is at hand."""
    names = [f"lake{number}" for number in range(100)]
    statements = [f"CREATE DATABASE {name}" for name in names]
    statements += [f"CREATE USER test IDENTIFIED BY '{PASSWORD}'", "GRANT ALL ON *.* TO test"]
    (folder / "start.sql").write_text("".join(f"{statement};\n" for statement in statements))
    port = free_port()

    def new_catalog():
        uri = f"jdbc:mariadb://127.0.0.1:{port}/{names.pop()}"
        uri += "?allowPublicKeyRetrieval=true&nullDatabaseMeansCurrent=true"
        return jdbc_catalog(uri, "test")

    command = [*command, f"--port={port}", "--bind-address=127.0.0.1", "--socket=socket"]
    command.append(f"--init-file={folder}/start.sql")
    with running(command, folder, has_logged(folder, "ready for connections"), environment):
        yield Service(port, new_catalog, b"\x03COMMIT")


def start_mysql(folder):
    command = [Path(os.environ["BERGY_CATALOGS_ENV"], "bin/mysqld"), "--no-defaults"]
    command += [f"--user={getpass.getuser()}", f"--datadir={folder}/data"]
    subprocess.run([*command, "--initialize-insecure"], check=True, capture_output=True)
    return start_mysql_like(folder, [*command, "--mysqlx=OFF", "--skip-log-bin"])


def start_mariadb(folder):
    root = Path(os.environ["BERGY_CATALOGS_DEBIAN"], "usr")
    environment = os.environ | {
        "LD_LIBRARY_PATH": ":".join(map(str, root.parent.glob("**/x86_64-linux-gnu")))
    }
    options = ["--no-defaults", f"--basedir={root}", f"--datadir={folder}/data"]
    options.append(f"--user={getpass.getuser()}")
    install = [root / "bin/mariadb-install-db", *options, "--skip-test-db", "--skip-name-resolve"]
    subprocess.run(install, env=environment, check=True, capture_output=True)
    return start_mysql_like(folder, [root / "sbin/mariadbd", *options], environment)


@contextlib.contextmanager
def start_hive(folder):
    """Its catalog is emptied of all but `default`, through `bergy`."""
    jars = Path(os.environ["BERGY_SPARK_ENV"], "lib/python3.13/site-packages/pyspark/jars/*")
    port = free_port()
    uri = f"thrift://127.0.0.1:{port}"

    def new_catalog():
        with Bergy(folder) as bergy:
            rows = [row for row in bergy.rows("ls", "--catalog", uri) if row["name"] != "default"]
            drops = "".join(f"DROP {row['kind']} {row['name']};" for row in reversed(rows))
            bergy.run("sql", "--catalog", uri, stdin=drops.encode())
        return {"uri": uri}, {"type": "hive", "uri": uri}

    command = java("-cp", jars, ROOT / "tests/interop/catalogs/Metastore.java", port)
    with running(command, folder, has_logged(folder, "Listening on")):
        yield Service(port, new_catalog, b"alter_table")


class VersionedGlue(Relay):
    """moto counts a table's versions, but takes an update whatever version it names."""

    lock = threading.Lock()

    def forward(self, request):
        with self.lock:
            if request.headers.get("x-amz-target") == "AWSGlue.UpdateTable":
                change = request.json
                name = {
                    "DatabaseName": change["DatabaseName"],
                    "Name": change["TableInput"]["Name"],
                }
                body = json.dumps(name).encode()
                headers = {"x-amz-target": "AWSGlue.GetTable", "content-length": str(len(body))}
                now = super().forward(
                    replace(request, headers=request.headers | headers, body=body)
                )
                if now.status == 200 and now.json["Table"]["VersionId"] != change["VersionId"]:
                    return json_reply({"__type": "ConcurrentModificationException"}, 400)
            return super().forward(request)


@contextlib.contextmanager
def start_glue(folder):
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port]
    with (
        running(command, folder, lambda: accepts_connections(port)),
        VersionedGlue(f"http://127.0.0.1:{port}") as glue,
    ):

        def new_catalog():
            call("POST", f"http://127.0.0.1:{port}/moto-api/reset")
            shared = {"type": "glue", "glue.endpoint": glue.uri, "client.region": "us-east-1"}
            ours = {"glue.access-key-id": "test", "glue.secret-access-key": "test"}
            return shared | ours, shared | {"io-impl": "org.apache.iceberg.hadoop.HadoopFileIO"}

        yield Service(glue.server_port, new_catalog, b'"SkipArchive"')


@contextlib.contextmanager
def start_nessie(folder):
    """Each catalog is a branch of its own."""
    port = free_port()
    api = f"http://127.0.0.1:{port}/api/v2"
    settings = {
        "http.host": "127.0.0.1",
        "http.port": port,
        "management.host": "127.0.0.1",
        "management.port": free_port(),
        "otel.sdk.disabled": "true",
        "http.access-log.enabled": "false",
    }
    jar = next(Path(os.environ["BERGY_CATALOGS_JARS"]).glob("nessie-quarkus*"))
    command = java(*(f"-Dquarkus.{key}={value}" for key, value in settings.items()), "-jar", jar)

    def new_catalog():
        name = f"lake{next(NUMBERS)}"
        call(
            "POST",
            f"{api}/trees?name={name}&type=BRANCH",
            call("GET", f"{api}/trees/main")["reference"],
        )
        return {"uri": f"nessie+{api}", "ref": name}, {"type": "nessie", "uri": api, "ref": name}

    with running(command, folder, has_logged(folder, "Listening on")):
        yield Service(port, new_catalog, b'"commitMeta"')
