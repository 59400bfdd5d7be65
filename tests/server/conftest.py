import pytest
from pyiceberg.catalog.rest import RestCatalog

from support.server import Server


@pytest.fixture
def server(bergy):
    """With the namespace `db`."""
    server = Server(bergy)
    server.create_namespace("db")
    return server


@pytest.fixture
def start_server(bergy):
    """From a warehouse folder to the URI of a new server for it."""
    return lambda folder: Server(bergy, "--warehouse", folder).url


@pytest.fixture
def catalog(server):
    """PyIceberg, through the server."""
    with RestCatalog("bergy", uri=server.url) as catalog:
        yield catalog
