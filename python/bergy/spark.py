"""Bergy's scans, writes and compaction on the executors of a PySpark cluster.

The driver plans and commits, and Spark schedules and retries. A task commits nothing, and gives
its files names of their own. Spark hands the driver one try's result for each task, so a try that
was lost or repeated leaves only orphan files. Executors need this package, and the way to the
table's catalog and storage.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from bergy import _catalog
from bergy._conditions import Where, text_of
from bergy._maintenance import RewriteOptions
from bergy._optional import need
from bergy._scan import Scan
from bergy._table import Table
from bergy._table_writes import WriteMode, WriteOptions
from bergy.errors import UnsupportedError
from bergy.values import Field, RewriteResult, WriteResult

if TYPE_CHECKING:
    import pyarrow as pa
    import pyspark
    from pyspark.sql import Column, DataFrame, SparkSession
    from pyspark.sql import functions as sql
else:
    pa, pyspark, sql = need("pyarrow"), need("pyspark"), need("pyspark.sql.functions")

from bergy._spark_types import for_spark, spark_schema

__all__ = ["compact", "read", "write"]

_Batches = Iterator["pa.RecordBatch"]

_GROUP_BYTES = 4 << 30
# These are about how one process runs its groups and commits them.
_LOCAL_OPTIONS = {
    "max_concurrent_groups",
    "partial_progress",
    "max_commits",
    "max_failed_commits",
    "remove_dangling_deletes",
}


def read(session: SparkSession, rows: Table | Scan, *, split_bytes: int = 128 << 20) -> DataFrame:
    """The rows of one snapshot, with a task for about every `split_bytes` of files.

    Give filters and columns to `Table.scan`: Spark's own are applied after the rows are read.
    """
    scan = rows.scan() if isinstance(rows, Table) else rows
    if not isinstance(scan, Scan):
        raise TypeError(f"expected a table or a scan, not {type(rows).__name__}")
    schema = spark_schema(scan.schema)
    portable, splits = pickle.dumps(scan), scan.split(split_bytes)

    def read_splits(numbers: _Batches) -> _Batches:
        here: Scan = _open_in_task(portable)
        for number in _numbers(numbers):
            yield from map(for_spark, here.read_split(splits[number]).to_batches())

    frame = _tasks(session, splits).mapInArrow(read_splits, schema)
    return frame if scan._options["limit"] is None else frame.limit(scan._options["limit"])


def write(
    frame: DataFrame,
    table: Table,
    mode: WriteMode = "append",
    where: Where = None,
    **options: Unpack[WriteOptions],
) -> WriteResult:
    """Writes the frame's rows on the executors, and commits them as one snapshot.

    The modes are `Table.append`, `overwrite` and `overwrite_partitions`; `where` is an overwrite's.
    Rows are first gathered by partition, unless the table has `write.distribution-mode=none`.
    """
    condition = text_of(where)
    _check_write(frame, table, mode, condition, options)
    portable, names = pickle.dumps(table.frozen()), frame.columns

    def write_files(batches: _Batches) -> _Batches:
        here: Table = _open_in_task(portable)
        yield _result(here.write_files((each.rename_columns(names) for each in batches), condition))

    # mapInArrow takes a dot in a column's name for a step into a struct.
    numbered = _gather_partitions(frame, table).toDF(*map(str, range(len(names))))
    results = _collect(numbered, write_files)
    files = [file for result in results for file in result]
    return table.commit_files(files, mode, condition, **options)


def compact(
    session: SparkSession, table: Table, **options: Unpack[RewriteOptions]
) -> RewriteResult:
    """As `Maintenance.rewrite_data_files`, with a task for each group of files, and one commit.

    `max_group_bytes` is 4 GiB by default.
    """
    if refused := options.keys() & _LOCAL_OPTIONS:
        raise UnsupportedError(f"a compaction on Spark has no option '{min(refused)}'")
    options.setdefault("max_group_bytes", _GROUP_BYTES)
    maintenance = table.maintenance()
    portable, groups = pickle.dumps(table), maintenance.plan_rewrite(**options)

    def run_groups(numbers: _Batches) -> _Batches:
        here: Table = _open_in_task(portable)
        for number in _numbers(numbers):
            yield _result(here.maintenance().run_group(groups[number]))

    return maintenance.commit_groups(
        _collect(_tasks(session, groups), run_groups) if groups else []
    )


def _check_write(
    frame: DataFrame, table: Table, mode: WriteMode, where: str, options: WriteOptions
) -> None:
    """Finds on the driver what would otherwise fail in every task, or after all of them."""
    table._commit_options(mode, where, options)
    to_arrow = need("pyspark.sql.pandas.types").to_arrow_schema
    table.write_files(pa.RecordBatch.from_pylist([], to_arrow(frame.schema)), where)


def _gather_partitions(frame: DataFrame, table: Table) -> DataFrame:
    """Otherwise every task would write a small file to every partition."""
    if table.properties.get("write.distribution-mode", "").lower() == "none":
        return frame
    metadata = table.metadata
    (spec,) = (
        s for s in metadata["partition-specs"] if s["spec-id"] == metadata["default-spec-id"]
    )
    keys = {}
    for field in spec["fields"]:
        source = _column(frame, table.schema.fields, field.get("source-id"))
        key = None if source is None else _partition_key(*source, field["transform"])
        if key is not None:
            keys[f"_bergy_partition_{field['field-id']}"] = key
    return frame.withColumns(keys).hint("rebalance", *keys).drop(*keys) if keys else frame


def _column(frame: DataFrame, fields: Sequence[Field], field_id: int) -> tuple[Column, str] | None:
    """The frame's column for a top-level field, and the field's type."""
    for field in fields:
        if field.id == field_id and field.name in frame.columns:
            return frame[f"`{field.name.replace('`', '``')}`"], field.type
    return None


def _partition_key(column: Column, column_type: str, transform: str) -> Column | None:
    """Equal for the rows of one partition, in UTC. It bears on file sizes alone."""
    if transform in ("year", "month", "day", "hour"):
        if column_type.startswith("timestamptz"):
            column = sql.convert_timezone(None, sql.lit("UTC"), column.try_cast("timestamp_ntz"))
        digits = {"year": 4, "month": 7, "day": 10, "hour": 13}[transform]
        return sql.substring(column.cast("string"), 1, digits)
    return column if transform == "identity" else None


def _tasks(session: SparkSession, work: Sequence[str]) -> DataFrame:
    """A task for each position in `work`. A retry gets the same one, since nothing is shuffled."""
    return session.range(0, len(work), numPartitions=max(len(work), 1))


def _numbers(batches: _Batches) -> list[int]:
    return [number for batch in batches for number in batch.column(0).to_pylist()]


def _open_in_task(portable: bytes) -> Any:  # noqa: ANN401
    # Spark runs a task for each core, so one must not start a thread for each.
    _catalog.default_limits["threads"] = pyspark.TaskContext.get().cpus()
    return pickle.loads(portable)


def _result(value: object) -> pa.RecordBatch:
    return pa.record_batch({"result": [pickle.dumps(value)]})


def _collect(frame: DataFrame, task: Callable[[_Batches], _Batches]) -> list[Any]:
    rows = frame.mapInArrow(task, "result binary").collect()
    return [pickle.loads(row.result) for row in rows]
