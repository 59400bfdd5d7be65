"""Signing in to `bergy serve` through a real identity provider."""

import json
import os
import tarfile
from pathlib import Path

import pytest
from pyiceberg.catalog.rest import RestCatalog

from support.server import Server
from support.service import free_port, running


def client(name, audience, algorithm="RS256"):
    settings = {"included.custom.audience": audience, "access.token.claim": "true"}
    mapper = {"protocol": "openid-connect", "protocolMapper": "oidc-audience-mapper"}
    return {
        "clientId": name,
        "secret": "secret",
        "serviceAccountsEnabled": True,
        "attributes": {"access.token.signed.response.alg": algorithm},
        "protocolMappers": [mapper | {"name": "audience", "config": settings}],
    }


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keycloak")
    with tarfile.open(next(Path(os.environ["BERGY_OIDC_JARS"]).glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    [home] = folder.iterdir()
    clients = [client(name, "lake", name.upper()) for name in ("rs256", "ps384", "es256", "es512")]
    realm = {"realm": "test", "enabled": True, "clients": [*clients, client("stray", "other")]}
    (home / "data/import").mkdir(parents=True)
    (home / "data/import/test-realm.json").write_text(json.dumps(realm))
    port = free_port()
    command = [home / "bin/kc.sh", "start-dev", "--import-realm", "--cache=local"]
    command += ["--http-host=127.0.0.1", f"--http-port={port}"]
    environment = os.environ | {"JAVA_OPTS_APPEND": "-XX:TieredStopAtLevel=1"}

    def is_ready():
        return "Listening on" in (folder / "service.log").read_text()

    with running(command, folder, is_ready, environment):
        yield f"http://127.0.0.1:{port}/realms/test"


@pytest.fixture
def settings_for(bergy, issuer):
    """From a client of Keycloak's, which becomes a principal, to its catalog properties."""
    oidc = ["--oidc-issuer", issuer, "--oidc-audience", "lake", "--oidc-claim", "azp"]
    server = Server(bergy, *oidc)

    def add(name):
        bergy.run("admin", "add-principal", "etl", "--oidc-subject", name)
        for action in ["add-role all", "assign all etl", "grant all write catalog"]:
            bergy.run("admin", *action.split())
        return {
            "uri": server.url,
            "credential": f"{name}:secret",
            "oauth2-server-uri": f"{issuer}/protocol/openid-connect/token",
            "scope": "profile",
        }

    return add


def options_of(settings):
    return ["--catalog", settings["uri"], *(f"-P{key}={value}" for key, value in settings.items())]


@pytest.mark.parametrize("name", ["rs256", "ps384", "es256", "es512"])
def test_bergy_and_pyiceberg_sign_in(bergy, settings_for, name):
    settings = settings_for(name)
    bergy.run("sql", "CREATE TABLE t AS SELECT 1 AS id", *options_of(settings))
    with RestCatalog("lake", **settings) as catalog:
        assert catalog.load_table("default.t").scan().to_arrow().to_pylist() == [{"id": 1}]
    assert "may not manage" in bergy.error("sql", "DROP TABLE t", *options_of(settings))


def test_a_token_for_another_service_is_refused(bergy, settings_for):
    assert "another audience" in bergy.error("ls", *options_of(settings_for("stray")))
