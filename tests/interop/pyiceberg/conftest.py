import pytest
from pyiceberg.catalog.sql import SqlCatalog


@pytest.fixture
def catalog(bergy):
    """PyIceberg on the catalog that Bergy made, which has the namespace `db`."""
    bergy.sql("CREATE NAMESPACE db")
    uri = f"sqlite:///{bergy.warehouse}/catalog.db"
    with SqlCatalog("default", uri=uri, warehouse=bergy.warehouse.as_uri()) as catalog:
        yield catalog
