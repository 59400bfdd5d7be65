"""The `bergy` command as a user runs it."""

import json
import os
import subprocess
from pathlib import Path
from urllib.parse import urlparse

from support.dialect import Dialect

ROOT = Path(__file__).resolve().parents[2]
# Only a hang takes this long.
PATIENCE_SECONDS = 120
# Not LSAN_OPTIONS, which turns leak checks off for Python itself.
SANITIZER_OPTIONS = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS", "ARROW_DEFAULT_MEMORY_POOL")


def local_path(location):
    return Path(urlparse(location).path)


class Bergy(Dialect):
    def __init__(self, folder):
        self.folder = folder
        self.warehouse = folder / "warehouse"
        # The user's own catalogs stay out of reach.
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder)} | {
            name: os.environ[name] for name in SANITIZER_OPTIONS if name in os.environ
        }
        # So do the clouds' metadata services.
        self.environment |= {
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_GCE_CHECK": "true",
            "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
        }
        self.processes = []
        # What runs the command, if it is not run directly.
        self.launcher = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            with process:
                process.kill()
        self.processes.clear()

    def configure(self, properties):
        """Makes these the properties of its default catalog."""
        self.properties = properties
        (self.folder / ".bergy.yaml").write_text(json.dumps({"catalog": {"default": properties}}))

    def start(self, *arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [*self.launcher, "bergy", *map(str, arguments)],
            **{"cwd": self.folder, "env": self.environment, "encoding": "utf-8"} | pipes | options,
        )
        self.processes.append(process)
        return process

    def run(self, *arguments, stdin=b"", code=0):
        """Returns standard output as bytes and standard error as text."""
        process = self.start(*arguments, encoding=None)
        output, errors = process.communicate(stdin, timeout=PATIENCE_SECONDS)
        assert process.returncode == code, f"bergy {arguments}\n{errors.decode()}"
        return output, errors.decode()

    def text(self, *arguments, stdin=b""):
        return self.run(*arguments, stdin=stdin)[0].decode()

    def error(self, *arguments, stdin=b"", code=1):
        return self.run(*arguments, stdin=stdin, code=code)[1]

    def rows(self, *arguments, stdin=b""):
        output, _ = self.run(*arguments, "--format", "jsonl", stdin=stdin)
        return [json.loads(line) for line in output.splitlines()]

    def sql(self, statements):
        return self.rows("sql", stdin=statements.encode())

    def scan(self, table, **options):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        return self.rows("scan", table, *flags)

    def describe(self, table, section):
        rows = self.rows("describe", table)
        return {row["name"]: row["value"] for row in rows if row["section"] == section}

    def metadata_file(self, table):
        return local_path(self.describe(table, "table")["metadata"])

    def metadata(self, table):
        return json.loads(self.metadata_file(table).read_text())

    def current_snapshot(self, table):
        return int(self.describe(table, "branch")["main"])
