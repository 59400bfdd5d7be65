from __future__ import annotations

import math
import re
import threading
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TypeAlias
from uuid import UUID

from bergy import _display, _native
from bergy._arguments import is_missing, plain_value
from bergy._rows import Rows
from bergy.errors import InvalidArgumentError

Parameters: TypeAlias = Sequence[object] | Mapping[str, object]

_PLACEHOLDER = re.compile(rb"\?|\$(\w+)")


class SqlResult(Rows):
    """What the last statement of a script gave. It has no columns unless that was a query."""

    def __init__(self, native: _native.Rows, status: str) -> None:
        super().__init__(native)
        self.status = status
        """What changed, such as "Inserted 3 rows into default.orders". Empty for a query."""

    def __repr__(self) -> str:
        return super().__repr__() if self._native.preview(0) else self.status

    def _repr_html_(self) -> str:
        if self._native.preview(0):
            return super()._repr_html_()
        return _display.as_html([], footer=self.status)


class SqlSession:
    """Has its own current namespace, settings, temporary tables and `BEGIN`. Threads take turns."""

    def __init__(self, native: _native.SqlConnection) -> None:
        self._native = native
        self._turn = threading.Lock()

    @property
    def in_transaction(self) -> bool:
        """Whether `BEGIN` has run, and neither `COMMIT` nor `ROLLBACK` since."""
        with self._turn:
            return self._native.in_transaction()

    def sql(self, script: str, parameters: Parameters | None = None) -> SqlResult:
        """Runs the statements in turn, up to the first that fails, and gives the last result.

        `parameters` are values for each `?`, or for `$1` and `$name`.
        """
        if parameters is not None:
            script = _fill_in(script, parameters)
        with self._turn:
            return SqlResult(*self._native.run(script))


def _fill_in(script: str, parameters: Parameters) -> str:
    if isinstance(parameters, str | bytes):
        raise TypeError("parameters must be a list or a dict")
    by_name = (
        dict(parameters)
        if isinstance(parameters, Mapping)
        else {str(number): value for number, value in enumerate(parameters, 1)}
    )
    text = script.encode()
    pieces, used, end, marks = [], set(), 0, 0
    for offset in _native.find_placeholders(script):
        if not (found := _PLACEHOLDER.match(text, offset)):
            continue
        marks += found[1] is None
        name = found[1].decode() if found[1] else str(marks)
        if name not in by_name:
            raise InvalidArgumentError(f"no value was given for parameter {name}")
        used.add(name)
        pieces += [text[end:offset].decode(), _literal(by_name[name])]
        end = found.end()
    if not isinstance(parameters, Mapping) and len(used) < len(by_name):
        raise InvalidArgumentError(f"{len(by_name)} values were given for {len(used)} parameters")
    return " ".join([*pieces, text[end:].decode()])


def _literal(value: object) -> str:
    if is_missing(value):
        return "NULL"
    match value:
        case datetime():
            kind = "TIMESTAMP_NS" if getattr(value, "nanosecond", 0) else "TIMESTAMP"
            return f"{'TIMESTAMPTZ' if value.tzinfo else kind} '{value.isoformat(' ')}'"
        case date() | time():
            return f"{'DATE' if isinstance(value, date) else 'TIME'} '{value.isoformat()}'"
        case timedelta():
            return f"to_microseconds({value // timedelta(microseconds=1)})"
        case UUID():
            return f"UUID '{value}'"
        case Decimal() if value.is_finite():
            return _number(format(value, "f"))
        case Mapping():
            fields = (f"{_text(str(name))}: {_literal(each)}" for name, each in value.items())
            return f"{{{', '.join(fields)}}}"
        case list() | tuple():
            return f"[{', '.join(map(_literal, value))}]"
    match plain := plain_value(value):
        case None:
            return "NULL"
        case bool() | int():
            return _number(str(plain))
        case float():
            return _number(f"{plain:.17e}") if math.isfinite(plain) else f"('{plain}'::DOUBLE)"
        case bytes():
            return f"from_hex('{plain.hex()}')"
        case str():
            return _text(plain)
    return _literal(plain)


def _number(digits: str) -> str:
    return f"({digits})" if digits.startswith("-") else digits


def _text(text: str) -> str:
    parts = ["'" + part.replace("'", "''") + "'" for part in text.split("\0")]
    return parts[0] if len(parts) == 1 else f"({' || chr(0) || '.join(parts)})"
