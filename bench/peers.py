"""Times a peer that is written in Python, in a process of its own.

A peer is a top-level function of any module here. It imports its library, sets up, and returns the
work to time. Its arguments and the work's answer travel as JSON. Work may give a function in the
place of its answer, which is then called off the clock.
"""

import importlib
import json
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from report import Cost, Result, expect

if TYPE_CHECKING:
    from harness import Harness

type Work = Callable[[], object]
type Peer = Callable[..., Work]


def time_peer(
    harness: "Harness", peer: Peer, *arguments: object, runs: int, warmups: int = 1
) -> list[tuple[Any, Cost]]:
    """The answer and the cost of each run after the warm-ups. The memory is the process's peak."""
    order = {
        "path": sys.path,
        "module": peer.__module__,
        "function": peer.__name__,
        "arguments": arguments,
        "runs": warmups + runs,
    }
    rows, whole = harness.bergy.program(sys.executable, __file__, json.dumps(order, default=str))
    return [
        (row["answer"], Cost(row["seconds"], row["cpu_seconds"], whole.peak_bytes))
        for row in rows[warmups:]
    ]


def measure_peer(
    harness: "Harness",
    name: str,
    peer: Peer,
    *arguments: object,
    answer: object,
    runs: int,
    warmups: int = 1,
) -> Result:
    """As `Harness.measure`. Every run must give `answer`."""
    timed = time_peer(harness, peer, *arguments, runs=harness.runs or runs, warmups=warmups)
    for found, _ in timed:
        expect(f"the answer of {name}", found, answer)
    return harness.report.result(name, [cost for _, cost in timed])


def pyiceberg_catalog(warehouse: str) -> Any:  # noqa: ANN401
    """For a peer to call: the harness's catalog."""
    from pyiceberg.catalog.sql import SqlCatalog

    return SqlCatalog(
        "default", uri=f"sqlite:///{warehouse}/catalog.db", warehouse=f"file://{warehouse}"
    )


def serve(order: dict[str, Any]) -> None:
    sys.path[:] = order["path"]
    peer: Peer = getattr(importlib.import_module(order["module"]), order["function"])
    work = peer(*order["arguments"])
    for _ in range(order["runs"]):
        start, cpu_start = time.perf_counter(), time.process_time()
        answer = work()
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        answer = answer() if callable(answer) else answer
        row = {"answer": answer, "seconds": seconds, "cpu_seconds": cpu_seconds}
        print(json.dumps(row, default=str))


if __name__ == "__main__":
    serve(json.loads(sys.argv[1]))
