"""Finding a table, and what its first tabs and a view's page say."""

import re

from playwright.sync_api import expect


def test_links_lead_from_the_catalog_to_a_table_and_back(shop):
    shop.open().card("Namespaces").get_by_role("link", name="shop").click()
    names = shop.card("Contents").locator("strong")
    expect(names).to_have_text(["customers", "orders", "products", "stock", "daily_revenue"])
    expect(shop.card("Properties")).to_contain_text("A coffee and tea shop")

    names.get_by_text("orders").click()
    expect(shop.page).to_have_title("orders · Overview · Bergy")
    sidebar = shop.role("navigation", "Catalog")
    expect(sidebar.locator("[aria-current=page]")).to_have_text("orders")
    sidebar.get_by_role("link", name="stock").click()
    expect(shop.main).to_contain_text("format v3")
    shop.page.go_back()
    expect(shop.role("heading", "orders")).to_be_visible()
    shop.role("navigation", "Breadcrumbs").get_by_role("link", name="shop").click()
    expect(shop.role("heading", "shop")).to_be_visible()


def test_a_search_follows_the_typing(shop):
    box = shop.open().role("searchbox", "Search the catalog")
    box.press_sequentially("shop REV")
    expect(shop.card("1 result").get_by_role("link")).to_contain_text("shop.daily_revenue")
    box.press_sequentially("x")
    expect(shop.main).to_contain_text("Nothing is named like “shop REVx”")
    # One step back leaves the search, however much was typed.
    shop.page.go_back()
    expect(shop.role("heading", "Catalog")).to_be_visible()
    expect(box).to_have_value("")


def test_a_large_namespace_is_listed_a_page_at_a_time(visitor, server):
    server.create_namespace("db")
    for number in range(60):
        server.create_table(f"t{number:02}")
    visitor.open("browse", "db")
    expect(visitor.role("link", "10 more…")).to_be_visible()
    visitor.role("button", "Next page").click()
    expect(visitor.main).to_contain_text("51–60 of 60 names")
    visitor.page.reload()
    expect(visitor.card("Contents").locator("strong")).to_have_text([f"t5{n}" for n in range(10)])
    expect(visitor.role("button", "Next page")).to_be_disabled()


def test_the_overview_agrees_with_the_command(shop, demo):
    [files] = demo.sql(
        "SELECT count(*) AS n, sum(record_count) AS rows FROM shop.orders.data_files"
    )
    metadata = demo.metadata("shop.orders")
    shop.open("table", "shop", "orders")
    expect(shop.stat("Stored rows")).to_have_text(f"{int(files['rows']):,}")
    expect(shop.stat("Data files")).to_have_text(str(files["n"]))
    expect(shop.stat("Snapshots")).to_have_text(str(len(metadata["snapshots"])))
    columns = [[field["name"], field["type"]] for field in metadata["schemas"][-1]["fields"]]
    assert [row[:2] for row in shop.cells("Columns")] == columns
    for fact in ("hour(ordered_at)", "id ASC NULLS FIRST", metadata["location"]):
        expect(shop.card("Details")).to_contain_text(fact)
    expect(shop.card("Properties")).to_contain_text("write.delete.modemerge-on-read")


def test_nested_columns_are_listed_under_their_parent(shop):
    rows = shop.open("table", "shop", "customers").cells("Columns")
    assert [row[0] for row in rows] == ["id", "name", "address", "city", "country"]


def test_rows_follow_the_filter_and_the_snapshot(shop, demo):
    shop.open("table", "shop", "orders", tab="rows")
    expect(shop.card("A sample of 100 rows")).to_be_visible()
    shop.enter("Filter", "id = 100001")
    expect(shop.card("1 row")).to_contain_text("WHOLESALE")
    [order] = demo.scan("shop.orders", where="id = 100001")
    assert shop.cells("Rows") == [[str(value) for value in order.values()]]

    shop.choose("Snapshot", "audited")
    expect(shop.main).to_contain_text("No row matches")
    shop.page.go_back()
    expect(shop.card("1 row")).to_be_visible()


def test_a_value_is_shown_exactly(visitor, bergy):
    bergy.sql("""CREATE TABLE t (n BIGINT, absent STRING, word STRING, spaced STRING);
                 INSERT INTO t VALUES (9007199254740993, NULL, 'NULL', '  a  b')""")
    visitor.open("table", "default", "t", tab="rows")
    assert visitor.cells("Rows") == [["9007199254740993", "NULL", "NULL", "  a  b"]]
    expect(visitor.main.locator(".null")).to_have_count(1)
    assert visitor.main.locator("td").last.inner_text() == "  a  b"


def test_evolution_lists_each_schema_spec_and_order(shop):
    shop.open("table", "shop", "orders", tab="evolution")
    expect(shop.card("Schemas").locator("li.current")).to_contain_text("addedcouponstring")
    specs = shop.card("Partition specs").locator("code")
    expect(specs).to_have_text(["hour(ordered_at)", "day(ordered_at)"])
    expect(shop.card("Sort orders").locator("li.current")).to_contain_text("id ASC")
    shop.card("Schemas").get_by_role("link", name="first written").first.click()
    expect(shop.card("Snapshot")).to_be_visible()


def test_a_view_shows_the_chosen_version(visitor, bergy):
    bergy.sql("CREATE VIEW v AS SELECT 1 AS one; CREATE OR REPLACE VIEW v AS SELECT 2 AS two")
    definition = visitor.open("view", "default", "v").card("Definition").locator("pre")
    expect(definition).to_have_text("SELECT 2 AS two")
    assert visitor.cells("Columns")[0][0] == "two"
    visitor.choose("Version", re.compile("^1"))
    expect(definition).to_have_text("SELECT 1 AS one")
