"""A filter that DuckDB pushes down: as a hint for the scan, and as pyarrow must apply it."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator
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
else:
    duckdb, pa, pc = need("duckdb"), need("pyarrow"), need("pyarrow.compute")

_COMPARISONS: dict[str, Comparison] = {
    "equal": "=",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
_JUNCTIONS = {"and_kleene": operator.and_, "or_kleene": operator.or_}
# It applies IN and IS NULL itself as well, so either may be left out here.
_DUCKDB_REPEATS_TESTS: bool = duckdb.__version__.startswith("1.5.")


class Filter:
    def __init__(self, expression: pc.Expression, schema: pa.Schema) -> None:
        self._schema = schema
        # Its pickle is the only view of its parts that pyarrow gives.
        _, (serialised,) = expression.__reduce__()
        tests = _operands("and_kleene", _native.open_arrow_filter(serialised.to_pybytes()))
        kept = [_flattened(test) for test in tests if not self._is_mistranslated(test)]
        self._tree: _native.Expression = "and_kleene", kept, None

    def columns(self) -> list[str]:
        return [detail[0] for name, _, detail in _nodes(self._tree) if name == "field"]

    def hint(self) -> Hint:
        return self._hint(self._tree, False)

    def expression(self) -> pc.Expression:
        """In DuckDB NaN is above every number and the zeros are equal, but not so in pyarrow."""
        return self._rebuild(self._tree)

    def _is_mistranslated(self, test: _native.Expression) -> bool:
        """Whether DuckDB may have put it to pyarrow in a form that loses rows."""
        match test:
            # All that is left of "null, or among the best so far" in a top-N with NULLS FIRST.
            case ("is_null", _, _):
                return _DUCKDB_REPEATS_TESTS
            # The list went through Python's types, which lack nanoseconds and the infinities.
            case ("is_in", [("field", _, path)], Rows() as members):
                column, values = self._type(path), _values(members)
                if pa.types.is_timestamp(column) and column.unit == "ns" and not column.tz:
                    return _DUCKDB_REPEATS_TESTS
                if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
                    years = values.cast(pa.timestamp("us"))
                    is_extreme = any(not 1 < year < 9999 for year in pc.year(years).to_pylist())
                    return is_extreme and _DUCKDB_REPEATS_TESTS
        return False

    def _rebuild(self, node: _native.Expression) -> pc.Expression:
        name, operands, detail = node
        if name == "field":
            return pc.field(*detail)
        if name == "literal":
            return pc.scalar(_values(detail)[0])
        if name in _JUNCTIONS:
            return _join(name, list(map(self._rebuild, operands)))
        first, *rest = map(self._rebuild, operands)
        is_float = operands[0][0] == "field" and pa.types.is_floating(self._type(operands[0][2]))
        if name == "is_in" and is_float:
            tests = (
                first.is_nan() if pc.is_nan(each).as_py() else first == each
                for each in _values(detail)
            )
            return _join("or_kleene", list(tests))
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
                if _values(value).type != self._type(path) and is_zoned_ns(self._type(path)):
                    return None if negated else _near(Column(*path), _COMPARISONS[name], value)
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


def is_zoned_ns(kind: pa.DataType) -> bool:
    """DuckDB has these only to the microsecond."""
    return bool(pa.types.is_timestamp(kind) and kind.unit == "ns" and kind.tz)


def _near(column: Column, test: Comparison, micros: Rows) -> Hint:
    """For nanoseconds of which DuckDB sees only the microseconds."""
    nanos = _values(micros).cast(pa.int64())[0].as_py() * 1000
    if test == "!=" or abs(nanos) + 1000 >= 1 << 63:
        return None
    ends = pa.array([nanos - 1000, nanos + 1000], pa.timestamp("ns"))
    low, high = map(str, ends.cast(pa.string()))
    if test == "=":
        return (column > low) & (column < high)
    return column > low if test in (">", ">=") else column < high


def _operands(junction: str, node: _native.Expression) -> Iterator[_native.Expression]:
    """Without recursion: a chain of ORs is as deep as it is long."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node[0] == junction:
            waiting += reversed(node[1])
        else:
            yield node


def _flattened(node: _native.Expression) -> _native.Expression:
    name = node[0]
    return (
        (name, list(map(_flattened, _operands(name, node))), None) if name in _JUNCTIONS else node
    )


def _join(junction: str, tests: list[pc.Expression]) -> pc.Expression:
    return functools.reduce(_JUNCTIONS[junction], tests or [pc.scalar(junction == "and_kleene")])


def _nodes(node: _native.Expression) -> Iterator[_native.Expression]:
    yield node
    for operand in node[1]:
        yield from _nodes(operand)


def _values(rows: Rows) -> pa.Array:
    return pa.RecordBatchReader.from_stream(rows).read_next_batch().column(0)
