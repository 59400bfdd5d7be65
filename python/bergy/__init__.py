"""Apache Iceberg without the JVM.

>>> catalog = bergy.connect("warehouse")
>>> orders = catalog.create_table("sales.orders", rows=frame, partition_by="day(ordered_at)")
>>> orders.scan(where="id < 5").to_arrow()
>>> catalog.sql("SELECT count(*) FROM sales.orders")
"""

from bergy import _native
from bergy._catalog import Catalog, Transaction, connect, open_table
from bergy._conditions import Column, Condition, col
from bergy._evolution import SchemaUpdate, SpecUpdate
from bergy._maintenance import Maintenance, RewriteOptions
from bergy._migration import migrate_catalog, migrate_hive_table, snapshot_hive_table
from bergy._rows import Readable, Rows, Stream
from bergy._scan import Scan
from bergy._sql import SqlResult, SqlSession
from bergy._table import Table
from bergy._table_writes import UpsertWriter, WriteOptions
from bergy.errors import (
    AlreadyExistsError,
    CancelledError,
    CommitUnknownError,
    ConflictError,
    CorruptError,
    Error,
    ForbiddenError,
    InternalError,
    InvalidArgumentError,
    NotEmptyError,
    NotFoundError,
    StorageError,
    UnauthenticatedError,
    UnsupportedError,
    UsageError,
)
from bergy.values import (
    CatalogRef,
    CheckReport,
    Damage,
    DataFile,
    ExpireResult,
    Field,
    FileTally,
    MaintenanceReport,
    MaintenanceStep,
    MigratedEntry,
    PlanSummary,
    Ref,
    RefMove,
    RewritePathResult,
    RewriteResult,
    RowsResult,
    ScanTask,
    Schema,
    Snapshot,
    StatisticsFile,
    StoredFile,
    TableHealth,
    View,
    WriteResult,
)

__version__: str = _native.version

METADATA_TABLES: tuple[str, ...] = tuple(_native.metadata_table_names())
"""The names that `Table.inspect` takes."""

__all__ = [
    "METADATA_TABLES",
    "AlreadyExistsError",
    "CancelledError",
    "Catalog",
    "CatalogRef",
    "CheckReport",
    "Column",
    "CommitUnknownError",
    "Condition",
    "ConflictError",
    "CorruptError",
    "Damage",
    "DataFile",
    "Error",
    "ExpireResult",
    "Field",
    "FileTally",
    "ForbiddenError",
    "InternalError",
    "InvalidArgumentError",
    "Maintenance",
    "MaintenanceReport",
    "MaintenanceStep",
    "MigratedEntry",
    "NotEmptyError",
    "NotFoundError",
    "PlanSummary",
    "Readable",
    "Ref",
    "RefMove",
    "RewriteOptions",
    "RewritePathResult",
    "RewriteResult",
    "Rows",
    "RowsResult",
    "Scan",
    "ScanTask",
    "Schema",
    "SchemaUpdate",
    "Snapshot",
    "SpecUpdate",
    "SqlResult",
    "SqlSession",
    "StatisticsFile",
    "StorageError",
    "StoredFile",
    "Stream",
    "Table",
    "TableHealth",
    "Transaction",
    "UnauthenticatedError",
    "UnsupportedError",
    "UpsertWriter",
    "UsageError",
    "View",
    "WriteOptions",
    "WriteResult",
    "col",
    "connect",
    "migrate_catalog",
    "migrate_hive_table",
    "open_table",
    "snapshot_hive_table",
]
