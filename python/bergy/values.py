"""What Bergy's calls give back. The native module fills each class's fields by position."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal

from bergy import _display, _native
from bergy.errors import Error

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Field:
    """A column, or a part of one."""

    id: int
    name: str
    type: str
    """In the specification's spelling, such as `long` or `list<string>`."""
    required: bool
    doc: str
    fields: list[Field] = field(repr=False)
    """A struct's fields, a list's element, or a map's key and value."""


@dataclass(frozen=True, repr=False)
class Schema:
    """The columns of a table or a scan. `pyarrow.schema` and `polars.Schema` take it."""

    id: int
    fields: list[Field]
    identifier_fields: list[str]
    json: str

    @property
    def names(self) -> list[str]:
        """Of the top-level columns."""
        return [column.name for column in self.fields]

    def __getitem__(self, name: str) -> Field:
        return {column.name: column for column in self.fields}[name]

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[Field]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __arrow_c_schema__(self) -> object:
        return _native.arrow_schema(self.json)

    def __repr__(self) -> str:
        return _display.as_text(self._columns())

    def _repr_html_(self) -> str:
        return _display.as_html(self._columns())

    def _columns(self) -> _display.Columns:
        columns: _display.Columns = [
            ("column", [each.name for each in self]),
            ("type", [each.type + (" not null" if each.required else "") for each in self]),
        ]
        if any(each.doc for each in self):
            columns.append(("doc", [each.doc for each in self]))
        return columns


@dataclass(frozen=True)
class Snapshot:
    """The rows of a table after one commit."""

    id: int
    parent_id: int | None
    sequence_number: int
    timestamp_ms: int
    operation: Literal["append", "replace", "overwrite", "delete"] | None
    summary: dict[str, str] = field(repr=False)
    manifest_list: str = field(repr=False)
    schema_id: int | None = field(repr=False)

    @property
    def committed_at(self) -> datetime:
        """In UTC."""
        return EPOCH + timedelta(milliseconds=self.timestamp_ms)


@dataclass(frozen=True)
class Ref:
    """A branch or a tag of a table."""

    kind: Literal["branch", "tag"]
    snapshot_id: int
    max_ref_age_ms: int | None
    min_snapshots_to_keep: int | None
    max_snapshot_age_ms: int | None


@dataclass(frozen=True)
class RefMove:
    """The snapshot that a branch was at, the one that it is at, and the one that was picked."""

    previous: int | None
    current: int
    source: int | None


@dataclass(frozen=True)
class CatalogRef:
    """A branch or a tag of a whole Nessie catalog."""

    name: str
    kind: Literal["branch", "tag"]
    hash: str


@dataclass(frozen=True)
class View:
    """The current version of a view."""

    uuid: str
    location: str
    version_id: int
    schema: Schema = field(repr=False)
    sql: dict[str, str]
    """By dialect."""
    default_namespace: str
    properties: dict[str, str] = field(repr=False)


@dataclass(frozen=True)
class WriteResult:
    """What a write added. `snapshot` is None when there was nothing to commit."""

    snapshot: Snapshot | None
    added_rows: int
    added_files: int


@dataclass(frozen=True)
class RowsResult:
    """What a change did to rows. `snapshot` is None when there was nothing to commit."""

    snapshot: Snapshot | None
    inserted_rows: int
    updated_rows: int
    deleted_rows: int


@dataclass(frozen=True)
class DataFile:
    """A data file, a delete file or a deletion vector."""

    path: str
    content: Literal["data", "position_deletes", "equality_deletes"]
    format: Literal["parquet", "orc", "avro", "puffin"]
    record_count: int
    size_bytes: int
    spec_id: int
    partition: dict[str, str | None]
    """Each value as text."""
    encoded: str = field(repr=False)
    """All that a commit records of it, metrics included."""


@dataclass(frozen=True)
class ScanTask:
    """A data file to read, with the deletes that apply to it."""

    file: DataFile
    deletes: list[DataFile]
    sequence_number: int
    all_rows_match: bool


@dataclass(frozen=True)
class PlanSummary:
    """What a scan reads, and what it skips."""

    files: int
    files_skipped: int
    delete_files: int
    records: int
    bytes: int
    manifests_read: int
    manifests_skipped: int


@dataclass(frozen=True)
class MigratedEntry:
    """What became of one table or view."""

    name: str
    is_view: bool
    outcome: Literal["registered", "already_there", "failed"]
    detail: str
    """Its metadata file, or why it failed."""


@dataclass(frozen=True)
class FileTally:
    """A number of files, and their size together."""

    files: int
    bytes: int


@dataclass(frozen=True)
class RewriteResult:
    """What a rewrite replaced. Groups fail without raising only with `partial_progress`."""

    removed: FileTally
    added: FileTally
    removed_deletes: FileTally
    failed_files: int
    failure: Error | None


@dataclass(frozen=True)
class ExpireResult:
    """The snapshots and refs that expired, and the files that went with them."""

    snapshot_ids: list[int]
    refs: list[str]
    total: FileTally
    data_files: FileTally
    position_delete_files: FileTally
    equality_delete_files: FileTally
    manifests: FileTally
    manifest_lists: FileTally
    statistics_files: FileTally
    metadata_files: FileTally


@dataclass(frozen=True)
class StoredFile:
    """A file as storage lists it."""

    location: str
    size_bytes: int
    modified_ms: int


@dataclass(frozen=True)
class StatisticsFile:
    """Statistics of one snapshot, or of its partitions."""

    snapshot_id: int
    path: str
    size_bytes: int


@dataclass(frozen=True)
class RewritePathResult:
    """What to register at the target, and a CSV file of what to copy there."""

    metadata_location: str
    file_list_location: str
    manifests: int
    delete_files: int


@dataclass(frozen=True)
class TableHealth:
    """The current snapshot's files. `history` is what expiry could give back."""

    data: FileTally
    deletes: FileTally
    manifests: FileTally
    small_files: int
    old_spec_files: int
    records: int
    position_deletes: int
    equality_deletes: int
    delete_ratio: float
    snapshots: int
    history: FileTally


@dataclass(frozen=True)
class Damage:
    """One file that is missing or wrong."""

    kind: str
    role: str
    file: str
    detail: str
    in_current_snapshot: bool
    repaired: bool


@dataclass(frozen=True)
class CheckReport:
    """What a check found. `advice` says how to recover, or how to undo a repair."""

    is_whole: bool
    checked: FileTally
    damage: list[Damage]
    newest_whole_snapshot: int | None
    advice: str
    dropped_files: int
    dropped_rows: int


@dataclass(frozen=True)
class MaintenanceStep:
    """One action that maintenance took, or would take."""

    action: str
    outcome: str
    removed: FileTally
    added: FileTally
    note: str


@dataclass(frozen=True)
class MaintenanceReport:
    """What maintenance did. `failure` is why its last step failed."""

    before: TableHealth = field(repr=False)
    after: TableHealth = field(repr=False)
    steps: list[MaintenanceStep]
    freed: FileTally
    failure: Error | None
