"""What every benchmark needs: the engines, cached data, and repeated runs."""

import fcntl
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from engines import Bergy, Spark
from report import BenchError, Cost, Report, Result, progress

type Facts = dict[str, Any]


@dataclass(frozen=True)
class Dataset:
    """The tables of the namespace `name`. `generate` makes them, and returns the right answers."""

    name: str
    # Raise it whenever `generate` changes.
    version: int
    generate: Callable[["Harness"], Facts]


class Harness:
    """Tables are generated in the warehouse and then moved out of it, into the store.

    A run works on hard links to the stored files, put back where they were generated. So every
    path in the metadata leads into the warehouse, and nothing that a run deletes is lost.
    """

    def __init__(self, cache: Path, scale: float, runs: int | None, peers: bool) -> None:
        self.scale = scale
        self.runs = runs
        self.peers = peers
        self.report = Report(judged=scale == 1)
        self.folder = cache / f"scale-{scale:g}"
        self.scratch = self.folder / "scratch"
        self.warehouse = self.scratch / "warehouse"
        self.bergy = Bergy(self.warehouse)

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        self.lock = (self.folder / "lock").open("w")
        try:
            fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BenchError(f"another run is using {self.folder}") from None
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.warehouse.mkdir(parents=True)
        return self

    def __exit__(self, *_: object) -> None:
        if "spark" in vars(self):
            self.spark.session.stop()
        shutil.rmtree(self.scratch)
        self.lock.close()

    @cached_property
    def spark(self) -> Spark:
        progress("starting Spark")
        return Spark(self.warehouse, self.scratch)

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def measure(self, name: str, run: Callable[[], Cost], runs: int, warmups: int = 1) -> Result:
        for _ in range(warmups):
            run()
        return self.report.result(name, [run() for _ in range(self.runs or runs)])

    def restore(self, dataset: Dataset) -> Facts:
        """Puts the tables into the catalog as they were generated, undoing any change."""
        store = self.stored(dataset)
        index = json.loads((store / "index.json").read_text())
        tables = index["tables"]
        statements = [f"CREATE NAMESPACE IF NOT EXISTS {dataset.name}"]
        self.bergy.sql(";".join(statements + [f"DROP TABLE IF EXISTS {name}" for name in tables]))
        shutil.rmtree(self.warehouse / dataset.name, ignore_errors=True)
        shutil.copytree(store / "files", self.warehouse / dataset.name, copy_function=os.link)
        for name, location in tables.items():
            self.bergy.sql(f"CALL system.register_table('{name}', {quoted(location)})")
        facts: Facts = index["facts"]
        return facts

    def stored(self, dataset: Dataset) -> Path:
        store = self.folder / f"{dataset.name}-{dataset.version}"
        if store.exists():
            return store
        progress(f"generating {store}")
        self.spark.sql(f"CREATE NAMESPACE IF NOT EXISTS {dataset.name}")
        facts = dataset.generate(self)
        tables = {}
        for row in self.spark.sql(f"SHOW TABLES IN {dataset.name}"):
            name = f"{dataset.name}.{row['tableName']}"
            tables[name] = self.spark.table(name).operations().current().metadataFileLocation()
            self.spark.sql(f"DROP TABLE {name}")
        # Renamed into place, so an interrupted run leaves no half of a dataset.
        staged = self.scratch / store.name
        staged.mkdir()
        (staged / "index.json").write_text(json.dumps({"tables": tables, "facts": facts}))
        (self.warehouse / dataset.name).rename(staged / "files")
        os.sync()
        return staged.rename(store)


def quoted(text: object) -> str:
    """As a string in Bergy's SQL."""
    return "'" + str(text).replace("'", "''") + "'"


def local_path(location: str) -> str:
    """Java writes `file:/a`, and Bergy `file:///a`."""
    return "/" + location.removeprefix("file:").lstrip("/")
