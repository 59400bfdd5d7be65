from __future__ import annotations

from datetime import date, datetime
from functools import partial
from typing import Literal

from bergy import _arguments, _native
from bergy._arguments import AsOf, Duration, Location, Names, Properties
from bergy._conditions import Where, text_of
from bergy._evolution import SchemaUpdate, SpecUpdate
from bergy._handle import Handle
from bergy._inputs import Source
from bergy._maintenance import Maintenance, Progress
from bergy._rows import Rows, Stream
from bergy._scan import Scan, at_version
from bergy._table_writes import TableWrites
from bergy.values import RefMove, Snapshot

IfExists = Literal["fail", "keep", "replace"]


class Table(TableWrites, Source):
    """A handle on one table. It reads the version that it last loaded or committed.

    Each change is one atomic commit on top of whatever is latest, and is retried when a rival
    commits first. Threads may share a handle. In another process, by a fork or a pickle, it
    loads the latest version.
    """

    def refresh(self) -> None:
        """Moves to the latest version."""
        self._native.refresh()

    def frozen(self) -> Table:
        """A handle that stays at this version, in other processes too, and commits nothing."""
        native = self._native.frozen()
        reopen = self._handle.reopen and partial(at_version, self._handle, native.metadata_json())
        return Table(Handle(native, reopen))

    def scan(
        self,
        where: Where = None,
        select: Names | None = None,
        *,
        as_of: AsOf = None,
        limit: int | None = None,
    ) -> Scan:
        """The rows that match `where`, with the columns `select`. Nothing is read yet.

        `as_of` is a snapshot or its id, a branch, a tag or a time. `_file`, `_pos` and the other
        metadata columns come on request.
        """
        options = {
            "where": text_of(where),
            "select": _arguments.listed(select),
            "as_of": _arguments.as_of(self._native, as_of),
            "limit": limit,
        }
        return Scan(self._native.scan(options), options, self._handle)

    def inspect(self, metadata_table: str, *, as_of: AsOf = None) -> Rows:
        """One of `bergy.METADATA_TABLES`, such as "snapshots", "files" or "partitions"."""
        state = _arguments.as_of(self._native, as_of)
        return Rows(self._native.inspect(metadata_table, state).rest())

    def changes(
        self,
        since: AsOf = None,
        until: AsOf = None,
        *,
        feed: Literal["appends", "changelog", "update_pairs", "net"] = "changelog",
        on: Names | None = None,
    ) -> Stream:
        """What changed after `since`, up to and with `until`, oldest first.

        Except in `appends`, rows have a `_change_type`. `on` is the key of update pairs.
        """
        options = {
            "since": _arguments.as_of(self._native, since),
            "until": _arguments.as_of(self._native, until),
            "feed": feed,
            "on": _arguments.listed(on),
        }
        # The first reading tells a transaction what it depends on, and later ones keep its version.
        versions = [self._native.frozen(), self._native]
        return Stream(lambda: (versions.pop() if versions[1:] else versions[0]).changes(options))

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.scan().__arrow_c_stream__()

    def update_schema(self) -> SchemaUpdate:
        """Begins a change to the columns, for a `with` block."""
        return SchemaUpdate(self._native.update_schema)

    def update_spec(self) -> SpecUpdate:
        """Begins a change to how new files are partitioned, for a `with` block."""
        return SpecUpdate(self._native.update_spec)

    def set_sort_order(self, order_by: Names) -> None:
        """How new files are sorted, as in `["region", "id DESC"]`. `[]` makes them unsorted."""
        self._native.set_sort_order(_arguments.listed(order_by))

    def update_properties(self, set: Properties | None = None, remove: Names = ()) -> None:
        """Setting `format-version` upgrades the table."""
        self._native.update_properties(_arguments.properties(set), _arguments.listed(remove))

    def set_location(self, location: Location) -> None:
        """For files written from now on."""
        self._native.set_location(_arguments.location(location))

    def create_branch(
        self,
        name: str,
        snapshot: int | Snapshot | None = None,
        *,
        if_exists: IfExists = "fail",
        max_ref_age: Duration | None = None,
        max_snapshot_age: Duration | None = None,
        min_snapshots_to_keep: int | None = None,
    ) -> None:
        """At `snapshot`, by default the current one. The ages and the count govern expiry."""
        options = _ref_options(snapshot, if_exists, max_ref_age)
        options["max_snapshot_age"] = _arguments.duration_ms(max_snapshot_age)
        options["min_snapshots_to_keep"] = min_snapshots_to_keep
        self._native.create_branch(name, options)

    def create_tag(
        self,
        name: str,
        snapshot: int | Snapshot | None = None,
        *,
        if_exists: IfExists = "fail",
        max_ref_age: Duration | None = None,
    ) -> None:
        """Names `snapshot`, by default the current one, and keeps it from expiring."""
        self._native.create_tag(name, _ref_options(snapshot, if_exists, max_ref_age))

    def drop_branch(self, name: str) -> None:
        """Its snapshots stay until they expire."""
        self._native.drop_branch(name)

    def drop_tag(self, name: str) -> None:
        """Its snapshot stays until it expires."""
        self._native.drop_tag(name)

    def rollback_to_snapshot(self, snapshot: int | Snapshot) -> RefMove:
        """Moves main back to an ancestor of the current snapshot."""
        return self._native.rollback_to_snapshot(_arguments.snapshot_id(snapshot))

    def rollback_to_timestamp(self, time: datetime | date) -> RefMove:
        """Moves main back to its latest ancestor from before `time`, by default in UTC."""
        return self._native.rollback_to_timestamp(_arguments.time_ms(time))

    def set_current_snapshot(self, snapshot: int | Snapshot) -> RefMove:
        """Moves main to any snapshot."""
        return self._native.set_current_snapshot(_arguments.snapshot_id(snapshot))

    def fast_forward(self, branch: str, to: str) -> RefMove:
        """Moves `branch` to the ref `to`, which must descend from it."""
        return self._native.fast_forward(branch, to)

    def cherry_pick(self, snapshot: int | Snapshot) -> RefMove:
        """Repeats a snapshot's change on main."""
        return self._native.cherry_pick(_arguments.snapshot_id(snapshot))

    def publish_changes(self, wap_id: str) -> RefMove:
        """Cherry-picks the snapshot that was staged under `wap_id`."""
        return self._native.publish_changes(wap_id)

    def maintenance(self, progress: Progress | None = None) -> Maintenance:
        """Compaction, expiry and checks. `progress` is called with a stage, done and total."""
        return Maintenance(self._native, progress)

    def _open(self) -> _native.Stream:
        return self.scan()._open()


def _ref_options(
    snapshot: int | Snapshot | None, if_exists: IfExists, max_ref_age: Duration | None
) -> _native.Options:
    return {
        "snapshot_id": None if snapshot is None else _arguments.snapshot_id(snapshot),
        "if_exists": if_exists,
        "max_ref_age": _arguments.duration_ms(max_ref_age),
    }
