"""One row out of many: by the column that they are sorted on, and by one with a bloom filter."""

from collections.abc import Callable, Iterable

from datasets import ORDER_COLUMNS, orders
from engines import Row
from harness import Dataset, Facts, Harness, quoted
from peers import Peer, Work, pyiceberg_catalog, time_peer
from report import Cost, Result, expect

TABLE = "sorted.orders"
KEYS = 16
# For each column, what finds its rows.
CASES = {"id": "page index", "note": "bloom filter"}


def generate(harness: Harness) -> Facts:
    spark, rows, files = harness.spark, harness.scaled(100_000_000), 20
    spark.sql(f"""
        CREATE TABLE {TABLE} ({ORDER_COLUMNS}) USING iceberg TBLPROPERTIES (
          'format-version' = '2',
          'write.parquet.bloom-filter-enabled.column.note' = 'true',
          'write.parquet.bloom-filter-ndv.column.note' = '{rows // files}',
          'write.parquet.bloom-filter-max-bytes' = '{16 << 20}')""")
    spark.sql(f"INSERT INTO {TABLE} {orders(f'range(0, {rows}, 1, {files})', rows)}")
    # From the formula, and not from the table.
    ids = f"(SELECT pmod(xxhash64(id), {rows}) AS id FROM range({KEYS}))"
    return {"rows": rows, "wanted": [as_text([row])[0] for row in spark.sql(orders(ids, rows))]}


SORTED = Dataset("sorted", 1, generate)


def as_text(rows: Iterable[Row]) -> list[dict[str, str]]:
    return [{name: str(value) for name, value in row.items()} for row in rows]


def in_turn(conditions: list[str], find: Callable[[str], list[Row]]) -> Work:
    left = iter(conditions)
    return lambda: as_text(find(next(left)))


def by_bergy(warehouse: str, conditions: list[str]) -> Work:
    import bergy

    table = bergy.connect(warehouse).table(TABLE)
    return in_turn(conditions, lambda where: table.scan(where=where).to_arrow().to_pylist())


def by_bergy_sql(warehouse: str, conditions: list[str]) -> Work:
    import bergy

    sql = bergy.connect(warehouse).sql
    return in_turn(conditions, lambda where: sql(query(where)).to_arrow().to_pylist())


def by_pyiceberg(warehouse: str, conditions: list[str]) -> Work:
    table = pyiceberg_catalog(warehouse).load_table(TABLE)
    return in_turn(conditions, lambda where: table.scan(where).to_arrow().to_pylist())


def query(where: str) -> str:
    return f"SELECT * FROM {TABLE} WHERE {where}"


def run(harness: Harness) -> None:
    facts, report = harness.restore(SORTED), harness.report
    for column, means in CASES.items():
        report.heading(f"lookup: one of {facts['rows']:,} rows by {column}, with a {means}")
        lookups = Lookups(harness, column, facts["wanted"])
        ours = lookups.in_python("Bergy", by_bergy, KEYS - 1)
        in_sql = lookups.in_python("Bergy's SQL", by_bergy_sql, KEYS - 1)
        if harness.peers:
            # PyIceberg reads no bloom filters, and so the whole table.
            runs = KEYS - 1 if column == "id" else 1
            peers = [lookups.in_python("PyIceberg", by_pyiceberg, runs), lookups.in_spark()]
            for result in (ours, in_sql):
                report.faster(result, min(peers, key=lambda peer: peer.seconds), 5)


class Lookups:
    """Each run looks for another row."""

    def __init__(self, harness: Harness, column: str, wanted: list[Row]) -> None:
        self.harness = harness
        self.wanted = wanted
        literal = str if column == "id" else quoted
        self.conditions = [f"{column} = {literal(row[column])}" for row in wanted]

    def in_python(self, name: str, peer: Peer, runs: int) -> Result:
        harness = self.harness
        runs = min(runs, harness.runs or runs)
        timed = time_peer(harness, peer, harness.warehouse, self.conditions, runs=runs)
        for (found, _), row in zip(timed, self.wanted[1:], strict=False):
            expect(f"the row that {name} found", found, [row])
        return harness.report.result(name, [cost for _, cost in timed])

    def in_spark(self) -> Result:
        """All the keys twice, and the first time warms the JVM."""
        costs: list[Cost] = []
        with self.harness.spark.keeping_tables_open():
            for where, row in list(zip(self.conditions, self.wanted, strict=True)) * 2:
                found, cost = self.harness.spark.timed_sql(query(where))
                expect("the row that Spark found", as_text(found), [row])
                costs.append(cost)
        return self.harness.report.result("Spark", costs[KEYS:])
