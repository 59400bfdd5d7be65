"""The snippets that connect engines to a table."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from support.command import PATIENCE_SECONDS, ROOT
from support.server import add_principal

AWKWARD = """it's a "$(name)" \\ of `1`"""


def snippets(visitor, engine):
    visitor.role("radio", engine).click()
    return visitor.card(f"Read this table from {engine}").locator("pre").all_text_contents()


@pytest.mark.parametrize("signs_in", [False, True])
def test_the_snippets_for_bergy_and_pyiceberg_read_the_table(visitor, bergy, signs_in):
    table = 'db.inner."{}"'.format(AWKWARD.replace('"', '""'))
    bergy.sql(f"""CREATE NAMESPACE db; CREATE NAMESPACE db.inner;
                  CREATE TABLE {table} AS SELECT 'reached' AS word""")
    credential = add_principal(bergy, "ann", "read catalog") if signs_in else ""
    visitor.open("table", "db", "inner", AWKWARD, tab="connect")
    if signs_in:
        visitor.sign_in(credential)
    for engine, runner in [("Bergy", "sh"), ("PyIceberg", sys.executable)]:
        [code] = snippets(visitor, engine)
        assert ("NAME:SECRET" in code) == signs_in
        result = subprocess.run(
            [runner, "-c", code.replace("NAME:SECRET", credential)],
            cwd=bergy.folder,
            env=bergy.environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert "reached" in result.stdout, result.stderr


def test_the_other_engines_get_the_settings_of_the_manual(visitor, server, bergy, counted):
    manual = (ROOT / "docs/engines.md").read_text().replace("http://127.0.0.1:8181", server.url)
    credential = add_principal(bergy, "ann", "read catalog")
    visitor.open("table", "db", "t", tab="connect").sign_in(credential)
    for engine, table in [("Spark", "`db`.`t`"), ("Trino", '"db"."t"'), ("Flink", "`db`.`t`")]:
        settings, query = snippets(visitor, engine)
        assert "".join(settings.split()) in "".join(manual.split())
        assert query == f"SELECT * FROM lake.{table} LIMIT 10;"


def test_a_snippet_can_be_copied(visit, demo_url):
    shop = visit(demo_url, permissions=["clipboard-read", "clipboard-write"])
    [code] = snippets(shop.open("table", "shop", "orders", tab="connect"), "Bergy")
    shop.role("button", "Copy Shell").click()
    expect(shop.role("button", "Copied")).to_be_visible()
    assert shop.page.evaluate("navigator.clipboard.readText()") == code
