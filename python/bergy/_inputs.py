"""Rows and schemas of any library, as Arrow capsules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from typing import Any, Protocol, TypeAlias

from bergy import _native
from bergy._arguments import plain_value
from bergy._optional import is_instance, need
from bergy.errors import _unsupported_type
from bergy.values import Schema

_BATCH_ROWS = 1 << 17


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...  # noqa: ANN401


class ArrowSchema(Protocol):
    def __arrow_c_schema__(self) -> object: ...


Data: TypeAlias = ArrowStream | Mapping[str, Any] | Iterable[Any] | Any
"""An Arrow stream or a dataframe; a dict of columns; a list of dicts; an iterator of frames."""
ColumnType: TypeAlias = str | ArrowSchema
"""As in "long", "decimal(9, 2)" or "list<string>", or a pyarrow type."""
SchemaLike: TypeAlias = Schema | ArrowSchema | Mapping[str, ColumnType] | Data


class Source:
    """Rows that Bergy itself reads from a table. They need no trip through Arrow's C interface."""

    def _open(self) -> _native.Stream:
        raise NotImplementedError


def native_rows(rows: Data, table: Schema | None, *, alike: bool = False) -> _native.Input:
    """`table` is where they go. With `alike`, a list's dicts must all have the same keys."""
    if isinstance(rows, Source):
        return rows._open()
    if is_instance(rows, "duckdb", "DuckDBPyRelation") and find_spec("pyarrow"):
        _refuse_lossy_exports(rows)
        # Its own stream would hold the whole result in memory.
        rows = rows.to_arrow_reader(_BATCH_ROWS)  # type: ignore[union-attr]
    elif is_instance(rows, "pyarrow.dataset", "Dataset"):
        rows = rows.scanner().to_reader()  # type: ignore[union-attr]
    if_empty: Any = table
    if is_instance(rows, "pyarrow", "RecordBatchReader"):
        if_empty = rows.schema  # type: ignore[union-attr]
    streams = (one_stream(frame, table, alike=alike) for frame in _frames(rows))
    return streams, None if if_empty is None else if_empty.__arrow_c_schema__()


def one_stream(rows: Data, table: Schema | None, *, alike: bool = False) -> object:
    """The capsule of a frame's stream."""
    frame: Any = rows
    _refuse_lossy_exports(frame)
    if (
        is_instance(frame, "pandas", "DataFrame")
        or isinstance(frame, Mapping)
        or _is_records(frame)
    ):
        frame = _with_pyarrow(frame, table, alike)
    elif hasattr(frame, "__arrow_c_array__") and not hasattr(frame, "__arrow_c_stream__"):
        frame = need("pyarrow").record_batch(frame)
    if not hasattr(frame, "__arrow_c_stream__"):
        raise TypeError(
            "rows must be a dataframe, an Arrow stream, a dict of columns, a list of dicts or an "
            f"iterator of frames, not {_kind_of(rows)}"
        )
    return frame.__arrow_c_stream__()


def _frames(rows: Any) -> Iterator[Data]:  # noqa: ANN401
    # Python pulls these itself: a C stream would keep only the text of what they raise.
    if is_instance(rows, "polars", "LazyFrame"):
        yield rows.clear().collect()
        yield from rows.collect_batches()
    elif is_instance(rows, "pyarrow", "RecordBatchReader") or _is_parts(rows):
        for part in rows:
            yield from _frames(part)
    else:
        yield rows


def _is_records(rows: object) -> bool:
    return isinstance(rows, list | tuple) and bool(rows) and isinstance(rows[0], Mapping)


def _is_parts(rows: object) -> bool:
    if hasattr(rows, "__arrow_c_stream__") or _is_records(rows):
        return False
    return isinstance(rows, Iterator | list | tuple)


def _with_pyarrow(frame: Any, table: Schema | None, alike: bool = False) -> Any:  # noqa: ANN401
    from bergy import _plain_data

    known = table.fields if table else []
    if isinstance(frame, Mapping):
        return _plain_data.from_columns(frame, known)
    if _is_records(frame):
        return _plain_data.from_records(frame, known, alike=alike)
    return _plain_data.from_pandas(frame, known)


def _refuse_lossy_exports(frame: Any) -> None:  # noqa: ANN401
    """As Arrow, Polars' objects are their addresses, and DuckDB's times have lost their zones."""
    if is_instance(frame, "polars", "DataFrame"):
        types, lossy = frame.dtypes, r"^Object$"
    elif is_instance(frame, "duckdb", "DuckDBPyRelation"):
        types, lossy = frame.types, r"\bTIME WITH TIME ZONE"
    else:
        return
    for name, kind in zip(frame.columns, types, strict=True):
        if re.search(lossy, str(kind)):
            raise _unsupported_type(name, kind)


def _kind_of(value: object) -> str:
    """With its library, since many have a DataFrame."""
    library = type(value).__module__.partition(".")[0]
    return f"{library}.{type(value).__name__}".removeprefix("builtins.")


def native_type(column_type: ColumnType) -> object:
    if isinstance(column_type, str):
        return column_type
    if not hasattr(column_type, "__arrow_c_schema__"):
        raise TypeError(f"a type is text like 'long', or a pyarrow type, not {column_type!r}")
    return column_type.__arrow_c_schema__()


def native_field(
    name: str,
    column_type: ColumnType,
    required: bool = False,
    doc: str = "",
    default: object = None,
) -> dict[str, object]:
    return {
        "name": name,
        "type": native_type(column_type),
        "required": required,
        "doc": doc,
        "default": plain_value(default),
    }


def native_schema(schema: SchemaLike) -> object:
    given: Any = schema
    if is_instance(given, "pandas", "DataFrame"):
        given = _with_pyarrow(given, None)
    elif is_instance(given, "polars", "LazyFrame"):
        given = given.collect_schema()
    if not hasattr(given, "__arrow_c_schema__") or isinstance(given, Source):
        given = getattr(given, "schema", given)
    if isinstance(given, Schema):
        return given.json
    if hasattr(given, "__arrow_c_schema__"):
        return given.__arrow_c_schema__()
    if isinstance(given, Mapping):
        return [native_field(name, column_type) for name, column_type in given.items()]
    raise TypeError(
        f"a schema is an Arrow schema, a dataframe or a dict of types, not {_kind_of(schema)}"
    )
