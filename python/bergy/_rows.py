"""Rows on their way out of Bergy."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from bergy import _display, _native
from bergy._inputs import Source
from bergy._optional import need

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


class Readable:
    """Rows that any Arrow library can take without a copy, any number of times."""

    def to_arrow(self) -> pyarrow.Table:
        """All rows."""
        return need("pyarrow").RecordBatchReader.from_stream(self._all()).read_all()

    def to_batches(self) -> pyarrow.RecordBatchReader:
        """The rows a batch at a time. A table's are read as they are asked for."""
        reader = need("pyarrow").RecordBatchReader
        batches = (batch for part in self._parts() for batch in reader.from_stream(part))
        return reader.from_batches(need("pyarrow").schema(self), batches)

    def to_pandas(self, **options: Any) -> pandas.DataFrame:  # noqa: ANN401
        """All rows. `options` are those of `pyarrow.Table.to_pandas`.

        An integer column with nulls takes pandas' nullable type, since a float would lose digits.
        """
        pandas, types = need("pandas"), need("pyarrow").types
        table = self.to_arrow()
        frame = table.to_pandas(**{"integer_object_nulls": True} | options)
        for position, column in enumerate([] if options else table.columns):
            if types.is_integer(column.type) and column.null_count:
                frame.isetitem(position, pandas.array(frame.iloc[:, position], _nullable(column)))
        return frame

    def to_polars(self) -> polars.DataFrame:
        """All rows."""
        frame: polars.DataFrame = need("polars").DataFrame(self._all())
        return frame

    def to_pylist(self) -> list[dict[str, Any]]:
        """A dict for each row."""
        rows: list[dict[str, Any]] = self.to_arrow().to_pylist()
        return rows

    def __arrow_c_schema__(self) -> object:
        raise NotImplementedError

    def _all(self) -> _native.Rows:
        raise NotImplementedError

    def _parts(self) -> Iterator[_native.Rows]:
        raise NotImplementedError


def _nullable(column: pyarrow.ChunkedArray) -> str:
    return str(column.type).replace("uint", "UInt").replace("int", "Int")


class Rows(Readable):
    """Rows that are in memory."""

    def __init__(self, native: _native.Rows) -> None:
        self._native = native

    def __len__(self) -> int:
        return self._native.count()

    def __arrow_c_schema__(self) -> object:
        return self._native.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.__arrow_c_stream__()

    def __repr__(self) -> str:
        return _display.as_text(self._native.preview(_display.ROWS_SHOWN), footer=self._footer())

    def _repr_html_(self) -> str:
        return _display.as_html(self._native.preview(_display.ROWS_SHOWN), footer=self._footer())

    def _footer(self) -> str:
        shown = f"first {_display.ROWS_SHOWN} of " if len(self) > _display.ROWS_SHOWN else ""
        return shown + _display.count_of(len(self), "row")

    def _all(self) -> _native.Rows:
        return self._native

    def _parts(self) -> Iterator[_native.Rows]:
        yield self._native


class Stream(Readable, Source):
    """Rows that are read from a table each time they are used, in bounded memory."""

    def __init__(self, open_stream: Callable[[], _native.Stream]) -> None:
        self._open_stream = open_stream
        # Opened now, so that a mistake shows where it was made.
        self._unused = [open_stream()]

    def __arrow_c_schema__(self) -> object:
        stream = self._open()
        self._unused.append(stream)
        return stream.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._open().export()

    def __repr__(self) -> str:
        return "<bergy.Stream>"

    def _repr_html_(self) -> str:
        return self._first_rows_html("")

    def _first_rows_html(self, title: str) -> str:
        shown = _display.ROWS_SHOWN
        stream = self._open()
        cells: list[tuple[str, list[str | None]]] = []
        count = 0
        while count <= shown and (part := stream.next()) is not None:
            more = part.preview(max(shown - count, 0))
            earlier = cells or [(name, []) for name, _ in more]
            cells = [(name, [*a, *b]) for (name, a), (_, b) in zip(earlier, more, strict=True)]
            count += part.count()
        footer = f"first {shown} rows" if count > shown else _display.count_of(count, "row")
        return _display.as_html(list(cells) or stream.rest().preview(0), title, footer)

    def _open(self) -> _native.Stream:
        try:
            return self._unused.pop()
        except IndexError:
            return self._open_stream()

    def _all(self) -> _native.Rows:
        return self._open().rest()

    def _parts(self) -> Iterator[_native.Rows]:
        return iter(self._open().next, None)
