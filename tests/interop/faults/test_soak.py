import itertools
import re
import socket
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.ledger import Ledger
from support.server import Server, table_path

CONSOLE = "/v1/bergy/console/namespaces/db/tables"


def usage(server):
    """Resident megabytes, and open descriptors."""
    process = Path(f"/proc/{server.process.pid}")
    kilobytes = re.search(r"RssAnon:\s+(\d+)", (process / "status").read_text())[1]
    return int(kilobytes) / 1024, len(list((process / "fd").iterdir()))


def read(server, _):
    for table in "abc":
        server.metadata(table)
        # Expiry may take the files of a version that is being read.
        for response in [
            server.send("POST", f"{table_path(table)}/plan", {}),
            *(server.send("GET", f"{CONSOLE}/{table}/{page}") for page in ("health", "rows")),
        ]:
            assert response.status_code in (200, 404), response.text


def come_and_go(server, number):
    server.create_table(f"t{number}")
    server.commit(f"t{number}", {"action": "set-properties", "updates": {"k": "v" * 10_000}})
    server.metadata(f"t{number}")
    server.call("DELETE", f"{table_path(f't{number}')}?purgeRequested=true", status=204)


def misbehave(server, number):
    assert server.send("GET", f"/no/such/{number}").status_code == 404
    assert server.send("POST", table_path("a"), data=b'{"updates":[').status_code == 400
    for half in (
        b"",
        b"GET /v1/con",
        b"POST /v1/namespaces HTTP/1.1\r\nContent-Length: 9\r\n\r\n{",
    ):
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(half)


def test_ten_minutes_of_mixed_load_leave_memory_and_descriptors_flat(bergy, scaled):
    ledger = Ledger(bergy)
    # A small cache is soon full, so that what grows after that is a leak.
    server = Server(bergy, "--maintain", "--maintain-every=5s", "--cache=4MB")
    deadline = time.monotonic() + scaled(600)

    def write(*_):
        ledger.start("--catalog", server.url, steps=20)
        ledger.settle()

    def repeat(work):
        client = server.on_own_connection()
        for number in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()):
            work(client, number)
            time.sleep(0.05)

    samples = []
    with ThreadPoolExecutor(4) as pool:
        loads = [pool.submit(repeat, work) for work in (write, read, come_and_go, misbehave)]
        while time.monotonic() < deadline:
            samples.append(usage(server))
            time.sleep(0.25)
        for load in loads:
            load.result()

    quarter = len(samples) // 4
    early, late = (
        [statistics.median(column) for column in zip(*part, strict=True)]
        for part in (samples[quarter : 2 * quarter], samples[-quarter:])
    )
    print(f"{ledger.commits} commits; megabytes and descriptors went from {early} to {late}")
    assert late[0] <= early[0] * 1.1 + 4
    assert late[1] <= early[1] + 4
    assert ledger.commits > scaled(600)
    assert not [event for event in server.stop() if event.get("status") == 500]
