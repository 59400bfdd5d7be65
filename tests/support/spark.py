"""Spark, and Iceberg's Java library in the same JVM."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

from support.command import ROOT
from support.dialect import Dialect
from support.rows import plain_rows

FILE_FORMATS = ["parquet", "orc", "avro"]
# Spark has no such columns of its own.
NOT_IN_SPARK = ["alarm", "key", "code"]
TEST_SOURCES = ROOT / "tests/interop/spark/java"
# For these, compiling costs more than it saves.
TINY_TABLES = {
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.sql.adaptive.enabled": False,
    "spark.sql.codegen.wholeStage": False,
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.shuffle.partitions": 1,
}
MODES = ["copy-on-write", "merge-on-read"]


def row_modes(mode, version):
    """The properties of a table that DELETE, UPDATE and MERGE all change in that mode."""
    modes = {f"write.{verb}.mode": mode for verb in ("delete", "update", "merge")}
    return modes | {"format-version": version}


def import_pyspark():
    """From Spark's own archives, so that it runs in the same Python as PyIceberg."""
    home = Path(os.environ["BERGY_SPARK_ENV"]) / "lib/python3.13/site-packages/pyspark"
    os.environ["SPARK_HOME"] = str(home)
    sys.path += map(str, (home / "python/lib").glob("*.zip"))
    import pyspark.sql

    return pyspark


def jdbc_catalog(warehouse):
    """The properties that open Bergy's default catalog."""
    return {
        "type": "jdbc",
        "uri": f"jdbc:sqlite:{warehouse}/catalog.db",
        "warehouse": warehouse.as_uri(),
        "jdbc.schema-version": "V1",
        "unique-table-location": True,
    }


def rest_catalog(server, credential):
    """The properties that sign a Java client in to `bergy serve`."""
    return {
        "type": "rest",
        "uri": server.url,
        "credential": credential,
        "oauth2-server-uri": f"{server.url}/v1/oauth/tokens",
    }


def start_session(folder, properties, extra_jars=(), java_sources=TEST_SOURCES, tuning=TINY_TABLES):
    """On the loopback interface only. `properties` are those of its default catalog."""
    pyspark = import_pyspark()
    jars = sorted(Path(os.environ["BERGY_SPARK_JARS"]).glob("*.jar"))
    class_path = os.pathsep.join(map(str, [folder / "classes", *jars, *extra_jars]))
    spark_jars = Path(os.environ["SPARK_HOME"]) / "jars/*"
    subprocess.run(
        [
            Path(os.environ["JAVA_HOME"]) / "bin/javac",
            *("-proc:none", "-d", folder / "classes", "-cp", f"{class_path}:{spark_jars}"),
            *java_sources.glob("*.java"),
        ],
        check=True,
    )
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    catalog = "spark.sql.catalog.default"
    settings = {
        "spark.master": "local[1]",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.driver.extraClassPath": class_path,
        "spark.local.dir": folder / "scratch",
        "spark.log.level": "ERROR",
        "spark.sql.warehouse.dir": folder / "unused",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.defaultCatalog": "default",
        catalog: "org.apache.iceberg.spark.SparkCatalog",
        f"{catalog}.cache-enabled": False,
    } | {f"{catalog}.{key}": value for key, value in properties.items()}
    return pyspark.sql.SparkSession.builder.config(map=settings | tuning).getOrCreate()


class Spark(Dialect):
    def __init__(self, session):
        self.session = session

    def sql(self, statements):
        """The rows of the last statement. No string in them may hold a semicolon."""
        for statement in filter(str.strip, statements.split(";")):
            result = self.session.sql(statement)
        return plain_rows(result.toArrow()) if result.columns else []

    def planned_distinct_counts(self, table):
        """What the cost-based optimiser believes of each column."""
        self.session.conf.set("spark.sql.cbo.enabled", "true")
        try:
            plan = self.session.table(table)._jdf.queryExecution().optimizedPlan()
            columns = plan.stats().attributeStats().toList()
        finally:
            self.session.conf.unset("spark.sql.cbo.enabled")
        pairs = (columns.apply(index) for index in range(columns.size()))
        return {pair._1().name(): int(str(pair._2().distinctCount().get())) for pair in pairs}

    def primitive_name(self, kind):
        spelling = {"timestamp": "TIMESTAMP_NTZ", "timestamptz": "TIMESTAMP", "uuid": "STRING"}
        return spelling.get(kind) or super().primitive_name(kind)

    def struct_literal(self, fields):
        return "named_struct(" + ", ".join(f"'{n}', {value}" for n, value in fields.items()) + ")"

    def list_literal(self, elements):
        return f"array({', '.join(elements)})"

    def map_literal(self, pairs):
        return "map(" + ", ".join(f"{key}, {value}" for key, value in pairs) + ")"


class Java:
    """For what Spark cannot write or read. See tests/interop/spark/java."""

    def __init__(self, session):
        self.session = session._jsparkSession
        self.classes = session._jvm.bergy
        self.iceberg = session._jvm.org.apache.iceberg
        self.expressions = self.iceberg.expressions.Expressions

    def table(self, name):
        return self.iceberg.spark.Spark3Util.loadIcebergTable(self.session, name)

    def type(self, name):
        return self.iceberg.types.Types.fromTypeName(name)

    def read(self, name, where=None):
        where = where or self.expressions.alwaysTrue()
        return json.loads(self.classes.Rows.read(self.table(name), where))

    def sketches(self, name):
        sketches = json.loads(self.classes.Sketches.read(self.table(name)))
        return {int(id): sketch for id, sketch in sketches.items()}

    @contextlib.contextmanager
    def commit(self, name):
        delta = self.classes.Delta(self.table(name))
        yield Delta(delta)
        delta.commit()

    def append(self, name, rows):
        """As one file, whose path it returns."""
        with self.commit(name) as delta:
            return delta.add(rows)


class Delta:
    def __init__(self, delta):
        self.delta = delta

    def add(self, rows):
        return self.delta.add(json.dumps(rows))

    def delete_equal(self, columns, rows, spec_id=None):
        if spec_id is not None:
            self.delta.useSpec(spec_id)
        self.delta.deleteEqual(columns, json.dumps(rows))

    def delete_positions(self, position_by_path, vectors=False):
        self.delta.deletePositions(position_by_path, vectors)
