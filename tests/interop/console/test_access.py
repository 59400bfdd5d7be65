"""Signing in, what grants allow, and what administrators see."""

import re
import time

import pytest
from playwright.sync_api import expect

from support.proxy import Mock, json_reply
from support.server import Server, add_principal
from support.tokens import Key

TABLE = ("table", "db", "t")


@pytest.fixture
def server(bergy):
    return Server(bergy, "--audit-log", "audit.log")


def test_a_link_leads_through_signing_in_to_its_page(visitor, bergy, counted):
    credential = add_principal(bergy, "ann", "read table db.t")
    secret = credential.partition(":")[2]
    visitor.open(*TABLE, tab="rows", filter="id < 2").sign_in("ann:wrong")
    expect(visitor.role("alert")).to_be_visible()
    visitor.sign_in(credential)
    expect(visitor.card("2 rows")).to_be_visible()
    visitor.page.reload()
    expect(visitor.card("2 rows")).to_be_visible()
    kept = visitor.page.evaluate("JSON.stringify([localStorage, sessionStorage, location.href])")
    assert secret not in kept
    assert visitor.context.cookies() == []


def test_a_reader_sees_only_its_tables_and_no_way_to_change_them(visitor, bergy, counted):
    bergy.sql("CREATE TABLE db.salaries (id INT)")
    credential = add_principal(bergy, "ann", "read table db.t")
    visitor.open("browse", "db").sign_in(credential)
    expect(visitor.card("Contents").locator("strong")).to_have_text(["t"])
    expect(visitor.role("link", "Access")).to_have_count(0)
    for tab, button in [("history", "Roll back…"), ("health", "Run maintenance…")]:
        visitor.open(*TABLE, tab=tab, snapshot=counted[0])
        expect(visitor.main).to_contain_text("the write privilege")
        expect(visitor.role("button", button)).to_have_count(0)
    for forbidden in [("table", "db", "salaries"), ("admin",)]:
        visitor.open(*forbidden).settle()
        expect(visitor.role("alert")).to_contain_text("You have no access to this")


def test_no_grant_is_advised_for_a_file_outside_the_table(visitor, bergy, counted):
    folder = next(bergy.warehouse.rglob("*.parquet")).parent
    bergy.sql(f"""CREATE TABLE db.u (id INT);
                  CALL system.add_files('db.u', '`parquet`.`{folder}`')""")
    visitor.open("table", "db", "u", tab="rows")
    expect(visitor.role("alert")).to_contain_text("outside the table's locations")
    expect(visitor.role("alert")).not_to_contain_text("bergy admin grant")


def test_a_grant_that_ends_stops_a_change_from_an_open_page(visitor, bergy, counted):
    credential = add_principal(bergy, "ann", "write table db.t")
    visitor.open(*TABLE, tab="history", snapshot=counted[0]).sign_in(credential)
    visitor.role("button", "Roll back…").click()
    bergy.run("admin", "grant", "ann", "read", "table", "db.t")
    visitor.role("button", "Roll back").click()
    expect(visitor.role("alertdialog").get_by_role("alert")).to_contain_text("write")
    visitor.role("button", "Cancel").click()
    expect(visitor.main).to_contain_text("need the write privilege")
    assert len(bergy.scan("db.t")) == 6


def test_the_next_to_sign_in_sees_nothing_of_the_last(visitor, bergy, counted):
    ann, bob = add_principal(bergy, "ann", "read catalog"), add_principal(bergy, "bob")
    visitor.open(*TABLE, tab="rows").sign_in(ann)
    expect(visitor.card("6 rows")).to_be_visible()
    visitor.role("button", "Sign out").click()
    # While the server's answers are held back, the page can show only what it has kept.
    held = []
    visitor.page.route("**/tables/**", lambda route: held.append(route))
    visitor.sign_in(bob)
    expect(visitor.role("complementary")).to_contain_text("bob")
    expect(visitor.main).to_contain_text("Loading")
    visitor.open()
    expect(visitor.main).to_contain_text("Nothing here that you may see")


def test_an_ended_session_leads_back_to_signing_in(visitor, bergy, counted):
    credential = add_principal(bergy, "ann", "read catalog")
    visitor.open(*TABLE).sign_in(credential)
    expect(visitor.card("Columns")).to_be_visible()
    [rotated] = bergy.rows("admin", "rotate-secret", "ann")
    visitor.go_to_tab("Rows")
    expect(visitor.main).to_contain_text("Your session has ended")
    visitor.sign_in(rotated["credential"])
    expect(visitor.card("6 rows")).to_be_visible()


def test_a_token_is_renewed_before_it_ends(visitor, bergy, counted):
    credential = add_principal(bergy, "ann", "read catalog")
    visitor.page.clock.install()
    visitor.open(*TABLE).sign_in(credential)
    expect(visitor.card("Columns")).to_be_visible()
    with visitor.page.expect_response("**/oauth/tokens") as renewal:
        visitor.page.clock.fast_forward("45:00")
    token = renewal.value.json()["access_token"]
    visitor.page.wait_for_function("t => JSON.stringify(sessionStorage).includes(t)", arg=token)
    with visitor.page.expect_request("**/rows") as request:
        visitor.go_to_tab("Rows")
    assert request.value.headers["authorization"] == f"Bearer {token}"


def test_a_providers_token_signs_in(visit, bergy, counted):
    key = Key(bergy.folder, "key")
    with Mock(lambda _: json_reply({"keys": [key.jwk()]})) as provider:
        oidc = {"issuer": provider.uri, "jwks": provider.uri, "audience": "lake"}
        server = Server(bergy, *(f"--oidc-{name}={value}" for name, value in oidc.items()))
        bergy.run("admin", "add-principal", "ann", "--oidc-subject", "u-1")
        visitor = visit(server.url).open()
        visitor.role("radio", "OIDC token").click()
        field = visitor.page.get_by_label("Token", exact=True)
        claims = {"iss": provider.uri, "sub": "u-1", "exp": int(time.time()) + 3600}
        field.fill(key.token(claims | {"aud": "other"}))
        field.press("Enter")
        expect(visitor.role("alert")).to_be_visible()
        field.fill(key.token(claims | {"aud": "lake"}))
        field.press("Enter")
        expect(visitor.role("complementary")).to_contain_text("ann")


def test_an_open_server_says_how_to_close_it(visitor, bergy):
    visitor.open().role("link", "Access").click()
    commands = visitor.card("Principals").locator("pre").text_content().replace("NAME", "ann")
    [[made], *_] = [bergy.rows(*command.split()[1:]) for command in commands.splitlines()]
    visitor.role("button", "Refresh").click()
    expect(visitor.role("heading", "Sign in")).to_be_visible()
    expect(visitor.main).not_to_contain_text("session has ended")
    visitor.sign_in(made["credential"])
    assert visitor.cells("Principals") == [["ann", "A secret", "admins"]]


def test_an_administrator_sees_grants_their_history_and_the_audit_log(visitor, bergy, counted):
    credential = add_principal(bergy, "root", "manage catalog")
    add_principal(bergy, "ann", "read table db.t")
    visitor.open(*TABLE, tab="history", snapshot=counted[0]).sign_in("root:wrong")
    expect(visitor.role("alert")).to_be_visible()
    visitor.sign_in(credential)
    visitor.role("button", "Roll back…").click()
    visitor.role("button", "Roll back").click()
    expect(visitor.role("alertdialog")).to_have_count(0)

    visitor.role("link", "Access").click()
    assert ["ann", "readtable db.t", "ann"] in visitor.cells("Roles")
    visitor.go_to_tab("Changes to access")
    changes = [row["change"] for row in bergy.rows("admin", "history")]
    assert [row[2] for row in visitor.cells("Changes")] == changes[::-1]

    visitor.go_to_tab("Audit log")
    events = visitor.role("table", "Audit log").locator("tbody tr")
    visitor.enter("Search the audit log", "rollback")
    expect(events).to_have_text([re.compile(f"root.*write table db.t.*snapshot {counted[0]}.*200")])
    visitor.role("radio", "Refused").click()
    expect(visitor.main).to_contain_text("No request matches")
    visitor.enter("Search the audit log", "")
    expect(events).to_have_text([re.compile("oauth/tokens.*401")])


def test_the_audit_log_is_paged(visitor, server):
    for number in range(60):
        server.send("GET", f"/v1/namespaces/absent{number}")
    visitor.open("admin", tab="audit", q="namespaces/absent")
    events = visitor.role("table", "Audit log").locator("tbody tr")
    expect(events).to_have_count(50)
    visitor.role("button", "Older").click()
    expect(events).to_have_count(10)
    expect(events.last).to_contain_text("absent0")
    visitor.role("button", "Newest").click()
    expect(events.first).to_contain_text("absent59")
