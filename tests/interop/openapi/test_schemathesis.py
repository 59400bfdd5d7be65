"""Requests that schemathesis makes up from the OpenAPI file get no server error."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from support.server import SCHEMA, Server

# Most requests name what exists, or they would get no further than a 404.
SETTINGS = """
[parameters]
"path.namespace" = "db"
"path.table" = "t"
"path.view" = "v"
"""
# These would take those names away.
REMOVALS = "^(dropNamespace|dropTable|unregisterTable|dropView|renameTable|renameView)$"
VIEW = {
    "version-id": 1,
    "timestamp-ms": 1,
    "schema-id": 0,
    "summary": {},
    "default-namespace": [],
    "representations": [{"type": "sql", "sql": "SELECT 1, 'a'", "dialect": "spark"}],
}


def adapted(text, bergy, names):
    """The specification without its prefix, and with locations that stay in the warehouse."""
    specification = yaml.safe_load(text.replace("/v1/{prefix}/", "/v1/"))
    components = specification["components"]
    locations = {
        "location": f"{bergy.warehouse}/other",
        "metadata-location": str(bergy.metadata_file("db.t")),
    }
    for schema in components["schemas"].values():
        for member in schema.get("properties", {}).keys() & locations.keys():
            schema["properties"][member] = {"enum": [locations[member], "relative"]}
    if names == "existing":
        # Made-up keys repeat, and a repeated key is refused before the request is looked at.
        components["parameters"]["idempotency-key"]["name"] = "X-Unused"
        components["schemas"]["TableIdentifier"] = {"const": {"namespace": ["db"], "name": "t"}}
    return json.dumps(specification, default=str)


@pytest.mark.parametrize("names", ["existing", "made up"])
def test_no_request_gets_a_server_error(bergy, tmp_path, names):
    if "BERGY_OPENAPI" not in os.environ:
        pytest.skip("set BERGY_OPENAPI to Apache Iceberg's open-api/rest-catalog-open-api.yaml")
    server = Server(bergy)
    bergy.sql("CREATE NAMESPACE db; CREATE TABLE db.t AS SELECT 1 AS id, 'eu' AS region")
    server.call(
        "POST", "/v1/namespaces/db/views", {"name": "v", "schema": SCHEMA, "view-version": VIEW}
    )
    specification = Path(os.environ["BERGY_OPENAPI"]).read_text()
    (tmp_path / "api.json").write_text(adapted(specification, bergy, names))
    (tmp_path / "schemathesis.toml").write_text(SETTINGS if names == "existing" else "")

    options = {
        "url": server.url,
        "checks": "not_a_server_error",
        "phases": "examples,fuzzing",
        "max-examples": os.environ.get("BERGY_EXAMPLES", "25"),
        "seed": os.environ.get("BERGY_SEED", "1"),
        "suppress-health-check": "all",
    }
    if names == "existing":
        options["exclude-operation-id-regex"] = REMOVALS
    run = subprocess.run(
        [
            "schemathesis",
            "run",
            "api.json",
            *(f"--{key}={value}" for key, value in options.items()),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=1800,
    )

    print(run.stdout)
    assert [event for event in server.stop() if event["level"] == "error"] == []
    assert run.returncode == 0, run.stderr
