"""Python's own lists and dicts, and pandas frames, as Arrow columns.

pyarrow is left only single values to convert, and only those that it does not change.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date, datetime, time
from itertools import accumulate
from types import NoneType
from typing import TYPE_CHECKING, Any

from bergy._arguments import is_missing
from bergy._optional import need
from bergy.errors import InvalidArgumentError, _unsupported_type
from bergy.values import Field

if TYPE_CHECKING:
    import pyarrow as pa
else:
    pa = need("pyarrow")


def from_records(records: Sequence[Any], known: Sequence[Field], *, alike: bool) -> pa.Table:
    """A key that only some records have is null in the others, or with `alike` is refused."""
    for number, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise TypeError(f"row {number}: expected a dict, not {type(record).__name__}")
        if alike and (odd := record.keys() ^ records[0].keys()):
            raise _refusal(
                str(min(odd, key=str)),
                f"is in only one of the rows 0 and {number}",
                "Give every row the same keys, with None for null.",
            )
    return from_columns(_by_key(records), known)


def from_columns(columns: Mapping[str, Any], known: Sequence[Field]) -> pa.Table:
    """`known` are the table's columns, which tell a map from a struct."""
    arrays = {name: _column(name, values, known) for name, values in columns.items()}
    first = next(iter(arrays), "")
    for name, array in arrays.items():
        if len(array) != len(arrays[first]):
            raise _refusal(name, f"has {len(array)} values, but '{first}' has {len(arrays[first])}")
    return pa.table(arrays)


def from_pandas(frame: Any, known: Sequence[Field]) -> pa.Table:  # noqa: ANN401
    """An index with a name is data, and one without is only a numbering."""
    pandas = need("pandas")
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(level=named) if named else frame.copy(deep=False)
    for position, (label, column) in enumerate(list(frame.items())):
        name, field = str(label), _find(known, str(label))
        if isinstance(column.dtype, pandas.PeriodDtype):
            raise _unsupported_type(name, column.dtype)
        if column.dtype == object and (
            (field and "map<" in field.type)
            or pandas.api.types.infer_dtype(column) in ("date", "datetime", "time")
        ):
            array = _array(name, column.where(column.notna(), None).tolist(), field)
            frame.isetitem(position, pandas.arrays.ArrowExtensionArray(array))
    try:
        return pa.Table.from_pandas(frame, preserve_index=False)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise InvalidArgumentError("; ".join(map(str, reversed(error.args)))) from None


def _column(name: object, values: object, known: Sequence[Field]) -> pa.Array:
    if not isinstance(name, str):
        raise TypeError(f"a column's name is text, not {name!r}")
    # pyarrow would make a row of each character, or of each key.
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise TypeError(
            f"column '{name}': expected a list of values, not {type(values).__name__}\n"
            "A dict holds whole columns. Put single rows in a list: [{...}, {...}]."
        )
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if hasattr(values, "__arrow_c_stream__"):
        return _converted(name, values, pa.chunked_array)
    if hasattr(values, "__array__") or hasattr(values, "__arrow_c_array__"):
        return _converted(name, values, pa.array)
    return _array(name, list(values), _find(known, name))


def _array(name: str, values: list[Any], field: Field | None) -> pa.Array:
    kinds = set(map(type, values)) - {NoneType}
    parts = field.fields if field else []
    if kinds and field and field.type.startswith("map<"):
        return _maps(name, values, parts)
    if kinds and all(issubclass(kind, Mapping) for kind in kinds):
        return _structs(name, values, parts)
    if kinds and all(issubclass(kind, list | tuple) for kind in kinds):
        elements = [element for each in values for element in each or ()]
        return _lists(values, _array(f"{name}.element", elements, parts[0] if parts else None))
    if any(issubclass(kind, date | time) for kind in kinds):
        return _temporal(name, values, kinds)
    return _converted(name, values, pa.array)


def _structs(name: str, values: list[Any], known: Sequence[Field]) -> pa.Array:
    columns = _by_key([each or {} for each in values])
    if not all(isinstance(key, str) for key in columns):
        raise _refusal(name, "has a dict whose keys are not text, and is not a map")
    fields = [_array(f"{name}.{key}", each, _find(known, key)) for key, each in columns.items()]
    if not fields:
        return pa.array(values, pa.struct([]))
    return pa.StructArray.from_arrays(fields, list(columns), mask=_nulls(values))


def _maps(name: str, values: list[Any], parts: Sequence[Field]) -> pa.Array:
    """As lists of entries. Each is a dict, or its pairs as `to_pylist` gives them."""
    pairs: list[Sequence[Any]] = []
    for each in values:
        entries = list(each.items()) if isinstance(each, Mapping) else [] if each is None else each
        if not isinstance(entries, list | tuple) or not all(map(_is_pair, entries)):
            raise _refusal(name, "is a map, and takes a dict or a list of pairs")
        pairs += entries
    halves = [
        _array(f"{name}.{part.name}", [pair[side] for pair in pairs], part)
        for side, part in enumerate(parts)
    ]
    return _lists(values, pa.StructArray.from_arrays(halves, ["key", "value"]))


def _lists(values: list[Any], elements: pa.Array) -> pa.Array:
    offsets = accumulate((len(each or ()) for each in values), initial=0)
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), elements, mask=_nulls(values))


def _temporal(name: str, values: list[Any], kinds: set[type]) -> pa.Array:
    """pyarrow would drop a time of day beside a date, a time's zone, and pandas' nanoseconds."""
    families = {
        next((family for family in (datetime, date, time) if issubclass(kind, family)), kind)
        for kind in kinds
    }
    if len(families) > 1:
        mixed = " and ".join(sorted(family.__name__ for family in families))
        raise _refusal(name, f"mixes values of {mixed}", "Give them all one type.")
    if families == {time} and any(each and each.tzinfo for each in values):
        raise _refusal(name, "has a time with a zone, which Iceberg has no type for")
    if kinds <= {datetime, date, time}:
        return _converted(name, values, pa.array)
    values = [None if is_missing(each) else each for each in values]
    array = _converted(name, values, pa.array)
    if any(getattr(each, "nanosecond", 0) for each in values):
        return _converted(name, values, pa.array, pa.timestamp("ns", array.type.tz))
    return array


def _converted(name: str, values: object, convert: Any, *arguments: object) -> pa.Array:  # noqa: ANN401
    try:
        return convert(values, *arguments)
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise _refusal(name, f"has a value that cannot be stored: {error}") from None


def _by_key(records: Sequence[Mapping[Any, Any]]) -> dict[Any, list[Any]]:
    keys = dict.fromkeys(key for record in records for key in record)
    return {key: [record.get(key) for record in records] for key in keys}


def _find(fields: Sequence[Field], name: str) -> Field | None:
    alike = [field for field in fields if field.name.lower() == name.lower()]
    return min(alike, key=lambda field: field.name != name, default=None)


def _is_pair(entry: object) -> bool:
    return isinstance(entry, list | tuple) and len(entry) == 2


def _nulls(values: list[Any]) -> pa.Array:
    return pa.array([each is None for each in values], pa.bool_())


def _refusal(column: str, problem: str, hint: str = "") -> InvalidArgumentError:
    error = InvalidArgumentError(f"column '{column}' {problem}\n{hint}".strip())
    error.column, error.hint = column, hint
    return error
