"""The two sides, which share one SQLite catalog."""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from report import BenchError, Cost
from support.spark import Java, jdbc_catalog, start_session

type Row = dict[str, Any]

HERE = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0))

SPARK_TUNING = {
    "spark.master": f"local[{CORES}]",
    "spark.driver.memory": "8g",
    "spark.driver.extraJavaOptions": "-Xms8g -XX:+UseParallelGC",
    "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    "spark.hadoop.fs.file.impl": "bench.PlainFileSystem",
    "spark.sql.shuffle.partitions": 2 * CORES,
    "spark.sql.autoBroadcastJoinThreshold": "64m",
    "spark.sql.join.preferSortMergeJoin": False,
    # No shuffle before a write.
    "spark.sql.iceberg.distribution-mode": "none",
}


class Bergy:
    """Each call is a whole process, with default settings."""

    def __init__(self, warehouse: Path) -> None:
        self.warehouse = warehouse

    def program(self, *command: object) -> tuple[list[Row], Cost]:
        """Runs any program that prints JSON lines."""
        words = [str(word) for word in command]
        done = subprocess.run(
            [sys.executable, "-I", "-S", HERE / "stopwatch.py", *words],
            # The user's own catalogs and settings stay out of reach.
            env={
                "PATH": os.environ["PATH"],
                "PYTHONPATH": os.environ["PYTHONPATH"],
                "HOME": str(self.warehouse),
                "AWS_EC2_METADATA_DISABLED": "true",
            },
            cwd=self.warehouse,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise BenchError(f"{' '.join(words[:4])} failed:\n{done.stderr}")
        *lines, figures = done.stdout.splitlines()
        seconds, cpu_seconds, peak_bytes = figures.split()
        cost = Cost(float(seconds), float(cpu_seconds), int(peak_bytes))
        return [json.loads(line) for line in lines], cost

    def run(self, *arguments: object) -> tuple[list[Row], Cost]:
        return self.program("bergy", *arguments, "--warehouse", self.warehouse, "--format", "jsonl")

    def in_library(self, work: str, *arguments: object) -> list[tuple[int, Cost]]:
        """Runs work of metadata.cc, which times itself. What each piece found, and its cost."""
        rows, whole = self.program("bench_metadata", work, self.warehouse, *arguments)
        return [(row["found"], Cost(row["seconds"], None, whole.peak_bytes)) for row in rows]

    def timed_sql(self, statement: str) -> tuple[list[Row], Cost]:
        return self.run("sql", statement)

    def sql(self, statement: str) -> list[Row]:
        return self.timed_sql(statement)[0]


class Spark:
    """One JVM for the whole run, with Iceberg's Java library and the classes in java/."""

    def __init__(self, warehouse: Path, scratch: Path) -> None:
        aws = list(Path(os.environ["BERGY_STORAGE_JARS"]).glob("iceberg-aws-bundle*"))
        self.session = start_session(
            scratch, jdbc_catalog(warehouse), aws, java_sources=HERE / "java", tuning=SPARK_TUNING
        )
        self.classes = self.session._jvm.bench
        self.table = Java(self.session).table

    def add_catalog(self, name: str, properties: dict[str, str]) -> None:
        self.session.conf.set(f"spark.sql.catalog.{name}", "org.apache.iceberg.spark.SparkCatalog")
        for key, value in properties.items():
            self.session.conf.set(f"spark.sql.catalog.{name}.{key}", value)

    @contextlib.contextmanager
    def keeping_tables_open(self) -> Iterator[None]:
        """For tables that do not change. Otherwise each statement loads them anew."""
        # A JDBC catalog's tables go by its name, so it takes a new session to set it up anew.
        usual, self.session = self.session, self.session.newSession()
        self.add_catalog("default", {"cache-enabled": "true", "cache.expiration-interval-ms": "-1"})
        try:
            yield
        finally:
            self.session = usual

    def java(self, main_class: str, *options: str) -> list[str]:
        """The command that runs one of those classes in a JVM of its own."""
        class_path = self.session._jvm.System.getProperty("java.class.path")
        return [f"{os.environ['JAVA_HOME']}/bin/java", *options, "-cp", class_path, main_class]

    def timed[T](self, work: Callable[[], T]) -> tuple[T, Cost]:
        # An earlier run's garbage is not this one's cost.
        self.session._jvm.System.gc()
        start = time.perf_counter()
        return work(), Cost(time.perf_counter() - start)

    def timed_sql(self, statement: str) -> tuple[list[Row], Cost]:
        return self.timed(lambda: self.sql(statement))

    def sql(self, statement: str) -> list[Row]:
        return [row.asDict() for row in self.session.sql(statement).collect()]


type Engine = Bergy | Spark
