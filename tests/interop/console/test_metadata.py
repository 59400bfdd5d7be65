"""The tree from the catalog's pointer to the data files."""

import pytest
from playwright.sync_api import expect

TABLE = ("table", "db", "t")


@pytest.fixture
def days(bergy):
    """db.t with a commit for each of ten days. The last has 12 files, one for each shop."""
    inserts = [f"INSERT INTO db.t VALUES ({n}, '2026-01-0{n}', 0);" for n in range(1, 10)]
    bergy.sql(f"""
        CREATE NAMESPACE db;
        CREATE TABLE db.t (id INT, day DATE, shop INT) PARTITIONED BY (day, shop);
        {"".join(inserts)}
        INSERT INTO db.t SELECT 100 + range, '2026-01-10', range FROM range(12)""")


def manifests(visitor):
    return visitor.card("Manifests").locator(".node")


def files(visitor):
    return visitor.card("Files").locator(".node")


def test_the_tree_marks_what_a_commit_wrote_and_reused(visitor, bergy, days):
    metadata = bergy.describe("db.t", "table")["metadata"]
    manifest_list = bergy.metadata("db.t")["snapshots"][-1]["manifest-list"]
    visitor.open(*TABLE, tab="metadata")
    expect(visitor.main).to_contain_text("This commit wrote 1 manifest and reused 9.")
    for path in (metadata, manifest_list):
        expect(visitor.card("Table").get_by_title(path)).to_be_visible()
    expect(manifests(visitor).locator(".badge")).to_have_text(["written"] + ["reused"] * 7)
    expect(files(visitor).locator(".badge")).to_have_text(["written"] * 8)
    # A line leads to each node but the catalog's.
    expect(visitor.main.locator(".wires path")).to_have_count(2 + 8 + 8)

    visitor.card("Files").get_by_label("Next page").click()
    expect(files(visitor)).to_have_count(4)
    visitor.card("Manifests").get_by_label("Next page").click()
    manifests(visitor).filter(has_text="2026-01-01").click()
    [oldest] = bergy.rows("plan", "db.t", "--where", "id = 1")
    expect(files(visitor).get_by_title(oldest["file_path"])).to_be_visible()
    visitor.page.get_by_role("radio", name="Written").click()
    expect(manifests(visitor)).to_have_count(1)


def test_a_filter_shows_what_is_skipped_and_why(visitor, bergy, days):
    where = "day >= '2026-01-09' AND id = 111"
    [planned] = bergy.rows("plan", "db.t", "--where", where)
    visitor.open(*TABLE, tab="metadata").enter("Filter", where)
    expect(visitor.stat("Manifests read")).to_have_text("2 of 10")
    expect(visitor.stat("Data files read")).to_have_text("1 of 21")
    expect(manifests(visitor).nth(2)).to_contain_text("Skipped: day is 2026-01-08, which rules out")
    visitor.card("Files").get_by_role("radio", name="Skipped").click()
    expect(files(visitor).first).to_contain_text("which rules out id = 111")
    visitor.card("Files").get_by_role("radio", name="Read").click()
    expect(files(visitor).locator(".file-name")).to_have_attribute("title", planned["file_path"])
    visitor.card("Manifests").get_by_role("radio", name="Skipped").click()
    expect(manifests(visitor).locator(".verdict strong")).to_have_text(["Skipped:"] * 8)


@pytest.mark.parametrize(("where", "read"), [("day = '2026-01-01'", 1), ("id = 1", 10)])
def test_the_tree_opens_at_what_a_filter_reads(visitor, days, where, read):
    visitor.open(*TABLE, tab="metadata", filter=where)
    expect(visitor.stat("Manifests read")).to_have_text(f"{read} of 10")
    expect(files(visitor)).to_contain_text("Read: every row matches")


def test_a_link_shows_the_same_tree_after_further_commits(visitor, visit, server, bergy, days):
    visitor.open(*TABLE, tab="metadata").enter("Filter", "id IN (8, 9) AND day < '2026-02-01'")
    expect(visitor.stat("Data files read")).to_have_text("2 of 21")
    manifests(visitor).nth(2).click()
    expect(files(visitor)).to_contain_text("day=2026-01-08")
    bergy.sql("DELETE FROM db.t WHERE id = 8")

    other = visit(server.url)
    other.page.goto(visitor.page.url)
    expect(other.role("searchbox", "Filter")).to_have_value("id IN (8, 9) AND day < '2026-02-01'")
    expect(files(other)).to_have_text(files(visitor).text_content())


def test_a_bad_filter_is_explained_and_can_be_corrected(visitor, days):
    visitor.open(*TABLE, tab="metadata").enter("Filter", "shpo = 1")
    expect(visitor.role("alert")).to_contain_text("Did you mean 'shop'")
    visitor.page.keyboard.press("Escape")
    expect(manifests(visitor)).to_have_count(8)


def test_the_suggested_filter_works(shop):
    field = shop.open("table", "shop", "orders", tab="metadata").role("searchbox", "Filter")
    shop.main.locator(".example").click()
    expect(field).not_to_have_value("")
    expect(shop.card("Files").locator(".node.read").first).to_be_visible()
    expect(shop.card("Manifests").locator(".node.skipped").first).to_be_visible()


def test_the_suggested_filter_finds_rows_that_are_older_than_their_commit(visitor, bergy):
    bergy.sql("""CREATE NAMESPACE db; CREATE TABLE db.t (ts TIMESTAMP) PARTITIONED BY (days(ts));
                 INSERT INTO db.t VALUES ('2020-01-01 10:00:00'), ('2020-01-02 10:00:00')""")
    visitor.open(*TABLE, tab="metadata").main.locator(".example").click()
    expect(visitor.stat("Data files read")).to_have_text("1 of 2")
