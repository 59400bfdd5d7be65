"""Predicates built from Python values, so that no value has to be quoted by hand."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NoReturn, TypeAlias

from bergy._arguments import plain_value
from bergy.errors import InvalidArgumentError


@dataclass(frozen=True)
class Condition:
    """A predicate. Combine them with `&`, `|` and `~`; `str` gives the text."""

    text: str
    _junction: str = ""

    def __and__(self, other: Condition) -> Condition:
        return self._join("AND", other)

    def __or__(self, other: Condition) -> Condition:
        return self._join("OR", other)

    def __invert__(self) -> Condition:
        return Condition(f"NOT ({self.text})")

    def __bool__(self) -> NoReturn:
        raise TypeError("combine conditions with &, | and ~, and put each in parentheses")

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Condition({self.text!r})"

    def _join(self, junction: str, other: Condition) -> Condition:
        if not isinstance(other, Condition):
            raise TypeError(f"expected a condition, not {type(other).__name__}")
        operands = (
            each.text if each._junction in ("", junction) else f"({each.text})"
            for each in (self, other)
        )
        return Condition(f" {junction} ".join(operands), junction)


Where: TypeAlias = str | Condition | None


class Column:
    """A column to test. See `col`."""

    def __init__(self, *path: str) -> None:
        self._name = ".".join(quote(part, '"') for part in path)

    def __eq__(self, value: object) -> Condition:  # type: ignore[override]
        return self._test(f"= {constant(value)}")

    def __ne__(self, value: object) -> Condition:  # type: ignore[override]
        return self._test(f"!= {constant(value)}")

    def __lt__(self, value: object) -> Condition:
        return self._test(f"< {constant(value)}")

    def __le__(self, value: object) -> Condition:
        return self._test(f"<= {constant(value)}")

    def __gt__(self, value: object) -> Condition:
        return self._test(f"> {constant(value)}")

    def __ge__(self, value: object) -> Condition:
        return self._test(f">= {constant(value)}")

    def is_in(self, values: Iterable[object]) -> Condition:
        """Equal to one of `values`."""
        if isinstance(values, str | bytes):
            raise TypeError("is_in takes a list of values")
        constants = ", ".join(map(constant, values))
        return self._test(f"IN ({constants})") if constants else Condition("FALSE")

    def between(self, low: object, high: object) -> Condition:
        """Both ends are included."""
        return (self >= low) & (self <= high)

    def starts_with(self, prefix: str) -> Condition:
        """No character of `prefix` is a wildcard."""
        for special in "\\%_":
            prefix = prefix.replace(special, "\\" + special)
        return self._test(f"LIKE {constant(prefix + '%')}")

    def is_null(self) -> Condition:
        """Has no value."""
        return self._test("IS NULL")

    def is_nan(self) -> Condition:
        """For floats and doubles."""
        return self._test("IS NAN")

    def _test(self, test: str) -> Condition:
        return Condition(f"{self._name} {test}")


def col(name: str, *fields: str) -> Column:
    """A column for a `where`, as in `col("id") < 5`. `col("a", "b")` is field b of struct a."""
    return Column(name, *fields)


@dataclass(frozen=True)
class Spelled:
    """A constant as the text of a predicate has it."""

    text: str


def constant(value: object) -> str:
    if isinstance(value, Spelled):
        return value.text
    match plain := plain_value(value):
        case bool() | int():
            return str(plain)
        case float():
            return repr(plain) if math.isfinite(plain) else f"DOUBLE '{plain}'"
        case str():
            return quote(plain, "'")
        case bytes():
            return f"X'{plain.hex()}'"
        case None:
            raise InvalidArgumentError("nothing compares with None: use is_null()")
    raise TypeError(f"a column cannot be compared with a {type(value).__name__}")


def text_of(where: Where) -> str:
    if where is None:
        return ""
    if not isinstance(where, str | Condition):
        raise TypeError(f"where: expected text or bergy.col(...), not {type(where).__name__}")
    return str(where)


def quote(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark
