"""Who may use the console, from where; its pages; and what administrators see."""

import json
import re
import shutil

import pytest

from support.command import ROOT, local_path
from support.console import API, get, route
from support.server import Server, add_principal

LEVELS = ["read", "write", "manage"]


def routes_of_the_contract():
    """Each as a method and a path, for names that do not exist."""
    contract = (ROOT / "web/src/api/types.ts").read_text()
    prefixes = {"API": API, "TABLE": route(), "VIEW": f"{API}/namespaces/db/views/v"}
    found = re.findall(r"(GET|POST) (API|TABLE|VIEW)([\w/{}]*)", contract)
    return {(verb, prefixes[start] + re.sub(r"{\w+}", "0", rest)) for verb, start, rest in found}


@pytest.fixture
def audited(bergy):
    """An administrator of a server with an audit log, and with db.t, which has two snapshots."""
    bergy.sql("""CREATE NAMESPACE db; CREATE TABLE db.t (id INT);
                 INSERT INTO db.t VALUES (1); INSERT INTO db.t VALUES (2)""")
    credential = add_principal(bergy, "admin", "manage catalog")
    return Server(bergy, "--audit-log", "audit.log").signed_in(credential)


def audit(server, **query):
    return server.call("GET", f"{API}/admin/audit", params=query)


def test_every_route_wants_a_token_and_the_right_grant(server, bergy):
    callers = [server.signed_in(add_principal(bergy, one, f"{one} catalog")) for one in LEVELS]
    neighbour = server.signed_in(add_principal(bergy, "neighbour", "manage table db.other"))
    routes = routes_of_the_contract()
    assert len(routes) == 24
    for method, path in routes - {("GET", f"{API}/server")}:

        def send(caller, method=method, path=path):
            return caller.send(method, path, {} if method == "POST" else None)

        assert send(server).status_code == 401, path
        is_for_anyone = path.rpartition("/")[2] in ("session", "browse", "search")
        assert send(neighbour).status_code == (200 if is_for_anyone else 403), path
        needed = 2 if "/admin/" in path else 1 if method == "POST" else 0
        for rank, caller in enumerate(callers):
            assert (send(caller).status_code == 403) == (rank < needed), (path, rank)
        assert "no such route" not in send(callers[-1]).text
    assert server.call("GET", f"{API}/server")["signInRequired"]


def test_a_principal_browses_and_finds_only_what_it_may_see(server, bergy):
    for name in ("t", "other_t"):
        server.create_table(name)
    server.create_namespace("top_secret")
    ann = server.signed_in(add_principal(bergy, "ann", "read table db.t"))
    nobody = server.signed_in(add_principal(bergy, "nobody"))

    def names(caller, path):
        page = caller.call("GET", API + path)
        assert page["total"] == len(page["items"])
        return [entry["name"] for entry in page["items"]]

    assert names(ann, "/browse") == ["db"]
    assert names(ann, "/browse?namespace=db") == names(ann, "/search?q=t") == ["t"]
    assert names(nobody, "/browse") == names(nobody, "/search?q=t") == []
    for hidden in ("top_secret", "absent"):
        assert ann.refusal("GET", f"{API}/browse?namespace={hidden}")[0] == 403
    session = ann.call("GET", f"{API}/session")
    assert (session["principal"], session["isAdministrator"]) == ("ann", False)
    assert not get(ann)["mayWrite"]


def test_sample_rows_come_from_no_file_outside_the_table(server, bergy):
    bergy.sql("CREATE TABLE db.other (id INT); INSERT INTO db.other VALUES (42)")
    folder = local_path(server.metadata("other")["location"]) / "data"
    shutil.copytree(folder, bergy.folder / "elsewhere")
    bergy.sql(f"""CREATE TABLE db.t (id INT);
                  CALL system.add_files('db.t', '`parquet`.`{bergy.folder}/elsewhere`')""")
    assert bergy.scan("db.t") == [{"id": 42}]
    error = server.call("GET", route("/rows"), status=403)["error"]
    assert "outside the table's locations" in error["message"]


def test_an_open_server_takes_no_orders_from_another_page(server, bergy):
    bergy.sql("CREATE TABLE db.t (id INT); INSERT INTO db.t VALUES (1)")
    seen = get(server)["seen"]
    tag = {"name": "tag", "snapshotId": seen["currentSnapshotId"], "seen": seen}
    for headers in [
        {"Origin": "http://site.example"},
        {"Origin": "null"},
        {"Host": "site.example"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        assert server.refusal("GET", route("/rows"), headers=headers)[0] == 403, headers
        assert server.refusal("POST", route("/tags"), tag, headers=headers)[0] == 403, headers
    as_a_form = {"data": json.dumps(tag), "headers": {"Content-Type": "text/plain"}}
    assert server.refusal("POST", route("/tags"), **as_a_form)[0] == 415
    assert "tag" not in server.metadata("t")["refs"]

    own = {"Origin": server.url, "Sec-Fetch-Site": "same-origin"}
    server.call("POST", route("/tags"), tag, headers=own)
    # A link from another site opens the page.
    assert server.send("GET", "/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_without_auth_the_console_takes_an_address_and_the_catalog_any_name(bergy):
    server = Server(bergy, "--no-auth")

    def status(path, host):
        return server.send("GET", path, headers={"Host": host}).status_code

    assert status("/v1/namespaces", "lake.example:8181") == 200
    assert status(f"{API}/browse", "lake.example:8181") == 403
    for host in ("192.0.2.1:8181", "[2001:db8::1]", "localhost"):
        assert status(f"{API}/browse", host) == 200


def test_the_pages_need_no_token_and_may_load_only_from_the_server(server, bergy):
    add_principal(bergy, "ann")
    page = server.send("GET", "/")
    assert page.headers["Content-Type"].startswith("text/html")
    assert page.headers["Cache-Control"] == "no-cache"
    policy = dict(
        rule.split(" ", 1) for rule in page.headers["Content-Security-Policy"].split("; ")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'"}

    script = server.send("GET", re.search(r"/assets/[^\"]+\.js", page.text)[0])
    assert (script.status_code, script.headers["Content-Encoding"]) == (200, "gzip")
    assert "immutable" in script.headers["Cache-Control"]
    assert script.headers["X-Content-Type-Options"] == "nosniff"

    plain = server.send("GET", "/", headers={"Accept-Encoding": "identity"})
    assert ("Content-Encoding" in plain.headers, plain.text) == (False, page.text)
    again = server.send("GET", "/", headers={"If-None-Match": page.headers["ETag"]})
    assert (again.status_code, again.content) == (304, b"")
    assert server.refusal("GET", "/assets/%2E%2E%2Fserver.db")[0] == 404
    assert server.send("GET", f"{API}/server").headers["Cache-Control"] == "no-store"


def test_an_administrator_sees_accounts_without_their_secrets(audited, bergy):
    add_principal(bergy, "ann", "read table db.t")
    accounts = audited.call("GET", f"{API}/admin/accounts")
    assert accounts["principals"][1] == {"name": "ann", "oidcSubject": None, "roles": ["ann"]}
    assert accounts["roles"][1] == {
        "name": "ann",
        "principals": ["ann"],
        "grants": [{"privilege": "read", "kind": "table", "name": "db.t"}],
    }
    history = audited.call("GET", f"{API}/admin/history")["items"]
    assert [item["change"] for item in reversed(history)] == [
        row["change"] for row in bergy.rows("admin", "history")
    ]


def test_changes_from_the_console_are_audited_whether_allowed_or_not(audited, bergy):
    ann = audited.signed_in(add_principal(bergy, "ann", "read table db.t"))
    history = get(ann, "/snapshots")
    newer, older = (item["id"] for item in history["items"])
    body = {"snapshotId": older, "seen": history["seen"], "name": "v1", **history["seen"]}
    assert ann.refusal("POST", route("/rollback"), body)[0] == 403
    audited.call("POST", route("/tags"), body)
    audited.call("POST", route("/rollback"), body)
    run = audited.call("POST", route("/maintenance/runs"), body, status=202)

    events = audit(audited, only="changes")["items"]
    assert [(e["operation"], e["principal"], e["status"], e["note"]) for e in events] == [
        ("consoleMaintain", "admin", 202, f"run {run['id']}"),
        ("consoleRollback", "admin", 200, f"snapshot {older} in place of {newer}"),
        ("consoleTag", "admin", 200, f"tag 'v1' on snapshot {older}"),
        ("consoleRollback", "ann", 403, None),
    ]
    assert {event["needs"] for event in events} == {"write table db.t"}
    assert audit(audited, only="refused")["items"] == events[-1:]
    assert audit(audited, q="TAG 'V1'")["items"] == events[2:3]


def test_a_long_audit_log_is_paged_backwards_past_damaged_lines(audited, bergy):
    event = {"time": "2026-01-01T00:00:00+00:00", "event": "old", "status": 200, "note": "x" * 9000}
    lines = [json.dumps(event | {"path": f"/{number}"}) for number in range(1500)]
    lines[700:700] = ['{"time": "cut sh', "", "\0\0\0"]
    (bergy.folder / "audit.log").write_text("\n".join(lines) + "\n")

    paths, before = [], ""
    for _ in range(2):
        page = audit(audited, q="old", limit=1000, before=before)
        paths += [item["path"] for item in page["items"]]
        before = page["next"]
    assert before is None
    assert paths == [f"/{number}" for number in reversed(range(1500))]

    (bergy.folder / "audit.log").rename(bergy.folder / "audit.old")
    assert audit(audited, before=5000) == {"isEnabled": True, "items": [], "next": None}


def test_a_server_without_an_audit_log_says_so(server):
    assert audit(server) == {"isEnabled": False, "items": [], "next": None}
