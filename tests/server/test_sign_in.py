"""Who a caller is: the open server, client credentials, and the audit log."""

import json
import stat
import time

import pytest
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import OAuthError

from support.server import Server, add_principal, table_path

TOKENS = "/v1/oauth/tokens"
EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange"
UNKNOWN = (401, "NotAuthorizedException")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:10"}, 403),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_an_open_server_answers_no_foreign_host_or_page(server, headers, status):
    assert server.send("GET", "/v1/namespaces", headers=headers).status_code == status


def test_no_auth_takes_any_host_but_still_no_foreign_page(bergy):
    server = Server(bergy, "--no-auth")
    server.call("GET", "/v1/config", headers={"Host": "catalog.example"})
    server.call("GET", "/v1/config", status=403, headers={"Origin": "https://page.example"})


def test_the_first_principal_closes_a_running_server_for_good(server, bergy):
    credential = add_principal(bergy, "etl")
    assert server.refusal("GET", "/v1/config") == UNKNOWN
    server.call("GET", "/healthz")
    etl = server.signed_in(credential)
    etl.call("GET", "/v1/config")

    bergy.run("admin", "remove-principal", "etl")
    assert etl.refusal("GET", "/v1/config") == UNKNOWN
    assert server.refusal("GET", "/v1/config") == UNKNOWN


def test_no_auth_does_not_let_anyone_past_principals(bergy):
    add_principal(bergy, "etl")
    assert Server(bergy, "--no-auth").refusal("GET", "/v1/config") == UNKNOWN


def test_a_token_holds_on_every_server_until_the_secret_is_rotated(server, bergy):
    credential = add_principal(bergy, "etl")
    elsewhere = Server(bergy).bearing(server.token(credential))
    elsewhere.call("GET", "/v1/config")

    [row] = bergy.rows("admin", "rotate-secret", "etl")
    assert elsewhere.refusal("GET", "/v1/config") == UNKNOWN
    form = {"grant_type": "client_credentials"}
    old, new = (tuple(text.split(":")) for text in (credential, row["credential"]))
    assert server.call("POST", TOKENS, status=401, data=form, auth=old)["error"] == "invalid_client"
    assert server.call("POST", TOKENS, data=form, auth=new)["expires_in"] == 3600


def test_a_token_that_was_tampered_with_is_refused(server, bergy):
    token = server.token(add_principal(bergy, "etl"))
    for at in range(0, len(token) - 1, 5):
        forged = token[:at] + ("A" if token[at] != "A" else "B") + token[at + 1 :]
        assert server.bearing(forged).refusal("GET", "/v1/config") == UNKNOWN
    for forged in ["x", "bergy_", token[:20], token + "A"]:
        assert server.bearing(forged).refusal("GET", "/v1/config") == UNKNOWN


def test_a_token_is_renewed_by_exchange_only_while_it_is_valid(bergy):
    credential = add_principal(bergy, "etl")
    server = Server(bergy)
    form = {"grant_type": EXCHANGE, "subject_token": server.token(credential)}
    server.bearing(server.call("POST", TOKENS, data=form)["access_token"]).call("GET", "/v1/config")
    refusal = server.call("POST", TOKENS, status=400, data=form | {"actor_token": "x"})
    assert refusal["error"] == "unsupported_grant_type"

    form["subject_token"] = Server(bergy, "--token-lifetime", "1s").token(credential)
    time.sleep(1.1)
    assert server.call("POST", TOKENS, status=400, data=form)["error"] == "invalid_grant"
    server.call("POST", TOKENS, data=form, auth=tuple(credential.split(":")))


def test_both_clients_sign_in_and_outlive_their_tokens(bergy):
    credential = add_principal(bergy, "etl", "manage catalog")
    server = Server(bergy, "--token-lifetime", "1s")
    client = ["--catalog", server.url, "-P", f"credential={credential}"]
    shell = bergy.start("sql", *client, "--format", "csv")
    settings = {"uri": server.url, "oauth2-server-uri": server.url + TOKENS}
    print("CREATE TABLE t AS SELECT 1 AS id; SELECT 'made';", file=shell.stdin, flush=True)
    assert shell.stdout.readline()
    with RestCatalog("bergy", credential=credential, **settings) as catalog:
        assert catalog.load_table("default.t").scan().count() == 1
    time.sleep(1.1)
    output, errors = shell.communicate("INSERT INTO t VALUES (2); SELECT sum(id) FROM t")
    assert output.split()[-1] == "3", errors
    with pytest.raises(OAuthError, match="invalid_client"):
        RestCatalog("bergy", credential="etl:wrong", **settings)


def test_secrets_are_in_no_file_or_log_and_the_audit_log_has_every_request(bergy):
    audit = bergy.folder / "audit.log"
    credential = add_principal(bergy, "etl", "write catalog")
    server = Server(bergy, "--audit-log", audit, "--log-level", "debug")
    token = server.token(credential)
    etl = server.bearing(token)
    etl.create_namespace("db")
    audit.rename(older := bergy.folder / "audit.1")
    etl.create_table("t")
    etl.call("DELETE", table_path("t"), status=403)
    server.call("GET", table_path("t"), status=401)
    server.call("GET", "/healthz")
    server.stop()

    events = [json.loads(line) for line in (older.read_text() + audit.read_text()).splitlines()]
    assert [(e["event"], e.get("principal"), e.get("needs"), e["status"]) for e in events] == [
        ("getToken", None, None, 200),
        ("createNamespace", "etl", "write catalog", 200),
        ("createTable", "etl", "write namespace db", 200),
        ("dropTable", "etl", "manage table db.t", 403),
        ("loadTable", None, None, 401),
    ]
    assert events[0]["note"] == "token for etl"
    stored = b"".join(path.read_bytes() for path in bergy.folder.rglob("*") if path.is_file())
    for secret in (token, credential.split(":")[1]):
        assert secret.encode() not in stored + "".join(server.lines).encode()
    for path in [audit, *bergy.warehouse.glob("server.db*")]:
        assert stat.S_IMODE(path.stat().st_mode) == 0o600, path


def test_admin_lists_what_it_was_told_and_when(bergy):
    add_principal(bergy, "etl", "read namespace a.b", "write namespace a.b", "read view v")
    bergy.run("admin", "add-principal", "ann", "--oidc-subject", "a 1")
    assert bergy.rows("admin", "principals") == [
        {"principal": "ann", "oidc_subject": "a 1", "roles": ""},
        {"principal": "etl", "oidc_subject": None, "roles": "etl"},
    ]
    assert [tuple(row.values()) for row in bergy.rows("admin", "grants")] == [
        ("etl", "write", "namespace", "a.b"),
        ("etl", "read", "view", "default.v"),
    ]
    bergy.run("admin", "remove-role", "etl")
    assert bergy.rows("admin", "grants") == bergy.rows("admin", "roles") == []
    changes = [row["change"] for row in bergy.rows("admin", "history")]
    assert changes[3:5] == ["grant etl read namespace a.b", "grant etl write namespace a.b"]
    assert len(changes) == 8


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("add-principal etl", 1, "already exists"),
        ("add-principal a:b", 1, "letters, digits"),
        ("assign etl elt", 1, "no principal 'elt'"),
        ("grant nobody read catalog", 1, "no role 'nobody'"),
        ("grant etl own catalog", 2, "read, write or manage"),
        ("grant etl read table", 2, "takes a name"),
        ("grant etl", 2, "ROLE PRIVILEGE KIND [NAME]"),
        ("revoke etl table t", 1, "has no grant on the table default.t"),
        ("add-principle x", 2, "Did you mean 'add-principal'?"),
        ("roles --catalog http://127.0.0.1:1", 2, "beside the server"),
    ],
)
def test_admin_refuses_bad_input_and_changes_nothing(bergy, arguments, code, message):
    add_principal(bergy, "etl")
    before = bergy.rows("admin", "history")
    assert message in bergy.error("admin", *arguments.split(), code=code)
    assert bergy.rows("admin", "history") == before
