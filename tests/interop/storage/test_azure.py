from urllib.parse import urlencode, urlsplit

import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog

from support.proxy import Mock, Reply, json_reply
from support.stores import AZURE_ACCOUNT, AZURE_KEY, azure_signature

ONE_ROW = "CREATE TABLE t AS SELECT 1 AS a; FROM t"
HOST = f"{AZURE_ACCOUNT}.dfs.core.windows.net"


@pytest.fixture
def store(azure):
    return azure


def account_sas(rights):
    fields = {
        "sp": rights,
        "ss": "b",
        "srt": "co",
        "se": "2999-01-01T00:00:00Z",
        "sv": "2019-12-12",
    }
    lines = [AZURE_ACCOUNT, rights, "b", "co", "", fields["se"], "", "", fields["sv"], ""]
    return urlencode(fields | {"sig": azure_signature(*lines)})


def test_pyiceberg_and_bergy_write_and_read_one_table(lake, azure):
    # With PyArrow, PyIceberg reads only locations that name no account.
    lake.warehouse = lake.warehouse.replace(f"@{HOST}", "")
    lake.sql("CREATE TABLE t AS SELECT 1::BIGINT AS id")
    properties = azure.properties | {
        "py-io-impl": "pyiceberg.io.pyarrow.PyArrowFileIO",
        "adls.dfs-storage-scheme": "http",
        "adls.dfs-storage-authority": urlsplit(azure.endpoint).netloc,
    }
    with SqlCatalog("default", uri=lake.catalog_uri, **properties) as catalog:
        table = catalog.load_table("default.t")
        table.append(pa.table({"id": [2]}))
        assert sorted(table.scan().to_arrow()["id"].to_pylist()) == [1, 2]
    assert lake.sql("SELECT max(id) AS id FROM t") == [{"id": 2}]


def test_javas_spellings_and_a_connection_string_reach_the_same_table(lake, azure):
    url = f"{azure.endpoint}/{AZURE_ACCOUNT}"
    connection = f"AccountName={AZURE_ACCOUNT};AccountKey={AZURE_KEY};BlobEndpoint={url};"
    lake.sql(ONE_ROW)
    for lake.properties in (
        {
            f"adls.connection-string.{HOST}": url,
            "adls.auth.shared-key.account.name": AZURE_ACCOUNT,
            "adls.auth.shared-key.account.key": AZURE_KEY,
        },
        {"adls.connection-string": connection},
    ):
        assert lake.scan("t") == [{"a": 1}]


def test_a_sas_token_gives_its_rights_and_is_never_shown(lake):
    lake.forget("adls.account-key")
    lake.properties[f"adls.sas-token.{HOST}"] = account_sas("rwdlc")
    assert lake.sql(ONE_ROW)
    lake.properties[f"adls.sas-token.{HOST}"] = "?" + account_sas("rl")
    assert lake.scan("t") == [{"a": 1}]
    error = lake.error("sql", "INSERT INTO t VALUES (2)")
    assert "adls.sas-token" in error
    assert "sig=" not in error


@pytest.mark.parametrize("source", ["secret", "workload", "managed"])
def test_a_token_from_entra_is_sent_as_a_bearer(lake, relay, source):
    """Azurite cannot check one, so both ends are mocks."""
    lake.forget("adls.account-key")
    relay.when(lambda _: True, lambda *_: Reply(404, headers={"x-ms-error-code": "BlobNotFound"}))
    (lake.folder / "token").write_text("federated")
    with Mock(lambda _: json_reply({"access_token": "issued", "expires_in": "3600"})) as issuer:
        lake.properties |= {"adls.tenant-id": "tenant", "adls.client-id": "client"}
        lake.environment |= {
            "AZURE_AUTHORITY_HOST": issuer.uri,
            "AZURE_POD_IDENTITY_AUTHORITY_HOST": issuer.uri,
        }
        file = f"{lake.warehouse}/v1.metadata.json"
        assert "found no Azure credentials" in lake.error("scan", file)
        lake.environment |= {"AZURE_TOKEN_CREDENTIALS": "prod"} | {
            "secret": {"AZURE_CLIENT_SECRET": "known"},
            "workload": {"AZURE_FEDERATED_TOKEN_FILE": "token"},
            "managed": {},
        }[source]
        assert "BlobNotFound" in lake.error("scan", file)
        (request,) = issuer.requests
    proof = (
        request.form.get("client_secret")
        or request.form.get("client_assertion")
        or request.headers["metadata"]
    )
    assert proof == {"secret": "known", "workload": "federated", "managed": "true"}[source]
    assert [request.headers["authorization"] for request in relay.requests] == ["Bearer issued"]


def test_a_location_cannot_send_a_token_to_a_host_of_its_choice(lake, relay):
    # Were the guard to fail, the request would get no further than the relay.
    lake.properties = {"adls.token": "secret", "adls.proxy-uri": relay.uri}
    assert "not a host of Azure Storage" in lake.error("scan", "abfss://lake@127.0.0.1/t")


def test_a_location_cannot_leave_its_container(lake, relay):
    assert "'..'" in lake.error("scan", f"{lake.warehouse}/../../other/v1.metadata.json")
    assert relay.requests == []
