"""Connections, limits, TLS, logs and the process."""

import signal
import socket
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing

import pytest

from support.command import PATIENCE_SECONDS
from support.server import Server, table_path

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
LAST = HEALTH[:-2] + b"Connection: close\r\n\r\n"
POST = b"POST /v1/namespaces HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
BODY = b'{"namespace":["x"]}'
WAITING_POST = POST + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n" % len(BODY)


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), PATIENCE_SECONDS)


def rest_of(connection):
    with connection.makefile("rb") as stream:
        return stream.read()


def exchange(server, request):
    with connect(server) as connection:
        connection.sendall(request)
        return rest_of(connection)


def test_requests_may_be_pipelined_and_chunked(server):
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (BODY[:5], BODY[5:], b""))
    replies = exchange(
        server, HEALTH + POST + b"Transfer-Encoding: chunked\r\n\r\n" + chunks + LAST
    )
    assert replies.count(b"HTTP/1.1 200 OK") == 3


@pytest.mark.parametrize(
    ("request_bytes", "status"),
    [
        (POST + b"Content-Length: 9000000\r\n\r\n", 413),
        (POST + b"Transfer-Encoding: chunked\r\n\r\n900000\r\n", 413),
        (POST + b"X: " + b"x" * 70_000 + b"\r\n\r\n", 431),
        (POST + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\n", 400),
        (POST + b"Content-Encoding: gzip\r\nConnection: close\r\n\r\n", 415),
        (b"\x16\x03\x01 hello\r\n\r\n", 400),
    ],
    ids=["long body", "long chunk", "long header", "two lengths", "compressed", "not HTTP"],
)
def test_what_is_malformed_or_too_large_is_refused_before_its_body(server, request_bytes, status):
    reply = exchange(server, request_bytes)
    assert reply.startswith(b"HTTP/1.1 %d " % status)
    assert b'"code":%d' % status in reply
    server.call("GET", "/healthz")


def test_a_large_body_within_the_limit_is_taken(server):
    server.create_table("t", {"large": "x" * 5_000_000})
    loaded = server.call("GET", table_path("t"), headers={"Accept-Encoding": "identity"})
    assert len(loaded["metadata"]["properties"]["large"]) == 5_000_000


def test_connections_are_held_up_to_the_limit(bergy):
    server = Server(bergy, "--max-connections", 500)
    with ExitStack() as stack:
        held = [stack.enter_context(connect(server)) for _ in range(500)]
        refusal = exchange(server, HEALTH)
        assert refusal.startswith(b"HTTP/1.1 503 ")
        assert b"Retry-After" in refusal
        for connection in held:
            connection.sendall(LAST)
            assert rest_of(connection).startswith(b"HTTP/1.1 200 ")


def test_a_request_over_the_limit_is_refused_while_others_wait(bergy):
    server = Server(bergy, "--max-requests", 2)
    server.create_namespace("db")
    with (
        ThreadPoolExecutor(3) as pool,
        closing(sqlite3.connect(bergy.warehouse / "catalog.db")) as rival,
    ):
        rival.execute("BEGIN EXCLUSIVE")
        outcomes = as_completed(pool.submit(server.send, "GET", "/v1/namespaces") for _ in range(3))
        assert next(outcomes).result().status_code == 503
        rival.rollback()
        assert [outcome.result().status_code for outcome in outcomes] == [200, 200]


def test_stalled_and_idle_connections_are_closed(bergy):
    server = Server(bergy, "--request-timeout", "1s", "--idle-timeout", "1s")
    with connect(server) as idle:
        assert exchange(server, HEALTH[:20]) == b""
        assert rest_of(idle) == b""


def test_a_stop_finishes_the_requests_that_have_begun(server, bergy):
    with connect(server) as idle, connect(server) as busy:
        busy.sendall(WAITING_POST)
        assert busy.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        server.process.send_signal(signal.SIGTERM)
        assert rest_of(idle) == b""
        busy.sendall(BODY)
        assert rest_of(busy).startswith(b"HTTP/1.1 200 ")
    assert server.process.wait(PATIENCE_SECONDS) == 0
    assert "x" in [next(iter(row.values())) for row in bergy.sql("SHOW NAMESPACES")]


def test_the_log_is_json_and_holds_no_query_or_header(server):
    server.send("GET", table_path("no") + "?token=hush", headers={"Authorization": "Bearer hush"})
    assert server.metric('bergy_requests_total{operation="loadTable",status="404"}') == 1
    events = server.stop()
    requests = [(one["operation"], one["status"]) for one in events if one["event"] == "request"]
    assert requests == [("createNamespace", 200), ("loadTable", 404)]
    assert events[-1]["event"] == "stopped"
    assert "hush" not in str(events)


def test_tls_is_served_with_the_given_certificate(bergy):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bergy "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(command.split(), cwd=bergy.folder, check=True, capture_output=True)
    server = Server(bergy, "--tls-cert", "cert.pem", "--tls-key", "key.pem")
    server.session.verify = str(bergy.folder / "cert.pem")
    server.session.headers["Accept-Encoding"] = "identity"

    assert server.url.startswith("https:")
    assert not exchange(server, HEALTH).startswith(b"HTTP")
    server.create_namespace("db")
    assert len(server.create_table("t", {"large": "x" * 300_000})["properties"]["large"]) == 300_000
    server.stop()
    assert "key" in bergy.error("serve", "--tls-cert", "cert.pem", "--tls-key", "cert.pem", code=2)


def test_a_server_that_cannot_start_says_why(server, bergy):
    assert "in use" in bergy.error("serve", "--port", server.port)
    assert "--port" in bergy.error("serve", "--port", 70_000, code=2)
    assert "both" in bergy.error("serve", "--tls-cert", "cert.pem", code=2)


def test_the_servers_state_is_apart_from_the_catalog_and_versioned(server, bergy):
    with closing(sqlite3.connect(bergy.warehouse / "catalog.db")) as catalog:
        tables = catalog.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
    assert sorted(tables) == [("iceberg_namespace_properties",), ("iceberg_tables",)]
    assert (bergy.warehouse / "server.db").stat().st_mode & 0o077 == 0

    with closing(sqlite3.connect(bergy.warehouse / "server.db")) as state, state:
        state.execute("UPDATE bergy_versions SET version = 99")
    assert "newer Bergy" in bergy.error("serve", "--port", 0)
