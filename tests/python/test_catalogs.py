"""Names, transactions and SQL."""

import math
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pytest

import bergy
from support.frames import data_files, ids
from support.server import Server


def test_the_command_and_the_package_share_the_default_catalog(command):
    command.sql("CREATE TABLE t AS SELECT 1 AS id")
    bergy.connect().table("t").append({"id": [2]})
    assert command.scan("t") == [{"id": 1}, {"id": 2}]


def test_a_connection_outlasts_a_change_of_folder(catalog, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    table = catalog.create_table("t", rows={"id": [1]})
    assert table.location.startswith((tmp_path / "warehouse").as_uri())


def test_a_tilde_is_the_home_folder(tmp_path):
    table = bergy.connect("~/lake").create_table("t", rows={"id": [1]})
    assert table.location.startswith((tmp_path / "lake").as_uri())


def test_a_rest_catalog_is_reached_by_its_configured_name(command, tmp_path):
    server = Server(command)
    (tmp_path / ".bergy.yaml").write_text(f"catalog:\n  lake:\n    uri: {server.url}\n")
    catalog = bergy.connect("lake", threads=1, memory="64MB")
    catalog.create_table("db.t", rows={"id": [1, 2]}).delete("id = 1")
    assert command.scan("db.t") == [{"id": 2}]


def test_namespaces_and_tables_come_and_go(catalog, orders, tmp_path):
    catalog.create_namespace(["sales", "old stock"], {"owner": "ops"})
    (old,) = catalog.list_namespaces("sales")
    catalog.update_namespace_properties(old, {"tier": 2}, remove="owner")
    assert catalog.namespace_properties(old) == {"tier": "2"}

    catalog.rename_table("sales.orders", ["sales", "old stock", "a.b"])
    (name,) = catalog.list_tables(old)
    assert (catalog.table_exists(name), catalog.table_exists("sales.orders")) == (True, False)
    with pytest.raises(bergy.NotEmptyError):
        catalog.drop_namespace(old)
    assert catalog.register_table("back", catalog.unregister_table(name)).scan().count() == 6
    catalog.drop_namespace(old)
    catalog.drop_table("back", purge=True)
    assert (catalog.namespace_exists(old), data_files(tmp_path)) == (False, set())


def test_a_table_that_exists_is_refused_kept_or_replaced(catalog):
    catalog.create_table("t", rows={"id": [1]})
    with pytest.raises(bergy.AlreadyExistsError):
        catalog.create_table("t", rows={"id": [2]})
    assert ids(catalog.create_table("t", rows={"id": [3]}, if_exists="keep")) == [1]
    assert ids(catalog.create_table("t", rows={"id": [4]}, if_exists="replace")) == [4]


def test_a_refused_table_leaves_no_namespace(catalog):
    with pytest.raises(bergy.Error, match="missing"):
        catalog.create_table("a.b.t", {"id": "long"}, partition_by="missing")
    assert not catalog.namespace_exists("a")


def test_views_are_stored_and_read(catalog, orders):
    query = "SELECT id FROM orders WHERE total > 45"
    catalog.create_view("sales.large", {"id": "long"}, query, default_namespace="sales")
    catalog.rename_view("sales.large", "sales.big")
    assert catalog.list_views("sales") == ["sales.big"]
    assert catalog.view("sales.big").sql == {"duckdb": query}
    assert ids(catalog.sql("FROM sales.big")) == [5, 6]
    catalog.drop_view("sales.big")
    assert not catalog.view_exists("sales.big")


def test_a_catalog_is_migrated(catalog, orders):
    target = bergy.connect("other")
    (entry,) = bergy.migrate_catalog(catalog, target)
    assert (entry.name, entry.outcome) == ("sales.orders", "registered")
    assert target.table("sales.orders").scan().count() == 6


def test_a_transaction_shows_all_at_once(catalog, orders, rival):
    with catalog.transaction() as tx:
        tx.create_table("archive", rows=tx.table("sales.orders").scan("id < 3"))
        tx.table("sales.orders").delete("id < 3")
        tx.sql("DELETE FROM sales.orders WHERE id = 6")
        assert not rival.table_exists("archive")
    assert ids(rival.table("archive")) == [1, 2]
    assert ids(rival.table("sales.orders")) == [3, 4, 5]


def test_a_transaction_whose_block_raises_leaves_nothing(catalog, orders, tmp_path):
    before = data_files(tmp_path)
    tx = catalog.transaction()
    table = tx.table("sales.orders")
    table.append({"id": [7]})
    with pytest.raises(KeyError), tx:
        raise KeyError
    assert (catalog.table("sales.orders").scan().count(), data_files(tmp_path)) == (6, before)
    with pytest.raises(bergy.InvalidArgumentError, match="has ended"):
        table.append({"id": [8]})


@pytest.mark.parametrize(
    "count",
    [
        lambda scan: scan.count(),
        lambda scan: scan.lazy().collect().height,
        lambda scan: len(scan.to_duckdb().fetchall()),
    ],
)
def test_a_serializable_transaction_depends_on_what_it_read(catalog, orders, rival, count):
    tx = catalog.transaction()
    tx.create_table("counts", rows={"n": [count(tx.table("sales.orders").scan())]})
    rival.table("sales.orders").append({"id": [7]})
    with pytest.raises(bergy.ConflictError):
        tx.commit()
    assert not catalog.table_exists("counts")


def test_a_script_runs_at_once_and_gives_its_last_result(catalog):
    assert "2 rows" in catalog.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2)").status
    result = catalog.sql("SELECT 0; SELECT sum(id)::INT AS n FROM t")
    assert (result.to_pylist(), len(result), result.status) == ([{"n": 3}], 1, "")


@pytest.mark.parametrize(
    "value",
    [
        "'; DROP TABLE t; --\\",
        "a\0?$1",
        -(2**63),
        0.1,
        -math.inf,
        True,
        None,
        b"\0'",
        Decimal("-1.50"),
        date(2026, 9, 24),
        time(1, 2, 3, 4),
        datetime(2026, 9, 24, 1, 2, 3, 4),
        datetime(2026, 9, 24, tzinfo=UTC),
        UUID(int=5),
        [1, None],
        {"it's": ["x"]},
    ],
    ids=repr,
)
def test_a_parameter_comes_back_as_it_went(catalog, value):
    assert catalog.sql("SELECT ? AS é /* ? */, '?' AS mark", [value]).to_pylist() == [
        {"é": value, "mark": "?"}
    ]


def test_parameters_are_found_by_name_and_counted(catalog, orders):
    query = "FROM sales.orders WHERE customer = $who OR ordered_at < $day::TIMESTAMP + $span"
    values = {"who": "O'Neil", "day": date(2026, 9, 1), "span": timedelta(hours=9)}
    assert ids(catalog.sql(query, values)) == [1, 6]
    assert catalog.sql("SELECT 1 -$1 AS n", [-1]).to_pylist() == [{"n": 2}]
    with pytest.raises(bergy.InvalidArgumentError, match="parameter 2"):
        catalog.sql("SELECT ?, ?", [1])
    with pytest.raises(bergy.InvalidArgumentError, match="2 values"):
        catalog.sql("SELECT ?", [1, 2])


def test_only_a_session_keeps_a_transaction_open(catalog, orders):
    with pytest.raises(bergy.InvalidArgumentError, match="rolled back"):
        catalog.sql("BEGIN; DELETE FROM sales.orders")
    session = catalog.sql_session()
    session.sql("BEGIN; DELETE FROM sales.orders WHERE id > 1")
    assert (session.in_transaction, len(catalog.sql("FROM sales.orders"))) == (True, 6)
    session.sql("COMMIT")
    assert ids(catalog.sql("FROM sales.orders")) == [1]
