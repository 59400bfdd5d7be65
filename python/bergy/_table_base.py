from __future__ import annotations

import json
from typing import Any

from bergy import _display, _native
from bergy._handle import Handle
from bergy.values import Ref, Schema, Snapshot


class TableBase:
    """What a handle knows of its version of the table. None of it touches storage."""

    def __init__(self, handle: Handle[_native.Table]) -> None:
        self._handle = handle

    @property
    def _native(self) -> _native.Table:
        return self._handle.get()

    @property
    def name(self) -> str:
        """With its namespace, as in "sales.orders"."""
        return self._native.name()

    @property
    def schema(self) -> Schema:
        """The current columns."""
        return self._native.schema()

    @property
    def partition_by(self) -> list[str]:
        """How new files are partitioned, as `create_table` takes it."""
        return self._native.partition_by()

    @property
    def order_by(self) -> list[str]:
        """How new files are sorted, as `create_table` takes it."""
        return self._native.order_by()

    @property
    def properties(self) -> dict[str, str]:
        """A copy. See `update_properties`."""
        return self._native.properties()

    @property
    def format_version(self) -> int:
        """1, 2 or 3."""
        return self._native.format_version()

    @property
    def uuid(self) -> str:
        """Tells the table from any other that had its name."""
        return self._native.uuid()

    @property
    def location(self) -> str:
        """Where new files go."""
        return self._native.location()

    @property
    def metadata_location(self) -> str:
        """The metadata file of this version."""
        return self._native.metadata_location()

    @property
    def metadata(self) -> dict[str, Any]:
        """All of this version, as the specification spells it."""
        metadata: dict[str, Any] = json.loads(self._native.metadata_json())
        return metadata

    @property
    def current_snapshot(self) -> Snapshot | None:
        """None until something is written."""
        return self._native.current_snapshot()

    @property
    def snapshots(self) -> list[Snapshot]:
        """All that are kept, on any branch."""
        return self._native.snapshots()

    @property
    def refs(self) -> dict[str, Ref]:
        """Branches and tags by name."""
        return self._native.refs()

    def __repr__(self) -> str:
        return _display.as_text(self.schema._columns(), f"Table {self.name}", self._facts())

    def _repr_html_(self) -> str:
        return _display.as_html(self.schema._columns(), self.name, self._facts())

    def _facts(self) -> str:
        snapshot = self.current_snapshot
        totals = snapshot.summary if snapshot else {"total-records": "0"}
        facts = [
            _display.count_of(int(totals[key]), noun)
            for key, noun in [("total-records", "stored row"), ("total-data-files", "data file")]
            if totals.get(key, "").isdecimal()
        ]
        if self.partition_by:
            facts.append(f"partitioned by {', '.join(self.partition_by)}")
        if self.order_by:
            facts.append(f"ordered by {', '.join(self.order_by)}")
        return "; ".join([*facts, f"format version {self.format_version}"])
