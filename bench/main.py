"""Times Bergy and its peers on the same data. See docs/performance.md."""

import argparse
import os
import sys
from pathlib import Path

import aggregates
import compact
import deletes
import growth
import history
import load
import lookup
import plan
import s3
import scan
import serve
import startup
import tpch
import upsert
from engines import CORES
from harness import Harness
from report import BenchError

BENCHMARKS = {
    "plan": plan.run,
    "appends": history.run_appends,
    "open": history.run_open,
    "ls": startup.run,
    "scan": scan.run,
    "lookup": lookup.run,
    "tpch": tpch.run,
    "aggregates": aggregates.run,
    "load": load.run,
    "deletes": deletes.run,
    "upsert": upsert.run,
    "compact": compact.run,
    "serve": serve.run,
    "s3": s3.run,
    "growth": growth.run,
}
SMALLEST_SCALE = 0.01


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", choices=BENCHMARKS, help="by default, all")
    parser.add_argument("--no-peers", action="store_true", help="time only Bergy")
    parser.add_argument(
        "--scale", type=float, default=1, help="of the data; targets are judged only at 1"
    )
    parser.add_argument("--runs", type=int, help="timed runs of each case")
    arguments = parser.parse_args()
    if not SMALLEST_SCALE <= arguments.scale <= 100:
        parser.error(f"--scale must be from {SMALLEST_SCALE} to 100")
    if arguments.runs is not None and arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def main() -> str | None:
    arguments = parse_arguments()
    cache = Path(os.environ["BERGY_CACHE"]).resolve() / "bench"
    print(f"{CORES} cores, load average {os.getloadavg()[0]:.1f}; medians of wall time")
    try:
        with Harness(cache, arguments.scale, arguments.runs, not arguments.no_peers) as harness:
            for name in arguments.names or BENCHMARKS:
                BENCHMARKS[name](harness)
    except BenchError as error:
        return f"./dev bench: {error}"
    return "\n".join(f"missed: {target}" for target in harness.report.missed) or None


if __name__ == "__main__":
    sys.exit(main())
