import pickle
import re

import pytest

import bergy
from support.command import ROOT, local_path


def test_every_kind_of_error_has_its_class():
    kinds = re.findall(r'return \{"([a-z ]+)", \d', (ROOT / "src/base/error.cc").read_text())
    assert set(kinds) == set(bergy.errors._BY_KIND)


def test_a_missing_table_names_the_nearest(catalog, orders):
    with pytest.raises(bergy.NotFoundError, match="Did you mean 'orders'") as caught:
        catalog.table("sales.ordres")
    assert isinstance(caught.value, LookupError)


def test_an_error_names_its_table_and_column_in_any_process(orders):
    with pytest.raises(bergy.InvalidArgumentError) as caught:
        orders.append({"id": [7], "total": ["plenty"]})
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, ValueError)
    assert (error.table, error.column, str(error)) == ("sales.orders", "total", str(caught.value))


@pytest.mark.parametrize(
    "read",
    [
        lambda scan: scan.to_arrow(),
        lambda scan: scan.to_polars(),
        lambda scan: list(scan.to_batches()),
    ],
)
def test_an_error_within_a_stream_keeps_its_class(orders, read):
    path = local_path(orders.scan().plan()[-1].file.path)
    path.write_bytes(b"x" * path.stat().st_size)
    with pytest.raises(bergy.CorruptError, match=path.name):
        read(orders.scan())


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda t: t.scan("id <"), bergy.InvalidArgumentError, "needs a constant"),
        (lambda t: t.scan(select="totl"), bergy.Error, "total"),
        (lambda t: t.scan(as_of="nowhere"), bergy.Error, "nowhere"),
        (lambda t: t.scan(limit="ten"), TypeError, "limit"),
        (lambda t: t.scan(where=5), TypeError, "where"),
        (lambda t: t.append("orders.csv"), TypeError, "dataframe"),
        (lambda t: t.append({"customer": "Ada"}), TypeError, "single rows in a list"),
        (lambda t: t.append(None), TypeError, "NoneType"),
        (lambda t: t.append({"id": [7]}, brnch="x"), TypeError, "branch"),
        (lambda t: t.append({"extra": [7]}), bergy.InvalidArgumentError, "extra"),
        (lambda t: t.delete(""), TypeError, "truncate"),
        (lambda t: t.delete(None), TypeError, "truncate"),
        (lambda t: t.update({"id": 1.5}), bergy.InvalidArgumentError, "1.5"),
        (lambda t: t.upsert({"id": [1, 1]}, on="id"), bergy.InvalidArgumentError, "key"),
        (lambda t: t.changes(feed="all"), bergy.InvalidArgumentError, "changelog"),
        (lambda t: t.update_with("id", lambda rows: {"id": []}), bergy.Error, "row"),
        (lambda t: t.update_with("id", lambda rows: 1 / 0), ZeroDivisionError, "zero"),
        (lambda t: t.update_schema().add_column("a", "lng").commit(), bergy.Error, "lng"),
        (lambda t: t.commit_files([], "merge"), bergy.InvalidArgumentError, "overwrite"),
        (lambda t: t.commit_files(["a.parquet"]), TypeError, "DataFile"),
        (lambda t: t.frozen().truncate(), bergy.UnsupportedError, "read-only"),
        (lambda t: t.maintenance().expire_snapshots(5), TypeError, "5d"),
        (lambda t: t.maintenance().run_group("{}"), bergy.Error, "missing"),
        (lambda t: bergy.connect(threads=0), bergy.InvalidArgumentError, "threads"),
        (lambda t: bergy.connect().sql("SELEC 1"), bergy.InvalidArgumentError, "SELEC"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(orders, mistake, error, words):
    before = orders.metadata_location
    with pytest.raises(error, match=words):
        mistake(orders)
    orders.refresh()
    assert orders.metadata_location == before
