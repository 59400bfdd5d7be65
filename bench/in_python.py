"""Work that is timed inside a Python process: `in_python.py WORK WAREHOUSE ARGUMENT...`.

Prints a JSON line for each piece, with its seconds and a number by which it can be checked.
"""

import json
import sys
import time
import uuid
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

# A process imports only the library that it times.
if TYPE_CHECKING:
    import pyiceberg.catalog
    import pyiceberg.table

    import bergy


def report(work: Callable[[], object], found: Callable[[Any], int]) -> None:
    start = time.perf_counter()
    result = work()
    print(json.dumps({"seconds": time.perf_counter() - start, "found": found(result)}))


def pyiceberg_catalog(warehouse: str) -> "pyiceberg.catalog.Catalog":
    from pyiceberg.catalog.sql import SqlCatalog

    uri = f"sqlite:///{warehouse}/catalog.db"
    return SqlCatalog("default", uri=uri, warehouse=f"file://{warehouse}")


def pyiceberg_plan(warehouse: str, name: str, where: str) -> None:
    table = pyiceberg_catalog(warehouse).load_table(name)
    report(lambda: list(table.scan(row_filter=where).plan_files()), len)


def pyiceberg_append(warehouse: str, name: str, commits: str) -> None:
    """Metadata only, like the others."""
    from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
    from pyiceberg.typedef import Record

    table = pyiceberg_catalog(warehouse).load_table(name)

    def append_all() -> None:
        for _ in range(int(commits)):
            file = DataFile.from_args(
                content=DataFileContent.DATA,
                file_path=f"{table.location()}/data/{uuid.uuid4()}.parquet",
                file_format=FileFormat.PARQUET,
                partition=Record(),
                record_count=1,
                file_size_in_bytes=1000,
            )
            file.spec_id = 0
            with table.transaction() as change, change.update_snapshot().fast_append() as append:
                append.append_data_file(file)

    report(append_all, lambda _: len(table.snapshots()))


def load(open_table: Callable[[str, str], Any], warehouse: str, source: str, *names: str) -> None:
    """Appends rows that are in memory already, to each table in turn."""
    import pyarrow.parquet

    rows = pyarrow.parquet.read_table(source)
    for name in names:
        report(partial(open_table(warehouse, name).append, rows), lambda _: rows.num_rows)


def bergy_table(warehouse: str, name: str) -> "bergy.Table":
    import bergy

    return bergy.connect(warehouse).table(name)


def pyiceberg_table(warehouse: str, name: str) -> "pyiceberg.table.Table":
    return pyiceberg_catalog(warehouse).load_table(name)


WORK: dict[str, Callable[..., None]] = {
    "pyiceberg-plan": pyiceberg_plan,
    "pyiceberg-append": pyiceberg_append,
    "pyiceberg-load": partial(load, pyiceberg_table),
    "bergy-load": partial(load, bergy_table),
}

if __name__ == "__main__":
    WORK[sys.argv[1]](*sys.argv[2:])
