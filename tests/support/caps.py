"""Caps on the memory and the processor time of `bergy`, for input that it must refuse cheaply."""

import os
import resource

from support.command import PATIENCE_SECONDS

MEMORY_BYTES = 1536 << 20
PROCESSOR_SECONDS = 30


def cap(process):
    # Sanitizers reserve terabytes, and are many times slower.
    if os.environ.get("BERGY_PRESET", "release") != "release":
        return
    resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.prlimit(process.pid, resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))


def run_capped(bergy, statements, code=1):
    """Standard error, or with code 0 standard output. The caps hold before any SQL is read."""
    process = bergy.start("sql", "--threads=2", "--format=jsonl")
    cap(process)
    output, errors = process.communicate(statements, timeout=PATIENCE_SECONDS)
    assert process.returncode == code, errors[-2000:]
    return errors if code else output
