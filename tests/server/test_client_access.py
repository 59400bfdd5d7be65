"""How the REST client signs in, and reaches storage with what a catalog hands out.

The catalog is real. Tokens and keys come from mocks, which can expire them at a chosen request.
"""

import base64
import hashlib
import hmac
import json
import re
import time

import pytest

from support.proxy import Mock, Reply, error_reply, json_reply
from support.rest_client import Connected, ids

pytestmark = pytest.mark.usefixtures("table")


class Issuer:
    """An OAuth2 server, and the check of its tokens before the catalog."""

    def __init__(self, proxy):
        self.extras = {}
        self.good = set()
        self.forms = []
        proxy.when(lambda _: True, self.check)
        proxy.when(lambda request: request.path.endswith("/tokens"), self.issue)

    def check(self, request, usual):
        given = request.headers.pop("authorization", "")
        if given.removeprefix("Bearer ") in self.good:
            return usual(request)
        return error_reply(401, "NotAuthorizedException", f"'{given}' will not do")

    def issue(self, request, _):
        self.forms.append(request.form)
        if request.form.get("client_secret", "s:3 &") != "s:3 &":
            reason = {"error": "invalid_client", "error_description": request.form["client_secret"]}
            return json_reply(reason, 401)
        token = f"token-{len(self.forms)}"
        self.good.add(token)
        return json_reply({"access_token": token, "token_type": "bearer"} | self.extras)

    def grants(self):
        return [form["grant_type"].rpartition(":")[2] for form in self.forms]


class TestSigningIn(Connected):
    CREDENTIAL = ("-P", "credential=me:s:3 &")

    @pytest.fixture
    def issuer(self, proxy):
        return Issuer(proxy)

    def test_a_credential_gets_one_token_for_all_requests(self, bergy, issuer):
        assert bergy.rows("scan", "t", *self.CREDENTIAL, "-P", "scope=ROLE:ALL") == [{"id": 1}]
        form = {"client_id": "me", "client_secret": "s:3 &", "scope": "ROLE:ALL"}
        assert issuer.forms == [form | {"grant_type": "client_credentials"}]

    def test_a_token_that_is_refused_at_a_commit_is_replaced(self, bergy, rival, proxy, issuer):
        proxy.before_next_commit(issuer.good.clear)
        bergy.run("sql", "INSERT INTO t VALUES (2)", *self.CREDENTIAL)
        assert ids(rival) == [1, 2]
        assert issuer.grants() == ["client_credentials"] * 2

    def test_a_token_is_refreshed_when_its_time_is_up(self, bergy, issuer):
        issuer.extras = {"expires_in": 0, "refresh_token": "again"}
        assert bergy.rows("scan", "t", *self.CREDENTIAL) == [{"id": 1}]
        assert issuer.grants()[:2] == ["client_credentials", "refresh_token"]
        assert issuer.forms[1]["refresh_token"] == "again"

    def test_a_lone_token_is_exchanged_when_its_time_is_up(self, bergy, issuer):
        claims = base64.urlsafe_b64encode(json.dumps({"exp": int(time.time())}).encode())
        token = f"e30.{claims.decode().rstrip('=')}.sig"
        assert bergy.rows("scan", "t", "-P", f"token={token}") == [{"id": 1}]
        assert issuer.grants() == ["token-exchange"]
        assert issuer.forms[0]["subject_token"] == token

    def test_tokens_can_come_from_another_server(self, bergy, issuer):
        with Mock(lambda request: issuer.issue(request, None)) as other:
            where = ["-P", f"oauth2-server-uri={other.uri}/realm/token"]
            assert bergy.rows("scan", "t", *self.CREDENTIAL, *where) == [{"id": 1}]
            assert [request.path for request in other.requests] == ["/realm/token"]

    @pytest.mark.parametrize("setting", ["token=hunter2", "credential=me:hunter2"])
    def test_a_wrong_secret_is_explained_and_never_shown(self, bergy, issuer, setting):
        errors = bergy.error("scan", "t", "-P", setting)
        assert "'credential'" in errors
        assert "hunter2" not in errors

    def test_a_tables_own_token_is_used_for_its_commit(self, bergy, proxy, issuer):
        issuer.good |= {"mine", "the-tables"}
        proxy.configure_tables({"token": "the-tables"})
        proxy.before_next_commit(lambda: issuer.good.remove("mine"))
        bergy.run("sql", "INSERT INTO t VALUES (2)", "-P", "token=mine")

    def test_a_google_login_is_sent_only_where_the_user_says(self, bergy, proxy, issuer):
        login = {"type": "authorized_user", "token_uri": f"{proxy.uri}/tokens", "client_id": "me"}
        login |= {"client_secret": "s:3 &", "refresh_token": "again"}
        (bergy.folder / "login.json").write_text(json.dumps(login))
        bergy.environment["GOOGLE_APPLICATION_CREDENTIALS"] = str(bergy.folder / "login.json")
        assert bergy.rows("scan", "t", "-P", "rest.auth.type=google") == [{"id": 1}]
        proxy.edit_replies("overrides", lambda c: c["overrides"].update({"auth.type": "google"}))
        assert "Google credentials" in bergy.error("scan", "t", "-P", "token=token-1")
        assert issuer.grants() == ["refresh_token"]

    def test_sigv4_covers_the_path_the_query_and_the_body(self, bergy, rival, proxy):
        def check(request, usual):
            assert request.headers["original-authorization"] == "Bearer also"
            given = request.headers.pop("authorization")
            names = re.search(r"SignedHeaders=([^,]+)", given)[1]
            query = "&".join(sorted(request.target.partition("?")[2].split("&")))
            lines = [request.method, request.path.replace("%", "%25"), query]
            lines += [f"{name}:{request.headers[name]}" for name in names.split(";")]
            lines += ["", names, hashlib.sha256(request.body).hexdigest()]
            moment = request.headers["x-amz-date"]
            scope = [moment[:8], "eu-west-1", "s3tables", "aws4_request"]
            digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()
            key = b"AWS4secret"
            for part in [*scope, f"AWS4-HMAC-SHA256\n{moment}\n{'/'.join(scope)}\n{digest}"]:
                key = hmac.digest(key, part.encode(), "sha256")
            return usual(request) if given.endswith(key.hex()) else Reply(403)

        proxy.when(lambda _: True, check)
        settings = ["sigv4-enabled=true", "signing-name=s3tables", "signing-region=eu-west-1"]
        settings += ["access-key-id=key", "secret-access-key=secret"]
        flags = [part for setting in settings for part in ("-P", f"rest.{setting}")]
        script = 'CREATE TABLE "a b" AS SELECT * FROM t; SHOW TABLES'
        bergy.run("sql", script, *flags, "-P", "token=also")
        assert ids(rival, '"a b"') == [1]


class Store:
    """As much of S3 as small data files need. It takes only the keys in `good`."""

    def __init__(self):
        self.objects = {}
        self.good = set()
        self.refusals = 0
        self.after_read = lambda: None

    def __call__(self, request):
        key = re.search(r"Credential=([^/]+)", request.headers.get("authorization", ""))
        if not key or key[1] not in self.good:
            self.refusals += 1
            return Reply(400, b"<Error><Code>ExpiredToken</Code></Error>")
        if request.method == "PUT":
            self.objects[request.path] = request.body
            return Reply(headers={"etag": '"1"'})
        whole = self.objects[request.path]
        first, last = request.headers.get("range", "bytes=0-")[6:].split("-")
        start = int(first) if first else max(len(whole) - int(last), 0)
        part = whole[start : int(last) + 1 if first and last else None]
        self.after_read()
        span = f"bytes {start}-{start + len(part) - 1}/{len(whole)}"
        return Reply(206, part, {"content-range": span})


class TestStorageAccess(Connected):
    ROWS = "INSERT INTO u SELECT * FROM range(6)"

    @pytest.fixture
    def store(self, rival, proxy):
        """Has the data files of `u`, one for each row. Only the client is told."""
        rival.sql("CREATE TABLE u (id INT) PARTITIONED BY (id)")
        store = Store()
        with Mock(store) as mock:
            store.config = {
                "s3.endpoint": mock.uri,
                "s3.path-style-access": "true",
                "client.region": "us-east-1",
            }

            def redirect(reply):
                reply["metadata"]["properties"]["write.data.path"] = "s3://bucket/u"
                reply["config"] = store.config

            proxy.edit_replies("metadata", redirect)
            yield store

    @staticmethod
    def vend(proxy, store, lifetime_ms=3_600_000):
        """Hands out a new key with each load and each call for credentials. Returns them all."""
        issued = []

        def credentials():
            issued.append(f"key{len(issued)}")
            store.good.add(issued[-1])
            keys = {"s3.access-key-id": issued[-1], "s3.secret-access-key": "x"}
            expiry = {"s3.session-token-expires-at-ms": str(int(time.time() * 1000) + lifetime_ms)}
            shorter = {"prefix": "s3://bucket/", "config": keys | {"s3.access-key-id": "wrong"}}
            right = {"prefix": "s3://bucket/u", "config": keys | expiry}
            return {"storage-credentials": [right, shorter]}

        proxy.edit_replies("metadata", lambda reply: reply.update(credentials()))
        proxy.when(
            lambda request: request.path.endswith("/credentials"),
            lambda *_: json_reply(credentials()),
        )
        return issued

    @pytest.mark.parametrize("has_endpoint", [True, False])
    def test_credentials_that_expire_in_a_scan_are_renewed(self, bergy, proxy, store, has_endpoint):
        def advertise(config):
            endpoint = "GET /v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials"
            others = [listed for listed in config["endpoints"] if listed != endpoint]
            config["endpoints"] = others + [endpoint] * has_endpoint

        proxy.edit_replies("endpoints", advertise)
        issued = self.vend(proxy, store)
        bergy.sql(self.ROWS)
        proxy.requests.clear()
        first = f"key{len(issued)}"
        store.after_read = lambda: store.good.discard(first)
        assert ids(bergy, "u") == list(range(6))
        assert store.refusals > 0
        renewals = proxy.requests[-1:]
        assert [r.path.rpartition("/")[2] for r in renewals] == [
            "credentials" if has_endpoint else "u"
        ]
        assert not any("if-none-match" in request.headers for request in renewals)

    def test_credentials_are_renewed_before_the_store_refuses_them(self, bergy, proxy, store):
        issued = self.vend(proxy, store, lifetime_ms=0)
        bergy.sql(self.ROWS)

        def let_them_age(request, usual):
            time.sleep(1.1)
            store.good.clear()
            return usual(request)

        # The second load is answered with 304, and so without credentials.
        proxy.when(lambda request: "if-none-match" in request.headers, let_them_age, times=1)
        count = len(issued)
        assert bergy.sql("SELECT sum(id)::INT AS n FROM u;" * 2) == [{"n": 15}] * 2
        assert (store.refusals, len(issued) > count + 1) == (0, True)

    def test_requests_are_signed_by_a_catalog_that_keeps_its_keys(self, bergy, proxy, store):
        store.config["s3.remote-signing-enabled"] = "true"
        store.good.add("the-catalogs")
        signing = {"properties": {"who": "me"}, "headers": {"X-Extra": ["1"]}}
        proxy.edit_replies("metadata", lambda r: r.update({"remote-signing-config": signing}))

        def sign(request, _):
            assert (request.json["properties"], request.headers["x-extra"]) == ({"who": "me"}, "1")
            assert "body" not in request.json
            headers = request.json["headers"] | {"Authorization": ["Credential=the-catalogs/"]}
            return json_reply({"uri": request.json["uri"], "headers": headers})

        proxy.when(lambda request: request.path.endswith("/tables/u/sign"), sign)
        bergy.sql(self.ROWS)
        assert ids(bergy, "u") == list(range(6))
