"""A test service as a child process on loopback."""

import contextlib
import socket
import subprocess
import time

from support.command import PATIENCE_SECONDS


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def accepts_connections(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(command, folder, is_ready, environment=None):
    """Runs `command` in `folder`, from when `is_ready()` until the block ends."""
    log = folder / "service.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
        ) as process,
    ):
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not is_ready():
                alive = process.poll() is None and time.monotonic() < deadline
                assert alive, f"{command[0]} did not start:\n{log.read_text()[-4000:]}"
                time.sleep(0.05)
            yield process
        finally:
            process.kill()
