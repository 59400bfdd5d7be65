"""PyIceberg as the client, with the command reading the same catalog."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from pyiceberg import exceptions
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table.sorting import SortField, SortOrder
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import LongType, NestedField, StringType

from support.command import local_path

SCHEMA = Schema(NestedField(10, "id", LongType()), NestedField(20, "region", StringType()))
BY_REGION = PartitionSpec(PartitionField(20, 1007, IdentityTransform(), "region"))


def rows(*ids, region="eu"):
    return pa.table({"id": pa.array(ids, pa.int64()), "region": [region] * len(ids)})


def ids(scan):
    return sorted(scan.to_arrow()["id"].to_pylist())


def test_namespaces_are_made_listed_changed_and_dropped(catalog):
    catalog.create_namespace(("db", "inner"), {"a": "1", "b": "2"})
    with pytest.raises(exceptions.NamespaceAlreadyExistsError):
        catalog.create_namespace("db.inner")
    assert catalog.list_namespaces() == [("db",)]
    assert catalog.list_namespaces("db") == [("db", "inner")]

    change = catalog.update_namespace_properties("db.inner", {"a", "z"}, {"c": "3"})
    assert (change.removed, change.missing, change.updated) == (["a"], ["z"], ["c"])
    properties = catalog.load_namespace_properties("db.inner")
    assert properties.pop("location").endswith("/warehouse/db/inner")
    assert properties == {"b": "2", "c": "3"}

    with pytest.raises(exceptions.NamespaceNotEmptyError):
        catalog.drop_namespace("db")
    catalog.drop_namespace("db.inner")
    assert not catalog.namespace_exists("db.inner")


def test_a_table_is_written_evolved_and_renamed(catalog, bergy):
    order = SortOrder(SortField(10, IdentityTransform()))
    table = catalog.create_table("db.t", SCHEMA, partition_spec=BY_REGION, sort_order=order)
    table.append(rows(1, 2))
    table.append(rows(3, region="us"))
    table.delete("id = 2")
    with table.update_schema() as change:
        change.rename_column("region", "area")
    table.manage_snapshots().create_tag(table.snapshots()[0].snapshot_id, "first").commit()
    catalog.rename_table("db.t", "db.u")

    assert not catalog.table_exists("db.t")
    assert catalog.list_tables("db") == [("db", "u")]
    assert ids(catalog.load_table("db.u").scan()) == [1, 3]
    assert bergy.scan("db.u", where="area = 'us'") == [{"id": 3, "area": "us"}]
    assert len(bergy.scan("db.u", as_of="first")) == 2


def test_a_staged_table_appears_with_its_rows_or_not_at_all(catalog):
    first = catalog.create_table_transaction("db.t", SCHEMA)
    second = catalog.create_table_transaction("db.t", SCHEMA)
    first.append(rows(1))
    second.append(rows(2))
    assert not catalog.table_exists("db.t")

    first.commit_transaction()
    with pytest.raises(exceptions.CommitFailedException, match="already exists"):
        second.commit_transaction()
    assert ids(catalog.load_table("db.t").scan()) == [1]


def test_an_unregistered_table_can_be_registered_again(catalog, server):
    catalog.create_table("db.t", SCHEMA).append(rows(1))
    last = server.call("POST", "/v1/namespaces/db/tables/t/unregister")
    assert not catalog.table_exists("db.t")
    assert ids(catalog.register_table("db.u", last["metadata-location"]).scan()) == [1]

    older = {"name": "u", "metadata-location": last["metadata"]["metadata-log"][0]["metadata-file"]}
    server.call("POST", "/v1/namespaces/db/register", older, status=409)
    server.call("POST", "/v1/namespaces/db/register", older | {"overwrite": True})
    assert ids(catalog.load_table("db.u").scan()) == []


def test_a_drop_deletes_files_only_when_it_purges(catalog, server, bergy):
    bergy.sql("""
        CREATE TABLE db.t (id BIGINT) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
        INSERT INTO db.t VALUES (1), (2);
        DELETE FROM db.t WHERE id = 1""")
    table = catalog.load_table("db.t")
    folder = local_path(table.location())
    (folder / "stats.puffin").touch()
    statistics = {
        "snapshot-id": table.current_snapshot().snapshot_id,
        "statistics-path": f"{table.location()}/stats.puffin",
        "file-size-in-bytes": 0,
        "file-footer-size-in-bytes": 0,
        "blob-metadata": [],
    }
    last = server.commit("t", {"action": "set-statistics", "statistics": statistics}).json()
    assert table.inspect.delete_files().num_rows == 1

    def files():
        return {path for path in folder.rglob("*") if path.is_file()}

    before = files()
    server.call("DELETE", "/v1/namespaces/db/tables/t", status=204)
    assert files() == before
    catalog.register_table("db.t", last["metadata-location"])
    catalog.purge_table("db.t")
    assert files() == set()


@pytest.mark.parametrize("rebases", [False, True])
def test_of_parallel_appends_from_one_base_every_success_is_kept(catalog, server, rebases):
    catalog.create_table("db.t", SCHEMA, properties={"bergy.rebase-appends": str(rebases)})
    pending = []
    for number in range(20):
        pending.append(RestCatalog("writer", uri=server.url).load_table("db.t").transaction())
        pending[-1].append(rows(number))

    def succeeds(transaction):
        try:
            transaction.commit_transaction()
        except exceptions.CommitFailedException:
            return False
        return True

    with ThreadPoolExecutor(20) as pool:
        made = [number for number, ok in enumerate(pool.map(succeeds, pending)) if ok]

    table = catalog.load_table("db.t")
    assert len(made) == (20 if rebases else 1)
    assert ids(table.scan()) == made
    assert len(table.history()) == len(made)
    assert table.current_snapshot().summary["total-records"] == str(len(made))


def test_scans_are_planned_on_the_server(server, bergy):
    bergy.sql("""
        CREATE TABLE db.t (id BIGINT, region STRING) PARTITIONED BY (region)
          TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
        INSERT INTO db.t VALUES (1, 'eu'), (2, 'eu'), (3, 'us');
        DELETE FROM db.t WHERE id = 1""")
    remote = RestCatalog("bergy", uri=server.url, **{"rest-scan-planning-enabled": "true"})
    table = remote.load_table("db.t")

    assert ids(table.scan()) == [2, 3]
    assert len(list(table.scan("region = 'us'").plan_files())) == 1
    assert server.metric('bergy_requests_total{operation="planTableScan",status="200"}') == 2
