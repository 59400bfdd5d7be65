"""Names and values that look like markup, or like parts of a link, stay text on every page."""

import pytest
from playwright.sync_api import expect

from support.server import Server

MARKUP = "<img src=x onerror=alert(1)><b>&amp;</b>"


def marked(word):
    return f"{word}{MARKUP}"


@pytest.fixture
def server(bergy):
    return Server(bergy, "--audit-log", "audit.log")


def test_markup_is_shown_as_text_on_every_page(visitor, bergy):
    namespace, name, column = marked("space"), marked("table"), marked("column")
    table = f'"{namespace}"."{name}"'
    bergy.sql(f"""
        CREATE NAMESPACE "{namespace}" WITH DBPROPERTIES ('{marked("key")}' = '{marked("own")}');
        CREATE TABLE {table} (id INT, "{column}" STRING COMMENT '{marked("doc")}')
            PARTITIONED BY ("{column}") TBLPROPERTIES ('{marked("key")}' = '{marked("setting")}');
        INSERT INTO {table} SELECT range, '{marked("value")}' FROM range(500);
        ALTER TABLE {table} CREATE BRANCH "{marked("branch")}";
        ALTER TABLE {table} RENAME COLUMN id TO "{marked("renamed")}";
        INSERT INTO {table} VALUES (2, 'plain');
        CREATE VIEW "{namespace}"."{marked("view")}" AS SELECT '{marked("sql")}' AS text""")

    def shows(*words):
        for word in words:
            expect(visitor.main).to_contain_text(marked(word))
        visitor.settle()
        expect(visitor.page.locator("img[src=x], b")).to_have_count(0)

    visitor.open("search", q=MARKUP.split()[0])
    shows("space", "table", "view")
    visitor.main.get_by_role("link", name=marked("view")).click()
    shows("sql")
    visitor.role("navigation", "Breadcrumbs").get_by_role("link", name=namespace).click()
    shows("key", "own")
    visitor.main.get_by_role("link", name=name).click()
    shows("table", "column", "doc", "setting")
    expect(visitor.page).to_have_title(f"{name} · Overview · Bergy")
    for tab, words in [
        ("Rows", ["column", "value"]),
        ("Evolution", ["renamed", "column"]),
        ("Connect", ["space", "table"]),
    ]:
        visitor.go_to_tab(tab)
        shows(*words)
    visitor.go_to_tab("Health")
    visitor.card("Largest partitions").locator(".recharts-bar-rectangle").first.hover()
    shows("column", "value")

    visitor.go_to_tab("History")
    shows("branch")
    visitor.role("button", "Tag…").click()
    visitor.role("textbox", "Name").fill(marked("tag"))
    visitor.page.keyboard.press("Enter")
    shows("tag")
    visitor.go_to_tab("Metadata")
    visitor.enter("Filter", f"\"{column}\" = '{marked('wanted')}'")
    shows("value", "wanted")
    visitor.choose("Snapshot", marked("branch"))
    shows("branch")
    visitor.enter("Filter", f'"{marked("absent")}" = 1')
    shows("absent")
    visitor.open("admin", tab="audit", only="changes")
    shows("table", "tag")
    visitor.open("table", namespace, marked("gone"))
    shows("gone")


@pytest.mark.parametrize("name", ["a/b?c=1&d#e", "100% a+b", "%2F", "a.b", "주문 🧊", "__proto__"])
def test_any_name_survives_a_link(visitor, server, name):
    server.create_namespace("db")
    server.create_table(name, {name: "set"})
    visitor.open("browse", "db").card("Contents").get_by_role("link").click()
    visitor.page.reload()
    expect(visitor.role("heading", name)).to_be_visible()
    expect(visitor.card("Properties")).to_contain_text(f"{name}set")
