"""The emulator checks no token, so these look at what is sent."""

import base64
import json
import subprocess

import pytest

from support.proxy import Mock, json_reply

ONE_ROW = "CREATE TABLE t AS SELECT 1 AS a; FROM t"


@pytest.fixture
def store(gcs):
    return gcs


@pytest.fixture
def issuer(lake, relay):
    lake.forget("gcs.oauth2.token")
    with Mock(lambda _: json_reply({"access_token": "issued", "expires_in": 3600})) as issuer:
        yield issuer


def authorizations(relay):
    return {request.headers.get("authorization") for request in relay.requests}


def openssl(lake, arguments, stdin=None):
    command = ["openssl", *arguments.split()]
    return subprocess.run(
        command, cwd=lake.folder, input=stdin, check=True, capture_output=True
    ).stdout


def test_a_service_account_signs_for_one_token(lake, relay, issuer):
    openssl(lake, "genrsa -out key.pem 2048")
    key = {
        "type": "service_account",
        "client_email": "me@example.test",
        "private_key": (lake.folder / "key.pem").read_text(),
        "token_uri": issuer.uri,
    }
    (lake.folder / "key.json").write_text(json.dumps(key))
    lake.environment["GOOGLE_APPLICATION_CREDENTIALS"] = "key.json"
    assert lake.sql(ONE_ROW)
    assert authorizations(relay) == {"Bearer issued"}
    (request,) = issuer.requests
    signed, _, signature = request.form["assertion"].rpartition(".")
    assert base64.urlsafe_b64decode(signature + "==") == openssl(
        lake, "dgst -sha256 -sign key.pem", signed.encode()
    )
    claims = json.loads(base64.urlsafe_b64decode(signed.split(".")[1] + "=="))
    assert (claims["iss"], claims["aud"]) == ("me@example.test", issuer.uri)


def test_the_login_of_gcloud(lake, relay, issuer):
    login = {"type": "authorized_user", "refresh_token": "kept", "token_uri": issuer.uri}
    (lake.folder / ".config/gcloud").mkdir(parents=True)
    (lake.folder / ".config/gcloud/application_default_credentials.json").write_text(
        json.dumps(login)
    )
    assert lake.sql(ONE_ROW)
    assert [request.form["refresh_token"] for request in issuer.requests] == ["kept"]


def test_the_metadata_server_is_the_last_resort(lake, relay, issuer):
    lake.environment["GCE_METADATA_HOST"] = issuer.uri.removeprefix("http://")
    assert "gcs.oauth2.token" in lake.error("sql", ONE_ROW)
    lake.environment["NO_GCE_CHECK"] = "false"
    assert lake.sql(ONE_ROW)
    assert [request.headers["metadata-flavor"] for request in issuer.requests] == ["Google"]
    assert authorizations(relay) == {"Bearer issued"}


def test_no_auth_sends_no_token_and_a_user_project_pays(lake, relay):
    lake.properties |= {"gcs.no-auth": "true", "gcs.user-project": "mine"}
    assert lake.sql(ONE_ROW)
    assert authorizations(relay) == {None}
    assert {request.query["userProject"] for request in relay.requests} == {"mine"}
