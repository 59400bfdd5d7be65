"""A scan as a DuckDB relation. DuckDB pushes filters and columns into pyarrow datasets alone."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING

from bergy import _hints, _native
from bergy._conditions import Column
from bergy._hints import Comparison, Hint
from bergy._native import Rows
from bergy._optional import need

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.dataset as ds

    from bergy._scan import Scan
else:
    duckdb = need("duckdb")
    pa, pc, ds = need("pyarrow"), need("pyarrow.compute"), need("pyarrow.dataset")

_COMPARISONS: dict[str, Comparison] = {
    "equal": "=",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}


def relation(
    scan: Scan, connection: duckdb.DuckDBPyConnection | None, name: str | None
) -> duckdb.DuckDBPyRelation:
    connection = connection or duckdb.default_connection()
    dataset = _Dataset(scan)
    if name is not None:
        connection.register(name, dataset)
    return connection.from_arrow(dataset)


class _Dataset(ds.Dataset):  # type: ignore[misc]
    """It has only what DuckDB asks of a dataset, so it is given to nobody else."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(self._scan)

    def scanner(
        self, columns: list[str] | None = None, filter: pc.Expression | None = None
    ) -> SimpleNamespace:
        """DuckDB relies on it to apply `filter`."""
        schema = self.schema
        names = columns or schema.names
        hint, needed = None, names
        if filter is not None:
            pushed = _Filter(filter, schema)
            hint, filter = pushed.hint(), pushed.with_duckdb_floats()
            needed = list(dict.fromkeys([*names, *pushed.columns()]))
        scan = self._scan._narrow(needed, hint)

        def batches() -> Iterator[pa.RecordBatch]:
            for batch in scan.to_batches():
                rows = pa.Table.from_batches([batch])
                passed = rows if filter is None else rows.filter(filter)
                yield from passed.select(names).to_batches()

        given = pa.schema(map(schema.field, names))
        return SimpleNamespace(
            to_reader=lambda: pa.RecordBatchReader.from_batches(given, batches())
        )


class _Filter:
    def __init__(self, expression: pc.Expression, schema: pa.Schema) -> None:
        self._expression = expression
        self._schema = schema
        # Its pickle is the only view of its parts that pyarrow gives.
        _, (serialised,) = expression.__reduce__()
        self._tree = _native.open_arrow_filter(serialised.to_pybytes())

    def columns(self) -> list[str]:
        return [detail[0] for name, _, detail in _nodes(self._tree) if name == "field"]

    def hint(self) -> Hint:
        return self._hint(self._tree, False)

    def with_duckdb_floats(self) -> pc.Expression:
        """In DuckDB NaN is above every number and the zeros are equal, but not so in pyarrow."""
        types = (self._type(detail) for name, _, detail in _nodes(self._tree) if name == "field")
        if any(map(pa.types.is_floating, types)):
            return self._rebuild(self._tree)
        return self._expression

    def _rebuild(self, node: _native.Expression) -> pc.Expression:
        name, operands, detail = node
        if name == "field":
            return pc.field(*detail)
        if name == "literal":
            return pc.scalar(_values(detail)[0])
        first, *rest = map(self._rebuild, operands)
        is_float = operands[0][0] == "field" and pa.types.is_floating(self._type(operands[0][2]))
        if name == "is_in" and is_float:
            tests = (
                first.is_nan() if pc.is_nan(each).as_py() else first == each
                for each in _values(detail)
            )
            return functools.reduce(operator.or_, tests, pc.scalar(False))
        if name == "is_in":
            return first.isin(_values(detail))
        if name == "is_null":
            return first.is_null()
        rebuilt = getattr(pc, name)(first, *rest)
        return rebuilt | first.is_nan() if is_float and name.startswith("greater") else rebuilt

    def _hint(self, node: _native.Expression, negated: bool) -> Hint:
        match node:
            case ("and_kleene" | "or_kleene" as name, operands, _):
                hints = (self._hint(each, negated) for each in operands)
                return _hints.junction(name == "and_kleene", hints, negated)
            case ("invert", [operand], _):
                return self._hint(operand, not negated)
            case ("is_null" | "is_valid" as name, [("field", _, path)], _):
                return _hints.holds(Column(*path).is_null(), negated != (name == "is_valid"))
            case ("is_nan", [("field", _, path)], _):
                return _hints.holds(Column(*path).is_nan(), negated)
            case ("is_in", [("field", _, path)], Rows() as values):
                if members := self._constants(values, path):
                    return _hints.membership(Column(*path), members, negated)
            case (name, [("field", _, path), ("literal", _, value)], _) if name in _COMPARISONS:
                if constants := self._constants(value, path):
                    return _hints.comparison(
                        Column(*path), _COMPARISONS[name], constants[0], negated
                    )
        return None

    def _constants(self, rows: Rows, path: list[str]) -> list[object]:
        """Empty, unless they are of the column's kind."""
        values, column = _values(rows), self._type(path)
        for is_kind in pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal:
            if is_kind(values.type) and is_kind(column):
                return list(values.to_pylist())
        if getattr(values.type, "tz", None) and getattr(column, "tz", None):
            values = values.cast(pa.timestamp(values.type.unit, column.tz))
        if values.type != column or pa.types.is_nested(column):
            return []
        # As text, since Python's own types end at the microsecond and at the year 9999.
        if pa.types.is_temporal(column):
            values = values.cast(pa.string())
        return list(values.to_pylist())

    def _type(self, path: list[str]) -> pa.DataType:
        found = self._schema
        for name in path:
            found = found.field(name).type
        return found


def _nodes(node: _native.Expression) -> Iterator[_native.Expression]:
    yield node
    for operand in node[1]:
        yield from _nodes(operand)


def _values(rows: Rows) -> pa.Array:
    return pa.RecordBatchReader.from_stream(rows).read_next_batch().column(0)
