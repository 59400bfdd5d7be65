"""Tokens that no real identity provider would issue, from a mock of one."""

import hmac
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.server import Server, add_principal
from support.tokens import Key, encode


class Provider(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        keys = [{"kty": "EC", "crv": "unheard of"}, *(key.jwk() for key in self.server.keys)]
        self.send_response(200 if keys[1:] else 500)
        self.end_headers()
        body = {"keys": keys} if self.path == "/keys" else {"jwks_uri": f"{self.server.url}/keys"}
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
        provider.url = f"http://127.0.0.1:{provider.server_port}"
        provider.keys = [Key(tmp_path, "rsa"), Key(tmp_path, "ec", "EC")]
        provider.requests = 0
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        yield provider
        provider.shutdown()


@pytest.fixture
def claims(provider):
    return {"iss": provider.url, "aud": "lake", "sub": "u-1", "exp": int(time.time()) + 600}


@pytest.fixture
def status(bergy, provider):
    """Of a request with a token."""
    server = Server(bergy, "--oidc-issuer", provider.url, "--oidc-audience", "lake")
    server.call("GET", "/v1/config", status=401)
    bergy.run("admin", "add-principal", "ann", "--oidc-subject", "u-1")
    add_principal(bergy, "etl", "read catalog")
    bergy.run("admin", "assign", "etl", "ann")
    return lambda token: server.bearing(token).send("GET", "/v1/namespaces").status_code


def test_a_token_needs_the_right_claims(status, provider, claims):
    now = time.time()
    for key in provider.keys:
        assert status(key.token(claims)) == 200
    for change, expected in [
        ({"aud": ["other", "lake"], "exp": now + 60.5, "nbf": now}, 200),
        ({"aud": "other"}, 401),
        ({"iss": "https://other.example"}, 401),
        ({"exp": int(now) - 60}, 401),
        ({"exp": None}, 401),
        ({"exp": "9999999999"}, 401),
        ({"nbf": int(now) + 600}, 401),
        ({"sub": None}, 401),
        ({"sub": "u-2"}, 403),
        ({"sub": "etl"}, 403),
        ({"sub": ""}, 403),
    ]:
        assert status(provider.keys[0].token(claims | change)) == expected, change


def test_a_token_needs_the_providers_signature(status, provider, claims, tmp_path):
    key = provider.keys[0]
    header, _, signature = key.token(claims | {"sub": "u-2"}).split(".")
    by_hmac = f"{encode({'alg': 'HS256', 'kid': 'rsa'})}.{encode(claims)}"
    for token in [
        f"{header}.{encode(claims)}.{signature}",
        f"{header}.{encode(claims)}.",
        f"{encode({'alg': 'none'})}.{encode(claims)}.",
        f"{by_hmac}.{encode(hmac.digest(key.public, by_hmac.encode(), 'sha256'))}",
        Key(tmp_path, "stranger").token(claims, kid="rsa"),
        key.token(claims, crit=["b64"]),
        key.token(claims, alg="ES256", kid="ec"),
        *("a.b.c", "..", "x"),
    ]:
        assert status(token) == 401, token


def test_a_new_key_is_fetched_but_unknown_ones_do_not_flood_the_provider(
    status, provider, claims, tmp_path
):
    new = Key(tmp_path, "new")
    token = new.token(claims)
    assert {status(token) for _ in range(50)} == {401}
    assert provider.requests < 25
    provider.keys.append(new)
    time.sleep(2.1)
    assert status(token) == 200


def test_a_provider_that_is_down_is_no_reason_to_refuse_a_token_for_good(status, provider, claims):
    token = provider.keys[0].token(claims)
    provider.keys = []
    assert status(token) == 503


def test_oidc_settings_are_checked_at_the_start(bergy):
    serve = ["serve", "--port", "0", "--oidc-issuer"]
    assert "--oidc-audience" in bergy.error(*serve, "http://127.0.0.1:1", code=2)
    assert "https" in bergy.error(*serve, "http://id.invalid", "--oidc-audience", "a", code=2)
