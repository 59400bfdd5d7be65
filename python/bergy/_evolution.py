"""Changes to a table's shape. No data is rewritten."""

from __future__ import annotations

from collections.abc import Callable
from typing import Self

from bergy import _arguments
from bergy._arguments import Names
from bergy._inputs import ColumnType, SchemaLike, native_field, native_schema, native_type
from bergy.errors import InvalidArgumentError

Change = dict[str, object]


class _Update:
    def __init__(self, apply: Callable[[list[Change]], None]) -> None:
        self._apply = apply
        # An Arrow capsule can be used once, so each commit makes its changes anew.
        self._changes: list[Callable[[], Change]] = []

    def commit(self) -> None:
        """Makes the changes, in turn, as one commit."""
        self._apply([change() for change in self._changes])
        self._changes.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.commit()

    def __repr__(self) -> str:
        return f"<bergy.{type(self).__name__}: {len(self._changes)} to commit()>"

    def _add(self, change: Callable[[], Change]) -> Self:
        self._changes.append(change)
        return self


class SchemaUpdate(_Update):
    """Gathers changes to columns until `commit`, or the end of its `with` block.

    "a.b" is field b of struct a. `element`, `key` and `value` step into lists and maps.
    """

    def add_column(
        self,
        name: str,
        type: ColumnType,
        *,
        parent: str | None = None,
        required: bool = False,
        doc: str = "",
        default: object = None,
        first: bool = False,
        before: str | None = None,
        after: str | None = None,
    ) -> Self:
        """Adds a column, or a field of the struct `parent`. A required one needs a default."""
        change = {"kind": "add", "column": parent} | _position(first, before, after)
        return self._add(
            lambda: change | {"value": native_field(name, type, required, doc, default)}
        )

    def drop_column(self, column: str) -> Self:
        """Its values never come back, even if a column of its name does."""
        return self._change("drop", column)

    def rename_column(self, column: str, name: str) -> Self:
        """Stored values follow it."""
        return self._change("rename", column, name)

    def move_column(
        self,
        column: str,
        *,
        first: bool = False,
        before: str | None = None,
        after: str | None = None,
    ) -> Self:
        """Among its siblings; by default to the end."""
        change = {"kind": "move", "column": column} | _position(first, before, after)
        return self._add(lambda: change)

    def widen_column(self, column: str, type: ColumnType) -> Self:
        """For example from int to long, or to a decimal with more digits."""
        return self._add(lambda: {"kind": "widen", "column": column, "value": native_type(type)})

    def make_optional(self, column: str) -> Self:
        """Lets it hold nulls. There is no way back."""
        return self._change("require", column, False)

    def set_doc(self, column: str, doc: str) -> Self:
        """Sets its comment."""
        return self._change("doc", column, doc)

    def set_default(self, column: str, default: object) -> Self:
        """What a write that leaves the column out stores. It needs format version 3."""
        return self._change("default", column, _arguments.plain_value(default))

    def set_identifier_fields(self, columns: Names) -> Self:
        """The required columns that tell rows apart: the default key of upserts."""
        return self._change("identify", None, _arguments.listed(columns))

    def union_by_name(self, schema: SchemaLike) -> Self:
        """Adds the columns that the table lacks, and widens those that `schema` has wider."""
        return self._add(lambda: {"kind": "union", "value": native_schema(schema)})

    def _change(self, kind: str, column: str | None, value: object = None) -> Self:
        return self._add(lambda: {"kind": kind, "column": column, "value": value})


class SpecUpdate(_Update):
    """Gathers changes to partitioning until `commit`, or the end of its `with` block."""

    def add_field(self, term: str, name: str | None = None) -> Self:
        """As in "region", "day(ts)" or "bucket(16, id)". Stored files stay as they are."""
        return self._add(lambda: {"add": term, "name": name})

    def drop_field(self, term: str) -> Self:
        """By its term or its name."""
        return self._add(lambda: {"drop": term})


def _position(first: bool, before: str | None, after: str | None) -> Change:
    if first + (before is not None) + (after is not None) > 1:
        raise InvalidArgumentError("give only one of first, before and after")
    if before is not None:
        return {"position": "before", "sibling": before}
    if after is not None:
        return {"position": "after", "sibling": after}
    return {"position": "first" if first else "last"}
