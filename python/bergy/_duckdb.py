"""A scan as a DuckDB relation. DuckDB pushes filters and columns into pyarrow datasets alone."""

from __future__ import annotations

from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING

from bergy._conditions import quote
from bergy._duckdb_filter import Filter, is_zoned_ns
from bergy._optional import need

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.dataset as ds

    from bergy._scan import Scan
else:
    duckdb, pa, ds = need("duckdb"), need("pyarrow"), need("pyarrow.dataset")


def relation(
    scan: Scan, connection: duckdb.DuckDBPyConnection | None, name: str | None
) -> duckdb.DuckDBPyRelation:
    connection = connection or duckdb.default_connection()
    rows = connection.from_arrow(_Dataset(scan))
    columns = zip(rows.columns, scan.schema, strict=True)
    uuids = [quote(column, '"') for column, field in columns if field.type == "uuid"]
    if uuids:
        rows = rows.project(f"* REPLACE ({', '.join(f'{each}::UUID AS {each}' for each in uuids)})")
    if name is not None:
        connection.register(name, rows)
    return rows


class _Dataset(ds.Dataset):  # type: ignore[misc]
    """It has only what DuckDB asks of a dataset, so it is given to nobody else."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(map(_as_shown, pa.schema(self._scan)))

    def scanner(
        self, columns: list[str] | None = None, filter: pc.Expression | None = None
    ) -> SimpleNamespace:
        """DuckDB relies on it to apply `filter`."""
        schema = self.schema
        names = columns or schema.names
        hint, needed = None, names
        if filter is not None:
            pushed = Filter(filter, pa.schema(self._scan))
            hint, filter = pushed.hint(), pushed.expression()
            needed = list(dict.fromkeys([*names, *pushed.columns()]))
        scan = self._scan._narrow(needed, hint)
        shown = pa.schema(map(schema.field, scan.schema.names))

        def batches() -> Iterator[pa.RecordBatch]:
            for batch in scan.to_batches():
                rows = pa.Table.from_batches([batch]).cast(shown, safe=False)
                passed = rows if filter is None else rows.filter(filter)
                yield from passed.select(names).to_batches()

        given = pa.schema(map(schema.field, names))
        return SimpleNamespace(
            to_reader=lambda: pa.RecordBatchReader.from_batches(given, batches())
        )


def _as_shown(field: pa.Field) -> pa.Field:
    # DuckDB fails on a join's filter for a UUID, so these become UUIDs only above the scan.
    if isinstance(field.type, pa.UuidType):
        return pa.field(field.name, field.type.storage_type)
    # Its filters are meant for the values as it sees them.
    if is_zoned_ns(field.type):
        return pa.field(field.name, pa.timestamp("us", field.type.tz))
    return field
