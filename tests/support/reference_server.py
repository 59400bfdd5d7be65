"""Java's reference REST server. It needs the peers of the `rck` suite."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.command import ROOT


@contextmanager
def reference_servers():
    """Gives a function from a warehouse folder to the URI of a new server. They share one JVM."""
    java = Path(os.environ["BERGY_RCK_ENV"], "lib/jvm/bin/java")
    jars = Path(os.environ["BERGY_RCK_JARS"], "*")
    command = [java, "-cp", jars, ROOT / "tests/interop/rck/ReferenceServer.java"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes) as process:

        def start(folder):
            print(folder, file=process.stdin, flush=True)
            uri = process.stdout.readline().strip()
            assert uri.startswith("http://127.0.0.1:"), "Java's server did not start"
            return uri

        yield start
