"""Bringing tables into a catalog. No data file is copied or changed."""

from bergy import _arguments
from bergy._arguments import Location, Name, Properties, dotted, levels
from bergy._catalog import Catalog
from bergy.values import MigratedEntry


def migrate_catalog(
    source: Catalog, target: Catalog, *, within: Name = "", dry_run: bool = False
) -> list[MigratedEntry]:
    """Registers the tables and views of `source` in `target`, and says what became of each.

    `source` stays as it is, so whoever goes on writing there splits a table in two.
    """
    return source._native.migrate(target._native, levels(within), dry_run)


def migrate_hive_table(
    catalog: Catalog,
    name: Name,
    *,
    properties: Properties | None = None,
    backup: Name | None = None,
    drop_backup: bool = False,
) -> int:
    """Puts an Iceberg table in the place of a Hive table. Returns the number of files."""
    options = {
        "properties": _arguments.properties(properties),
        "backup": None if backup is None else dotted(backup),
        "drop_backup": drop_backup,
    }
    return catalog._native.migrate_hive_table(dotted(name), options)


def snapshot_hive_table(
    catalog: Catalog,
    source: Name,
    name: Name,
    *,
    properties: Properties | None = None,
    location: Location | None = None,
) -> int:
    """Makes an Iceberg table over a Hive table's files. Returns their number."""
    options = {
        "properties": _arguments.properties(properties),
        "location": _arguments.location(location),
    }
    return catalog._native.snapshot_hive_table(dotted(source), dotted(name), options)
