import uuid

import pytest

from support.command import Bergy
from support.minio import start_minio
from support.stores import Relay, s3_store, start_azurite, start_gcs, start_hdfs


class Lake(Bergy):
    """The command, with its catalog in a local file and its warehouse in a store."""

    def __init__(self, folder, store):
        super().__init__(folder)
        self.name = uuid.uuid4().hex
        self.warehouse = f"{store.root}/{self.name}"
        self.catalog_uri = f"sqlite:///{folder}/catalog.db"
        self.properties = store.properties | {f"{store.prefix}.retry.min-wait-ms": "1"}

    def start(self, *arguments, **options):
        settings = ["--catalog", self.catalog_uri, "--warehouse", self.warehouse]
        for key, value in self.properties.items():
            settings += ["-P", f"{key}={value}"]
        return super().start(*arguments, *settings, **options)

    def forget(self, *keys):
        for key in keys:
            del self.properties[key]


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with start_minio(tmp_path_factory.mktemp("minio")) as minio:
        yield minio


@pytest.fixture(scope="session")
def s3(minio):
    return s3_store(minio)


@pytest.fixture(scope="session")
def azure(tmp_path_factory):
    with start_azurite(tmp_path_factory.mktemp("azurite")) as store:
        yield store


@pytest.fixture(scope="session")
def gcs(tmp_path_factory):
    with start_gcs(tmp_path_factory.mktemp("gcs")) as store:
        yield store


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    with start_hdfs(tmp_path_factory.mktemp("hdfs")) as store:
        yield store


@pytest.fixture(params=["s3", "gcs", "azure", "hdfs"])
def store(request):
    """Each in turn. A module about one store overrides it."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def lake(tmp_path, store):
    with Lake(tmp_path, store) as command:
        yield command


@pytest.fixture
def relay(lake, store):
    """Stands between `lake` and its store."""
    with Relay(store.endpoint) as relay:
        lake.properties |= store.properties_at(relay.uri).items() - store.properties.items()
        yield relay
