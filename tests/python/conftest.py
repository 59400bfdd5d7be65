import os
from datetime import datetime

import duckdb
import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog

import bergy
from support.command import Bergy


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """The user's own catalogs stay out of reach."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in list(os.environ):
        if name.startswith(("PYICEBERG_", "BERGY_CATALOG", "BERGY_WAREHOUSE")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def offline_duckdb():
    """A new default connection, which downloads no extension."""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        duckdb.set_default_connection(connection)
        yield


@pytest.fixture
def catalog():
    return bergy.connect("warehouse")


@pytest.fixture
def rival():
    """Another connection to the same catalog."""
    return bergy.connect("warehouse")


@pytest.fixture
def command(tmp_path):
    with Bergy(tmp_path) as command:
        yield command


@pytest.fixture
def pyiceberg(tmp_path):
    warehouse = tmp_path / "warehouse"
    warehouse.mkdir(exist_ok=True)
    uri = f"sqlite:///{warehouse}/catalog.db"
    with SqlCatalog("default", uri=uri, warehouse=warehouse.as_uri()) as catalog:
        yield catalog


@pytest.fixture
def orders(catalog):
    """Six rows, two for each of three days, and so in three files."""
    rows = pa.table(
        {
            "id": range(1, 7),
            "ordered_at": [datetime(2026, 9, day, hour) for day in (1, 2, 3) for hour in (8, 20)],
            "customer": ["Ada", "Bo", "Cy", "Ada", None, "O'Neil"],
            "total": [10.0, 20.0, 30.0, 40.0, 50.0, 60.0],
        }
    )
    return catalog.create_table("sales.orders", rows=rows, partition_by="day(ordered_at)")
