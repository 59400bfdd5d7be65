import datetime
import re
import signal

import pytest
import requests

from support.command import PATIENCE_SECONDS, Bergy


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """For tests that change nothing."""
    with Bergy(tmp_path_factory.mktemp("demo")) as bergy:
        bergy.run("demo", "--no-serve", "--warehouse", "warehouse")
        yield bergy


def value(bergy, query):
    [row] = bergy.sql(query)
    return next(iter(row.values()))


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_orders_have_evolved_and_have_deletes_a_branch_and_a_tag(shop):
    metadata = shop.metadata("shop.orders")
    assert [spec["fields"][0]["transform"] for spec in metadata["partition-specs"]] == [
        "day",
        "hour",
    ]
    assert [len(schema["fields"]) for schema in metadata["schemas"]] == [7, 8]
    assert {name: ref["type"] for name, ref in metadata["refs"].items()} == {
        "main": "branch",
        "refunds": "branch",
        "audited": "tag",
    }
    assert value(shop, "SELECT count(*) FROM shop.orders.delete_files") > 0
    assert value(shop, "SELECT count(*) FROM shop.orders.tag_audited") == 4 * 2400
    refunded = "SELECT count(*) FROM {} WHERE status = 'refunded'"
    assert value(shop, refunded.format("shop.orders.branch_refunds")) > 0
    assert value(shop, refunded.format("shop.orders")) == 0


def test_the_history_spans_the_past_week(shop):
    times = [row["made_current_at"] for row in shop.rows("history", "shop.orders")]
    first, *_, last = map(datetime.datetime.fromisoformat, times)
    assert times == sorted(times)
    assert round((last - first) / datetime.timedelta(hours=1)) == 6 * 24
    assert value(shop, "SELECT count(*) FROM shop.daily_revenue") == 7


def test_the_wholesale_order_left_the_stock(shop):
    assert value(shop, "SELECT quantity FROM shop.orders WHERE coupon = 'WHOLESALE'") == 40
    assert [row["total_records"] for row in shop.rows("history", "shop.stock")] == [12, 13]
    assert value(shop, "SELECT on_hand FROM shop.stock WHERE product_id = 1") == 125 - 40


def test_the_tables_are_whole_and_maintenance_has_work(shop):
    for table in ("orders", "customers", "products", "stock"):
        shop.run("check", f"shop.{table}", "--deep")
    plan = shop.text("maintain", "shop.orders", "--dry-run")
    assert "rewrite_data_files" in plan
    assert "expire_snapshots" in plan


def test_maintenance_leaves_fewer_files(bergy):
    bergy.run("demo", "--no-serve", "--warehouse", "warehouse")
    before = len(bergy.rows("plan", "shop.orders"))
    bergy.run("maintain", "shop.orders")
    assert len(bergy.rows("plan", "shop.orders")) < before * 3 / 4


def test_it_is_served_at_the_address_that_it_prints(shop):
    process = shop.start("demo", "--warehouse", "warehouse", "--port", 0, "--log-level", "error")
    line = next(line for line in process.stderr if "console" in line)
    [url] = re.findall(r"http://127\.0\.0\.1:\d+/", line)
    with requests.Session() as session:
        session.trust_env = False
        tables = session.get(f"{url}v1/namespaces/shop/tables", timeout=PATIENCE_SECONDS).json()
    assert len(tables["identifiers"]) == 4
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE_SECONDS) == 0


def test_it_keeps_out_of_the_users_own_catalog_and_a_second_run_keeps_changes(bergy):
    bergy.sql("CREATE TABLE mine AS SELECT 1 AS id")
    before = files_under(bergy.warehouse)
    bergy.environment |= {"BERGY_WAREHOUSE": "warehouse", "BERGY_CATALOG": "./warehouse"}
    [advice] = re.findall(r"bergy (sql .*)", bergy.error("demo", "--no-serve", code=0))
    bergy.run(*advice.split(), "DELETE FROM shop.products WHERE id > 2")
    assert "already" in bergy.error("demo", "--no-serve", code=0)
    assert len(bergy.rows(*advice.split(), "FROM shop.products")) == 2
    assert files_under(bergy.warehouse) == before


@pytest.mark.parametrize("namespace", ["default", "shop"])
def test_a_catalog_that_is_in_use_is_refused(bergy, namespace):
    bergy.sql(f"CREATE NAMESPACE IF NOT EXISTS {namespace}")
    bergy.sql(f"CREATE TABLE {namespace}.orders AS SELECT 1 AS id")
    before = files_under(bergy.warehouse)
    assert "--warehouse" in bergy.error("demo", "--warehouse", "warehouse")
    assert files_under(bergy.warehouse) == before


def test_a_demo_that_was_cut_short_is_made_anew(bergy):
    bergy.sql(
        "CREATE NAMESPACE shop WITH PROPERTIES ('bergy.demo' = 'unfinished');"
        "CREATE TABLE shop.products AS SELECT 1 AS id"
    )
    bergy.run("demo", "--no-serve", "--warehouse", "warehouse")
    assert len(bergy.scan("shop.products")) == 12
