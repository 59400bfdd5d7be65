import inspect
from html.parser import HTMLParser

import pytest

import bergy

MARKUP = "<img src=x onerror=alert(1)> & </td>"
OUR_TAGS = {"div", "p", "strong", "small", "em", "table", "thead", "tbody", "tr", "th", "td"}


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize(
    "shown",
    [
        lambda catalog, table: table,
        lambda catalog, table: table.schema,
        lambda catalog, table: table.scan(),
        lambda catalog, table: table.changes(),
        lambda catalog, table: catalog.sql("SELECT ? AS value", [MARKUP]),
    ],
)
def test_markup_in_names_and_values_shows_as_text(catalog, shown):
    table = catalog.create_table(
        ["default", "<b>t"], rows={MARKUP: [MARKUP]}, order_by=f'"{MARKUP}"'
    )
    page = Page(shown(catalog, table))
    assert page.tags <= OUR_TAGS
    assert MARKUP in page.texts


def test_a_scan_shows_its_first_rows(catalog, orders):
    page = Page(orders.scan("id = 5", ["ordered_at", "customer"]))
    assert page.texts[1:] == ["ordered_at", "customer", "2026-09-03T08:00:00", "null", "1 row"]
    long = Page(catalog.create_table("t", rows={"id": range(1000)}).scan())
    assert long.texts[-2:] == ["9", "first 10 rows"]
    assert Page(orders.scan("id = 0", "id")).texts[1:] == ["id", "0 rows"]


def test_text_lines_up_and_holds_no_control_characters(catalog):
    result = catalog.sql("SELECT unnest(['서울', 'a' || chr(27)]) AS city, [1.5] AS sizes")
    assert repr(result).splitlines() == [
        "city   sizes",
        "-----  -----",
        "서울   [1.5]",
        r"a\x1b  [1.5]",
        "2 rows",
    ]


def test_a_variant_shows_as_json(catalog):
    table = catalog.create_table("t", {"v": "list<variant>"}, properties={"format-version": 3})
    table.append({"v": [['{"a": 1}']]})
    assert '[{"a":1}]' in Page(table.scan()).texts


def test_a_table_shows_its_columns_and_size(orders):
    assert "ordered_at  timestamp" in repr(orders)
    assert "6 stored rows; 3 data files; partitioned by day(ordered_at)" in repr(orders)
    assert repr(orders.scan("id < 5")) == "<bergy.Scan of sales.orders, where='id < 5'>"


def test_a_connection_shows_no_secret():
    catalog = bergy.connect("warehouse", properties={"s3.secret-access-key": "hunter2"})
    assert "hunter2" not in repr(catalog)


def test_all_that_is_public_has_a_docstring():
    things = {name: getattr(bergy, name) for name in bergy.__all__}
    for name, owner in list(things.items()):
        if inspect.isclass(owner):
            things |= {
                f"{name}.{key}": member
                for key, member in inspect.getmembers(owner)
                if key[0] != "_" and (inspect.isfunction(member) or isinstance(member, property))
            }
    assert [name for name, thing in things.items() if not thing.__doc__] == []
