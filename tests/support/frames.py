"""For tests of the Python package."""

import subprocess
import sys
import textwrap

from support.command import PATIENCE_SECONDS
from support.dialect import Dialect
from support.rows import plain_rows


def ids(rows):
    """Of a table or a scan, sorted."""
    rows = rows.scan() if hasattr(rows, "scan") else rows
    return sorted(rows.to_arrow()["id"].to_pylist())


def data_files(folder):
    return set(folder.rglob("data/**/*.parquet"))


def run_python(source):
    """What a program prints, in a process of its own that must end well."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(source)],
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


class Sql(Dialect):
    def __init__(self, catalog):
        self.catalog = catalog

    def sql(self, statements):
        return plain_rows(self.catalog.sql(statements).to_arrow())

    def table(self, name, columns, rows, **definition):
        self.create(name, columns, **definition)
        self.insert(name, columns, rows)
        return self.catalog.table(name)
