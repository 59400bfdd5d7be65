from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self, TypedDict, TypeVar, Unpack, get_args

from bergy import _arguments, _native
from bergy._arguments import Location, Names, Properties
from bergy._conditions import Where, text_of
from bergy._inputs import Data, Source, native_rows, one_stream
from bergy._rows import Rows
from bergy._table_base import TableBase
from bergy.errors import InvalidArgumentError, UnsupportedError
from bergy.values import DataFile, RowsResult, WriteResult

Result = TypeVar("Result")
WriteMode = Literal["append", "overwrite", "overwrite_partitions"]
RowAction = Literal["delete", "update", "insert", "keep"]


class WriteOptions(TypedDict, total=False):
    """What every write takes by keyword."""

    branch: str
    """Instead of main. It is made if it does not exist."""
    wap_id: str
    """Stages the snapshot under this id for `publish_changes`, and moves no branch."""
    merge_schema: bool
    """First adds the columns that the table lacks, and widens those that are too narrow."""
    summary: Properties
    """Stored with the snapshot."""


def check_keywords(given: Mapping[str, object], known: Iterable[str]) -> None:
    if unknown := given.keys() - known:
        raise TypeError(f"there is no option '{min(unknown)}'; there are: {', '.join(known)}")


def native_options(options: WriteOptions, rows: Data = None) -> dict[str, Any]:
    check_keywords(options, WriteOptions.__annotations__)
    summary = _arguments.properties(options.get("summary"))
    return {**options, "summary": summary, "read_tables": isinstance(rows, Source)}


class TableWrites(TableBase):
    """Changes to a table's rows and files. Columns are matched by name."""

    def append(self, rows: Data, **options: Unpack[WriteOptions]) -> WriteResult:
        """Adds rows: a dataframe, an Arrow stream, an iterator of frames, or plain Python data."""
        return self._native.append(self._rows(rows), native_options(options, rows))

    def overwrite(
        self, rows: Data, where: Where = None, **options: Unpack[WriteOptions]
    ) -> WriteResult:
        """Replaces the rows that match `where`, by default all. Every new row must match it too.

        Raises `ConflictError` if a rival added or removed such rows since this handle's version.
        """
        return self._native.overwrite(self._rows(rows), text_of(where), native_options(options))

    def overwrite_partitions(
        self, rows: Data, *, rows_depend_on_table: bool = False, **options: Unpack[WriteOptions]
    ) -> WriteResult:
        """Replaces the partitions that `rows` fall in, and no others.

        With `rows_depend_on_table`, a rival's change to them since this handle's version raises
        `ConflictError`. Otherwise the rival's rows are replaced too.
        """
        depends = {"rows_depend_on_table": rows_depend_on_table or isinstance(rows, Source)}
        return self._native.overwrite_partitions(
            self._rows(rows), native_options(options) | depends
        )

    def upsert(
        self, rows: Data, on: Names | None = None, **options: Unpack[WriteOptions]
    ) -> RowsResult:
        """Updates the stored rows that have the key of one of `rows`, and inserts the others.

        Only the columns given are updated. The key `on` is by default the table's identifier
        fields. A key that is null or repeated is refused.
        """
        key = {"on": _arguments.listed(on)}
        # A dict that left a column out would erase its stored value.
        return self._native.upsert(self._rows(rows, alike=True), native_options(options) | key)

    def upsert_writer(
        self, on: Names | None = None, **options: Unpack[WriteOptions]
    ) -> UpsertWriter:
        """A writer for a stream of upserts and deletes, which never reads the table."""
        key = {"on": _arguments.listed(on)}
        return UpsertWriter(self._native.upsert_writer(native_options(options) | key), self)

    def delete(self, where: Where, **options: Unpack[WriteOptions]) -> RowsResult:
        """Removes the rows that match. To remove all, use `truncate`."""
        if not text_of(where).strip():
            raise TypeError("delete needs a condition: to remove every row, use truncate()")
        return self._native.delete(text_of(where), native_options(options))

    def truncate(self, **options: Unpack[WriteOptions]) -> RowsResult:
        """Removes every row. Earlier snapshots keep theirs."""
        return self._native.delete("", native_options(options))

    def update(
        self, values: Mapping[str, object], where: Where = None, **options: Unpack[WriteOptions]
    ) -> RowsResult:
        """Gives the matching rows these values. "a.b" is a field of a struct."""
        plain = _arguments.plain_value(values)
        return self._native.update(plain, text_of(where), native_options(options))

    def update_with(
        self,
        columns: Names,
        compute: Callable[[Rows], Data],
        where: Where = None,
        *,
        using: Names | None = None,
        **options: Unpack[WriteOptions],
    ) -> RowsResult:
        """Sets `columns` of the matching rows to what `compute` returns for them, in that order.

        It is given a batch at a time with the columns `using`, by default all, and returns as many
        rows. It is called again for the same rows if the update loses a race.
        """
        update = {
            "set": _arguments.listed(columns),
            "using": _arguments.listed(using),
            "compute": lambda rows: one_stream(compute(Rows(rows)), self.schema),
        }
        return self._native.update_with(update, text_of(where), native_options(options))

    def change_rows(
        self,
        rows: Data,
        clauses: Sequence[tuple[RowAction, Names]],
        where: Where = None,
        *,
        command: Literal["delete", "update", "merge"] = "merge",
        **options: Unpack[WriteOptions],
    ) -> RowsResult:
        """Changes single rows that an engine found in a scan of this handle's version.

        A clause is an action and the columns that it assigns. `rows` has, by position: the stored
        row's `_file` and `_pos`, null for an insert; the number of its clause, from 0; and a value
        for each assigned column, in the order of first mention. `where` holds for every stored row
        that is changed or was depended on.
        """
        assigned = [_arguments.listed(names) for _, names in clauses]
        columns = list(dict.fromkeys(name for names in assigned for name in names))
        known = self.schema
        changes = {
            "command": command,
            "columns": [[name] if name in known else _native.parse_name(name) for name in columns],
            "clauses": [
                {"action": action, "assigns": list(map(columns.index, names))}
                for (action, _), names in zip(clauses, assigned, strict=True)
            ],
            "where": text_of(where),
            "rows": self._rows(rows),
        }
        return self._native.change_rows(changes, native_options(options))

    def retry_on_conflict(self, change: Callable[[], Result]) -> Result:
        """Calls `change`, which reads this table and commits once, until no rival spoils it.

        After each `ConflictError` the handle moves to the latest version, within the table's
        `commit.retry.*` budget.
        """
        return self._native.retry_on_conflict(change)

    def add_files(
        self,
        location: Location,
        format: Literal["parquet", "orc", "avro"] = "parquet",
        *,
        partition_filter: Properties | None = None,
        check_duplicates: bool = True,
    ) -> WriteResult:
        """Adopts a file, or a folder's files, where they lie. `name=value` folders partition."""
        options = {
            "location": _arguments.location(location),
            "format": format,
            "partition_filter": _arguments.properties(partition_filter),
            "check_duplicates": check_duplicates,
        }
        return self._native.add_files(options)

    def write_files(self, rows: Data, where: Where = None) -> list[DataFile]:
        """Writes data files for `commit_files`, in any process, and commits nothing.

        A row that does not match `where` is refused.
        """
        return self._native.write_files(self._rows(rows), text_of(where))

    def commit_files(
        self,
        files: Iterable[DataFile],
        mode: WriteMode = "append",
        where: Where = None,
        **options: Unpack[WriteOptions],
    ) -> WriteResult:
        """Commits what `write_files` made for this handle's version, as one snapshot.

        `where` is for an overwrite, and is what `write_files` was given.
        """
        return self._native.commit_files(files, self._commit_options(mode, where, options))

    def change_files(
        self,
        added: Iterable[DataFile] = (),
        removed: Iterable[DataFile] = (),
        *,
        depends_on: Where = None,
        **options: Unpack[WriteOptions],
    ) -> WriteResult:
        """Adds and removes whole files. `depends_on` is the rows that were read to decide so."""
        read = None if depends_on is None else text_of(depends_on)
        change = {"added": added, "removed": removed, "depends_on": read}
        return self._native.change_files(change, native_options(options))

    def rewrite_files(
        self,
        removed: Iterable[DataFile],
        added: Iterable[DataFile],
        **options: Unpack[WriteOptions],
    ) -> WriteResult:
        """Swaps files for others with the same rows, as they were at this handle's version."""
        return self._native.rewrite_files(removed, added, native_options(options))

    def _commit_options(
        self, mode: WriteMode, where: Where, options: WriteOptions
    ) -> _native.Options:
        if mode not in get_args(WriteMode):
            raise InvalidArgumentError(f"'{mode}' is not one of: {', '.join(get_args(WriteMode))}")
        if text_of(where).strip() and mode != "overwrite":
            raise InvalidArgumentError("where is only for the mode 'overwrite'")
        if options.get("merge_schema"):
            raise UnsupportedError(
                "files that are written apart from their commit cannot merge schemas\n"
                "First call update_schema().union_by_name()."
            )
        return native_options(options) | {"mode": mode, "where": text_of(where)}

    def _rows(self, rows: Data, *, alike: bool = False) -> _native.Input:
        return native_rows(rows, self.schema, alike=alike)


class UpsertWriter:
    """Upserts and deletes by equality deletes: cheap to write, and slower to read until compacted.

    For one thread at a time. In a `with` block it commits at the end, unless the block raised.
    """

    def __init__(self, native: _native.UpsertWriter, table: TableWrites) -> None:
        self._native = native
        self._table = table

    def upsert(self, rows: Data) -> None:
        """Whole rows. Of several changes to one key, the last wins."""
        self._native.upsert(self._table._rows(rows))

    def delete(self, keys: Data) -> None:
        """Only the key's columns are looked at."""
        self._native.remove(self._table._rows(keys))

    def commit(self, summary: Properties | None = None) -> WriteResult:
        """Makes one snapshot of what was given since the last. After a failure, call it again."""
        return self._native.commit(_arguments.properties(summary))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.commit()
