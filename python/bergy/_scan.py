from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bergy import _native
from bergy._conditions import Condition
from bergy._display import ROWS_SHOWN
from bergy._handle import Handle
from bergy._rows import Stream
from bergy.errors import InvalidArgumentError, NotFoundError
from bergy.values import PlanSummary, ScanTask, Schema, Snapshot

if TYPE_CHECKING:
    import duckdb
    import polars


def at_version(table: Handle[_native.Table], metadata: str) -> _native.Table:
    return table.get().at_version(metadata)


def _unpickle(table: Handle[_native.Table], metadata: str, options: dict[str, Any]) -> Scan:
    return Scan(at_version(table, metadata).scan(options), options, table)


class Scan(Stream):
    """A question put to one snapshot, which gives the same rows each time. See `Table.scan`.

    A pickle of it gives those rows in another process.
    """

    def __init__(
        self, native: _native.Scan, options: dict[str, Any], table: Handle[_native.Table]
    ) -> None:
        self._native = native
        self._options = options
        self._table = table
        self._open_stream = native.read
        self._unused = []

    @property
    def schema(self) -> Schema:
        """Of the rows."""
        return self._native.schema()

    @property
    def snapshot(self) -> Snapshot | None:
        """None for a table without rows."""
        return self._native.snapshot()

    def count(self) -> int:
        """The number of rows. Files that match whole are not opened."""
        return self._native.count()

    def summary(self) -> PlanSummary:
        """How much the scan reads and skips, without reading any rows."""
        return self._native.summary()

    def plan(self) -> list[ScanTask]:
        """The files to read, for an engine that reads them itself."""
        return self._native.plan()

    def split(self, target_bytes: int = 128 << 20) -> list[str]:
        """The scan's files in parts of about that size, each for `read_split` in any process."""
        return self._native.split(target_bytes)

    def read_split(self, split: str) -> Stream:
        """The rows of one part of the same scan of the same snapshot. A limit holds for each."""
        return Stream(lambda: self._native.read_split(split))

    def lazy(self) -> polars.LazyFrame:
        """A Polars lazy frame, whose filters skip files and whose columns alone are read."""
        from bergy._polars import lazy_frame

        return lazy_frame(self)

    def to_duckdb(
        self, connection: duckdb.DuckDBPyConnection | None = None, name: str | None = None
    ) -> duckdb.DuckDBPyRelation:
        """A DuckDB relation, whose filters skip files and whose columns alone are read.

        With `name`, it is also a temporary view on the connection, by default DuckDB's own.
        """
        from bergy._duckdb import relation

        return relation(self, connection, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._table, self._native.metadata_json(), self._options)

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __repr__(self) -> str:
        asked = [
            f"{key}={self._options[key]!r}" for key in ("where", "select") if self._options[key]
        ]
        if self._options["limit"] is not None:
            asked.append(f"limit={self._options['limit']}")
        return f"<bergy.Scan of {', '.join([self._table.get().name(), *asked])}>"

    def _repr_html_(self) -> str:
        return self._narrow(limit=ROWS_SHOWN + 1)._first_rows_html(self._table.get().name())

    def _narrow(
        self,
        columns: Sequence[str] | None = None,
        hint: Condition | None = None,
        limit: int | None = None,
    ) -> Scan:
        """For an engine. At least `columns`, of at least the rows that match `hint`."""
        options = dict(self._options)
        if columns and set(options["select"]) <= set(self.schema.names):
            options["select"] = list(columns)
        if limit is not None and (options["limit"] is None or limit < options["limit"]):
            options["limit"] = limit
        # A limit comes before the engine's filter.
        if hint is not None and options["limit"] is None:
            where = f"({options['where'].strip() or 'TRUE'}) AND ({hint})"
            try:
                return self._rescan(options | {"where": where})
            except (InvalidArgumentError, NotFoundError):
                pass  # It tests a metadata column, or is nested too deeply.
        return self._rescan(options)

    def _rescan(self, options: dict[str, Any]) -> Scan:
        return Scan(self._native.rescan(options), options, self._table)
