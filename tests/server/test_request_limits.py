"""Requests beyond each limit of docs/limits.md, under a cap on memory and time."""

import json

import pytest

from support.caps import cap
from support.server import SCHEMA, table_path


@pytest.fixture
def refusal(server):
    """From a path and a body to the message of a 400. Afterwards db.t must be as it was."""
    cap(server.process)
    before = server.create_table("t")
    yield lambda path, body: server.call("POST", path, body, status=400)["error"]["message"]
    assert server.metadata("t") == before


def snapshot(number, parent):
    added = {
        "snapshot-id": number,
        "parent-snapshot-id": parent,
        "sequence-number": number,
        "timestamp-ms": 1,
        "manifest-list": "/list.avro",
        "summary": {"operation": "append"},
    }
    return {"action": "add-snapshot", "snapshot": added}


def test_names_must_fit_in_a_url(server, refusal):
    assert "100 levels" in refusal("/v1/namespaces", {"namespace": ["a"] * 1_000_000})
    assert "4096 bytes" in refusal("/v1/namespaces", {"namespace": ["a" * 3000] * 2})
    assert "4096 bytes" in refusal("/v1/namespaces/db/tables", {"name": "a" * 4097})
    assert server.refusal("GET", "/v1/namespaces/" + "a%1F" * 10_000 + "a")[0] == 400
    longest = "é" * 2048
    server.create_table(longest)
    server.call("DELETE", table_path(longest), status=204)


def test_a_definition_is_limited(refusal):
    def create(**body):
        return refusal("/v1/namespaces/db/tables", {"name": "u", "schema": SCHEMA} | body)

    def struct(count):
        field = {"type": "int", "required": False}
        fields = [field | {"id": number + 2, "name": f"{number}"} for number in range(count)]
        return {"type": "struct", "fields": fields}

    assert "100000 columns" in create(schema=struct(100_001))
    parent = {"id": 1, "name": "a" * 3_000_000, "type": struct(50_000), "required": False}
    assert "4096 bytes" in create(schema={"type": "struct", "fields": [parent]})
    term = {"name": "p", "source-id": 1, "transform": "identity"}
    assert "1000 fields" in create(**{"partition-spec": {"fields": [term] * 100_000}})
    assert "1000 fields" in create(**{"write-order": {"order-id": 1, "fields": [term] * 100_000}})


def test_a_commit_cannot_close_a_cycle_or_have_too_many_updates(server, refusal):
    def commit(*updates):
        return refusal(table_path("t"), {"requirements": [], "updates": updates})

    assert "its own ancestor" in commit(snapshot(1, 1))
    assert "its own ancestor" in commit(snapshot(1, 3), snapshot(2, 1), snapshot(3, 2))
    assert "20000 updates" in commit(*[snapshot(number, None) for number in range(1, 20_002)])
    server.create_table("old")
    removals = [{"action": "remove-snapshots", "snapshot-ids": [n]} for n in range(30_000)]
    assert server.commit("old", *removals).status_code == 200


def test_a_scan_is_limited_in_depth_and_a_long_name_is_not_searched_for(refusal):
    deep = json.loads('{"type":"not","child":' * 600 + "true" + "}" * 600)
    assert "500 deep" in refusal(table_path("t") + "/plan", {"filter": deep})
    assert "no column" in refusal(table_path("t") + "/plan", {"select": ["a" * 7_000_000]})
