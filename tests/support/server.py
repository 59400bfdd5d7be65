"""`bergy serve` on a free port of loopback, and plain requests to it."""

import contextlib
import copy
import json
import signal
import threading
from urllib.parse import quote

import requests

from support.command import PATIENCE_SECONDS

SCHEMA = {
    "type": "struct",
    "fields": [
        {"id": 1, "name": "id", "type": "long", "required": False},
        {"id": 2, "name": "region", "type": "string", "required": False},
    ],
}


def table_path(name, namespace="db"):
    return f"/v1/namespaces/{namespace}/tables/{quote(name, safe='')}"


class Server:
    """Runs in the folder of `bergy`, which ends it."""

    def __init__(self, bergy, *options):
        self.process = bergy.start("serve", "--port", "0", *options)
        self.session = requests.Session()
        self.session.trust_env = False
        self.lines = []
        for line in self.process.stderr:
            self.lines.append(line)
            if '"event":"listening"' in line:
                break
        else:
            raise AssertionError("".join(self.lines))
        self.url = json.loads(line)["url"]
        self.port = int(self.url.rpartition(":")[2])
        self.reader = threading.Thread(target=self.read_log, daemon=True)
        self.reader.start()

    def read_log(self):
        # The end of a test closes the pipe.
        with contextlib.suppress(ValueError):
            for line in self.process.stderr:
                self.lines.append(line)

    def stop(self):
        """Returns the log's events."""
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE_SECONDS) == 0
        self.reader.join()
        return [json.loads(line) for line in self.lines]

    def send(self, method, path, body=None, **options):
        """The response, whatever its status."""
        return self.session.request(
            method, self.url + path, json=body, timeout=PATIENCE_SECONDS, **options
        )

    def call(self, method, path, body=None, status=200, **options):
        """The response's JSON, if it has any."""
        response = self.send(method, path, body, **options)
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    def refusal(self, method, path, body=None, **options):
        """The status and the type of an error."""
        response = self.send(method, path, body, **options)
        error = response.json()["error"]
        assert error["code"] == response.status_code
        assert error["message"]
        return error["code"], error["type"]

    def create_namespace(self, *levels, **properties):
        self.call("POST", "/v1/namespaces", {"namespace": levels, "properties": properties})

    def create_table(self, name, properties=None):
        body = {"name": name, "schema": SCHEMA, "properties": properties or {}}
        return self.call("POST", "/v1/namespaces/db/tables", body)["metadata"]

    def metadata(self, name):
        return self.call("GET", table_path(name))["metadata"]

    def commit(self, name, *updates, requirements=(), **options):
        body = {"requirements": requirements, "updates": updates}
        return self.send("POST", table_path(name), body, **options)

    def metric(self, name):
        lines = self.send("GET", "/metrics").text.splitlines()
        return float(dict(line.rsplit(" ", 1) for line in lines if line[0] != "#")[name])

    def token(self, credential):
        name, secret = credential.split(":")
        form = {"grant_type": "client_credentials", "client_id": name, "client_secret": secret}
        return self.call("POST", "/v1/oauth/tokens", data=form)["access_token"]

    def signed_in(self, credential):
        """The same server, as that principal."""
        return self.bearing(self.token(credential))

    def on_own_connection(self):
        other = copy.copy(self)
        other.session = requests.Session()
        other.session.trust_env = False
        return other

    def bearing(self, token):
        other = self.on_own_connection()
        other.session.headers["Authorization"] = f"Bearer {token}"
        return other


def add_principal(bergy, name, *grants):
    """With a role of the same name that has `grants`, such as "read table db.t". Its credential."""
    [row] = bergy.rows("admin", "add-principal", name)
    bergy.run("admin", "add-role", name)
    bergy.run("admin", "assign", name, name)
    for grant in grants:
        bergy.run("admin", "grant", name, *grant.split())
    return row["credential"]
