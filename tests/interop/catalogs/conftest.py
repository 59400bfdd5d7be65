import contextlib
import os
from pathlib import Path

import pytest

from support import catalog_services
from support.command import Bergy
from support.spark import TINY_TABLES, Spark, start_session
from support.tcp_relay import TcpRelay


@pytest.fixture(scope="session")
def service_of(tmp_path_factory):
    """From a kind of catalog to its service, which starts on first use."""
    services = {}
    with contextlib.ExitStack() as stack:

        def find(kind):
            if kind not in services:
                start = getattr(catalog_services, f"start_{kind}")
                services[kind] = stack.enter_context(start(tmp_path_factory.mktemp(kind)))
            return services[kind]

        yield find


@pytest.fixture
def service(service_of, kind):
    return service_of(kind)


@pytest.fixture
def new_catalog(service, tmp_path):
    """Bergy's properties and Java's."""
    shared = {"warehouse": (tmp_path / "warehouse").as_uri()}
    return [properties | shared for properties in service.new_catalog()]


@pytest.fixture
def bergy(tmp_path, new_catalog):
    """On an empty catalog of the test's `kind`, but for the namespace `db`."""
    with Bergy(tmp_path) as client:
        client.configure(new_catalog[0])
        client.sql("CREATE NAMESPACE db")
        yield client


@pytest.fixture
def relayed(tmp_path, bergy, service):
    """Another client of that catalog, which reaches it through its `relay`."""
    (tmp_path / "relayed").mkdir()
    with Bergy(tmp_path / "relayed") as client, TcpRelay(service.port) as client.relay:
        old, new = f":{service.port}", f":{client.relay.port}"
        properties = {key: value.replace(old, new) for key, value in bergy.properties.items()}
        client.configure(properties | {"jdbc.sslmode": "disable"})
        yield client


@pytest.fixture(scope="session")
def session(tmp_path_factory, service_of):
    """Its `spark_catalog` is the Hive Metastore."""
    folder = tmp_path_factory.mktemp("spark")
    os.environ |= dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "test")
    os.environ |= {"AWS_REGION": "us-east-1", "HADOOP_USER_NAME": "bergy"}
    jars = [*Path(os.environ["BERGY_STORAGE_JARS"]).glob("iceberg-aws-bundle*")]
    jars += Path(os.environ["BERGY_CATALOGS_JARS"]).glob("[mp]*.jar")
    hive = {
        "spark.sql.catalogImplementation": "hive",
        "spark.hadoop.hive.metastore.uris": f"thrift://127.0.0.1:{service_of('hive').port}",
        "spark.hadoop.hive.exec.scratchdir": folder / "hive",
    }
    unused = {"type": "hadoop", "warehouse": folder / "unused"}
    session = start_session(folder, unused, jars, tuning=TINY_TABLES | hive)
    yield session
    session.stop()


@pytest.fixture
def spark_on(session):
    """From Java's properties to a Spark whose current catalog is that one, under the same name."""

    def make(properties):
        own = session.newSession()
        own.conf.set("spark.sql.catalog.default.cache-enabled", "false")
        for key, value in properties.items():
            own.conf.set(f"spark.sql.catalog.default.{key}", value)
        return Spark(own)

    return make


@pytest.fixture
def spark(spark_on, bergy, new_catalog):
    return spark_on(new_catalog[1])
