"""Bergy's REST client against Java's reference server."""

import pytest

from support import rest_client
from support.reference_server import reference_servers


@pytest.fixture(scope="module")
def start_server():
    with reference_servers() as start:
        yield start


def test_the_catalog_contract_holds(start_server):
    left_out = [
        # Java's JdbcCatalog puts a name into a location as it stands, `..` and all.
        "OddNamesStayInsideTheWarehouse",
        # It looks for a namespace with LIKE, which in SQLite ignores case.
        "NamespacesDifferByCase",
    ]
    rest_client.run_catalog_contract(start_server, left_out)


class TestClient(rest_client.ClientCases):
    pass


class TestWithoutExtensions(rest_client.ForeignCases):
    pass
