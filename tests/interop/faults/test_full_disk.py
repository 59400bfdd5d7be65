import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from support.ledger import FAILED, Ledger
from support.server import Server

PAGE = 4096


@pytest.fixture
def disk(bergy):
    """Puts the warehouse on a file system of 32 MB, which only the command's processes have."""
    bergy.warehouse.mkdir()
    script = 'mount -t tmpfs -o size=32m none "$0" && echo mounted && cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, bergy.warehouse]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline(), "this needs unprivileged user namespaces"
        bergy.launcher = ["nsenter", f"-t{holder.pid}", "-U", "-m", "--preserve-credentials"]
        bergy.environment["BERGY_WAREHOUSE"] = str(bergy.warehouse)
        yield Path(f"/proc/{holder.pid}/root{bergy.warehouse}")


@contextlib.contextmanager
def nearly_full(disk, free_pages):
    with (disk / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, (os.statvfs(disk).f_bavail - free_pages) * PAGE)
    yield
    (disk / "filler").unlink()


@pytest.mark.parametrize("is_served", [False, True], ids=["embedded", "served"])
def test_a_full_disk_fails_a_commit_whole_and_says_why(bergy, disk, scaled, is_served):
    ledger = Ledger(bergy)
    options = ["--catalog", Server(bergy).url, "-Prest.client.max-retries=0"] if is_served else []
    for _ in range(scaled(50)):
        with nearly_full(disk, ledger.chance.randrange(60)):
            ledger.start(*options, steps=20)
            ledger.settle()
        for writer in ledger.writers:
            if writer.code == FAILED:
                assert any(word in writer.errors for word in ("No space", "full")), writer.errors
    assert ledger.codes.count(FAILED) >= scaled(50) / 2
    assert ledger.commits > 0
    ledger.assert_work_goes_on()
