from __future__ import annotations

import os
import re
import threading
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from bergy import _arguments, _native
from bergy._arguments import Location, Name, Names, Properties, dotted, levels
from bergy._handle import Handle
from bergy._inputs import Data, SchemaLike, native_rows, native_schema
from bergy._native import Table as NativeTable
from bergy._sql import Parameters, SqlResult, SqlSession
from bergy._table import IfExists, Table
from bergy.errors import InvalidArgumentError
from bergy.values import CatalogRef, View

DEFAULT_NAMESPACE = "default"

default_limits: _native.Options = {}
"""This process's `threads` and `memory`, for connections that do not say."""


def connect(
    target: Location | None = None,
    *,
    warehouse: Location | None = None,
    properties: Properties | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
) -> Catalog:
    """Opens a catalog: a warehouse folder, a URI, or a name from `.bergy.yaml`.

    By default it is `BERGY_CATALOG`, else the configured default, else `./warehouse`. `properties`
    have Iceberg's standard names. `memory`, in bytes or like "2GB", is what one operation may hold
    before it spills to disk. Nothing is created until something is written.
    """
    name, settings = _native.resolve(
        _arguments.location(target),
        _arguments.location(warehouse),
        _arguments.properties(properties),
    )
    if settings.get("uri", "").startswith("sqlite:") and "warehouse" in settings:
        settings["warehouse"] = _absolute(settings["warehouse"])
    reopen = partial(_open_catalog, {"threads": threads, "memory": memory}, name, settings)
    return Catalog(Handle(reopen(), reopen), name, settings)


def open_table(
    location: Location,
    *,
    moved: bool = False,
    properties: Properties | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
) -> Table:
    """Opens a table for reading, from its folder or one of its metadata files.

    `moved` is for a copy: the location that it records is replaced by where it lies.
    """
    limits = {"threads": threads, "memory": memory}
    settings = _arguments.properties(properties)
    place = _absolute(_arguments.location(location))
    reopen = partial(_open_location, limits, place, moved, settings)
    return Table(Handle(reopen(), reopen))


def _absolute(location: str) -> str:
    """Another process may be in another folder."""
    return location if re.match(r"[\w+.-]+:", location) else str(Path(location).absolute())


def _with_defaults(limits: _native.Options) -> _native.Options:
    return default_limits | {name: limit for name, limit in limits.items() if limit is not None}


def _open_catalog(limits: _native.Options, name: str, settings: dict[str, str]) -> _native.Catalog:
    return _native.open_catalog(_with_defaults(limits), name, settings)


def _open_location(
    limits: _native.Options, location: str, moved: bool, settings: dict[str, str]
) -> _native.Table:
    return _native.open_table(_with_defaults(limits), location, moved, settings)


def _load_table(catalog: Handle[_native.Catalog], name: str) -> _native.Table:
    return catalog.get().table(name)


class Catalog:
    """Names for tables and views. A bare name is in the namespace `default`. See `connect`.

    Threads may share it. In another process, by a fork or a pickle, it connects anew. A pickle
    holds its properties, secrets included.
    """

    def __init__(
        self, handle: Handle[_native.Catalog], name: str, settings: dict[str, str]
    ) -> None:
        self._handle = handle
        self._settings = settings
        self._sessions = threading.local()
        self.name = name

    @property
    def _native(self) -> _native.Catalog:
        return self._handle.get()

    def __reduce__(self) -> tuple[Any, ...]:
        return Catalog, (self._handle, self.name, self._settings)

    def __repr__(self) -> str:
        return f"<bergy.{type(self).__name__} {self.name!r}>"

    def table(self, name: Name) -> Table:
        """The table at its latest version. `NotFoundError` names the nearest that exists."""
        return self._wrap(self._native.table(dotted(name)))

    def table_exists(self, name: Name) -> bool:
        """Whether `table` would find it."""
        return self._native.find_table(dotted(name)) is not None

    def list_tables(self, namespace: Name = DEFAULT_NAMESPACE) -> list[str]:
        """Each with its namespace."""
        return self._native.list_tables(levels(namespace))

    def create_table(
        self,
        name: Name,
        schema: SchemaLike | None = None,
        *,
        rows: Data | None = None,
        partition_by: Names = (),
        order_by: Names = (),
        identifier_fields: Names = (),
        properties: Properties | None = None,
        location: Location | None = None,
        if_exists: IfExists = "fail",
    ) -> Table:
        """Makes a table, and its namespace if there is none.

        `schema` is an Arrow schema, a dataframe's, or a dict such as `{"id": "long"}`; by default
        that of `rows`, which are committed together with it. `partition_by` has terms such as
        "day(ts)" and "bucket(16, id)". Replacing a table keeps its history.
        """
        if schema is None and rows is None:
            raise TypeError("create_table needs a schema or rows")
        known = (
            None if schema is None or rows is None else _native.parse_schema(native_schema(schema))
        )
        definition = {
            "schema": None if schema is None else native_schema(schema),
            "partition_by": _arguments.listed(partition_by),
            "order_by": _arguments.listed(order_by),
            "identifier_fields": _arguments.listed(identifier_fields),
            "properties": _arguments.properties(properties),
            "location": _arguments.location(location),
            "if_exists": if_exists,
            "rows": None if rows is None else native_rows(rows, known),
        }
        return self._wrap(self._native.create_table(dotted(name), definition))

    def register_table(self, name: Name, metadata_location: Location) -> Table:
        """Gives a name to a table that exists in storage."""
        file = _arguments.location(metadata_location)
        return self._wrap(self._native.register_table(dotted(name), file))

    def unregister_table(self, name: Name) -> str:
        """Removes the name and no file. Returns the metadata file, to register elsewhere."""
        return self._native.unregister_table(dotted(name))

    def rename_table(self, name: Name, to: Name) -> None:
        """Its files stay where they are."""
        self._native.rename_table(dotted(name), dotted(to))

    def drop_table(self, name: Name, *, purge: bool = False) -> None:
        """`purge` also deletes its files."""
        self._native.drop_table(dotted(name), purge)

    def sql(self, script: str, parameters: Parameters | None = None) -> SqlResult:
        """Runs the statements in turn, up to the first that fails, and gives the last result.

        `parameters` are values for each `?`, or for `$1` and `$name`. `USE`, `SET` and temporary
        tables last for this thread. A transaction must end in the script that begins it.
        """
        if getattr(self._sessions, "process", None) != os.getpid():
            self._sessions.session, self._sessions.process = self.sql_session(), os.getpid()
        session: SqlSession = self._sessions.session
        try:
            result = session.sql(script, parameters)
        finally:
            # Or later statements would seem to take effect, and never be committed.
            if left_open := session.in_transaction:
                session.sql("ROLLBACK")
        if left_open:
            raise InvalidArgumentError(
                "the script left its transaction open, so that was rolled back\n"
                "End it with COMMIT, or use transaction() or sql_session()."
            )
        return result

    def sql_session(self) -> SqlSession:
        """A SQL session of its own, in which a transaction may span calls."""
        return SqlSession(self._native.sql())

    def transaction(
        self, isolation: Literal["serializable", "snapshot"] = "serializable"
    ) -> Transaction:
        """Begins a transaction, which sees every table as it is now. It is for a `with` block."""
        native = self._native.transaction(isolation)
        return Transaction(Handle(native, None), self.name, self._settings)

    def create_namespace(self, name: Name, properties: Properties | None = None) -> None:
        """Raises `AlreadyExistsError` if there is one."""
        self._native.create_namespace(levels(name), _arguments.properties(properties))

    def drop_namespace(self, name: Name) -> None:
        """It must be empty."""
        self._native.drop_namespace(levels(name))

    def namespace_exists(self, name: Name) -> bool:
        """`default` always does."""
        return self._native.namespace_exists(levels(name))

    def list_namespaces(self, parent: Name = "") -> list[str]:
        """Those directly in `parent`, by default the top ones."""
        return list(map(dotted, self._native.list_namespaces(levels(parent))))

    def namespace_properties(self, name: Name) -> dict[str, str]:
        """A copy."""
        return self._native.namespace_properties(levels(name))

    def update_namespace_properties(
        self, name: Name, set: Properties | None = None, remove: Names = ()
    ) -> None:
        """Sets some and removes others."""
        changes = _arguments.properties(set), _arguments.listed(remove)
        self._native.update_namespace_properties(levels(name), *changes)

    def view(self, name: Name) -> View:
        """Its definition. `sql` reads its rows."""
        return self._native.view(dotted(name))

    def view_exists(self, name: Name) -> bool:
        """Whether `view` would find it."""
        return self._native.find_view(dotted(name)) is not None

    def list_views(self, namespace: Name = DEFAULT_NAMESPACE) -> list[str]:
        """Each with its namespace."""
        return self._native.list_views(levels(namespace))

    def create_view(
        self,
        name: Name,
        schema: SchemaLike,
        sql: str | Mapping[str, str],
        *,
        default_namespace: Name = "",
        properties: Properties | None = None,
        if_exists: IfExists = "fail",
    ) -> View:
        """Stores a view unchecked: Bergy's SQL, or a dict of SQL by dialect.

        `CREATE VIEW` in `sql` checks the query and works its schema out.
        """
        definition = {
            "schema": native_schema(schema),
            "sql": {"duckdb": sql} if isinstance(sql, str) else dict(sql),
            "default_namespace": levels(default_namespace),
            "properties": _arguments.properties(properties),
        }
        return self._native.create_view(dotted(name), definition, if_exists)

    def register_view(self, name: Name, metadata_location: Location) -> View:
        """Gives a name to a view that exists in storage."""
        return self._native.register_view(dotted(name), _arguments.location(metadata_location))

    def rename_view(self, name: Name, to: Name) -> None:
        """Views that name it do not follow."""
        self._native.rename_view(dotted(name), dotted(to))

    def drop_view(self, name: Name) -> None:
        """The tables under it stay."""
        self._native.drop_view(dotted(name))

    def list_refs(self) -> list[CatalogRef]:
        """The branches and tags of a whole Nessie catalog."""
        return self._native.list_refs()

    def create_ref(
        self, name: str, kind: Literal["branch", "tag"] = "branch", *, source: str = ""
    ) -> CatalogRef:
        """For Nessie. `source` is "NAME" or "NAME@HASH"; by default the ref in use."""
        return self._native.create_ref(name, kind, source)

    def drop_ref(self, name: str, kind: Literal["branch", "tag"] = "branch") -> None:
        """For Nessie."""
        self._native.drop_ref(name, kind)

    def merge_ref(self, source: str, into: str = "") -> CatalogRef:
        """For Nessie. Raises `ConflictError` if both have changed one table."""
        return self._native.merge_ref(source, into)

    def _wrap(self, table: NativeTable) -> Table:
        reopen = self._handle.reopen and partial(_load_table, self._handle, table.name())
        return Table(Handle(table, reopen))


class Transaction(Catalog):
    """A catalog whose tables stay as of one instant, and whose changes are committed together.

    A `with` block commits it at the end, or rolls it back if the block raised. It holds no lock,
    so `commit` raises `ConflictError` if a rival got in the way.
    """

    _has_ended = False

    def commit(self) -> None:
        """Ends the transaction, even when it raises."""
        self._has_ended = True
        self._native.commit()

    def rollback(self) -> None:
        """Ends the transaction, and removes the files that it wrote."""
        self._has_ended = True
        self._native.rollback()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._has_ended:
            return
        if kind is None:
            self.commit()
        else:
            self.rollback()
