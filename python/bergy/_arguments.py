"""What people pass, in the few forms that the native module takes."""

from __future__ import annotations

import numbers
import os
import time as clock
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, TypeAlias
from uuid import UUID

from bergy import _native
from bergy._optional import is_instance
from bergy.values import EPOCH, Snapshot

Name: TypeAlias = str | Sequence[str]
"""Dotted, as in "sales.orders", or as its parts."""
Names: TypeAlias = str | Iterable[str]
"""One column, or several."""
Location: TypeAlias = str | os.PathLike[str]
Properties: TypeAlias = Mapping[str, str | int | float | bool]
Duration: TypeAlias = timedelta | str
"""Text is like "90s", "30m", "12h" or "5d"."""
AsOf: TypeAlias = int | str | datetime | date | Snapshot | None
"""A snapshot or its id, a branch, a tag, or a time. One without a zone is in UTC."""

_MILLISECOND = timedelta(milliseconds=1)
_TIMES_WITH_NAT = ("NaTType", "datetime64")


def dotted(name: Name) -> str:
    return name if isinstance(name, str) else _native.format_name(name)


def levels(name: Name) -> list[str]:
    if isinstance(name, str):
        return _native.parse_name(name) if name else []
    return list(name)


def listed(names: Names | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def location(place: Location | None) -> str:
    # A Path would merge the slashes of a URI.
    return "" if place is None else os.path.expanduser(place)  # noqa: PTH111


def properties(given: Properties | None) -> dict[str, str]:
    texts = {}
    for key, value in (given or {}).items():
        if not isinstance(value, str | numbers.Real | os.PathLike):
            raise TypeError(f"property '{key}': expected text or a number, not {type(value)}")
        texts[key] = str(value).lower() if isinstance(value, bool) else str(value)
    return texts


def duration_ms(duration: Duration | None) -> int | None:
    if isinstance(duration, timedelta):
        return duration // _MILLISECOND
    if duration is not None and not isinstance(duration, str):
        raise TypeError(f"expected a timedelta or text like '5d', not {type(duration).__name__}")
    return None if duration is None else _native.milliseconds(duration)


def time_ms(moment: datetime | date) -> int:
    if not isinstance(moment, date):
        raise TypeError(f"expected a datetime or a date, not {type(moment).__name__}")
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // _MILLISECOND


def cutoff_ms(older_than: datetime | date | Duration | None) -> int | None:
    """A time itself, or the time that long ago."""
    if isinstance(older_than, date):
        return time_ms(older_than)
    age = duration_ms(older_than)
    return None if age is None else clock.time_ns() // 1_000_000 - age


def snapshot_id(snapshot: int | Snapshot) -> int:
    return snapshot.id if isinstance(snapshot, Snapshot) else snapshot


def as_of(table: _native.Table, state: AsOf) -> _native.AsOf:
    if state is None:
        return None
    if isinstance(state, str):
        return table.parse_as_of(state)
    if isinstance(state, date):
        return "time", time_ms(state)
    return "snapshot", snapshot_id(state)


def is_missing(value: object) -> bool:
    """None, or what pandas and NumPy have in its place."""
    kind = type(value).__name__
    return value is None or kind == "NAType" or (kind in _TIMES_WITH_NAT and value != value)


def plain_value(value: object) -> Any:  # noqa: ANN401
    """None, bool, int, float, str or bytes, or lists and dicts of them. The rest becomes text."""
    if is_missing(value):
        return None
    match value:
        case bool() | bytes():
            return value
        case str():
            return str.__str__(value)
        case numbers.Integral():
            return int(value)
        case Decimal():
            return format(value, "f")
        case numbers.Real():
            return float(value)
        case date() | time():
            return value.isoformat()
        case UUID():
            return str(value)
        case Mapping():
            return {plain_value(key): plain_value(each) for key, each in value.items()}
        case list() | tuple():
            return [plain_value(each) for each in value]
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return str(value) if type(value).__name__ == "datetime64" else plain_value(value.tolist())
    if is_instance(value, "pyarrow", "Scalar"):
        return plain_value(value.as_py())  # type: ignore[attr-defined]
    raise TypeError(f"a {type(value).__name__} is not a value that a table can hold")
