"""Requests to the console's routes."""

import time
from urllib.parse import quote

from support.command import PATIENCE_SECONDS

API = "/v1/bergy/console"


def route(rest="", table="t", namespace="db"):
    return f"{API}/namespaces/{quote(namespace, safe='')}/tables/{quote(table, safe='')}{rest}"


def get(server, rest="", table="t", **query):
    return server.call("GET", route(rest, table), params=query)


def finished_runs(server, table="t"):
    """Waits until there is one, and none is running."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        runs = get(server, "/maintenance/runs", table)["items"]
        if runs and all(run["status"] != "running" for run in runs):
            return runs
        assert time.monotonic() < deadline
        time.sleep(0.05)
