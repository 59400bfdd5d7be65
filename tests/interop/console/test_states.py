"""What a page says when there is nothing to show, or something is wrong."""

from playwright.sync_api import expect

from support.command import local_path

TABLE = ("table", "db", "t")


def test_an_empty_catalog_says_how_to_fill_it(visitor, server):
    expect(visitor.open().main).to_contain_text("The catalog is empty")
    expect(visitor.main).to_contain_text("bergy demo")
    server.create_namespace("db")
    visitor.role("button", "Refresh").click()
    visitor.card("Namespaces").get_by_role("link", name="db").click()
    expect(visitor.main).to_contain_text("This namespace is empty")
    expect(visitor.card("Contents")).to_contain_text(server.url)


def test_a_table_without_snapshots_points_to_the_engines(visitor, server):
    server.create_namespace("db")
    server.create_table("t")
    expect(visitor.open(*TABLE).stat("Stored rows")).to_have_text("0")
    for tab in ("Rows", "History", "Metadata", "Health"):
        visitor.go_to_tab(tab)
        visitor.role("link", "Connect an engine").click()
        expect(visitor.card("Read this table from Spark")).to_be_visible()


def test_a_table_with_only_a_branch_shows_it(visitor, bergy, counted):
    bergy.sql("""ALTER TABLE db.t CREATE BRANCH kept;
                 CREATE OR REPLACE TABLE db.t (id INT)""")
    visitor.open(*TABLE, tab="rows").choose("Snapshot", "kept")
    expect(visitor.card("6 rows")).to_be_visible()
    visitor.go_to_tab("History")
    expect(visitor.main.get_by_role("option")).to_have_count(6)


def test_a_server_without_an_audit_log_names_the_option(visitor):
    expect(visitor.open("admin", tab="audit").main).to_contain_text("--audit-log FILE")
    visitor.go_to_tab("Changes to access")
    expect(visitor.main).to_contain_text("Access has never been changed")


def test_a_broken_link_says_what_is_wrong(visitor, counted):
    table = "#/table/db/t?tab="
    for fragment, words in [
        ("#/tables/db/t", "There is no such page"),
        ("#/table/db", "There is no such page"),
        ("#/table/db/%E0%A4", "There is no such page"),
        ("#/table/db/gone", "renamed, dropped or expired"),
        ("#/table/db/..", "a name of one or two dots"),
        ("#/view/db/t", "Not found"),
        ("#/browse/gone", "Not found"),
        ("#/browse/db?offset=500", "Past the end"),
        (f"{table}unheard", "Columns"),
        (f"{table}rows&snapshot=1", "no snapshot 1"),
        (f"{table}history&snapshot=x", "not a snapshot's id"),
        (f"{table}history&ref=gone", "Show the whole history"),
        (f"{table}metadata&offset=-1&manifest=99&only=x", "This commit wrote 1 manifest"),
    ]:
        visitor.page.goto(f"{visitor.url}/{fragment}")
        visitor.settle()
        expect(visitor.main).to_contain_text(words)


def test_a_damaged_file_is_named_and_the_other_tabs_still_work(visitor, bergy, counted):
    manifest = local_path(bergy.sql("SELECT path FROM db.t.manifests")[0]["path"])
    whole = manifest.read_bytes()
    manifest.write_bytes(whole[:100])
    visitor.open(*TABLE, tab="health")
    expect(visitor.role("alert").first).to_contain_text(manifest.name)
    visitor.go_to_tab("History")
    expect(visitor.main.get_by_role("option")).to_have_count(6)
    visitor.go_to_tab("Rows")
    expect(visitor.role("alert")).to_contain_text(manifest.name)
    manifest.write_bytes(whole)
    visitor.role("button", "Try again").click()
    expect(visitor.card("6 rows")).to_be_visible()


def test_a_page_outlasts_a_restart_of_the_server(visitor, server, bergy, counted):
    expect(visitor.open(*TABLE).card("Columns")).to_be_visible()
    server.stop()
    visitor.go_to_tab("Rows")
    expect(visitor.role("heading", "The server does not answer")).to_be_visible()
    restarted = bergy.start("serve", "--port", server.port)
    assert any('"listening"' in line for line in restarted.stderr)
    visitor.role("button", "Try again").click()
    expect(visitor.card("6 rows")).to_be_visible()
