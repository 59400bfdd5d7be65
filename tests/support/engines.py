"""Fixtures for engines that share one `bergy serve`, and all sign in to it."""

import pytest
from pyiceberg.catalog.rest import RestCatalog

from support.command import Bergy
from support.rows import bag, plain_rows
from support.server import Server, add_principal
from support.spark import Spark, rest_catalog, start_session
from support.trino import start_trino


class Lake:
    """Its `bergy` is a client of the server."""

    def __init__(self, bergy):
        self.bergy = bergy
        self.credential = add_principal(bergy, "engines", "manage catalog")
        self.server = Server(bergy)
        bergy.environment |= {
            "BERGY_CATALOG": "lake",
            "PYICEBERG_CATALOG__LAKE__URI": self.server.url,
            "PYICEBERG_CATALOG__LAKE__CREDENTIAL": self.credential,
        }
        bergy.sql("CREATE NAMESPACE db")

    def read_by_pyiceberg(self, table):
        token = self.server.token(self.credential)
        with RestCatalog("lake", uri=self.server.url, token=token) as catalog:
            return plain_rows(catalog.load_table(table).scan().to_arrow())


@pytest.fixture(scope="session")
def lake(tmp_path_factory):
    with Bergy(tmp_path_factory.mktemp("bergy")) as bergy:
        yield Lake(bergy)


@pytest.fixture(scope="session")
def spark(lake, tmp_path_factory):
    catalog = rest_catalog(lake.server, lake.credential)
    session = start_session(tmp_path_factory.mktemp("spark"), catalog)
    yield Spark(session)
    session.stop()


@pytest.fixture(scope="session")
def trino(lake, tmp_path_factory):
    with start_trino(tmp_path_factory.mktemp("trino"), lake.server, lake.credential) as trino:
        yield trino


@pytest.fixture
def all_see(lake, spark, trino):
    """Asserts that Bergy, Spark, Trino and PyIceberg read these rows in a table."""

    def check(table, expected, pyiceberg=True):
        for engine in (lake.bergy, spark, trino):
            assert bag(engine.sql(f"SELECT * FROM {table}")) == bag(expected), engine
        if pyiceberg:
            assert bag(lake.read_by_pyiceberg(table)) == bag(expected)

    return check
