"""A scan as the source of a Polars lazy frame."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from bergy import _hints
from bergy._conditions import Column
from bergy._hints import Comparison, Hint
from bergy._optional import need

if TYPE_CHECKING:
    import polars as pl

    from bergy._scan import Scan
else:
    pl = need("polars")

_COMPARISONS: dict[str, Comparison] = {
    "Eq": "=",
    "NotEq": "!=",
    "Lt": "<",
    "LtEq": "<=",
    "Gt": ">",
    "GtEq": ">=",
}
_JUNCTIONS = {"And": True, "LogicalAnd": True, "Or": False, "LogicalOr": False}


def lazy_frame(scan: Scan) -> pl.LazyFrame:
    schema = scan._narrow(limit=0).to_polars().schema

    def read(
        columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        hint = None if predicate is None else _hint_of(predicate, schema)
        for part in scan._narrow(columns, hint, limit)._parts():
            frame = pl.DataFrame(part)
            if predicate is not None:
                frame = frame.filter(predicate)
            yield frame if columns is None else frame.select(map(pl.selectors.by_name, columns))

    return need("polars.io.plugins").register_io_source(read, schema=schema)


def _hint_of(predicate: pl.Expr, schema: pl.Schema) -> Hint:
    try:
        return _Translator(schema).hint(json.loads(predicate.meta.serialize(format="json")), False)
    except (pl.exceptions.PolarsError, RecursionError):
        return None


class _Operand(NamedTuple):
    path: tuple[str, ...]
    type: pl.DataType

    @property
    def column(self) -> Column:
        return Column(*self.path)


class _Translator:
    """Polars promises nothing of an expression's JSON, so a shape unknown here gives no hint."""

    def __init__(self, schema: pl.Schema) -> None:
        self._schema = schema

    def hint(self, node: object, negated: bool) -> Hint:
        match node:
            case {"BinaryExpr": {"left": left, "op": str(name), "right": right}}:
                if name in _JUNCTIONS:
                    operands = (self.hint(each, negated) for each in (left, right))
                    return _hints.junction(_JUNCTIONS[name], operands, negated)
                if name in _COMPARISONS:
                    return self._comparison(left, _COMPARISONS[name], right, negated)
            case {"Function": {"input": [first, *rest], "function": function}}:
                if function == {"Boolean": "Not"}:
                    return self.hint(first, not negated)
                return self._function(function, first, rest, negated)
        operand = self._operand(node)
        if operand and operand.type == pl.Boolean:
            return _hints.comparison(operand.column, "=", True, negated)
        return None

    def _function(self, function: object, first: object, rest: list[Any], negated: bool) -> Hint:
        operand = self._operand(first)
        if operand is None:
            return None
        match function, rest:
            case {"Boolean": "IsNull" | "IsNotNull" as name}, []:
                return _hints.holds(operand.column.is_null(), negated != (name == "IsNotNull"))
            case {"Boolean": "IsNan"}, [] if operand.type.is_float():
                return _hints.holds(operand.column.is_nan(), negated)
            case {"Boolean": {"IsBetween": {"closed": closed}}}, [low, high]:
                ends = [
                    self._comparison(
                        first, ">=" if closed in ("Both", "Left") else ">", low, negated
                    ),
                    self._comparison(
                        first, "<=" if closed in ("Both", "Right") else "<", high, negated
                    ),
                ]
                return _hints.junction(True, ends, negated)
            case {"Boolean": {"IsIn": _}}, [values]:
                members = _constants(values, operand.type, is_list=True)
                if members is not None:
                    return _hints.membership(operand.column, members, negated)
            case {"StringExpr": "StartsWith"}, [prefix]:
                match _constants(prefix, operand.type):
                    case [str(text)]:
                        return _hints.holds(operand.column.starts_with(text), negated)
        return None

    def _comparison(self, left: object, test: Comparison, right: object, negated: bool) -> Hint:
        for column, side, constant in (left, test, right), (right, _hints.MIRRORED[test], left):
            if operand := self._operand(column):
                match _constants(constant, operand.type):
                    case [value]:
                        return _hints.comparison(operand.column, side, value, negated)
        return None

    def _operand(self, node: object) -> _Operand | None:
        match node:
            case {"Column": str(name)} if name in self._schema:
                return _Operand((name,), self._schema[name])
            case {"Cast": {"expr": inner, "dtype": {"Literal": "Int64"}}}:
                operand = self._operand(inner)
                return operand if operand and operand.type.is_signed_integer() else None
            case {"Cast": {"expr": inner, "dtype": {"Literal": {"Decimal": [digits, scale]}}}}:
                operand = self._operand(inner)
                if operand and operand.type.is_decimal():
                    added_scale = scale - operand.type.scale
                    if 0 <= added_scale <= digits - operand.type.precision:
                        return _Operand(operand.path, pl.Decimal(digits, scale))
            case {
                "Function": {"input": [inner], "function": {"StructExpr": {"FieldByName": name}}}
            }:
                parent = self._operand(inner)
                if parent and isinstance(parent.type, pl.Struct):
                    field = parent.type.to_schema().get(name)
                    return None if field is None else _Operand((*parent.path, name), field)
        return None


def _constants(node: object, column: pl.DataType, is_list: bool = False) -> list[object] | None:
    """A literal's values, if Polars compares them with the column as they are."""
    if not isinstance(node, dict) or "Literal" not in node:
        return None
    literal = pl.Expr.deserialize(io.StringIO(json.dumps(node)), format="json")
    values = pl.select(literal).to_series()
    if is_list and isinstance(values.dtype, pl.List) and len(values) == 1:
        values = values[0]
    if values is None:
        return None
    given = values.dtype
    are_exact = (given.is_integer() and column.is_integer()) or (
        given.is_decimal() and column.is_decimal() and given.scale == column.scale
    )
    if given.is_nested() or (given != column and not are_exact):
        return None
    # As text, since Python's own types end at the microsecond and at the year 9999.
    if given.is_temporal():
        values = values.dt.to_string("iso")
    return list(values)
