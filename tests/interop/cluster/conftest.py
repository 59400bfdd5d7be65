import os
import sys
import time
from pathlib import Path

import pytest
from pyiceberg.catalog.sql import SqlCatalog

import bergy
from support.command import PATIENCE_SECONDS
from support.spark import TINY_TABLES, import_pyspark

EXECUTORS = 2


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A master, two workers and their executors, on loopback. It has no Iceberg jar."""
    pyspark = import_pyspark()
    # Workers keep their logs in Spark's home.
    home = tmp_path_factory.mktemp("spark")
    for name in "bin", "jars", "python":
        (home / name).symlink_to(Path(os.environ["SPARK_HOME"]) / name)
    os.environ |= {
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "PYSPARK_PYTHON": sys.executable,
    }
    settings = TINY_TABLES | {
        "spark.master": f"local-cluster[{EXECUTORS},1,1024]",
        "spark.executor.extraJavaOptions": TINY_TABLES["spark.driver.extraJavaOptions"],
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.master.rest.enabled": False,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.local.dir": home / "scratch",
        "spark.log.level": "ERROR",
        "spark.sql.warehouse.dir": home / "unused",
        "spark.sql.session.timeZone": "Asia/Kolkata",
        "spark.sql.adaptive.enabled": True,
        "spark.sql.shuffle.partitions": 4,
    }
    session = pyspark.sql.SparkSession.builder.config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def spark(cluster):
    """With both executors up: the master replaces one that was killed."""
    tracker = cluster.sparkContext._jsc.sc().statusTracker()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while len(tracker.getExecutorInfos()) != 1 + EXECUTORS:  # The driver is listed too.
        assert time.monotonic() < deadline, "the executors did not start"
        time.sleep(0.2)
    return cluster


@pytest.fixture
def catalog(tmp_path):
    return bergy.connect(tmp_path)


@pytest.fixture
def pyiceberg_ids(tmp_path):
    def read(name):
        with SqlCatalog("default", uri=f"sqlite:///{tmp_path}/catalog.db") as theirs:
            return sorted(theirs.load_table(f"default.{name}").scan().to_arrow()["id"].to_pylist())

    return read
