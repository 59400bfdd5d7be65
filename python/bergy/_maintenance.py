from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Literal, TypeAlias, TypedDict, Unpack

from bergy import _arguments, _native
from bergy._arguments import Duration, Location, Names
from bergy._conditions import Where, text_of
from bergy._table_writes import check_keywords
from bergy.values import (
    CheckReport,
    ExpireResult,
    MaintenanceReport,
    RewritePathResult,
    RewriteResult,
    StatisticsFile,
    StoredFile,
    TableHealth,
)

Progress: TypeAlias = Callable[[str, int, int], object]
"""Is given a stage, how much of it is done, and its total, or 0 if that is unknown."""


class RewriteOptions(TypedDict, total=False):
    """What a compaction takes by keyword. docs/maintenance.md has the defaults."""

    where: Where
    branch: str
    order_by: Names
    z_order_by: Names
    target_file_bytes: int
    min_file_bytes: int
    max_file_bytes: int
    min_input_files: int
    delete_file_threshold: int
    delete_ratio_threshold: float
    all_old_specs: bool
    rewrite_all: bool
    output_spec_id: int
    yield_since_ms: int
    max_group_bytes: int
    max_group_files: int
    max_files: int
    max_concurrent_groups: int
    group_order: Literal["none", "bytes_asc", "bytes_desc", "files_asc", "files_desc"]
    partial_progress: bool
    max_commits: int
    max_failed_commits: int
    keep_sequence_number: bool
    remove_dangling_deletes: bool


class Maintenance:
    """Keeps one table fast, and gives its space back. See `Table.maintenance`.

    Every action starts from the latest version, and may run beside readers and writers. One that
    is interrupted leaves a valid table. `older_than` is a time, or an age such as "5d".
    """

    def __init__(self, table: _native.Table, progress: Progress | None) -> None:
        self._table = table
        self._native = _native.maintenance(table, progress)

    def run(
        self,
        *,
        expire_older_than: Duration | None = None,
        orphans_older_than: Duration | None = None,
        yield_to_writers: Duration | None = None,
        force: bool = False,
        dry_run: bool = False,
    ) -> MaintenanceReport:
        """Does what is worth doing, as `bergy maintain` does. A failure is reported, not raised."""
        options = {
            "expire_older_than": _arguments.duration_ms(expire_older_than),
            "orphans_older_than": _arguments.duration_ms(orphans_older_than),
            "yield_to_writers": _arguments.duration_ms(yield_to_writers),
        }
        return self._native.run(options | {"force": force, "dry_run": dry_run})

    def health(self) -> TableHealth:
        """Counts small files, deletes and history. It reads manifests and no data."""
        return self._native.health()

    def check(self, *, deep: bool = False, repair: bool = False) -> CheckReport:
        """Looks for damage. `deep` reads every file, and `repair` drops missing data files."""
        return self._native.check({"deep": deep, "repair": repair})

    def rewrite_data_files(self, **options: Unpack[RewriteOptions]) -> RewriteResult:
        """Compacts, sorts and applies deletes. It changes no row."""
        return self._native.rewrite_data_files(_rewrite_options(options))

    def plan_rewrite(self, **options: Unpack[RewriteOptions]) -> list[str]:
        """The first of a compaction's three steps: groups of files, each as text."""
        return self._native.plan_rewrite(_rewrite_options(options))

    def run_group(self, group: str) -> str:
        """The second, in any process: writes the group's new files, and commits nothing."""
        return self._native.run_group(group)

    def commit_groups(self, groups: Iterable[str]) -> RewriteResult:
        """The third: commits what `run_group` returned for groups of one plan."""
        return self._native.commit_groups(groups)

    def rewrite_position_delete_files(
        self, where: Where = None, *, min_input_files: int | None = None, rewrite_all: bool = False
    ) -> RewriteResult:
        """Leaves each data file one position delete file, or from version 3 one vector."""
        return self._native.rewrite_position_delete_files(
            {
                "where": text_of(where),
                "min_input_files": min_input_files,
                "rewrite_all": rewrite_all,
            }
        )

    def convert_equality_deletes(self) -> RewriteResult:
        """Turns them into position deletes, which are cheaper to read."""
        return self._native.convert_equality_deletes()

    def remove_dangling_deletes(self) -> RewriteResult:
        """Drops the delete files that no longer apply to any data file."""
        return self._native.remove_dangling_deletes()

    def rewrite_manifests(
        self, *, spec_id: int | None = None, sort_by: Names = (), only_if_fragmented: bool = False
    ) -> RewriteResult:
        """Clusters manifests by the partition fields `sort_by`, by default all."""
        options = {"spec_id": spec_id, "only_if_fragmented": only_if_fragmented}
        return self._native.rewrite_manifests({**options, "sort_by": _arguments.listed(sort_by)})

    def expire_snapshots(
        self,
        older_than: datetime | Duration | None = None,
        *,
        retain_last: int | None = None,
        snapshot_ids: Iterable[int] = (),
        clean_metadata: bool = False,
        dry_run: bool = False,
    ) -> ExpireResult:
        """Forgets old snapshots, and deletes the files that only they need."""
        options = {
            "older_than": _arguments.cutoff_ms(older_than),
            "retain_last": retain_last,
            "snapshot_ids": snapshot_ids,
            "clean_metadata": clean_metadata,
            "dry_run": dry_run,
        }
        return self._native.expire_snapshots(options)

    def remove_orphan_files(
        self,
        older_than: datetime | Duration | None = None,
        *,
        force: bool = False,
        location: Location | None = None,
        listing: Iterable[StoredFile] | None = None,
        equal_schemes: Mapping[str, str] | None = None,
        equal_authorities: Mapping[str, str] | None = None,
        on_mismatch: Literal["fail", "keep", "delete"] = "fail",
        dry_run: bool = False,
    ) -> list[StoredFile]:
        """Deletes the files that the table does not name, by default those three days old.

        Less than a day needs `force`: a file that a write has yet to commit looks like an orphan.
        """
        options = {
            "older_than": _arguments.cutoff_ms(older_than),
            "force": force,
            "location": _arguments.location(location),
            "listing": listing,
            "equal_schemes": _arguments.properties(equal_schemes),
            "equal_authorities": _arguments.properties(equal_authorities),
            "on_mismatch": on_mismatch,
            "dry_run": dry_run,
        }
        return self._native.remove_orphan_files(options)

    def compute_table_stats(
        self, columns: Names = (), *, snapshot_id: int | None = None
    ) -> StatisticsFile | None:
        """Counts distinct values for other engines' planners. None for a table without rows."""
        options = {"columns": _arguments.listed(columns), "snapshot_id": snapshot_id}
        return self._native.compute_table_stats(options)

    def compute_partition_stats(self, *, snapshot_id: int | None = None) -> StatisticsFile | None:
        """Records each partition's totals. None for a table without rows."""
        return self._table.compute_partition_stats(snapshot_id)

    def rewrite_table_path(
        self,
        source_prefix: Location,
        target_prefix: Location,
        *,
        start_version: str | None = None,
        end_version: str | None = None,
        staging_location: Location | None = None,
        create_file_list: bool = True,
        copy_files: bool = False,
    ) -> RewritePathResult:
        """Writes the metadata for a copy under another prefix. `copy_files` makes the copy too."""
        options = {
            "source_prefix": _arguments.location(source_prefix),
            "target_prefix": _arguments.location(target_prefix),
            "start_version": start_version,
            "end_version": end_version,
            "staging_location": _arguments.location(staging_location),
            "create_file_list": create_file_list,
            "copy_files": copy_files,
        }
        return self._native.rewrite_table_path(options)


def _rewrite_options(options: RewriteOptions) -> _native.Options:
    check_keywords(options, RewriteOptions.__annotations__)
    return {
        **options,
        "where": text_of(options.get("where")),
        "order_by": _arguments.listed(options.get("order_by")),
        "z_order_by": _arguments.listed(options.get("z_order_by")),
    }
