"""Child processes that listen on loopback, and end when their owner does."""

import contextlib
import http.client
import os
import signal
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

HOST = "127.0.0.1"
START_SECONDS = 180
STOP_SECONDS = 20


class PlaygroundError(Exception):
    """Says what went wrong, in words for the user."""


def claim_port(wanted: int) -> int:
    """`wanted` if it is free, or any free port for 0."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, wanted))
        except (OSError, OverflowError) as error:
            raise PlaygroundError(f"cannot use port {wanted}: {error}. Choose another.") from None
        return int(probe.getsockname()[1])


def answers(port: int, path: str) -> bool:
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=5)) as connection:
        try:
            connection.request("GET", path)
            return connection.getresponse().status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False


class Services:
    """Each runs in `folder` and logs to a file in `logs`. They stop in reverse order."""

    def __init__(self, folder: Path, logs: Path, environment: Mapping[str, str]) -> None:
        self.folder = folder
        self.logs = logs
        self.environment = environment
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self.processes.values()):
            process.terminate()
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def start(self, name: str, command: Sequence[str], port: int, health_path: str) -> None:
        """Returns when `health_path` answers."""
        print(f"Starting {name}", flush=True)
        with self.log_of(name).open("wb") as log:
            # In a session of its own, so that the terminal's Ctrl-C reaches only its owner.
            self.processes[name] = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        deadline = time.monotonic() + START_SECONDS
        while not answers(port, health_path):
            self.check()
            if time.monotonic() > deadline:
                raise PlaygroundError(f"{name} does not answer. See {self.log_of(name)}")
            time.sleep(0.1)

    def check(self) -> None:
        for name, process in self.processes.items():
            if process.poll() is not None:
                raise PlaygroundError(f"{name} has ended. See {self.log_of(name)}")

    def log_of(self, name: str) -> Path:
        return self.logs / f"{name.lower()}.log"
