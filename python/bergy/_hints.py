"""Another engine's filter as a hint: a condition that every row which passes the filter matches.

Engines order NaN and compare null each in its own way, so they still apply the filter themselves.
A `negated` test asks for the rows of which the test is false.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeAlias

from bergy._conditions import Column, Condition, Spelled

Hint: TypeAlias = Condition | None
"""None when any row may pass."""
Comparison: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">="]

MIRRORED: dict[Comparison, Comparison] = {
    "=": "=",
    "!=": "!=",
    "<": ">",
    "<=": ">=",
    ">": "<",
    ">=": "<=",
}
_OPPOSITE: dict[Comparison, Comparison] = {
    "=": "!=",
    "!=": "=",
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
}
_OPERATORS: dict[Comparison, Callable[[Any, Any], Condition]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def junction(is_and: bool, operands: Iterable[Hint], negated: bool) -> Hint:
    """`operands` were made with the same `negated`."""
    hints = list(operands)
    known = [hint for hint in hints if hint is not None]
    needs_all = is_and != negated
    if not known or (not needs_all and len(known) < len(hints)):
        return None
    result = known[0]
    for hint in known[1:]:
        result = result & hint if needs_all else result | hint
    return result


def comparison(column: Column, test: Comparison, value: object, negated: bool) -> Hint:
    if not _is_ordinary(value):
        return None
    hint = _OPERATORS[_OPPOSITE[test] if negated else test](column, _exact(value))
    if isinstance(value, float) and test not in ("=", "!=") and (negated or test in (">", ">=")):
        return hint | column.is_nan()
    return hint


def membership(column: Column, values: Sequence[object], negated: bool) -> Hint:
    # An engine that hashes floats tells the two zeros apart, which a condition cannot.
    if not all(map(_is_ordinary, values)) or (negated and 0.0 in _floats(values)):
        return None
    return holds(column.is_in(map(_exact, values)), negated)


def holds(condition: Condition, negated: bool) -> Hint:
    """For a test on which all engines agree."""
    return ~condition if negated else condition


def _floats(values: Sequence[object]) -> list[float]:
    return [value for value in values if isinstance(value, float)]


def _is_ordinary(value: object) -> bool:
    return value is not None and not (isinstance(value, float) and math.isnan(value))


def _exact(value: object) -> object:
    """Bare digits would be rounded to the type of a float column."""
    return Spelled(f"DOUBLE '{value!r}'") if isinstance(value, float) else value
